//! What only the stealing pool has: its sleep protocol, forks, helping and managed blocking.

use std::sync::Arc;

use poollab_completable::supply_async_on;
use poollab_core::GetError;

use poollab_core::prelude::*;
use poollab_core::sync::{ManualClock, UnsafeCell, thread};
use poollab_stealing::{Pool, join, managed_block, scope};

use super::executors::{execute, wait_for_interrupt};
use super::handle::get;
use crate::failure::{awaiting, crash};
use crate::model::{Model, TICK, either, settle, unexplored};
use crate::probe::{Count, Gate, Probe};
use crate::story::note;
use crate::subject::{self, Shape, Subject, Watched};

pub(super) fn models() -> Vec<Model> {
    let fork = &["stolen", "kept"];
    vec![
        Model::new(
            "stealing/submit-vs-shutdown-now",
            &["ran", "returned", "rejected"],
            submit_vs_stop,
        ),
        Model::new(
            "stealing/awaited-child-vs-shutdown-now",
            &["ran", "dropped"],
            awaited_child_vs_stop,
        ),
        Model::new("fork-join/fork-vs-sleep", &["stolen"], || {
            fork_is_noticed(Thief::FallsAsleep)
        }),
        Model::new("fork-join/fork-vs-retire", &["stolen"], || {
            fork_is_noticed(Thief::Retires)
        }),
        Model::new("fork-join/join-vs-steal", fork, join_vs_steal),
        Model::new("fork-join/panic-vs-steal", fork, panic_vs_steal),
        Model::new("fork-join/scope-vs-steal", fork, scope_vs_steal),
        Model::new(
            "fork-join/cancel-vs-steal",
            &["cancelled", "ran"],
            cancel_vs_steal,
        ),
        Model::new("fork-join/joiner-helps", &["helped"], joiner_helps),
        Model::new("fork-join/get-vs-steal", fork, get_vs_steal),
        Model::new("fork-join/block-vs-execute", &["ran"], block_vs_execute),
    ]
}

fn with_idle_workers(workers: usize) -> (Watched<Pool>, ManualClock) {
    Watched::idle(workers, subject::stealing)
}

/// The parent waits uninterruptibly, so its child must not be left for after it has ended.
fn awaited_child_vs_stop() -> &'static str {
    let it = Subject::Stealing.build(Shape::fixed(1));
    let (pool, has_begun) = (Arc::clone(&it.pool), Gate::default());
    let begin = has_begun.clone();
    let parent = it.pool.submit(move || {
        begin.open();
        supply_async_on(&pool, || Ok(())).is_ok_and(|child| child.join().is_ok())
    });
    has_begun.pass();
    drop(it.pool.shutdown_now());
    let ran = awaiting("the parent to end", || parent.expect("there is room").get());
    it.finish();
    either(ran.expect("the parent ends"), "ran", "dropped")
}

/// A running task pushes onto its own deque as `shutdown_now` empties it.
fn submit_vs_stop() -> &'static str {
    let (it, probe, started) = (
        Subject::Stealing.build(Shape::fixed(1)),
        Probe::default(),
        Gate::default(),
    );
    let (pool, task, starting) = (
        Arc::clone(&it.pool),
        probe.task_that(wait_for_interrupt),
        started.clone(),
    );
    let parent = it.pool.submit(move || {
        starting.open();
        execute(&*pool, task)
    });
    started.pass();
    let returned = it.pool.shutdown_now().len();
    let accepted = get(&parent.expect("there is room")).expect("it had started");
    it.finish();
    probe.assert_fate(accepted && returned == 0);
    either(
        accepted,
        either(returned == 0, "ran", "returned"),
        "rejected",
    )
}

/// What the only worker is doing when a fork comes.
enum Thief {
    FallsAsleep,
    Retires,
}

/// The first half waits for the second, which so must be stolen.
fn fork_is_noticed(thief: Thief) -> &'static str {
    let ((it, clock), gate) = (with_idle_workers(1), Gate::default());
    it.pool.install(|| {
        match thief {
            Thief::FallsAsleep => _ = execute(&*it.pool, || ()),
            Thief::Retires => {
                note("lets the keep-alive time pass");
                clock.advance(TICK);
            }
        }
        join(
            || awaiting("a fork to be stolen", || gate.pass()),
            || gate.open(),
        );
    });
    unexplored(|| it.shut_down());
    "stolen"
}

