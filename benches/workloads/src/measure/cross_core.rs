//! How far apart two cores are. A virtual machine's host may change that at any moment.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::thread;
use std::time::{Duration, Instant};

use core_affinity::CoreId;
use crossbeam_utils::CachePadded;

const TRIPS: u32 = 64;
const BURSTS: u32 = 8;

/// On a busy machine the two threads may never run at the same time.
const GIVE_UP: Duration = Duration::from_millis(10);

/// The time for a cache line to go from the first core to the second and back.
///
/// `None` if there is one core, or the two are too busy to play.
pub fn cross_core_latency() -> Option<Duration> {
    let &[first, second, ..] = core_affinity::get_core_ids()?.as_slice() else {
        return None;
    };
    let ball = CachePadded::new(AtomicU32::new(0));
    thread::scope(|scope| {
        scope.spawn(|| play(&ball, first, 0));
        scope.spawn(|| play(&ball, second, 1)).join().ok()?
    })
}

/// Returns the ball whenever its count has our parity, and gives the quickest burst's mean.
fn play(ball: &AtomicU32, core: CoreId, parity: u32) -> Option<Duration> {
    core_affinity::set_for_current(core);
    let began = Instant::now();
    let mut quickest = Duration::MAX;
    for burst in 0..BURSTS {
        let start = Instant::now();
        for trip in 0..TRIPS {
            let turn = 2 * (burst * TRIPS + trip) + parity;
            // ORDERING: Relaxed, since the count is all that the threads share.
            while !(0..10_000).any(|_| ball.load(Relaxed) == turn) {
                if began.elapsed() > GIVE_UP {
                    return None;
                }
            }
            ball.store(turn + 1, Relaxed);
        }
        quickest = quickest.min(start.elapsed());
    }
    Some(quickest / TRIPS)
}
