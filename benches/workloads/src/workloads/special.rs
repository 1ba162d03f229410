//! Fork/join, timers and futures. Their APIs share no shape, so each subject supplies the calls.

use std::hint::black_box;
use std::time::Duration;

use poollab_results::Sample;

use crate::case::Job;
use crate::measure::Stopwatch;

/// Times `fib`, which must fork and join at every call with `n` of 2 or more, and work on `n - 1`
/// itself. It gets the largest `n`, up to 30, that the job has room for, as often as fits.
pub(crate) fn join(job: &Job, fib: &dyn Fn(u64) -> u64) -> Sample {
    let fibonacci = |n| (0..n).fold((0, 1), |(a, b), _| (b, a + b)).0;
    let joins = |n| fibonacci(n + 1) - 1;
    let n: u64 = (2..=30).rfind(|&n| joins(n) <= job.operations).unwrap_or(2);
    let repeats = (job.operations / joins(n)).max(1);

    fib(n.saturating_sub(3));
    let stopwatch = Stopwatch::start();
    for _ in 0..repeats {
        assert!(fib(black_box(n)) == fibonacci(n), "fib({n}) came out wrong");
    }
    stopwatch.stop(repeats * joins(n))
}

/// A number below 60,000 that jumps about as `number` counts up.
pub(crate) fn scatter(number: u64) -> u64 {
    number * 7919 % 60_000
}

/// Times `schedule` for every timer, then `cancel`, which says if the timer was still pending.
pub(crate) fn timers<T>(
    job: &Job,
    schedule: impl Fn(Duration) -> T,
    cancel: impl Fn(T) -> bool,
) -> Sample {
    let delay = |number| Duration::from_secs(3600) + Duration::from_millis(scatter(number));
    let mut pending = Vec::with_capacity(job.operations as usize);
    let stopwatch = Stopwatch::start();
    pending.extend((0..job.operations).map(|number| schedule(delay(number))));
    assert!(
        pending.drain(..).all(cancel),
        "a timer could not be cancelled"
    );
    stopwatch.stop(job.operations)
}

/// Times `chain`, which must chain so many stages that each add 1, then complete the first with 0.
pub(crate) fn chain(job: &Job, chain: fn(u64) -> u64) -> Sample {
    let stopwatch = Stopwatch::start();
    for stages in job.groups(1000).map(|numbers| numbers.end - numbers.start) {
        assert!(chain(stages) == stages, "a stage did not run exactly once");
    }
    stopwatch.stop(job.operations)
}
