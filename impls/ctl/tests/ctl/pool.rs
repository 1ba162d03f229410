//! The pool on each of its queues, and the races in which it departs from Java.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use poollab_core::prelude::*;
use poollab_core::sync::{Instant, ManualClock, VolatileBool};
use poollab_core::{BuildError, Capacity, HandleState, Policy, Reason, RunState, Runnable, Task};
use poollab_ctl::queue::{BlockingQueue, DelayQueue, LinkedQueue};
use poollab_ctl::{Builder, Fairness, Pool, Queue};

use crate::{Turnstile, build, shape, start};

fn one_worker() -> Builder {
    Pool::builder().core(1)
}

fn delay_queue(capacity: usize) -> Queue {
    let due = |task: &Task| task.due().unwrap_or_default();
    Queue::Custom(Arc::new(DelayQueue::new(capacity, due).unwrap()))
}

#[test]
fn a_blocked_submitter_gets_in_on_every_queue() {
    let one = Capacity::Bounded(1);
    let queues = [
        Queue::Ring(1),
        Queue::Array(1),
        Queue::Linked(one),
        Queue::Priority(one),
    ];
    let hand_offs = [Fairness::Fair, Fairness::Unfair].map(Queue::HandOff);
    for queue in queues.into_iter().chain(hand_offs).chain([delay_queue(1)]) {
        let (clock, turnstile, name) = (
            ManualClock::new(),
            Turnstile::default(),
            format!("{queue:?}"),
        );
        let pool = build(one_worker().queue(queue).policy(Policy::BLOCK), &clock);
        let submitters = [(); 4].map(|()| {
            let (pool, task) = (Arc::clone(&pool), turnstile.task());
            start(&clock, move || pool.execute(task).is_ok())
        });
        for completed in 1..=4 {
            turnstile.let_through(1);
            clock.settle().unwrap();
            assert_eq!(pool.stats().completed, completed, "on {name}");
        }
        assert_eq!(submitters.map(|it| it.join().unwrap()), [true; 4]);
    }
}

#[test]
fn no_storing_queue_can_have_zero_capacity() {
    let none = Capacity::Bounded(0);
    for queue in [
        Queue::Ring(0),
        Queue::Array(0),
        Queue::Linked(none),
        Queue::Priority(none),
    ] {
        let error = Pool::builder().queue(queue).build().unwrap_err();
        assert!(matches!(error, BuildError::OutOfRange { value: 0, .. }));
    }
}

#[test]
fn sizes_beyond_what_the_word_can_count_are_no_limit() {
    let clock = ManualClock::new();
    let pool = build(Pool::builder().core(1 << 29).max(usize::MAX), &clock);
    assert_eq!(pool.submit(|| 7).unwrap().get(), Ok(7));
}

#[test]
fn a_delay_queue_holds_a_task_of_the_users_own_until_it_is_due() {
    struct Reminder(Instant);

    impl Runnable for Reminder {
        fn run(self) {}

        fn due(&self) -> Option<Instant> {
            Some(self.0)
        }
    }

    let (clock, hour) = (ManualClock::new(), Duration::from_secs(3600));
    let pool = build(Pool::builder().core(0).queue(delay_queue(2)), &clock);
    for hours in [1, 2] {
        let reminder = Task::new(Reminder(clock.now() + hour * hours));
        pool.execute(reminder.with_label("a layer must not hide it"))
            .unwrap();
    }
    assert_eq!(shape(&pool, &clock), (1, 2));
    clock.advance(hour);
    assert_eq!(shape(&pool, &clock), (1, 1));
    assert_eq!(pool.shutdown_now().len(), 1);
}

#[test]
fn closing_runs_the_tasks_that_were_in_the_queue_from_the_start() {
    let (queue, (task, handle)) = (LinkedQueue::unbounded(), Task::with_handle(|| 7));
    queue.offer(task).unwrap();
    let clock = ManualClock::new();
    let pool = build(one_worker().queue(Queue::Custom(Arc::new(queue))), &clock);
    start(&clock, move || pool.close());
    assert_eq!(handle.try_get(), Some(Ok(7)));
}

/// In Java the second task is stranded, and the pool never terminates.
#[test]
fn a_task_queued_behind_a_worker_that_shutdown_turns_away_still_runs() {
    let (clock, factory) = (ManualClock::new(), Turnstile::default());
    let slow = factory.clone();
    let builder = one_worker().thread_factory(move |spec| {
        slow.pass();
        Ok(spec)
    });
    let pool = build(builder, &clock);
    let theirs = Arc::clone(&pool);
    let first = start(&clock, move || theirs.execute(|| ()));
    let second = pool.submit(|| ()).unwrap();
    pool.shutdown();
    factory.let_through(2);

    let rejected = first.join().unwrap().unwrap_err();
    assert!(matches!(rejected.reason(), Reason::ShutDown));
    clock.settle().unwrap();
    assert_eq!(second.state(), HandleState::Succeeded);
    assert_eq!(pool.state(), RunState::Terminated);
}

#[test]
fn a_failed_start_abandons_nothing_while_a_dying_worker_can_still_rejoin() {
    let (clock, replacement) = (ManualClock::new(), Turnstile::default());
    let (slow, is_replacing) = (replacement.clone(), VolatileBool::new(true));
    // The first thread starts. Its replacement fails slowly, and any other at once.
    let builder = one_worker().max(2).thread_factory(move |spec| {
        if spec.number == 1 {
            return Ok(spec);
        }
        if is_replacing.swap(false) {
            slow.pass();
        }
        Err(io::Error::other("out of threads"))
    });
    let pool = build(builder, &clock);
    pool.execute(|| std::panic::resume_unwind(Box::new(())))
        .unwrap();
    clock.settle().unwrap();
    pool.set_core(2).unwrap();
    let queued = pool.submit(|| ()).unwrap();
    replacement.let_through(1);

    assert_eq!(shape(&pool, &clock), (1, 0));
    let stats = pool.stats();
    assert_eq!((stats.abandoned, stats.threads_started), (0, 1));
    assert_eq!(queued.state(), HandleState::Succeeded);
}
