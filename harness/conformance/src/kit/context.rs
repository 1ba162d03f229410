//! What a case is given, and what happens around it.

use std::fmt::Debug;
use std::mem;
use std::sync::Arc;
use std::time::Duration;

use poollab_core::sync::{ManualClock, Mutex};
use poollab_core::{ExecutorExt, Panic};

use super::pool::Refused;
use super::time::Time;
use super::{Caller, Check, Gate, Mismatch, Pool, expect};
use crate::{Adapter, Capability, Counter, Run, Setup};

/// Runs a case. The error has the state of each pool at the moment that it failed.
pub(crate) fn run(run: &Run) -> Result<(), (Mismatch, Vec<String>)> {
    let is_manual = run.capabilities.contains(&Capability::Clock) && !run.case.real_time;
    let time = if is_manual { Time::Manual(ManualClock::new()) } else { Time::Real };
    let cx = Arc::new(Context {
        run: run.clone(),
        time,
        gates: Mutex::default(),
        kept: Mutex::default(),
    });
    let outcome = cx.supervise("the case to end", run.case.body).flatten();
    // Asking a broken pool for its state can hang too.
    let outcome = outcome.map_err(|mismatch| {
        let pools = cx.supervise("an answer", Context::describe);
        (mismatch, pools.unwrap_or_else(|_| vec!["it does not answer".into()]))
    });
    let cleaned_up = cx.supervise("the pool to end after the case", Context::clean_up);
    outcome.and(cleaned_up.map_err(|mismatch| (mismatch, Vec::new())))
}

/// Gives a case its pools and gates, and cleans them up however the case ends.
pub(crate) struct Context {
    run: Run,
    time: Time,
    gates: Mutex<Vec<Gate>>,
    kept: Mutex<Vec<Kept>>,
}

#[derive(Clone)]
enum Kept {
    Pool(Arc<dyn Adapter>),
    Other(Arc<dyn Debug + Send + Sync>),
}

impl Context {
    /// A pool of the subject's.
    #[track_caller]
    pub(crate) fn pool(&self, setup: Setup) -> Check<Pool> {
        let pool = self.build(setup)?;
        self.kept.lock().push(Kept::Pool(Arc::clone(&pool.adapter)));
        Ok(pool)
    }

    /// A pool that only the case holds, for cases about building and dropping.
    pub(crate) fn build(&self, mut setup: Setup) -> Result<Pool, Refused> {
        let case = self.run.case;
        setup.needs().for_each(|need| case.uses(need));
        setup.clock = match &self.time {
            Time::Manual(clock) => Some(clock.clone()),
            Time::Real => None,
        };
        // Some builders refuse by panicking.
        let built =
            Panic::catch(|| self.run.build(setup)).unwrap_or_else(|panic| Err(panic.into()));
        Ok(Pool { adapter: built.map_err(Refused)?, case })
    }

    /// A pool that is full: its workers wait at the gate, and so does a task in its one place in
    /// the queue, if it has a queue.
    #[track_caller]
    pub(crate) fn saturated(&self, setup: Setup) -> Check<(Pool, Gate)> {
        let (workers, has_queue) = (setup.max, self.has(Capability::Queue));
        self.run.case.uses(Capability::Saturation);
        let pool = self.pool(if has_queue { setup.queue(1) } else { setup })?;
        let gate = self.occupy(&pool, workers)?;
        if has_queue {
            pool.execute(gate.task())?;
        }
        Ok((pool, gate))
    }

