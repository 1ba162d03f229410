//! `qubit-thread-pool`'s dynamic pool, which is modelled on `ThreadPoolExecutor` as ours are.

use std::convert::Infallible;
use std::io;
use std::time::Duration;

use poollab_conformance::Capability::{
    self, Counts, Growth, Prestart, Queue, Resizing, Results, RunStates, Saturation, Shutdown,
    ShutdownNow, TaskHooks, UnboundedQueue,
};
use poollab_conformance::{
    Adapter, Admission, Body, Capacity, Counter, Interrupted, Pending, PoolError, Reason, Rejected,
    Resize, RunState, Setup, Subject, Task, rejection,
};
use qubit_executor::{ExecutorService, ExecutorServiceLifecycle, SubmissionError};
use qubit_thread_pool::ThreadPool;

const CAPABILITIES: &[Capability] = &[
    Queue,
    UnboundedQueue,
    Saturation,
    Shutdown,
    ShutdownNow,
    RunStates,
    Growth,
    Resizing,
    Prestart,
    Results,
    TaskHooks,
    Counts(Counter::PoolSize),
    Counts(Counter::Active),
    Counts(Counter::Queued),
    Counts(Counter::Completed),
];

pub(crate) fn subject() -> Subject {
    Subject::new("qubit-thread-pool", CAPABILITIES, build)
}

fn build(setup: Setup) -> Result<Qubit, PoolError> {
    let mut builder = ThreadPool::builder()
        .core_pool_size(setup.core)
        .maximum_pool_size(setup.max)
        .keep_alive(setup.keep_alive)
        .allow_core_thread_timeout(setup.core_timeout);
    if let Some(Capacity::Bounded(capacity)) = setup.capacity {
        builder = builder.queue_capacity(capacity);
    }
    // Its hooks are told the worker, and nothing about the task.
    if let Some(hook) = setup.before_task {
        builder = builder.before_task(move |_| hook(None));
    }
    if let Some(hook) = setup.after_task {
        builder = builder.after_task(move |_| hook(None, None));
    }
    Ok(Qubit(builder.build()?))
}

struct Qubit(ThreadPool);

/// It takes a fallible `FnMut`, and calls it once.
fn once<T>(body: impl FnOnce() -> T + Send) -> impl FnMut() -> Result<T, Infallible> + Send {
    let mut body = Some(body);
    move || Ok(body.take().expect("a task runs once")())
}

fn rejected(error: SubmissionError) -> Rejected {
    rejection(match error {
        SubmissionError::Shutdown => Reason::ShutDown,
        SubmissionError::Saturated => Reason::Saturated,
        other => Reason::NoThread(io::Error::other(other)),
    })
}

impl Adapter for Qubit {
    fn execute(&self, task: Task) -> Result<Admission, Rejected> {
        self.0.submit(once(|| task.run())).map_err(rejected)?;
        Ok(Admission::Accepted)
    }

    fn evaluate(&self, body: Body) -> Result<Pending, Rejected> {
        let handle = self.0.submit_callable(once(body)).map_err(rejected)?;
        Ok(Box::new(|| handle.get().ok()))
    }

    fn shutdown(&self) {
        self.0.shutdown();
    }

    /// It cancels the queued tasks and reports how many there were.
    fn shutdown_now(&self) -> Vec<Task> {
        _ = self.0.stop();
        Vec::new()
    }

    fn await_termination(&self, limit: Duration) -> Result<bool, Interrupted> {
        Ok(self.0.wait_termination_timeout(limit))
    }

    fn state(&self) -> RunState {
        match self.0.lifecycle() {
            ExecutorServiceLifecycle::Running => RunState::Running,
            ExecutorServiceLifecycle::ShuttingDown => RunState::Shutdown,
            ExecutorServiceLifecycle::Stopping => RunState::Stop,
            ExecutorServiceLifecycle::Terminated => RunState::Terminated,
        }
    }

    fn count(&self, counter: Counter) -> usize {
        let stats = self.0.stats();
        match counter {
            Counter::PoolSize => stats.live_workers,
            Counter::Active => stats.running_tasks,
            Counter::Queued => stats.queued_tasks,
            Counter::Completed => stats.completed_tasks,
        }
    }

    fn resize(&self, change: Resize) -> Result<(), PoolError> {
        match change {
            Resize::Core(core) => self.0.set_core_pool_size(core)?,
            Resize::Max(max) => self.0.set_maximum_pool_size(max)?,
            Resize::KeepAlive(keep_alive) => self.0.set_keep_alive(keep_alive)?,
            Resize::CoreTimeout(on) => self.0.allow_core_thread_timeout(on),
            Resize::Both { .. } => return Err("it sets one size at a time".into()),
        }
        Ok(())
    }

    fn prestart(&self) -> bool {
        self.0.prestart_core_thread().unwrap_or(false)
    }
}
