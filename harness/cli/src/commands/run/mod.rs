//! `poollab run`: plays a scenario.

mod session;

use std::fs::{self, File};
use std::io::{self, BufReader, IsTerminal, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use poollab_scenarios::{Example, Keyword, Reader, Script, Subject, Table};

use self::session::Session;
use crate::exit::{Failure, Outcome};
use crate::output::Output;

#[derive(Debug, clap::Args)]
#[command(after_long_help = format!("Steps:\n{}", Script::grammar()))]
pub(crate) struct Args {
    /// The script; without one, or with `-`, steps are read as they are typed
    file: Option<PathBuf>,

    /// The pool to play on; give several to compare them with the first
    #[arg(
        long,
        value_name = "NAME",
        default_value = "ctl",
        value_delimiter = ','
    )]
    #[arg(value_parser = subject(), ignore_case = true)]
    on: Vec<Subject>,

    /// Print the trace, one JSON object for each step, instead of the table
    #[arg(long)]
    json: bool,

    /// Also draw a timeline
    #[arg(long, value_name = "FILE")]
    svg: Option<PathBuf>,

    /// Play a built-in example
    #[arg(long, value_name = "NAME", conflicts_with = "file", value_parser = example)]
    example: Option<Example>,

    /// Print the example's script instead of playing it
    #[arg(long, requires = "example", conflicts_with_all = ["file", "on", "json", "svg"])]
    print: bool,

    /// List the built-in examples
    #[arg(long, exclusive = true)]
    list: bool,
}

fn subject() -> impl TypedValueParser<Value = Subject> {
    PossibleValuesParser::new(Subject::ALL.iter().map(|subject| subject.word()))
        .try_map(|word| Subject::from_word(&word).ok_or("no such pool"))
}

fn example(name: &str) -> Result<Example, &'static str> {
    Example::named(name).ok_or("no such example; `poollab run --list` shows them")
}

pub(crate) fn run(args: Args, out: &mut Output) -> Outcome {
    if args.list {
        return list(out);
    }
    let script = match (args.example, args.file.as_deref()) {
        (Some(example), _) if args.print => return Ok(out.write_all(example.text.as_bytes())?),
        (Some(example), _) => {
            if !args.json {
                example
                    .comment()
                    .try_for_each(|line| writeln!(out, "# {line}"))?;
            }
            example.script()
        }
        (None, Some(file)) if file != "-" => read(file, &args).map_err(Failure::bad_input)?,
        (None, _) => return converse(&args, out),
    };
    let mut session = Session::new(&args, Table::new(&args.on))?;
    session.play(script.steps(), out)?;
    session.finish(out)
}

fn list(out: &mut Output) -> Outcome {
    let width = Example::ALL.iter().map(|example| example.name.len()).max();
    for example in Example::ALL {
        let about = example.comment().next().unwrap_or_default();
        writeln!(out, "{:1$}  {about}", example.name, width.unwrap_or(0))?;
    }
    Ok(())
}

fn read(path: &Path, args: &Args) -> anyhow::Result<Script> {
    let name = path.display();
    let file = File::open(path).with_context(|| {
        match path
            .file_stem()
            .and_then(|stem| Example::named(stem.to_str()?))
        {
            Some(Example { name: example, .. }) => {
                format!("cannot open {name} (for the built-in one, use `--example {example}`)")
            }
            None => format!("cannot open {name}"),
        }
    })?;
    let svg = args.svg.as_ref().and_then(|svg| fs::canonicalize(svg).ok());
    if svg.is_some() && svg == fs::canonicalize(path).ok() {
        return Err(anyhow!("`--svg` would overwrite the script, {name}"));
    }
    Script::read(BufReader::new(file)).with_context(|| name.to_string())
}

/// Plays each line as it arrives. At a terminal, a mistake costs only that line.
fn converse(args: &Args, out: &mut Output) -> Outcome {
    let person = io::stdin().is_terminal();
    let tell = |text: &str| _ = person.then(|| write!(io::stderr(), "{text}"));
    let mut session = Session::new(args, Table::roomy(&args.on))?;
    let grammar = Script::grammar();
    tell(&format!(
        "Type one step a line, `pool` first. Ctrl-D ends.\n\n{grammar}\n> "
    ));
    for steps in Reader::new(io::stdin().lock()) {
        match steps {
            Ok(steps) if steps.is_empty() => {}
            Ok(steps) => session.play(&steps, out)?,
            Err(mistake) if person => tell(&format!("{}\n", mistake.message)),
            Err(mistake) => return Err(Failure::bad_input(anyhow!("standard input: {mistake}"))),
        }
        tell("> ");
    }
    tell("\n");
    session.finish(out)
}
