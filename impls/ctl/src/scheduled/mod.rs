//! Running tasks later, or again and again: a port of `ScheduledThreadPoolExecutor`.
//!
//! It is the [`Pool`](crate::Pool)'s executor on a [`DelayQueue`](crate::queue::DelayQueue). Every
//! task goes through the queue, so no worker is ever started *for* one, and the pool never grows
//! beyond its core size.

mod builder;
mod handle;
mod scheduler;
mod timer;
mod timetable;

use std::sync::Arc;
use std::time::Duration;

use poollab_core::kit::Owner;
use poollab_core::{ExecutorExt, Handle, Rejected, Resize, Task, executor_service};

pub use builder::Builder;
pub use handle::{PeriodicHandle, ScheduledHandle, SeriesError, SeriesFuture};
use scheduler::Scheduler;
pub use timer::RunOutcome;
use timer::{OneShot, Period, Series};
use timetable::Timetable;

/// What becomes of the timers that a pool holds when it is shut down.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AfterShutdown {
    /// They run when they are due, and the pool does not terminate before that.
    Run,
    /// They are cancelled. A run in progress finishes, and a one-shot task that is due still runs.
    Cancel,
}

/// A periodic task was not scheduled.
#[derive(Debug, thiserror::Error)]
pub enum ScheduleError {
    /// The period was zero.
    #[error("a periodic task needs a period above zero")]
    ZeroPeriod,
    /// The pool did not take the task.
    #[error(transparent)]
    Rejected(#[from] Rejected),
}

/// A pool that runs tasks after a delay, or periodically.
///
/// `execute` and `submit` schedule with no delay. Dropping the pool cancels its periodic tasks and
/// waits for its one-shot tasks, however distant: cancel those, or see
/// [`delayed_after_shutdown`](Builder::delayed_after_shutdown).
///
/// ```
/// use poollab_core::{prelude::*, sync::ManualClock};
/// use poollab_ctl::ScheduledPool;
/// use std::time::Duration;
///
/// let (clock, hour) = (ManualClock::new(), Duration::from_secs(3600));
/// let pool = ScheduledPool::builder().core(1).clock(&clock).build()?;
/// let answer = pool.schedule(hour, || 6 * 7)?;
/// assert_eq!(answer.delay(), Some(hour));
/// clock.advance(hour);
/// assert_eq!(answer.get()?, 42);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[doc(
    alias = "ScheduledThreadPoolExecutor",
    alias = "ScheduledExecutorService"
)]
#[derive(Debug)]
pub struct ScheduledPool(Owner<Scheduler>);

executor_service!(ScheduledPool, 0);

impl ScheduledPool {
    /// A builder with the defaults: a worker for each processor, and room for 65,536 timers.
    pub fn builder() -> Builder {
        Builder::default()
    }

    /// Runs `body` once, when `delay` has passed on the pool's clock.
    ///
    /// # Errors
    ///
    /// If the task is rejected.
    #[inline]
    pub fn schedule<T: Send + 'static>(
        &self,
        delay: Duration,
        body: impl FnOnce() -> T + Send + 'static,
    ) -> Result<ScheduledHandle<T>, Rejected> {
        self.enter(OneShot::task(self.timetable().now() + delay, body))
    }

    /// Runs `body` after `initial_delay`, and then at that time plus each multiple of `period`.
    ///
    /// Runs never overlap. After one that overruns, those that were missed follow back to back. The
    /// series ends when it is cancelled, or when a run panics or returns an `Err`.
    ///
    /// ```
    /// use poollab_ctl::{ScheduledPool, scheduled::SeriesError};
    /// use std::time::Duration;
    ///
    /// let pool = ScheduledPool::builder().build()?;
    /// let mut fuel = 3_u8;
    /// let engine = pool.schedule_at_fixed_rate(Duration::ZERO, Duration::from_millis(1), move || {
    ///     fuel = fuel.checked_sub(1).ok_or("out of fuel")?;
    ///     Ok(())
    /// })?;
    /// assert_eq!(engine.get(), Err(SeriesError::Failed("out of fuel")));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If `period` is zero, or the task is rejected.
    #[doc(alias = "scheduleAtFixedRate")]
    pub fn schedule_at_fixed_rate<R: RunOutcome>(
        &self,
        initial_delay: Duration,
        period: Duration,
        body: impl FnMut() -> R + Send + 'static,
    ) -> Result<PeriodicHandle<R::Error>, ScheduleError> {
        self.repeat(initial_delay, Period::FixedRate(period), body)
    }

    /// Runs `body` after `initial_delay`, and then `delay` after the end of each run.
    ///
    /// The series ends when it is cancelled, or when a run panics or returns an `Err`.
    ///
    /// # Errors
    ///
    /// If `delay` is zero, or the task is rejected.
    #[doc(alias = "scheduleWithFixedDelay")]
    pub fn schedule_with_fixed_delay<R: RunOutcome>(
        &self,
        initial_delay: Duration,
        delay: Duration,
        body: impl FnMut() -> R + Send + 'static,
    ) -> Result<PeriodicHandle<R::Error>, ScheduleError> {
        self.repeat(initial_delay, Period::FixedDelay(delay), body)
    }

    /// Sets the number of workers. Zero means one, which retires when there is nothing to wait for.
    #[doc(alias = "setCorePoolSize")]
    pub fn set_core(&self, core: usize) {
        let max = core.max(1);
        let changed = self
            .0
            .engine()
            .executor
            .change_sizes(Resize::Both { core, max });
        debug_assert_eq!(changed, Ok(()), "every such pair is valid");
    }

    /// Changes [`Builder::delayed_after_shutdown`], even after the shutdown.
    #[doc(alias = "setExecuteExistingDelayedTasksAfterShutdownPolicy")]
    pub fn set_delayed_after_shutdown(&self, fate: AfterShutdown) {
        self.timetable()
            .keeps_delayed
            .store(fate == AfterShutdown::Run);
        self.0.engine().on_shutdown();
    }

    /// Changes [`Builder::periodic_after_shutdown`], even after the shutdown.
    #[doc(alias = "setContinueExistingPeriodicTasksAfterShutdownPolicy")]
    pub fn set_periodic_after_shutdown(&self, fate: AfterShutdown) {
        self.timetable()
            .keeps_periodic
            .store(fate == AfterShutdown::Run);
        self.0.engine().on_shutdown();
    }

    /// Drops the queued tasks that were cancelled, and says how many. Timers leave by themselves
    /// unless [`remove_on_cancel`](Builder::remove_on_cancel) is off.
    pub fn purge(&self) -> usize {
        let executor = &self.0.engine().executor;
        executor.remove_where(&mut Task::is_cancelled).len()
    }

    fn repeat<R: RunOutcome>(
        &self,
        initial_delay: Duration,
        period: Period,
        body: impl FnMut() -> R + Send + 'static,
    ) -> Result<PeriodicHandle<R::Error>, ScheduleError> {
        if period.is_zero() {
            return Err(ScheduleError::ZeroPeriod);
        }
        let series = Series::task(self.timetable(), initial_delay, period, body);
        Ok(PeriodicHandle::new(self.enter(series)?))
    }

    #[inline]
    fn enter<T>(&self, (task, handle): (Task, Handle<T>)) -> Result<ScheduledHandle<T>, Rejected> {
        self.execute(task)?;
        Ok(ScheduledHandle::new(handle, self.timetable()))
    }

    #[inline]
    fn timetable(&self) -> &Arc<Timetable> {
        &self.0.engine().timetable
    }
}
