//! What a thread does while it waits for a result: it helps.
//!
//! Whatever it takes on runs on top of the job that waits, which cannot go on until that has
//! ended. So it must take nothing that could wait for the job beneath.
//!
//! - A **joiner** takes any fork. A fork joins only its own forks, which start later than it
//!   did, so the joins can form no circle. It takes no task: a task may wait for anything.
//! - A worker in **`Handle::get`** takes only the very task that it waits for. If somebody else
//!   has that, it blocks, and a spare takes its place.

use poollab_core::kit::Helper;
use poollab_core::sync::{Deadline, thread};
use poollab_core::{Panic, RunState, Status, Task};

use super::{Role, Worker, thiefs_share};
use crate::NoSpare;
use crate::engine::Seat;
use crate::fork::{Fork, Latch};

/// SAFE-14: how many helped jobs may lie on one stack. Past that, a thread waits without helping.
const MAX_NESTING: u32 = 32;

/// How far from the ends of its deque a worker looks for the task that it waits for.
const REACH: usize = 32;

impl Worker {
    // ANCHOR: help
    /// Runs forks until `latch` is set. It never unwinds, and an interrupt stays for the caller.
    #[doc(alias = "helpJoin")]
    pub(crate) fn help_until(&self, latch: &Latch) {
        let mut interrupted = false;
        while !latch.is_set() {
            if let Some(own) = self.pop_fork() {
                own.run();
                continue;
            }
            latch.unpark_caller_when_set();
            if self.nesting.get() >= MAX_NESTING {
                while !latch.is_set() {
                    thread::park();
                }
                break;
            }
            let Self { pool, desk, .. } = self;
            let find = || match latch.is_set() {
                true => Some(None),
                false => self.steal_fork().map(Some),
            };
            let ready = || pool.has_forks() || latch.is_set();
            match pool.wait_among(&pool.joiners, desk, Deadline::Never, find, ready) {
                Ok(Some(stolen)) => self.nested(|| self.run_stolen(stolen)),
                Ok(None) => {}
                Err(_) => interrupted = true,
            }
        }
        if interrupted {
            thread::current().interrupt();
        }
    }
    // ANCHOR_END: help

    /// Runs somebody else's job, so that no interrupt crosses between it and the one that waits.
    fn nested(&self, job: impl FnOnce()) {
        self.nesting.update(|depth| depth + 1);
        thread::with_new_identity(|| self.interruptibly(job));
        self.nesting.update(|depth| depth - 1);
    }

    fn steal_fork(&self) -> Option<Fork> {
        let mut victims = self.pool.seats.around(&self.desk.seat);
        victims.find_map(|victim| self.steal_fork_from(victim))
    }

    /// Returns one fork and keeps any others. Pass it to [`run_stolen`](Self::run_stolen).
    pub(super) fn steal_fork_from(&self, victim: &Seat) -> Option<Fork> {
        let mut loot = Vec::new();
        let count = victim.forks.steal_batch(thiefs_share, &mut loot);
        let mut loot = loot.into_iter();
        let oldest = loot.next()?;
        self.desk.seat.private.steals.add(count);
        if count > 1 {
            loot.rev().for_each(|fork| self.desk.forks.push(fork));
            self.announce();
        }
        Some(oldest)
    }

    pub(super) fn run_stolen(&self, fork: Fork) {
        fork.run();
        self.run_own_forks();
    }

    pub(super) fn run_own_forks(&self) {
        while let Some(fork) = self.pop_fork() {
            fork.run();
        }
    }

    fn pop_fork(&self) -> Option<Fork> {
        let forks = &self.desk.forks;
        (!forks.is_empty()).then(|| forks.pop())?
    }

    /// Runs `block` off duty. If no spare can be had, it is not called.
    pub(crate) fn block<R>(&self, block: impl FnOnce() -> R) -> Result<R, NoSpare> {
        if self.role.get() != Role::OnDuty {
            return Ok(block());
        }
        self.pool.begin_blocking()?;
        self.role.set(Role::Blocked);
        let outcome = Panic::catch(block);
        self.role.set(Role::OnDuty);
        self.pool.end_blocking();
        Ok(outcome.unwrap_or_else(|panic| panic.resume()))
    }

    /// Takes the task that resolves `awaited` out of this worker's own deques.
    #[doc(alias = "tryRemoveAndExec")]
    fn take_awaited(&self, awaited: &Status) -> Option<Task> {
        if self.role.get() == Role::Guest || self.pool.has_reached(RunState::Stop) {
            return None;
        }
        let search = |reach| {
            let deques = [&self.desk.local, &self.desk.batch];
            (deques.into_iter().filter(|deque| !deque.is_empty()))
                .find_map(|deque| deque.remove(reach, |task| task.status() == Some(awaited)))
        };
        let nearby = (self.nesting.get() < MAX_NESTING).then(|| search(REACH));
        // A long search or a deep stack is better than a deadlock, but worse than a spare.
        let last_resort = || (!self.pool.can_spare_a_worker()).then(|| search(usize::MAX))?;
        nearby.flatten().or_else(last_resort)
    }
}

/// How core's waits reach the calling worker.
pub(super) struct Helping;

impl Helper for Helping {
    fn run_awaited(&self, awaited: &Status) {
        Worker::with_current(|worker| {
            if let Some(worker) = worker
                && let Some(task) = worker.take_awaited(awaited)
            {
                worker.nested(|| worker.run_task(task));
            }
        });
    }

    fn block(&self, wait: &mut dyn FnMut()) {
        if crate::managed_block(&mut *wait).is_err() {
            wait();
        }
    }
}
