//! The races that every executor must survive.

use std::io;
use std::time::Duration;

use poollab_core::kit::Options;
use poollab_core::prelude::*;
use poollab_core::sync::{ManualClock, thread};
use poollab_core::{Policy, Reason, Rejected};

use super::handle::{CANCEL_OUTCOMES, cancel_outcome, get};
use crate::failure::{awaiting, crash};
use crate::model::{Model, TICK, actor, actor_with, either, settle, unexplored};
use crate::probe::{Count, Gate, Probe};
use crate::story::{note, scene};
use crate::subject::{Shape, Subject, Watched};

pub(super) const ADMISSION: &[&str] = &["ran", "rejected"];
pub(super) const STOPPED: &[&str] = &["interrupted", "rejected", "returned"];

pub(super) fn models() -> Vec<Model> {
    let mut models = Vec::new();
    let on_locks = [Subject::CtlArray, Subject::CtlLinked];
    for &subject in Subject::EXECUTORS.iter().chain(&on_locks) {
        // These two give a first task straight to its thread, so it is never there to be returned.
        let stopped = match subject {
            Subject::Condvar | Subject::PerTask => &STOPPED[..2],
            _ => STOPPED,
        };
        let retired = match subject {
            Subject::PerTask => &["new thread", "rejected"],
            _ => &["new thread", "same thread"],
        };
        models.extend([
            subject.model("execute-vs-shutdown", ADMISSION, |subject| {
                execute_vs_shutdown(subject.build(Shape::ON_DEMAND))
            }),
            subject.model("execute-vs-shutdown-now", stopped, |subject| {
                execute_vs_shutdown_now(subject.build(Shape::ON_DEMAND))
            }),
            subject.model("expiry-vs-execute", retired, expiry_vs_execute),
        ]);
    }
    models.push(Subject::CtlHandOff.model("block-vs-room", &["accepted"], block_vs_room));
    for &subject in Subject::EXECUTORS {
        models.extend([
            subject.model(
                "cancel-vs-completion",
                CANCEL_OUTCOMES,
                cancel_vs_completion,
            ),
            subject.model("block-vs-room", &["accepted"], block_vs_room),
            subject.model("block-vs-interrupt", &["interrupted"], block_vs_interrupt),
            subject.model("block-vs-shutdown", ADMISSION, block_vs_shutdown),
            subject.model("panic-vs-shutdown", &["reported"], panic_vs_shutdown),
            subject.model(
                "failed-start-vs-shutdown",
                &["no thread", "shut down"],
                failed_start,
            ),
            subject.model("close-joins-threads", &["joined"], close_joins_threads),
        ]);
    }
    for subject in [Subject::Ctl, Subject::Stealing, Subject::Condvar] {
        models.extend([
            subject.model("execute-vs-sleep", &["ran"], execute_vs_sleep),
            subject.model("tasks-that-meet", &["met"], tasks_that_meet),
        ]);
    }
    models
}

impl Subject {
    pub(super) fn model(
        self,
        race: &str,
        outcomes: &[&'static str],
        body: fn(Self) -> &'static str,
    ) -> Model {
        Model::new(format!("{}/{race}", self.name()), outcomes, move || {
            body(self)
        })
    }
}

/// Offers `task`, and says whether it was accepted. A refusal must be for a shutdown.
pub(super) fn execute(
    pool: &(impl Executor + ?Sized),
    task: impl FnOnce() + Send + 'static,
) -> bool {
    let admission = pool.execute(task);
    note(either(
        admission.is_ok(),
        "is told that its task was accepted",
        "gets its task back",
    ));
    let refused_for = |rejected: Rejected| {
        assert!(matches!(rejected.reason(), Reason::ShutDown), "{rejected}");
    };
    admission.map_err(refused_for).is_ok()
}

// ANCHOR: model
/// The task runs or is rejected, no interrupt reaches it, and the pool terminates.
pub(super) fn execute_vs_shutdown<P: ExecutorService + ?Sized + 'static>(
    it: Watched<P>,
) -> &'static str {
    let probe = Probe::default();
    let closer = actor_with(&it.pool, "closer", P::shutdown);
    let accepted = execute(&*it.pool, probe.task());
    closer.join();
    it.finish();
    probe.assert_fate(accepted);
    either(accepted, "ran", "rejected")
}
// ANCHOR_END: model

