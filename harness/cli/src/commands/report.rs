//! `poollab report`: draws saved results.

use std::io::Write;
use std::path::{self, Path};

use poollab_reports::Report;
use poollab_results::{Error, Results};

use crate::exit::{Failure, Outcome};
use crate::out_dir::OutDir;
use crate::output::Output;

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// Also write book.md, a summary for an mdBook to include
    #[arg(long)]
    book: bool,

    #[command(flatten)]
    out: OutDir,
}

pub(crate) fn run(args: Args, out: &mut Output) -> Outcome {
    let results = Results::load(&args.out.results_file()).map_err(|error| match error {
        Error::Read { .. } => error.into(),
        _ => Failure::bad_input(error),
    })?;
    let report = if args.book {
        Report::with_book_page(&results)
    } else {
        Report::new(&results)
    };
    write(&report, &args.out.path, out)
}

/// Writes the report, and prints the path of its page alone on a line, for scripts.
pub(super) fn write(report: &Report, dir: &Path, out: &mut Output) -> Outcome {
    let page = path::absolute(report.write(dir)?)?;
    Ok(writeln!(out, "{}", page.display())?)
}
