//! The Block policy (SAFE-08): a submitter waits until the pool can take its task.

use std::mem;
use std::time::Duration;

use super::{Engine, Owner, Refusal};
use crate::sync::{Backoff, Clock, Deadline, MODEL_CHECKED, WaitError, WaitList, thread};
use crate::{Capacity, Reason};

/// The submitters that are waiting.
///
/// A start that fails frees its place, which is news only to those that found the pool at its
/// limit. If it woke the others too, they would try to start threads, and wake each other for ever.
#[derive(Default)]
pub(super) struct Blocked {
    pub(super) at_limit: WaitList,
    pub(super) short_of_threads: WaitList,
}

/// Offers the task again, and gives `Some` if that ends the wait.
type Retry<'a> = &'a mut dyn FnMut() -> Option<()>;

impl<E: Engine> Owner<E> {
    /// Offers the task until it is taken, or refused for a reason that waiting cannot cure.
    pub(super) fn block(&self, mut refusal: Refusal, deadline: Deadline) -> Result<(), Refusal> {
        let is_at_limit = |refusal: &Refusal| matches!(refusal.reason, Reason::Saturated);
        let is_short = |refusal: &Refusal| !is_at_limit(refusal) && self.lacks_only_room(refusal);
        loop {
            let outcome = if is_at_limit(&refusal) {
                self.retry_while(refusal, is_at_limit, |retry| {
                    self.wait_for_room(deadline, retry)
                })
            } else if is_short(&refusal) {
                self.retry_while(refusal, is_short, |retry| {
                    self.wait_for_worker(deadline, retry)
                })
            } else {
                // If the last worker has gone, it woke only one of those that counted on it.
                self.chassis().blocked.short_of_threads.notify_one();
                return Err(refusal);
            };
            match outcome {
                Err(again) if !deadline.has_passed() => refusal = again,
                outcome => return outcome,
            }
        }
    }

    /// Lets `wait` offer the task again for as long as its refusal is `the_same`.
    fn retry_while(
        &self,
        refusal: Refusal,
        the_same: impl Fn(&Refusal) -> bool,
        wait: impl FnOnce(Retry<'_>) -> Result<(), WaitError>,
    ) -> Result<(), Refusal> {
        let mut refused = Some(refusal);
        let waited = wait(&mut || {
            refused = refused.take().and_then(|last| self.offer(last.task).err());
            (!refused.as_ref().is_some_and(&the_same)).then_some(())
        });
        match (refused, waited) {
            (None, _) => Ok(()),
            (Some(Refusal { task, .. }), Err(WaitError::Interrupted)) => {
                let reason = Reason::Interrupted;
                Err(Refusal { task, reason })
            }
            (Some(refusal), _) => Err(refusal),
        }
    }

    /// SAFE-03: each retry may ask for a thread, so there is no spinning here.
    fn wait_for_worker(&self, deadline: Deadline, retry: Retry<'_>) -> Result<(), WaitError> {
        /// Nobody tells the pool when the system has threads again.
        const PATIENCE: Duration = Duration::from_millis(100);
        let mut has_just_tried = true;
        let retry = || (!mem::take(&mut has_just_tried)).then(&mut *retry)?;
        let waiters = &self.chassis().blocked.short_of_threads;
        waiters.wait_for(deadline.min(Deadline::after(PATIENCE)), retry)
    }

    fn wait_for_room(&self, deadline: Deadline, retry: Retry<'_>) -> Result<(), WaitError> {
        let queue = self.engine().limits().queue;
        let mut nap = nap_for(queue);
        // With no queue, the workers have nothing to do until this thread hands it over.
        let mut backoff = match queue {
            Capacity::Bounded(0) => Backoff::new(),
            _ => Backoff::yielding(),
        };
        while retry().is_none() {
            WaitError::check(deadline)?;
            if let Some(nap) = nap.take() {
                thread::park_until(deadline.min(Deadline::after(nap)));
            } else if !backoff.snooze() {
                return self.chassis().blocked.at_limit.wait_for(deadline, retry);
            }
        }
        Ok(())
    }
}

/// How long a blocked submitter can leave the cores to the workers without their running dry.
///
/// Chasing each slot as it comes free takes a core from them. No worker takes a task in under
/// two nanoseconds, so a deep queue is safe for a while. A shallow one is not worth a timer.
fn nap_for(queue: Capacity) -> Option<Duration> {
    let Capacity::Bounded(capacity @ 8192..) = queue else {
        return None;
    };
    let real_time = !MODEL_CHECKED && matches!(Clock::current(), Clock::System);
    real_time.then(|| Duration::from_nanos(2 * capacity.min(100_000) as u64))
}
