//! The races of the pools that have a core size, a max and one queue.

use std::io;
use std::sync::Arc;

use poollab_core::kit::Options;
use poollab_core::prelude::*;
use poollab_core::sync::ManualClock;
use poollab_core::{GetError, Growth, Policy, Reason};

use super::executors::{ADMISSION, STOPPED, execute, execute_vs_shutdown, execute_vs_shutdown_now};
use super::handle::get;

use crate::failure::awaiting;
use crate::model::{Model, TICK, actor_with, either, settle, unexplored};
use crate::probe::{Gate, Probe};
use crate::story::scene;
use crate::subject::{Shape, Subject, Watched, configured};

pub(super) fn models() -> Vec<Model> {
    let mut models = Vec::new();
    for subject in [Subject::Ctl, Subject::Condvar] {
        models.extend([
            subject.model("first-task-vs-shutdown", ADMISSION, |subject| {
                execute_vs_shutdown(subject.build(Shape::fixed(1)))
            }),
            subject.model("idle-execute-vs-shutdown", ADMISSION, |subject| {
                execute_vs_shutdown(with_idle_workers(subject, 1).0)
            }),
            subject.model("idle-execute-vs-shutdown-now", STOPPED, |subject| {
                execute_vs_shutdown_now(with_idle_workers(subject, 1).0)
            }),
            subject.model("two-submitters", &["within max"], two_submitters),
            subject.model("two-workers-vs-shutdown", &["ran"], two_workers_vs_shutdown),
            subject.model("two-expire", &["one retired"], two_expire),
            subject.model("shrink-vs-execute", &["ran"], shrink_vs_execute),
            subject.model(
                "remove-vs-shutdown",
                &["removed", "ran"],
                remove_vs_shutdown,
            ),
            subject.model(
                "failed-start-vs-execute",
                &["ran", "not run"],
                failed_start_vs_execute,
            ),
        ]);
    }

    models.push(
        Subject::CtlHandOff.model("execute-vs-shutdown", ADMISSION, |subject| {
            execute_vs_shutdown(subject.build(Shape::ON_DEMAND))
        }),
    );
    models.push(Subject::Ctl.model("threads-first", &["met"], |_| threads_first()));
    for subject in [Subject::CtlHandOff, Subject::Condvar] {
        models.push(subject.model("block-without-threads", &["ran"], block_without_threads));
    }
    models
}

fn with_idle_workers(subject: Subject, workers: usize) -> (Watched<dyn ElasticPool>, ManualClock) {
    Watched::idle(workers, |shape, options| subject.elastic(shape, options))
}

/// Both find the pool below its size, and there is room for one worker.
fn two_submitters(subject: Subject) -> &'static str {
    let it = subject.build(Shape::fixed(1));
    let probes = [Probe::default(), Probe::default()];
    let task = probes[1].task();
    let rival = actor_with(&it.pool, "rival", |pool| execute(pool, task));
    assert!(execute(&*it.pool, probes[0].task()) && rival.join());
    let started = it.pool.stats().threads_started;
    assert!(
        started == 1,
        "a pool with a max of 1 started {started} threads"
    );
    unexplored(|| it.shut_down());
    probes.iter().for_each(|probe| probe.assert_fate(true));
    "within max"
}

/// Both workers may see the one queued task, and the loser may then wait for it.
fn two_workers_vs_shutdown(subject: Subject) -> &'static str {
    let (clock, probe) = (ManualClock::new(), Probe::default());
    let it = subject.build_with(Shape::fixed(2), Options::default().clock(&clock));
    let gate = it.occupy(2, &clock);
    unexplored(|| {
        assert!(execute(&*it.pool, probe.task()));
        it.pool.shutdown();
    });
    scene("has shut the pool down, with two busy workers and one queued task");
    gate.open();
    it.finish();
    probe.assert_fate(true);
    "ran"
}

