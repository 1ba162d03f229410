//! A task and its handles, with no pool.

use std::ops::ControlFlow;
use std::pin::pin;
use std::sync::Arc;
use std::task::{Context, Poll, Wake, Waker};

use poollab_core::kit::Promise;
use poollab_core::sync::thread::{self, Thread};
use poollab_core::sync::{ManualClock, WaitError};
use poollab_core::{GetError, Handle, HandleState, Task};

use crate::failure::{awaiting, crash};
use crate::model::{Model, TICK, actor, actor_on, either, first_tick};
use crate::probe::{Count, Probe, assert_not_interrupted};
use crate::story::note;

pub(super) const CANCEL_OUTCOMES: &[&str] = &["never started", "cancelled running", "completed"];

pub(super) fn models() -> Vec<Model> {
    vec![
        Model::new("handle/run-vs-get", &["got"], run_vs_get),
        Model::new("handle/two-getters", &["first", "second"], two_getters),
        Model::new("handle/panic-vs-getters", &["both told"], panic_vs_getters),
        Model::new("handle/cancel-vs-run", CANCEL_OUTCOMES, cancel_vs_run),
        Model::new("handle/interrupt-vs-run", CANCEL_OUTCOMES, interrupt_vs_run),
        Model::new(
            "handle/two-cancels",
            &["first", "second", "neither"],
            two_cancels,
        ),
        Model::new(
            "handle/cancel-vs-drop",
            &["cancelled", "abandoned"],
            cancel_vs_drop,
        ),
        Model::new(
            "handle/cancel-vs-steps",
            &["none", "one", "both"],
            cancel_vs_steps,
        ),
        Model::new(
            "handle/listen-vs-run",
            &["on the caller", "on the runner"],
            listen_vs_run,
        ),
        Model::new(
            "handle/give-up-vs-run",
            &["done", "timed out", "interrupted"],
            give_up_vs_run,
        ),
        Model::new("handle/await-vs-run", &["ready", "woken"], await_vs_run),
    ]
}

pub(super) fn get<T>(handle: &Handle<T>) -> Result<T, GetError> {
    awaiting("a handle to resolve", || handle.get())
}

/// Checks that `cancel`'s answer, the handle and the task agree, and names the outcome.
pub(super) fn cancel_outcome<T>(
    cancelled: bool,
    got: &Result<T, GetError>,
    probe: &Probe,
) -> &'static str {
    match (cancelled, got) {
        (true, Err(GetError::Cancelled)) => {
            either(probe.ran(), "cancelled running", "never started")
        }
        (false, Ok(_)) => "completed",
        (true, Ok(_)) => panic!("`cancel` succeeded, and yet the handle gave a value"),
        (_, Err(error)) => panic!("`cancel` returned {cancelled}, and yet {error}"),
    }
}

fn run_vs_get() -> &'static str {
    let (task, handle) = Task::with_handle(|| 42);
    let runner = actor("runner", || task.run());
    assert_eq!(get(&handle), Ok(42));
    runner.join();
    "got"
}

fn two_getters() -> &'static str {
    let (task, handle) = Task::with_handle(|| 42);
    let getters = [("first", handle.clone()), ("second", handle)];
    let getters = getters.map(|(name, handle)| actor(name, move || get(&handle)));
    task.run();
    match getters.map(|getter| getter.join()) {
        [Ok(42), Err(GetError::Taken)] => "first",
        [Err(GetError::Taken), Ok(42)] => "second",
        got => panic!("the value must move out once, but they got {got:?}"),
    }
}

fn panic_vs_getters() -> &'static str {
    let (task, handle) = Task::with_handle::<()>(|| crash());
    let getters = [("first", handle.clone()), ("second", handle)];
    let getters = getters.map(|(name, handle)| actor(name, move || get(&handle)));
    task.run();
    for getter in getters {
        assert!(matches!(getter.join(), Err(GetError::Panicked(_))));
    }
    "both told"
}

fn cancel_vs_run() -> &'static str {
    let (probe, values) = (Probe::default(), Count::default());
    let made = values.clone();
    let (task, handle) = Task::with_handle(probe.task_that(move || made.on_drop()));
    let runner = actor("runner", || task.run());
    let other = handle.clone();
    let waiter = actor("waiter", move || get(&other));
    let cancelled = handle.cancel();
    let got = waiter.join();
    runner.join();
    let outcome = cancel_outcome(cancelled, &got, &probe);
    let state = handle.state();
    assert!(
        cancelled == (state == HandleState::Cancelled),
        "a cancelled handle became {state:?}"
    );
    drop(got);
    assert_eq!(
        values.get(),
        usize::from(probe.ran()),
        "a value is dropped once"
    );
    probe.assert_fate(outcome != "never started");
    outcome
}

