//! What a subject must be able to do: carry out a step, settle, and say what it sees.

mod jdk;
mod ours;
mod pools;
mod stage;

use crate::keyword::keywords;
use crate::{Action, Answer, Event, Name, State};

keywords! {
    /// A pool that scenarios can be played on.
    pub enum Subject {
        /// The port of `ThreadPoolExecutor`.
        Ctl = "ctl",
        /// The same contract from one mutex.
        Condvar = "condvar",
        /// One thread for each task.
        PerTask = "per-task",
        /// The work-stealing pool.
        Stealing = "stealing",
        /// `ThreadPoolExecutor` itself, in a child JVM.
        Jdk = "jdk",
    }
}

/// Why a scenario could not be played.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum PlayError {
    /// There is no JDK to play on.
    #[error(transparent)]
    NoJdk(#[from] poollab_jdk::NoJdk),
    /// The JVM died or hung.
    #[error(transparent)]
    Jvm(#[from] poollab_jdk::JvmError),
    /// The JVM said something that is not a report.
    #[error("the JVM gave an answer that makes no sense: {0:?}")]
    Garbled(String),
    /// One of our pools refused its settings.
    #[error(transparent)]
    Build(#[from] poollab_core::BuildError),
    /// A thread of one of our pools never came to rest.
    #[error(transparent)]
    Unsettled(#[from] poollab_core::sync::Unsettled),
    /// The system refused a thread that the script allowed.
    #[error("the system would not start as many threads as the script needs")]
    ThreadLimit,
    /// One of our pools did not terminate once every task had been ended.
    #[error("the pool did not terminate after the script had ended")]
    Unterminated,
    /// A step came before `pool`.
    #[error("there is no pool yet")]
    NoPool,
}

/// The result of a step, and the pool once no thread of it can move.
#[derive(Debug)]
pub(crate) struct Report {
    pub(crate) answer: Answer,
    /// What `shutdown-now` handed back.
    pub(crate) returned: Vec<Name>,
    pub(crate) state: State,
    pub(crate) pool_size: usize,
    pub(crate) largest: usize,
    pub(crate) completed: u64,
    pub(crate) queued: Vec<Name>,
    pub(crate) events: Vec<Event>,
}

/// Drives one pool at a time. The player has checked that a step can be carried out: that a task
/// which is told something is running and not waiting, and that a handle exists.
pub(crate) trait Driver: Send {
    /// Carries out a step. `pool` comes first, or after [`end`](Self::end).
    fn carry_out(&mut self, action: &Action) -> Result<Report, PlayError>;

    /// Ends every task and the pool, if there is one.
    fn end(&mut self) -> Result<(), PlayError>;
}

impl Subject {
    pub(crate) fn driver(self) -> Result<Box<dyn Driver>, PlayError> {
        Ok(match self {
            Self::Ctl => Box::new(ours::OurDriver::new(pools::ctl)),
            Self::Condvar => Box::new(ours::OurDriver::new(pools::condvar)),
            Self::PerTask => Box::new(ours::OurDriver::new(pools::per_task)),
            Self::Stealing => Box::new(ours::OurDriver::new(pools::stealing)),
            Self::Jdk => Box::new(jdk::JdkDriver::launch()?),
        })
    }
}
