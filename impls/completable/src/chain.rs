//! Plain callbacks: those that run on whichever thread gets there.

use poollab_core::Panic;

use crate::failure::attempt;
use crate::{Failure, Fallible, Stage, agenda, value};

/// A plain callback runs on the thread that completes its stage. If that has happened already, it
/// runs on the thread that adds it, before the call returns. If it panics or returns `Err`, the
/// stage that it makes fails.
impl<T: Send + 'static> Stage<T> {
    #[inline]
    fn then<U: Send + 'static>(
        self,
        callback: impl FnOnce(Result<T, Failure>) -> Result<U, Failure> + Send + 'static,
    ) -> Stage<U> {
        Stage::of(self.cell.then(value::step(callback)))
    }

    /// Makes a new value from this one. A failure skips `apply` and passes on.
    #[doc(alias = "thenApply", alias = "map")]
    #[inline]
    pub fn then_apply<U: Send + 'static>(
        self,
        apply: impl FnOnce(T) -> Fallible<U> + Send + 'static,
    ) -> Stage<U> {
        self.then(|outcome| Ok(apply(outcome?)?))
    }

    /// Uses up the value. A failure skips `accept` and passes on.
    #[doc(alias = "thenAccept")]
    pub fn then_accept(self, accept: impl FnOnce(T) -> Fallible<()> + Send + 'static) -> Stage<()> {
        self.then_apply(accept)
    }

    /// Drops the value and calls `run`. A failure skips it and passes on.
    #[doc(alias = "thenRun")]
    pub fn then_run(self, run: impl FnOnce() -> Fallible<()> + Send + 'static) -> Stage<()> {
        self.then_apply(ignoring_value(run))
    }

    /// Starts another stage from the value, and takes that stage's outcome.
    ///
    /// ```
    /// use poollab_completable::{Stage, supply_async};
    ///
    /// let user = Stage::completed("ada");
    /// let orders = user.then_compose(|name| Ok(supply_async(move || Ok(name.len()))?));
    /// assert_eq!(orders.join(), Ok(3));
    /// ```
    #[doc(alias = "thenCompose", alias = "and_then")]
    pub fn then_compose<U: Send + 'static>(
        self,
        compose: impl FnOnce(T) -> Fallible<Stage<U>> + Send + 'static,
    ) -> Stage<U> {
        let (duty, composed) = Stage::with_duty();
        let dependent = move |outcome| {
            if duty.0.is_done() {
                return;
            }
            let pass_on = move |outcome| duty.fulfil(|| outcome, agenda::later);
            match attempt(|| Ok(compose(value::open(outcome)?)?)) {
                Ok(inner) => inner.cell.attach(pass_on, agenda::later),
                Err(failure) => pass_on(Err(failure)),
            }
        };
        self.cell.attach(dependent, agenda::now);
        composed
    }

    /// Makes a value from a failure. A value skips `recover` and passes on.
    ///
    /// ```
    /// use poollab_completable::{Failure, Stage};
    ///
    /// let price = Stage::<u32>::failed("no such item").exceptionally(|failure| match failure {
    ///     Failure::TimedOut => Ok(0),
    ///     other => Err(other.into()),
    /// });
    /// assert_eq!(price.join().unwrap_err().to_string(), "no such item");
    /// ```
    #[doc(alias = "or_else")]
    pub fn exceptionally(
        self,
        recover: impl FnOnce(Failure) -> Fallible<T> + Send + 'static,
    ) -> Self {
        self.handle(|outcome| outcome.or_else(recover))
    }

    /// Makes a new outcome from either a value or a failure.
    pub fn handle<U: Send + 'static>(
        self,
        handle: impl FnOnce(Result<T, Failure>) -> Fallible<U> + Send + 'static,
    ) -> Stage<U> {
        self.then(|outcome| Ok(handle(outcome)?))
    }

    /// Shows `watch` the outcome, and passes it on.
    ///
    /// If `watch` panics, a value becomes that failure, and an earlier failure is kept.
    #[doc(alias = "whenComplete", alias = "inspect")]
    pub fn when_complete(self, watch: impl FnOnce(Result<&T, &Failure>) + Send + 'static) -> Self {
        self.then(|outcome| {
            let watched = Panic::catch_counted(|| watch(outcome.as_ref()));
            let value = outcome?;
            watched.map(|()| value).map_err(Failure::Panicked)
        })
    }
}

impl<T: Send + 'static> Stage<Stage<T>> {
    /// Takes the outcome of the inner stage. After `handle` or an async callback, it gives the
    /// rest of Java's composing calls.
    #[doc(alias = "thenComposeAsync", alias = "exceptionallyCompose")]
    pub fn flatten(self) -> Stage<T> {
        self.then_compose(Ok)
    }
}

pub(crate) fn ignoring_value<T>(
    run: impl FnOnce() -> Fallible<()> + Send + 'static,
) -> impl FnOnce(T) -> Fallible<()> + Send + 'static {
    |value| {
        drop(value);
        run()
    }
}
