//! What a client may do to any executor, and to one that can be resized.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use fastrand::Rng;
use poollab_core::prelude::*;
use poollab_core::sync::thread;
use poollab_core::{Admission, GetError, Handle, Panic, Resize, Task};

use super::Tally;
use super::ledger::{Capture, Entry, Ledger, Role, Value, crash};
use super::pools::Kind;
use super::round::{Plan, Round, check_planned, pick};
use super::time::{NEVER, TICK};

pub(super) fn plain(mut plan: Plan, kind: Kind) -> Result<Tally, String> {
    let pool = plan.pool(kind);
    plan.play(pool, step)
}

pub(super) fn elastic(mut plan: Plan, kind: Kind) -> Result<Tally, String> {
    let pool = plan.elastic(kind);
    plan.play(pool, |round, dice| match dice.u8(..12) {
        0 | 1 => resize(round, dice),
        2 => resize_from_a_task(round, dice),
        3 => edit_queue(round, dice),
        _ => step(round, dice),
    })
}

/// One step of a client's script.
pub(super) fn step<P: ExecutorService + ?Sized + 'static>(round: &Arc<Round<P>>, dice: &mut Rng) {
    let (capture, entry) = round.ledger.enter(Role::Task);
    match dice.u8(..12) {
        0..4 => {
            let body = body(round, capture, dice);
            let task = Task::from(move || drop(body()));
            round.execute(
                &entry,
                if dice.u8(..4) == 0 {
                    task.with_priority(1)
                } else {
                    task
                },
            );
        }
        4..9 => {
            let (task, handle) = Task::with_handle(body(round, capture, dice));
            round.execute(&entry, task);
            follow(&round.ledger, entry, handle, dice);
        }
        // It ends only if the interrupt arrives.
        9 => {
            let (task, handle) =
                Task::with_handle(move || capture.run(|| _ = thread::sleep(NEVER)));
            round.offer(&entry, task);
            thread::yield_now();
            cancel(&entry, &handle, true);
        }
        _ => {
            round.time.tick();
            round.ledger.observe(|| round.pool.stats().state);
            round.execute(&entry, Task::from(move || capture.run(|| ())));
        }
    }
}

/// A task that returns 7, after it has perhaps left its interrupt flag set or submitted another.
/// Or one that panics.
fn body<P: ExecutorService + ?Sized + 'static>(
    round: &Arc<Round<P>>,
    capture: Capture,
    dice: &mut Rng,
) -> impl FnOnce() -> Value + use<P> {
    let (round, whim) = (Arc::clone(round), dice.u8(..8));
    move || {
        capture.run(|| {
            if whim < 2 {
                let (child, entry) = round.ledger.enter(Role::Task);
                round.offer(&entry, Task::from(move || child.run(|| ())));
            }
        });
        match whim {
            2 => thread::current().interrupt(),
            3 | 4 => crash(),
            _ => {}
        }
        round.ledger.value(ANSWER)
    }
}

/// What every task that succeeds returns.
pub(super) const ANSWER: u64 = 7;

/// Waits for a handle, cancels it or leaves it alone. In the end it must be resolved.
pub(super) fn follow(ledger: &Ledger, entry: Arc<Entry>, handle: Handle<Value>, dice: &mut Rng) {
    let calls = Arc::new(AtomicUsize::new(0));
    let counted = Arc::clone(&calls);
    handle.when_done(move || _ = counted.fetch_add(1, Relaxed));
    let mut outcome = None;
    match dice.u8(..6) {
        0 | 1 => outcome = Some(handle.get()),
        2 => cancel(&entry, &handle, false),
        3 => cancel(&entry, &handle, true),
        _ => {}
    }
    ledger.at_the_end(move |ledger| {
        ledger.check(
            calls.load(Relaxed) == 1,
            "a handle's listener was not called exactly once",
        );
        check_outcome(ledger, &entry, outcome.or_else(|| handle.try_get()));
    });
}

