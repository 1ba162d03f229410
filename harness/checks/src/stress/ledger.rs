//! The books of one round.
//!
//! They use `std`'s atomics and locks, which shuttle does not see, so they add no schedules. No
//! lock is held across a call of the facade. A fault is written down rather than raised, because a
//! pool would catch the panic.

use std::cell::Cell;
use std::sync::atomic::{AtomicBool, AtomicU8, AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock};
use std::{mem, panic};

use poollab_core::sync::{thread, thread_local};
use poollab_core::{Admission, RunState, Stats, Task};

use super::{Fate, Tally};

thread_local! {
    /// Whether the tasks that this thread is dropping are ones that the pool gave back.
    #[allow(clippy::missing_const_for_thread_local, reason = "the checkers' macros have no const form")]
    static IS_RETURNING: Cell<bool> = Cell::new(false);
}

type LastCheck = Box<dyn FnOnce(&Ledger) + Send>;

#[derive(Default)]
pub(super) struct Ledger {
    entries: Mutex<Vec<Arc<Entry>>>,
    last_checks: Mutex<Vec<LastCheck>>,
    fault: OnceLock<String>,
    /// Captures and results that have not been dropped.
    live_captures: AtomicUsize,
    live_values: AtomicUsize,
    /// Tasks that workers are inside, and the most that any size so far has allowed.
    running: AtomicUsize,
    ceiling: AtomicUsize,
    /// Errors from `execute`. Those from `try_execute` are not the pool's to count.
    rejections: AtomicU64,
    latest_state: AtomicU8,
    terminations: AtomicUsize,
    /// Set before `shutdown_now` is called.
    pub(super) is_stopping: Flag,
    /// Set after either shutdown has returned.
    pub(super) is_shut_down: Flag,
}

#[derive(Default)]
pub(super) struct Flag(AtomicBool);

impl Flag {
    pub(super) fn set(&self) {
        self.0.store(true, Relaxed);
    }

