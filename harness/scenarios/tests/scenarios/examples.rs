//! The examples, held to traces that the JDK gave.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use insta::Snapshot;
use insta::internals::SnapshotContents;
use poollab_conformance::contract;
use poollab_scenarios::{Example, Row, Subject};

use crate::{PORTS, hold_to_jdk, json_lines, live_jdk, play};

/// The groups of clauses that describe `ThreadPoolExecutor`, and where we depart from it.
const GROUPS: &str = "STATE ADMIT REJECT SIZE FAIL FUTURE INTERRUPT QUEUE STATS SAFE";

/// The clauses of those groups that no scenario can show. The conformance suite checks them.
const OUT_OF_REACH: [(&str, &str); 8] = [
    (
        "needs a hook or a custom policy",
        "STATE-09 STATE-11 REJECT-10 FAIL-05 FAIL-06 FAIL-07 FAIL-08 FUTURE-06 SAFE-09",
    ),
    (
        "needs the script's own thread to block",
        "STATE-12 STATE-13 STATE-14 STATE-15 FUTURE-04 SAFE-08",
    ),
    (
        "is about a race, or about a pool that has not settled",
        "ADMIT-08 ADMIT-09 FAIL-09 INTERRUPT-05 STATS-08",
    ),
    (
        "needs a task on the caller that does more than finish",
        "FAIL-10 INTERRUPT-07",
    ),
    (
        "needs a call or a setting that has no step",
        "ADMIT-13 ADMIT-14 REJECT-08 SIZE-01 SIZE-05 SIZE-12 FUTURE-03 FUTURE-12 FUTURE-13 \
         FUTURE-14 FUTURE-15 FUTURE-16 FUTURE-17 SAFE-07",
    ),
    (
        "is about a queue used without a pool, or about which waiter it serves",
        "QUEUE-05 QUEUE-08 QUEUE-10 QUEUE-11",
    ),
    (
        "is about something that the trace does not hold",
        "STATS-02 STATS-06 SAFE-06 SAFE-15",
    ),
    (
        "is about another kind of executor",
        "SAFE-12 SAFE-13 SAFE-14 SAFE-16",
    ),
];