/// A number that a fork borrows. Loom reports any access that the join does not order.
struct Borrowed(UnsafeCell<u32>);

impl Borrowed {
    fn new() -> Self {
        let mut number = Self(UnsafeCell::new(0));
        number.bump();
        number
    }

    fn bump(&mut self) -> u32 {
        // SAFETY: `&mut self` excludes every other access.
        self.0.with_mut(|number| unsafe {
            *number += 1;
            *number
        })
    }
}

fn join_vs_steal() -> &'static str {
    let ((it, _), mut number) = (with_idle_workers(1), Borrowed::new());
    let second = || (number.bump(), thread::current());
    let (_, (seen, runner)) = awaiting("a join", || it.pool.join(|| (), second));
    assert_eq!((seen, number.bump()), (2, 3));
    unexplored(|| it.shut_down());
    either(runner == thread::current(), "kept", "stolen")
}

/// The first half panics. The join must not unwind while the second still borrows from it.
fn panic_vs_steal() -> &'static str {
    let (it, _) = with_idle_workers(2);
    let (stolen, ended) = (Count::default(), Count::default());
    let (was_stolen, has_ended) = (stolen.clone(), ended.clone());
    let handle = it.pool.submit(move || {
        let joiner = thread::current();
        let second = || {
            if thread::current() != joiner {
                was_stolen.add();
            }
            _ = thread::is_interrupted();
            has_ended.add();
        };
        join::<(), ()>(|| crash(), second)
    });
    assert!(matches!(
        get(&handle.expect("there is room")),
        Err(GetError::Panicked(_))
    ));
    assert_eq!(ended.get(), 1, "a join unwound before its fork had ended");
    unexplored(|| it.shut_down());
    either(stolen.get() == 1, "stolen", "kept")
}

/// One fork is joined by its handle, and the other by the scope's end.
fn scope_vs_steal() -> &'static str {
    let ((it, _), mut number) = (with_idle_workers(1), Borrowed::new());
    let borrowed = &mut number;
    let runner = awaiting("a scope", || {
        it.pool.scope(|scope| {
            let runner = scope.fork(thread::current);
            scope.fork(|| borrowed.bump());
            runner.join()
        })
    });
    assert_eq!(number.bump(), 3);
    unexplored(|| it.shut_down());
    either(runner == thread::current(), "kept", "stolen")
}

fn cancel_vs_steal() -> &'static str {
    let ((it, _), probe) = (with_idle_workers(1), Probe::default());
    let cancelled = it
        .pool
        .install(|| scope(|scope| scope.fork(probe.task()).cancel()));
    unexplored(|| it.shut_down());
    probe.assert_fate(!cancelled);
    either(cancelled, "cancelled", "ran")
}

/// The thief forks in turn and waits for that fork, which only the joiner is free to take.
fn joiner_helps() -> &'static str {
    let (it, _) = with_idle_workers(1);
    let (stolen, helped) = (Gate::default(), Gate::default());
    let second = || {
        stolen.open();
        join(
            || awaiting("the joiner to help", || helped.pass()),
            || helped.open(),
        );
    };
    it.pool.join(|| stolen.pass(), second);
    unexplored(|| it.shut_down());
    "helped"
}

/// A task waits for one that it submitted, which it runs itself unless a thief is quicker.
fn get_vs_steal() -> &'static str {
    let ((it, clock), gate) = (with_idle_workers(2), Gate::default());
    let (pool, held) = (Arc::clone(&it.pool), gate.clone());
    let parent = unexplored(|| {
        let parent = it.pool.submit(move || {
            held.pass();
            get(&pool.submit(|| 42).expect("it is running"))
        });
        settle(&clock);
        gate.open();
        parent.expect("there is room")
    });
    assert_eq!(get(&parent), Ok(Ok(42)));
    let steals = unexplored(|| {
        let steals = it.pool.steals();
        it.shut_down();
        steals
    });
    either(steals == 0, "kept", "stolen")
}

/// The only worker blocks on a task that is arriving, so somebody must start a spare.
fn block_vs_execute() -> &'static str {
    let ((it, _), gate) = (with_idle_workers(1), Gate::default());
    let held = gate.clone();
    let first = it
        .pool
        .submit(move || managed_block(|| held.pass()))
        .expect("there is room");
    assert!(execute(&*it.pool, move || gate.open()));
    assert_eq!(awaiting("a spare worker", || first.get()), Ok(Ok(())));
    unexplored(|| it.shut_down());
    "ran"
}
