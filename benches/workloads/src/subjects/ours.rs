//! Our pools, with their default settings but for the size and a policy that waits for room.

use poollab_completable::Stage;
use poollab_condvar::Order;
use poollab_core::kit::Options;
use poollab_core::prelude::*;
use poollab_core::{BuildError, Capacity, DEFAULT_THREAD_LIMIT, Policy};
use poollab_ctl::{Fairness, Queue, ScheduledPool};
use poollab_results::Family::Ours;

use crate::kind::Kind;
use crate::subject::{Entry, warmed_up};
use crate::workloads::service::{self, Service};
use crate::workloads::{special, throughput};
use crate::{Setup, Subject, machine};

type Build<E> = fn(Setup, Options) -> Result<E, BuildError>;

pub(crate) fn subjects() -> Vec<Subject> {
    let bounded = [
        stealing(),
        elastic(
            "ctl",
            "The port, on its lock-free ring.",
            |setup, options| ctl(setup, options, Queue::Ring(setup.capacity)),
        ),
        elastic(
            "ctl/array",
            "The port, on its array queue.",
            |setup, options| ctl(setup, options, Queue::Array(setup.capacity)),
        ),
        elastic(
            "ctl/linked",
            "The port, on its linked queue.",
            |setup, options| ctl(setup, options, Queue::Linked(setup.capacity.into())),
        ),
        priority(
            "ctl/priority",
            "The port, on its priority queue.",
            |setup, options| ctl(setup, options, Queue::Priority(setup.capacity.into())),
        ),
        elastic(
            "condvar",
            "The pool made of one mutex and condvars.",
            |setup, options| condvar(setup, options, Order::Fifo),
        ),
        priority(
            "condvar/priority",
            "The condvar pool, in order of priority.",
            |setup, options| condvar(setup, options, Order::Priority),
        ),
    ];
    let without_queue = [
        hand_off(
            "ctl/hand-off",
            "The port, on its hand-off queue.",
            |setup, options| ctl(setup, options, Queue::HandOff(Fairness::Unfair)),
        ),
        hand_off(
            "condvar/hand-off",
            "The condvar pool, with no queue.",
            |setup, options| {
                condvar(
                    Setup {
                        capacity: 0,
                        ..setup
                    },
                    options,
                    Order::Fifo,
                )
            },
        ),
        per_task(),
    ];
    let mut subjects = Vec::from(bounded.map(Subject::bounded));
    subjects.extend(without_queue.map(Subject::without_queue));
    subjects.push(scheduled());
    subjects.extend(completable());
    subjects
}

fn configured<B: Configure>(mut builder: B, options: Options) -> B {
    *builder.options() = options;
    builder
}

fn ctl(setup: Setup, options: Options, queue: Queue) -> Result<poollab_ctl::Pool, BuildError> {
    let builder = configured(poollab_ctl::Pool::builder(), options);
    builder
        .core(setup.workers)
        .max(setup.workers)
        .queue(queue)
        .build()
}

fn condvar(
    setup: Setup,
    options: Options,
    order: Order,
) -> Result<poollab_condvar::Pool, BuildError> {
    let builder = configured(poollab_condvar::Pool::builder(), options);
    let builder = builder.core(setup.workers).max(setup.workers);
    builder.capacity(setup.capacity).order(order).build()
}

fn start<E>(build: Build<E>, setup: Setup, options: Options) -> Service<E> {
    Service(build(setup, options.policy(Policy::BLOCK)).expect("the settings are valid"))
}

fn entry<E: ExecutorService + 'static>(
    name: &str,
    about: &str,
    build: Build<E>,
) -> Entry<Service<E>> {
    Entry::new(Ours, name, about, move |setup| {
        start(build, setup, Options::default())
    })
}

/// A pool with a queue, and every workload that such a pool can run.
fn queued<E: ExecutorService + 'static>(
    name: &str,
    about: &str,
    build: Build<E>,
) -> Entry<Service<E>> {
    let policies = [
        Kind::Abort,
        Kind::CallerRuns,
        Kind::Discard,
        Kind::DiscardOldest,
    ];
    let entry = entry(name, about, build).common().details();
    let entry = policies
        .into_iter()
        .fold(entry, |entry, kind| entry.cold(kind, service::saturated));
    entry
        .warm(Kind::Block, throughput::flood)
        .warm(Kind::TraitObject, service::trait_object)
        .warm(Kind::InvokeAll, service::invoke_all)
        .warm(Kind::InvokeAny, service::invoke_any)
        .cold(Kind::Cancel, service::cancel)
        .cold(Kind::ShutdownNow, service::shutdown_now)
        .runs(Kind::Hooks, move |job| {
            let pool = start(build, job.setup, service::with_hooks(Options::default()));
            warmed_up(pool, job, service::hooks)
        })
}

