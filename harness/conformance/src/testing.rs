//! The suite as a `cargo test` target.

use std::path::Path;
use std::process::ExitCode;
use std::sync::Arc;
use std::{env, fs};

use libtest_mimic::{Arguments, Failed, Trial};

use crate::contract::Clause;
use crate::verdicts::{self, Verdicts};
use crate::{Subject, Suite, Verdict, checked_clauses};

/// Defines `main` for a test target that has a test for each subject and clause.
///
/// The target needs `harness = false` in `Cargo.toml`. A test passes if its verdict is the one in
/// the given file, whose path is relative to that manifest, so a known difference does not fail
/// the build and any change does. Running with `POOLLAB_BLESS=1` writes the file.
///
/// ```no_run
/// # fn my_pool() -> poollab_conformance::Subject { unimplemented!() }
/// poollab_conformance::conformance_tests!([my_pool()], "tests/verdicts.txt");
/// ```
#[macro_export]
macro_rules! conformance_tests {
    ($subjects:expr, $verdicts:literal $(,)?) => {
        fn main() -> ::std::process::ExitCode {
            let manifest = ::std::path::Path::new(::std::env!("CARGO_MANIFEST_DIR"));
            $crate::test_main(::std::vec::Vec::from($subjects), &manifest.join($verdicts))
        }
    };
}

/// The body of [`conformance_tests`].
#[doc(hidden)]
pub fn test_main(subjects: Vec<Subject>, file: &Path) -> ExitCode {
    let suite = Arc::new(Suite::start(subjects, &[]));
    let arguments = Arguments::from_args();
    match expected_verdicts(&suite, file) {
        Ok(expected) => libtest_mimic::run(&arguments, trials(&suite, &expected)).exit_code(),
        Err(error) => {
            eprintln!("error: {}: {error}", file.display());
            eprintln!("To write this file, run the tests with POOLLAB_BLESS=1.");
            ExitCode::FAILURE
        }
    }
}

fn expected_verdicts(suite: &Suite, file: &Path) -> Result<Verdicts, Box<dyn std::error::Error>> {
    if env::var_os("POOLLAB_BLESS").is_some_and(|value| value == "1") {
        let subjects: Vec<_> = suite.subjects().iter().collect();
        let cells = suite.matrix(&checked_clauses().collect::<Vec<_>>(), &subjects, || ())?;
        for cell in cells.iter().filter(|cell| cell.verdict == Verdict::Fail) {
            let why = cell.detail.as_deref().unwrap_or_default();
            eprintln!("Recording that {} fails {}:\n{why}\n", cell.subject, cell.clause);
        }
        let names: Vec<_> = subjects.iter().map(|subject| subject.name()).collect();
        fs::write(file, verdicts::render(&names, &cells))?;
    }
    Ok(Verdicts::parse(&fs::read_to_string(file)?)?)
}

fn trials(suite: &Arc<Suite>, expected: &Verdicts) -> Vec<Trial> {
    let mut trials = Vec::new();
    for subject in suite.subjects() {
        for clause in checked_clauses() {
            let name = format!("{}::{}", subject.name(), clause.id);
            let expected = expected.get(clause.id, subject.name());
            // The kind keeps an "ok" for an expected `fail` or `unsupported` from reading as a pass.
            let kind = expected.map_or("unlisted", Verdict::as_str);
            let (suite, subject) = (Arc::clone(suite), subject.clone());
            let test = move || compare(&suite, &subject, clause, expected);
            trials.push(Trial::test(name, test).with_kind(kind));
        }
    }
    trials
}

fn compare(
    suite: &Suite,
    subject: &Subject,
    clause: &Clause,
    expected: Option<Verdict>,
) -> Result<(), Failed> {
    let cell = suite.check(subject, clause)?;
    if expected == Some(cell.verdict) {
        return Ok(());
    }
    let Clause { id, title, text, .. } = clause;
    Err(format!(
        "{id} {title}. {text}\n{}\nThe verdict is `{}`, and the file of verdicts has {}.",
        cell.detail.unwrap_or_default(),
        cell.verdict,
        expected.map_or("none".into(), |verdict| format!("`{verdict}`")),
    )
    .into())
}
