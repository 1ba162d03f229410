//! The user's end of a pool: submitting, shutting down and dropping.

use std::sync::Arc;
use std::time::Duration;
use std::{fmt, mem};

use super::{Chassis, Engine, Refusal};
use crate::serial::Turn;
use crate::sync::{Deadline, Interrupted, VolatileBool, WaitError, thread};
use crate::{
    Admission, Executor, ExecutorService, Panic, Policy, Rejected, RunState, ShutdownReport, Stats,
    Task,
};

/// Makes an [`Engine`] into an [`ExecutorService`], and closes it when dropped.
///
/// Workers hold the engine and never the owner, so they do not keep the pool open.
pub struct Owner<E: Engine> {
    engine: Arc<E>,
    detached: VolatileBool,
}

impl<E: Engine> Owner<E> {
    /// Takes charge of `engine`.
    pub fn new(engine: impl Into<Arc<E>>) -> Self {
        Self {
            engine: engine.into(),
            detached: VolatileBool::new(false),
        }
    }

    /// The engine.
    #[inline]
    pub fn engine(&self) -> &Arc<E> {
        &self.engine
    }

    #[inline]
    pub(super) fn chassis(&self) -> &Chassis {
        self.engine.chassis()
    }

    /// One attempt to have the engine take the task.
    #[inline(always)]
    pub(super) fn offer(&self, task: Task) -> Result<(), Refusal> {
        if self.chassis().wrappers.is_empty() {
            self.engine.execute(task)
        } else {
            self.offer_wrapped(task)
        }
    }

    fn offer_wrapped(&self, task: Task) -> Result<(), Refusal> {
        let wrappers = &self.chassis().wrappers;
        if let Some(turn) = task.downcast_ref::<Turn>() {
            turn.wrap_each_task(wrappers);
            return self.engine.execute(task);
        }
        self.engine
            .execute(self.chassis().wrap(task))
            .map_err(|Refusal { task, reason }| {
                // Unwrapped again, or each retry would add a layer.
                let task = wrappers.iter().fold(task, |task, _| task.peel());
                Refusal { task, reason }
            })
    }

    // ANCHOR: wait_for_the_end
    /// Waits until the pool has terminated and its threads are gone, unless that waits for us.
    fn wait_for_the_end(&self) {
        let host = &self.chassis().host;
        if host.awaits_caller() {
            return;
        }
        let mut interrupted = false;
        while self.engine.await_termination(Deadline::Never).is_err() {
            if !mem::replace(&mut interrupted, true) {
                self.chassis().abandon(self.shutdown_now());
            }
        }
        host.threads.join_all();
        if interrupted {
            thread::current().interrupt();
        }
    }
    // ANCHOR_END: wait_for_the_end

    /// Whether the pool terminates within `grace`. An interrupt ends the wait and stays set.
    fn ends_within(&self, grace: Duration) -> bool {
        self.await_termination(grace).unwrap_or_else(|Interrupted| {
            thread::current().interrupt();
            false
        })
    }

    /// Runs one of the engine's shutdowns, and frees the blocked submitters even if a hook panics.
    fn shut_down_by<R>(&self, shutdown: fn(&Arc<E>) -> R) -> R {
        self.chassis().host.shut_down.store(true);
        let outcome = Panic::catch(|| shutdown(&self.engine));
        self.chassis().much_room_made();
        outcome.unwrap_or_else(|panic| panic.resume())
    }
}

// ANCHOR: execute_task
impl<E: Engine> Executor for Owner<E> {
    #[inline(always)]
    fn execute_task(&self, task: Task, deadline: Deadline) -> Result<Admission, Rejected> {
        match self.offer(task) {
            Ok(()) => Ok(Admission::Accepted),
            Err(refusal) => self.refused(refusal, deadline),
        }
    }
}
// ANCHOR_END: execute_task

impl<E: Engine> ExecutorService for Owner<E> {
    fn try_execute(&self, task: Task) -> Result<(), Rejected> {
        self.offer(task).map_err(|refusal| self.rejection(refusal))
    }

    fn shutdown(&self) {
        self.shut_down_by(E::shutdown);
    }

