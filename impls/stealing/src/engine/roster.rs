//! Which threads the pool has, and how many of them may take work.
//!
//! ```text
//!                ┌──► blocked ──┐
//!   started ──► on duty ◄───────┘
//!                │  ▲ │
//!                │  │ └──► gone     idle for the keep-alive, or shut down
//!                ▼  │       ▲
//!               reserve ────┘
//! ```
//!
//! The pool aims at `parallelism` workers on duty. A worker that blocks leaves a vacancy, which a
//! spare fills if there is work. When it comes back there is a surplus, and the first worker to
//! finish a task joins the reserve, to be the next spare.

use std::io;
use std::sync::Arc;

use poollab_core::kit::{Refusal, Ticket};
use poollab_core::sync::Deadline;
use poollab_core::sync::thread::{self, Thread};
use poollab_core::{Reason, RunState, Task};

use super::Shared;
use crate::{NoSpare, worker};

#[derive(Default)]
pub(super) struct Roster {
    /// Threads in any of the states above.
    pub(super) workers: usize,
    /// Those of them that the thread factory has yet to agree to.
    pub(super) unconfirmed: usize,
    pub(super) largest: usize,
    pub(super) reserve: Vec<Thread>,
    blocked: usize,
}

/// What a worker does next.
#[derive(Clone, Copy, PartialEq)]
#[must_use]
pub(crate) enum Duty {
    Stay,
    /// It is off the roster already.
    Leave,
}

impl Shared {
    #[inline]
    pub(super) fn has_vacancy(&self) -> bool {
        self.vacancies.load() > 0
    }

    #[inline]
    pub(crate) fn has_surplus(&self) -> bool {
        self.vacancies.load() < 0
    }

    /// It takes the roster to show that the caller holds the lock.
    fn add_vacancies(&self, _: &mut Roster, change: i8) {
        self.vacancies.fetch_add(change.into());
        self.add_hunger(change.into());
    }

    /// Lets the next fork ask for a thread, even if the last failed to start.
    pub(crate) fn forget_failed_start(&self) {
        if self.start_failed.load() {
            self.start_failed.store(false);
        }
    }

    /// Fills a vacancy, if there still is one. It never unwinds.
    pub(super) fn recruit(self: &Arc<Self>) {
        if self.try_recruit().is_err() {
            self.give_up_on_recruit(None);
        }
    }

    /// [`recruit`](Self::recruit), and refuses the task with `ticket` if nobody is left to run it.
    #[cold]
    pub(super) fn recruit_for(self: &Arc<Self>, ticket: Ticket) -> Result<(), Refusal> {
        self.try_recruit().or_else(|cause| {
            let reason = Reason::NoThread(cause);
            let task = self.give_up_on_recruit(Some(ticket));
            task.map_or(Ok(()), |task| Err(Refusal { task, reason }))
        })
    }

    /// After an error the thread is still on the roster: call `give_up_on_recruit`.
    fn try_recruit(self: &Arc<Self>) -> io::Result<()> {
        if self.has_reached(RunState::Stop) || !self.reserve_place() {
            return Ok(());
        }
        let agreed = self.chassis.new_thread();
        let mut roster = self.roster.lock();
        let thread = agreed?;
        roster.unconfirmed -= 1;
        roster.largest = roster.largest.max(roster.workers - roster.unconfirmed);
        drop(roster);
        self.forget_failed_start();
        let started = thread.start(Arc::clone(self), worker::main);
        started.map_err(|(_, cause)| {
            self.roster.lock().unconfirmed += 1;
            cause
        })
    }

    /// Fills a vacancy from the reserve, or else says whether to start a thread for it.
    fn reserve_place(&self) -> bool {
        let mut roster = self.roster.lock();
        if !self.has_vacancy() || self.has_reached(RunState::Stop) || self.recall(&mut roster) {
            return false;
        }
        let may_start = roster.workers < self.settings.max_threads;
        if may_start {
            roster.workers += 1;
            roster.unconfirmed += 1;
            self.add_vacancies(&mut roster, -1);
        }
        may_start
    }

