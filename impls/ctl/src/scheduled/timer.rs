//! Java's `ScheduledFutureTask`, as two types: a task that runs once, and one that comes back.

use std::convert::Infallible;
use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::Duration;

use poollab_core::kit::{Engine, Promise};
use poollab_core::sync::Instant;
use poollab_core::{Handle, Runnable, Status, Task};

use super::Timetable;

pub(super) struct OneShot<T, F> {
    /// First, so that whoever sees the handle abandoned knows that the captures are freed.
    body: F,
    promise: Promise<T>,
    due: Instant,
}

impl<T: Send + 'static, F: FnOnce() -> T + Send + 'static> OneShot<T, F> {
    #[inline]
    pub(super) fn task(due: Instant, body: F) -> (Task, Handle<T>) {
        let (promise, handle) = Promise::new();
        (Task::new(Self { body, promise, due }), handle)
    }
}

impl<T: Send + 'static, F: FnOnce() -> T + Send + 'static> Runnable for OneShot<T, F> {
    fn run(self) {
        self.promise.run(self.body);
    }

    fn due(&self) -> Option<Instant> {
        Some(self.due)
    }

    fn status(&self) -> Option<&Status> {
        Some(self.promise.status())
    }
}

/// What one run of a periodic task returns: `()`, or a `Result` whose `Err` ends the series.
pub trait RunOutcome {
    /// What a run can fail with.
    type Error: Send + 'static;

    /// Whether the run failed.
    ///
    /// # Errors
    ///
    /// If it did.
    fn into_result(self) -> Result<(), Self::Error>;
}

impl RunOutcome for () {
    type Error = Infallible;

    fn into_result(self) -> Result<(), Infallible> {
        Ok(())
    }
}

impl<E: Send + 'static> RunOutcome for Result<(), E> {
    type Error = E;

    fn into_result(self) -> Self {
        self
    }
}

/// Java packs this into the sign of `period`.
#[derive(Clone, Copy)]
pub(super) enum Period {
    FixedRate(Duration),
    FixedDelay(Duration),
}

impl Period {
    pub(super) fn is_zero(self) -> bool {
        let (Self::FixedRate(period) | Self::FixedDelay(period)) = self;
        period.is_zero()
    }
}

/// A periodic task. It queues itself again only after a run, so runs cannot overlap.
pub(super) struct Series {
    body: Box<dyn Repeat>,
    due: Instant,
    period: Period,
    timetable: Arc<Timetable>,
}

impl Series {
    /// The handle's value is the error that ended the series.
    pub(super) fn task<R: RunOutcome>(
        timetable: &Arc<Timetable>,
        initial_delay: Duration,
        period: Period,
        mut body: impl FnMut() -> R + Send + 'static,
    ) -> (Task, Handle<R::Error>) {
        let (promise, handle) = Promise::new();
        let step = move || match body().into_result() {
            Ok(()) => ControlFlow::Continue(()),
            Err(error) => ControlFlow::Break(error),
        };
        let series = Self {
            body: Box::new(Body { step, promise }),
            due: timetable.now() + initial_delay,
            period,
            timetable: Arc::clone(timetable),
        };
        (Task::new(series), handle)
    }
}

impl Runnable for Series {
    // ANCHOR: series
    fn run(mut self) {
        let timetable = Arc::clone(&self.timetable);
        let executor = timetable.executor.upgrade();
        let Some(executor) = executor.filter(|it| timetable.allows_series(it.state())) else {
            return Task::new(self).cancel();
        };
        let Some(body) = self.body.run_and_reset() else {
            return;
        };
        self.body = body;
        self.due = match self.period {
            Period::FixedRate(period) => self.due + period,
            Period::FixedDelay(delay) => timetable.now() + delay,
        };
        timetable.re_execute_periodic(&executor, Task::new(self));
    }
    // ANCHOR_END: series

    fn due(&self) -> Option<Instant> {
        Some(self.due)
    }

    fn status(&self) -> Option<&Status> {
        Some(self.body.status())
    }
}

/// Hides the closure's and the error's types, so that the pool can tell a [`Series`] by its type.
trait Repeat: Send {
    /// Runs once, and comes back unless the series has ended.
    fn run_and_reset(self: Box<Self>) -> Option<Box<dyn Repeat>>;

    fn status(&self) -> &Status;
}

struct Body<E, F> {
    step: F,
    promise: Promise<E>,
}

impl<E: Send + 'static, F: FnMut() -> ControlFlow<E> + Send + 'static> Repeat for Body<E, F> {
    fn run_and_reset(mut self: Box<Self>) -> Option<Box<dyn Repeat>> {
        self.promise = self.promise.run_step(&mut self.step)?;
        Some(self)
    }

    fn status(&self) -> &Status {
        self.promise.status()
    }
}