/// Two workers time out together, and only one is spare.
fn two_expire(subject: Subject) -> &'static str {
    let (it, clock) = with_idle_workers(subject, 2);
    unexplored(|| {
        it.pool.set_core(1).expect("the size is valid");
        settle(&clock);
    });
    scene("has two idle workers and a core size of 1, and lets the keep-alive time pass");
    clock.advance(TICK);
    settle(&clock);
    let stats = it.pool.stats();
    assert!(
        stats.threads_started == 2,
        "both workers retired, and the pool fell below its core size"
    );
    assert_eq!(stats.pool_size, 1);
    unexplored(|| it.shut_down());
    "one retired"
}

/// The worker that is woken for a task may be the one that retires.
fn shrink_vs_execute(subject: Subject) -> &'static str {
    let (it, clock) = with_idle_workers(subject, 2);
    it.pool.resize(1, 1).expect("the sizes are valid");
    let probe = Probe::default();
    assert!(execute(&*it.pool, probe.task()));
    settle(&clock);
    probe.assert_fate(true);
    assert_eq!(it.pool.stats().pool_size, 1);
    unexplored(|| it.shut_down());
    "ran"
}

/// The worker may have seen the task after the shutdown, and be about to wait for it.
fn remove_vs_shutdown(subject: Subject) -> &'static str {
    let ((it, _), probe) = (with_idle_workers(subject, 1), Probe::default());
    let handle = it.pool.submit(probe.task()).expect("there is room");
    it.pool.shutdown();
    let removed = it.pool.remove(&handle).is_some();
    it.finish();
    probe.assert_fate(!removed);
    either(removed, "removed", "ran")
}

/// The first thread fails to start, perhaps after a rival has queued a task for it.
fn failed_start_vs_execute(subject: Subject) -> &'static str {
    let options = Options::default().thread_factory(|spec| match spec.number {
        1 => Err(io::Error::other("no threads")),
        _ => Ok(spec),
    });
    let it = subject.build_with(Shape::fixed(1), options);
    let submit = |pool: &(dyn ExecutorService + 'static)| match pool
        .submit(|| ())
        .map(|handle| get(&handle))
    {
        Ok(Ok(())) => true,
        Ok(Err(GetError::Abandoned)) => false,
        Err(rejected) if matches!(rejected.reason(), Reason::NoThread(_)) => false,
        other => panic!("a task came to {other:?}"),
    };
    let rival = actor_with(&it.pool, "rival", submit);
    let ran = submit(&*it.pool);
    rival.join();
    unexplored(|| it.shut_down());
    either(ran, "ran", "not run")
}

/// The pool has no queue and cannot grow, so only its one worker's going idle can end the wait.
fn block_without_threads(subject: Subject) -> &'static str {
    let (clock, probe) = (ManualClock::new(), Probe::default());
    let options = Options::default().clock(&clock).policy(Policy::BLOCK);
    let options = options.thread_factory(|spec| match spec.number {
        1 => Ok(spec),
        _ => Err(io::Error::other("no threads")),
    });
    let shape = Shape {
        core: 1,
        max: 2,
        queue: 0,
    };
    let it = subject.build_with(shape, options);
    it.occupy(1, &clock).open();
    let accepted = awaiting("the worker to be free", || execute(&*it.pool, probe.task()));
    unexplored(|| it.shut_down());
    assert!(accepted, "a submitter gave up while the pool had a worker");
    probe.assert_fate(true);
    "ran"
}

/// Each of two tasks needs a worker. One submitter may take the other's new worker for an idle one.
fn threads_first() -> &'static str {
    let it = Watched::new(Options::default(), |options| {
        let builder = configured(poollab_ctl::Pool::builder(), options);
        let builder = builder.core(1).max(2).queue_capacity(2);
        Arc::new(
            builder
                .growth(Growth::ThreadsFirst)
                .build()
                .expect("it is valid"),
        )
    });
    let gate = Gate::default();
    let (held, opened) = (gate.clone(), gate.clone());
    let rival = actor_with(&it.pool, "rival", |pool| execute(pool, move || held.pass()));
    assert!(execute(&*it.pool, move || opened.open()) && rival.join());
    awaiting("a queued task to get a worker", || gate.pass());
    unexplored(|| it.shut_down());
    "met"
}
