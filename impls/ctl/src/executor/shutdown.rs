//! From RUNNING to TERMINATED.

use poollab_core::kit::Engine;
use poollab_core::sync::{Deadline, WaitError};
use poollab_core::{RunState, Task};

use super::{Bound, ThreadPoolExecutor};
use crate::word::Ctl;

/// How many workers `interrupt_idle_workers` looks at. Java's `boolean onlyOne`.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Wake {
    OnlyOne,
    All,
}

impl ThreadPoolExecutor {
    // ANCHOR: shutdown
    pub(super) fn shutdown(&self) {
        let main = self.main_lock.lock();
        self.ctl.advance_run_state(RunState::Shutdown);
        self.interrupt_idle_workers(Wake::All);
        drop(main);
        self.try_terminate();
    }

    pub(super) fn shutdown_now(&self) -> Vec<Task> {
        let main = self.main_lock.lock();
        self.ctl.advance_run_state(RunState::Stop);
        for worker in main.roster.borrow().workers.values() {
            worker.interrupt_if_started();
        }
        let tasks = self.drain_queue();
        drop(main);
        self.try_terminate();
        tasks
    }
    // ANCHOR_END: shutdown

    /// A drain leaves behind what is not due yet, so that is removed as well.
    fn drain_queue(&self) -> Vec<Task> {
        let mut tasks = self.work_queue.drain();
        if !self.work_queue.is_empty() {
            tasks.extend(self.work_queue.remove_if(&mut |_| true));
        }
        tasks
    }

    // ANCHOR: interrupt_idle_workers
    /// Makes waiting workers read the state and the sizes again.
    pub(super) fn interrupt_idle_workers(&self, wake: Wake) {
        let main = self.main_lock.lock();
        for worker in main.roster.borrow().workers.values() {
            // GUARD-06: a worker holds its lock while it runs a task, which must not be interrupted.
            if !worker.thread.is_interrupted() && worker.try_lock() {
                worker.thread.interrupt();
                worker.unlock();
            }
            // Even a busy one will do: it reads the state before it waits again.
            if wake == Wake::OnlyOne {
                break;
            }
        }
    }
    // ANCHOR_END: interrupt_idle_workers

    // ANCHOR: try_terminate
    /// Terminates the pool if it is time. Everything that lowers the worker count or takes a task
    /// back calls this. Call it with no lock held, and last: it passes on the hook's panic.
    #[inline]
    pub(crate) fn try_terminate(&self) {
        loop {
            let ctl = self.ctl.get();
            if ctl.is_running()
                || ctl.is_at_least(RunState::Tidying)
                || (!ctl.is_at_least(RunState::Stop) && !self.work_queue.is_empty())
            {
                return;
            }
            if ctl.workers() != 0 {
                // GUARD-09: a worker may have begun to wait after `shutdown` woke the others. Each
                // one that exits comes here, so one wake-up reaches them all in turn.
                self.interrupt_idle_workers(Wake::OnlyOne);
                return;
            }
            if self.terminate_from(ctl) {
                return;
            }
        }
    }

    /// Returns `false` if the word is no longer `seen`.
    #[cold]
    fn terminate_from(&self, seen: Ctl) -> bool {
        let main = self.main_lock.lock();
        // GUARD-10: several threads can get this far, and only one may run the hook.
        let tidying = Ctl::new(RunState::Tidying, 0);
        if self.ctl.compare_and_set(seen, tidying).is_err() {
            return false;
        }
        let outcome = self.chassis.run_terminated_hook(|| self.stats());
        self.ctl.set(Ctl::new(RunState::Terminated, 0));
        main.termination.signal_all(&main);
        drop(main);
        if let Err(panic) = outcome {
            self.chassis.raise(panic);
        }
        true
    }
    // ANCHOR_END: try_terminate

    pub(super) fn await_termination(&self, deadline: Deadline) -> Result<(), WaitError> {
        if deadline == Deadline::Never {
            self.serve_unattended_queue();
        }
        let main = self.main_lock.lock();
        while !self.ctl.get().is_at_least(RunState::Terminated) {
            main.termination.wait(&main, deadline)?;
        }
        Ok(())
    }

    /// SAFE-05: tasks put straight into the queue start no worker (ADMIT-13), and Java's `close`
    /// then waits for ever. If this worker will not start either, they are abandoned.
    fn serve_unattended_queue(&self) {
        if self.attendants.load() == 0
            && self.state() == RunState::Shutdown
            && let Some(this) = self.this.upgrade()
        {
            _ = this.add_idle_worker(Bound::Max);
        }
    }
}
