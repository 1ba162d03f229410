//! The file survives what happens to files, and ratios compare like with like.

use std::fs;

use poollab_results::*;

fn run(id: u64) -> Run {
    Run {
        id: RunId(id),
        started: "2027-01-01T00:00:00Z".into(),
        plan: "short".into(),
        machine: Machine {
            cpu: "test".into(),
            cores: 2,
            memory_bytes: None,
            os: "test".into(),
            arch: "test".into(),
        },
        versions: [("rustc".into(), "1.95.0".into())].into(),
        notes: vec![],
    }
}

/// Each sample is (nanoseconds per task, cross-core latency).
fn timed(name: &str, family: Family, run: u64, samples: &[(u64, u64)]) -> Measurement {
    let samples = samples.iter().map(|&(ns, cross_core)| Sample {
        operations: 10,
        wall_ns: ns * 10,
        ideal_ns: Some(50),
        cross_core_ns: Some(cross_core),
        ..Sample::default()
    });
    Measurement {
        subject: Subject {
            name: name.into(),
            family,
            queue_bound: QueueBound::Tasks(8),
            description: String::new(),
        },
        run: RunId(run),
        outcome: Outcome::Samples(samples.collect()),
        notes: vec![],
    }
}

fn flood(producers: u64, measurements: Vec<Measurement>) -> Benchmark {
    Benchmark {
        workload: Workload {
            name: "flood".into(),
            description: String::new(),
            operation: "task".into(),
            params: [(Param::Producers, producers), (Param::Workers, 2)].into(),
            metrics: vec![Metric::Time],
            main: true,
        },
        measurements,
    }
}

fn pair(run: u64) -> Vec<Measurement> {
    vec![
        timed("rayon", Family::RustPeer, run, &[(40, 100)]),
        timed("ctl", Family::Ours, run, &[(10, 100)]),
    ]
}

fn experiment(y: f64) -> Experiment {
    let axis = Axis {
        label: "threads".into(),
        unit: Unit::Count,
        scale: Scale::Log,
    };
    let points = vec![Point {
        x: 0.1 + 0.2,
        y: Estimate::exact(y),
    }];
    Experiment {
        id: "threads".into(),
        run: RunId(1),
        question: "How many?".into(),
        method: String::new(),
        charts: vec![Chart {
            title: String::new(),
            x: axis.clone(),
            y: axis,
            series: vec![Series {
                name: "ctl".into(),
                mark: Mark::Line,
                points,
            }],
        }],
        verdict: "Two.".into(),
        notes: vec![],
    }
}

fn some_results() -> Results {
    let mut results = Results::default();
    results.record_benchmark(&run(1), flood(1, pair(1)));
    results.record_benchmark(&run(1), flood(4, pair(1)));
    results.record_experiment(&run(1), experiment(2.0));
    results
}

#[test]
fn what_is_saved_is_loaded() {
    let dir = tempfile::tempdir().unwrap();
    let path = dir.path().join("new/folder").join(FILE_NAME);
    some_results().save(&path).unwrap();
    assert_eq!(Results::load(&path).unwrap(), some_results());
    assert_eq!(fs::read_dir(path.parent().unwrap()).unwrap().count(), 1);
}

#[test]
fn a_filtered_run_replaces_only_what_it_timed() {
    let mut results = some_results();
    let again = timed("ctl", Family::Ours, 2, &[(5, 100)]);
    results.record_benchmark(&run(2), flood(4, vec![again.clone()]));

    assert_eq!(results.benchmarks[0], flood(1, pair(1)));
    assert_eq!(
        results.benchmarks[1],
        flood(4, vec![pair(1).remove(0), again])
    );
    assert_eq!(results.runs, [run(1), run(2)]);
    let ratio = results.benchmarks[1].standings(Metric::Time)[0]
        .ratio
        .unwrap();
    assert_eq!((ratio.times.value, ratio.like_for_like), (8.0, false));
}

#[test]
fn a_run_with_nothing_left_is_forgotten() {
    let mut results = Results::default();
    results.record_benchmark(&run(1), flood(1, pair(1)));
    results.record_benchmark(&run(2), flood(1, pair(2)));
    assert_eq!(results.runs, [run(2)]);
}

