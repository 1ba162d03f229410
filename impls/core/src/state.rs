//! The life of a pool.

use std::fmt;

// ANCHOR: states
/// The five run states, in the only order that a pool passes through them.
///
/// Either `Shutdown` or `Stop` may be skipped.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum RunState {
    /// Accepts tasks and runs them.
    #[default]
    Running,
    /// Accepts no tasks, but runs those it has.
    Shutdown,
    /// Accepts no tasks, starts none, and has interrupted those that run.
    Stop,
    /// Has no workers left, and is running the `terminated` hook.
    Tidying,
    /// Has finished the `terminated` hook.
    Terminated,
}
// ANCHOR_END: states

impl RunState {
    /// Every state, in order: `ALL[state as usize] == state`.
    pub const ALL: [Self; 5] = [
        Self::Running,
        Self::Shutdown,
        Self::Stop,
        Self::Tidying,
        Self::Terminated,
    ];

    /// Whether the pool has stopped accepting tasks.
    #[inline]
    pub fn is_shutdown(self) -> bool {
        self >= Self::Shutdown
    }

    /// Whether the pool is shut down and has not terminated yet.
    pub fn is_terminating(self) -> bool {
        self.is_shutdown() && !self.is_terminated()
    }

    /// Whether the pool has finished for good.
    pub fn is_terminated(self) -> bool {
        self == Self::Terminated
    }
}

/// The JDK's name for the state, such as `RUNNING`.
impl fmt::Display for RunState {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Running => "RUNNING",
            Self::Shutdown => "SHUTDOWN",
            Self::Stop => "STOP",
            Self::Tidying => "TIDYING",
            Self::Terminated => "TERMINATED",
        })
    }
}
