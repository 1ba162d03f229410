use serde_json::{Value, json};

use crate::{Finished, finish, poollab};

fn conform(args: &[&str]) -> Finished {
    finish(poollab().arg("conform").args(args))
}

#[test]
fn json_has_a_line_for_each_cell() {
    let run = conform(&["--json", "--on", "per-task", "--on", "ctl", "admit-03"]);
    let lines: Vec<Value> = run
        .stdout
        .lines()
        .map(|line| line.parse().unwrap())
        .collect();
    let expected = [
        json!({"clause": "ADMIT-03", "subject": "ctl", "verdict": "pass"}),
        json!({"clause": "ADMIT-03", "subject": "per-task", "verdict": "unsupported"}),
    ];
    assert_eq!((run.status, &lines[..]), (Some(0), &expected[..]));
}

#[test]
fn a_peer_differs_without_failing_the_run() {
    // Dropping a `threadpool` does not wait for its tasks.
    let run = conform(&["--on", "threadpool", "--on", "ctl", "SAFE-05"]);
    assert_eq!(run.status, Some(0), "{run:?}");
    for words in ["threadpool differs", "expected: ", "happened: "] {
        assert!(run.stdout.contains(words), "{run:?}");
    }
}

#[test]
fn every_peer_answers_from_its_child_process() {
    for peer in ["rayon", "threadpool", "rusty_pool", "qubit-thread-pool"] {
        let run = conform(&["--json", "--on", peer, "FAIL-02"]);
        assert!(
            run.stdout.contains(r#""verdict":"pass""#),
            "{peer}: {run:?}"
        );
    }
}

#[test]
fn an_unknown_pool_or_clause_is_bad_input() {
    for (args, hint) in [
        (
            &["--on", "tokio"][..],
            "ctl, condvar, per-task, stealing, rayon",
        ),
        (&["--on", "jdk"], "poollab run"),
        (&["STATE-99"], "STATE, ADMIT"),
    ] {
        let run = conform(args);
        assert_eq!((run.status, run.stdout.as_str()), (Some(2), ""));
        assert!(run.stderr.contains(hint), "{run:?}");
    }
}
