//! The results file: what was measured, on which machine, sample by sample.
//!
//! Benchmarks, experiments and the conformance suite write it, and the report reads it. It holds
//! raw samples only. Medians and ratios are worked out on reading, by [`Summary`] and
//! [`Benchmark::standings`], so the terminal and the report cannot disagree.
//!
//! ```
//! use poollab_results::{Conformance, Results};
//!
//! # let dir = tempfile::tempdir()?;
//! let path = dir.path().join(poollab_results::FILE_NAME);
//! Results::update(&path, |results| results.conformance = Some(Conformance::default()))?;
//! assert!(Results::load(&path)?.conformance.is_some());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod benchmark;
mod conformance;
mod experiment;
mod file;
mod metric;
mod run;
mod standing;
mod summary;

use serde::{Deserialize, Serialize};

pub use benchmark::{
    Benchmark, Family, Latency, Measurement, Outcome, Param, QueueBound, Sample, Subject, Workload,
};
pub use conformance::{Cell, Clause, Column, Conformance, Verdict};
pub use experiment::{Axis, Chart, Experiment, Mark, Point, Scale, Series};
pub use file::{Error, FILE_NAME, FORMAT, SetAside};
pub use metric::{Metric, Unit};
pub use run::{Machine, Run, RunId};
pub use standing::{Ratio, Standing};
pub use summary::{Difference, Estimate, Summary, quantile};

/// Everything in a results file.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Results {
    /// The runs that the measurements came from, oldest first.
    pub runs: Vec<Run>,
    /// One entry for each workload and choice of parameters.
    pub benchmarks: Vec<Benchmark>,
    /// The conformance matrix, if the suite was run.
    pub conformance: Option<Conformance>,
    /// The experiments, in order of id.
    pub experiments: Vec<Experiment>,
}

impl Results {
    /// The run with this id.
    pub fn run(&self, id: RunId) -> Option<&Run> {
        self.runs.iter().find(|run| run.id == id)
    }

    /// Adds what `run` measured. Only the subjects that it timed again are replaced.
    pub fn record_benchmark(&mut self, run: &Run, new: Benchmark) {
        let same_case = |old: &&mut Benchmark| old.workload.id() == new.workload.id();
        match self.benchmarks.iter_mut().find(same_case) {
            Some(old) => {
                old.workload = new.workload;
                for measurement in new.measurements {
                    replace_or_push(&mut old.measurements, measurement, |m| &m.subject.name);
                }
            }
            None => self.benchmarks.push(new),
        }
        self.record_run(run);
    }

    /// Adds an experiment of `run`, in place of any earlier one with its id.
    pub fn record_experiment(&mut self, run: &Run, experiment: Experiment) {
        replace_or_push(&mut self.experiments, experiment, |e| &e.id);
        self.experiments.sort_by(|a, b| a.id.cmp(&b.id));
        self.record_run(run);
    }

    /// Adds `run`, and forgets the runs of which nothing is left.
    fn record_run(&mut self, run: &Run) {
        replace_or_push(&mut self.runs, run.clone(), |run| &run.id);
        let used: Vec<_> = self.runs_in_use().collect();
        self.runs.retain(|run| used.contains(&run.id));
    }

    fn runs_in_use(&self) -> impl Iterator<Item = RunId> {
        let measurements = self.benchmarks.iter().flat_map(|b| &b.measurements);
        let experiments = self.experiments.iter().map(|e| e.run);
        measurements.map(|m| m.run).chain(experiments)
    }
}

fn replace_or_push<T, K: PartialEq>(items: &mut Vec<T>, new: T, key: impl Fn(&T) -> &K) {
    match items.iter_mut().find(|old| key(old) == key(&new)) {
        Some(old) => *old = new,
        None => items.push(new),
    }
}