fn elastic<E: ElasticPool + 'static>(name: &str, about: &str, build: Build<E>) -> Subject {
    queued(name, about, build)
        .cold(Kind::Purge, service::purge)
        .into()
}

fn priority<E: ElasticPool + 'static>(name: &str, about: &str, build: Build<E>) -> Subject {
    entry(name, about, build)
        .cold(Kind::Priority, service::priority)
        .into()
}

fn hand_off<E: ElasticPool + 'static>(name: &str, about: &str, build: Build<E>) -> Subject {
    entry(name, about, build)
        .warm(Kind::HandOff, throughput::flood)
        .into()
}

/// It has no workers to count, so their number limits it only where the workload says so.
fn per_task() -> Subject {
    fn build(threads: usize, options: Options) -> Result<poollab_per_task::Pool, BuildError> {
        configured(poollab_per_task::Pool::builder(), options)
            .max(threads)
            .build()
    }
    let free: Build<_> = |_, options| {
        build(
            DEFAULT_THREAD_LIMIT.min(machine::thread_budget() as usize),
            options,
        )
    };
    let limited: Build<_> = |setup, options| build(setup.workers, options);
    entry("per-task", "A new thread for each task.", free)
        .common()
        .cold(Kind::Sleepers, throughput::sleepers)
        .runs(Kind::Blocking, move |job| {
            warmed_up(
                start(limited, job.setup, Options::default()),
                job,
                throughput::blocking,
            )
        })
        .into()
}

fn scheduled() -> Subject {
    let build: Build<_> = |setup, options| {
        let builder = configured(ScheduledPool::builder(), options);
        builder
            .core(setup.workers)
            .queue_capacity(Capacity::Unbounded)
            .build()
    };
    entry(
        "ctl/scheduled",
        "The scheduled pool. A cancelled timer leaves its queue at once.",
        build,
    )
    .warm(Kind::Timers, |Service(pool), job| {
        // If a check fails, dropping the pool must not wait an hour for the timers.
        pool.detach();
        let schedule = |delay| {
            pool.schedule(delay, || ())
                .expect("the pool accepts the timer")
        };
        let sample = special::timers(job, schedule, |timer| timer.cancel());
        assert!(
            pool.stats().queued == 0,
            "a cancelled timer stayed in the queue"
        );
        sample
    })
    .into()
}

fn stealing() -> Subject {
    fn fib(n: u64) -> u64 {
        if n < 2 {
            return n;
        }
        let (a, b) = poollab_stealing::join(|| fib(n - 1), || fib(n - 2));
        a + b
    }
    let build: Build<_> = |setup, options| {
        let builder = configured(poollab_stealing::Pool::builder(), options);
        builder
            .parallelism(setup.workers)
            .queue_capacity(setup.capacity)
            .build()
    };
    queued(
        "stealing",
        "The work-stealing pool. Its bound is on tasks from outside.",
        build,
    )
    .cold(Kind::Join, |start, job| {
        // Not `install`, which would add the caller to the pool's threads.
        let pool = start(job.setup);
        special::join(job, &|n| crate::Pool::submit(&pool, move || fib(n))())
    })
    .into()
}

fn completable() -> [Subject; 2] {
    fn chain(stages: u64, link: impl Fn(Stage<u64>) -> Stage<u64>) -> u64 {
        let (completer, first) = Stage::pending();
        let last = (0..stages).fold(first, |stage, _| link(stage).then_apply(|n| Ok(n + 1)));
        completer.complete(0);
        last.join().expect("no stage fails")
    }
    let subject = |name, about, chain: fn(u64) -> u64| {
        Subject::empty(Ours, name, about).runs(Kind::Chain, move |job| special::chain(job, chain))
    };
    [
        subject(
            "completable",
            "Stages that move their value on.",
            |stages| chain(stages, |stage| stage),
        ),
        subject(
            "completable/shared",
            "Stages that could each have several dependents, as Java's can.",
            |stages| chain(stages, |stage| stage.shared().branch()),
        ),
    ]
}
