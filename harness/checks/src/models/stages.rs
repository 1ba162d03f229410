//! `completable`: chaining, cancelling, sharing and timing out, each against completion.

use std::sync::Arc;

use poollab_completable::{Failure, Stage, Timer, all_of, any_of, supply_async_on};
use poollab_core::sync::{ManualClock, thread};

use super::handle::block_on;
use crate::failure::awaiting;
use crate::model::{Actor, Model, TICK, actor, either, settle, unexplored};
use crate::probe::Count;
use crate::subject::{Shape, Subject};

pub(super) fn models() -> Vec<Model> {
    let order = &["first", "second"];
    let ran_on = &["on the caller", "on the completer"];
    vec![
        Model::new("stage/chain-vs-complete", ran_on, chain_vs_complete),
        Model::new("stage/two-completers", order, two_completers),
        Model::new(
            "stage/cancel-vs-complete",
            &["skipped", "cancelled running", "completed"],
            cancel_vs_complete,
        ),
        Model::new(
            "stage/compose-vs-complete",
            &["composed"],
            compose_vs_complete,
        ),
        Model::new("stage/branch-vs-complete", ran_on, branch_vs_complete),
        Model::new("stage/all-of", &["both"], all_of_two),
        Model::new("stage/all-of-vs-abandon", &["abandoned"], all_of_vs_abandon),
        Model::new("stage/any-of", order, any_of_two),
        Model::new(
            "stage/timeout-vs-complete",
            &["completed", "timed out"],
            timeout_vs_complete,
        ),
        Model::new(
            "stage/await-vs-complete",
            &["ready", "woken"],
            await_vs_complete,
        ),
        Model::new(
            "stage/async-vs-shutdown",
            &["ran", "rejected"],
            async_vs_shutdown,
        ),
    ]
}

fn join<T: Send + 'static>(stage: Stage<T>) -> Result<T, Failure> {
    awaiting("a stage to complete", || stage.join())
}

/// A stage, and the thread that is completing it with `value`.
fn completing(name: &str, value: u32) -> (Stage<u32>, Actor<bool>) {
    let (completer, stage) = Stage::pending();
    (stage, actor(name, move || completer.complete(value)))
}

/// Later steps join a run that may already be under way.
fn chain_vs_complete() -> &'static str {
    let (stage, completer) = completing("completer", 1);
    let (here, main) = (Count::default(), thread::current());
    let counted = here.clone();
    let stage = stage
        .then_apply(|n| Ok(n * 10 + 2))
        .then_apply(|n| Ok(n * 10 + 3));
    let stage = stage.then_apply(move |n| {
        if thread::current() == main {
            counted.add();
        }
        Ok(n * 10 + 4)
    });
    let number = join(stage).expect("nothing fails");
    assert!(
        number == 1234,
        "a callback was skipped: the stage gave {number}, and not 1234"
    );
    assert!(completer.join());
    either(here.get() == 1, "on the caller", "on the completer")
}

fn two_completers() -> &'static str {
    let (completer, stage) = Stage::pending();
    let completers = [("first", 1, completer.clone()), ("second", 2, completer)];
    let completers = completers.map(|(name, value, it)| actor(name, move || it.complete(value)));
    match (join(stage).ok(), completers.map(Actor::join)) {
        (Some(1), [true, false]) => "first",
        (Some(2), [false, true]) => "second",
        other => panic!("one completion must win, but there were {other:?}"),
    }
}

fn cancel_vs_complete() -> &'static str {
    let (calls, (source, stage)) = (Count::default(), Stage::pending());
    let counted = calls.clone();
    let stage = stage
        .then_apply(|n: u32| Ok(n + 1))
        .then_apply(move |n| Ok((n, counted.add())));
    let completer = actor("completer", move || source.complete(1));
    let cancelled = stage.cancel();
    let got = join(stage);
    completer.join();
    match (cancelled, got) {
        (true, Err(Failure::Cancelled)) => either(calls.get() == 0, "skipped", "cancelled running"),
        (false, Ok((2, 1))) => "completed",
        other => panic!("`cancel` and the stage disagree: {other:?}"),
    }
}

fn compose_vs_complete() -> &'static str {
    let ((outer, first), (inner, second)) = (completing("outer", 1), completing("inner", 2));
    let both = outer.then_compose(|a| Ok(inner.then_apply(move |b| Ok((a, b)))));
    assert_eq!(join(both).ok(), Some((1, 2)));
    assert!(first.join() && second.join());
    "composed"
}

fn branch_vs_complete() -> &'static str {
    let (stage, completer) = completing("completer", 7);
    let shared = stage.shared();
    let other = shared.clone();
    let rival = actor("rival", move || join(other.branch()).ok());
    let branch = shared.branch().then_apply(|n| Ok((n, thread::current())));
    let (number, runner) = join(branch).expect("nothing fails");
    assert_eq!((number, rival.join(), completer.join()), (7, Some(7), true));
    either(
        runner == thread::current(),
        "on the caller",
        "on the completer",
    )
}

fn all_of_two() -> &'static str {
    let ((a, first), (b, second)) = (completing("first", 1), completing("second", 2));
    assert_eq!(join(all_of([a, b])).ok(), Some(vec![1, 2]));
    assert!(first.join() && second.join());
    "both"
}

/// The last two clones of a completer are dropped at once, and exactly one is the last.
fn all_of_vs_abandon() -> &'static str {
    let ((a, first), (completer, b)) = (completing("first", 1), Stage::pending());
    let clone = completer.clone();
    let dropper = actor("dropper", || drop(clone));
    let both = all_of([a, b]);
    drop(completer);
    assert!(matches!(join(both), Err(Failure::Abandoned)));
    first.join();
    dropper.join();
    "abandoned"
}

fn any_of_two() -> &'static str {
    let ((a, first), (b, second)) = (completing("first", 1), completing("second", 2));
    let winner = join(any_of([a, b])).expect("nothing fails");
    assert!(first.join() && second.join());
    either(winner == 1, "first", "second")
}

fn timeout_vs_complete() -> &'static str {
    let (clock, (completer, stage)) = (ManualClock::new(), Stage::pending());
    let timer = Timer::on(&clock);
    let stage = stage.or_timeout_on(&timer, TICK);
    clock.advance(TICK);
    let completed = completer.complete(1);
    let got = join(stage);
    settle(&clock);
    assert_eq!(timer.pending(), 0, "a timer outlived its stage");
    unexplored(|| drop(timer));
    match (completed, got) {
        (true, Ok(1)) => "completed",
        (false, Err(Failure::TimedOut)) => "timed out",
        other => panic!("`complete` and the stage disagree: {other:?}"),
    }
}

fn await_vs_complete() -> &'static str {
    let (stage, completer) = completing("completer", 7);
    let (got, was_woken) = block_on(stage);
    assert!(got.ok() == Some(7) && completer.join());
    either(was_woken, "woken", "ready")
}

/// The second step is handed to the pool by whoever completes the first, perhaps after shutdown.
fn async_vs_shutdown() -> &'static str {
    let it = Subject::Condvar.build(Shape::fixed(1));
    let first = supply_async_on(&*it.pool, || Ok(1)).expect("the pool is running");
    let second = first.then_apply_async_on(Arc::clone(&it.pool), |n| Ok(n + 1));
    it.pool.shutdown();
    let got = join(second);
    it.finish();
    match got {
        Ok(2) => "ran",
        Err(Failure::Rejected(_)) => "rejected",
        other => panic!("a stage came to {other:?}"),
    }
}