/// A task that ends only when it is interrupted.
pub(super) fn wait_for_interrupt() {
    _ = awaiting("the task to be interrupted", || {
        thread::sleep(Duration::MAX)
    });
}

/// The task is rejected, returned, or started and interrupted.
pub(super) fn execute_vs_shutdown_now<P: ExecutorService + ?Sized + 'static>(
    it: Watched<P>,
) -> &'static str {
    let probe = Probe::default();
    let closer = actor_with(&it.pool, "closer", |pool| pool.shutdown_now().len());
    let accepted = execute(&*it.pool, probe.task_that(wait_for_interrupt));
    let returned = closer.join();
    it.finish();
    probe.assert_fate(accepted && returned == 0);
    match (accepted, returned) {
        (true, 0) => "interrupted",
        (true, 1) => "returned",
        (false, 0) => "rejected",
        _ => panic!("a task was both rejected and returned"),
    }
}

/// The only worker retires as a task comes. The task must run without any further prompting.
///
/// A thread of `per-task` has no keep-alive, so there the race is with its exit, at the limit.
fn expiry_vs_execute(subject: Subject) -> &'static str {
    let clock = ManualClock::new();
    let it = subject.build_with(Shape::ON_DEMAND, Options::default().clock(&clock));
    let first = unexplored(|| {
        let first = it.pool.submit(thread::current).expect("the pool is empty");
        if subject != Subject::PerTask {
            settle(&clock);
        }
        first
    });
    scene("has a pool whose one worker has no more to do");
    let ticker = actor("clock", move || {
        note("lets the keep-alive time pass");
        clock.advance(TICK);
    });
    let outcome = match it.pool.submit(thread::current) {
        Ok(second) => either(get(&second) == get(&first), "same thread", "new thread"),
        Err(_) => "rejected",
    };
    ticker.join();
    unexplored(|| it.shut_down());
    outcome
}

/// A task comes as the only worker, done with the last one, goes to sleep.
fn execute_vs_sleep(subject: Subject) -> &'static str {
    let (clock, probe) = (ManualClock::new(), Probe::default());
    let it = subject.build_with(Shape::fixed(1), Options::default().clock(&clock));
    it.occupy(1, &clock).open();
    assert!(execute(&*it.pool, probe.task()));
    settle(&clock);
    assert!(probe.ran(), "a worker sleeps while a task waits");
    unexplored(|| it.shut_down());
    "ran"
}

/// The first task waits for the second, so both idle workers must wake.
fn tasks_that_meet(subject: Subject) -> &'static str {
    let (it, _) = Watched::idle(2, |shape, options| subject.pool(shape, options));
    let gate = Gate::default();
    let held = gate.clone();
    let first = it.pool.submit(move || held.pass()).expect("there is room");
    assert!(execute(&*it.pool, move || gate.open()));
    assert_eq!(awaiting("the second task to start", || first.get()), Ok(()));
    unexplored(|| it.shut_down());
    "met"
}

/// The cancelled task's interrupt must not reach the task behind it.
fn cancel_vs_completion(subject: Subject) -> &'static str {
    let max = if subject == Subject::PerTask { 2 } else { 1 };
    let it = subject.build(Shape::fixed(max));
    let (probe, next) = (Probe::default(), Probe::default());
    let handle = it
        .pool
        .submit(probe.task_that(|| ()))
        .expect("there is room");
    assert!(execute(&*it.pool, next.task()));
    let cancelled = handle.cancel_and_interrupt();
    let got = get(&handle);
    it.shut_down();
    let outcome = cancel_outcome(cancelled, &got, &probe);
    probe.assert_fate(outcome != "never started");
    next.assert_fate(true);
    outcome
}

