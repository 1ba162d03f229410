//! The rejection policies at work.

use std::mem;
use std::time::Duration;

use super::{Engine, Owner, Refusal};
use crate::sync::{Backoff, Clock, Deadline, MODEL_CHECKED, WaitError, thread};
use crate::{Admission, Capacity, Policy, Reason, Rejected, RunState, Task};

/// A pool's state, and how many tasks are queued and completed.
type Progress = (RunState, usize, u64);

impl<E: Engine> Owner<E> {
    // ANCHOR: refused
    /// Applies the policy to a task that the engine refused, and counts what came of it.
    #[doc(alias = "reject")]
    #[cold]
    pub(super) fn refused(
        &self,
        refusal: Refusal,
        deadline: Deadline,
    ) -> Result<Admission, Rejected> {
        let policy = self.chassis().policy.lock().clone();
        let mut caller_panic = None;
        let outcome = match (policy, &refusal.reason) {
            (Policy::Abort, _) => Err(self.rejection(refusal)),
            (Policy::Discard, _) | (Policy::CallerRuns, Reason::ShutDown) => {
                Ok(discard(refusal.task))
            }
            // The caller would have to start it early, or wait for it.
            (Policy::CallerRuns, _) if refusal.task.due().is_some() => Err(self.rejection(refusal)),
            (Policy::CallerRuns, _) => {
                caller_panic = self.chassis().run_without_hooks(refusal.task).err();
                Ok(Admission::RanOnCaller)
            }
            (Policy::DiscardOldest, _) => Ok(self.discard_oldest(refusal)),
            (Policy::Block { limit }, _) => self
                .block(refusal, deadline.min(limit.into()))
                .map(|()| Admission::Accepted)
                .map_err(|refusal| self.rejection(refusal)),
            (Policy::Custom(handler), _) => handler(self.rejection(refusal), self),
        };
        self.count(&outcome);
        caller_panic.map_or(outcome, |panic| panic.resume())
    }
    // ANCHOR_END: refused

    pub(super) fn rejection(&self, Refusal { task, reason }: Refusal) -> Rejected {
        Rejected::new(task, reason, self.chassis().name(), self.engine().limits())
    }

    fn count(&self, outcome: &Result<Admission, Rejected>) {
        let mut counters = self.chassis().counters.lock();
        match outcome.as_ref().map_err(Rejected::reason) {
            Ok(Admission::Accepted) => {}
            Ok(Admission::RanOnCaller) => counters.ran_on_caller += 1,
            Ok(Admission::Discarded) => counters.discarded += 1,
            Err(Reason::Saturated) => counters.rejected.saturated += 1,
            Err(Reason::ShutDown) => counters.rejected.shut_down += 1,
            Err(Reason::NoThread(_)) => counters.rejected.no_thread += 1,
            Err(Reason::Interrupted) => counters.rejected.interrupted += 1,
        }
    }

    /// Whether room would cure the refusal. A pool that has workers and cannot start another is as
    /// good as at max (SAFE-03).
    fn lacks_only_room(&self, refusal: &Refusal) -> bool {
        match refusal.reason {
            Reason::Saturated => true,
            Reason::NoThread(_) => self.engine().stats().pool_size > 0,
            Reason::ShutDown | Reason::Interrupted => false,
        }
    }

    // ANCHOR: discard_oldest
    fn discard_oldest(&self, mut refusal: Refusal) -> Admission {
        while self.lacks_only_room(&refusal) {
            let oldest = self.engine().take_oldest();
            let retried = self.offer(refusal.task);
            let had_head = oldest.is_some();
            if let Some(oldest) = oldest {
                self.chassis().counters.lock().discarded += 1;
                self.chassis().drop_task(oldest);
            }
            match retried {
                Ok(()) => return Admission::Accepted,
                Err(again) => refusal = again,
            }
            // SAFE-04: with no head to drop, the JDK tries again until its stack overflows.
            if !had_head {
                break;
            }
        }
        discard(refusal.task)
    }
    // ANCHOR_END: discard_oldest

