//! How many tasks a pool gets through.

use std::hint::black_box;
use std::mem::ManuallyDrop;
use std::ops::Range;
use std::sync::Barrier;
use std::{ptr, thread};

use poollab_results::Sample;

use super::tally::Tally;
use crate::case::Job;
use crate::measure::{Stopwatch, Work, nanos};
use crate::subject::Start;
use crate::{Pool, machine};

/// The sizes, in bytes, of the payloads that `large-capture` is compiled for.
pub(crate) const CAPTURES: [usize; 2] = [128, 2048];

/// The size, in bytes, of a `large-result`.
pub(crate) const RESULT: usize = 2048;

/// Shares the task numbers among the producers, and times them until every task has run.
pub(crate) fn produce(job: &Job, execute: &(dyn Fn(Range<u64>, &'static Tally) + Sync)) -> Sample {
    let tally = Tally::new();
    let boundary = |producer| job.operations * producer / job.producers;
    let share = |producer| execute(boundary(producer)..boundary(producer + 1), tally);
    let [ready, go] = [(); 2].map(|()| Barrier::new(job.producers as usize));
    let stopwatch = thread::scope(|scope| {
        for producer in 1..job.producers {
            let (ready, go) = (&ready, &go);
            scope.spawn(move || {
                ready.wait();
                go.wait();
                share(producer);
            });
        }
        ready.wait();
        let stopwatch = Stopwatch::start();
        go.wait();
        share(0);
        stopwatch
    });
    tally.wait_for(job.operations, job.patience);
    stopwatch.stop(job.operations)
}

// ANCHOR: flood
pub(crate) fn flood(pool: &impl Pool, job: &Job) -> Sample {
    produce(job, &|numbers, tally| {
        for number in numbers {
            pool.execute(tally.task(number));
        }
    })
}
// ANCHOR_END: flood

/// A flood of tasks that do `work` first.
fn flood_of(pool: &impl Pool, job: &Job, work: impl Fn() + Copy + Send + Sync + 'static) -> Sample {
    produce(job, &|numbers, tally| {
        for number in numbers {
            pool.execute(move || {
                work();
                tally.record(number);
            });
        }
    })
}

pub(crate) fn task_size(pool: &impl Pool, job: &Job) -> Sample {
    let work = Work::lasting(job.task_time);
    let lanes = job.setup.workers.min(machine::cores()) as u64;
    Sample {
        ideal_ns: Some(nanos(job.task_time) * job.operations.div_ceil(lanes)),
        ..flood_of(pool, job, move || work.run())
    }
}

/// A flood of tasks that sleep. A pool with no bound on its threads could beat the ideal, so
/// every subject is held to `workers` tasks at a time.
pub(crate) fn blocking(pool: &impl Pool, job: &Job) -> Sample {
    let time = nanos(job.task_time);
    let sleep = move || thread::sleep(std::time::Duration::from_nanos(time));
    Sample {
        ideal_ns: Some(time * job.operations.div_ceil(job.setup.workers as u64)),
        ..flood_of(pool, job, sleep)
    }
}

/// There is no warm-up: starting the threads is what this measures.
pub(crate) fn sleepers<P: Pool>(start: &Start<P>, job: &Job) -> Sample {
    let pool = start(job.setup);
    let sample = blocking(&pool, job);
    pool.stop();
    sample
}

pub(crate) fn large_capture(pool: &impl Pool, job: &Job) -> Sample {
    fn carrying<const BYTES: usize>(pool: &impl Pool, job: &Job) -> Sample {
        let payload = black_box([1u8; BYTES]);
        flood_of(pool, job, move || {
            assert_eq!(black_box(&payload)[BYTES - 1], 1)
        })
    }
    if job.bytes == CAPTURES[0] as u64 {
        carrying::<{ CAPTURES[0] }>(pool, job)
    } else {
        carrying::<{ CAPTURES[1] }>(pool, job)
    }
}

pub(crate) fn batch(pool: &impl Pool, job: &Job) -> Sample {
    batch_of::<1>(pool, job)
}

pub(crate) fn large_result(pool: &impl Pool, job: &Job) -> Sample {
    batch_of::<{ RESULT / 8 }>(pool, job)
}

fn batch_of<const WORDS: usize>(pool: &impl Pool, job: &Job) -> Sample {
    let mut results = Vec::with_capacity(job.group as usize);
    let stopwatch = Stopwatch::start();
    for numbers in job.groups(job.group) {
        results.extend(
            numbers
                .clone()
                .map(|number| pool.submit(move || [number; WORDS])),
        );
        for (number, get) in numbers.zip(results.drain(..)) {
            assert!(
                black_box(get())[WORDS - 1] == number,
                "task {number} gave a wrong result"
            );
        }
    }
    stopwatch.stop(job.operations)
}

/// Tasks need a reference to their pool. An `Arc` would have them all contend for its count, which
/// costs more than a spawn, so they get a plain reference that this function keeps valid.
pub(crate) fn nested<P: Pool>(start: &Start<P>, job: &Job) -> Sample {
    // If a check panics, tasks may still be running: the pool is then leaked, not freed.
    let owner = ManuallyDrop::new(Box::new(start(job.setup)));
    // SAFETY: only tasks use the reference, and each records itself after its last use. `tree`
    // returns once it has seen every record, and the pool stays in place until then.
    let pool: &'static P = unsafe { &*ptr::from_ref::<P>(&owner) };

    let tree = |job: &Job| {
        let tally = Tally::new();
        let stopwatch = Stopwatch::start();
        spawn_tree(pool, tally, 0..job.operations);
        tally.wait_for(job.operations, job.patience);
        stopwatch.stop(job.operations)
    };
    tree(&job.warm_up());
    let sample = tree(job);
    ManuallyDrop::into_inner(owner).stop();
    sample
}

/// Executes a task that takes the middle number, and leaves each side to a child.
fn spawn_tree<P: Pool>(pool: &'static P, tally: &'static Tally, numbers: Range<u64>) {
    if numbers.is_empty() {
        return;
    }
    pool.execute(move || {
        let middle = numbers.start.midpoint(numbers.end);
        spawn_tree(pool, tally, numbers.start..middle);
        spawn_tree(pool, tally, middle + 1..numbers.end);
        tally.record(middle);
    });
}
