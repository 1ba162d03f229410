use std::sync::Arc;
use std::time::Duration;

use poollab_core::kit::{Idle, Ring};
use poollab_core::sync::thread::JoinHandle;
use poollab_core::sync::{Deadline, ManualClock, WaitError};

const KEEP_ALIVE: Duration = Duration::from_secs(1);

struct Rig {
    clock: ManualClock,
    shared: Arc<(Ring<u8>, Idle)>,
}

impl Rig {
    /// Workers that fell asleep in order, and that each take one entry.
    fn with_sleepers<const N: usize>() -> (Self, [JoinHandle<Result<u8, WaitError>>; N]) {
        let clock = ManualClock::new();
        let shared = Arc::new((Ring::new(8).unwrap(), Idle::new()));
        let workers = [(); N].map(|()| {
            let shared = Arc::clone(&shared);
            let worker = clock.spawn(move || {
                let (ring, idle) = &*shared;
                idle.wait(
                    Deadline::after(KEEP_ALIVE),
                    || ring.try_pop(),
                    || ring.has_ready(),
                )
            });
            clock.settle().unwrap();
            worker
        });
        (Self { clock, shared }, workers)
    }

    /// Publishes `entries`, lets `notify` announce them, and counts who is still idle.
    fn idle_after(&self, entries: u8, notify: impl Fn(&Idle)) -> usize {
        let (ring, idle) = &*self.shared;
        (0..entries).for_each(|entry| _ = ring.push(entry).unwrap());
        notify(idle);
        self.clock.settle().unwrap();
        idle.count()
    }
}

#[test]
fn the_newest_sleeper_is_woken_and_the_oldest_times_out() {
    let (rig, [oldest, newest]) = Rig::with_sleepers();
    assert_eq!(rig.idle_after(1, |idle| assert!(idle.notify())), 1);
    rig.clock.advance(KEEP_ALIVE);
    assert_eq!(newest.join().unwrap(), Ok(0));
    assert_eq!(oldest.join().unwrap(), Err(WaitError::TimedOut));
    assert_eq!(rig.idle_after(0, |idle| assert!(!idle.notify())), 0);
}

#[test]
fn one_notification_wakes_as_many_workers_as_there_is_work() {
    let (rig, [oldest, ..]) = Rig::with_sleepers::<4>();
    assert_eq!(rig.idle_after(3, |idle| _ = idle.notify()), 1);
    oldest.thread().interrupt();
    assert_eq!(oldest.join().unwrap(), Err(WaitError::Interrupted));
}

#[test]
fn notify_all_reaches_the_sleepers() {
    let (rig, _workers) = Rig::with_sleepers::<2>();
    assert_eq!(rig.idle_after(2, Idle::notify_all), 0);
}

#[test]
fn it_knows_whether_anyone_sleeps() {
    let (rig, _worker) = Rig::with_sleepers::<1>();
    let (_, idle) = &*rig.shared;
    assert!(idle.has_sleepers());
    rig.idle_after(1, Idle::notify_all);
    assert!(!idle.has_sleepers());
}
