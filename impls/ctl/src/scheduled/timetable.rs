//! The delay queue and the policies: the part of a scheduled pool that its tasks and handles hold.
//!
//! A task's status records its slot in the queue, so cancelling finds it without a search. Slots
//! are read and written under the queue's lock, and checked, since a slot is used again.

use std::sync::{Arc, Weak};
use std::time::Duration;

use poollab_core::kit::Engine;
use poollab_core::sync::{Clock, Instant, VolatileBool};
use poollab_core::{Capacity, HandleState, Panic, RunState, Status, Task};

use super::Series;
use crate::executor::ThreadPoolExecutor;
use crate::queue::{BlockingQueue, DelayQueue, Room, Ticket};

pub(super) struct Timetable {
    pub(super) queue: Arc<DelayQueue<Task>>,
    pub(super) clock: Clock,
    /// Weak, so that a handle does not keep a dropped pool's hooks alive (SAFE-05).
    pub(super) executor: Weak<ThreadPoolExecutor>,
    pub(super) keeps_delayed: VolatileBool,
    pub(super) keeps_periodic: VolatileBool,
    pub(super) removes_on_cancel: bool,
}

impl Timetable {
    #[inline]
    pub(super) fn now(&self) -> Instant {
        self.clock.now()
    }

    /// Queues a task for when it is due. One that is not a timer is due now.
    #[inline]
    pub(super) fn enter(&self, task: Task, room: Room) -> Result<Ticket, Task> {
        let due = task.due().unwrap_or_else(|| self.now());
        let mut is_cancelled = false;
        let ticket = self.queue.offer_at(task, due, room, |task, slot| {
            if let Some(status) = task.status() {
                status.set_queue_slot(slot as u32);
                is_cancelled = status.state() == HandleState::Cancelled;
            }
        })?;
        // Whoever cancelled it looked too early, as when a series is cancelled between two runs.
        if is_cancelled
            && self.removes_cancelled()
            && let Some(executor) = self.executor.upgrade()
        {
            executor
                .remove(ticket)
                .into_iter()
                .for_each(|task| cancel(&executor, task));
        }
        Ok(ticket)
    }

    /// Java's `canRunInCurrentRunState`.
    pub(super) fn allows(&self, task: &Task, state: RunState, now: Instant) -> bool {
        if task.downcast_ref::<Series>().is_some() {
            return self.allows_series(state);
        }
        self.keeps_delayed.load() || task.due().is_none_or(|due| due <= now)
    }

    pub(super) fn allows_series(&self, state: RunState) -> bool {
        state == RunState::Running || (state == RunState::Shutdown && self.keeps_periodic.load())
    }

    // ANCHOR: re_execute_periodic
    pub(super) fn re_execute_periodic(&self, executor: &Arc<ThreadPoolExecutor>, series: Task) {
        let series = executor.chassis().wrap(series);
        let Ok(ticket) = self.enter(series, Room::Reserved) else {
            unreachable!("its room is reserved");
        };
        // GUARD-26: a shutdown during the run could not cancel it, because it was not in the queue.
        if !self.allows_series(executor.state()) {
            if let Some(series) = self.queue.remove(ticket) {
                cancel(executor, series);
            }
            executor.try_terminate();
        } else if let Err(refusal) = executor.ensure_prestart(ticket) {
            executor.chassis().abandon([refusal.task]);
        }
    }
    // ANCHOR_END: re_execute_periodic

    /// Whether a cancelled task leaves the queue now. None may hold up a pool that is shut down.
    #[inline]
    fn removes_cancelled(&self) -> bool {
        let is_shut_down = |executor: Arc<ThreadPoolExecutor>| executor.state().is_shutdown();
        self.removes_on_cancel || self.executor.upgrade().is_some_and(is_shut_down)
    }

    /// SAFE-12: takes the task of a handle that has just been cancelled out of the queue.
    #[inline]
    pub(super) fn remove_cancelled(&self, status: &Status) {
        if !self.removes_cancelled() {
            return;
        }
        let is_its_task = |task: &Task| task.status() == Some(status);
        let Some((task, left)) = self.queue.remove_from(slot_of(status), is_its_task) else {
            return;
        };
        // Only an empty queue ends a pool, and only a bounded one blocks a submitter.
        if (left == 0 || self.queue.capacity() != Capacity::Unbounded)
            && let Some(executor) = self.executor.upgrade()
        {
            executor.chassis().room_made();
            executor.try_terminate();
        }
        drop(task);
    }

    /// How long until the task of `status` is due, if it is in the queue.
    pub(super) fn delay_of(&self, status: &Status) -> Option<Duration> {
        let its_due = |task: &Task| task.due().filter(|_| task.status() == Some(status));
        let due = self.queue.look_in(slot_of(status), its_due)?;
        Some(due.since(self.now()))
    }
}

fn slot_of(status: &Status) -> impl FnOnce() -> usize {
    || status.queue_slot() as usize
}

/// Cancels a task on the pool's behalf. A panic in its destructor must not stop the caller.
pub(super) fn cancel(executor: &ThreadPoolExecutor, task: Task) {
    if let Err(panic) = Panic::catch(|| task.cancel()) {
        executor.chassis().report_uncaught(&panic);
    }
}
