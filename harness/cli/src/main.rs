//! The `poollab` command.

// `println!` panics on a closed pipe; commands write to `Output` instead.
#![deny(clippy::print_stdout)]

mod commands;
mod exit;
mod out_dir;
mod output;

use std::io::Write;
use std::process::ExitCode;

use clap::Parser;

use crate::commands::Command;
use crate::output::Output;

/// Check, measure and explore thread pools.
#[derive(Debug, Parser)]
#[command(name = "poollab", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

fn main() -> ExitCode {
    let cli = Cli::parse();
    let mut out = Output::default();
    let outcome = cli.command.run(&mut out).and_then(|()| Ok(out.flush()?));
    if out.reader_left() {
        return ExitCode::SUCCESS;
    }
    exit::finish(outcome)
}
