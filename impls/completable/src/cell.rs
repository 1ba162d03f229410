//! What a stage shares with whoever will complete it.
//!
//! A cell is resolved once, and the first to try wins. Its outcome then goes to its one
//! *dependent*, or waits in the cell to be taken. None of the user's code runs under its lock.
//!
//! Chaining moves a stage, so after `a.then_apply(f).then_apply(g)` nobody can see the stage
//! between `f` and `g`, and it needs no cell. A run of plain callbacks is a list of *steps* in the
//! cell at its end, which the outcome of `a` goes through on its way in.

use std::mem;
use std::sync::Arc;
use std::task::{Poll, Waker};

use poollab_core::sync::{Backoff, Deadline, Mutex, MutexGuard, WaitError, WaitList};
use poollab_core::{Panic, Rejected, Task, kit};

use crate::agenda::{self, Job};
use crate::value::{Outcome, Step};
use crate::{Failure, StageState};

type Dependent = Box<dyn FnOnce(Outcome) + Send>;

#[derive(Default)]
pub(crate) struct Cell {
    inner: Mutex<Inner>,
    waiters: WaitList,
}

#[derive(Default)]
struct Inner {
    state: StageState,
    /// `None` while the cell is pending.
    outcome: Option<Outcome>,
    /// Those that have not started. The last is this stage's own, and the rest are upstream of it.
    steps: Vec<Step>,
    /// Whether the cell can stand for one more step: it is pending, it is fed through `steps`,
    /// and nothing but its `Stage` could cancel it or time it out.
    extensible: bool,
    dependent: Option<Dependent>,
    waker: Option<Waker>,
    /// Short jobs of this crate's, such as cancelling a timer.
    clean_up: Vec<Job>,
}

impl Inner {
    /// A value moves out once, and a failure can be read again and again.
    fn take_outcome(&mut self) -> Option<Outcome> {
        self.outcome.as_mut().map(|outcome| match outcome {
            Ok(_) => mem::replace(outcome, Err(Failure::Taken)),
            Err(failure) => Err(failure.clone()),
        })
    }
}

impl Cell {
    pub(crate) fn state(&self) -> StageState {
        self.inner.lock().state
    }

    pub(crate) fn is_done(&self) -> bool {
        self.state() != StageState::Pending
    }

    pub(crate) fn take_outcome(&self) -> Option<Outcome> {
        self.inner.lock().take_outcome()
    }

    /// Resolves the cell unless it is done, and has `run` run its dependent.
    pub(crate) fn resolve(&self, outcome: Outcome, run: impl FnOnce(Job)) -> bool {
        self.settle(self.inner.lock(), StageState::of(&outcome), outcome, run)
    }

    pub(crate) fn cancel(&self) -> bool {
        let outcome = Err(Failure::Cancelled);
        self.settle(
            self.inner.lock(),
            StageState::Cancelled,
            outcome,
            agenda::now,
        )
    }

    /// Fails the cell because the task that would have resolved it was rejected.
    pub(crate) fn reject(&self, rejected: Rejected, run: fn(Job)) {
        // That task holds the cell, so the cell's failure must not hold the task. It is dropped
        // only afterwards, or it would abandon the cell first.
        let mut refused = None;
        let rejected = rejected.map_task(|task| {
            refused = Some(task);
            Task::from(|| ())
        });
        self.resolve(Err(Failure::Rejected(Arc::new(rejected))), run);
    }

    // ANCHOR: settle
    fn settle(
        &self,
        mut inner: MutexGuard<'_, Inner>,
        state: StageState,
        outcome: Outcome,
        run: impl FnOnce(Job),
    ) -> bool {
        if inner.state != StageState::Pending {
            // Before the losing value, whose destructor is the user's.
            drop(inner);
            return false;
        }
        (inner.state, inner.outcome, inner.extensible) = (state, Some(outcome), false);
        // If the stage was resolved ahead of its own callback, that is no longer wanted.
        let skipped = inner.steps.pop();
        let dependent = inner.dependent.take();
        let handed_on = dependent.and_then(|dependent| Some((dependent, inner.take_outcome()?)));
        let (waker, clean_up) = (inner.waker.take(), mem::take(&mut inner.clean_up));
        drop(inner);

        // A destructor or a waker that panics must not cost the dependent its turn.
        for job in clean_up {
            _ = Panic::catch_counted(job);
        }
        self.waiters.notify_all();
        _ = Panic::catch_counted(|| waker.map(Waker::wake));
        if handed_on.is_some() || skipped.is_some() {
            run(Box::new(|| {
                if let Some((dependent, outcome)) = handed_on {
                    dependent(outcome);
                }
                drop(skipped);
            }));
        }
        true
    }
    // ANCHOR_END: settle

