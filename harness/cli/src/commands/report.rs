//! `poollab report`: draws saved results.

use std::io::Write;
use std::path::{self, Path};

use poollab_reports::Report;
use poollab_results::{Conformance, Error, Results};

use crate::exit::{Failure, Outcome};
use crate::out_dir::OutDir;
use crate::output::{Output, notify};

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// Run the conformance suite first, even if the results already have its matrix
    #[arg(long)]
    conform: bool,

    /// Also write book.md, a summary for an mdBook to include
    #[arg(long)]
    book: bool,

    #[command(flatten)]
    out: OutDir,
}

pub(crate) fn run(args: Args, out: &mut Output) -> Outcome {
    let file = args.out.results_file();
    let mut results = Results::load(&file).map_err(|error| match error {
        Error::Read { .. } => error.into(),
        _ => Failure::bad_input(error),
    })?;
    if args.conform || results.conformance.is_none() {
        results.conformance = Some(save_matrix(&file)?);
    }
    let report = if args.book {
        Report::with_book_page(&results)
    } else {
        Report::new(&results)
    };
    write(&report, &args.out.path, out)
}

/// Runs the conformance suite, and adds its matrix to the results in `file`.
pub(super) fn save_matrix(file: &Path) -> anyhow::Result<Conformance> {
    notify("Checking the pools against the contract.");
    let matrix = super::conform::matrix()?;
    let record = |results: &mut Results| results.conformance = Some(matrix.clone());
    if let Some(set_aside) = Results::update(file, record)? {
        notify(set_aside);
    }
    Ok(matrix)
}

/// Writes the report, and prints the path of its page alone on a line, for scripts.
pub(super) fn write(report: &Report, dir: &Path, out: &mut Output) -> Outcome {
    let page = path::absolute(report.write(dir)?)?;
    Ok(writeln!(out, "{}", page.display())?)
}
