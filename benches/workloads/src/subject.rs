//! A pool, and the workloads that it can run.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use poollab_core::DEFAULT_QUEUE_CAPACITY;
use poollab_results::{Family, QueueBound, Sample};

use crate::case::Job;
use crate::kind::Kind;
use crate::workloads::{costs, latency, throughput};
use crate::{Case, Pool, Setup};

/// How long a sample may take before it counts as hung.
pub(crate) const PATIENCE: Duration = Duration::from_secs(60);

/// A pool, and the workloads that it can run.
#[derive(Clone)]
pub struct Subject {
    pub(crate) about: poollab_results::Subject,
    pub(crate) runners: BTreeMap<Kind, Runner>,
}

/// Takes one sample. A wrong result is a panic.
pub(crate) type RustRunner = Arc<dyn Fn(&Job) -> Sample + Send + Sync>;

#[derive(Clone)]
pub(crate) enum Runner {
    Rust(RustRunner),
    Jvm,
}

impl Subject {
    /// A peer that runs every workload that needs no more than a [`Pool`].
    ///
    /// `start` builds the pool, afresh for each sample.
    pub fn new<P: Pool>(name: &str, start: impl Fn(Setup) -> P + Send + Sync + 'static) -> Self {
        let entry = Entry::new(Family::RustPeer, name, "", start);
        entry.common().details().into()
    }

    /// Says, in a sentence for the report, how the pool is set up.
    #[must_use]
    pub fn description(mut self, description: &str) -> Self {
        self.about.description = description.into();
        self
    }

    /// Says that the pool's queue holds [`Setup::capacity`] tasks. The default is no bound.
    #[must_use]
    pub fn bounded(mut self) -> Self {
        self.about.queue_bound = QueueBound::Tasks(DEFAULT_QUEUE_CAPACITY as u64);
        self
    }

    /// Says that each task goes straight to a thread.
    #[must_use]
    pub fn without_queue(mut self) -> Self {
        self.about.queue_bound = QueueBound::Tasks(0);
        self.runners.remove(&Kind::Backlog);
        self
    }

    /// Our pools and the Rust peers.
    pub fn built_in() -> Vec<Self> {
        crate::subjects::rust()
    }

    /// Its name in tables and charts.
    pub fn name(&self) -> &str {
        &self.about.name
    }

    /// A function that times `case` at about so many operations, if this subject can run it in
    /// this process. It is for drivers other than [`Suite`](crate::Suite), such as criterion.
    /// The function panics if the pool gets the wrong result.
    pub fn timer(&self, case: &Case) -> Option<impl Fn(u64) -> Sample> {
        match self.runners.get(&case.kind)? {
            Runner::Rust(run) => Some(|operations| run(&case.job(operations, PATIENCE))),
            Runner::Jvm => None,
        }
    }

    pub(crate) fn empty(family: Family, name: &str, description: &str) -> Self {
        let about = poollab_results::Subject {
            name: name.into(),
            family,
            queue_bound: QueueBound::Unbounded,
            description: description.into(),
        };
        Self {
            about,
            runners: BTreeMap::new(),
        }
    }

    pub(crate) fn runs(
        mut self,
        kind: Kind,
        run: impl Fn(&Job) -> Sample + Send + Sync + 'static,
    ) -> Self {
        self.runners.insert(kind, Runner::Rust(Arc::new(run)));
        self
    }

    pub(crate) fn can_run(&self, case: &Case) -> bool {
        self.runners.contains_key(&case.kind)
    }

    /// How the results file describes this subject, with the queue bound that `job` gives it.
    pub(crate) fn about_in(&self, job: &Job) -> poollab_results::Subject {
        let mut about = self.about.clone();
        if let QueueBound::Tasks(bound @ 1..) = &mut about.queue_bound {
            *bound = job.setup.capacity as u64;
        }
        about
    }
}

impl fmt::Debug for Subject {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.about.fmt(f)
    }
}

/// Builds a pool.
pub(crate) type Start<P> = dyn Fn(Setup) -> P + Send + Sync;

/// A subject in the making, which still knows the type of its pool.
///
/// A workload is compiled for a pool only if it is named here, and then with no dynamic call
/// between the two: the pool sees the closures that a user's program would give it.
pub(crate) struct Entry<P> {
    subject: Subject,
    start: Arc<Start<P>>,
}

impl<P: Pool> Entry<P> {
    pub(crate) fn new(
        family: Family,
        name: &str,
        description: &str,
        start: impl Fn(Setup) -> P + Send + Sync + 'static,
    ) -> Self {
        let subject = Subject::empty(family, name, description);
        Self {
            subject,
            start: Arc::new(start),
        }
    }

    pub(crate) fn runs(
        mut self,
        kind: Kind,
        run: impl Fn(&Job) -> Sample + Send + Sync + 'static,
    ) -> Self {
        self.subject = self.subject.runs(kind, run);
        self
    }

    /// Adds a workload that builds and ends its own pools.
    pub(crate) fn cold(self, kind: Kind, workload: fn(&Start<P>, &Job) -> Sample) -> Self {
        let start = Arc::clone(&self.start);
        self.runs(kind, move |job| workload(&*start, job))
    }

    /// Adds a workload that is timed on a new pool, after a shorter pass to warm it up.
    pub(crate) fn warm(self, kind: Kind, workload: fn(&P, &Job) -> Sample) -> Self {
        let start = Arc::clone(&self.start);
        self.runs(kind, move |job| warmed_up(start(job.setup), job, workload))
    }

    /// Adds the workloads that every general-purpose pool runs.
    pub(crate) fn common(self) -> Self {
        self.warm(Kind::Flood, throughput::flood)
            .warm(Kind::Batch, throughput::batch)
            .warm(Kind::TaskSize, throughput::task_size)
            .warm(Kind::Blocking, throughput::blocking)
            .cold(Kind::Nested, throughput::nested)
            .warm(Kind::RoundTrip, latency::round_trip)
            .warm(Kind::WakeUp, latency::round_trip)
            .warm(Kind::Sparse, costs::sparse)
            .cold(Kind::Idle, costs::idle)
            .cold(Kind::Backlog, costs::backlog)
    }

    /// Adds the workloads that only our pools and the strongest peers run, to save time.
    pub(crate) fn details(self) -> Self {
        self.warm(Kind::Scale, throughput::flood)
            .warm(Kind::LargeCapture, throughput::large_capture)
            .warm(Kind::LargeResult, throughput::large_result)
            .cold(Kind::Lifecycle, costs::lifecycle)
    }
}

impl<P> From<Entry<P>> for Subject {
    fn from(entry: Entry<P>) -> Self {
        entry.subject
    }
}

pub(crate) fn warmed_up<P: Pool>(pool: P, job: &Job, workload: fn(&P, &Job) -> Sample) -> Sample {
    workload(&pool, &job.warm_up());
    let sample = workload(&pool, job);
    pool.stop();
    sample
}
