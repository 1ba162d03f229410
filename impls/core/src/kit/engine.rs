//! What makes one pool differ from another.

use std::sync::Arc;

use super::Chassis;
use crate::sync::{Deadline, WaitError};
use crate::{Limits, Reason, RunState, Stats, Task};

/// A task that an engine did not take. The policy decides what happens next.
#[derive(Debug)]
pub struct Refusal {
    /// The task, which has not run.
    pub task: Task,
    /// Why it was not taken.
    pub reason: Reason,
}

/// The numbers that an engine keeps itself. [`Stats`] describes each.
#[derive(Clone, Copy, Debug, Default)]
#[expect(missing_docs, reason = "they are the fields of `Stats`")]
pub struct Census {
    pub state: RunState,
    pub pool_size: usize,
    pub active: usize,
    pub largest: usize,
    pub queued: usize,
    pub completed: u64,
}

/// The part of a pool that its workers share: where tasks wait, and who runs them.
pub trait Engine: Send + Sync + 'static {
    /// The engine's chassis.
    fn chassis(&self) -> &Chassis;

    /// Takes the task or refuses it, without waiting.
    ///
    /// # Errors
    ///
    /// If it cannot be taken now. After [`Reason::Saturated`], the engine must call
    /// [`Chassis::room_made`] when that may have changed.
    fn execute(self: &Arc<Self>, task: Task) -> Result<(), Refusal>;

    /// Takes the head of the queue, for [`DiscardOldest`](crate::Policy::DiscardOldest). A pool
    /// that is shut down should keep it.
    fn take_oldest(self: &Arc<Self>) -> Option<Task>;

    /// Advances to [`RunState::Shutdown`].
    fn shutdown(self: &Arc<Self>);

    /// Advances to [`RunState::Stop`], interrupts the workers, and gives up the unstarted tasks.
    fn shutdown_now(self: &Arc<Self>) -> Vec<Task>;

    /// Waits for [`RunState::Terminated`], which wins over an interrupt.
    ///
    /// # Errors
    ///
    /// If the caller is interrupted or `deadline` passes first.
    fn await_termination(&self, deadline: Deadline) -> Result<(), WaitError>;

    /// The run state.
    fn state(&self) -> RunState;

    /// The bounds in force.
    fn limits(&self) -> Limits;

    /// The engine's own numbers.
    fn census(&self) -> Census;

    /// Those, with the chassis's.
    fn stats(&self) -> Stats {
        self.chassis().stats(self.census(), self.limits())
    }
}
