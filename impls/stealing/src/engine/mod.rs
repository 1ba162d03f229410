//! What a pool's threads share: the outside queue, the seats and the run state.

mod roster;
mod seats;
mod signal;

use std::sync::Arc;
use std::time::Duration;

use crossbeam_utils::CachePadded;
use poollab_core::kit::{Census, Chassis, Engine, Idle, Refusal, Ring, Ticket};
use poollab_core::sync::atomic::AtomicIsize;
use poollab_core::sync::thread::Thread;
use poollab_core::sync::{
    Deadline, Mutex, VolatileBool, VolatileI32, VolatileU8, WaitError, WaitList,
};
use poollab_core::{Capacity, Limits, Panic, Reason, RunState, Task};
pub(crate) use roster::Duty;
use roster::Roster;
use seats::Seats;
pub(crate) use seats::{Desk, Seat};

use crate::Order;
use crate::deque::Fences;
use crate::worker::Worker;

/// What the builder settled.
pub(crate) struct Settings {
    pub(crate) parallelism: usize,
    pub(crate) max_threads: usize,
    pub(crate) keep_alive: Duration,
    pub(crate) order: Order,
    pub(crate) fences: Fences,
}

pub(crate) struct Shared {
    pub(crate) settings: Settings,
    pub(crate) chassis: Chassis,
    /// Tasks from threads that are not this pool's workers.
    pub(crate) outside: Ring<Task>,
    pub(crate) seats: Seats,
    /// Workers with nothing to do. They take anything.
    pub(crate) idle: Idle,
    /// Threads that wait for a stolen fork. They take only forks.
    pub(crate) joiners: Idle,
    /// Vacancies, idle workers and joiners together: all that a fork has to read.
    hungry: CachePadded<AtomicIsize>,
    /// The parallelism less the workers on duty. It is written under the roster's lock.
    vacancies: VolatileI32,
    /// Whether the last thread failed to start. Forks are too many to try again at each.
    start_failed: VolatileBool,
    /// A [`RunState`]. It is written under the roster's lock.
    state: VolatileU8,
    roster: Mutex<Roster>,
    terminated: WaitList,
}

impl Shared {
    pub(crate) fn new(settings: Settings, outside: Ring<Task>, chassis: Chassis) -> Self {
        Self {
            hungry: AtomicIsize::new(settings.parallelism.cast_signed()).into(),
            vacancies: VolatileI32::new(settings.parallelism as i32),
            settings,
            chassis,
            outside,
            seats: Seats::default(),
            idle: Idle::new(),
            joiners: Idle::new(),
            start_failed: VolatileBool::new(false),
            state: VolatileU8::new(RunState::Running as u8),
            roster: Mutex::default(),
            terminated: WaitList::new(),
        }
    }

    #[inline]
    pub(crate) fn has_reached(&self, state: RunState) -> bool {
        self.state.load() >= state as u8
    }

    pub(crate) fn steals(&self) -> u64 {
        self.seats
            .iter()
            .map(|seat| seat.private.steals.get())
            .sum()
    }

    // ANCHOR: outside
    #[inline(always)]
    fn execute_from_outside(self: &Arc<Self>, task: Task) -> Result<(), Refusal> {
        let refuse = |task, reason| Refusal { task, reason };
        if self.has_reached(RunState::Shutdown) {
            return Err(refuse(task, Reason::ShutDown));
        }
        let pushed = self.outside.push(task);
        let ticket = pushed.map_err(|task| refuse(task, Reason::Saturated))?;
        // ADMIT-08: the pool may have terminated between the look above and the push.
        if self.has_reached(RunState::Shutdown) {
            return self.take_back(ticket);
        }
        if !self.idle.notify() && self.has_vacancy() {
            return self.recruit_for(ticket);
        }
        Ok(())
    }
    // ANCHOR_END: outside

    #[cold]
    fn take_back(self: &Arc<Self>, ticket: Ticket) -> Result<(), Refusal> {
        let task = self.outside.remove(ticket);
        // While it was being written, this task hid those behind it from the workers.
        self.pass_on();
        self.try_terminate_quietly();
        let reason = Reason::ShutDown;
        task.map_or(Ok(()), |task| Err(Refusal { task, reason }))
    }

