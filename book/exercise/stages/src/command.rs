//! The program behind `just exercise N`.

use std::env;
use std::io::{self, Write};
use std::path::Path;
use std::process::{Command, ExitCode};

use poollab_conformance::{Adapter, PoolError, Setup};

use crate::stages::STAGES;
use crate::{Checker, Error};

/// The status of a failed test. At any other, cargo says that the test exited abnormally.
const FAILED: u8 = 101;

/// The `main` of the exercise's test target, `stage`. Its one argument is the stage to check.
///
/// `target_tmpdir` is that target's `CARGO_TARGET_TMPDIR`. The last stage builds beside it.
pub fn main<A: Adapter>(build: fn(Setup) -> Result<A, PoolError>, target_tmpdir: &str) -> ExitCode {
    let args: Vec<_> = env::args_os().skip(1).collect();
    let Some(stage) = (1..=STAGES.len()).find(|stage| args == [&*stage.to_string()]) else {
        eprintln!("error: give the number of one stage:");
        for (number, stage) in (1..).zip(&STAGES) {
            eprintln!("  {number}  {}", stage.title);
        }
        return FAILED.into();
    };
    check(&Checker::new(build), stage, Path::new(target_tmpdir)).unwrap_or_else(|error| {
        eprintln!("\n{error}\n");
        FAILED.into()
    })
}

fn check(checker: &Checker, stage: usize, target_tmpdir: &Path) -> Result<ExitCode, Error> {
    let out = &mut io::stdout();
    #[cfg(poollab_shuttle)]
    checker.under_shuttle(out)?;
    if !cfg!(poollab_shuttle) {
        checker.up_to(stage, out)?;
        if stage == STAGES.len() {
            return Ok(again_under_shuttle(
                &target_tmpdir.with_file_name("shuttle"),
            )?);
        }
    }
    match STAGES.get(stage) {
        Some(next) => writeln!(out, "\nStage {stage} passes. The next is {}.", next.title)?,
        None => writeln!(out, "\nAll {stage} stages pass.")?,
    }
    Ok(ExitCode::SUCCESS)
}

/// Builds and runs this same test with the sync facade on shuttle.
fn again_under_shuttle(target_dir: &Path) -> io::Result<ExitCode> {
    eprintln!("\nBuilding the pool again, on shuttle. The first time takes a minute or two.\n");
    let status = Command::new(env!("CARGO"))
        .args(["test", "--quiet", "--test", "stage", "--profile", "shuttle"])
        // A crate that was handed out has no such profile.
        .args(["--config", "profile.shuttle.inherits='dev'"])
        .arg("--target-dir")
        .arg(target_dir)
        .args(["--", &STAGES.len().to_string()])
        .env("RUSTFLAGS", "--cfg poollab_shuttle")
        // It would win over RUSTFLAGS.
        .env_remove("CARGO_ENCODED_RUSTFLAGS")
        .status()?;
    Ok(if status.success() {
        ExitCode::SUCCESS
    } else {
        FAILED.into()
    })
}
