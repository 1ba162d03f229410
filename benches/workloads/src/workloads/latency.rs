//! How long one task takes to come back.

use std::thread;
use std::time::{Duration, Instant};

use poollab_results::{Latency, Sample};

use crate::Pool;
use crate::case::Job;
use crate::kind::Kind;
use crate::measure::{Stopwatch, nanos};

/// Long enough for any pool to stop spinning and put its workers to sleep.
pub(crate) const LULL: Duration = Duration::from_millis(1);

pub(crate) fn round_trip(pool: &impl Pool, job: &Job) -> Sample {
    let mut times = Vec::with_capacity(job.operations as usize);
    let stopwatch = Stopwatch::start();
    for number in 0..job.operations {
        if job.kind == Kind::WakeUp {
            thread::sleep(LULL);
        }
        let sent = Instant::now();
        let answer = pool.submit(move || number)();
        times.push(nanos(sent.elapsed()));
        assert!(answer == number, "task {number} gave a wrong result");
    }
    let sample = stopwatch.stop(job.operations);
    Sample {
        latency: Latency::of(times),
        ..sample
    }
}
