//! Fork/join, and tasks that wait for one another, among the [`mixed`] faults.

use std::sync::Arc;

use fastrand::Rng;
use poollab_completable::Stage;
use poollab_core::sync::MODEL_CHECKED;
use poollab_core::{GetError, Handle, Panic, Task};
use poollab_stealing::{Pool, join, scope};

use super::Tally;
use super::ledger::{Capture, Role, Value, crash};
use super::mixed::{self, ANSWER};
use super::round::{Plan, Round, Starts, check_planned, pick};

pub(super) fn play(mut plan: Plan) -> Result<Tally, String> {
    // Enough that every task could wait at once.
    let plenty = plan.scale.clients * plan.scale.steps;
    let spares = pick(&mut plan.dice, [0, 1, plenty, plenty]);
    // A worker runs the task that it waits for, or a spare does, while its own task is unfinished.
    plan.ledger.allow_workers(usize::MAX);
    let spares_always_come = spares == plenty && plan.starts == Starts::All;
    let pool = Arc::new(plan.stealing(spares));
    plan.play(pool, move |round, dice| match dice.u8(..10) {
        0 | 1 => as_a_guest(round, dice),
        2 | 3 => in_a_task(round, dice, |_, capture, dice| compute(capture, dice)),
        4 | 5 => in_a_task(round, dice, |round, _, _| {
            wait_for_a_child(round, Wait::Get)
        }),
        6 if spares_always_come => in_a_task(round, dice, |round, _, _| {
            wait_for_a_child(round, Wait::Join)
        }),
        7 if spares_always_come => wait_for_the_next_task(round, dice),
        _ => mixed::step(round, dice),
    })
}

fn as_a_guest(round: &Round<Pool>, dice: &mut Rng) {
    let (capture, _) = round.ledger.enter(Role::Part);
    round
        .pool
        .install(|| capture.run(|| compute(&capture, dice)));
}

fn in_a_task(round: &Arc<Round<Pool>>, dice: &mut Rng, work: fn(&Round<Pool>, &Capture, &mut Rng)) {
    let (capture, entry) = round.ledger.enter(Role::Task);
    let (inside, mut own_dice) = (Arc::clone(round), dice.fork());
    let (task, handle) = Task::with_handle(move || {
        capture.run(|| work(&inside, &capture, &mut own_dice));
        inside.ledger.value(ANSWER)
    });
    round.offer(&entry, task);
    mixed::follow(&round.ledger, entry, handle, dice);
}

fn compute(parent: &Capture, dice: &mut Rng) {
    // Thieves take several forks at once only from a long deque.
    let most = if MODEL_CHECKED { 4 } else { 100 };
    let leaves = dice.usize(2..=most);
    if dice.bool() {
        count_by_joins(parent, leaves, dice);
    } else {
        fork_in_a_scope(parent, leaves, dice);
    }
}

/// Every leaf must run before the outermost `join` returns, even if one of them panics.
fn count_by_joins(parent: &Capture, leaves: usize, dice: &mut Rng) {
    fn count(leaves: &[Capture], crashing: Option<&Capture>) -> usize {
        if let [leaf] = leaves {
            leaf.run(|| ());
            return if crashing.is_some_and(|it| std::ptr::eq(it, leaf)) {
                crash()
            } else {
                1
            };
        }
        let (left, right) = leaves.split_at(leaves.len() / 2);
        let (left, right) = join(|| count(left, crashing), || count(right, crashing));
        left + right
    }
    let leaves: Vec<_> = (0..leaves).map(|_| parent.part()).collect();
    let crashing = leaves.get(dice.usize(..3 * leaves.len()));
    let counted = Panic::catch(|| count(&leaves, crashing)).ok();
    let expected = crashing.is_none().then_some(leaves.len());
    parent
        .ledger
        .check(counted == expected, "joins lost a value or a panic");
    let all_ran = leaves.iter().all(|leaf| leaf.entry.runs() == 1);
    parent
        .ledger
        .check(all_ran, "a join returned before both sides had run once");
}

