//! What a pool costs apart from speed: processor time when quiet, memory, starting and stopping.

use std::thread;
use std::time::Duration;

use poollab_results::Sample;

use super::gate::Gate;
use super::latency::LULL;
use super::tally::Tally;
use super::throughput::flood;
use crate::Pool;
use crate::case::Job;
use crate::measure::{Footprint, Stopwatch};
use crate::subject::Start;

/// An operation is a millisecond.
pub(crate) fn idle<P: Pool>(start: &Start<P>, job: &Job) -> Sample {
    let pool = start(job.setup);
    flood(
        &pool,
        &Job {
            operations: 200,
            ..*job
        },
    );
    thread::sleep(10 * LULL);
    let stopwatch = Stopwatch::start();
    thread::sleep(Duration::from_millis(job.operations));
    let sample = stopwatch.stop(job.operations);
    pool.stop();
    sample
}

pub(crate) fn sparse(pool: &impl Pool, job: &Job) -> Sample {
    let tally = Tally::new();
    let stopwatch = Stopwatch::start();
    for number in 0..job.operations {
        pool.execute(tally.task(number));
        thread::sleep(LULL);
    }
    tally.wait_for(job.operations, job.patience);
    stopwatch.stop(job.operations)
}

pub(crate) fn backlog<P: Pool>(start: &Start<P>, job: &Job) -> Sample {
    // Before the pool is built, so that memory which it takes up front counts.
    let footprint = Footprint::start();
    let pool = start(job.setup);
    let gate = Gate::hold(&pool, job);
    let tally = Tally::new();
    let stopwatch = Stopwatch::start();
    for number in 0..job.operations {
        pool.execute(tally.task(number));
    }
    let mut sample = stopwatch.stop(job.operations);
    sample.memory_bytes = footprint.and_then(|footprint| footprint.gain());
    tally.assert_ran(0..0);
    drop(gate);
    tally.wait_for(job.operations, job.patience);
    pool.stop();
    sample
}

pub(crate) fn lifecycle<P: Pool>(start: &Start<P>, job: &Job) -> Sample {
    let workers = job.setup.workers as u64;
    let stopwatch = Stopwatch::start();
    for _ in 0..job.operations {
        let pool = start(job.setup);
        let results: Vec<_> = (0..workers)
            .map(|number| pool.submit(move || number))
            .collect();
        assert!(
            results.into_iter().map(|get| get()).eq(0..workers),
            "a task gave a wrong result"
        );
        pool.stop();
    }
    stopwatch.stop(job.operations)
}
