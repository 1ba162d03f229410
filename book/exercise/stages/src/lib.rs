//! The stages of the book's exercise, and the program that checks a learner's pool against them.
//!
//! A stage is a list of the contract's clauses, checked by the conformance suite's own cases.

#![forbid(unsafe_code)]

mod checker;
mod command;
#[cfg(poollab_shuttle)]
mod schedules;
mod stages;

pub use checker::{Checker, Error, Failure};
pub use command::main;
