//! Starting a worker: reserve a slot in `ctl`, join the set, start the thread. Or undo all that.

use std::io;
use std::sync::Arc;

use poollab_core::kit::Refusal;
use poollab_core::sync::thread::Thread;
use poollab_core::{Reason, RunState, Task};

use super::{ThreadPoolExecutor, Worker};
use crate::queue::Ticket;
use crate::word::Ctl;

/// The size that the pool must be below. Java's `boolean core`.
#[derive(Clone, Copy)]
pub(super) enum Bound {
    Core,
    Max,
}

/// Why a worker is wanted.
enum Purpose {
    /// To run this before it looks at the queue.
    FirstTask(Task),
    /// To serve the queue, where the caller may have a task of its own.
    Queue(Option<Ticket>),
}

/// There is no new worker.
struct NotAdded {
    /// The caller's task, if it is now the caller's again.
    task: Option<Task>,
    reason: Reason,
}

impl ThreadPoolExecutor {
    /// Java's `addWorker(command, core)`.
    pub(super) fn add_worker_for(
        self: &Arc<Self>,
        task: Task,
        bound: Bound,
    ) -> Result<(), Refusal> {
        refusal_of(self.add_worker(Purpose::FirstTask(task), bound))?;
        // Until its task was counted, others may have taken the new worker for an idle one.
        self.grow_if_outnumbered();
        Ok(())
    }

    /// Java's `addWorker(null, core)`, after the caller has queued a task.
    ///
    /// SAFE-03: if that leaves the task with no worker, it is refused and cannot run later.
    #[cold]
    pub(super) fn add_worker_for_queued(
        self: &Arc<Self>,
        ticket: Ticket,
        bound: Bound,
    ) -> Result<(), Refusal> {
        refusal_of(self.add_worker(Purpose::Queue(Some(ticket)), bound))
    }

    /// Java's `addWorker(null, core)`.
    pub(super) fn add_idle_worker(self: &Arc<Self>, bound: Bound) -> Result<(), Reason> {
        self.add_worker(Purpose::Queue(None), bound)
            .map_err(|not_added| not_added.reason)
    }

    // ANCHOR: add_worker
    fn add_worker(self: &Arc<Self>, purpose: Purpose, bound: Bound) -> Result<(), NotAdded> {
        let (first_task, queued) = match purpose {
            Purpose::FirstTask(task) => (Some(task), None),
            Purpose::Queue(ticket) => (None, ticket),
        };
        if let Err(reason) = self.reserve_slot(first_task.is_some(), bound) {
            let task = first_task;
            return Err(NotAdded { task, reason });
        }
        self.start_worker(first_task)
            .map_err(|not_added| self.add_worker_failed(not_added, queued))
    }

    fn reserve_slot(&self, has_first_task: bool, bound: Bound) -> Result<(), Reason> {
        let mut ctl = self.ctl.get();
        loop {
            let is_needed = ctl.is_running() || !self.work_queue.is_empty();
            if !(admits_worker(ctl, has_first_task) && is_needed) {
                return Err(Reason::ShutDown);
            }
            if ctl.workers() >= self.size_at(bound).min(Ctl::MAX_WORKERS) {
                return Err(Reason::Saturated);
            }
            // GUARD-03: the slot is taken only if the count is still the one that was checked.
            match self.ctl.compare_and_increment_worker_count(ctl) {
                Ok(()) => break,
                Err(fresh) => ctl = fresh,
            }
        }
        self.attendants.fetch_add(1);
        Ok(())
    }
    // ANCHOR_END: add_worker

    fn size_at(&self, bound: Bound) -> usize {
        match bound {
            Bound::Core => self.sizes.core(),
            Bound::Max => self.sizes.max(),
        }
    }