    /// SAFE-08: offers the task until it is taken, or refused for a reason that waiting cannot cure.
    fn block(&self, refusal: Refusal, deadline: Deadline) -> Result<(), Refusal> {
        let mut outcome = self.block_while_full(refusal, deadline);
        let mut tried_at = None;
        while let Err(mut refusal) = outcome {
            if !matches!(refusal.reason, Reason::NoThread(_)) || !self.lacks_only_room(&refusal) {
                return Err(refusal);
            }
            if let Err(error) = self.wait_for_progress(&mut tried_at, deadline) {
                if error == WaitError::Interrupted {
                    refusal.reason = Reason::Interrupted;
                }
                return Err(refusal);
            }
            outcome = self
                .offer(refusal.task)
                .or_else(|again| self.block_while_full(again, deadline));
        }
        Ok(())
    }

    /// Waits until it is worth asking for a thread again, and moves `seen` on.
    ///
    /// SAFE-03: attempts stay bounded. A wake-up alone will not do, as a failed attempt sends one.
    fn wait_for_progress(
        &self,
        seen: &mut Option<Progress>,
        deadline: Deadline,
    ) -> Result<(), WaitError> {
        /// Nobody tells the pool when the system has threads again.
        const PATIENCE: Duration = Duration::from_millis(100);
        WaitError::check(deadline)?;
        let has_moved = || {
            let census = self.engine().census();
            let now = Some((census.state, census.queued, census.completed));
            (mem::replace(seen, now) != now).then_some(())
        };
        let retry_at = deadline.min(Deadline::after(PATIENCE));
        match self.chassis().blocked.wait_for(retry_at, has_moved) {
            Ok(()) | Err(WaitError::TimedOut) => Ok(()),
            interrupted => interrupted,
        }
    }

    fn block_while_full(&self, refusal: Refusal, deadline: Deadline) -> Result<(), Refusal> {
        let mut refused = Some(refusal);
        let is_full = |refusal: &mut Refusal| matches!(refusal.reason, Reason::Saturated);
        let mut retry = || {
            if let Some(full) = refused.take_if(is_full) {
                refused = self.offer(full.task).err();
            }
            (!refused.as_mut().is_some_and(is_full)).then_some(())
        };
        let waited = self.wait_for_room(deadline, &mut retry);
        match (refused, waited) {
            (None, _) => Ok(()),
            (Some(Refusal { task, .. }), Err(WaitError::Interrupted)) => {
                let reason = Reason::Interrupted;
                Err(Refusal { task, reason })
            }
            (Some(refusal), _) => Err(refusal),
        }
    }

    fn wait_for_room(
        &self,
        deadline: Deadline,
        retry: &mut dyn FnMut() -> Option<()>,
    ) -> Result<(), WaitError> {
        let mut nap = self.nap();
        let mut backoff = Backoff::yielding();
        while retry().is_none() {
            WaitError::check(deadline)?;
            if let Some(nap) = nap.take() {
                thread::park_until(deadline.min(Deadline::after(nap)));
            } else if !backoff.snooze() {
                return self.chassis().blocked.wait_for(deadline, retry);
            }
        }
        Ok(())
    }

    /// How long a blocked submitter can leave the cores to the workers without their running dry.
    ///
    /// Chasing each slot as it comes free takes a core from them. No worker takes a task in under
    /// two nanoseconds, so a deep queue is safe for a while. A shallow one is not worth a timer.
    fn nap(&self) -> Option<Duration> {
        let Capacity::Bounded(capacity @ 8192..) = self.engine().limits().queue else {
            return None;
        };
        let real_time = !MODEL_CHECKED && matches!(Clock::current(), Clock::System);
        real_time.then(|| Duration::from_nanos(2 * capacity.min(100_000) as u64))
    }
}

fn discard(task: Task) -> Admission {
    drop(task);
    Admission::Discarded
}
