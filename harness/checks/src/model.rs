//! What a model is, and the few tools that all models use.

use std::sync::Arc;
use std::time::Duration;

use poollab_core::sync::thread::{JoinHandle, Thread, Unstarted};
use poollab_core::sync::{Clock, Deadline, Instant, ManualClock};

/// A small race, with every way in which it may end.
///
/// The body asserts what must hold on every schedule, and names how this one ended. A checker
/// fails the model if an outcome never occurs, since then the race was not really run.
#[derive(Clone)]
pub struct Model {
    name: String,
    outcomes: Vec<&'static str>,
    body: Arc<dyn Fn() -> &'static str + Send + Sync>,
}

impl Model {
    /// A model named `subject/race`.
    pub fn new(
        name: impl Into<String>,
        outcomes: &[&'static str],
        body: impl Fn() -> &'static str + Send + Sync + 'static,
    ) -> Self {
        Self {
            name: name.into(),
            outcomes: outcomes.to_vec(),
            body: Arc::new(body),
        }
    }

    /// The model's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The outcomes that must each occur on some schedule.
    pub fn outcomes(&self) -> &[&'static str] {
        &self.outcomes
    }

    /// Runs the race once, inside a checker, and returns its outcome.
    ///
    /// # Panics
    ///
    /// If the race goes wrong, or has an outcome that is not listed.
    pub fn run(&self) -> &'static str {
        let outcome = (self.body)();
        assert!(
            self.outcomes.contains(&outcome),
            "the outcome {outcome:?} should be impossible"
        );
        outcome
    }
}

/// How far a model moves a manual clock: keep-alive times and deadlines are this long.
pub const TICK: Duration = Duration::from_secs(1);

/// The deadline that a new manual clock reaches with one [`TICK`].
pub fn first_tick() -> Deadline {
    Deadline::At(Instant::default() + TICK)
}

/// One of a model's own threads.
#[must_use = "a model joins its threads"]
pub struct Actor<T>(JoinHandle<T>);

/// Starts a thread on the caller's clock. Unless that is a manual one, it stands still.
pub fn actor<T: Send + 'static>(name: &str, body: impl FnOnce() -> T + Send + 'static) -> Actor<T> {
    start(Clock::current(), name, body)
}

/// Starts a thread on `clock`.
pub fn actor_on<T: Send + 'static>(
    clock: &ManualClock,
    name: &str,
    body: impl FnOnce() -> T + Send + 'static,
) -> Actor<T> {
    start(Clock::Manual(clock.clone()), name, body)
}

/// Starts a thread that calls `body` with `shared`.
pub fn actor_with<S: Send + Sync + ?Sized + 'static, T: Send + 'static>(
    shared: &Arc<S>,
    name: &str,
    body: impl FnOnce(&S) -> T + Send + 'static,
) -> Actor<T> {
    let shared = Arc::clone(shared);
    actor(name, move || body(&shared))
}

fn start<T: Send + 'static>(
    clock: Clock,
    name: &str,
    body: impl FnOnce() -> T + Send + 'static,
) -> Actor<T> {
    let thread = Unstarted::new(clock).name(name.to_owned());
    Actor(thread.start(body).expect("a checker starts every thread"))
}

impl<T> Actor<T> {
    /// The thread, to unpark or interrupt it.
    pub fn thread(&self) -> &Thread {
        self.0.thread()
    }

    /// Waits for the thread's result.
    pub fn join(self) -> T {
        self.0
            .join()
            .expect("a task's panic reached one of the model's threads")
    }
}

/// Sets the scene on one schedule only, so that the search is spent on the race that follows.
///
/// Whatever happens in here needs a model of its own.
pub fn unexplored<R>(set_up: impl FnOnce() -> R) -> R {
    #[cfg(poollab_loom)]
    loom::stop_exploring();
    let scene = set_up();
    #[cfg(poollab_loom)]
    loom::explore();
    scene
}

/// Waits until every thread on `clock` is parked or gone.
pub fn settle(clock: &ManualClock) {
    clock
        .settle()
        .expect("real time stands still under a checker");
}

/// `yes` or `no`, as the name of an outcome.
pub fn either(condition: bool, yes: &'static str, no: &'static str) -> &'static str {
    if condition { yes } else { no }
}
