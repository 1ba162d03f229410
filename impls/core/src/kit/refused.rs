//! The rejection policies at work.

use super::{Engine, Owner, Refusal};
use crate::sync::Deadline;
use crate::{Admission, Policy, Reason, Rejected, Task};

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
    pub(super) fn lacks_only_room(&self, refusal: &Refusal) -> bool {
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
}

fn discard(task: Task) -> Admission {
    drop(task);
    Admission::Discarded
}
