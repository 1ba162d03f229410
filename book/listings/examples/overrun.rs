//! When the two kinds of periodic task start after a run that took too long, on a manual clock.

use std::error::Error;
use std::sync::mpsc::{self, Sender};
use std::time::Duration;

use poollab::ctl::ScheduledPool;
use poollab::prelude::*;
use poollab::sync::{Instant, Interrupted, ManualClock, thread};

const PERIOD: Duration = Duration::from_millis(100);

/// Reports each start. The first run takes 250 ms, and the others 10 ms.
fn job(epoch: Instant, starts: Sender<u128>) -> impl FnMut() -> Result<(), Interrupted> {
    let mut millis = 250;
    move || {
        _ = starts.send(Instant::now().since(epoch).as_millis());
        thread::sleep(Duration::from_millis(std::mem::replace(&mut millis, 10)))
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let ((by_rate, rate_starts), (by_delay, delay_starts)) = (mpsc::channel(), mpsc::channel());
    // ANCHOR: overrun
    let clock = ManualClock::new();
    let pool = ScheduledPool::builder().core(4).clock(&clock).build()?;
    pool.schedule_at_fixed_rate(Duration::ZERO, PERIOD, job(clock.now(), by_rate))?;
    pool.schedule_with_fixed_delay(Duration::ZERO, PERIOD, job(clock.now(), by_delay))?;
    for _ in 0..59 {
        clock.settle()?;
        clock.advance(Duration::from_millis(10));
    }
    // ANCHOR_END: overrun
    pool.shutdown_now();

    let (rate, delay) = (Vec::from_iter(rate_starts), Vec::from_iter(delay_starts));
    println!("fixed rate starts at {rate:?} ms\nfixed delay starts at {delay:?} ms");
    assert_eq!(rate, [0, 250, 260, 300, 400, 500]);
    assert_eq!(delay, [0, 350, 460, 570]);
    Ok(())
}

#[test]
fn a_fixed_rate_catches_up() {
    main().unwrap();
}