/// Each fork is joined, cancelled or left to the scope. Some panic, and some fork again.
fn fork_in_a_scope(parent: &Capture, forks: usize, dice: &mut Rng) {
    let ledger = &parent.ledger;
    let (mut entries, mut panic_is_unclaimed) = (Vec::new(), false);
    let scoped = Panic::catch(|| {
        scope(|scope| {
            let mut handles = Vec::new();
            for _ in 0..forks {
                let (part, whim) = (parent.part(), dice.u8(..8));
                entries.push(Arc::clone(&part.entry));
                let handle = scope.fork(move || {
                    part.run(|| ());
                    match whim {
                        0 => crash(),
                        1 => _ = scope.fork(move || drop(part)),
                        _ => {}
                    }
                    parent.ledger.value(ANSWER)
                });
                handles.push((handle, whim == 0));
            }
            for ((handle, crashes), entry) in handles.into_iter().zip(&entries) {
                let is_unclaimed = match dice.u8(..3) {
                    0 => {
                        let outcome = handle.try_join().ok().map(|value: Value| value.0);
                        ledger.check(
                            outcome == (!crashes).then_some(ANSWER),
                            "a fork's outcome is wrong",
                        );
                        false
                    }
                    1 if handle.cancel() => {
                        entry.is_cancelled.set();
                        false
                    }
                    _ => crashes,
                };
                panic_is_unclaimed |= is_unclaimed;
            }
        });
    });
    if let Err(panic) = &scoped {
        check_planned(ledger, panic);
    }
    ledger.check(
        scoped.is_err() == panic_is_unclaimed,
        "a scope lost a panic, or raised a claimed one",
    );
    for entry in entries {
        let is_over = entry.is_dropped() && entry.runs() == usize::from(!entry.is_cancelled.get());
        ledger.check(
            is_over,
            "a scope returned, and a fork had not ended as it should",
        );
    }
}

#[derive(Clone, Copy)]
enum Wait {
    /// The worker runs the child itself if it can, and an interrupt ends the wait.
    Get,
    /// A spare must run the child, and nothing but its end ends the wait.
    Join,
}

fn wait_for_a_child(round: &Round<Pool>, wait: Wait) {
    let (offer, handle) = leaf_task(round);
    offer(round);
    match wait {
        Wait::Get => check_child(round, handle.get()),
        Wait::Join => _ = Stage::from(handle).join(),
    }
}

/// The awaited task is in the outside queue, or in the waiter's own batch.
fn wait_for_the_next_task(round: &Arc<Round<Pool>>, dice: &mut Rng) {
    let (offer_next, next) = leaf_task(round);
    let (capture, entry) = round.ledger.enter(Role::Task);
    let inside = Arc::clone(round);
    let (task, handle) = Task::with_handle(move || {
        capture.run(|| check_child(&inside, next.get()));
        inside.ledger.value(ANSWER)
    });
    round.offer(&entry, task);
    offer_next(round);
    mixed::follow(&round.ledger, entry, handle, dice);
}

/// A way to submit a task that only returns, and its handle.
fn leaf_task(round: &Round<Pool>) -> (impl FnOnce(&Round<Pool>) + use<>, Handle<u64>) {
    let (capture, entry) = round.ledger.enter(Role::Task);
    let (task, handle) = Task::with_handle(move || capture.run(|| ANSWER));
    (move |round: &Round<Pool>| round.offer(&entry, task), handle)
}

fn check_child(round: &Round<Pool>, outcome: Result<u64, GetError>) {
    let fits = matches!(
        outcome,
        Ok(ANSWER) | Err(GetError::Abandoned | GetError::Interrupted)
    );
    round.ledger.check(
        fits,
        format_args!("a task waited for another, and got {outcome:?}"),
    );
}
