//! One check of one clause.

use super::{Check, Context};
use crate::Capability;

/// A function, the clause that it checks and the capabilities that it needs.
pub(crate) struct Case {
    pub(crate) clause: &'static str,
    pub(crate) name: &'static str,
    pub(crate) needs: &'static [Capability],
    pub(crate) body: fn(&Context) -> Check,
    pub(crate) real_time: bool,
}

impl Case {
    /// Runs the case without a manual clock, as it must if it waits for a thread that has none.
    pub(crate) const fn in_real_time(mut self) -> Self {
        self.real_time = true;
        self
    }

    /// Panics unless the case lists `capability`: it would otherwise fail on a pool that lacks
    /// it, where it should be unsupported.
    #[track_caller]
    pub(super) fn uses(&self, capability: Capability) {
        use Capability::{Counts, Elastic, Growth, Handles, Prestart, Queue, Resizing, Results};
        use Capability::{RunStates, Service, Shutdown, ShutdownNow, TypesOf};
        let covers = |need: &Capability| match (need, capability) {
            (TypesOf(_), _) => true,
            (Elastic, Service | Queue | Growth | Resizing | Prestart) => true,
            (Elastic | Service, Shutdown | ShutdownNow | RunStates | Counts(_)) => true,
            (Elastic | Service, Handles | Results) => true,
            _ => *need == capability,
        };
        assert!(self.needs.iter().any(covers), "{} must list {capability:?}", self.name);
    }
}

/// `case!("STATE-03", function: Shutdown, Counts(PoolSize))`
macro_rules! case {
    ($clause:literal, $body:ident $(: $($need:expr),+)?) => {
        $crate::kit::Case {
            clause: $clause,
            name: stringify!($body),
            needs: {
                #[allow(unused_imports, reason = "a case names only some of them")]
                use $crate::{Capability::*, Counter::*};
                &[$($($need),+)?]
            },
            body: $body,
            real_time: false,
        }
    };
}
pub(crate) use case;