    /// Gives the outcome to `dependent`: when there is one, or else at once by way of `run`.
    pub(crate) fn attach(&self, dependent: impl FnOnce(Outcome) + Send + 'static, run: fn(Job)) {
        let mut inner = self.inner.lock();
        let Some(outcome) = inner.take_outcome() else {
            inner.dependent = Some(Box::new(dependent));
            return;
        };
        drop(inner);
        run(Box::new(|| dependent(outcome)));
    }

    /// Drops the dependent, which has lost interest.
    pub(crate) fn detach(&self) {
        let dependent = self.inner.lock().dependent.take();
        drop(dependent);
    }

    // ANCHOR: steps
    /// The cell of the stage that `step` makes of this one. Where it can be, that is this cell.
    #[inline]
    pub(crate) fn then(self: Arc<Self>, step: Step) -> Arc<Self> {
        let mut inner = self.inner.lock();
        if !inner.extensible {
            drop(inner);
            return self.begin_run(step);
        }
        inner.steps.push(step);
        drop(inner);
        self
    }

    fn begin_run(&self, step: Step) -> Arc<Self> {
        let next = Arc::new(Self {
            inner: Mutex::new(Inner {
                steps: vec![step],
                extensible: true,
                ..Inner::default()
            }),
            waiters: WaitList::new(),
        });
        let fed = Arc::clone(&next);
        self.attach(move |outcome| fed.feed(outcome), agenda::now);
        next
    }

    /// Takes `outcome` through the steps, those added meanwhile included.
    fn feed(&self, mut outcome: Outcome) {
        let mut inner = self.inner.lock();
        while !inner.steps.is_empty() {
            let mut steps = mem::take(&mut inner.steps);
            if steps.len() > 1 {
                // The stage's own step stays until its turn, so that a cancellation can skip it.
                inner.steps.extend(steps.pop());
            }
            drop(inner);
            steps.into_iter().for_each(|step| step(&mut outcome));
            inner = self.inner.lock();
        }
        // GUARD-27: under the same lock that found no steps, or one could be added and never run.
        self.settle(inner, StageState::of(&outcome), outcome, agenda::later);
    }
    // ANCHOR_END: steps

    /// A reference by which this very stage can be resolved, whatever is chained to it later.
    pub(crate) fn pin(self: &Arc<Self>) -> Arc<Self> {
        self.inner.lock().extensible = false;
        Arc::clone(self)
    }

    /// Runs `job` as the cell is resolved, or now if that is past.
    pub(crate) fn clean_up(&self, job: impl FnOnce() + Send + 'static) {
        let mut inner = self.inner.lock();
        if inner.state == StageState::Pending {
            inner.clean_up.push(Box::new(job));
        } else {
            drop(inner);
            job();
        }
    }

    /// Whether resolving the cell would make a difference to anyone but the caller.
    pub(crate) fn is_wanted(self: &Arc<Self>) -> bool {
        // Counted first: a stage attaches its dependent before it lets go of the cell.
        let has_stage = Arc::strong_count(self) > 1;
        let inner = self.inner.lock();
        inner.state == StageState::Pending && (has_stage || inner.dependent.is_some())
    }

    /// Waits until the cell is resolved, which wins over an interrupt and over the deadline.
    pub(crate) fn wait(&self, deadline: Deadline) -> Result<(), WaitError> {
        agenda::catch_up();
        let mut backoff = Backoff::new();
        while !self.is_done() {
            WaitError::check(deadline)?;
            if !backoff.snooze() {
                let is_done = || self.is_done().then_some(());
                return kit::block(|| self.waiters.wait_for(deadline, is_done));
            }
        }
        Ok(())
    }

    pub(crate) fn poll(&self, waker: &Waker) -> Poll<Outcome> {
        agenda::catch_up();
        // Wakers are the user's, so they are cloned and dropped with the lock free.
        let mut waker = Some(waker.clone());
        let mut inner = self.inner.lock();
        let outcome = inner.take_outcome();
        if outcome.is_none() {
            mem::swap(&mut inner.waker, &mut waker);
        }
        drop(inner);
        outcome.map_or(Poll::Pending, Poll::Ready)
    }
}
