//! A worker's life: take tasks and run them, then leave and see that the queue is not stranded.

use std::sync::Arc;

use poollab_core::sync::{Deadline, WaitError};
use poollab_core::{Panic, Reason, RunState, Task};

use super::{Bound, ThreadPoolExecutor, Worker};

impl ThreadPoolExecutor {
    /// The body of a pool's thread. It is one worker, unless it has to be its own replacement.
    pub(super) fn run_thread(self: &Arc<Self>, worker: Arc<Worker>, mut first_task: Option<Task>) {
        let mut next = Some(worker);
        while let Some(worker) = next {
            let outcome = self.run_worker(&worker, first_task.take());
            next = self.process_worker_exit(&worker, outcome.is_err());
            if let Err(panic) = outcome {
                self.chassis.report_uncaught(&panic);
            }
        }
    }

    // ANCHOR: run_worker
    /// An `Err` is the panic that kills the worker.
    fn run_worker(
        self: &Arc<Self>,
        worker: &Worker,
        first_task: Option<Task>,
    ) -> Result<(), Panic> {
        worker.unlock(); // From here on it can be interrupted.
        if let Some(task) = first_task {
            self.run_task(worker, task)?;
        }
        while let Some(task) = self.get_task() {
            self.note_taken_from_queue();
            self.run_task(worker, task)?;
        }
        Ok(())
    }

    #[inline]
    fn run_task(&self, worker: &Worker, task: Task) -> Result<(), Panic> {
        worker.lock();
        if !self.is_stopped() {
            // GUARD-07: a wake-up meant for an idle worker must not reach the task.
            worker.thread.take_interrupt();
        }
        // GUARD-08: this is a second reading. If `shutdown_now` came after the first, it was its
        // interrupt that has just been cleared.
        if self.is_stopped() && !worker.thread.is_interrupted() {
            worker.thread.interrupt();
        }
        let outcome = self.chassis.run_task(task);
        self.demand.subtract(1);
        worker.count_completed_task();
        worker.unlock();
        outcome
    }
    // ANCHOR_END: run_worker

    #[inline]
    fn is_stopped(&self) -> bool {
        self.ctl.get().is_at_least(RunState::Stop)
    }

    // ANCHOR: get_task
    /// `None` means that the worker must exit, and that its slot has been given up.
    #[inline]
    fn get_task(&self) -> Option<Task> {
        let mut timed_out = false;
        loop {
            let ctl = self.ctl.get();
            if !ctl.is_running() && (ctl.is_at_least(RunState::Stop) || self.work_queue.is_empty())
            {
                self.ctl.decrement_worker_count();
                return None;
            }

            let workers = ctl.workers();
            let is_timed = self.sizes.core_timeout() || workers > self.sizes.core();
            let is_surplus = workers > self.sizes.max() || (is_timed && timed_out);
            if is_surplus && (workers > 1 || self.work_queue.is_empty()) {
                // GUARD-22: by compare-and-set, or two workers could both retire as the one spare.
                match self.ctl.compare_and_decrement_worker_count(ctl) {
                    Ok(()) => return None,
                    Err(_) => continue,
                }
            }

            match self.wait_for_task(is_timed) {
                Ok(task) => return Some(task),
                Err(why) => timed_out = why == WaitError::TimedOut,
            }
        }
    }
    // ANCHOR_END: get_task

    /// Java's `poll(keepAliveTime)` or `take()`. SAFE-08: either tells blocked submitters of room.
    #[inline]
    fn wait_for_task(&self, is_timed: bool) -> Result<Task, WaitError> {
        let room_made = || self.chassis.room_made();
        let mut deadline = Deadline::Never;
        if is_timed {
            // Reading the clock costs more than taking a task, so it is put off until there is none.
            if let Some(task) = self.work_queue.poll() {
                room_made();
                return Ok(task);
            }
            deadline = Deadline::after(self.sizes.keep_alive());
        }
        self.work_queue.poll_as_worker(deadline, &room_made)
    }

    // ANCHOR: process_worker_exit
    /// Returns the worker that this thread is now, if it had to rejoin.
    fn process_worker_exit(
        self: &Arc<Self>,
        worker: &Worker,
        completed_abruptly: bool,
    ) -> Option<Arc<Worker>> {
        if completed_abruptly {
            self.ctl.decrement_worker_count();
        }
        self.strike_off(worker);
        self.chassis.room_made();
        self.try_terminate();

        let mut rejoined = None;
        loop {
            // SAFE-03: where Java loses the worker if its replacement will not start.
            if !self.is_stopped()
                && (completed_abruptly || self.is_short_of_workers())
                && let Err(Reason::NoThread(_)) = self.add_idle_worker(Bound::Max)
            {
                rejoined = self.rejoin(&worker.thread);
            }
            if self.stop_attending() {
                return rejoined;
            }
        }
    }

    fn is_short_of_workers(&self) -> bool {
        let mut min = if self.sizes.core_timeout() {
            0
        } else {
            self.sizes.core()
        };
        // GUARD-11: a submitter may have queued a task while it still counted this worker.
        if min == 0 && !self.work_queue.is_empty() {
            min = 1;
        }
        self.ctl.get().workers() < min.max(self.workers_in_demand())
    }
    // ANCHOR_END: process_worker_exit

    /// SAFE-03: a thread that failed to start may have left the queue to this one, after it had
    /// looked. Returns `false` in that case, and it must look again.
    fn stop_attending(&self) -> bool {
        let was_last = self.attendants.fetch_sub(1) == 1;
        let must_stay = was_last && self.was_left_the_queue.swap(false);
        if must_stay {
            self.attendants.fetch_add(1);
        }
        !must_stay
    }
}
