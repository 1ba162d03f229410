//! What only this pool does. The conformance suite and the scenarios check the rest.

use std::sync::mpsc;
use std::time::Duration;

use poollab_condvar::{Builder, Order, Pool};
use poollab_core::prelude::*;
use poollab_core::sync::{ManualClock, thread};
use poollab_core::{Growth, Panic, Policy, Reason, Task};

/// A pool on a manual clock, whose tasks are interrupted when the test ends.
struct Rig {
    pool: Pool,
    clock: ManualClock,
}

impl Rig {
    fn new(builder: Builder) -> Self {
        let clock = ManualClock::new();
        let pool = builder.clock(&clock).build().unwrap();
        Self { pool, clock }
    }

    /// Hands over a task that takes a second.
    fn give(&self, label: &str, priority: i32) -> bool {
        let task = Task::from(|| _ = thread::sleep(Duration::from_secs(1)));
        let task = task.with_label(label).with_priority(priority);
        self.pool.execute(task).is_ok()
    }

    fn queued(&self) -> Vec<String> {
        self.clock.settle().unwrap();
        let mut labels = Vec::new();
        let mut note = |task: &Task| labels.extend(task.label().map(str::to_owned));
        self.pool.inspect_queue(&mut note);
        labels
    }
}

impl Drop for Rig {
    fn drop(&mut self) {
        self.pool.shutdown_now();
    }
}

#[test]
fn a_priority_queue_can_be_bounded() {
    let rig = Rig::new(Pool::builder().core(1).order(Order::Priority).capacity(4));
    let tasks = [
        ("run", 0),
        ("a", i32::MIN),
        ("b", 5),
        ("c", i32::MAX),
        ("d", 5),
    ];
    assert!(tasks.iter().all(|&(label, rank)| rig.give(label, rank)));
    assert!(!rig.give("late", 9));
    assert_eq!(rig.queued(), ["c", "b", "d", "a"]);

    rig.pool.set_policy(Policy::DiscardOldest);
    assert!(rig.give("late", 0));
    assert_eq!(rig.queued(), ["b", "d", "late", "a"]);
}

#[test]
fn removal_keeps_the_order_and_survives_a_panic() {
    for order in [Order::Fifo, Order::Priority] {
        let rig = Rig::new(Pool::builder().core(1).order(order));
        assert!(["run", "a", "b", "c"].iter().all(|name| rig.give(name, 0)));
        let mut picks_one_then_panics = |task: &Task| {
            assert_eq!(task.label(), Some("a"), "on purpose");
            true
        };
        Panic::catch(|| rig.pool.remove_where(&mut picks_one_then_panics)).unwrap_err();
        assert_eq!(rig.queued(), ["a", "b", "c"]);

        let removed = rig.pool.remove_where(&mut |task| task.label() == Some("b"));
        assert_eq!(removed.len(), 1);
        assert_eq!(rig.queued(), ["a", "c"]);
    }
}

#[test]
fn a_hand_off_takes_exactly_one_task_for_each_idle_worker() {
    let rig = Rig::new(Pool::builder().core(3).capacity(0));
    rig.pool.prestart_all_core_threads();
    rig.clock.settle().unwrap();
    // No settling in between: the count must be right before the workers have woken.
    let accepted = (0..5).filter(|_| rig.give("task", 0)).count();
    let stats = rig.pool.stats();
    assert_eq!((accepted, stats.active, stats.queued), (3, 3, 0));
}

#[test]
fn lowering_max_does_not_strand_a_task_that_was_handed_off() {
    for _ in 0..100 {
        let rig = Rig::new(Pool::builder().core(2).capacity(0));
        rig.pool.prestart_all_core_threads();
        rig.clock.settle().unwrap();
        assert!(rig.give("a", 0) && rig.give("b", 0));
        rig.pool.resize(1, 1).unwrap();
        assert_eq!(rig.queued(), [""; 0]);
        assert_eq!(rig.pool.stats().active, 2);
    }
}

#[test]
fn threads_first_uses_an_idle_worker_then_grows_then_queues() {
    let rig = Rig::new(Pool::builder().core(1).max(3).growth(Growth::ThreadsFirst));
    rig.pool.prestart_all_core_threads();
    rig.clock.settle().unwrap();
    let sizes = ["a", "b", "c", "d"].map(|label| {
        assert!(rig.give(label, 0));
        rig.pool.stats().pool_size
    });
    assert_eq!(sizes, [1, 2, 3, 3]);
    assert_eq!(rig.queued(), ["d"]);
}

#[test]
fn the_thread_factory_runs_with_the_mutex_free() {
    let (entered, has_entered) = mpsc::channel();
    let (release, released) = mpsc::channel::<()>();
    let released = std::sync::Mutex::new(released);
    let builder = Pool::builder().core(1).thread_factory(move |_| {
        entered.send(()).unwrap();
        _ = released.lock().unwrap().recv();
        Err(std::io::Error::other("no threads today"))
    });
    let pool = builder.build().unwrap();
    std::thread::scope(|scope| {
        let first = scope.spawn(|| pool.execute(|| ()));
        has_entered.recv().unwrap();
        let meanwhile = pool.submit(|| ());
        pool.shutdown();
        drop(release);

        let rejected = first.join().unwrap().unwrap_err();
        assert!(
            matches!(rejected.reason(), Reason::NoThread(_)),
            "{rejected}"
        );
        assert!(meanwhile.unwrap().is_done());
    });
    let stats = pool.stats();
    assert!(stats.state.is_terminated(), "{stats}");
    assert_eq!(stats.abandoned, 1);
}

#[test]
fn discard_oldest_drops_the_head_when_the_pool_cannot_grow() {
    let only_one = |spec: poollab_core::ThreadSpec| match spec.number {
        1 => Ok(spec),
        _ => Err(std::io::Error::other("no more threads")),
    };
    let builder = Pool::builder().core(1).max(2).capacity(1);
    let rig = Rig::new(
        builder
            .policy(Policy::DiscardOldest)
            .thread_factory(only_one),
    );
    assert!(rig.give("running", 0) && rig.give("oldest", 0) && rig.give("newest", 0));
    let queued = rig.pool.shutdown_now();
    assert_eq!(
        queued.iter().map(Task::label).collect::<Vec<_>>(),
        [Some("newest")]
    );
}
