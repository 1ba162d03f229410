//! The rest of what an `ExecutorService` does. Only our pools and the JDK's have these calls.

use std::cell::Cell;
use std::hint::black_box;

use poollab_core::prelude::*;
use poollab_core::{Handle, Policy, Runnable, Task};
use poollab_results::Sample;

use super::gate::Gate;
use super::special::scatter;
use super::tally::Tally;
use super::throughput;
use crate::case::Job;
use crate::kind::Kind;
use crate::measure::Stopwatch;
use crate::subject::Start;

const ACCEPTED: &str = "the pool accepts the task";

/// The adapter for any of our executors.
pub(crate) struct Service<E>(pub(crate) E);

impl<E: ExecutorService + 'static> crate::Pool for Service<E> {
    fn execute(&self, task: impl FnOnce() + Send + 'static) {
        self.0.execute(task).expect(ACCEPTED);
    }

    fn submit<T: Send + 'static>(
        &self,
        task: impl FnOnce() -> T + Send + 'static,
    ) -> impl FnOnce() -> T {
        let handle = self.0.submit(task).expect(ACCEPTED);
        move || handle.get().expect("the task gives its result")
    }
}

pub(crate) fn trait_object(Service(pool): &Service<impl ExecutorService>, job: &Job) -> Sample {
    // Otherwise the optimiser would see through the trait object.
    let pool: &dyn ExecutorService = black_box(pool);
    throughput::produce(job, &|numbers, tally| {
        for number in numbers {
            pool.execute(tally.task(number)).expect(ACCEPTED);
        }
    })
}

thread_local! {
    static BETWEEN_HOOKS: Cell<bool> = const { Cell::new(false) };
}

/// Sets the hooks that [`hooks`] expects.
pub(crate) fn with_hooks<B: Configure>(builder: B) -> B {
    let pass = |before| {
        assert!(
            BETWEEN_HOOKS.replace(before) != before,
            "the hooks did not alternate"
        )
    };
    builder
        .before_task(move |_| pass(true))
        .after_task(move |_| pass(false))
}

pub(crate) fn hooks(pool: &impl crate::Pool, job: &Job) -> Sample {
    assert!(
        pool.submit(|| BETWEEN_HOOKS.get())(),
        "the hooks did not run"
    );
    throughput::flood(pool, job)
}

pub(crate) fn invoke_all(Service(pool): &Service<impl ExecutorService>, job: &Job) -> Sample {
    let stopwatch = Stopwatch::start();
    for numbers in job.groups(job.group) {
        let tasks = numbers.clone().map(|number| move || number);
        let handles = pool.invoke_all(tasks).expect(ACCEPTED);
        let results = handles.into_iter().map(|handle| handle.get().ok());
        assert!(results.eq(numbers.map(Some)), "a task gave a wrong result");
    }
    stopwatch.stop(job.operations)
}

/// Only the last task succeeds. Otherwise the call could return with most of them never submitted.
pub(crate) fn invoke_any(Service(pool): &Service<impl ExecutorService>, job: &Job) -> Sample {
    let stopwatch = Stopwatch::start();
    for numbers in job.groups(job.group) {
        let last = numbers.end - 1;
        let tasks = numbers.map(|number| move || if number == last { Ok(number) } else { Err(()) });
        assert!(
            pool.invoke_any(tasks).ok() == Some(last),
            "the wrong task won"
        );
    }
    stopwatch.stop(job.operations)
}

/// Builds a pool and holds its workers. The gate comes last, so that it is dropped first.
fn held<E: ExecutorService + 'static>(start: &Start<Service<E>>, job: &Job) -> (E, Gate) {
    let pool = start(job.setup);
    let gate = Gate::hold(&pool, job);
    (pool.0, gate)
}

fn submit_all(pool: &dyn ExecutorService, tally: &'static Tally, job: &Job) -> Vec<Handle<()>> {
    let submit = |number| pool.submit(tally.task(number)).expect(ACCEPTED);
    (0..job.operations).map(submit).collect()
}

