//! The commands. Each has a file with its `Args` and its `run`.

use clap::Subcommand;

use crate::exit::Outcome;
use crate::output::Output;

#[derive(Debug, Subcommand)]
pub(crate) enum Command {}

impl Command {
    pub(crate) fn run(self, out: &mut Output) -> Outcome {
        match self {}
    }
}
