//! Runs the built `poollab` as a user would. Each command has a module.

mod bench;
mod book;
mod compare;
mod conform;
mod experiment;
mod report;
mod run;
mod size;

use std::process::Command;

/// The command, ready for arguments.
fn poollab() -> Command {
    Command::new(env!("CARGO_BIN_EXE_poollab"))
}

/// What a finished command left behind.
#[derive(Debug)]
struct Finished {
    status: Option<i32>,
    stdout: String,
    stderr: String,
}

fn finish(command: &mut Command) -> Finished {
    let output = command.output().unwrap();
    Finished {
        status: output.status.code(),
        stdout: String::from_utf8(output.stdout).unwrap(),
        stderr: String::from_utf8(output.stderr).unwrap(),
    }
}

#[test]
fn an_unknown_command_is_bad_input() {
    let run = finish(poollab().arg("frobnicate"));
    assert_eq!((run.status, run.stdout.as_str()), (Some(2), ""));
    assert!(run.stderr.contains("frobnicate"), "{run:?}");
}