    /// Fills a reserved slot. On an error the worker is not in the set, and the slot is still held.
    fn start_worker(self: &Arc<Self>, first_task: Option<Task>) -> Result<(), NotAdded> {
        let no_thread = |task, cause: io::Error| NotAdded {
            task,
            reason: Reason::NoThread(cause),
        };
        let has_first_task = first_task.is_some();
        let thread = match self.chassis.new_thread() {
            Ok(thread) => thread,
            Err(cause) => return Err(no_thread(first_task, cause)),
        };
        let Some(worker) = self.enrol(thread.thread(), has_first_task) else {
            let (task, reason) = (first_task, Reason::ShutDown);
            return Err(NotAdded { task, reason });
        };
        self.demand.add(usize::from(has_first_task));
        let (pool, enrolled) = (Arc::clone(self), Arc::clone(&worker));
        let started = thread.start(first_task, move |task| pool.run_thread(enrolled, task));
        started.map_err(|(task, cause)| {
            self.demand.subtract(usize::from(has_first_task));
            self.strike_off(&worker);
            no_thread(task, cause)
        })
    }

    /// Puts a new worker in the set, unless the pool has shut down since its slot was reserved.
    fn enrol(&self, thread: &Thread, has_first_task: bool) -> Option<Arc<Worker>> {
        let main = self.main_lock.lock();
        if !admits_worker(self.ctl.get(), has_first_task) {
            return None;
        }
        let mut roster = main.roster.borrow_mut();
        roster.workers_made += 1;
        let worker = Arc::new(Worker::new(thread.clone(), roster.workers_made));
        roster.workers.insert(worker.number, Arc::clone(&worker));
        roster.largest_pool_size = roster.largest_pool_size.max(roster.workers.len());
        Some(worker)
    }

    /// Takes a worker out of the set, and keeps its count of tasks.
    pub(super) fn strike_off(&self, worker: &Worker) {
        let main = self.main_lock.lock();
        let mut roster = main.roster.borrow_mut();
        roster.completed_task_count += worker.completed_tasks();
        roster.workers.remove(&worker.number);
    }

    // ANCHOR: add_worker_failed
    /// Gives back a reserved slot.
    fn add_worker_failed(
        self: &Arc<Self>,
        mut not_added: NotAdded,
        queued: Option<Ticket>,
    ) -> NotAdded {
        self.ctl.decrement_worker_count();
        self.was_left_the_queue.store(true);
        // SAFE-03: submitters that counted this slot may have queued tasks for it. If no other
        // worker is coming, Java leaves them there for good.
        if self.attendants.fetch_sub(1) == 1 {
            if let Reason::NoThread(_) = not_added.reason {
                let own = queued.and_then(|ticket| self.work_queue.remove(ticket));
                not_added.task = not_added.task.or(own);
                let is_deserted = &mut |_: &Task| self.attendants.load() == 0;
                self.chassis.abandon(self.work_queue.remove_if(is_deserted));
            } else {
                // A shutdown turned away the first task. The queued ones must still run.
                _ = self.add_idle_worker(Bound::Max);
            }
        }
        self.chassis.start_failed();
        // GUARD-04: a shutdown that counted this slot left termination to its worker.
        self.try_terminate();
        not_added
    }
    // ANCHOR_END: add_worker_failed

    /// SAFE-03: makes the calling thread a worker again, in place of one that would not start.
    pub(super) fn rejoin(self: &Arc<Self>, thread: &Thread) -> Option<Arc<Worker>> {
        self.reserve_slot(false, Bound::Max).ok()?;
        let worker = self.enrol(thread, false);
        if worker.is_none() {
            let (task, reason) = (None, Reason::ShutDown);
            self.add_worker_failed(NotAdded { task, reason }, None);
        }
        worker
    }
}

/// After `shutdown` a worker may still be added to drain the queue, but not for a new task.
fn admits_worker(ctl: Ctl, has_first_task: bool) -> bool {
    ctl.is_running() || !(ctl.is_at_least(RunState::Stop) || has_first_task)
}

/// A task that did not come back is still queued or has been taken, so it counts as accepted.
fn refusal_of(added: Result<(), NotAdded>) -> Result<(), Refusal> {
    match added {
        Err(NotAdded {
            task: Some(task),
            reason,
        }) => Err(Refusal { task, reason }),
        _ => Ok(()),
    }
}