/// A pool under the Block policy, with no room left until the gate opens.
fn saturated(subject: Subject) -> (Watched, Gate) {
    let options = Options::default().policy(Policy::BLOCK);
    let it = subject.build_with(
        Shape {
            queue: 1,
            ..Shape::fixed(1)
        },
        options,
    );
    let (started, gate) = (Gate::default(), Gate::default());
    let (starting, held) = (started.clone(), gate.clone());
    unexplored(|| {
        execute(&*it.pool, move || {
            starting.open();
            held.pass();
        });
        started.pass();
        while it.pool.try_execute((|| ()).into()).is_ok() {}
    });
    (it, gate)
}

fn block_vs_room(subject: Subject) -> &'static str {
    let ((it, gate), probe) = (saturated(subject), Probe::default());
    gate.open();
    assert!(awaiting("room in the pool", || execute(
        &*it.pool,
        probe.task()
    )));
    unexplored(|| it.shut_down());
    probe.assert_fate(true);
    "accepted"
}

fn block_vs_shutdown(subject: Subject) -> &'static str {
    let ((it, gate), probe) = (saturated(subject), Probe::default());
    let task = probe.task();
    let submitter = actor_with(&it.pool, "submitter", |pool| execute(pool, task));
    gate.open();
    it.pool.shutdown();
    let accepted = awaiting("a blocked submitter to return", || submitter.join());
    unexplored(|| it.finish());
    probe.assert_fate(accepted);
    either(accepted, "ran", "rejected")
}

/// No room is ever made, so only the interrupt can end the wait.
fn block_vs_interrupt(subject: Subject) -> &'static str {
    let (it, gate) = saturated(subject);
    let submitter = actor_with(&it.pool, "submitter", |pool| pool.execute(|| ()));
    submitter.thread().interrupt();
    let refused = awaiting("an interrupt to end a wait", || submitter.join());
    assert!(refused.is_err_and(|rejected| matches!(rejected.reason(), Reason::Interrupted)));
    gate.open();
    unexplored(|| it.shut_down());
    "interrupted"
}

/// The worker dies as the pool shuts down. The task behind it must still run.
fn panic_vs_shutdown(subject: Subject) -> &'static str {
    let (reports, next) = (Count::default(), Probe::default());
    let counted = reports.clone();
    let options = Options::default().on_uncaught_panic(move |_| _ = counted.add());
    let max = if subject == Subject::PerTask { 2 } else { 1 };
    let it = subject.build_with(Shape::fixed(max), options);
    assert!(execute(&*it.pool, || crash()) && execute(&*it.pool, next.task()));
    it.shut_down();
    next.assert_fate(true);
    assert_eq!(reports.get(), 1, "a panic is reported once");
    "reported"
}

/// No thread ever starts. The task must come back, and the pool must terminate.
fn failed_start(subject: Subject) -> &'static str {
    let options = Options::default().thread_factory(|_| Err(io::Error::other("no threads")));
    let it = subject.build_with(Shape::ON_DEMAND, options);
    let closer = actor_with(&it.pool, "closer", |pool| pool.shutdown());
    let outcome = match it.pool.submit(|| ()).map(|handle| get(&handle)) {
        Err(rejected) if matches!(rejected.reason(), Reason::ShutDown) => "shut down",
        Err(rejected) if matches!(rejected.reason(), Reason::NoThread(_)) => "no thread",
        other => panic!("with no thread to run it, a task came to {other:?}"),
    };
    closer.join();
    it.finish();
    outcome
}

/// Two threads leave at once, and each may be the one to join the other.
fn close_joins_threads(subject: Subject) -> &'static str {
    let exits = Count::default();
    let counted = exits.clone();
    let options = Options::default().on_thread_exit(move || _ = counted.add());
    let pool = subject.pool(Shape::fixed(2), options);
    unexplored(|| assert!(execute(&*pool, || ()) && execute(&*pool, || ())));
    awaiting("`close` to return", || pool.close());
    let started = pool.stats().threads_started;
    assert_eq!(
        exits.get() as u64,
        started,
        "`close` returned before a thread had exited"
    );
    "joined"
}
