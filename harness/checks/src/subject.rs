//! The executors that the models run on, and the checks that every pool's end must pass.

use std::sync::Arc;
use std::time::Duration;

use poollab_core::kit::Options;
use poollab_core::prelude::*;
use poollab_core::sync::ManualClock;
use poollab_core::{Capacity, RunState};
use poollab_ctl::{Fairness, Queue};

use crate::failure::awaiting;
use crate::model::{TICK, settle, unexplored};
use crate::probe::{Count, Gate};
use crate::story::{note, scene};

/// An executor, with its kind of queue.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "`name` says what each is")]
pub enum Subject {
    Ctl,
    CtlArray,
    CtlLinked,
    CtlHandOff,
    Condvar,
    PerTask,
    Stealing,
}

/// The sizes of a pool. A subject ignores those that it does not have.
#[derive(Clone, Copy, Debug)]
pub struct Shape {
    /// How many workers stay. The others retire after one [`TICK`].
    pub core: usize,
    /// How many workers there may be.
    pub max: usize,
    /// How many tasks may wait.
    pub queue: usize,
}

impl Shape {
    /// A fixed number of workers, and room for two tasks.
    pub const fn fixed(workers: usize) -> Self {
        Self {
            core: workers,
            max: workers,
            queue: 2,
        }
    }

    /// One worker that starts on demand and retires when idle.
    pub const ON_DEMAND: Self = Self {
        core: 0,
        ..Self::fixed(1)
    };
}

impl Subject {
    /// The four executors, each with its default kind of queue.
    pub const EXECUTORS: &[Self] = &[Self::Ctl, Self::Stealing, Self::Condvar, Self::PerTask];

    /// The name that the subject has throughout the project.
    pub fn name(self) -> &'static str {
        match self {
            Self::Ctl => "ctl",
            Self::CtlArray => "ctl-array",
            Self::CtlLinked => "ctl-linked",
            Self::CtlHandOff => "ctl-hand-off",
            Self::Condvar => "condvar",
            Self::PerTask => "per-task",
            Self::Stealing => "stealing",
        }
    }

    /// Builds a pool with the default options.
    pub fn build(self, shape: Shape) -> Watched {
        self.build_with(shape, Options::default())
    }

    /// Builds a pool. Its name and its `terminated` hook are set here.
    pub fn build_with(self, shape: Shape, options: Options) -> Watched {
        Watched::new(options, |options| self.pool(shape, options))
    }

    /// Builds a pool that nothing watches.
    pub fn pool(self, shape: Shape, options: Options) -> Arc<dyn ExecutorService> {
        match self {
            Self::PerTask => {
                let builder = configured(poollab_per_task::Pool::builder(), options);
                Arc::new(builder.max(shape.max).build().expect(VALID))
            }
            Self::Stealing => stealing(shape, options),
            _ => self.elastic(shape, options),
        }
    }

    /// Builds a subject that can be resized.
    ///
    /// # Panics
    ///
    /// If this one cannot.
    pub fn elastic(self, shape: Shape, options: Options) -> Arc<dyn ElasticPool> {
        let queue = match self {
            Self::Ctl => Queue::Ring(shape.queue),
            Self::CtlArray => Queue::Array(shape.queue),
            Self::CtlLinked => Queue::Linked(Capacity::Bounded(shape.queue)),
            Self::CtlHandOff => Queue::HandOff(Fairness::Unfair),
            Self::Condvar => {
                let builder = sized(poollab_condvar::Pool::builder(), shape, options);
                return Arc::new(builder.capacity(shape.queue).build().expect(VALID));
            }
            Self::PerTask | Self::Stealing => panic!("{} has no core size", self.name()),
        };
        let builder = sized(poollab_ctl::Pool::builder(), shape, options);
        Arc::new(builder.queue(queue).build().expect(VALID))
    }
}

/// Builds a `stealing` pool, as its own type.
pub fn stealing(shape: Shape, options: Options) -> Arc<poollab_stealing::Pool> {
    let builder = configured(poollab_stealing::Pool::builder(), options);
    let builder = builder.parallelism(shape.max).queue_capacity(shape.queue);
    Arc::new(builder.keep_alive(TICK).build().expect(VALID))
}

const VALID: &str = "a model's settings are valid";

/// Gives `options` to `builder`.
pub fn configured<B: Configure>(mut builder: B, options: Options) -> B {
    *builder.options() = options;
    builder
}

fn sized<B: Configure + ConfigureSizes>(builder: B, shape: Shape, options: Options) -> B {
    configured(builder, options)
        .core(shape.core)
        .max(shape.max)
        .keep_alive(TICK)
}

/// A pool whose end is checked.
pub struct Watched<P: ?Sized = dyn ExecutorService> {
    /// The pool.
    pub pool: Arc<P>,
    terminations: Count,
}

impl<P: ExecutorService + ?Sized> Watched<P> {
    /// Adds a name and a `terminated` hook to `options`, and has `build` make the pool.
    pub fn new(options: Options, build: impl FnOnce(Options) -> Arc<P>) -> Self {
        let terminations = Count::default();
        let seen = terminations.clone();
        let options = options.name("worker").on_terminated(move |_| {
            note("runs the terminated hook");
            assert!(seen.add() == 1, "the terminated hook ran twice");
        });
        Self {
            pool: build(options),
            terminations,
        }
    }

    /// Gives `workers` workers a task each, and lets them park in it. The pool is on `clock`.
    /// Opening the gate ends the tasks.
    pub fn occupy(&self, workers: usize, clock: &ManualClock) -> Gate {
        let gate = Gate::default();
        unexplored(|| {
            for _ in 0..workers {
                let held = gate.clone();
                self.pool
                    .execute(move || held.pass())
                    .expect("there is room");
                settle(clock);
            }
        });
        scene(scene_with(workers, "busy"));
        gate
    }

    /// A pool whose `workers` workers have all started and parked, and their clock.
    pub fn idle(
        workers: usize,
        build: impl FnOnce(Shape, Options) -> Arc<P>,
    ) -> (Self, ManualClock) {
        let clock = ManualClock::new();
        let options = Options::default().clock(&clock);
        let it = Self::new(options, |options| build(Shape::fixed(workers), options));
        let gate = it.occupy(workers, &clock);
        unexplored(|| {
            gate.open();
            settle(&clock);
        });
        scene(scene_with(workers, "idle"));
        (it, clock)
    }

    /// Waits for a pool that has been shut down, checks how it ended, and drops it.
    pub fn finish(self) {
        // With a limit, which never passes. Dropping would shut down again, and so hide a fault.
        let ended = awaiting("the pool to terminate", || {
            self.pool.await_termination(Duration::from_secs(3600))
        });
        assert_eq!((ended, self.pool.state()), (Ok(true), RunState::Terminated));
        assert!(
            self.terminations.get() == 1,
            "the terminated hook did not run"
        );
        awaiting("the pool's threads to exit", || drop(self.pool));
    }

    /// Shuts the pool down, and then [finishes](Self::finish).
    pub fn shut_down(self) {
        self.pool.shutdown();
        self.finish();
    }
}

fn scene_with(workers: usize, state: &str) -> String {
    let plural = if workers == 1 { "" } else { "s" };
    format!("has a pool with {workers} {state} worker{plural}")
}
