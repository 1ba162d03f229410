//! The queued synchronizer, through the lock and the condition that are built on it.

use std::sync::Arc;

use poollab_core::sync::{Deadline, ManualClock, UnsafeCell, thread};
use poollab_ctl::locks::{Condition, Fairness, ReentrantLock, ReentrantLockGuard};

use crate::failure::awaiting;
use crate::model::{
    Actor, Model, TICK, actor_on, actor_with, either, first_tick, settle, unexplored,
};

pub(super) fn models() -> Vec<Model> {
    let order = &["main first", "main later"];
    let gave_up = &["acquired", "gave up"];
    let signalled = &["signalled", "gave up"];
    vec![
        Model::new("aqs/release-vs-acquire", order, || {
            contend(Fairness::Unfair, &["rival"])
        }),
        Model::new("aqs/three-unfair", order, || {
            contend(Fairness::Unfair, &["b", "c"])
        }),
        Model::new("aqs/three-fair", order, || {
            contend(Fairness::Fair, &["b", "c"])
        }),
        Model::new("aqs/fair-order", &["in order"], fair_order),
        Model::new("aqs/interrupt-vs-release", gave_up, || {
            cancel_vs_release(GiveUp::Interrupt)
        }),
        Model::new("aqs/timeout-vs-release", gave_up, || {
            cancel_vs_release(GiveUp::Timeout)
        }),
        Model::new(
            "aqs/two-cancel-ahead",
            &["neither", "one", "both"],
            two_cancel_ahead,
        ),
        Model::new("condition/signal-vs-wait", &["signalled"], signal_vs_wait),
        Model::new("condition/signal-all", &["signalled"], signal_all),
        Model::new("condition/interrupt-vs-signal", signalled, || {
            leave_vs_signal(GiveUp::Interrupt)
        }),
        Model::new("condition/timeout-vs-signal", signalled, || {
            leave_vs_signal(GiveUp::Timeout)
        }),
    ]
}

/// The number is in a checked cell, so loom reports any two holders that are not ordered.
#[derive(Default)]
struct Guarded {
    number: UnsafeCell<usize>,
    changed: Condition,
}

type Lock = ReentrantLock<Guarded>;

impl Guarded {
    /// Changes the number, and returns what it was.
    fn update(&self, update: impl FnOnce(usize) -> usize) -> usize {
        // SAFETY: a `Guarded` is not `Sync`, and the pointer does not leave this call.
        self.number
            .with_mut(|number| unsafe { number.replace(update(*number)) })
    }
}

fn lock(lock: &Lock) -> ReentrantLockGuard<'_, Guarded> {
    awaiting("a lock that is free", || lock.lock())
}

/// Takes the lock, and returns how many did so before.
fn visit(it: &Lock) -> usize {
    lock(it).update(|visits| visits + 1)
}

/// How a waiter is made to give up.
#[derive(Clone, Copy)]
pub(super) enum GiveUp {
    Interrupt,
    Timeout,
}

impl GiveUp {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Interrupt => "interrupt",
            Self::Timeout => "timeout",
        }
    }

    pub(super) fn deadline(self) -> Deadline {
        match self {
            Self::Interrupt => Deadline::Never,
            Self::Timeout => first_tick(),
        }
    }

    pub(super) fn provoke<T>(self, waiter: &Actor<T>, clock: &ManualClock) {
        match self {
            Self::Interrupt => waiter.thread().interrupt(),
            Self::Timeout => clock.advance(TICK),
        }
    }
}

/// Starts a thread on `clock`, and lets it run until it parks.
pub(super) fn parked<S: Send + Sync + ?Sized + 'static, T: Send + 'static>(
    clock: &ManualClock,
    shared: &Arc<S>,
    name: &str,
    body: impl FnOnce(&S) -> T + Send + 'static,
) -> Actor<T> {
    let shared = Arc::clone(shared);
    unexplored(|| {
        let waiter = actor_on(clock, name, move || body(&shared));
        settle(clock);
        waiter
    })
}

fn contend(fairness: Fairness, rivals: &[&str]) -> &'static str {
    let it = Arc::new(Lock::with_fairness(Guarded::default(), fairness));
    let rivals: Vec<_> = rivals
        .iter()
        .map(|name| actor_with(&it, name, visit))
        .collect();
    let outer = lock(&it);
    let place = visit(&it);
    drop(outer);
    let visits = 1 + rivals.into_iter().map(Actor::join).count();
    assert_eq!((visit(&it), it.queue_len()), (visits, 0));
    either(place == 0, "main first", "main later")
}