/// The main thread is a worker: it runs the task, clears its flag, and goes on to another.
fn interrupt_vs_run() -> &'static str {
    let probe = Probe::default();
    let (task, handle) = Task::with_handle(probe.task_that(|| ()));
    let other = handle.clone();
    let canceller = actor("canceller", move || other.cancel_and_interrupt());
    task.run();
    note("clears its flag, and begins the next task");
    let was_interrupted = thread::check_interrupt().is_err();
    let cancelled = canceller.join();
    assert_not_interrupted();
    let outcome = cancel_outcome(cancelled, &get(&handle), &probe);
    assert_eq!(was_interrupted, outcome == "cancelled running");
    outcome
}

fn two_cancels() -> &'static str {
    let (task, handle) = Task::with_handle(|| ());
    let cancellers = [("first", handle.clone()), ("second", handle.clone())];
    let cancellers = cancellers.map(|(name, it)| actor(name, move || it.cancel_and_interrupt()));
    task.run();
    match (cancellers.map(|canceller| canceller.join()), get(&handle)) {
        ([true, false], Err(GetError::Cancelled)) => "first",
        ([false, true], Err(GetError::Cancelled)) => "second",
        ([false, false], Ok(())) => "neither",
        other => panic!("one ending must win, but there were {other:?}"),
    }
}

fn cancel_vs_drop() -> &'static str {
    let probe = Probe::default();
    let (task, handle) = Task::with_handle(probe.task());
    let dropper = actor("dropper", || drop(task));
    let other = handle.clone();
    let waiter = actor("waiter", move || get(&other));
    let cancelled = handle.cancel();
    let error = if cancelled {
        GetError::Cancelled
    } else {
        GetError::Abandoned
    };
    assert_eq!(waiter.join(), Err(error));
    dropper.join();
    probe.assert_fate(false);
    either(cancelled, "cancelled", "abandoned")
}

/// A periodic task, whose runs are on different threads, against a cancellation that interrupts.
fn cancel_vs_steps() -> &'static str {
    let (promise, handle) = Promise::<()>::new();
    let steps = Count::default();
    let step = |promise: Option<Promise<()>>, steps: &Count| {
        let promise = promise?.run_step(|| {
            steps.add();
            ControlFlow::Continue(())
        });
        _ = thread::check_interrupt();
        promise
    };
    let (other, counted) = (handle.clone(), steps.clone());
    let canceller = actor("canceller", move || other.cancel_and_interrupt());
    let promise = actor("runner", move || step(Some(promise), &counted)).join();
    let promise = step(promise, &steps);
    assert!(canceller.join(), "a periodic task can always be cancelled");
    assert_not_interrupted();
    let ran = steps.get();
    assert!(
        step(promise, &steps).is_none() && steps.get() == ran,
        "it ran after `cancel`"
    );
    assert_eq!(get(&handle), Err(GetError::Cancelled));
    ["none", "one", "both"][ran]
}

fn listen_vs_run() -> &'static str {
    let (task, handle) = Task::with_handle(|| ());
    let runner = actor("runner", || task.run());
    let (calls, here) = (Count::default(), Count::default());
    let (counted, counted_here, main) = (calls.clone(), here.clone(), thread::current());
    handle.when_done(move || {
        counted.add();
        if thread::current() == main {
            counted_here.add();
        }
    });
    runner.join();
    assert!(
        calls.get() == 1,
        "a listener was called {} times",
        calls.get()
    );
    either(here.get() == 1, "on the caller", "on the runner")
}

fn give_up_vs_run() -> &'static str {
    let clock = ManualClock::new();
    let (task, handle) = Task::with_handle(|| 42);
    let other = handle.clone();
    let waiter = actor_on(&clock, "waiter", move || other.wait(first_tick()));
    let runner = actor("runner", || task.run());
    clock.advance(TICK);
    waiter.thread().interrupt();
    let outcome = match waiter.join() {
        Ok(()) => "done",
        Err(WaitError::TimedOut) => "timed out",
        Err(WaitError::Interrupted) => "interrupted",
    };
    assert_eq!(get(&handle), Ok(42), "the handle is still usable");
    runner.join();
    outcome
}

struct Unpark(Thread);

impl Wake for Unpark {
    fn wake(self: Arc<Self>) {
        self.0.unpark();
    }
}

/// Awaits `future`, and says whether it had to be woken. The first waker that it gets is a dud.
pub(super) fn block_on<F: IntoFuture>(future: F) -> (F::Output, bool) {
    let mut future = pin!(future.into_future());
    if let Poll::Ready(output) = future
        .as_mut()
        .poll(&mut Context::from_waker(Waker::noop()))
    {
        return (output, false);
    }
    let waker = Waker::from(Arc::new(Unpark(thread::current())));
    let mut was_woken = false;
    loop {
        if let Poll::Ready(output) = future.as_mut().poll(&mut Context::from_waker(&waker)) {
            return (output, was_woken);
        }
        awaiting("a waker", thread::park);
        was_woken = true;
    }
}

fn await_vs_run() -> &'static str {
    let (task, handle) = Task::with_handle(|| 42);
    let runner = actor("runner", || task.run());
    let (got, was_woken) = block_on(handle);
    assert_eq!(got, Ok(42));
    runner.join();
    either(was_woken, "woken", "ready")
}
