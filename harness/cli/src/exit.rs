//! How a command ends: its exit status and its last words.

use std::process::ExitCode;

use crate::output::notify;

/// What every command returns.
pub(crate) type Outcome = Result<(), Failure>;

/// Why a command did not succeed. `?` turns any error into [`Failure::Error`].
#[derive(Debug)]
pub(crate) enum Failure {
    /// Status 1: the command ran, and has printed the failed check or the difference it found.
    Findings,
    /// Status 1: the command could not do its work.
    Error(anyhow::Error),
    /// Status 2, as for a bad argument: the input was wrong.
    BadInput(anyhow::Error),
}

impl Failure {
    /// For `map_err`, where an error is the input's fault.
    pub(crate) fn bad_input(error: impl Into<anyhow::Error>) -> Self {
        Self::BadInput(error.into())
    }
}

impl<E: Into<anyhow::Error>> From<E> for Failure {
    fn from(error: E) -> Self {
        Self::Error(error.into())
    }
}

/// Prints the error, if any, with its causes, and gives the exit status.
pub(crate) fn finish(outcome: Outcome) -> ExitCode {
    let (status, error) = match outcome {
        Ok(()) => return ExitCode::SUCCESS,
        Err(Failure::Findings) => return ExitCode::FAILURE,
        Err(Failure::Error(error)) => (1, error),
        Err(Failure::BadInput(error)) => (2, error),
    };
    notify(format_args!("error: {error:#}"));
    ExitCode::from(status)
}
