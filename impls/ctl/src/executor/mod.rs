//! The port of `ThreadPoolExecutor`: its fields and `execute` here, and the rest beside.
//!
//! | file | Java's methods |
//! | --- | --- |
//! | `mod.rs` | `execute`, `remove`, the statistics |
//! | `add_worker.rs` | `addWorker`, `addWorkerFailed` |
//! | `run_worker.rs` | `runWorker`, `getTask`, `processWorkerExit` |
//! | `shutdown.rs` | `shutdown`, `shutdownNow`, `tryTerminate`, `interruptIdleWorkers`, `awaitTermination` |
//! | `sizing.rs` | the setters, `prestartCoreThread`, `ensurePrestart` |
//! | `worker.rs` | `Worker` |
//!
//! The path of a task takes no pool-wide lock. So every step that reads `ctl` and then acts may be
//! out of date, and reads it again afterwards. Those second looks are the `GUARD-nn` comments. A
//! `SAFE-nn` comment marks a place where the port departs from Java on purpose.
//!
//! Locks are taken in this order: the main lock, then the queue's. A worker's lock comes before
//! both when a task calls the pool, so a holder of the main lock only ever *tries* it.

mod add_worker;
mod growth;
mod run_worker;
mod shutdown;
mod sizing;
mod worker;

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::{Arc, Weak};

use crossbeam_utils::CachePadded;
use poollab_core::kit::{Census, Chassis, Engine, Refusal};
use poollab_core::sync::{Deadline, VolatileBool, VolatileUsize, WaitError};
use poollab_core::{Limits, Reason, RunState, Sizes, Task};

use crate::locks::{Condition, ReentrantLock};
use crate::queue::{BlockingQueue, Ticket};
use crate::word::AtomicCtl;
use add_worker::Bound;
use growth::Demand;
use sizing::VolatileSizes;
use worker::Worker;

// ANCHOR: fields
pub(crate) struct ThreadPoolExecutor {
    ctl: AtomicCtl,
    work_queue: Arc<dyn BlockingQueue<Task>>,
    main_lock: CachePadded<ReentrantLock<Main>>,
    sizes: VolatileSizes,
    /// The thread factory, the hooks and the rejection policy.
    chassis: Chassis,
    /// SAFE-03: workers that will yet look at the queue. It is the worker count, plus the workers
    /// that have given up their slot and have still to decide on a replacement.
    attendants: VolatileUsize,
    /// Tells the last of them that a start has failed, perhaps since it looked.
    was_left_the_queue: VolatileBool,
    demand: Demand,
    this: Weak<Self>,
}

/// What the main lock guards.
#[derive(Default)]
struct Main {
    roster: RefCell<Roster>,
    termination: Condition,
}

#[derive(Default)]
struct Roster {
    workers: BTreeMap<u64, Arc<Worker>>,
    workers_made: u64,
    largest_pool_size: usize,
    /// By the workers that have left.
    completed_task_count: u64,
}
// ANCHOR_END: fields

impl ThreadPoolExecutor {
    pub(crate) fn new(
        sizes: Sizes,
        work_queue: Arc<dyn BlockingQueue<Task>>,
        chassis: Chassis,
    ) -> Arc<Self> {
        Arc::new_cyclic(|this| Self {
            ctl: AtomicCtl::new(),
            work_queue,
            main_lock: CachePadded::default(),
            demand: Demand::new(sizes.growth),
            sizes: VolatileSizes::new(sizes),
            chassis,
            attendants: VolatileUsize::new(0),
            was_left_the_queue: VolatileBool::new(false),
            this: Weak::clone(this),
        })
    }

    // ANCHOR: execute
    /// An `Err` is Java's call of `reject`: the owner passes it to the policy.
    #[inline]
    fn execute(self: &Arc<Self>, mut task: Task) -> Result<(), Refusal> {
        let mut ctl = self.ctl.get();

        // 1. Below the core size, start a worker.
        if let Some(bound) = self.room_before_queueing(ctl) {
            match self.add_worker_for(task, bound) {
                Ok(()) => return Ok(()),
                // SAFE-03: Java queues the task, although no worker is there to take it.
                Err(refusal) if self.is_deserted_by(&refusal) => return Err(refusal),
                Err(refusal) => task = refusal.task,
            }
            ctl = self.ctl.get();
        }

        // 2. Otherwise queue the task.
        if ctl.is_running() {
            match self.work_queue.offer(task) {
                Ok(ticket) => return self.recheck_after_queueing(ticket),
                Err(refused) => task = refused,
            }
        }

        // 3. If the queue is full, grow towards max. If that fails too, reject.
        self.add_worker_for(task, Bound::Max)
    }