fn cancel<T>(entry: &Entry, handle: &Handle<T>, interrupts: bool) {
    if interrupts {
        entry.is_target.set();
    }
    if (interrupts && handle.cancel_and_interrupt()) || (!interrupts && handle.cancel()) {
        entry.is_cancelled.set();
    }
}

/// Checks that a handle tells the story that the ledger saw.
pub(super) fn check_outcome(
    ledger: &Ledger,
    entry: &Entry,
    outcome: Option<Result<Value, GetError>>,
) {
    let Some(outcome) = outcome else {
        return ledger.check(false, "a handle was never resolved");
    };
    let (outcome, runs) = (outcome.map(|value| value.0), entry.runs());
    let fits = match &outcome {
        _ if entry.is_cancelled.get() => outcome == Err(GetError::Cancelled),
        Ok(value) => *value == ANSWER && runs == 1,
        Err(GetError::Panicked(panic)) => {
            check_planned(ledger, panic);
            runs == 1
        }
        Err(error) => *error == GetError::Abandoned && runs == 0,
    };
    ledger.check(
        fits,
        format_args!("a task ran {runs} times, and its handle gave {outcome:?}"),
    );
}

impl<P: ExecutorService + ?Sized> Round<P> {
    /// Submits from a client, under the pool's policy.
    pub(super) fn execute(&self, entry: &Entry, task: Task) {
        self.admit(entry, || self.pool.execute(task).ok());
    }

    /// Notes what `submit` says, and cleans up after a task that ran on the caller.
    pub(super) fn admit(&self, entry: &Entry, submit: impl FnOnce() -> Option<Admission>) {
        let was_shut_down = self.ledger.is_shut_down.get();
        let admission = Panic::catch(submit).unwrap_or_else(|panic| {
            check_planned(&self.ledger, &panic);
            Some(Admission::RanOnCaller)
        });
        if admission == Some(Admission::RanOnCaller) {
            _ = thread::check_interrupt();
        }
        let is_late = was_shut_down && admission == Some(Admission::Accepted);
        self.ledger.check(
            !is_late,
            "a task was accepted after the shutdown had returned",
        );
        self.ledger.admitted(entry, admission);
    }

    /// Submits without the policy, so that the caller neither waits nor runs the task.
    pub(super) fn offer(&self, entry: &Entry, task: Task) {
        if self.pool.try_execute(task).is_err() {
            self.ledger.refused(entry);
        }
    }
}

fn resize(round: &Round<dyn ElasticPool>, dice: &mut Rng) {
    let size = dice.usize(1..=round.scale.workers);
    round.ledger.allow_workers(size);
    let changes = [
        Resize::Both {
            core: dice.usize(..=size),
            max: size,
        },
        Resize::Core(size - 1),
        Resize::Max(size),
        Resize::KeepAlive(pick(dice, [TICK, NEVER])),
        Resize::CoreTimeout(dice.bool()),
    ];
    // Another client may have made the change invalid. Then it must do nothing.
    _ = round.pool.change_sizes(pick(dice, changes));
    let sizes = round.pool.sizes();
    round
        .ledger
        .check(sizes.core <= sizes.max, "the core size is above max");
}

/// Resizing interrupts idle workers, and must not take this one for idle.
fn resize_from_a_task(round: &Arc<Round<dyn ElasticPool>>, dice: &mut Rng) {
    let (capture, entry) = round.ledger.enter(Role::Task);
    let (inside, mut dice) = (Arc::clone(round), dice.fork());
    round.execute(
        &entry,
        Task::from(move || capture.run(|| resize(&inside, &mut dice))),
    );
}

fn edit_queue(round: &Round<dyn ElasticPool>, dice: &mut Rng) {
    match dice.u8(..3) {
        0 => _ = round.pool.prestart_core_thread(),
        1 => _ = round.pool.purge(),
        _ => round
            .ledger
            .returned(round.pool.remove_where(&mut |_| dice.bool())),
    }
}
