//! [`Growth::ThreadsFirst`], which Java lacks: grow up to max before letting a task wait.
//!
//! The rule is that below max the pool has a worker for each task that is running or queued.
//! `execute` tries to keep it. But a task on its way from the queue to a worker is in neither
//! count, so everyone who raises a count, or lowers the number of workers, checks the rule again.
//!
//! Under [`Growth::QueueFirst`] nothing here is counted, and each call is one untaken branch.

use std::sync::Arc;

use crossbeam_utils::CachePadded;
use poollab_core::Growth;
use poollab_core::sync::VolatileUsize;

use super::{Bound, ThreadPoolExecutor};
use crate::word::Ctl;

/// How many tasks are in workers' hands, if the pool needs to know.
pub(super) struct Demand(Option<Box<CachePadded<VolatileUsize>>>);

impl Demand {
    pub(super) fn new(growth: Growth) -> Self {
        Self((growth == Growth::ThreadsFirst).then(Box::default))
    }

    #[inline]
    pub(super) fn add(&self, tasks: usize) {
        if let Some(in_hand) = &self.0 {
            in_hand.fetch_add(tasks);
        }
    }

    #[inline]
    pub(super) fn subtract(&self, tasks: usize) {
        if let Some(in_hand) = &self.0 {
            in_hand.fetch_sub(tasks);
        }
    }
}

impl ThreadPoolExecutor {
    /// Tasks that are running or queued, or `None` under [`Growth::QueueFirst`].
    #[inline]
    fn unfinished(&self) -> Option<usize> {
        let in_hand = self.demand.0.as_ref()?.load();
        Some(in_hand + self.work_queue.len())
    }

    /// The bound under which a new task gets a new worker without trying the queue, if it does.
    #[inline]
    pub(super) fn room_before_queueing(&self, ctl: Ctl) -> Option<Bound> {
        if ctl.workers() < self.sizes.core() {
            return Some(Bound::Core);
        }
        let none_is_idle = self.unfinished()? >= ctl.workers();
        none_is_idle.then_some(Bound::Max)
    }

    pub(super) fn workers_in_demand(&self) -> usize {
        self.unfinished().unwrap_or(0)
    }

    #[inline]
    pub(super) fn note_taken_from_queue(self: &Arc<Self>) {
        self.demand.add(1);
        self.grow_if_outnumbered();
    }

    /// Adds one worker. It checks again when it takes a task, so the pool grows as far as it must.
    #[inline]
    pub(super) fn grow_if_outnumbered(self: &Arc<Self>) {
        if let Some(unfinished) = self.unfinished()
            && unfinished > self.ctl.get().workers()
        {
            _ = self.add_idle_worker(Bound::Max);
        }
    }
}
