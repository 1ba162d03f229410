//! `per-task`, which stands in for virtual threads, beside the real ones.

use std::time::Duration;

use poollab::prelude::*;
use poollab_bench::measure::Stopwatch;
use poollab_results::{Difference, Estimate, Unit};

use super::{Design, Findings};
use crate::Lab;
use crate::chart::{chart, dots, formula, line, linear, log, rows};
use crate::evidence::{UNAVAILABLE, bytes, compare, count, nanos, ratio, show, time, versus};
use crate::java::Java;
use crate::load::{Arrivals, Downstream, Load};
use crate::rig::{self, VALID};

pub(super) const DESIGN: Design = Design {
    name: "virtual-threads",
    question: "Where does a thread per task behave like virtual threads, and at what cost?",
    threads: 5000,
    mebibytes: 1024,
    method: "`per-task` and the JDK's virtual threads get the same loads: batches that sleep for \
             0.1 s; 5,000 tasks a second that sleep as long, for 0.4 s; 2,000 a second for a \
             downstream that can answer 1,000; and tasks that compute for 1 ms, against a fixed \
             pool in the same language. Memory is what the process gains for an OS thread, \
             without the kernel's share, and what the heap gains for a virtual one.",
    measure,
};

const MILLISECOND: Duration = Duration::from_millis(1);
const BATCHES: [usize; 3] = [100, 1000, 5000];
const VIRTUAL_BATCH: usize = 100_000;
const DEPTHS: [usize; 3] = [1, 100, 1000];

#[derive(Clone, Copy)]
enum Threads {
    PerTask,
    PerCore,
}

/// A load in terms that both languages can run. Each gives the elapsed time, the processor time for
/// a task, and the most tasks in progress at once.
#[derive(Clone, Copy)]
struct Trial {
    threads: Threads,
    tasks: usize,
    gap: Duration,
    compute: Duration,
    wait: Duration,
    connections: usize,
}

impl Trial {
    fn sleeping(tasks: usize, wait: Duration) -> Self {
        Self {
            threads: Threads::PerTask,
            tasks,
            gap: Duration::ZERO,
            compute: Duration::ZERO,
            wait,
            connections: tasks,
        }
    }

    fn in_rust(self, lab: &Lab) -> [f64; 3] {
        let pool: Box<dyn ExecutorService> = match self.threads {
            Threads::PerTask => Box::new(rig::per_task(lab.thread_limit).build().expect(VALID)),
            Threads::PerCore => Box::new(rig::fixed(lab.cores)),
        };
        let downstream = Downstream::new(self.wait).with_connections(Some(self.connections));
        let arrivals = Arrivals::evenly(self.tasks, self.gap);
        let stopwatch = Stopwatch::start();
        let log = Load::new(self.compute, downstream).open(&*pool, &arrivals);
        pool.close();
        let cpu = stopwatch.stop(1).cpu_ns.map_or(UNAVAILABLE, |ns| ns as f64);
        [
            nanos(log.end()),
            cpu / self.tasks as f64,
            pool.stats().largest as f64,
        ]
    }

    fn in_java(self, java: &mut Java) -> [f64; 3] {
        let executor = match self.threads {
            Threads::PerTask => "virtual",
            Threads::PerCore => "fixed",
        };
        let (tasks, connections) = (self.tasks, self.connections);
        let [gap, compute, wait] = [self.gap, self.compute, self.wait].map(|t| t.as_nanos());
        let request = format!("load {executor} {tasks} {gap} {compute} {wait} {connections}");
        let [elapsed, cpu, most] = java.ask(&request);
        [elapsed, cpu / tasks as f64, most]
    }
}

/// What one kind of thread did.
struct Figures {
    /// The time for each of the batches.
    batches: [Estimate; BATCHES.len()],
    /// The processor time for a task, under the steady load.
    cpu: Estimate,
    /// The most tasks at once, under the steady load and under overload.
    live: [Estimate; 2],
    /// The time to compute, against a fixed pool's.
    computing: Estimate,
}

fn figures(lab: &Lab, sleep: Duration, mut run: impl FnMut(Trial) -> [f64; 3]) -> Figures {
    let batches = BATCHES.map(|tasks| Trial::sleeping(lab.count(tasks), sleep));
    let steady = Trial {
        gap: MILLISECOND / 5,
        ..Trial::sleeping(lab.count(2000), sleep)
    };
    let overload = Trial {
        gap: MILLISECOND / 2,
        connections: 10,
        ..Trial::sleeping(lab.count(400), 10 * MILLISECOND)
    };
    let [own, pooled] = [Threads::PerTask, Threads::PerCore].map(|threads| Trial {
        threads,
        compute: MILLISECOND,
        ..Trial::sleeping(lab.count(100 * lab.cores), Duration::ZERO)
    });
    let batches = lab.sweep(batches, |trial, _| run(trial));
    let [[_, cpu, steady], [_, _, overload], [own, ..], [pooled, ..]] =
        lab.sweep([steady, overload, own, pooled], |trial, _| run(trial));
    Figures {
        batches: batches.map(|[elapsed, ..]| elapsed),
        cpu,
        live: [steady, overload],
        computing: ratio(own, pooled),
    }
}