    /// Puts a worker from the reserve on duty, and says whether there was one.
    fn recall(&self, roster: &mut Roster) -> bool {
        let Some(spare) = roster.reserve.pop() else {
            return false;
        };
        self.add_vacancies(roster, -1);
        spare.unpark();
        true
    }

    /// SAFE-03: with no worker left, returns the task with `ticket` and abandons the others.
    fn give_up_on_recruit(&self, ticket: Option<Ticket>) -> Option<Task> {
        self.start_failed.store(true);
        let mut roster = self.roster.lock();
        roster.workers -= 1;
        roster.unconfirmed -= 1;
        self.add_vacancies(&mut roster, 1);
        if roster.workers > 0 {
            if self.has_vacancy() {
                // A worker may have stepped down for the thread that never came.
                self.recall(&mut roster);
            }
            return None;
        }
        let own = ticket.and_then(|ticket| self.outside.remove(ticket));
        let stranded = self.take_unstarted();
        drop(roster);
        self.chassis.abandon(stranded);
        self.chassis.start_failed();
        self.try_terminate_quietly();
        own
    }

    // ANCHOR: retire
    /// Takes an idle worker off the roster, unless work has come.
    pub(crate) fn retire(&self) -> Duty {
        let mut roster = self.roster.lock();
        self.add_vacancies(&mut roster, 1);
        if !self.has_reached(RunState::Stop) {
            // GUARD-25: whoever brought work before that saw no vacancy, and counts on this worker.
            self.settings.fences.heavy();
            if self.has_work() {
                self.add_vacancies(&mut roster, -1);
                return Duty::Stay;
            }
        }
        roster.workers -= 1;
        Duty::Leave
    }
    // ANCHOR_END: retire

    /// Keeps a surplus worker in reserve until it is recalled or no longer worth keeping.
    #[cold]
    pub(crate) fn step_down(self: &Arc<Self>) -> Duty {
        let caller = thread::current();
        let mut roster = self.roster.lock();
        if !self.has_surplus() || self.has_reached(RunState::Stop) {
            return Duty::Stay;
        }
        roster.reserve.push(caller.clone());
        self.add_vacancies(&mut roster, 1);
        drop(roster);
        self.hand_over();
        let deadline = Deadline::after(self.settings.keep_alive);
        loop {
            let mut roster = self.roster.lock();
            let Some(place) = roster.reserve.iter().rposition(|spare| *spare == caller) else {
                return Duty::Stay;
            };
            if deadline.has_passed() || self.has_reached(RunState::Shutdown) {
                roster.reserve.remove(place);
                // A vacancy may be waiting for this very worker. `retire` knows how to tell.
                if self.has_vacancy() {
                    self.add_vacancies(&mut roster, -1);
                    drop(roster);
                    return self.retire();
                }
                roster.workers -= 1;
                return Duty::Leave;
            }
            drop(roster);
            thread::park_until(deadline);
        }
    }

    /// For a worker that has just gone off duty: makes sure that any work is somebody else's.
    fn hand_over(self: &Arc<Self>) {
        self.settings.fences.heavy();
        self.pass_on();
    }

    /// Whether one more worker could block and still leave a thread to run tasks.
    pub(crate) fn can_spare_a_worker(&self) -> bool {
        self.roster.lock().blocked + 1 < self.settings.max_threads
    }

    // ANCHOR: block
    /// Takes a worker off duty until [`end_blocking`](Self::end_blocking).
    pub(crate) fn begin_blocking(self: &Arc<Self>) -> Result<(), NoSpare> {
        let mut roster = self.roster.lock();
        if roster.blocked + 1 >= self.settings.max_threads {
            return Err(NoSpare::AtLimit(self.settings.max_threads));
        }
        roster.blocked += 1;
        self.add_vacancies(&mut roster, 1);
        drop(roster);
        self.forget_failed_start();
        self.hand_over();
        let roster = self.roster.lock();
        if roster.blocked == roster.workers && self.start_failed.load() {
            drop(roster);
            self.end_blocking();
            return Err(NoSpare::NoThread);
        }
        Ok(())
    }

    pub(crate) fn end_blocking(&self) {
        let mut roster = self.roster.lock();
        roster.blocked -= 1;
        self.add_vacancies(&mut roster, -1);
    }
    // ANCHOR_END: block
}
