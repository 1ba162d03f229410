//! The facade's own waits: permits, interrupts, the wait list, the condvar and the manual clock.

use std::sync::Arc;
use std::time::Duration;

use poollab_core::sync::{
    Condvar, Deadline, Interrupted, ManualClock, Mutex, VolatileBool, VolatileU8, WaitError,
    WaitList, thread,
};

use crate::failure::awaiting;
use crate::model::{Model, TICK, actor, actor_on, actor_with, either, first_tick, settle};

pub(super) fn models() -> Vec<Model> {
    let waits = &["waited", "did not wait"];
    let served = &["served", "interrupted"];
    vec![
        Model::new("thread/unpark-vs-park", waits, unpark_vs_park),
        Model::new(
            "thread/interrupt-vs-sleep",
            &["interrupted"],
            interrupt_vs_sleep,
        ),
        Model::new(
            "thread/interrupt-vs-clear",
            &["cleared", "still set"],
            interrupt_vs_clear,
        ),
        Model::new(
            "clock/interrupt-vs-expiry",
            &["expired", "interrupted"],
            interrupt_vs_expiry,
        ),
        Model::new("clock/settle", &["settled"], settle_sees_pending_wake_ups),
        Model::new("wait-list/notify-vs-wait", &["served"], notify_vs_wait),
        Model::new("wait-list/two-waiters", &["served"], two_waiters),
        Model::new("wait-list/interrupt-vs-notify", served, interrupt_vs_notify),
        Model::new(
            "wait-list/condition-that-parks",
            served,
            condition_that_parks,
        ),
        Model::new(
            "sync-condvar/interrupt-vs-notify",
            served,
            condvar_interrupt_vs_notify,
        ),
    ]
}

fn unpark_vs_park() -> &'static str {
    let flag = Arc::new(VolatileBool::new(false));
    let waiter = actor_with(&flag, "waiter", |flag| {
        let mut waited = false;
        while !flag.load() {
            thread::park();
            waited = true;
        }
        waited
    });
    flag.store(true);
    waiter.thread().unpark();
    either(waiter.join(), "waited", "did not wait")
}

fn interrupt_vs_sleep() -> &'static str {
    let sleeper = actor("sleeper", || {
        (thread::sleep(Duration::MAX), thread::is_interrupted())
    });
    sleeper.thread().interrupt();
    assert_eq!(sleeper.join(), (Err(Interrupted), false));
    "interrupted"
}

fn interrupt_vs_clear() -> &'static str {
    let main = thread::current();
    let interrupter = actor("interrupter", move || main.interrupt());
    let cleared = thread::check_interrupt().is_err();
    interrupter.join();
    assert_ne!(
        cleared,
        thread::is_interrupted(),
        "an interrupt is seen exactly once"
    );
    either(cleared, "cleared", "still set")
}

fn interrupt_vs_expiry() -> &'static str {
    let clock = ManualClock::new();
    let sleeper = actor_on(&clock, "sleeper", || thread::sleep(TICK));
    let thread = sleeper.thread().clone();
    let ticker = actor("clock", move || clock.advance(TICK));
    thread.interrupt();
    ticker.join();
    let expired = sleeper.join().is_ok();
    assert_eq!(
        expired,
        thread.is_interrupted(),
        "an interrupt is seen exactly once"
    );
    either(expired, "expired", "interrupted")
}

/// `settle` must not return while a wake-up is on its way from the clock or from another thread.
fn settle_sees_pending_wake_ups() -> &'static str {
    let (clock, stage) = (ManualClock::new(), Arc::new(VolatileU8::new(0)));
    let shared = Arc::clone(&stage);
    let second = actor_on(&clock, "second", move || {
        while shared.compare_exchange(1, 2).is_err() {
            thread::park();
        }
    });
    let (shared, next) = (Arc::clone(&stage), second.thread().clone());
    let first = actor_on(&clock, "first", move || {
        while !first_tick().has_passed() {
            thread::park_until(first_tick());
        }
        shared.store(1);
        next.unpark();
    });
    clock.advance(TICK);
    settle(&clock);
    assert_eq!(
        stage.load(),
        2,
        "the clock settled while a thread could move"
    );
    first.join();
    second.join();
    "settled"
}

/// A counting semaphore on a wait list.
#[derive(Default)]
struct Tokens {
    count: Mutex<usize>,
    waiters: WaitList,
}

impl Tokens {
    fn give(&self) {
        *self.count.lock() += 1;
        self.waiters.notify_one();
    }

    fn try_take(&self) -> Option<()> {
        let mut count = self.count.lock();
        count.checked_sub(1).map(|left| *count = left)
    }

    fn take(&self) -> Result<(), WaitError> {
        awaiting("a token", || {
            self.waiters.wait_for(Deadline::Never, || self.try_take())
        })
    }
}

fn notify_vs_wait() -> &'static str {
    let tokens = Arc::new(Tokens::default());
    let giver = actor_with(&tokens, "giver", Tokens::give);
    assert_eq!(tokens.take(), Ok(()));
    giver.join();
    "served"
}

fn two_waiters() -> &'static str {
    let tokens = Arc::new(Tokens::default());
    let waiters = ["first", "second"].map(|name| actor_with(&tokens, name, Tokens::take));
    tokens.give();
    tokens.give();
    assert_eq!(waiters.map(|waiter| waiter.join()), [Ok(()), Ok(())]);
    "served"
}

/// A wake-up must not be spent on a waiter that is leaving.
fn interrupt_vs_notify() -> &'static str {
    let tokens = Arc::new(Tokens::default());
    let [leaver, stayer] = ["leaver", "stayer"].map(|name| actor_with(&tokens, name, Tokens::take));
    leaver.thread().interrupt();
    tokens.give();
    let served = leaver.join().is_ok();
    if served {
        tokens.give();
    }
    assert_eq!(stayer.join(), Ok(()));
    either(served, "served", "interrupted")
}

/// A thread has one permit. A condition that takes a queued lock, as the Block policy's does, may
/// use up the permit that came with a notification or an interrupt.
fn condition_that_parks() -> &'static str {
    let tokens = Arc::new(Tokens::default());
    let take = |tokens: &Tokens| {
        let taken = tokens.waiters.wait_for(Deadline::Never, || {
            let taken = tokens.try_take();
            thread::current().unpark();
            thread::park();
            taken
        });
        taken.is_ok()
    };
    let [leaver, stayer] = ["leaver", "stayer"].map(|name| actor_with(&tokens, name, take));
    tokens.give();
    leaver.thread().interrupt();
    let served = awaiting("an interrupt to end a wait", || leaver.join());
    if served {
        tokens.give();
    }
    assert!(awaiting("a token", || stayer.join()));
    either(served, "served", "interrupted")
}

fn condvar_interrupt_vs_notify() -> &'static str {
    let shared = Arc::new((Mutex::new(0_u8), Condvar::new()));
    let take = |(count, given): &(Mutex<u8>, Condvar)| {
        let mut count = count.lock();
        while *count == 0 {
            WaitError::check(Deadline::Never)?;
            count = given.wait(count);
        }
        *count -= 1;
        Ok::<(), WaitError>(())
    };
    let give = || {
        *shared.0.lock() += 1;
        shared.1.notify_one();
    };
    let [leaver, stayer] = ["leaver", "stayer"].map(|name| actor_with(&shared, name, take));
    leaver.thread().interrupt();
    give();
    let served = leaver.join().is_ok();
    if served {
        give();
    }
    assert_eq!(stayer.join(), Ok(()));
    either(served, "served", "interrupted")
}