    pub(super) fn get(&self) -> bool {
        self.0.load(Relaxed)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Role {
    #[default]
    Task,
    /// It may run any number of times, and still be returned or dropped.
    Series,
    /// A fork or a callback. Whether it must run is for its workload to check.
    Part,
}

/// What is known of one task.
#[derive(Default)]
pub(super) struct Entry {
    role: Role,
    submitter: usize,
    runs: AtomicUsize,
    drops: AtomicUsize,
    fates: Mutex<Vec<Fate>>,
    /// Set once a cancellation has succeeded.
    pub(super) is_cancelled: Flag,
    /// Set before anyone aims an interrupt at the task. Its forks share it.
    pub(super) is_target: Arc<Flag>,
}

impl Entry {
    pub(super) fn runs(&self) -> usize {
        self.runs.load(Relaxed)
    }

    pub(super) fn is_dropped(&self) -> bool {
        self.drops.load(Relaxed) > 0
    }

    fn meets(&self, fate: Fate) {
        self.fates.lock().unwrap().push(fate);
    }

    fn fate(&self) -> Result<Fate, String> {
        let (role, runs, drops) = (self.role, self.runs(), self.drops.load(Relaxed));
        if drops != 1 {
            return Err(format!("a task's captures were dropped {drops} times"));
        }
        match (&self.fates.lock().unwrap()[..], runs) {
            ([Fate::RanOnCaller], 1) => Ok(Fate::RanOnCaller),
            (&[fate], 0) if fate != Fate::RanOnCaller => Ok(fate),
            ([], 0) if self.is_cancelled.get() => Ok(Fate::Cancelled),
            ([], 0) if role == Role::Part => Ok(Fate::Skipped),
            ([], 0) => Ok(Fate::Dropped),
            ([], 1) => Ok(Fate::Ran),
            ([] | [Fate::Returned], _) if role == Role::Series => Ok(Fate::Ran),
            (fates, _) => Err(format!("a task ran {runs} times, and was also {fates:?}")),
        }
    }
}

/// What a task's closure holds, so that the ledger sees it run and sees it dropped.
pub(super) struct Capture {
    pub(super) entry: Arc<Entry>,
    pub(super) ledger: Arc<Ledger>,
}

impl Capture {
    /// A fork of this task.
    pub(super) fn part(&self) -> Self {
        let is_target = Arc::clone(&self.entry.is_target);
        self.ledger.open(Entry {
            role: Role::Part,
            is_target,
            ..Entry::default()
        })
    }

    /// Notes a run, and checks its surroundings before and after `body`, which must not unwind.
    pub(super) fn run<R>(&self, body: impl FnOnce() -> R) -> R {
        let Self { entry, ledger } = self;
        entry.runs.fetch_add(1, Relaxed);
        let on_worker = entry.role != Role::Part && entry.submitter != thread::current().id();
        if on_worker {
            let running = ledger.running.fetch_add(1, Relaxed) + 1;
            ledger.check(
                running <= ledger.ceiling.load(Relaxed),
                "more tasks ran at once than max",
            );
        }
        self.check_interrupt();
        let result = body();
        self.check_interrupt();
        if on_worker {
            ledger.running.fetch_sub(1, Relaxed);
        }
        result
    }

    fn check_interrupt(&self) {
        let is_meant = || self.entry.is_target.get() || self.ledger.is_stopping.get();
        let is_stray = thread::is_interrupted() && !is_meant();
        self.ledger.check(
            !is_stray,
            "an interrupt reached a task that it was not meant for",
        );
    }
}

impl Drop for Capture {
    fn drop(&mut self) {
        if self.entry.role != Role::Part && IS_RETURNING.with(Cell::get) {
            self.entry.meets(Fate::Returned);
        }
        self.entry.drops.fetch_add(1, Relaxed);
        self.ledger.live_captures.fetch_sub(1, Relaxed);
    }
}

/// A task's result. The ledger sees it dropped.
pub(super) struct Value(pub(super) u64, Arc<Ledger>);

impl Drop for Value {
    fn drop(&mut self) {
        self.1.live_values.fetch_sub(1, Relaxed);
    }
}

impl Ledger {
    /// Writes down `fault` unless the invariant `holds`. The first one is kept.
    pub(super) fn check(&self, holds: bool, fault: impl ToString) {
        if !holds {
            self.fault.get_or_init(|| fault.to_string());
        }
    }

    pub(super) fn first_fault(&self) -> Result<(), String> {
        self.fault.get().cloned().map_or(Ok(()), Err)
    }

    /// Has `check` called when the round is over.
    pub(super) fn at_the_end(&self, check: impl FnOnce(&Self) + Send + 'static) {
        self.last_checks.lock().unwrap().push(Box::new(check));
    }

    /// Opens an entry for a task that the calling thread is about to submit.
    pub(super) fn enter(self: &Arc<Self>, role: Role) -> (Capture, Arc<Entry>) {
        let submitter = thread::current().id();
        let capture = self.open(Entry {
            role,
            submitter,
            ..Entry::default()
        });
        let entry = Arc::clone(&capture.entry);
        (capture, entry)
    }

    fn open(self: &Arc<Self>, entry: Entry) -> Capture {
        let entry = Arc::new(entry);
        self.entries.lock().unwrap().push(Arc::clone(&entry));
        self.live_captures.fetch_add(1, Relaxed);
        Capture {
            entry,
            ledger: Arc::clone(self),
        }
    }

    pub(super) fn value(self: &Arc<Self>, number: u64) -> Value {
        self.live_values.fetch_add(1, Relaxed);
        Value(number, Arc::clone(self))
    }

    /// Notes what `execute` said. `None` is an error.
    pub(super) fn admitted(&self, entry: &Entry, admission: Option<Admission>) {
        match admission {
            Some(Admission::Accepted) => {}
            Some(Admission::RanOnCaller) => entry.meets(Fate::RanOnCaller),
            Some(Admission::Discarded) => entry.meets(Fate::Discarded),
            None => {
                self.rejections.fetch_add(1, Relaxed);
                self.refused(entry);
            }
        }
    }

    /// Notes an error from `try_execute`.
    pub(super) fn refused(&self, entry: &Entry) {
        entry.meets(Fate::Refused);
    }

    /// Drops tasks that the pool gave back.
    pub(super) fn returned(&self, tasks: impl IntoIterator<Item = Task>) {
        IS_RETURNING.with(|is_returning| is_returning.set(true));
        tasks.into_iter().for_each(drop);
        IS_RETURNING.with(|is_returning| is_returning.set(false));
    }

    /// Call it before the pool may have this many workers.
    pub(super) fn allow_workers(&self, workers: usize) {
        self.ceiling.fetch_max(workers, Relaxed);
    }

    /// Checks a reading of the state against every reading that ended before it began.
    pub(super) fn observe(&self, read: impl FnOnce() -> RunState) -> RunState {
        let earlier = RunState::ALL[usize::from(self.latest_state.load(Relaxed))];
        let state = read();
        self.check(
            state >= earlier,
            format_args!("the state went from {earlier} back to {state}"),
        );
        self.latest_state.fetch_max(state as u8, Relaxed);
        state
    }

    /// The pool's `terminated` hook.
    pub(super) fn terminated(&self) {
        let earlier = self.terminations.fetch_add(1, Relaxed);
        self.check(earlier == 0, "the terminated hook ran twice");
        self.check(
            self.running.load(Relaxed) == 0,
            "the pool terminated while a task ran",
        );
    }

    pub(super) fn all_tasks_are_gone(&self) -> bool {
        self.live_captures.load(Relaxed) == 0
    }

    /// Closes the books of a pool that has ended with `stats`.
    pub(super) fn audit(&self, stats: &Stats, may_abandon: bool) -> Result<Tally, String> {
        let last_checks = mem::take(&mut *self.last_checks.lock().unwrap());
        last_checks.into_iter().for_each(|check| check(self));
        self.check(
            self.terminations.load(Relaxed) > 0,
            "the terminated hook did not run",
        );
        self.check(
            self.live_values.load(Relaxed) == 0,
            "a task's result was never dropped",
        );
        self.check(
            may_abandon || stats.abandoned == 0,
            "the pool abandoned a task for no reason",
        );
        self.first_fault()?;

        let mut tally = Tally::default();
        // The pool may have counted these as anything, or not at all.
        let mut unclear = 0;
        for entry in self.entries.lock().unwrap().iter() {
            let fate = entry.fate()?;
            *tally.0.entry(fate).or_default() += 1;
            unclear += u64::from(entry.role != Role::Task || fate == Fate::Cancelled);
        }
        let agree = |what: &str, seen: u64, counted: u64| {
            let holds = (seen..=seen + unclear).contains(&counted);
            self.check(
                holds,
                format_args!("{seen} tasks were {what}; the pool counts {counted}"),
            );
        };
        let dropped = tally.of(Fate::Dropped) + tally.of(Fate::Discarded);
        agree(
            "dropped without running",
            dropped,
            stats.abandoned + stats.discarded,
        );
        agree(
            "rejected",
            self.rejections.load(Relaxed),
            stats.rejected.total(),
        );
        agree(
            "run on their caller",
            tally.of(Fate::RanOnCaller),
            stats.ran_on_caller,
        );
        self.first_fault().map(|()| tally)
    }
}

/// The message of a [`crash`].
pub(super) const PLANNED: &str = "a planned panic";

/// Panics as a user's code might, without running the process's panic hook.
pub(super) fn crash() -> ! {
    panic::resume_unwind(Box::new(PLANNED))
}
