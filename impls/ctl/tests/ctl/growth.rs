//! Growing before queueing.

use std::sync::Arc;
use std::time::Duration;

use poollab_core::prelude::*;
use poollab_core::sync::ManualClock;
use poollab_core::{Growth, Reason};
use poollab_ctl::Pool;

use crate::{Turnstile, build, shape};

fn eager(max: usize, capacity: usize) -> (Arc<Pool>, ManualClock, Turnstile) {
    let builder = Pool::builder().core(1).max(max).queue_capacity(capacity);
    let clock = ManualClock::new();
    let pool = build(builder.growth(Growth::ThreadsFirst), &clock);
    (pool, clock, Turnstile::default())
}

#[test]
fn it_grows_to_max_then_queues_then_rejects() {
    let (pool, clock, turnstile) = eager(3, 2);
    (0..5).for_each(|_| _ = pool.execute(turnstile.task()).unwrap());
    let rejected = pool.execute(|| ()).unwrap_err();
    assert!(matches!(rejected.reason(), Reason::Saturated));
    assert_eq!(shape(&pool, &clock), (3, 2));

    turnstile.let_through(5);
    assert_eq!(shape(&pool, &clock), (3, 0));
    clock.advance(Duration::from_secs(60));
    assert_eq!(shape(&pool, &clock), (1, 0));
}

#[test]
fn an_idle_worker_is_used_before_a_new_one() {
    let (pool, clock, _) = eager(3, 2);
    for _ in 0..5 {
        pool.execute(|| ()).unwrap();
        assert_eq!(shape(&pool, &clock), (1, 0));
    }
}

#[test]
fn raising_max_serves_the_queue() {
    let (pool, clock, turnstile) = eager(1, 8);
    (0..5).for_each(|_| _ = pool.execute(turnstile.task()).unwrap());
    pool.set_max(4).unwrap();
    assert_eq!(shape(&pool, &clock), (4, 1));
    turnstile.let_through(5);
}

#[test]
fn racing_submitters_leave_no_task_waiting_below_max() {
    for _ in 0..30 {
        let (pool, clock, turnstile) = eager(16, 16);
        pool.prestart_core_thread();
        for _ in 0..3 {
            let (pool, tasks) = (Arc::clone(&pool), [turnstile.task(), turnstile.task()]);
            clock.spawn(move || tasks.map(|task| pool.execute(task).unwrap()));
        }
        assert_eq!(shape(&pool, &clock).1, 0);
        assert_eq!(pool.stats().active, 6);
        turnstile.let_through(6);
    }
}
