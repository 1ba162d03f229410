use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};

use poollab_jdk::Jdk;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::{Finished, finish, poollab};

/// `poollab run` in a directory that holds nothing but `my.pool`.
struct Desk(TempDir);

impl Desk {
    fn with(script: &str) -> Self {
        let dir = TempDir::new().unwrap();
        fs::write(dir.path().join("my.pool"), script).unwrap();
        Self(dir)
    }

    fn command(&self, args: &str) -> Command {
        let mut command = poollab();
        command
            .current_dir(&self.0)
            .arg("run")
            .args(args.split_whitespace());
        command
    }

    fn run(&self, args: &str) -> Finished {
        finish(&mut self.command(args))
    }

    fn read(&self, file: &str) -> String {
        fs::read_to_string(self.0.path().join(file)).unwrap()
    }
}

fn trace(run: &Finished) -> Vec<Value> {
    assert_eq!(run.status, Some(0), "{run:?}");
    run.stdout
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

const ODD_NAMES: &str =
    "pool max=1\nexecute <b>&\" stubborn\nsubmit 订单\nshutdown-now\nget 订单\n";

#[test]
fn json_is_the_trace_and_tasks_left_running_are_ended() {
    let run = Desk::with(ODD_NAMES).run("my.pool --json");
    let expected = json!({
        "step": "shutdown-now", "result": "returned 订单", "state": "STOP", "pool_size": 1,
        "largest": 1, "threads_started": 1, "completed": 0, "running": ["<b>&\""], "queued": [],
        "ended": {}, "uncaught": [],
    });
    assert_eq!(trace(&run)[3], expected);
    assert_eq!(run.stderr, "");
}

#[test]
fn several_subjects_are_named_and_remarks_stay_out_of_the_json() {
    let desk = Desk::with("pool core=1\nexecute t1..t3");
    let run = desk.run("my.pool --on condvar --on per-task --json");
    let trace = trace(&run);
    assert_eq!(
        (&trace[4]["subject"], &trace[4]["result"]),
        (&json!("condvar"), &json!("accepted"))
    );
    assert_eq!(
        (&trace[5]["subject"], &trace[5]["result"]),
        (&json!("per-task"), &json!("rejected"))
    );
    let remarks: Vec<_> = run.stderr.lines().collect();
    assert_eq!(remarks.len(), 2, "{run:?}");
    assert!(remarks[0].starts_with("line 1: `core` has no meaning on per-task"));
    assert!(remarks[1].starts_with("line 2: first difference: result is"));
}

#[test]
fn the_timeline_is_written_and_never_over_the_script() {
    let desk = Desk::with(ODD_NAMES);
    assert_eq!(desk.run("my.pool --svg my.svg").status, Some(0));
    let svg = desk.read("my.svg");
    assert!(svg.starts_with("<svg") && svg.contains("订单") && !svg.contains("<b>"));
    assert_eq!(desk.run("my.pool --svg ./my.pool").status, Some(2));
    assert_eq!(desk.read("my.pool"), ODD_NAMES);
    let run = desk.run("my.pool --svg no/such/dir.svg");
    assert!(
        run.status == Some(1) && run.stderr.contains("no/such/dir.svg"),
        "{run:?}"
    );
}

#[test]
fn a_bad_script_is_refused_before_any_step_is_played() {
    let desk = Desk::with("pool max=1\nexecute a\nsubmit a\n");
    let run = desk.run("my.pool --on jdk");
    assert_eq!((run.status, run.stdout.as_str()), (Some(2), ""));
    assert!(
        run.stderr
            .starts_with("error: my.pool: line 3: expected a new task name")
    );
    for (args, expected) in [
        ("missing.pool", "cannot open missing.pool"),
        ("burst", "use `--example burst`"),
        ("--example nothing", "--list"),
        (
            "my.pool --on rayon",
            "ctl, condvar, per-task, stealing, jdk",
        ),
        ("", "standard input: line 1: expected a first step"),
    ] {
        let run = desk.run(args);
        assert!(
            run.status == Some(2) && run.stderr.contains(expected),
            "{run:?}"
        );
    }
}

#[test]
fn an_example_can_be_listed_played_and_printed_for_editing() {
    let desk = Desk::with("");
    assert!(desk.run("--list").stdout.starts_with("admission-order  "));
    let printed = Desk::with(&desk.run("--example burst --print").stdout);
    let played = desk.run("--example burst --json");
    assert_eq!(trace(&played), trace(&printed.run("my.pool --json")));
}

#[test]
fn each_typed_line_is_answered_before_the_next() {
    let desk = Desk::with("");
    let mut command = desk.command("--json");
    let piped = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    let mut child = piped.spawn().unwrap();
    let mut answers = BufReader::new(child.stdout.take().unwrap()).lines();
    let mut keyboard = child.stdin.take().unwrap();
    for (line, result) in [("pool max=1", "ok"), ("execute a", "accepted")] {
        writeln!(keyboard, "{line}").unwrap();
        let answer: Value = serde_json::from_str(&answers.next().unwrap().unwrap()).unwrap();
        assert_eq!(answer["result"], result);
    }
    writeln!(keyboard, "oops").unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert!(
        output
            .stderr
            .starts_with(b"error: standard input: line 3: expected a step")
    );
}

#[test]
fn a_closed_pipe_ends_the_program_quietly() {
    let desk = Desk::with(ODD_NAMES);
    for args in ["my.pool", "my.pool --json", "--list"] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let run = finish(desk.command(args).stdout(writer));
        assert_eq!((run.status, run.stderr.as_str()), (Some(0), ""));
    }
}

#[test]
fn without_a_jdk_it_says_what_was_found_and_what_is_needed() {
    let desk = Desk::with(ODD_NAMES);
    let mut command = desk.command("my.pool --on jdk");
    let run = finish(command.env_remove("JAVA_HOME").env("PATH", desk.0.path()));
    assert_eq!(run.status, Some(1));
    assert!(run.stderr.contains("JAVA_HOME: not set") && run.stderr.contains("JDK 21 or later"));
}

#[test]
#[ignore = "needs a JDK"]
fn live_jdk_keeps_names_as_text_and_differs_only_as_allowed() {
    if Jdk::for_test("poollab run --on jdk").is_none() {
        return;
    }
    let desk = Desk::with(ODD_NAMES);
    let run = finish(desk.command("my.pool --on ctl --on jdk").env("LC_ALL", "C"));
    let mark =
        r#"first difference: result is "abandoned" on ctl, "pending" on jdk (allowed by SAFE-01)"#;
    assert!(run.stdout.contains(mark), "{run:?}");
    assert!(
        run.stdout.ends_with("ctl and jdk first differ at line 5\n"),
        "{run:?}"
    );
}
