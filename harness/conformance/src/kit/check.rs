//! What a case checks, and what it says when the check fails.

use std::fmt::{self, Debug, Display};
use std::panic::Location;

/// What a case, or a step of one, returns.
pub(crate) type Check<T = ()> = Result<T, Mismatch>;

/// A difference between the contract and what a pool did.
#[derive(Debug)]
pub(crate) struct Mismatch {
    expected: String,
    happened: String,
    at: Option<&'static Location<'static>>,
}

impl Mismatch {
    #[track_caller]
    pub(crate) fn new(expected: impl Display, happened: impl Display) -> Self {
        Self::at(Some(Location::caller()), expected, happened)
    }

    pub(crate) fn at(
        at: Option<&'static Location<'static>>,
        expected: impl Display,
        happened: impl Display,
    ) -> Self {
        Self { expected: expected.to_string(), happened: happened.to_string(), at }
    }

    /// Says which of several things the case was checking.
    pub(crate) fn on(mut self, thing: impl Display) -> Self {
        self.happened = format!("{}, on {thing}", self.happened);
        self
    }
}

/// Lets a case write `?` after a call that the contract says succeeds.
impl<E: std::error::Error> From<E> for Mismatch {
    #[track_caller]
    fn from(error: E) -> Self {
        Self::new("the call to succeed", error)
    }
}

impl Display for Mismatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "expected: {}\nhappened: {}", self.expected, self.happened)?;
        self.at.map_or(Ok(()), |at| write!(f, "\nat:       {}:{}", at.file(), at.line()))
    }
}

/// Checks that `what`, a noun phrase, is as expected.
#[track_caller]
pub(crate) fn expect<A, E>(what: &str, actual: A, expected: E) -> Check
where
    A: PartialEq<E> + Debug,
    E: Debug,
{
    if actual == expected {
        return Ok(());
    }
    Err(Mismatch::new(format!("{what} to be {expected:?}"), format!("it was {actual:?}")))
}

/// Checks that `what`, a noun phrase, fits a pattern.
macro_rules! expect_match {
    ($what:expr, $actual:expr, $pattern:pat $(if $guard:expr)?) => {
        match &$actual {
            $pattern $(if $guard)? => Ok(()),
            actual => Err($crate::kit::Mismatch::new(
                format!("{} to be {}", $what, stringify!($pattern $(if $guard)?)),
                format!("it was {actual:?}"),
            )),
        }
    };
}
pub(crate) use expect_match;
