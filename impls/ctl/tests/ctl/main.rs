//! Tests of what only this crate has. The conformance suite checks the pools' contract.

mod growth;
mod locks;
mod pool;
mod queues;

use std::sync::Arc;

use poollab_core::prelude::*;
use poollab_core::sync::thread::JoinHandle;
use poollab_core::sync::{ManualClock, VolatileUsize, WaitList};
use poollab_ctl::{Builder, Pool};

/// Starts `body` on `clock`, and returns once every thread there has parked or ended.
fn start<T: Send + 'static>(
    clock: &ManualClock,
    body: impl FnOnce() -> T + Send + 'static,
) -> JoinHandle<T> {
    let thread = clock.spawn(body);
    clock.settle().unwrap();
    thread
}

/// Where tasks wait until they are let go, one for each permit.
#[derive(Clone, Default)]
struct Turnstile(Arc<(VolatileUsize, WaitList)>);

impl Turnstile {
    fn pass(&self) {
        let (permits, waiting) = &*self.0;
        waiting.wait_uninterruptibly(|| {
            let mut seen = std::iter::repeat_with(|| permits.load()).take_while(|&left| left > 0);
            seen.any(|left| permits.compare_exchange(left, left - 1).is_ok())
        });
    }

    fn task(&self) -> impl FnOnce() + Send + use<> {
        let turnstile = self.clone();
        move || turnstile.pass()
    }

    fn let_through(&self, tasks: usize) {
        self.0.0.fetch_add(tasks);
        self.0.1.notify_all();
    }
}

/// Builds a pool on `clock` that a failed assertion does not wait for.
fn build(builder: Builder, clock: &ManualClock) -> Arc<Pool> {
    let pool = builder.clock(clock).build().unwrap();
    pool.detach();
    Arc::new(pool)
}

/// The pool's workers and queued tasks, once every thread has parked.
fn shape(pool: &Pool, clock: &ManualClock) -> (usize, usize) {
    clock.settle().unwrap();
    let stats = pool.stats();
    (stats.pool_size, stats.queued)
}
