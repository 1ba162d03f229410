use serde_json::{Value, json};

use crate::{Finished, finish, poollab};

/// Goetz's example, with some options added or replaced.
fn size(changes: &str) -> Finished {
    let mut command = poollab();
    command.arg("size").args(changes.split_whitespace());
    let usual = [
        ("--compute", "5 ms"),
        ("--wait", "95ms"),
        ("--rate", "200/s"),
        ("--cores", "8"),
    ];
    for (option, value) in usual {
        if !changes.split_whitespace().any(|word| word == option) {
            command.args([option, value]);
        }
    }
    finish(&mut command)
}

#[test]
fn it_shows_its_arithmetic_and_the_code_in_both_languages() {
    let run = size("--utilisation 80% --latency 250ms --no-check");
    assert_eq!(run.status, Some(0), "{run:?}");
    for expected in [
        "8 × 0.8 × (1 + 95 ms ÷ 5 ms) = 128",
        ".core(34).max(128).queue_capacity(51)",
        "new ThreadPoolExecutor(34, 128,",
        "new ArrayBlockingQueue<>(51)",
    ] {
        assert!(
            run.stdout.contains(expected),
            "{expected} in {}",
            run.stdout
        );
    }
}

#[test]
fn json_is_one_object_with_the_advice_and_the_findings() {
    let run = size("--core 10 --max 200 --latency 250ms --no-check --json");
    let sizing: Value = serde_json::from_str(&run.stdout).unwrap();
    let advised = json!({"core": 34, "max": 128, "queue": 51, "reject": "abort"});
    assert_eq!(
        (&sizing["advised"], &sizing["goetz_threads"]),
        (&advised, &json!(128))
    );
    assert_eq!(sizing["findings"][0]["cause"], "grows-too-late");
    assert_eq!(sizing["check"]["trials"][0]["measured"], Value::Null);
}

#[test]
fn it_says_when_it_cannot_run_the_check() {
    let run = size("--cores 4096");
    assert_eq!((run.status, run.stderr.as_str()), (Some(0), ""));
    assert!(
        run.stdout.contains("for 4096 cores, and this machine has"),
        "{run:?}"
    );
}

#[test]
fn a_rate_beyond_the_cores_is_a_failure() {
    let run = size("--rate 2000 --no-check");
    assert_eq!(run.status, Some(1));
    assert!(
        run.stdout.contains("beyond the cores") && run.stdout.contains("13 cores"),
        "{run:?}"
    );
}

#[test]
fn bad_input_is_explained() {
    for (changes, message) in [
        ("--compute 5", "needs a unit"),
        ("--compute 0ms", "above zero"),
        ("--wait -1ms", "negative"),
        ("--wait 2h", "an hour at most"),
        ("--rate 0", "one a day"),
        ("--rate 1e99", "ten million"),
        ("--utilisation 80", "1% to 100%"),
        ("--cores 0", "1 to 4096"),
        ("--latency 0", "above zero"),
        ("--connections 0", "at least 1"),
        ("--burst 100001", "100000"),
        ("--core 8 --max 4", "max (4) must not be below core (8)"),
        ("--max 0", "at least 1"),
        ("--queue 10", "--core"),
    ] {
        let run = size(changes);
        assert_eq!(
            (run.status, run.stdout.as_str()),
            (Some(2), ""),
            "{changes}"
        );
        assert!(run.stderr.contains(message), "{changes}: {run:?}");
    }
}
