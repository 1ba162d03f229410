//! The synchronizer, through the lock and the condition that are built on it.

use std::cell::{Cell, RefCell};
use std::sync::Arc;
use std::time::Duration;

use poollab_core::sync::thread::{self, JoinHandle};
use poollab_core::sync::{Deadline, Interrupted, ManualClock, WaitError};
use poollab_ctl::locks::{Condition, Fairness, ReentrantLock};

use crate::start;

const SECOND: Duration = Duration::from_secs(1);

#[derive(Default)]
struct Guarded {
    served: RefCell<Vec<usize>>,
    condition: Condition,
}

#[derive(Default)]
struct Rig {
    clock: ManualClock,
    lock: Arc<ReentrantLock<Guarded>>,
}

type Waiter = JoinHandle<Result<(), WaitError>>;

impl Rig {
    fn start<T: Send + 'static>(
        &self,
        body: impl FnOnce(&ReentrantLock<Guarded>) -> T + Send + 'static,
    ) -> JoinHandle<T> {
        let lock = Arc::clone(&self.lock);
        start(&self.clock, move || body(&lock))
    }

    /// A thread that queues for the lock, and signs in if it gets it.
    fn contender(&self, number: usize, limit: Option<Duration>) -> Waiter {
        self.start(move |lock| {
            let guard = lock.lock_until(limit.into())?;
            guard.served.borrow_mut().push(number);
            Ok(())
        })
    }

    /// A thread that waits on the condition, and signs in if it is signalled.
    fn sleeper(&self, number: usize, limit: Option<Duration>) -> Waiter {
        self.start(move |lock| {
            let guard = lock.lock();
            guard.condition.wait(&guard, limit.into())?;
            guard.served.borrow_mut().push(number);
            Ok(())
        })
    }

    fn served(&self) -> Vec<usize> {
        self.clock.settle().unwrap();
        self.lock.lock().served.borrow().clone()
    }

    fn pass(&self, time: Duration) {
        self.clock.advance(time);
        self.clock.settle().unwrap();
    }
}

#[test]
fn the_lock_is_free_only_when_every_hold_is_given_back() {
    let rig = Rig::default();
    let is_free = || rig.start(|lock| lock.try_lock().is_some()).join().unwrap();
    let (outer, inner) = (rig.lock.lock(), rig.lock.try_lock().unwrap());
    assert_eq!(rig.lock.hold_count(), 2);
    assert_eq!(rig.start(ReentrantLock::hold_count).join(), Ok(0));
    drop(outer);
    assert!(!is_free());
    drop(inner);
    assert!(is_free());
}

#[test]
fn waiters_are_served_in_order_whichever_of_them_cancel() {
    for cancelling in 0..1_u32 << 4 {
        let rig = Rig::default();
        let cancels = |number: &usize| cancelling & (1 << number) != 0;
        let held = rig.lock.lock();
        let waiters: Vec<_> = (0..4)
            .map(|number| rig.contender(number, cancels(&number).then_some(SECOND)))
            .collect();
        assert_eq!(rig.lock.queue_len(), 4);

        rig.pass(SECOND);
        let mut staying: Vec<_> = (0..4).filter(|number| !cancels(number)).collect();
        assert_eq!(rig.lock.queue_len(), staying.len());
        rig.contender(4, None);
        staying.push(4);
        drop(held);

        assert_eq!(rig.served(), staying);
        for (number, waiter) in waiters.into_iter().enumerate() {
            let error = cancels(&number).then_some(WaitError::TimedOut);
            assert_eq!(waiter.join().unwrap().err(), error);
        }
    }
}

#[test]
fn an_interrupt_ends_only_an_interruptible_wait() {
    let rig = Rig::default();
    let held = rig.lock.lock();
    let willing = rig.start(|lock| (lock.lock_interruptibly().err(), thread::is_interrupted()));
    let stubborn = rig.start(|lock| (lock.lock().served.take(), thread::is_interrupted()));
    willing.thread().interrupt();
    stubborn.thread().interrupt();
    assert_eq!(willing.join(), Ok((Some(Interrupted), false)));

    rig.clock.settle().unwrap();
    held.served.borrow_mut().push(7);
    drop(held);
    assert_eq!(stubborn.join(), Ok((vec![7], true)));
}

#[test]
fn a_fair_lock_sends_a_newcomer_to_the_back() {
    let lock = ReentrantLock::with_fairness(Guarded::default(), Fairness::Fair);
    let rig = Rig {
        lock: Arc::new(lock),
        ..Rig::default()
    };
    let held = rig.lock.lock();
    rig.contender(0, None);
    drop((rig.lock.lock(), held));
    assert_eq!(*rig.lock.lock().served.borrow(), [0]);
}

#[test]
fn a_condition_wait_gives_up_every_hold_and_takes_them_back() {
    let rig = Rig::default();
    let sleeper = rig.start(|lock| {
        let (_outer, inner) = (lock.lock(), lock.lock());
        let outcome = inner.condition.wait(&inner, Deadline::after(SECOND));
        (outcome, lock.hold_count())
    });
    assert!(rig.lock.try_lock().is_some());
    rig.pass(SECOND);
    assert_eq!(sleeper.join(), Ok((Err(WaitError::TimedOut), 2)));
}

#[test]
fn a_signal_moves_the_oldest_sleeper_to_the_lock_queue() {
    let rig = Rig::default();
    (0..3).for_each(|number| drop(rig.sleeper(number, None)));
    let held = rig.lock.lock();
    held.condition.signal(&held);
    assert_eq!(rig.lock.queue_len(), 1);
    drop(held);
    assert_eq!(rig.served(), [0]);

    let held = rig.lock.lock();
    held.condition.signal_all(&held);
    drop(held);
    assert_eq!(rig.served(), [0, 1, 2]);
}

#[test]
fn a_signal_is_not_spent_on_a_sleeper_that_gave_up() {
    let rig = Rig::default();
    let impatient = rig.sleeper(0, Some(SECOND));
    rig.sleeper(1, None);
    let held = rig.lock.lock();
    rig.pass(SECOND);
    held.condition.signal(&held);
    drop(held);
    assert_eq!(impatient.join(), Ok(Err(WaitError::TimedOut)));
    assert_eq!(rig.served(), [1]);
}

#[test]
fn an_interrupt_after_the_signal_only_sets_the_flag() {
    let rig = Rig::default();
    let sleeper = rig.start(|lock| {
        let guard = lock.lock();
        let outcome = guard.condition.wait(&guard, Deadline::Never);
        (outcome, thread::is_interrupted())
    });
    let held = rig.lock.lock();
    held.condition.signal(&held);
    sleeper.thread().interrupt();
    drop(held);
    assert_eq!(sleeper.join(), Ok((Ok(()), true)));
}

#[test]
fn one_thread_holds_the_lock_at_a_time_while_others_keep_cancelling() {
    for fairness in [Fairness::Unfair, Fairness::Fair] {
        let total = Arc::new(ReentrantLock::with_fairness(Cell::new(0), fairness));
        let threads = [None, None, Some(Duration::ZERO), Some(SECOND / 100_000)].map(|limit| {
            let total = Arc::clone(&total);
            thread::spawn(move || {
                let holds = (0..300).filter_map(|_| total.lock_until(limit.into()).ok());
                holds.fold(0, |mine, total| {
                    let seen = total.get();
                    thread::yield_now();
                    total.set(seen + 1);
                    mine + 1
                })
            })
        });
        let expected: u32 = threads.map(|thread| thread.join().unwrap()).iter().sum();
        assert_eq!((total.lock().get(), total.queue_len()), (expected, 0));
    }
}