fn fair_order() -> &'static str {
    let it = Arc::new(Lock::with_fairness(Guarded::default(), Fairness::Fair));
    let (held, clock) = (lock(&it), ManualClock::new());
    let waiters = ["first", "second"].map(|name| parked(&clock, &it, name, visit));
    drop(held);
    assert_eq!(visit(&it), 2, "a newcomer overtook");
    assert_eq!(waiters.map(Actor::join), [0, 1]);
    "in order"
}

/// The leaver may be ahead of the stayer or behind it, and may be woken just as it gives up.
fn cancel_vs_release(why: GiveUp) -> &'static str {
    let (it, clock) = (Arc::new(Lock::default()), ManualClock::new());
    let (held, shared) = (lock(&it), Arc::clone(&it));
    let leaver = actor_on(&clock, "leaver", move || {
        let guard = shared.lock_until(why.deadline());
        guard.map(|guard| guard.update(|visits| visits + 1)).is_ok()
    });
    let stayer = actor_with(&it, "stayer", visit);
    why.provoke(&leaver, &clock);
    drop(held);
    let acquired = leaver.join();
    stayer.join();
    assert_eq!((visit(&it), it.queue_len()), (1 + usize::from(acquired), 0));
    either(acquired, "acquired", "gave up")
}

/// Two neighbours cancel at once, and the thread behind them must find its way to the front.
fn two_cancel_ahead() -> &'static str {
    let (it, clock) = (Arc::new(Lock::default()), ManualClock::new());
    let held = lock(&it);
    let leave = |it: &Lock| it.lock_interruptibly().is_err();
    let leavers = ["first", "second"].map(|name| parked(&clock, &it, name, leave));
    let stayer = parked(&clock, &it, "stayer", visit);
    leavers
        .iter()
        .for_each(|leaver| leaver.thread().interrupt());
    drop(held);
    let gave_up = leavers
        .map(Actor::join)
        .into_iter()
        .filter(|&left| left)
        .count();
    stayer.join();
    assert_eq!(it.queue_len(), 0);
    ["neither", "one", "both"][gave_up]
}

/// Takes one from the number, waiting until it can. It waits with two holds, and gets both back.
fn take(it: &Lock, deadline: Deadline) -> bool {
    let (_outer, guard) = (lock(it), lock(it));
    while guard.update(|number| number.saturating_sub(1)) == 0 {
        let waited = awaiting("a signal", || guard.changed.wait(&guard, deadline));
        assert_eq!(it.hold_count(), 2);
        if waited.is_err() {
            return false;
        }
    }
    true
}

fn give(it: &Lock) {
    let guard = lock(it);
    guard.update(|number| number + 1);
    guard.changed.signal(&guard);
}

fn signal_vs_wait() -> &'static str {
    let it = Arc::new(Lock::default());
    let takers = ["b", "c"].map(|name| actor_with(&it, name, |it| take(it, Deadline::Never)));
    give(&it);
    give(&it);
    assert_eq!(takers.map(Actor::join), [true, true]);
    "signalled"
}

fn signal_all() -> &'static str {
    let it = Arc::new(Lock::default());
    let takers = ["b", "c"].map(|name| actor_with(&it, name, |it| take(it, Deadline::Never)));
    let guard = lock(&it);
    guard.update(|_| 2);
    guard.changed.signal_all(&guard);
    drop(guard);
    assert_eq!(takers.map(Actor::join), [true, true]);
    "signalled"
}

/// A signal must not be spent on a waiter that reports giving up, nor an interrupt be lost.
fn leave_vs_signal(why: GiveUp) -> &'static str {
    let (it, clock) = (Arc::new(Lock::default()), ManualClock::new());
    let leaver = parked(&clock, &it, "leaver", move |it| {
        (take(it, why.deadline()), thread::is_interrupted())
    });
    let stayer = parked(&clock, &it, "stayer", |it| take(it, Deadline::Never));
    why.provoke(&leaver, &clock);
    give(&it);
    let (signalled, is_flag_set) = leaver.join();
    assert_eq!(is_flag_set, signalled && matches!(why, GiveUp::Interrupt));
    if signalled {
        give(&it);
    }
    assert!(stayer.join());
    either(signalled, "signalled", "gave up")
}
