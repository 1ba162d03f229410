//! Times the subjects of one case in turn, round after round, so that drift hits them all alike.

use std::panic::{self, AssertUnwindSafe};
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

use indicatif::ProgressBar;
use poollab_core::Panic;
use poollab_results::{Benchmark, Measurement, Metric, Outcome, RunId, Sample, Unit};

use crate::calibration::Calibration;
use crate::case::{Job, Size};
use crate::jvm::Java;
use crate::kind::Kind;
use crate::measure::{Footprint, cross_core_latency, nanos};
use crate::plan::Effort;
use crate::subject::{Runner, RustRunner};
use crate::{Case, Subject, machine};

const WEIGH_EVERY: Duration = Duration::from_millis(1);

pub(crate) struct Sampler<'a> {
    pub(crate) case: &'a Case,
    pub(crate) effort: Effort,
    pub(crate) patience: Duration,
    pub(crate) java: Option<&'a mut Java>,
    pub(crate) progress: &'a ProgressBar,
}

/// One subject's part in a case.
struct Lane<'a> {
    subject: &'a Subject,
    size: Calibration,
    /// The peak gain, until it is filed with the first sample.
    memory: Option<u64>,
    samples: Result<Vec<Sample>, String>,
}

impl Sampler<'_> {
    pub(crate) fn run(mut self, subjects: &[&Subject], run: RunId) -> Benchmark {
        let size = match self.case.size {
            Size::UpTo(_) => Calibration::up_to(self.largest_size()),
            Size::Exactly(_) => Calibration::exactly(self.largest_size()),
        };
        let lane = |&subject| Lane {
            subject,
            size,
            memory: None,
            samples: Ok(Vec::new()),
        };
        let mut lanes: Vec<_> = subjects.iter().map(lane).collect();

        for launch in 0..self.effort.launches {
            if let Some(java) = self.java.as_mut().filter(|_| launch > 0) {
                java.retire();
            }
            for lane in &mut lanes {
                if launch == 0 || self.is_java(lane) {
                    self.attempt(lane, Self::prepare);
                    self.attempt(lane, Self::weigh);
                }
            }
            for round in 0..self.effort.rounds {
                // A different subject leads each round.
                let leader = (launch * self.effort.rounds + round) as usize % lanes.len();
                for index in (leader..lanes.len()).chain(0..leader) {
                    self.attempt(&mut lanes[index], Self::record);
                    self.progress.inc(1);
                }
            }
        }
        Benchmark {
            workload: self.case.workload(),
            measurements: lanes
                .into_iter()
                .map(|lane| self.measurement(lane, run))
                .collect(),
        }
    }

    /// One failure ends a subject's part, and voids its earlier samples.
    fn attempt(&mut self, lane: &mut Lane, step: fn(&mut Self, &mut Lane) -> Result<(), String>) {
        self.progress
            .set_message(format!("{} on {}", self.case.id(), lane.subject.name()));
        if lane.samples.is_ok()
            && let Err(why) = step(self, lane)
        {
            lane.samples = Err(why);
        }
    }

    /// Finds how many operations fit in a sample, and warms a JVM up while doing so.
    fn prepare(&mut self, lane: &mut Lane) -> Result<(), String> {
        let mut warm_up = if self.is_java(lane) {
            self.effort.jvm_warm_up
        } else {
            Duration::ZERO
        };
        while !lane.size.is_settled() || !warm_up.is_zero() {
            let started = Instant::now();
            let sample = self.sample(lane)?;
            warm_up = warm_up.saturating_sub(started.elapsed());
            lane.size.learn(&sample, self.effort.sample_time);
        }
        Ok(())
    }

    /// Finds a Rust subject's peak memory, in a pass of its own since looking disturbs it.
    fn weigh(&mut self, lane: &mut Lane) -> Result<(), String> {
        let job = self.case.job(lane.size.operations(), self.patience);
        let weighs_itself = job.kind.about().metrics.contains(&Metric::Memory);
        if let Runner::Rust(run) = &lane.subject.runners[&job.kind]
            && !weighs_itself
            && let Some(footprint) = Footprint::start()
        {
            let mut look = || lane.memory = lane.memory.max(footprint.gain());
            supervise(run.clone(), job, WEIGH_EVERY, &mut look)?;
        }
        Ok(())
    }

    fn record(&mut self, lane: &mut Lane) -> Result<(), String> {
        let before = cross_core_latency();
        let mut sample = self.sample(lane)?;
        // A sample during which the cores moved falls between the two modes, and so in neither.
        sample.cross_core_ns = before
            .zip(cross_core_latency())
            .map(|(a, b)| nanos(a + b) / 2);
        sample.memory_bytes = sample.memory_bytes.or(lane.memory.take());
        if let Ok(samples) = &mut lane.samples {
            samples.push(sample);
        }
        Ok(())
    }

    fn sample(&mut self, lane: &Lane) -> Result<Sample, String> {
        let job = self.case.job(lane.size.operations(), self.patience);
        match &lane.subject.runners[&job.kind] {
            Runner::Rust(run) => supervise(run.clone(), job, job.patience / 10, &mut || ()),
            Runner::Jvm => {
                let java = self
                    .java
                    .as_mut()
                    .expect("JDK subjects are chosen only with a JDK");
                java.sample(lane.subject.name(), &job)
            }
        }
    }

    fn is_java(&self, lane: &Lane) -> bool {
        matches!(lane.subject.runners[&self.case.kind], Runner::Jvm)
    }

    fn largest_size(&self) -> u64 {
        let size = self.case.full_size().min(self.effort.max_operations);
        match self.case.kind {
            Kind::Sleepers => size.min(machine::thread_budget()),
            _ => size,
        }
    }

    fn measurement(&self, lane: Lane, run: RunId) -> Measurement {
        let job = self.case.job(lane.size.operations(), self.patience);
        let full = self.case.full_size();
        let scaled_down = (lane.size.operations() < full && lane.samples.is_ok()).then(|| {
            let [from, to] = [full, lane.size.operations()].map(|n| Unit::Count.format(n as f64));
            let why = match job.kind {
                Kind::Sleepers if lane.size.operations() < self.effort.max_operations => "threads",
                _ => "time",
            };
            format!(
                "Scaled down from {from} {}s to {to}, to save {why}.",
                job.kind.about().operation
            )
        });
        Measurement {
            subject: lane.subject.about_in(&job),
            run,
            outcome: lane.samples.map_or_else(Outcome::Failed, Outcome::Samples),
            notes: Vec::from_iter(scaled_down),
        }
    }
}

/// Runs a job on a thread of its own, so that a pool which panics or hangs fails alone.
/// Meanwhile it calls `look` once each `tick`.
fn supervise(
    run: RustRunner,
    job: Job,
    tick: Duration,
    look: &mut dyn FnMut(),
) -> Result<Sample, String> {
    let (sender, outcome) = mpsc::channel();
    let body = move || drop(sender.send(panic::catch_unwind(AssertUnwindSafe(|| run(&job)))));
    let thread = thread::Builder::new()
        .name(job.kind.about().name.into())
        .spawn(body);
    thread.map_err(|error| format!("could not start a thread: {error}"))?;

    // Longer than the workload's own patience, since that gives the better message. The wait is
    // counted in ticks, so that time spent suspended is not taken for a hang.
    let limit = 2 * job.patience;
    for _ in 0..limit.div_duration_f64(tick) as u64 {
        match outcome.recv_timeout(tick) {
            Ok(outcome) => return outcome.map_err(|panic| Panic::from(panic).message().into()),
            Err(_) => look(),
        }
    }
    Err(format!(
        "it hung for {limit:?}; its threads live on, and may disturb the rest of this run"
    ))
}
