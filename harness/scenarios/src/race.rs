//! Every step whose outcome on the JDK itself depends on timing.
//!
//! The generator leaves these steps out, and the table warns of them. Each has a script in
//! `tests/scenarios/races/`, which `just scenario-races` plays to count the outcomes.

use std::fmt;

use crate::history::History;
use crate::script::ThreadStart;
use crate::{Action, State};

/// A reason why the same step can end in more than one way.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Race {
    /// `setCorePoolSize` starts one worker for each queued task, but stops once it sees the queue
    /// empty. A new worker passes over cancelled tasks, so it may empty the queue early, or not.
    RaiseCoreOverCancelled,
    /// After `shutdown`, a worker may start only while the queue is not empty. `prestart` starts
    /// workers until one is refused, which depends on how soon the first ones empty the queue.
    PrestartAfterShutdown,
}

impl Race {
    pub(crate) fn at(history: &History, action: &Action) -> Option<Self> {
        let row = &history.row;
        let (race, starts) = match *action {
            Action::Resize {
                core: Some(core),
                max,
            } => {
                let max = max.map_or(Ok(history.max), usize::try_from).ok()?;
                let core = usize::try_from(core).ok().filter(|&core| core <= max)?;
                let room = core.saturating_sub(history.core.max(row.pool_size));
                (Self::RaiseCoreOverCancelled, room.min(row.queued.len()))
            }
            Action::Prestart if row.state == State::Shutdown && !row.queued.is_empty() => {
                let room = history.core.saturating_sub(row.pool_size);
                (Self::PrestartAfterShutdown, room)
            }
            _ => return None,
        };
        // A worker stops at its first live task, so with one for each the queue outlasts the starts.
        let live = row.queued.iter();
        let live = live.filter(|task| !history.cancelled.contains(*task));
        let threads_start = history.thread_start == ThreadStart::Ok;
        (threads_start && starts > live.count().max(1)).then_some(race)
    }
}

impl fmt::Display for Race {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let when = match self {
            Self::RaiseCoreOverCancelled => "core is raised while cancelled tasks are queued",
            Self::PrestartAfterShutdown => "a pool that is shut down is prestarted",
        };
        write!(
            f,
            "when {when}, how many workers start depends on timing, in Java too"
        )
    }
}