#[test]
fn unreadable_files_name_the_cause_and_the_command() {
    let dir = tempfile::tempdir().unwrap();
    let path = dir.path().join(FILE_NAME);
    let expect = |cause: &str| {
        let message = Results::load(&path).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
        assert!(message.contains("`just bench`"), "{message}");
    };
    expect("no results");

    some_results().save(&path).unwrap();
    let whole = fs::read_to_string(&path).unwrap();
    let orphaned = whole.replace(r#""id":1"#, r#""id":7"#);
    for damaged in [
        "",
        "[]",
        r#"{"format":1}"#,
        &whole[..whole.len() / 2],
        &orphaned,
    ] {
        fs::write(&path, damaged).unwrap();
        expect("damaged");
    }
    fs::write(&path, r#"{"format":2,"runs":"elsewhere"}"#).unwrap();
    expect("newer poollab");
}

#[test]
fn an_update_keeps_a_file_that_it_cannot_read() {
    let dir = tempfile::tempdir().unwrap();
    let path = dir.path().join(FILE_NAME);
    let contents = ["{", r#"{"format":2}"#];
    let kept = contents.map(|old| {
        fs::write(&path, old).unwrap();
        Results::update(&path, |_| {}).unwrap().unwrap().0
    });
    assert_eq!(kept.map(|path| fs::read_to_string(path).unwrap()), contents);
    assert_eq!(Results::load(&path).unwrap(), Results::default());
}

#[test]
fn a_value_that_json_cannot_hold_leaves_the_old_file_whole() {
    let dir = tempfile::tempdir().unwrap();
    let path = dir.path().join(FILE_NAME);
    some_results().save(&path).unwrap();
    let update = Results::update(&path, |r| {
        r.record_experiment(&run(1), experiment(f64::NAN))
    });
    assert!(matches!(update, Err(Error::Write { .. })));
    assert_eq!(Results::load(&path).unwrap(), some_results());
}

fn ratios(benchmark: &Benchmark, metric: Metric) -> Vec<(&str, Option<(f64, bool)>)> {
    let standings = benchmark.standings(metric).into_iter();
    standings
        .map(|s| {
            (
                &*s.measurement.subject.name,
                s.ratio.map(|r| (r.times.value, r.like_for_like)),
            )
        })
        .collect()
}

#[test]
fn ratios_are_to_the_best_peer_and_show_losses() {
    let mut failed = timed("broken", Family::RustPeer, 1, &[]);
    failed.outcome = Outcome::Failed("lost a task".into());
    let mut subjects = vec![
        failed,
        timed("jdk", Family::Jdk, 1, &[(20, 100)]),
        timed("condvar", Family::Ours, 1, &[(80, 100)]),
    ];
    subjects.extend(pair(1));
    let benchmark = flood(1, subjects);
    let expected = [
        ("ctl", Some((2.0, true))),
        ("jdk", Some((1.0, true))),
        ("rayon", Some((0.5, true))),
        ("condvar", Some((0.25, true))),
        ("broken", None),
    ];
    assert_eq!(ratios(&benchmark, Metric::Time), expected);
    assert_eq!(ratios(&benchmark, Metric::Efficiency), expected);
    assert!(
        ratios(&benchmark, Metric::Cpu)
            .iter()
            .all(|(_, ratio)| ratio.is_none())
    );
}

#[test]
fn ratios_are_taken_within_one_cross_core_mode() {
    // Over all samples, `ctl` would seem six times as fast as `rayon`.
    let ctl = timed(
        "ctl",
        Family::Ours,
        1,
        &[(10, 100), (10, 104), (10, 98), (30, 450)],
    );
    let rayon = timed(
        "rayon",
        Family::RustPeer,
        1,
        &[(20, 101), (60, 455), (60, 460)],
    );
    let benchmark = flood(1, vec![ctl.clone(), rayon]);
    assert_eq!(benchmark.cross_core_mode(), Some(98..=196));
    assert_eq!(
        ratios(&benchmark, Metric::Time)[0],
        ("ctl", Some((2.0, true)))
    );

    let far = timed("rayon", Family::RustPeer, 1, &[(60, 1000)]);
    assert_eq!(
        ratios(&flood(1, vec![ctl, far]), Metric::Time)[0],
        ("ctl", Some((6.0, false)))
    );
}

#[test]
fn percentiles_and_units() {
    let latency = Latency::of((0..=100).rev()).unwrap();
    assert_eq!(
        (
            latency.p50_ns,
            latency.p90_ns,
            latency.p99_ns,
            latency.max_ns
        ),
        (50, 90, 99, 100)
    );
    assert_eq!(Latency::of([]), None);
    assert_eq!(Summary::of([f64::NAN]), None);
    let times = [0.0, 1.444, 999.7, 1.5e6, 2e12].map(|ns| Unit::Nanoseconds.format(ns));
    assert_eq!(times, ["0 ns", "1.44 ns", "1 µs", "1.5 ms", "2000 s"]);
    assert_eq!(
        flood(4, vec![]).workload.id(),
        "flood/workers=2/producers=4"
    );
}
