//! The cases: a file for each group of clauses, with its table of cases at the top.
//!
//! A case orders events with gates and never sleeps. To check that something has happened, or has
//! not, it lets every thread come to rest first.

mod admit;
mod bulk;
mod exec;
mod fail;
mod fork_join;
mod forks;
mod future;
mod interrupt;
mod own_queue;
mod per_task;
mod queue;
mod reject;
mod safe;
mod sched;
mod size;
mod stages;
mod state;
mod stats;

use std::panic;
use std::time::Duration;

use poollab_core::prelude::*;
use poollab_core::sync::{Interrupted, MODEL_CHECKED, thread};
use poollab_core::{
    Admission, Capacity, GetError, HandleState, Panic, Policy, Reason, Rejected, Resize, RunState,
    Task,
};

use crate::contract::{self, Clause};
use crate::kit::{Caller, Case, Check, Context, Factory, Gate, Log, OnDrop, Pool};
use crate::kit::{case, expect, expect_match};
use crate::{Counter, Setup};

const TABLES: &[&[Case]] = &[
    admit::CASES,
    bulk::CASES,
    exec::CASES,
    fail::CASES,
    fork_join::CASES,
    forks::common::CASES,
    forks::joining::CASES,
    forks::safe::CASES,
    forks::spares::CASES,
    forks::workers::CASES,
    future::CASES,
    interrupt::CASES,
    own_queue::CASES,
    per_task::CASES,
    queue::CASES,
    reject::CASES,
    safe::blocking::CASES,
    safe::ending::CASES,
    safe::fates::CASES,
    safe::resources::CASES,
    safe::threads::CASES,
    sched::delay_queue::CASES,
    sched::one_shot::CASES,
    sched::periodic::CASES,
    sched::safe::CASES,
    sched::shutdown::CASES,
    size::CASES,
    stages::CASES,
    state::CASES,
    stats::CASES,
];

fn all() -> impl Iterator<Item = &'static Case> {
    TABLES.iter().copied().flatten()
}

pub(crate) fn of(clause: &Clause) -> impl Iterator<Item = &'static Case> {
    all().filter(|case| case.clause == clause.id)
}

/// The clauses that have a case: the rows of the matrix.
pub fn checked_clauses() -> impl Iterator<Item = &'static Clause> {
    contract::clauses().filter(|clause| of(clause).next().is_some())
}

/// A time limit or keep-alive that a case lets run out. In real time it is really waited for.
const SHORT: Duration = Duration::from_millis(200);
/// A time limit that a case does not let run out.
const LONG: Duration = Duration::from_secs(3600);
/// The least time that can pass.
const MOMENT: Duration = Duration::from_nanos(1);
/// How often a race is repeated. A model checker varies the schedule instead.
const ROUNDS: usize = if MODEL_CHECKED { 1 } else { 10 };

/// Panics without the process's panic hook, which would print it and mislead a model checker.
fn panic_with(message: &'static str) -> ! {
    panic::resume_unwind(Box::new(message))
}

/// A task that panics.
fn boom() {
    panic_with("boom")
}

/// A task that does nothing.
fn nothing() {}

/// An uncaught-panic handler that logs each message.
fn report_to(log: &Log<String>) -> impl Fn(&Panic) + Send + Sync + use<> {
    let log = log.clone();
    move |panic| log.push(panic.message().to_owned())
}

/// The message of the panic that `call` ends in, if it does.
fn panic_of<T>(call: impl FnOnce() -> T) -> Option<String> {
    Panic::catch(call).err().map(|panic| panic.message().to_owned())
}

/// What a submitter is told, in a form that can be compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Told {
    Accepted,
    RanOnCaller,
    Discarded,
    Saturated,
    ShutDown,
    NoThread,
    Interrupted,
}

fn told(outcome: Result<Admission, Rejected>) -> Told {
    match outcome.as_ref().map_err(Rejected::reason) {
        Ok(Admission::Accepted) => Told::Accepted,
        Ok(Admission::RanOnCaller) => Told::RanOnCaller,
        Ok(Admission::Discarded) => Told::Discarded,
        Err(Reason::Saturated) => Told::Saturated,
        Err(Reason::ShutDown) => Told::ShutDown,
        Err(Reason::NoThread(_)) => Told::NoThread,
        Err(Reason::Interrupted) => Told::Interrupted,
    }
}

/// Executes `task`, and checks what the submitter is told.
#[track_caller]
fn submitter_is_told(pool: &impl Executor, task: impl Into<Task>, expected: Told) -> Check {
    expect("the answer to `execute`", told(pool.execute(task)), expected)
}

/// Fills a pool with a one-place queue from core up to max. Every task waits at the gate.
#[track_caller]
fn grow(cx: &Context, pool: &Pool, core: usize, max: usize) -> Check<Gate> {
    let gate = cx.occupy(pool, core)?;
    for _ in core..=max {
        pool.execute(gate.task())?;
    }
    cx.at_rest("the number of tasks started", || gate.arrivals(), max)?;
    Ok(gate)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_clause_has_a_case_or_a_reason() {
        let unchecked: Vec<_> = contract::clauses()
            .filter(|clause| of(clause).next().is_none() && clause.no_case.is_none())
            .map(|clause| clause.id)
            .collect();
        assert!(unchecked.is_empty(), "these have neither: {unchecked:?}");
    }

    #[test]
    fn every_case_names_a_clause_that_claims_to_have_one() {
        for case in all() {
            let clause = contract::clause(case.clause);
            assert!(clause.is_some_and(|clause| clause.no_case.is_none()), "{}", case.name);
        }
    }

    #[test]
    fn every_case_runs_on_one_of_our_pools() {
        let subjects = crate::subjects();
        for case in all() {
            let applies = |subject: &crate::Subject| case.needs.iter().all(|&c| subject.has(c));
            assert!(subjects.iter().any(applies), "{} {}", case.clause, case.name);
        }
    }
}