fn here(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

fn file_stems(dir: &str) -> BTreeSet<String> {
    let stem = |path: PathBuf| path.file_stem().unwrap().to_str().unwrap().to_owned();
    let files = fs::read_dir(here(dir)).unwrap();
    files.map(|file| stem(file.unwrap().path())).collect()
}

fn snapshot(name: &str) -> Vec<Row> {
    let path = here(&format!("tests/scenarios/snapshots/{name}.snap"));
    let snapshot = Snapshot::from_file(&path).expect("`just record-jdk` writes a missing snapshot");
    let SnapshotContents::Text(text) = snapshot.contents() else {
        panic!("{name}.snap is not text");
    };
    let row = |line| serde_json::from_str(line).unwrap();
    text.to_string().lines().map(row).collect()
}

/// Traces from OpenJDK 25.0.2 that did not come through our driver, and so check it too.
fn assert_gives_the_recorded_traces(subject: Subject, mut play: impl FnMut(Example) -> String) {
    let names = file_stems("tests/scenarios/recorded");
    assert_eq!(names.len(), 8);
    for name in names {
        let recorded = fs::read_to_string(here(&format!("tests/scenarios/recorded/{name}.jsonl")));
        let recorded = recorded.unwrap().replace("\r\n", "\n");
        assert_eq!(
            play(Example::named(&name).unwrap()),
            recorded,
            "{name} on {subject}"
        );
    }
}

#[test]
fn the_ports_give_the_recorded_traces() {
    for port in PORTS {
        assert_gives_the_recorded_traces(port, |example| json_lines(&play(port, example.text)));
    }
}

#[test]
fn the_ports_match_the_snapshots_of_the_jdk() {
    for example in Example::ALL {
        for port in PORTS {
            let held = hold_to_jdk(port, &play(port, example.text), &snapshot(example.name));
            held.unwrap_or_else(|why| panic!("{}, {why}", example.name));
        }
    }
}

#[test]
fn the_ports_agree_even_where_the_jdk_does_not() {
    for example in Example::ALL {
        let [ctl, condvar] = PORTS.map(|port| json_lines(&play(port, example.text)));
        assert_eq!(ctl, condvar, "{}", example.name);
    }
}

#[test]
#[ignore = "needs a JDK"]
fn live_jdk_gives_the_snapshots() {
    let Some(mut jdk) = live_jdk("the examples on a live JDK") else {
        return;
    };
    let mut play = |example: Example| json_lines(&jdk.play_all(&example.script()).unwrap());
    assert_gives_the_recorded_traces(Subject::Jdk, &mut play);
    for &example in Example::ALL {
        insta::with_settings!({ prepend_module_to_snapshot => false, omit_expression => true }, {
            insta::assert_snapshot!(example.name, play(example));
        });
    }
}

#[test]
fn every_script_is_an_example_with_a_snapshot() {
    let names: BTreeSet<_> = Example::ALL.iter().map(|it| it.name.to_owned()).collect();
    assert_eq!(names, file_stems("scripts"));
    assert_eq!(names, file_stems("tests/scenarios/snapshots"));
}

#[test]
fn every_clause_is_shown_or_out_of_reach() {
    let shown: BTreeSet<_> = Example::ALL.iter().flat_map(Example::clauses).collect();
    let excused = OUT_OF_REACH
        .iter()
        .flat_map(|(_, ids)| ids.split_whitespace());
    let mut accounted: Vec<_> = shown.into_iter().chain(excused).collect();
    accounted.sort_unstable();
    let groups = contract::groups().iter();
    let groups = groups.filter(|group| GROUPS.split(' ').any(|id| id == group.id));
    let mut clauses: Vec<_> = groups
        .flat_map(|group| &group.clauses)
        .map(|it| it.id)
        .collect();
    clauses.sort_unstable();
    assert_eq!(accounted, clauses);
}

#[test]
fn a_note_on_java_names_a_clause_that_its_example_shows() {
    let mut noted = BTreeSet::new();
    for example in Example::ALL {
        let frames = play(Subject::Ctl, example.text);
        for clause in frames
            .iter()
            .filter_map(|frame| Some(frame.departure?.clause))
        {
            assert!(
                example.clauses().any(|id| id == clause),
                "{}: {clause}",
                example.name
            );
            noted.insert(clause);
        }
    }
    let all = ["SAFE-01", "SAFE-03", "SAFE-04", "SAFE-05", "SAFE-10"];
    assert_eq!(noted, all.into());
}

#[test]
fn a_wrong_value_in_any_field_is_a_difference() {
    let example = Example::named("trap-drained-future").unwrap();
    let ours = play(Subject::Ctl, example.text);
    let faults: [fn(&mut Row); 11] = [
        |row| row.result = "value".to_owned(),
        |row| row.state = poollab_scenarios::State::Tidying,
        |row| row.pool_size += 1,
        |row| row.largest += 1,
        |row| row.threads_started += 1,
        |row| row.completed += 1,
        |row| row.running.extend(["x".into()]),
        |row| row.queued.push("x".into()),
        |row| row.ended.clear(),
        |row| row.uncaught.extend(["x".into()]),
        |row| row.waiting.extend(["x".into()]),
    ];
    // A SAFE clause applies at this step, and must excuse nothing but what it predicts.
    let at = ours
        .iter()
        .position(|frame| frame.departure.is_some())
        .unwrap();
    for (index, fault) in faults.iter().enumerate() {
        let mut jdk = snapshot(example.name);
        fault(&mut jdk[at]);
        assert!(
            hold_to_jdk(Subject::Ctl, &ours, &jdk).is_err(),
            "fault {index}"
        );
    }
}
