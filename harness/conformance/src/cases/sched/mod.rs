//! SCHED, and the QUEUE and SAFE clauses on timers: `ctl`'s scheduled pool and its delay queue.
//!
//! Time passes only in `cx.advance`, and a task's `sleep` is on the same clock. So a case can say
//! to the nanosecond when each run started.

pub(super) mod delay_queue;
pub(super) mod one_shot;
pub(super) mod periodic;
pub(super) mod safe;
pub(super) mod shutdown;

use std::sync::Arc;

use poollab_core::sync::Instant;
use poollab_ctl::ScheduledPool;
use poollab_ctl::scheduled::{AfterShutdown, Builder, SeriesError};

use super::*;

const SECOND: Duration = Duration::from_secs(1);

/// A builder with the defaults, on the case's clock.
fn defaults(cx: &Context, core: usize) -> Builder {
    ScheduledPool::builder().core(core).clock(cx.clock())
}

/// A pool that does not wait for its timers when the case drops it.
fn scheduled(cx: &Context, builder: Builder) -> Check<Arc<ScheduledPool>> {
    Ok(cx.keep(builder.delayed_after_shutdown(AfterShutdown::Cancel).build()?))
}

/// Whole seconds since the case began.
fn seconds_now() -> u64 {
    Instant::now().since(Instant::default()).as_secs()
}

/// Lets time pass a second at a time, so that what is due in between starts when it is due.
#[track_caller]
fn pass_seconds(cx: &Context, seconds: u32) -> Check {
    (0..seconds).try_for_each(|_| cx.advance(SECOND))
}

/// A periodic task that logs the second of each start. Run n takes `lengths[n]` seconds, or none.
fn runs_of(
    starts: &Log<u64>,
    lengths: &'static [u32],
) -> impl FnMut() -> Result<(), Interrupted> + use<> {
    let (starts, mut lengths) = (starts.clone(), lengths.iter());
    move || {
        starts.push(seconds_now());
        thread::sleep(SECOND * *lengths.next().unwrap_or(&0))
    }
}
