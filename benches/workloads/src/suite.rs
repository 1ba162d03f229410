//! Runs the chosen cases, prints each as it ends, and saves it.

use std::io::{self, Write};
use std::path::PathBuf;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use poollab_jdk::{Jdk, JvmError, NoJdk};
use poollab_results::{Family, Results, Run};

use crate::filter::{self, FilterError};
use crate::jvm::Java;
use crate::sampler::Sampler;
use crate::subject::PATIENCE;
use crate::{Case, Plan, Subject, machine, subjects, table};

/// A run of the benchmarks, ready to start.
#[derive(Debug)]
#[must_use]
pub struct Suite {
    plan: Plan,
    subjects: Vec<Subject>,
    workload_filters: Vec<String>,
    subject_filters: Vec<String>,
    results_file: Option<PathBuf>,
    patience: Duration,
}

/// Why a run could not start or go on. A subject that fails is a result, not an error.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A name chose nothing.
    #[error(transparent)]
    Filter(#[from] FilterError),
    /// The JDK was asked for by name, and there is none.
    #[error(transparent)]
    NoJdk(#[from] NoJdk),
    /// The JDK was asked for by name, and could not compile the workloads.
    #[error(transparent)]
    Java(#[from] JvmError),
    /// The results could not be saved.
    #[error(transparent)]
    Results(#[from] poollab_results::Error),
    /// The tables could not be printed.
    #[error(transparent)]
    Output(#[from] io::Error),
}

impl Suite {
    /// Every case of `plan` on every built-in subject, the JDK's included if one is found.
    pub fn new(plan: Plan) -> Self {
        Self {
            plan,
            subjects: [subjects::rust(), subjects::jdk()].concat(),
            workload_filters: Vec::new(),
            subject_filters: Vec::new(),
            results_file: None,
            patience: PATIENCE,
        }
    }

    /// Adds a subject, in place of any that has its name.
    pub fn with(mut self, subject: Subject) -> Self {
        self.subjects.retain(|other| other.name() != subject.name());
        self.subjects.push(subject);
        self
    }

    /// Runs only these workloads: `flood`, or `flood/producers=4`. An empty list means all.
    pub fn only_workloads(mut self, names: impl IntoIterator<Item: Into<String>>) -> Self {
        self.workload_filters = names.into_iter().map(Into::into).collect();
        self
    }

    /// Runs only these subjects, or the families `ours`, `peers` and `jdk`. An empty list means all.
    pub fn only_subjects(mut self, names: impl IntoIterator<Item: Into<String>>) -> Self {
        self.subject_filters = names.into_iter().map(Into::into).collect();
        self
    }

    /// Adds each case to this results file as soon as it ends.
    pub fn save_to(mut self, results_file: impl Into<PathBuf>) -> Self {
        self.results_file = Some(results_file.into());
        self
    }

    /// Sets how long to wait for a pool's tasks before calling them lost. The default is a minute.
    pub fn patience(mut self, patience: Duration) -> Self {
        self.patience = patience;
        self
    }

    /// Prints each chosen case with its subjects, and runs nothing.
    pub fn list(&self, out: &mut dyn Write) -> Result<(), Error> {
        for (case, subjects) in self.lineup()? {
            let names: Vec<_> = subjects.iter().map(|subject| subject.name()).collect();
            writeln!(out, "{}: {}", case.id(), names.join(" "))?;
        }
        Ok(())
    }

    /// Runs it, with a table for each case on `out` and progress on standard error.
    /// Returns the results of this run alone.
    pub fn run(&self, out: &mut dyn Write) -> Result<Results, Error> {
        let mut lineup = self.lineup()?;
        let mut run = machine::start_run(self.plan);
        let is_jdk = |subject: &&Subject| subject.about.family == Family::Jdk;
        let wants_jdk = lineup.iter().flat_map(|(_, subjects)| subjects).any(is_jdk);
        let mut java = if wants_jdk {
            self.java(&mut run)?
        } else {
            None
        };
        if java.is_none() {
            lineup
                .iter_mut()
                .for_each(|(_, subjects)| subjects.retain(|s| !is_jdk(s)));
            lineup.retain(|(_, subjects)| !subjects.is_empty());
        }
        for note in &run.notes {
            notify(note);
        }

        let progress = self.progress_bar(&lineup);
        let mut results = Results::default();
        for (index, (case, subjects)) in lineup.iter().enumerate() {
            if progress.is_hidden() && self.plan != Plan::Smoke {
                notify(&format!("[{}/{}] {}", index + 1, lineup.len(), case.id()));
            }
            let sampler = Sampler {
                case,
                effort: self.plan.effort(case),
                patience: self.patience,
                java: java.as_mut(),
                progress: &progress,
            };
            let benchmark = sampler.run(subjects, run.id);
            if let Some(path) = &self.results_file {
                let record = |saved: &mut Results| saved.record_benchmark(&run, benchmark.clone());
                if let Some(set_aside) = Results::update(path, record)? {
                    progress.suspend(|| notify(&set_aside.to_string()));
                }
            }
            progress.suspend(|| table::write(out, &benchmark))?;
            results.record_benchmark(&run, benchmark);

            // What the JIT compiler learned from one workload must not mislead it in the next.
            let next_kind = lineup.get(index + 1).map(|(next, _)| next.kind);
            if let Some(java) = java.as_mut().filter(|_| next_kind != Some(case.kind)) {
                java.retire();
            }
        }
        Ok(results)
    }

    fn lineup(&self) -> Result<Vec<(Case, Vec<&Subject>)>, FilterError> {
        filter::check_subjects(&self.subjects, &self.subject_filters)?;
        let skip_jdk = self.plan == Plan::Quick && self.subject_filters.is_empty();
        let mut lineup = Vec::new();
        for case in filter::cases(self.plan, &self.workload_filters)? {
            let mut subjects = filter::subjects(&self.subjects, &self.subject_filters, &case);
            subjects.retain(|subject| !(skip_jdk && subject.about.family == Family::Jdk));
            if !subjects.is_empty() {
                lineup.push((case, subjects));
            }
        }
        if lineup.is_empty() {
            Err(FilterError::Disjoint)
        } else {
            Ok(lineup)
        }
    }

    /// Going without the JDK is worth a note, or an error if it was asked for by name.
    fn java(&self, run: &mut Run) -> Result<Option<Java>, Error> {
        let found = Jdk::find().map_err(Error::from).and_then(|jdk| {
            let version = jdk.version().to_owned();
            Ok((Java::new(jdk)?, version))
        });
        match found {
            Ok((java, version)) => {
                run.versions.insert("jdk".into(), version);
                Ok(Some(java))
            }
            Err(why) if self.subject_filters.is_empty() => {
                run.notes.push(format!("The JDK was not timed: {why}"));
                Ok(None)
            }
            Err(why) => Err(why),
        }
    }

    fn progress_bar(&self, lineup: &[(Case, Vec<&Subject>)]) -> ProgressBar {
        let samples = lineup.iter().map(|(case, subjects)| {
            let effort = self.plan.effort(case);
            u64::from(effort.launches * effort.rounds) * subjects.len() as u64
        });
        // It has no ticking thread, so it is never drawn during a sample.
        let style = ProgressStyle::with_template("{elapsed:>4} {bar:24} {percent:>3}% {wide_msg}");
        ProgressBar::new(samples.sum())
            .with_style(style.expect("the template is valid"))
            .with_finish(ProgressFinish::AndClear)
    }
}

/// A closed standard error is no reason to lose a run.
fn notify(line: &str) {
    let _ = writeln!(io::stderr(), "{line}");
}