    fn shutdown_now(&self) -> Vec<Task> {
        let host = &self.chassis().host;
        host.stopping.store(true);
        // SAFE-13: unwinding would drop the tasks, so this sends a hook's panic to the handler.
        let unstarted = host.awaiting(|| Panic::catch(|| self.shut_down_by(E::shutdown_now)));
        unstarted.unwrap_or_else(|panic| panic.resume())
    }

    fn await_termination(&self, limit: Duration) -> Result<bool, Interrupted> {
        match self.engine.await_termination(Deadline::after(limit)) {
            Ok(()) => Ok(true),
            Err(WaitError::TimedOut) => Ok(false),
            Err(WaitError::Interrupted) => Err(Interrupted),
        }
    }

    fn close(&self) {
        self.shutdown();
        self.wait_for_the_end();
    }

    // ANCHOR: gracefully
    fn shutdown_gracefully(&self, grace: Duration) -> ShutdownReport {
        self.shutdown();
        let mut unstarted = Vec::new();
        // A caller that the pool waits for would use up any grace, however quick the other tasks.
        if !self.chassis().host.awaits_caller() && !self.ends_within(grace) {
            unstarted = self.shutdown_now();
            if !self.ends_within(grace) {
                self.detach();
            }
        }
        let stats = self.stats();
        ShutdownReport { unstarted, stats }
    }
    // ANCHOR_END: gracefully

    fn detach(&self) {
        self.detached.store(true);
    }

    fn set_policy(&self, policy: Policy) {
        let old = mem::replace(&mut *self.chassis().policy.lock(), policy);
        // Its captures are the user's, so they are dropped after the lock.
        drop(old);
    }

    fn name(&self) -> &str {
        self.chassis().name()
    }

    fn state(&self) -> RunState {
        self.engine.state()
    }

    fn stats(&self) -> Stats {
        self.engine.stats()
    }
}

impl<E: Engine> Drop for Owner<E> {
    fn drop(&mut self) {
        // A panic from the `terminated` hook would abort a thread that is already unwinding.
        if let Err(panic) = Panic::catch(|| self.shutdown()) {
            self.chassis().report_uncaught(&panic);
        }
        if !self.detached.load() {
            self.wait_for_the_end();
        }
    }
}

impl<E: Engine> fmt::Debug for Owner<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?} {}", self.name(), self.stats())
    }
}

/// Implements [`Executor`] and [`ExecutorService`] for a pool, by way of a field that has them.
///
/// Write `executor_service!(Pool, owner)`, or `executor_service!([Q: Queue] Pool<Q>, owner)`.
#[macro_export]
macro_rules! executor_service {
    ([$($generics:tt)*] $pool:ty, $owner:tt) => {
        impl<$($generics)*> $crate::Executor for $pool {
            #[inline(always)]
            fn execute_task(
                &self,
                task: $crate::Task,
                deadline: $crate::sync::Deadline,
            ) -> ::std::result::Result<$crate::Admission, $crate::Rejected> {
                $crate::Executor::execute_task(&self.$owner, task, deadline)
            }
        }

        impl<$($generics)*> $crate::ExecutorService for $pool {
            $crate::executor_service! { @forward $owner:
                try_execute(task: $crate::Task) -> ::std::result::Result<(), $crate::Rejected>;
                shutdown();
                shutdown_now() -> ::std::vec::Vec<$crate::Task>;
                await_termination(limit: ::std::time::Duration)
                    -> ::std::result::Result<bool, $crate::sync::Interrupted>;
                close();
                shutdown_gracefully(grace: ::std::time::Duration) -> $crate::ShutdownReport;
                detach();
                set_policy(policy: $crate::Policy);
                name() -> &str;
                state() -> $crate::RunState;
                stats() -> $crate::Stats;
            }
        }
    };
    (@forward $owner:tt: $($method:ident($($argument:ident: $type:ty)?) $(-> $result:ty)?;)*) => {$(
        fn $method(&self $(, $argument: $type)?) $(-> $result)? {
            $crate::ExecutorService::$method(&self.$owner $(, $argument)?)
        }
    )*};
    ($pool:ty, $owner:tt) => {
        $crate::executor_service!([] $pool, $owner);
    };
}
