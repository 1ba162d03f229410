//! Every workload runs on every subject, and a pool that misbehaves is caught.

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use poollab_bench::{Error, Plan, Pool, Subject, Suite};
use poollab_jdk::Jdk;
use poollab_results::{Metric, Outcome, QueueBound, Results};

fn run(suite: Suite) -> Results {
    suite.run(&mut io::sink()).unwrap()
}

fn assert_all_measured(results: &Results) {
    for benchmark in &results.benchmarks {
        let headline = benchmark.workload.headline();
        let portable = ![Metric::Memory, Metric::Cpu, Metric::CpuShare].contains(&headline);
        for standing in benchmark.standings(headline) {
            let readable = portable || cfg!(all(target_os = "linux", target_env = "gnu"));
            assert!(
                !standing.measurement.samples().is_empty()
                    && (standing.summary.is_some() || !readable),
                "{}: {:?}",
                benchmark.workload.id(),
                standing.measurement
            );
        }
    }
}

#[test]
fn every_rust_subject_gets_every_workload_right() {
    let results = run(Suite::new(Plan::Smoke).only_subjects(["ours", "peers"]));
    assert_all_measured(&results);
    assert_eq!(results.benchmarks.len(), Plan::Full.cases().len());
    for name in ["rustc", "poollab", "rayon", "tokio", "chili"] {
        assert!(
            results.runs[0].versions[name].starts_with(char::is_numeric),
            "{name}"
        );
    }
}

#[test]
#[ignore = "needs a JDK"]
fn live_jdk_gets_every_workload_right() {
    let Some(jdk) = Jdk::for_test("the JDK's benchmarks") else {
        return;
    };
    let results = run(Suite::new(Plan::Smoke).only_subjects(["jdk"]));
    assert_all_measured(&results);
    assert_eq!(results.benchmarks.len(), Plan::Full.cases().len());
    assert_eq!(results.runs[0].versions["jdk"], jdk.version());
}

type Task = Box<dyn FnOnce() + Send>;

/// Gives each task to a function, with its place in line.
struct Faulty(AtomicU64, Arc<dyn Fn(u64, Task) + Send + Sync>);

impl Pool for Faulty {
    fn execute(&self, task: impl FnOnce() + Send + 'static) {
        self.1(self.0.fetch_add(1, Relaxed), Box::new(task));
    }
}

fn faulty(handle: impl Fn(u64, Task) + Send + Sync + 'static) -> Subject {
    let handle = Arc::new(handle);
    Subject::new("faulty", move |_| Faulty(AtomicU64::new(0), handle.clone()))
}

/// Why `subject` failed each case of `workloads`. These pools run tasks on the caller or never, so
/// no amount of patience would help them.
fn failures(subject: Subject, workloads: &[&str], patience: Duration) -> Vec<String> {
    let suite = Suite::new(Plan::Smoke)
        .with(subject)
        .only_subjects(["faulty"]);
    let results = run(suite
        .only_workloads(workloads.iter().copied())
        .patience(patience));
    let measurements = results.benchmarks.into_iter().flat_map(|b| b.measurements);
    let why = measurements.map(|measurement| match measurement.outcome {
        Outcome::Failed(why) => why,
        other => panic!("it did not fail: {other:?}"),
    });
    why.collect()
}

#[test]
fn a_pool_that_loses_a_task_fails() {
    let lossy = faulty(|place, task| {
        if place != 1 {
            task();
        }
    });
    let workloads = [
        "flood/workers=1/producers=1",
        "batch/workers=1",
        "nested/workers=1",
        "sparse",
    ];
    let failures = failures(lossy, &workloads, Duration::from_millis(200));
    assert_eq!(failures.len(), workloads.len());
}

#[test]
fn a_pool_that_rejects_fails_with_its_message() {
    let full = faulty(|_, _| panic!("the queue is full"));
    assert_eq!(
        failures(full, &["round-trip"], Duration::from_secs(60)),
        ["the queue is full"]
    );
}

#[test]
fn a_pool_that_hangs_fails_and_the_run_goes_on() {
    let kept = Mutex::new(Vec::new());
    let stuck = faulty(move |_, task| kept.lock().unwrap().push(task));
    let failures = failures(stuck, &["round-trip", "wake-up"], Duration::from_millis(10));
    assert!(
        failures.len() == 2 && failures.iter().all(|why| why.contains("hung")),
        "{failures:?}"
    );
}