    /// Empties every queue of tasks, oldest first as far as that is known. Forks stay.
    fn take_unstarted(&self) -> Vec<Task> {
        let mut tasks = Vec::new();
        for seat in self.seats.iter() {
            let _settled = seat.private.in_transit.lock();
            let start = tasks.len();
            seat.batch.steal_batch(|all| all, &mut tasks);
            tasks[start..].reverse();
            seat.local.steal_batch(|all| all, &mut tasks);
        }
        // The queue's are the many, so it is their vector that is kept.
        let mut unstarted = self.outside.drain();
        unstarted.splice(..0, tasks);
        unstarted
    }

    /// Moves the state forward, and has every waiting worker look at it.
    fn advance_to(&self, target: RunState, roster: &Roster) {
        if !self.has_reached(target) {
            self.state.store(target as u8);
        }
        self.idle.notify_all();
        roster.reserve.iter().for_each(Thread::unpark);
    }

    /// Terminates the pool if it is shut down and nothing is left. `Err` is the hook's panic.
    fn try_terminate(&self) -> Result<(), Panic> {
        let roster = self.roster.lock();
        let is_drained = match self.state() {
            RunState::Shutdown => self.outside.is_empty(),
            state => state == RunState::Stop,
        };
        if !is_drained || roster.workers > 0 {
            return Ok(());
        }
        self.state.store(RunState::Tidying as u8);
        drop(roster);
        let hook = self.chassis.run_terminated_hook(|| self.stats());
        self.state.store(RunState::Terminated as u8);
        self.terminated.notify_all();
        hook
    }

    /// For a caller that holds a task or has a fork out, and so must not unwind.
    pub(crate) fn try_terminate_quietly(&self) {
        if let Err(panic) = self.try_terminate() {
            self.chassis.report_uncaught(&panic);
        }
    }
}

impl Engine for Shared {
    #[inline]
    fn chassis(&self) -> &Chassis {
        &self.chassis
    }

    /// Everything from the user's call to the slot is inlined, so that a closure is written
    /// straight there. Copying a task that was written a moment ago stalls the processor.
    #[inline(always)]
    fn execute(self: &Arc<Self>, task: Task) -> Result<(), Refusal> {
        Worker::with_current(
            #[inline(always)]
            |caller| match caller {
                Some(worker) if worker.works_for(self) => worker.submit(task),
                _ => self.execute_from_outside(task),
            },
        )
    }

    fn take_oldest(self: &Arc<Self>) -> Option<Task> {
        // Under the lock, so that no shutdown counts on the task that this takes.
        let _roster = self.roster.lock();
        if self.has_reached(RunState::Shutdown) {
            return None;
        }
        self.outside.pop()
    }

    fn shutdown(self: &Arc<Self>) {
        self.advance_to(RunState::Shutdown, &self.roster.lock());
        if let Err(panic) = self.try_terminate() {
            self.chassis.raise(panic);
        }
    }

    fn shutdown_now(self: &Arc<Self>) -> Vec<Task> {
        let roster = self.roster.lock();
        self.advance_to(RunState::Stop, &roster);
        // ORDERING: either this sees a worker's push, or `submit` sees the state.
        self.settings.fences.heavy();
        let unstarted = self.take_unstarted();
        for seat in self.seats.iter() {
            let threads = seat.private.threads.lock();
            threads.iter().for_each(Thread::interrupt);
        }
        drop(roster);
        if let Err(panic) = self.try_terminate() {
            self.chassis.raise(panic);
        }
        unstarted
    }

    fn await_termination(&self, deadline: Deadline) -> Result<(), WaitError> {
        let is_over = || self.has_reached(RunState::Terminated).then_some(());
        self.terminated.wait_for(deadline, is_over)
    }

    fn state(&self) -> RunState {
        RunState::ALL[usize::from(self.state.load())]
    }

    fn limits(&self) -> Limits {
        Limits {
            core: None,
            max: self.settings.parallelism,
            queue: Capacity::Bounded(self.outside.capacity()),
        }
    }

    fn census(&self) -> Census {
        let roster = self.roster.lock();
        let pool_size = roster.workers - roster.unconfirmed;
        let seats = || self.seats.iter();
        Census {
            state: self.state(),
            pool_size,
            active: pool_size.saturating_sub(roster.reserve.len() + self.idle.count()),
            largest: roster.largest,
            queued: self.outside.len() + seats().map(Seat::queued).sum::<usize>(),
            completed: seats().map(|seat| seat.private.completed.get()).sum(),
        }
    }
}
