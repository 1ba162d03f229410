//! A worker's life: how it starts, finds tasks, retires and dies.

use std::io;
use std::sync::Arc;

use poollab_core::sync::thread::{self, Thread};
use poollab_core::sync::{Backoff, Deadline};
use poollab_core::{Panic, RunState, Task};

use crate::engine::{Locked, Shared};

/// A worker that did not start. The mutex is held again, and its place is free.
pub(crate) struct FailedStart<'a> {
    pub(crate) state: Locked<'a>,
    pub(crate) first: Option<Task>,
    pub(crate) cause: io::Error,
}

impl Shared {
    // ANCHOR: start_worker
    /// Starts a worker, which runs `first` before it looks at the queue.
    pub(crate) fn start_worker<'a>(
        self: &'a Arc<Self>,
        mut state: Locked<'a>,
        first: Option<Task>,
    ) -> Result<(), FailedStart<'a>> {
        // The factory is the user's code, so we hold a place for the worker and not the mutex.
        state.starting += 1;
        drop(state);
        let new = self.chassis.new_thread();
        let mut state = self.state.lock();
        state.starting -= 1;

        let started = match new {
            Ok(new) => {
                let (worker, pool) = (new.thread().clone(), Arc::clone(self));
                if state.run_state >= RunState::Stop {
                    // INTERRUPT-05: `shutdown_now` came while the mutex was free.
                    worker.interrupt();
                }
                new.start(first, move |first| pool.work(first))
                    .map(|()| worker)
            }
            Err(cause) => Err((first, cause)),
        };
        match started {
            Ok(worker) => state.enlist(worker),
            Err((first, cause)) => {
                return Err(FailedStart {
                    state,
                    first,
                    cause,
                });
            }
        }
        Ok(())
    }
    // ANCHOR_END: start_worker

    /// Starts a worker with no task if the pool is below its core size, and says whether it did.
    pub(crate) fn add_core_worker(self: &Arc<Self>) -> bool {
        let state = self.state.lock();
        if !state.may_add_worker(state.sizes.core) {
            return false;
        }
        let started = self.start_worker(state, None);
        started
            .map_err(|failed| self.do_without_worker(failed.state))
            .is_ok()
    }

    /// Puts right what others did while they counted on a worker that then failed to start.
    pub(crate) fn do_without_worker<'a>(&'a self, mut state: Locked<'a>) {
        self.chassis.start_failed();
        if state.size() == 0 {
            // SAFE-03: nobody is left to run what was queued meanwhile (I1).
            let stranded = state.queue.take_all();
            drop(state);
            self.chassis.abandon(stranded);
            state = self.state.lock();
        }
        self.try_terminate(state);
    }

    // ANCHOR: work
    /// The body of a worker's thread.
    #[doc(alias = "runWorker")]
    fn work(self: &Arc<Self>, first: Option<Task>) {
        let me = thread::current();
        let mut next = first.or_else(|| self.next_task(self.state.lock(), &me));
        while let Some(task) = next {
            let outcome = self.chassis.run_task(task);
            let mut state = self.state.lock();
            state.completed += 1;
            next = match outcome {
                Ok(()) => self.next_task(state, &me),
                Err(panic) => self.die(state, &me, &panic),
            };
        }
    }
    // ANCHOR_END: work

    // ANCHOR: next_task
    /// Waits for a task. `None` means that the worker has left the pool.
    #[doc(alias = "getTask")]
    fn next_task<'a>(&'a self, mut state: Locked<'a>, me: &Thread) -> Option<Task> {
        // Whether this worker takes a task, goes idle or leaves, one more task fits.
        self.chassis.room_made();
        let mut retire_at = Deadline::Never;
        let mut backoff = Backoff::yielding();
        // A surplus worker takes nothing more, unless a task was accepted because it was idle.
        while !state.is_above_max() || state.has_task_beyond_capacity() {
            if let Some(task) = state.queue.pop() {
                // INTERRUPT-06. By I2 this cannot be the interrupt of `shutdown_now`.
                me.take_interrupt();
                return Some(task);
            }
            retire_at = if state.can_spare_a_worker() {
                retire_at.min(Deadline::after(state.sizes.keep_alive))
            } else {
                Deadline::Never
            };
            if state.run_state.is_shutdown() || retire_at.has_passed() {
                break;
            }
            state.idle += 1;
            state = self.rest(state, &mut backoff, retire_at);
            state.idle -= 1;
        }
        state.dismiss(me);
        if state.queue.is_empty() {
            state.queue.shrink();
        } else {
            // A surplus worker may have been woken for a task, and must pass that on.
            self.work.notify_one();
        }
        self.try_terminate(state);
        None
    }
    // ANCHOR_END: next_task

    // ANCHOR: rest
    /// Frees the mutex until it is worth looking at the queue again.
    fn rest<'a>(
        &'a self,
        mut state: Locked<'a>,
        backoff: &mut Backoff,
        deadline: Deadline,
    ) -> Locked<'a> {
        // Waking a sleeper costs its waker microseconds, so stay awake for a few looks first.
        if !backoff.is_spent() {
            drop(state);
            _ = backoff.snooze();
            return self.state.lock();
        }
        state.queue.shrink();
        // GUARD-15: the mutex has been held since the queue was seen empty, and is freed only by
        // the wait itself. Free it any sooner, and a submitter can queue a task and notify nobody
        // in the gap. This worker then sleeps beside the task for ever.
        self.work.wait_until(state, deadline)
    }
    // ANCHOR_END: rest

    // ANCHOR: die
    /// FAIL-01, FAIL-02: a worker whose task panicked makes way for a new one.
    ///
    /// Returns a task only if it has to carry on itself.
    fn die<'a>(
        self: &'a Arc<Self>,
        mut state: Locked<'a>,
        me: &Thread,
        panic: &Panic,
    ) -> Option<Task> {
        state.dismiss(me);
        if !state.may_add_worker(state.sizes.max) {
            self.try_terminate(state);
        } else if let Err(FailedStart {
            mut state, cause, ..
        }) = self.start_worker(state, None)
        {
            // SAFE-03: the queue must not be stranded for want of a thread, when this is one.
            state.enlist(me.clone());
            drop((state, cause));
            self.chassis.report_uncaught(panic);
            return self.next_task(self.state.lock(), me);
        }
        self.chassis.report_uncaught(panic);
        None
    }
    // ANCHOR_END: die
}
