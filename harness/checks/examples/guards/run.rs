//! The command.

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;
use std::time::Instant;
use std::{fs, thread};

use anyhow::{Context, bail, ensure};
use poollab_checks::report::{Search, Verdict};

use crate::exhibit::{Exhibit, page_of};
use crate::guard::Guard;
use crate::scratch::Scratch;

/// Takes each guard out of a scratch copy of the pools, and checks that a model then fails.
#[derive(clap::Parser)]
#[command(bin_name = "just guards")]
pub(crate) struct Args {
    /// Show these guards in full, by name or number, instead of checking them all
    names: Vec<String>,
    /// List the guards, and run none
    #[arg(long)]
    list: bool,
    /// Rewrite the book's copies of the exhibits, instead of failing if they are out of date
    #[arg(long)]
    update: bool,
}

pub(crate) fn run(args: &Args) -> anyhow::Result<ExitCode> {
    let mut guards = args.guards()?;
    if args.list {
        for Guard {
            id, name, title, ..
        } in &guards
        {
            writeln!(io::stdout(), "{id} {name:24} {title}")?;
        }
        return Ok(ExitCode::SUCCESS);
    }
    // Going from one crate to another rebuilds both.
    guards.sort_by(|a, b| a.file.cmp(&b.file));

    let (began, scratch) = (Instant::now(), Scratch::open()?);
    eprintln!("building a copy of the pools under loom");
    let unpatched = scratch.build_unpatched()?;
    let (noticed, unsound) = thread::scope(|scope| {
        let unsound = scope.spawn(|| unsound_models(&guards, &unpatched));
        let noticed = Vec::from_iter(guards.iter().map(|guard| args.examine(guard, &scratch)));
        (noticed, unsound.join().expect("it does not panic"))
    });

    let mut failed = 0;
    for (guard, noticed) in guards.iter().zip(noticed) {
        let shown = noticed.and_then(|exhibit| {
            if let Some((model, why)) = unsound.iter().find(|(model, _)| *model == guard.model) {
                bail!("{model} fails even with the guard in place: {why}");
            }
            args.show(&exhibit)
        });
        if let Err(error) = shown {
            failed += 1;
            writeln!(
                io::stdout(),
                "FAILED {} {}: {error:#}",
                guard.id,
                guard.name
            )?;
        }
    }
    let (all, took) = (guards.len(), began.elapsed());
    eprintln!("{} of {all} guards passed in {took:.0?}", all - failed);
    Ok(if failed == 0 {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    })
}

impl Args {
    fn guards(&self) -> anyhow::Result<Vec<Guard>> {
        let mut guards = Guard::all()?;
        for name in &self.names {
            let is_known = guards.iter().any(|guard| guard.is_called(name));
            ensure!(
                is_known,
                "there is no guard {name:?}; `just guards --list` shows them"
            );
        }
        if !self.names.is_empty() {
            guards.retain(|guard| self.names.iter().any(|name| guard.is_called(name)));
        }
        Ok(guards)
    }

    fn examine<'a>(&self, guard: &'a Guard, scratch: &Scratch) -> anyhow::Result<Exhibit<'a>> {
        let began = Instant::now();
        let exhibit = exhibit_of(guard, scratch);
        let found = exhibit.as_ref().map_or("FAILED".to_owned(), |exhibit| {
            format!(
                "fails with {}, at execution {}",
                exhibit.needs(),
                exhibit.executions
            )
        });
        let (Guard { id, name, .. }, took) = (guard, began.elapsed());
        eprintln!("{id} {name:24} {found:46} {took:>6.1?}");
        exhibit
    }

    fn show(&self, exhibit: &Exhibit<'_>) -> anyhow::Result<()> {
        let (page, text) = (page_of(&exhibit.guard.id), exhibit.markdown().to_string());
        if self.update {
            fs::write(&page, &text).with_context(|| page.display().to_string())?;
        }
        if self.names.is_empty() {
            let is_current =
                fs::read_to_string(&page).is_ok_and(|old| old.lines().eq(text.lines()));
            ensure!(
                is_current,
                "the book's copy is out of date: run `just guards --update`"
            );
        } else {
            writeln!(io::stdout(), "\n{exhibit}")?;
        }
        Ok(())
    }
}

/// The models that do not pass on the source as it is. Their failing proves nothing about a guard.
fn unsound_models(guards: &[Guard], unpatched: &Path) -> Vec<(String, String)> {
    let models: BTreeSet<_> = guards.iter().map(|guard| &guard.model).collect();
    let fault = |model: &String| match Search::new(model).run(unpatched).map(|it| it.verdict) {
        Ok(Verdict::Passed) => None,
        Ok(verdict) => Some((model.clone(), verdict.to_string())),
        Err(error) => Some((model.clone(), format!("{error:#}"))),
    };
    models.into_iter().filter_map(fault).collect()
}

/// Raises the bound one step at a time, so that the story has as few preemptions as it can.
fn exhibit_of<'a>(guard: &'a Guard, scratch: &Scratch) -> anyhow::Result<Exhibit<'a>> {
    let (clause, patched) = (guard.clause()?, guard.patched()?);
    let checker = scratch.build_patched(&guard.file, &patched.text)?;
    for preemptions in 0..=Search::ROUTINE_PREEMPTIONS {
        let search = Search {
            preemptions,
            ..Search::new(&guard.model)
        };
        let report = search.run_with_story(&checker, &guard.focus)?;
        let Verdict::Failed(failure) = report.verdict else {
            continue;
        };
        ensure!(
            failure.message.contains(&guard.failure),
            "{} should fail with {:?}, but:\n{}{}",
            guard.model,
            guard.failure,
            failure.story,
            failure.message,
        );
        ensure!(
            failure.story.0.iter().any(|step| step.place.is_some()),
            "no step is in its focus"
        );
        let (diff, executions) = (patched.diff, report.executions);
        return Ok(Exhibit {
            guard,
            clause,
            diff,
            preemptions,
            executions,
            failure,
        });
    }
    bail!("{} did not notice that the guard was gone", guard.model)
}