    /// Holds a pool or queue that the case built itself until the gates are open, so that a failed
    /// check cannot hang in its `drop`. A failure shows its `Debug`.
    pub(crate) fn keep<T: Debug + Send + Sync + 'static>(&self, value: T) -> Arc<T> {
        let value = Arc::new(value);
        self.kept.lock().push(Kept::Other(value.clone()));
        value
    }

    /// A closed gate. It opens when the case ends, at the latest.
    pub(crate) fn gate(&self) -> Gate {
        let gate = Gate::default();
        self.gates.lock().push(gate.clone());
        gate
    }

    /// Has this many workers wait at a new gate.
    #[track_caller]
    pub(crate) fn occupy(&self, pool: &impl ExecutorExt, workers: usize) -> Check<Gate> {
        let gate = self.gate();
        for started in 1..=workers {
            pool.execute(gate.task())?;
            self.at_rest("the number of tasks started", || gate.arrivals(), started)?;
        }
        Ok(gate)
    }

    /// Lets every other thread run until it is parked or gone. What has not happened by then
    /// will not happen.
    #[track_caller]
    pub(crate) fn settle(&self) -> Check {
        self.time.settle(|| true)
    }

    /// [Settles](Self::settle), and checks that `what`, a noun phrase, is as expected.
    #[track_caller]
    pub(crate) fn at_rest<A, E>(&self, what: &str, read: impl Fn() -> A, expected: E) -> Check
    where
        A: PartialEq<E> + Debug,
        E: Debug,
    {
        self.time.settle(|| read() == expected)?;
        expect(what, read(), expected)
    }

    /// Settles, and checks the pool's size.
    #[track_caller]
    pub(crate) fn has_workers(&self, pool: &Pool, expected: usize) -> Check {
        self.at_rest("the pool size", || pool.size(), expected)
    }

    /// Settles, and checks that the pool has terminated.
    #[track_caller]
    pub(crate) fn terminates(&self, pool: &Pool) -> Check {
        self.at_rest("whether the pool has terminated", || pool.is_terminated(), true)
    }

    /// Settles, and checks that `call`, which `caller` is making, has not returned.
    #[track_caller]
    pub(crate) fn still_waits<T: Send + 'static>(&self, call: &str, caller: &Caller<T>) -> Check {
        self.settle()?;
        if caller.has_returned() {
            return Err(Mismatch::new(format!("{call} to wait"), "it returned"));
        }
        Ok(())
    }

    /// Lets time pass, between two settlings. Without [`Capability::Clock`] it is at least `by`,
    /// which must be short.
    #[track_caller]
    pub(crate) fn advance(&self, by: Duration) -> Check {
        if by >= Duration::from_secs(1) {
            self.run.case.uses(Capability::Clock);
        }
        self.settle()?;
        self.time.advance(by);
        self.settle()
    }

    /// The case's clock, to give to a builder.
    pub(crate) fn clock(&self) -> &ManualClock {
        self.run.case.uses(Capability::Clock);
        match &self.time {
            Time::Manual(clock) => clock,
            Time::Real => panic!("a case in real time has no manual clock"),
        }
    }

    fn has(&self, capability: Capability) -> bool {
        self.run.capabilities.contains(&capability)
    }

    fn supervise<T: Send + 'static>(
        self: &Arc<Self>,
        goal: &str,
        step: fn(&Self) -> T,
    ) -> Check<T> {
        let cx = Arc::clone(self);
        self.time.supervise(goal, move || step(&cx))
    }

    fn describe(&self) -> Vec<String> {
        let kept = self.kept.lock().clone();
        let describe = |kept| match kept {
            Kept::Pool(pool) => self.describe_pool(&*pool),
            Kept::Other(other) => format!("{other:?}"),
        };
        kept.into_iter().map(describe).collect()
    }

    fn describe_pool(&self, pool: &dyn Adapter) -> String {
        if let Some(service) = pool.service() {
            return service.stats().to_string();
        }
        let state = self.has(Capability::RunStates).then(|| pool.state().to_string());
        let counts = Counter::ALL
            .into_iter()
            .filter(|&counter| self.has(Capability::Counts(counter)))
            .map(|counter| format!("{} {counter}", pool.count(counter)));
        let known = state.into_iter().chain(counts).reduce(|a, b| format!("{a}, {b}"));
        known.unwrap_or_else(|| "it reports nothing about itself".into())
    }

    fn clean_up(&self) {
        self.gates.lock().iter().for_each(Gate::open);
        let kept = mem::take(&mut *self.kept.lock());
        for kept in kept {
            if let Kept::Pool(pool) = kept
                && self.has(Capability::ShutdownNow)
            {
                pool.shutdown_now();
            }
        }
    }
}