fn measure(lab: &mut Lab) -> Findings {
    let sleep = lab.length(100);
    let parked = lab.threads(lab.count(DESIGN.threads)).min(1000);
    let ours = figures(lab, sleep, |trial| trial.in_rust(lab));
    let [our_memory, _] = lab.repeat(|| rig::parked_thread(parked, 2 << 20));
    let many = lab.count(VIRTUAL_BATCH);
    let (theirs, their_batch, their_memory) = lab.with_java(|lab, java| {
        // The largest batch goes first, which also warms up the JVM for the rest.
        let [batch, ..] = lab.repeat(|| Trial::sleeping(many, sleep).in_java(java));
        let theirs = figures(lab, sleep, |trial| trial.in_java(java));

        let memory = lab.sweep(DEPTHS, |depth, _| {
            // Enough threads to drown the heap's other changes, and few enough to fit in it.
            let threads = lab.count((2_000_000 / depth).min(20_000));
            java.ask(&format!("park {threads} {depth}"))
        });
        (theirs, batch, memory.map(|[bytes]| bytes))
    });

    let mut verdict = vec![
        behaviour("A thread per task", &ours, our_memory),
        behaviour("A virtual thread per task", &theirs, their_memory[0]),
    ];
    if theirs.cpu.value.is_finite() {
        verdict.push(format!(
            "So the stand-in's processor time is {} the real one's, its memory is {} it, and its \
             time for a batch of 5,000 is {} it. A virtual thread that is 1,000 calls deep takes {}.",
            versus(ours.cpu, theirs.cpu),
            versus(our_memory, their_memory[0]),
versus(ours.batches[2], theirs.batches[2]),
            bytes(their_memory[2])
        ));
    }

    let sizes = BATCHES.map(|tasks| lab.count(tasks) as f64);
    let their_batches = sizes.into_iter().zip(theirs.batches);
    let depths = DEPTHS.map(|depth| format!("virtual, depth {depth}"));
    let blank = Estimate::exact(UNAVAILABLE);
    let charts = vec![
        chart(
            "A batch of tasks that sleep",
            (
                log("tasks", Unit::Count),
                linear("time for the batch", Unit::Nanoseconds),
            ),
            [
                line("per-task", sizes.into_iter().zip(ours.batches)),
                line(
                    "jdk/virtual",
                    their_batches.chain([(many as f64, their_batch)]),
                ),
                formula(
                    "one sleep",
                    [sizes[0], many as f64].map(|x| (x, nanos(sleep))),
                ),
            ],
        ),
        chart(
            "Memory for a waiting task",
            (
                rows(["OS thread".into()].into_iter().chain(depths)),
                log("memory", Unit::Bytes),
            ),
            [
                dots("per-task", [our_memory]),
                dots("jdk/virtual", [blank].into_iter().chain(their_memory)),
            ],
        ),
        chart(
            "The most tasks in progress",
            (
                rows(["a steady load", "10 connections, overloaded"]),
                linear("tasks", Unit::Count),
            ),
            [
                dots("per-task", ours.live),
                dots("jdk/virtual", theirs.live),
            ],
        ),
    ];
    Findings { charts, verdict }
}

fn behaviour(subject: &str, figures: &Figures, memory: Estimate) -> String {
    let [steady, overload] = figures.live;
    if !steady.value.is_finite() {
        return format!("{subject} could not be measured here.");
    }
    let computing = match compare(figures.computing, Estimate::exact(1.0)) {
        Difference::Below => "is faster than",
        Difference::Above => "is slower than",
        Difference::Level | Difference::Unclear => "is not clearly faster than",
    };
    format!(
        "{subject} has {} tasks in progress under the steady load, each for {} of processor time \
         and {} of memory. Overloading 10 connections piles up {}. \
         For work that computes it {computing} a \
         fixed pool, at {} the time.",
        count(steady),
        time(figures.cpu),
        bytes(memory),
        count(overload),
        show(Unit::Ratio, figures.computing)
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::evidence::about;

    fn verdict(value: f64) -> String {
        let figure = about(value);
        let figures = Figures {
            batches: [figure; 3],
            cpu: figure,
            live: [figure; 2],
            computing: figure,
        };
        behaviour("It", &figures, figure)
    }

    #[test]
    fn the_verdict_follows_the_figures_or_says_that_there_are_none() {
        assert!(verdict(0.5).contains("it is faster than"));
        assert!(verdict(1.0).contains("not clearly faster"));
        assert!(verdict(1.5).contains("it is slower than"));
        assert_eq!(verdict(UNAVAILABLE), "It could not be measured here.");
    }
}
