//! A Java program in a child JVM.

use crate::Jdk;
use crate::process::Process;
use std::process::{Command, ExitStatus};
use std::sync::mpsc::RecvTimeoutError;
use std::time::Duration;
use std::{fs, io};
use tempfile::TempDir;

/// Standard output carries the conversation, so the JVM's own messages must go elsewhere. And a
/// killed JVM would leave its performance-counter file behind.
const ALWAYS: [&str; 4] = [
    "-Xlog:disable",
    "-Xlog:all=warning:stderr",
    "-XX:+DisplayVMOutputToStderr",
    "-XX:-UsePerfData",
];

/// How many lines of the JVM's standard error an error message quotes.
const QUOTED_LINES: usize = 40;

/// One Java source file, usually from `include_str!`.
///
/// The program should exit when its standard input ends. That is what ends it on macOS and Windows
/// when the Rust process is killed outright.
#[derive(Clone, Copy, Debug)]
pub struct Program {
    file_name: &'static str,
    source: &'static str,
}

impl Program {
    /// A program with this file name, such as `Driver.java`, and this text.
    pub const fn new(file_name: &'static str, source: &'static str) -> Self {
        Self { file_name, source }
    }
}

/// Why a conversation with a JVM ended. In each case the JVM is gone.
#[derive(Debug, thiserror::Error)]
pub enum JvmError {
    /// The source could not be written, or `java` could not be started.
    #[error("could not launch the JVM: {0}")]
    Launch(#[from] io::Error),
    /// The JVM ended while more was expected of it.
    #[error("the JVM died{}{stderr}", status.map(|s| format!(" ({s})")).unwrap_or_default())]
    Died {
        /// How it ended.
        status: Option<ExitStatus>,
        /// The start of its standard error, each line after a line break.
        stderr: String,
    },
    /// The JVM said nothing for too long.
    #[error("the JVM did not answer in {limit:?} and was killed{stderr}")]
    Hung {
        /// How long it was given.
        limit: Duration,
        /// The start of its standard error, each line after a line break.
        stderr: String,
    },
}

/// A running Java program. Dropping it kills the JVM and waits until it is gone.
#[derive(Debug)]
pub struct Jvm {
    process: Process,
    /// Removed when the program first speaks, since by then it has been compiled.
    source: Option<TempDir>,
}

impl Jdk {
    /// Runs `java OPTIONS FILE ARGS`. Compiling takes a second or so, which the first
    /// [`receive`](Jvm::receive) must allow for.
    pub fn launch(
        &self,
        program: &Program,
        options: &[&str],
        args: &[&str],
    ) -> Result<Jvm, JvmError> {
        let dir = tempfile::Builder::new().prefix("poollab-").tempdir()?;
        let file = dir.path().join(program.file_name);
        fs::write(&file, program.source)?;
        let mut command = self.command(options);
        command.arg(file).args(args);
        Ok(Jvm {
            process: Process::spawn(command)?,
            source: Some(dir),
        })
    }

    /// Runs `java ARGS`, for a program that is already compiled.
    pub fn start(&self, args: &[&str]) -> Result<Jvm, JvmError> {
        Ok(Jvm {
            process: Process::spawn(self.command(args))?,
            source: None,
        })
    }

    fn command(&self, options: &[&str]) -> Command {
        let mut command = Command::new(self.java());
        command.args(ALWAYS).args(options);
        command
    }
}

impl Jvm {
    /// Writes a line to the program's standard input. This never waits as long as what the program
    /// has not yet read fits in a pipe, which holds 4 KiB or more.
    pub fn send(&mut self, line: &str) -> Result<(), JvmError> {
        self.process.write_line(line).map_err(|_| self.died())
    }

    /// The next line of the program's standard output. If none comes in time, the JVM is killed.
    pub fn receive(&mut self, limit: Duration) -> Result<String, JvmError> {
        let line = self.process.read_line(limit);
        self.source = None;
        line.map_err(|why| match why {
            RecvTimeoutError::Disconnected => self.died(),
            RecvTimeoutError::Timeout => JvmError::Hung {
                limit,
                stderr: quote(&self.process.end().1),
            },
        })
    }

    /// Sends a line and receives one.
    pub fn ask(&mut self, line: &str, limit: Duration) -> Result<String, JvmError> {
        self.send(line)?;
        self.receive(limit)
    }

    fn died(&mut self) -> JvmError {
        let (status, stderr) = self.process.end();
        JvmError::Died {
            status,
            stderr: quote(&stderr),
        }
    }
}

fn quote(lines: &[String]) -> String {
    let quoted = lines.iter().take(QUOTED_LINES);
    quoted.map(|line| format!("\n  {line}")).collect()
}