#[test]
fn samples_are_interleaved_and_each_has_a_new_pool() {
    let starts = Arc::new(Mutex::new(String::new()));
    let logged = |name: &'static str| {
        let starts = Arc::clone(&starts);
        Subject::new(name, move |_| {
            starts.lock().unwrap().push_str(name);
            Faulty(AtomicU64::new(0), Arc::new(|_, task| task()))
        })
    };
    let suite = Suite::new(Plan::Quick).with(logged("a")).with(logged("b"));
    run(suite.only_subjects(["a", "b"]).only_workloads(["sparse"]));
    let starts = starts.lock().unwrap();
    assert!(starts.ends_with("abbaab"), "{starts}");
}

#[test]
fn an_outside_pool_joins_the_saved_results() {
    let dir = tempfile::tempdir().unwrap();
    let file = dir.path().join("results.json");
    let suite = |subject, workload| {
        Suite::new(Plan::Smoke)
            .only_subjects([subject])
            .only_workloads([workload])
            .save_to(&file)
    };
    run(suite("rayon", "round-trip"));
    run(suite("rayon", "sparse"));
    let spawner = faulty(|_, task| drop(thread::spawn(task))).without_queue();
    run(suite("faulty", "round-trip").with(spawner));

    let saved = Results::load(&file).unwrap();
    assert_eq!(saved.benchmarks.len(), 2);
    let subjects = saved.benchmarks[0].measurements.iter().map(|m| &m.subject);
    let subjects: Vec<_> = subjects.map(|s| (s.name.as_str(), s.queue_bound)).collect();
    assert_eq!(
        subjects,
        [
            ("rayon", QueueBound::Unbounded),
            ("faulty", QueueBound::Tasks(0))
        ]
    );
}

#[test]
fn an_interrupted_run_keeps_what_it_finished() {
    struct Closed;
    impl Write for Closed {
        fn write(&mut self, _: &[u8]) -> io::Result<usize> {
            Err(io::ErrorKind::BrokenPipe.into())
        }
        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }
    let dir = tempfile::tempdir().unwrap();
    let file = dir.path().join("results.json");
    let suite = Suite::new(Plan::Smoke)
        .only_subjects(["rayon"])
        .save_to(&file);
    assert!(matches!(suite.run(&mut Closed), Err(Error::Output(_))));
    assert_eq!(Results::load(&file).unwrap().benchmarks.len(), 1);
}

fn listed(plan: Plan, workloads: &[&str], subjects: &[&str]) -> Result<String, String> {
    let suite = Suite::new(plan)
        .only_workloads(workloads.to_vec())
        .only_subjects(subjects.to_vec());
    let mut out = Vec::new();
    suite.list(&mut out).map_err(|error| error.to_string())?;
    Ok(String::from_utf8(out).unwrap())
}

#[test]
fn filters_choose_by_name_parameter_and_family() {
    let one = listed(
        Plan::Full,
        &["flood/producers=1/workers=1"],
        &["crossbeam-channel", "tokio"],
    );
    assert_eq!(
        one.unwrap(),
        "flood/workers=1/producers=1: crossbeam-channel tokio\n"
    );
    assert_eq!(
        listed(Plan::Quick, &["timers"], &["jdk"]).unwrap(),
        "timers: jdk/scheduled\n"
    );
    assert_eq!(
        listed(Plan::Quick, &["flood"], &[])
            .unwrap()
            .lines()
            .count(),
        2
    );
    assert!(!listed(Plan::Quick, &[], &[]).unwrap().contains("jdk"));

    let peers = listed(Plan::Short, &["join"], &["peers"]).unwrap();
    let peers: BTreeSet<_> = peers.split_whitespace().skip(1).collect();
    assert_eq!(peers, ["chili", "rayon"].into());
}

#[test]
fn a_name_that_chooses_nothing_is_an_error_that_lists_the_choices() {
    let error = |workloads, subjects| listed(Plan::Full, workloads, subjects).unwrap_err();
    assert!(error(&["flod"], &[]).contains("flood, batch"));
    assert!(error(&["flood/workers=99999"], &[]).contains("flood/workers=1/producers=1"));
    assert!(error(&[], &["rayn"]).contains("rayon"));
    assert!(error(&["flood"], &["chili"]).contains("none of those subjects"));
}
