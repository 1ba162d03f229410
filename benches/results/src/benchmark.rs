//! A workload, the subjects that ran it, and their raw samples.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{Metric, RunId, Unit};

/// One workload at one choice of parameters, with every subject that was asked to run it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Benchmark {
    /// What was run.
    pub workload: Workload,
    /// One for each subject.
    pub measurements: Vec<Measurement>,
}

/// What was run. Workloads with one name and different parameters form a sweep.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Workload {
    /// A short name, such as `flood`.
    pub name: String,
    /// What it does, in a sentence.
    pub description: String,
    /// What [`Sample::operations`] counts, in the singular: `task`, `timer`, `round trip`.
    pub operation: String,
    /// The settings of this case.
    pub params: BTreeMap<Param, u64>,
    /// The metrics that it exists to measure, the headline first.
    pub metrics: Vec<Metric>,
    /// Whether it is one of the main cases, which `compare` runs and an overview should show.
    #[serde(default)]
    pub main: bool,
}

impl Workload {
    /// The name and the parameters, unique in a file: `flood/workers=2/producers=4`.
    pub fn id(&self) -> String {
        let params = self.params.iter();
        params.fold(self.name.clone(), |id, (param, value)| {
            format!("{id}/{param}={value}")
        })
    }

    /// The metric by which subjects are ranked.
    pub fn headline(&self) -> Metric {
        self.metrics.first().copied().unwrap_or(Metric::Time)
    }
}

/// A setting that a workload can be swept over.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Param {
    /// Threads in the pool.
    Workers,
    /// Threads that submit.
    Producers,
    /// How long a task computes or sleeps.
    TaskNs,
    /// How many tasks there are, where that is the point of the workload.
    Tasks,
    /// The size of a task's capture or result.
    Bytes,
}

impl Param {
    /// The unit of its values.
    pub fn unit(self) -> Unit {
        match self {
            Self::Workers | Self::Producers | Self::Tasks => Unit::Count,
            Self::TaskNs => Unit::Nanoseconds,
            Self::Bytes => Unit::Bytes,
        }
    }
}

impl fmt::Display for Param {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Workers => "workers",
            Self::Producers => "producers",
            Self::TaskNs => "task_ns",
            Self::Tasks => "tasks",
            Self::Bytes => "bytes",
        })
    }
}

/// What one subject made of one workload.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Measurement {
    /// Who ran it.
    pub subject: Subject,
    /// When and where.
    pub run: RunId,
    /// The samples, or why there are none.
    pub outcome: Outcome,
    /// What a reader should know, such as that the workload was scaled down.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
}

impl Measurement {
    /// The samples, in the order they were taken.
    pub fn samples(&self) -> &[Sample] {
        match &self.outcome {
            Outcome::Samples(samples) => samples,
            Outcome::Unavailable(_) | Outcome::Failed(_) => &[],
        }
    }
}

/// The samples, or why there are none.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    /// Every sample ran and gave the right answer.
    Samples(Vec<Sample>),
    /// It cannot be measured here, for this reason.
    Unavailable(String),
    /// It rejected a task, hung or gave a wrong answer, as described.
    Failed(String),
}

/// A pool in one configuration.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Subject {
    /// `stealing` or `rayon`; a variant follows a slash, as in `ctl/array` or `jdk/fork-join`.
    pub name: String,
    /// Whose it is.
    pub family: Family,
    /// How many tasks may wait in it.
    pub queue_bound: QueueBound,
    /// How it is set up and called, in a sentence.
    pub description: String,
}

/// Whose pool a subject is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Family {
    /// One of poollab's executors.
    Ours,
    /// Someone else's Rust pool.
    RustPeer,
    /// One of the JDK's executors.
    Jdk,
}

/// How many tasks may wait in a subject before a producer has to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum QueueBound {
    /// As many as memory allows.
    Unbounded,
    /// This many. Zero means that each task goes straight to a thread.
    Tasks(u64),
}

impl fmt::Display for QueueBound {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unbounded => f.pad("unbounded"),
            Self::Tasks(0) => f.pad("no queue"),
            Self::Tasks(tasks) => tasks.fmt(f),
        }
    }
}

/// One timed execution of a workload. `None` is a reading that could not be had.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Sample {
    /// How many tasks, timers or round trips it did.
    pub operations: u64,
    /// Elapsed time.
    pub wall_ns: u64,
    /// Processor time of the whole process, user and system.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cpu_ns: Option<u64>,
    /// How much memory the process gained.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub memory_bytes: Option<u64>,
    /// The spread of single operations, where the workload times each.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub latency: Option<Latency>,
    /// The elapsed time of a pool with no overhead, where the tasks do real work.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ideal_ns: Option<u64>,
    /// A cache line's round trip between two cores, read next to the sample.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cross_core_ns: Option<u64>,
}

/// Percentiles of the single operations in a sample.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Latency {
    /// The median.
    pub p50_ns: u64,
    /// The 90th percentile.
    pub p90_ns: u64,
    /// The 99th percentile.
    pub p99_ns: u64,
    /// The slowest.
    pub max_ns: u64,
}

impl Latency {
    /// The percentiles of these times, or `None` if there are none.
    pub fn of(nanoseconds: impl IntoIterator<Item = u64>) -> Option<Self> {
        let sorted = crate::summary::sorted(nanoseconds.into_iter().map(|ns| ns as f64));
        let at = |q| crate::quantile(&sorted, q).map(|ns| ns.round() as u64);
        Some(Self {
            p50_ns: at(0.5)?,
            p90_ns: at(0.9)?,
            p99_ns: at(0.99)?,
            max_ns: at(1.0)?,
        })
    }
}
