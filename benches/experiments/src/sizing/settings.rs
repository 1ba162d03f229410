//! The four settings of a pool.

use std::fmt;

use poollab::Policy;
use serde::Serialize;

use super::BadInput;

/// Core, max, the queue and the policy.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Settings {
    /// Below this many workers, every task starts a new one.
    pub core: usize,
    /// The most workers. Those above core start only when the queue is full.
    pub max: usize,
    /// The queue's capacity, or `None` if it has no bound.
    pub queue: Option<usize>,
    /// What happens when the queue is full and the pool is at max.
    pub reject: Reject,
}

/// A rejection policy that can be named on a command line. Each is the [`Policy`] of its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[expect(missing_docs, reason = "`Policy` describes them")]
pub enum Reject {
    Abort,
    CallerRuns,
    Discard,
    DiscardOldest,
    Block,
}

impl Reject {
    pub(super) fn policy(self) -> Policy {
        match self {
            Self::Abort => Policy::Abort,
            Self::CallerRuns => Policy::CallerRuns,
            Self::Discard => Policy::Discard,
            Self::DiscardOldest => Policy::DiscardOldest,
            Self::Block => Policy::BLOCK,
        }
    }
}

impl Settings {
    pub(super) fn validate(&self) -> Result<(), BadInput> {
        match *self {
            Self { max: 0, .. } => Err(BadInput("max must be at least 1".into())),
            Self { core, max, .. } if max < core => Err(BadInput(format!(
                "max ({max}) must not be below core ({core})"
            ))),
            _ => Ok(()),
        }
    }
}

impl fmt::Display for Settings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "core {}, max {}, ", self.core, self.max)?;
        match self.queue {
            Some(capacity) => write!(f, "queue {capacity}, {:?}", self.reject),
            None => write!(f, "unbounded queue, {:?}", self.reject),
        }
    }
}
