//! Made-up results that use every part of the format.

use poollab_results::{
    Axis, Benchmark, Cell, Chart, Clause, Column, Conformance, Estimate, Experiment, Family,
    Machine, Mark, Measurement, Metric, Outcome, Param, Point, QueueBound, Results, Run, RunId,
    Sample, Scale, Series, Subject, Unit, Verdict, Workload,
};

const RUN: RunId = RunId(1);

/// A subject whose median time per task is `nanoseconds`.
pub(crate) fn timed(name: &str, family: Family, nanoseconds: u64) -> Measurement {
    let sample = |percent: u64| Sample {
        operations: 100,
        wall_ns: nanoseconds * percent,
        cpu_ns: Some(2 * nanoseconds * percent),
        cross_core_ns: Some(100),
        ..Sample::default()
    };
    Measurement {
        subject: Subject {
            name: name.into(),
            family,
            queue_bound: QueueBound::Unbounded,
            description: "A pool.".into(),
        },
        run: RUN,
        outcome: Outcome::Samples([90, 96, 100, 104, 130].map(sample).into()),
        notes: Vec::new(),
    }
}

pub(crate) fn flood(producers: u64, measurements: Vec<Measurement>) -> Benchmark {
    Benchmark {
        workload: Workload {
            name: "flood".into(),
            description: "Many empty tasks.".into(),
            operation: "task".into(),
            params: [(Param::Workers, 2), (Param::Producers, producers)].into(),
            metrics: vec![Metric::Time],
            main: true,
        },
        measurements,
    }
}

/// Results in which every piece of free text is `text`.
pub(crate) fn everything(text: &str) -> Results {
    let case = |producers| {
        let mut subjects = vec![
            timed("stealing", Family::Ours, 20 * producers),
            timed("ctl/array", Family::Ours, 400),
            timed(&format!("ours {text}"), Family::Ours, 90),
            timed(text, Family::RustPeer, 100),
            timed("rayon", Family::RustPeer, 1),
            timed("jdk/array", Family::Jdk, 1),
        ];
        subjects[3].notes = vec![text.into()];
        subjects[3].subject.description = text.into();
        subjects[4].outcome = Outcome::Failed(text.into());
        subjects[5].outcome = Outcome::Unavailable(text.into());
        let mut case = flood(producers, subjects);
        case.workload.name = text.into();
        case.workload.description = text.into();
        case.workload.operation = text.into();
        case
    };
    Results {
        runs: vec![run(text)],
        benchmarks: [1, 2, 4].map(case).into(),
        conformance: Some(conformance(text)),
        experiments: vec![experiment(text)],
    }
}

fn run(text: &str) -> Run {
    Run {
        id: RUN,
        started: text.into(),
        plan: text.into(),
        machine: Machine {
            cpu: text.into(),
            cores: 2,
            memory_bytes: Some(1 << 30),
            os: text.into(),
            arch: text.into(),
        },
        versions: [(text.into(), text.into())].into(),
        notes: vec![text.into()],
    }
}

/// One clause, which `ctl` passes, `condvar` and `rayon` fail, and `per-task` is not asked.
pub(crate) fn conformance(text: &str) -> Conformance {
    let column = |(name, family): (&str, _)| Column {
        name: name.into(),
        family,
    };
    let cell = |(subject, verdict): (&str, _)| Cell {
        subject: subject.into(),
        verdict,
        detail: (verdict != Verdict::Pass).then(|| text.into()),
    };
    let ours = ["ctl", "condvar", "per-task"].map(|name| (name, Family::Ours));
    let peers = ["rayon", text].map(|name| (name, Family::RustPeer));
    let cells = [
        ("ctl", Verdict::Pass),
        ("condvar", Verdict::Fail),
        ("rayon", Verdict::Fail),
        (text, Verdict::Unsupported),
    ];
    Conformance {
        subjects: ours.into_iter().chain(peers).map(column).collect(),
        clauses: vec![Clause {
            id: text.into(),
            group: text.into(),
            title: text.into(),
            text: format!("{text} `{text}`"),
            cells: cells.map(cell).into(),
        }],
    }
}

fn experiment(text: &str) -> Experiment {
    let axis = |unit, scale| Axis {
        label: text.into(),
        unit,
        scale,
    };
    let series = |(name, mark, points): (&str, _, u32)| Series {
        name: name.into(),
        mark,
        points: (0..points)
            .map(f64::from)
            .map(|x| {
                let value = 1e6 * f64::from(points) * (1.0 + x).sqrt();
                let (low, high) = (0.9 * value, 1.2 * value);
                let y = Estimate { value, low, high };
                Point { x, y }
            })
            .collect(),
    };
    let all_series = [
        (text, Mark::Line, 40),
        ("ctl", Mark::Points, 10),
        ("a formula", Mark::Reference, 30),
    ];
    let chart = |scale| Chart {
        title: text.into(),
        x: axis(Unit::Count, scale),
        y: axis(Unit::Nanoseconds, Scale::Linear),
        series: all_series.map(series).into(),
    };
    let categories = Scale::Categories(vec![text.into(), "another".into()]);
    Experiment {
        id: text.into(),
        run: RUN,
        question: text.into(),
        method: text.into(),
        charts: [Scale::Linear, Scale::Log, categories].map(chart).into(),
        verdict: text.into(),
        notes: vec![text.into()],
    }
}