pub(crate) fn cancel<E: ExecutorService + 'static>(start: &Start<Service<E>>, job: &Job) -> Sample {
    let (pool, gate) = held(start, job);
    let tally = Tally::new();
    let handles = submit_all(&pool, tally, job);
    let stopwatch = Stopwatch::start();
    assert!(
        handles.iter().all(Handle::cancel),
        "a queued task could not be cancelled"
    );
    drop(gate);
    pool.close();
    let sample = stopwatch.stop(job.operations);
    tally.assert_ran(0..0);
    sample
}

pub(crate) fn purge<E: ElasticPool + 'static>(start: &Start<Service<E>>, job: &Job) -> Sample {
    let (pool, _gate) = held(start, job);
    let handles = submit_all(&pool, Tally::new(), job);
    for handle in handles.iter().step_by(2) {
        handle.cancel();
    }
    let stopwatch = Stopwatch::start();
    pool.purge();
    let sample = stopwatch.stop(job.operations);
    assert!(
        pool.stats().queued as u64 == job.operations / 2,
        "the wrong tasks were purged"
    );
    sample
}

pub(crate) fn shutdown_now<E: ExecutorService + 'static>(
    start: &Start<Service<E>>,
    job: &Job,
) -> Sample {
    let (pool, _gate) = held(start, job);
    let tally = Tally::new();
    for number in 0..job.operations {
        pool.execute(tally.task(number)).expect(ACCEPTED);
    }
    let stopwatch = Stopwatch::start();
    let unstarted = pool.shutdown_now();
    let sample = stopwatch.stop(job.operations);
    assert!(
        unstarted.len() as u64 == job.operations,
        "some tasks were not handed back"
    );
    sample
}

/// A task that knows its own priority, as a `Comparable` one does in Java.
struct Ranked {
    tally: &'static Tally,
    number: u64,
    priority: i32,
}

impl Runnable for Ranked {
    fn run(self) {
        self.tally.record(self.number);
    }

    fn priority(&self) -> i32 {
        self.priority
    }
}

pub(crate) fn priority<E: ExecutorService + 'static>(
    start: &Start<Service<E>>,
    job: &Job,
) -> Sample {
    let (pool, gate) = held(start, job);
    let tally = Tally::new();
    let stopwatch = Stopwatch::start();
    for number in 0..job.operations {
        let priority = scatter(number) as i32;
        pool.execute(Task::new(Ranked {
            tally,
            number,
            priority,
        }))
        .expect(ACCEPTED);
    }
    drop(gate);
    tally.wait_for(job.operations, job.patience);
    stopwatch.stop(job.operations)
}

/// Fills the queue, then times tasks for which there is no room.
pub(crate) fn saturated<E: ExecutorService + 'static>(
    start: &Start<Service<E>>,
    job: &Job,
) -> Sample {
    let capacity = job.setup.capacity as u64;
    let all = capacity + job.operations;
    let (policy, should_run, should_fail) = match job.kind {
        Kind::Abort => (Policy::Abort, 0..capacity, job.operations),
        Kind::CallerRuns => (Policy::CallerRuns, 0..all, 0),
        Kind::Discard => (Policy::Discard, 0..capacity, 0),
        Kind::DiscardOldest => (Policy::DiscardOldest, job.operations..all, 0),
        other => unreachable!("{other:?} is not a policy"),
    };
    let (pool, gate) = held(start, job);
    pool.set_policy(policy);
    let tally = Tally::new();
    let fails = |&number: &u64| pool.execute(tally.task(number)).is_err();
    assert!(
        !(0..capacity).any(|number| fails(&number)),
        "the queue is smaller than was asked"
    );

    let stopwatch = Stopwatch::start();
    let errors = (capacity..all).filter(fails).count();
    let sample = stopwatch.stop(job.operations);
    drop(gate);
    pool.close();
    assert!(
        errors as u64 == should_fail,
        "{errors} tasks were rejected, not {should_fail}"
    );
    tally.assert_ran(should_run);
    sample
}
