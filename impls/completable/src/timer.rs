//! Time limits on stages.

use std::sync::{Arc, LazyLock};
use std::time::Duration;

use poollab_core::prelude::*;
use poollab_core::sync::ManualClock;
use poollab_core::{Capacity, Growth, Policy};
use poollab_ctl::{Pool, ScheduledPool};

use crate::completer::Duty;
use crate::value::{Outcome, Value};
use crate::{Failure, Stage, agenda};

/// Keeps the time limits of stages. You need one of your own only to use a [`ManualClock`].
///
/// One thread watches the time and resolves stages. Their callbacks run on other threads, started
/// as they are needed, so one that blocks holds up no other time limit (SAFE-12). All of these
/// threads end when they are idle. Dropping a timer does not wait, and its limits still hold.
///
/// ```
/// use poollab_completable::{Failure, Stage, Timer};
/// use poollab_core::sync::ManualClock;
/// use std::time::Duration;
///
/// let clock = ManualClock::new();
/// let (_completer, reply) = Stage::<String>::pending();
/// let reply = reply.or_timeout_on(&Timer::on(&clock), Duration::from_secs(30));
/// clock.advance(Duration::from_secs(30));
/// assert_eq!(reply.join(), Err(Failure::TimedOut));
/// ```
#[derive(Debug)]
pub struct Timer {
    alarms: ScheduledPool,
    callbacks: Arc<Pool>,
}

impl Timer {
    /// Past this many callbacks that block at once, further ones wait. Stages still time out.
    const CALLBACK_THREADS: usize = 1024;
    const KEEP_ALIVE: Duration = Duration::from_secs(10);

    /// A timer on `clock`.
    pub fn on(clock: &ManualClock) -> Self {
        Self::new(Some(clock))
    }

    fn system() -> &'static Self {
        static SYSTEM: LazyLock<Timer> = LazyLock::new(|| Timer::new(None));
        &SYSTEM
    }

    fn new(clock: Option<&ManualClock>) -> Self {
        // Each entry of either queue belongs to a stage that the caller already holds in memory,
        // and a limit that was refused would fail a stage that has done nothing wrong.
        let mut alarms = ScheduledPool::builder()
            .name("stage-timer")
            .core(0)
            .keep_alive(Self::KEEP_ALIVE)
            .queue_capacity(Capacity::Unbounded);
        let mut callbacks = Pool::builder()
            .name("stage-timeout")
            .core(0)
            .max(Self::CALLBACK_THREADS)
            .growth(Growth::ThreadsFirst)
            .keep_alive(Self::KEEP_ALIVE)
            .queue_capacity(Capacity::Unbounded)
            // With no thread to be had, late time-outs are better than lost callbacks.
            .policy(Policy::CallerRuns);
        if let Some(clock) = clock {
            (alarms, callbacks) = (alarms.clock(clock), callbacks.clock(clock));
        }
        let alarms = alarms.build().expect("the settings are valid");
        let callbacks = Arc::new(callbacks.build().expect("the settings are valid"));
        alarms.detach();
        callbacks.detach();
        Self { alarms, callbacks }
    }

    /// How many time limits are running.
    pub fn pending(&self) -> usize {
        self.alarms.stats().queued
    }

    // ANCHOR: limit
    fn limit<T>(&self, stage: &Stage<T>, limit: Duration, late: Outcome) {
        if stage.cell.is_done() {
            return;
        }
        // A duty, so that a limit which the pool has to drop does not leave the stage without one.
        let (duty, callbacks) = (Duty(stage.cell.pin()), Arc::clone(&self.callbacks));
        let elsewhere = move |job| _ = callbacks.execute(|| agenda::now(job));
        match self
            .alarms
            .schedule(limit, move || duty.fulfil(|| late, elsewhere))
        {
            Ok(alarm) => stage.cell.clean_up(move || _ = alarm.cancel()),
            Err(rejected) => stage.cell.reject(rejected, agenda::now),
        }
    }
    // ANCHOR_END: limit
}

impl<T: Send + 'static> Stage<T> {
    /// Fails this stage with [`Failure::TimedOut`] if it is still pending after `limit`.
    ///
    /// Work that has started goes on. However the stage ends, its timer is gone at once.
    #[doc(alias = "orTimeout")]
    pub fn or_timeout(self, limit: Duration) -> Self {
        self.or_timeout_on(Timer::system(), limit)
    }

    /// [`or_timeout`](Self::or_timeout) by the clock of `timer`.
    pub fn or_timeout_on(self, timer: &Timer, limit: Duration) -> Self {
        timer.limit(&self, limit, Err(Failure::TimedOut));
        self
    }

    /// Completes this stage with `value` if it is still pending after `limit`.
    #[doc(alias = "completeOnTimeout")]
    pub fn complete_on_timeout(self, value: T, limit: Duration) -> Self {
        self.complete_on_timeout_on(Timer::system(), value, limit)
    }

    /// [`complete_on_timeout`](Self::complete_on_timeout) by the clock of `timer`.
    pub fn complete_on_timeout_on(self, timer: &Timer, value: T, limit: Duration) -> Self {
        timer.limit(&self, limit, Ok(Value::new(value)));
        self
    }
}
