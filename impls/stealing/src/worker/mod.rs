//! A thread that has a seat in a pool: one of its workers, or a guest that came to fork.
//!
//! **I1.** `CURRENT` is null, or points to a `Worker` further up this thread's stack.

mod help;
mod pace;
mod run;

use std::cell::Cell;
use std::ptr;
use std::sync::Arc;

use poollab_core::kit::{Engine, Refusal};
use poollab_core::sync::{thread, thread_local};
use poollab_core::{Panic, Reason, RunState, Task};

use crate::deque::Owner;
use crate::engine::{Desk, Shared};

#[cfg(not(any(poollab_loom, poollab_shuttle)))]
thread_local! {
    static CURRENT: Cell<*const Worker> = const { Cell::new(ptr::null()) };
}

// Loom's macro has no const form, and the other form costs every fork a test.
#[cfg(any(poollab_loom, poollab_shuttle))]
thread_local! {
    static CURRENT: Cell<*const Worker> = Cell::new(ptr::null());
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    /// Somebody else's thread. It runs forks and never tasks.
    Guest,
    OnDuty,
    /// A worker inside a managed block.
    Blocked,
}

pub(crate) struct Worker {
    pub(crate) pool: Arc<Shared>,
    pub(crate) desk: Desk,
    role: Cell<Role>,
    /// How many jobs this thread has taken on while it waits for another.
    nesting: Cell<u32>,
}

/// The body of a worker's thread.
pub(crate) fn main(pool: Arc<Shared>) {
    poollab_core::kit::set_helper(&help::Helping);
    let ran = Worker::seated(&pool, Role::OnDuty, |worker| {
        worker.interruptibly(|| run::Run::new(worker).until_retired());
    });
    // An interrupt was meant for a task, not for the hook.
    _ = thread::check_interrupt();
    pool.try_terminate_quietly();
    if let Err(panic) = ran {
        panic.resume();
    }
}

impl Worker {
    /// Lends the calling thread's worker, if it has a seat anywhere.
    #[inline(always)]
    pub(crate) fn with_current<R>(body: impl FnOnce(Option<&Self>) -> R) -> R {
        let current = CURRENT.try_with(Cell::get).unwrap_or(ptr::null());
        // SAFETY: I1, and the frame that owns it cannot end before `body` has.
        body(unsafe { current.as_ref() })
    }

    /// Runs `body` with a seat in `pool`: the caller's own, or else one that it takes as a guest.
    pub(crate) fn within<R>(pool: &Arc<Shared>, body: impl FnOnce(&Self) -> R) -> R {
        Self::with_current(|current| match current {
            Some(worker) if Arc::ptr_eq(&worker.pool, pool) => body(worker),
            _ => {
                pool.forget_failed_start();
                Self::seated(pool, Role::Guest, body).unwrap_or_else(|panic| panic.resume())
            }
        })
    }

    fn seated<R>(
        pool: &Arc<Shared>,
        role: Role,
        body: impl FnOnce(&Self) -> R,
    ) -> Result<R, Panic> {
        let worker = Self {
            pool: Arc::clone(pool),
            desk: pool.seats.take(pool.settings.fences),
            role: Cell::new(role),
            nesting: Cell::new(0),
        };
        let outer = CURRENT.with(|current| current.replace(&raw const worker));
        let outcome = Panic::catch(|| body(&worker));
        // A guest may have forked into a scope that some other pool is waiting for.
        worker.run_own_forks();
        CURRENT.with(|current| current.set(outer));
        pool.seats.give_back(worker.desk);
        outcome
    }

    /// Runs `body`, which must not unwind, where `shutdown_now` can interrupt it.
    fn interruptibly(&self, body: impl FnOnce()) {
        let threads = &self.desk.seat.private.threads;
        threads.lock().push(thread::current());
        self.interrupt_if_stopping();
        body();
        threads.lock().pop();
    }

    /// INTERRUPT-05: what starts after `shutdown_now` starts interrupted.
    #[inline]
    fn interrupt_if_stopping(&self) {
        // Not any later state: a guest may still fork in a pool that ended in good order.
        if self.pool.state() == RunState::Stop {
            thread::current().interrupt();
        }
    }

    #[inline]
    pub(crate) fn works_for(&self, pool: &Arc<Shared>) -> bool {
        Arc::ptr_eq(&self.pool, pool) && self.role.get() != Role::Guest
    }

    /// Takes a task from the task that is running. Only `shutdown_now` ends that.
    #[inline(always)]
    pub(crate) fn submit(&self, task: Task) -> Result<(), Refusal> {
        if self.pool.has_reached(RunState::Stop) {
            let reason = Reason::ShutDown;
            return Err(Refusal { task, reason });
        }
        self.desk.local.push(task);
        self.announce();
        // `shutdown_now` may have emptied this deque before the push, and nobody steals after it.
        // ORDERING: the light fence in `announce` pairs with the heavy one there.
        if self.pool.has_reached(RunState::Stop) {
            return self.take_back();
        }
        Ok(())
    }

    /// Refuses the task that was just pushed. Thieves take it last, so no other can come out.
    #[cold]
    fn take_back(&self) -> Result<(), Refusal> {
        let (task, reason) = (self.desk.local.pop(), Reason::ShutDown);
        task.map_or(Ok(()), |task| Err(Refusal { task, reason }))
    }

    /// Call it after pushing onto any of this thread's deques.
    #[inline]
    pub(crate) fn announce(&self) {
        if self.pool.is_anyone_hungry() {
            self.pool.signal();
        }
    }

    #[inline]
    fn run_task(&self, task: Task) {
        self.count_completed(self.pool.chassis.run_task(task));
    }

    /// Runs the newest task of one of this worker's deques, unless a thief gets there first.
    #[inline(always)]
    fn run_newest(&self, deque: &Owner<Task>) {
        if let Some(task) = deque.pop_in_place() {
            // SAFETY: it is this thread's, and leaves its slot before it can touch the deque.
            self.count_completed(unsafe { self.pool.chassis.run_task_in_place(task) });
        }
    }

    #[inline]
    fn count_completed(&self, outcome: Result<(), Panic>) {
        self.desk.seat.private.completed.add(1);
        if let Err(panic) = outcome {
            self.pool.chassis.report_uncaught(&panic);
        }
    }
}

/// How many of a victim's `len` entries a thief takes.
///
/// In a recursion the oldest alone is half of the work. Only a loop makes a deque long, and then
/// one heavy fence should pay for many entries.
fn thiefs_share(len: usize) -> usize {
    (len / 16).clamp(1, 1024)
}
