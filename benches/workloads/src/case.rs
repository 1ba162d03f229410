//! A workload with its parameters, and one execution of it.

use std::collections::BTreeMap;
use std::time::Duration;

use poollab_core::DEFAULT_QUEUE_CAPACITY;
use poollab_results::{Param, Workload};

use crate::Setup;
use crate::kind::Kind;

/// A workload with its parameters.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Case {
    pub(crate) kind: Kind,
    pub(crate) params: BTreeMap<Param, u64>,
    pub(crate) size: Size,
    pub(crate) rank: Rank,
}

/// How many operations make a sample.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Size {
    /// This many, or fewer for a subject that would take too long.
    UpTo(u64),
    /// This many for everyone, because the figure depends on it.
    Exactly(u64),
}

/// How much a case matters, which decides the plans it is in and the time it gets.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Rank {
    /// In every plan.
    Headline,
    /// In the short and the full plan.
    Main,
    /// In the full plan.
    Detail,
    /// In the full plan, with few samples because each is long.
    Slow,
    /// In the full plan, with one sample.
    Slowest,
}

impl Case {
    /// Its name and parameters, such as `flood/workers=2/producers=4`.
    pub fn id(&self) -> String {
        self.workload().id()
    }

    pub(crate) fn workload(&self) -> Workload {
        let about = self.kind.about();
        Workload {
            name: about.name.into(),
            description: about.description.into(),
            operation: about.operation.into(),
            params: self.params.clone(),
            metrics: about.metrics.into(),
            main: self.rank <= Rank::Main,
        }
    }

    pub(crate) fn full_size(&self) -> u64 {
        let (Size::UpTo(operations) | Size::Exactly(operations)) = self.size;
        operations
    }

    pub(crate) fn job(&self, operations: u64, patience: Duration) -> Job {
        let param = |param, default| self.params.get(&param).copied().unwrap_or(default);
        let workers = match self.kind {
            Kind::Sleepers => operations,
            _ => param(Param::Workers, 1),
        };
        let capacity = match self.kind {
            Kind::Abort | Kind::CallerRuns | Kind::Discard | Kind::DiscardOldest => 1024,
            Kind::Block => 64,
            // These queue nearly everything at once, and waiting for room would never end.
            Kind::Nested
            | Kind::Backlog
            | Kind::Cancel
            | Kind::Purge
            | Kind::ShutdownNow
            | Kind::Priority => DEFAULT_QUEUE_CAPACITY.max(operations as usize),
            _ => DEFAULT_QUEUE_CAPACITY,
        };
        Job {
            kind: self.kind,
            setup: Setup {
                workers: workers as usize,
                capacity,
            },
            producers: param(Param::Producers, 1),
            task_time: Duration::from_nanos(param(Param::TaskNs, 0)),
            group: param(Param::Tasks, 10_000),
            bytes: param(Param::Bytes, 0),
            operations,
            patience,
        }
    }
}

/// Everything that a workload needs in order to take one sample.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Job {
    pub(crate) kind: Kind,
    pub(crate) setup: Setup,
    pub(crate) producers: u64,
    pub(crate) task_time: Duration,
    /// How many tasks make a batch.
    pub(crate) group: u64,
    pub(crate) bytes: u64,
    pub(crate) operations: u64,
    /// How long to wait for tasks before calling them lost.
    pub(crate) patience: Duration,
}

impl Job {
    /// The untimed pass that starts a new pool's threads and touches its memory.
    pub(crate) fn warm_up(&self) -> Self {
        Self {
            operations: self.operations.div_ceil(4).min(250_000),
            ..*self
        }
    }

    /// The operations, numbered from 0, in ranges of `size` or fewer.
    pub(crate) fn groups(&self, size: u64) -> impl Iterator<Item = std::ops::Range<u64>> + use<> {
        let end = self.operations;
        (0..end)
            .step_by(size as usize)
            .map(move |first| first..end.min(first + size))
    }
}
