//! A worker's loop: its own tasks first, then the outside queue, then other threads' deques.

use std::ptr;

use poollab_core::sync::thread::{self, Thread};
use poollab_core::sync::{Deadline, WaitError};
use poollab_core::{RunState, Task};

use super::pace::Pace;
use super::{Worker, thiefs_share};
use crate::Order;
use crate::engine::{Duty, Seat, Shared};
use crate::fork::Fork;

/// One task in so many comes from outside if it can, or tasks that keep submitting would starve it.
const OUTSIDE_TURN: u64 = 1024;

/// After so many claims a worker checks on a neighbour, or a queue that never ran dry would leave
/// whatever is behind that neighbour's long task waiting.
const NEIGHBOUR_TURN: u32 = 16;

enum Found {
    Task(Task),
    Fork(Fork),
    /// Nothing, and no reason to wait.
    ShutDown,
}

pub(super) struct Run<'w> {
    worker: &'w Worker,
    pool: &'w Shared,
    thread: Thread,
    pace: Pace,
    claims: u32,
    /// A neighbour, and how many tasks it had completed at the last check.
    watched: Option<(&'w Seat, u64)>,
}

impl<'w> Run<'w> {
    pub(super) fn new(worker: &'w Worker) -> Self {
        Self {
            worker,
            pool: &worker.pool,
            thread: thread::current(),
            pace: Pace::new(worker.pool.outside.capacity()),
            claims: 0,
            watched: None,
        }
    }

    // ANCHOR: loop
    #[doc(alias = "runWorker")]
    pub(super) fn until_retired(mut self) {
        while self.step() == Duty::Stay {}
    }

    #[inline]
    fn step(&mut self) -> Duty {
        // INTERRUPT-06. The state is read afterwards, in case that was `shutdown_now`'s interrupt.
        self.thread.take_interrupt();
        if self.pool.has_reached(RunState::Stop) {
            return self.pool.retire();
        }
        if self.pool.has_surplus() {
            return self.worker.pool.step_down();
        }
        let Worker { desk, .. } = self.worker;
        let is_outsiders_turn =
            desk.seat.private.completed.get() % OUTSIDE_TURN == OUTSIDE_TURN - 1;
        if !desk.local.is_empty() && !is_outsiders_turn {
            self.run_local();
        } else if !desk.batch.is_empty() {
            self.worker.run_newest(&desk.batch);
        } else {
            return self.look_further();
        }
        Duty::Stay
    }

    #[inline(never)]
    fn look_further(&mut self) -> Duty {
        let rescued = self.rescue_neighbour();
        let found = match rescued.or_else(|| self.claim().map(Found::Task)) {
            Some(found) => Ok(found),
            // It was the outsiders' turn, and there are none.
            None if !self.worker.desk.local.is_empty() => {
                self.run_local();
                return Duty::Stay;
            }
            None => self.wait(),
        };
        if matches!(found, Ok(Found::Task(_) | Found::Fork(_))) {
            self.worker.pool.recruit_if_work_remains();
        }
        // An interrupt that reached an idle worker is not for its next task.
        self.thread.take_interrupt();
        self.worker.interrupt_if_stopping();
        match found {
            Ok(Found::Task(task)) => self.worker.run_task(task),
            Ok(Found::Fork(fork)) => self.worker.run_stolen(fork),
            Ok(Found::ShutDown) | Err(WaitError::TimedOut) => return self.pool.retire(),
            Err(WaitError::Interrupted) => {}
        }
        Duty::Stay
    }

    /// Searches, and then sleeps, until there is work or the keep-alive has passed.
    #[doc(alias = "awaitWork", alias = "scan")]
    fn wait(&mut self) -> Result<Found, WaitError> {
        let Worker { pool, desk, .. } = self.worker;
        let is_shut_down = || pool.has_reached(RunState::Shutdown);
        let find = || {
            if pool.has_reached(RunState::Stop) {
                return Some(Found::ShutDown);
            }
            let mut victims = pool.seats.around(&desk.seat);
            (self.claim().map(Found::Task))
                .or_else(|| victims.find_map(|victim| self.steal_from(victim)))
                .or_else(|| is_shut_down().then_some(Found::ShutDown))
        };
        let deadline = Deadline::after(pool.settings.keep_alive);
        let ready = || pool.has_work() || is_shut_down();
        pool.wait_among(&pool.idle, desk, deadline, find, ready)
    }
    // ANCHOR_END: loop

    #[inline(always)]
    fn run_local(&self) {
        let local = &self.worker.desk.local;
        if self.pool.settings.order == Order::Lifo {
            self.worker.run_newest(local);
        } else if let Some(task) = local.pop_oldest() {
            self.worker.run_task(task);
        }
    }

    /// Takes the oldest task of the outside queue, and with it a batch if the pace calls for one.
    fn claim(&mut self) -> Option<Task> {
        let Shared {
            outside, chassis, ..
        } = self.pool;
        let (first, count) = match self.pace.next_claim(outside) {
            1 => (outside.try_pop()?, 1),
            _ if !outside.has_ready() => return None,
            limit => self.fetch(|tasks| outside.try_pop_batch(limit, |task| tasks.push(task)))?,
        };
        if count == 1 {
            chassis.room_made();
        } else {
            chassis.much_room_made();
        }
        self.pace.record(count, outside);
        self.claims += 1;
        Some(first)
    }

    fn steal_from(&self, victim: &Seat) -> Option<Found> {
        if let Some(fork) = self.worker.steal_fork_from(victim) {
            return Some(Found::Fork(fork));
        }
        if victim.queued() == 0 {
            return None;
        }
        let half = |len: usize| len.div_ceil(2);
        let (first, count) = self.fetch(|tasks| match victim.batch.steal_batch(half, tasks) {
            0 => victim.local.steal_batch(thiefs_share, tasks),
            count => {
                tasks.reverse();
                count
            }
        })?;
        self.worker.desk.seat.private.steals.add(count);
        Some(Found::Task(first))
    }

    /// Has `take` gather tasks, oldest first. Returns the first and their number, and leaves the
    /// rest where both thieves and `shutdown_now` find them.
    fn fetch(&self, take: impl FnOnce(&mut Vec<Task>) -> usize) -> Option<(Task, usize)> {
        let desk = &self.worker.desk;
        let mut in_transit = desk.seat.private.in_transit.lock();
        // SAFE-13: `shutdown_now` may have emptied this seat already.
        if self.pool.has_reached(RunState::Stop) {
            return None;
        }
        let count = take(&mut in_transit);
        let mut tasks = in_transit.drain(..);
        let first = tasks.next()?;
        tasks.rev().for_each(|task| desk.batch.push(task));
        drop(in_transit);
        if count > 1 {
            self.worker.announce();
        }
        Some((first, count))
    }

    /// Now and then, steals from a neighbour that has completed nothing since the last time.
    fn rescue_neighbour(&mut self) -> Option<Found> {
        if self.claims < NEIGHBOUR_TURN {
            return None;
        }
        self.claims = 0;
        let own = &*self.worker.desk.seat;
        let completed = |seat: &Seat| seat.private.completed.get();
        let (neighbour, before) = self.watched.unwrap_or((own, u64::MAX));
        if completed(neighbour) == before
            && let Some(found) = self.steal_from(neighbour)
        {
            return Some(found);
        }
        let mut others = self.pool.seats.around(neighbour);
        let next = others
            .find(|&seat| !ptr::eq(seat, own))
            .unwrap_or(neighbour);
        self.watched = (!ptr::eq(next, own)).then(|| (next, completed(next)));
        None
    }
}