    #[inline]
    fn recheck_after_queueing(self: &Arc<Self>, ticket: Ticket) -> Result<(), Refusal> {
        let recheck = self.ctl.get();
        // GUARD-01: the pool may have shut down, and even terminated, since the first reading. If
        // the task has left the queue, whoever took it answers for it.
        if !recheck.is_running()
            && let Some(task) = self.remove(ticket)
        {
            let reason = Reason::ShutDown;
            return Err(Refusal { task, reason });
        }
        // GUARD-02: the core size may be zero, or the last worker may just have retired.
        if recheck.workers() == 0 {
            return self.add_worker_for_queued(ticket, Bound::Max);
        }
        self.grow_if_outnumbered();
        Ok(())
    }
    // ANCHOR_END: execute

    /// Whether a thread failed to start, and no other will come to the queue.
    fn is_deserted_by(&self, refusal: &Refusal) -> bool {
        matches!(refusal.reason, Reason::NoThread(_)) && self.attendants.load() == 0
    }

    /// Takes a task back, unless it has left the queue.
    pub(crate) fn remove(&self, ticket: Ticket) -> Option<Task> {
        let task = self.work_queue.remove(ticket);
        self.chassis.room_made();
        // GUARD-18: a shutdown that saw this task queued left termination to whoever takes it.
        self.try_terminate();
        task
    }

    /// Java's `purge`, for any kind of unwanted task.
    pub(crate) fn remove_where(&self, unwanted: &mut dyn FnMut(&Task) -> bool) -> Vec<Task> {
        let tasks = self.work_queue.remove_if(unwanted);
        self.chassis.much_room_made();
        self.try_terminate();
        tasks
    }

    pub(crate) fn inspect_queue(&self, visit: &mut dyn FnMut(&Task)) {
        self.work_queue.remove_if(&mut |task| {
            visit(task);
            false
        });
    }
}

impl Engine for ThreadPoolExecutor {
    #[inline]
    fn chassis(&self) -> &Chassis {
        &self.chassis
    }

    fn execute(self: &Arc<Self>, task: Task) -> Result<(), Refusal> {
        Self::execute(self, task)
    }

    fn take_oldest(self: &Arc<Self>) -> Option<Task> {
        let oldest = self.ctl.get().is_running().then(|| self.work_queue.poll());
        self.try_terminate();
        oldest.flatten()
    }

    fn shutdown(self: &Arc<Self>) {
        Self::shutdown(self);
    }

    fn shutdown_now(self: &Arc<Self>) -> Vec<Task> {
        Self::shutdown_now(self)
    }

    fn await_termination(&self, deadline: Deadline) -> Result<(), WaitError> {
        Self::await_termination(self, deadline)
    }

    #[inline]
    fn state(&self) -> RunState {
        self.ctl.get().state()
    }

    fn limits(&self) -> Limits {
        Limits {
            core: Some(self.sizes.core()),
            max: self.sizes.max(),
            queue: self.work_queue.capacity(),
        }
    }

    fn census(&self) -> Census {
        let main = self.main_lock.lock();
        let (state, queued) = (self.state(), self.work_queue.len());
        let roster = main.roster.borrow();
        let workers = || roster.workers.values();
        let completed_by_these: u64 = workers().map(|worker| worker.completed_tasks()).sum();
        Census {
            state,
            // A worker gives up its slot before it leaves the set, so the pool can end in between.
            pool_size: if state < RunState::Tidying {
                workers().len()
            } else {
                0
            },
            active: workers().filter(|worker| worker.is_locked()).count(),
            largest: roster.largest_pool_size,
            queued,
            completed: roster.completed_task_count + completed_by_these,
        }
    }
}
