//! What was measured, where and when.

use poollab_results::{Machine, Results, Run, Subject, Unit};

use super::{distinct, grouped};
use crate::text::counted;

#[derive(Debug)]
pub(crate) struct Setup<'a> {
    pub(crate) runs: &'a [Run],
    /// Each subject as it was first set up.
    pub(crate) subjects: Vec<&'a Subject>,
}

impl<'a> Setup<'a> {
    pub(crate) fn new(results: &'a Results) -> Self {
        let measurements = results.benchmarks.iter().flat_map(|b| &b.measurements);
        let subjects = measurements.map(|measurement| &measurement.subject);
        let names = distinct(subjects.clone().map(|subject| subject.name.as_str()));
        Self {
            runs: &results.runs,
            subjects: (names.into_iter())
                .filter_map(|name| subjects.clone().find(|subject| subject.name == name))
                .collect(),
        }
    }

    /// The runs, but for those that differ from an earlier one only in the time of day.
    pub(crate) fn distinct_runs(&self) -> Vec<&'a Run> {
        let occasion = |&run: &&'a Run| (self.day(run), &run.plan, &run.machine, &run.versions);
        let groups = grouped(self.runs, occasion).into_iter();
        groups.map(|(_, runs)| runs[0]).collect()
    }

    /// The runs' notes, each once.
    pub(crate) fn notes(&self) -> Vec<&'a str> {
        let notes = self.runs.iter().flat_map(|run| &run.notes);
        let groups = grouped(notes, |&note| note.as_str()).into_iter();
        groups.map(|(note, _)| note).collect()
    }

    pub(crate) fn machine(&self, machine: &Machine) -> String {
        let Machine { cpu, os, arch, .. } = machine;
        let cores = counted(machine.cores, "core");
        let memory = (machine.memory_bytes).map_or(String::new(), |bytes| {
            format!(", {}", Unit::Bytes.format(bytes as f64))
        });
        format!("{cpu}, {cores}{memory}, {arch}, {os}")
    }

    /// The date of a run, without the time.
    pub(crate) fn day<'r>(&self, run: &'r Run) -> &'r str {
        run.started.split('T').next().unwrap_or(&run.started)
    }
}
