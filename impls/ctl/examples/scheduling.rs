//! A time-out that is cancelled, the two kinds of periodic task, and a series that fails.
//!
//! Run it with `cargo run -p poollab-ctl --example scheduling`.

use std::error::Error;
use std::io::{self, Write};
use std::sync::mpsc;
use std::time::{Duration, Instant};

use poollab_core::prelude::*;
use poollab_core::sync::thread;
use poollab_ctl::ScheduledPool;

const PERIOD: Duration = Duration::from_millis(100);
const WORK: Duration = Duration::from_millis(40);

/// A run that takes a while, and reports when it started. It fails once nobody listens.
fn slow_run(
    starts: mpsc::Sender<u128>,
) -> impl FnMut() -> Result<(), Box<dyn Error + Send + Sync>> {
    let epoch = Instant::now();
    move || {
        starts.send(epoch.elapsed().as_millis())?;
        Ok(thread::sleep(WORK)?)
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut out = io::stdout();
    let pool = ScheduledPool::builder().core(2).name("timers").build()?;

    let time_out = pool.schedule(Duration::from_secs(30), || "too slow")?;
    let reply = pool.schedule(WORK, || "pong")?;
    writeln!(out, "reply: {}", reply.get()?)?;
    time_out.cancel();
    writeln!(out, "timers left: {}", pool.stats().queued)?;

    // At a fixed rate the starts are a period apart. With a fixed delay the work adds to that.
    let ((by_rate, rate_starts), (by_delay, delay_starts)) = (mpsc::channel(), mpsc::channel());
    let rate = pool.schedule_at_fixed_rate(Duration::ZERO, PERIOD, slow_run(by_rate))?;
    let delay = pool.schedule_with_fixed_delay(Duration::ZERO, PERIOD, slow_run(by_delay))?;
    for (kind, starts) in [("rate", rate_starts), ("delay", delay_starts)] {
        let first_four: Vec<_> = starts.into_iter().take(4).collect();
        writeln!(out, "fixed {kind} starts at {first_four:?} ms")?;
    }

    // Both receivers are gone, so the next run of each series returns an error and ends it.
    for series in [rate, delay] {
        let Err(why) = series.get();
        writeln!(out, "{why}")?;
    }
    Ok(())
}
