//! The experiments. Each file measures, draws, and then words a verdict from the figures alone.

mod fork_join;
mod outage;
mod queues;
mod separate_pools;
mod thread_cost;
mod thread_count;
mod virtual_threads;

use std::mem;

use poollab_bench::machine;
use poollab_results::{Chart, Experiment};

use crate::Lab;

/// Every experiment, in the order of the report.
pub const EXPERIMENTS: [Design; 7] = [
    thread_cost::DESIGN,
    thread_count::DESIGN,
    outage::DESIGN,
    queues::DESIGN,
    separate_pools::DESIGN,
    fork_join::DESIGN,
    virtual_threads::DESIGN,
];

/// An experiment that has yet to be run.
#[derive(Clone, Copy, Debug)]
pub struct Design {
    /// What the command line calls it.
    pub name: &'static str,
    /// What it asks.
    pub question: &'static str,
    /// The most threads that it gives one pool. A machine that is short of threads gets fewer.
    pub threads: usize,
    /// The memory that it stays within, in MiB, a JVM's included.
    pub mebibytes: usize,
    method: &'static str,
    measure: fn(&mut Lab) -> Findings,
}

struct Findings {
    charts: Vec<Chart>,
    /// Its sentences.
    verdict: Vec<String>,
}

impl Design {
    /// Runs it, which takes some seconds.
    ///
    /// # Panics
    ///
    /// If the system refuses a thread that is within the budget.
    pub fn run(&self, lab: &mut Lab) -> Experiment {
        lab.thread_limit = self.threads.min(machine::thread_budget() as usize);
        let Findings {
            mut charts,
            verdict,
        } = (self.measure)(lab);
        // An empty chart keeps its place, since the others' file names are their numbers.
        for chart in charts.iter_mut().filter(|chart| chart.series.is_empty()) {
            chart.title += " (unavailable here)";
        }
        let place = EXPERIMENTS.iter().take_while(|e| e.name != self.name);
        Experiment {
            // The results file keeps experiments in order of id.
            id: format!("{}-{}", place.count() + 1, self.name),
            run: lab.run().id,
            question: self.question.into(),
            method: format!(
                "{} A figure is the median of its rounds, with the quartiles in brackets. \
                 Budget: {} threads in a pool, and {} MiB.",
                self.method, self.threads, self.mebibytes
            ),
            charts,
            verdict: verdict.join(" "),
            notes: mem::take(&mut lab.notes),
        }
    }
}
