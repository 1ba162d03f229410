//! Ways to set up and observe a pool that several experiments share.

use std::sync::{Arc, RwLock, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use poollab::prelude::*;
use poollab::{Capacity, Policy, ctl, per_task, presets};
use poollab_bench::measure::Footprint;
use poollab_results::Estimate;

use crate::evidence::{UNAVAILABLE, estimate, nanos};

pub(crate) const VALID: &str = "the pool's settings are valid";
pub(crate) const ACCEPTED: &str = "the pool can start its threads, and has room";

/// Builds a pool, and starts its core workers so that no trial pays for them.
pub(crate) fn started(builder: ctl::Builder) -> ctl::Pool {
    let pool = builder.build().expect(VALID);
    pool.prestart_all_core_threads();
    pool
}

/// A started pool of `workers` that refuses nothing.
pub(crate) fn fixed(workers: usize) -> ctl::Pool {
    started(presets::fixed(workers, Capacity::default()).policy(Policy::BLOCK))
}

/// A thread for each task. With `max` running, the submitter waits.
pub(crate) fn per_task(max: usize) -> per_task::Builder {
    per_task::Pool::builder().max(max).policy(Policy::BLOCK)
}

/// The nanoseconds that `body` takes.
pub(crate) fn timed(body: impl FnOnce()) -> f64 {
    let start = Instant::now();
    body();
    nanos(start.elapsed())
}

/// The nanoseconds that `pool` takes to run `task(0)` to `task(tasks - 1)`.
pub(crate) fn batch(
    pool: &dyn Executor,
    tasks: usize,
    task: impl Fn(usize) + Send + Sync + 'static,
) -> f64 {
    let (alive, all_ended) = mpsc::channel::<()>();
    let shared = Arc::new((task, alive));
    timed(|| {
        for number in 0..tasks {
            let shared = Arc::clone(&shared);
            pool.execute(move || shared.0(number)).expect(ACCEPTED);
        }
        drop(shared);
        let _ = all_ended.recv();
    })
}

/// Calls `body` while `workers` of the pool's threads are each held inside a task.
pub(crate) fn while_held<T>(pool: &dyn Executor, workers: usize, body: impl FnOnce() -> T) -> T {
    let gate = Arc::new(RwLock::new(()));
    let _closed = gate.write();
    let (arrive, arrivals) = mpsc::channel();
    for _ in 0..workers {
        let (gate, arrive) = (Arc::clone(&gate), arrive.clone());
        let hold = move || {
            let _ = arrive.send(());
            drop(gate.read());
        };
        pool.execute(hold).expect(ACCEPTED);
    }
    arrivals.iter().take(workers).for_each(drop);
    body()
}

/// The bytes of memory and of address space that the process has gained since `before`.
pub(crate) fn gained(before: Option<&Footprint>) -> [f64; 2] {
    [Footprint::gain, Footprint::addresses_gained]
        .map(|read| before.and_then(read).map_or(UNAVAILABLE, |b| b as f64))
}

/// The memory and the address space that each of so many waiting threads takes.
pub(crate) fn parked_thread(threads: usize, stack: usize) -> [f64; 2] {
    let pool = per_task(threads).stack_size(stack).build().expect(VALID);
    let before = Footprint::start();
    while_held(&pool, threads, || gained(before.as_ref())).map(|bytes| bytes / threads as f64)
}

/// Evenly spaced moments of a run.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Ticks {
    pub(crate) step: Duration,
    pub(crate) count: u32,
}

impl Ticks {
    pub(crate) fn times(self) -> impl Iterator<Item = Duration> {
        (0..self.count).map(move |tick| self.step * tick)
    }

    /// Runs `body`, and meanwhile calls `probe` at each tick.
    pub(crate) fn watch<T, P: Send>(
        self,
        probe: impl Fn() -> P + Sync,
        body: impl FnOnce() -> T,
    ) -> (T, Vec<P>) {
        let start = Instant::now();
        let read = |time: Duration| {
            thread::sleep(time.saturating_sub(start.elapsed()));
            probe()
        };
        thread::scope(|scope| {
            let watcher = scope.spawn(|| self.times().map(read).collect());
            (body(), watcher.join().expect("the probe does not panic"))
        })
    }

    /// The points of a line over time, given each round's reading at each tick.
    pub(crate) fn curve<R>(
        self,
        rounds: &[R],
        read: impl Fn(&R, usize) -> f64,
    ) -> Vec<(f64, Estimate)> {
        let at = |tick| estimate(rounds.iter().map(|round| read(round, tick)));
        let points = self.times().enumerate();
        points.map(|(tick, time)| (nanos(time), at(tick))).collect()
    }
}
