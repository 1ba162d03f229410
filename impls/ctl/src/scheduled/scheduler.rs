//! Where the scheduled pool overrides its executor: admission and shutdown.

use std::sync::Arc;

use poollab_core::kit::{Census, Chassis, Engine, Refusal};
use poollab_core::sync::{Deadline, WaitError};
use poollab_core::{Limits, Reason, RunState, Task};

use super::timetable::{self, Timetable};
use crate::executor::ThreadPoolExecutor;
use crate::queue::{BlockingQueue, Room};

pub(super) struct Scheduler {
    pub(super) executor: Arc<ThreadPoolExecutor>,
    pub(super) timetable: Arc<Timetable>,
}

impl Scheduler {
    // ANCHOR: delayed_execute
    #[inline]
    fn delayed_execute(&self, task: Task) -> Result<(), Refusal> {
        let refuse = |task, reason| Err(Refusal { task, reason });
        if self.state().is_shutdown() {
            return refuse(task, Reason::ShutDown);
        }
        let ticket = match self.timetable.enter(task, Room::Needed) {
            Ok(ticket) => ticket,
            Err(task) => return refuse(task, Reason::Saturated),
        };
        // As in `execute`. Java keeps a task that the policies allow, but the pool may already have
        // found its queue empty and be about to terminate.
        if self.state().is_shutdown()
            && let Some(task) = self.executor.remove(ticket)
        {
            return refuse(task, Reason::ShutDown);
        }
        self.executor.ensure_prestart(ticket)
    }
    // ANCHOR_END: delayed_execute

    /// Cancels the tasks that must not outlive a shutdown, if there has been one.
    ///
    /// SAFE-09: Java does this under the main lock, but cancelling runs users' destructors.
    pub(super) fn on_shutdown(&self) {
        if !self.state().is_shutdown() {
            return;
        }
        let Self {
            executor,
            timetable,
        } = self;
        let (state, now) = (self.state(), timetable.now());
        let is_over = &mut |task: &Task| task.is_cancelled() || !timetable.allows(task, state, now);
        for task in timetable.queue.remove_if(is_over) {
            timetable::cancel(executor, task);
        }
        executor.try_terminate();
    }
}

impl Engine for Scheduler {
    #[inline]
    fn chassis(&self) -> &Chassis {
        self.executor.chassis()
    }

    #[inline]
    fn execute(self: &Arc<Self>, task: Task) -> Result<(), Refusal> {
        self.delayed_execute(task)
    }

    fn take_oldest(self: &Arc<Self>) -> Option<Task> {
        let is_running = !self.state().is_shutdown();
        let head = is_running.then(|| self.timetable.queue.remove_head());
        self.executor.try_terminate();
        head.flatten()
    }

    fn shutdown(self: &Arc<Self>) {
        Engine::shutdown(&self.executor);
        self.on_shutdown();
    }

    /// SCHED-14: a task of a stopped pool cancels itself when it is run.
    fn shutdown_now(self: &Arc<Self>) -> Vec<Task> {
        let tasks = Engine::shutdown_now(&self.executor).into_iter();
        tasks.map(|task| task.around(Task::cancel)).collect()
    }

    fn await_termination(&self, deadline: Deadline) -> Result<(), WaitError> {
        Engine::await_termination(&*self.executor, deadline)
    }

    #[inline]
    fn state(&self) -> RunState {
        self.executor.state()
    }

    fn limits(&self) -> Limits {
        self.executor.limits()
    }

    fn census(&self) -> Census {
        self.executor.census()
    }
}
