//! What a checker's process is asked to do, and what it answers.
//!
//! Each search has a process to itself, because a failure ends it: see the `failure` module.

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Context, bail};
use serde::{Deserialize, Serialize};

use crate::story::{Focus, Story};

/// The environment variable that turns the `loom` example into the process for one [`Search`].
pub const SEARCH_VARIABLE: &str = "POOLLAB_SEARCH";

/// A search of every schedule of one model, up to a bound.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Search {
    /// The model's name.
    pub model: String,
    /// How many times a schedule may stop a thread that could have gone on.
    pub preemptions: usize,
    /// A search that takes longer is [`Verdict::Unfinished`].
    pub time_limit: Duration,
    /// The execution to tell the story of, and the functions to tell it in.
    pub record: Option<(u64, Focus)>,
}

/// How a search ended.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Report {
    /// How many executions it began.
    pub executions: u64,
    /// What it found.
    pub verdict: Verdict,
}

/// What a search found. Only `Passed` is a success.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Verdict {
    /// Every schedule was sound, and each expected outcome occurred.
    Passed,
    /// Every schedule was sound, but none had these outcomes. The race may not have been run.
    Missed(Vec<String>),
    /// The time limit passed.
    Unfinished,
    /// The last execution broke an assertion, deadlocked, raced on a cell, or never ended.
    Failed(Failure),
}

/// A schedule that went wrong.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Failure {
    /// What went wrong.
    pub message: String,
    /// How it came about, if the execution was recorded.
    pub story: Story,
}

impl Search {
    /// The bound at which every model is searched routinely.
    pub const ROUTINE_PREEMPTIONS: usize = 2;
    /// Far more than any routine search needs, even on a busy machine.
    pub const ROUTINE_TIME_LIMIT: Duration = Duration::from_secs(900);

    /// The routine search of `model`.
    pub fn new(model: &str) -> Self {
        Self {
            model: model.to_owned(),
            preemptions: Self::ROUTINE_PREEMPTIONS,
            time_limit: Self::ROUTINE_TIME_LIMIT,
            record: None,
        }
    }

    /// Has `checker`, a build of the `loom` example, make the search.
    ///
    /// # Errors
    ///
    /// If the process cannot start, or ends without a report.
    pub fn run(&self, checker: &Path) -> anyhow::Result<Report> {
        let output = Command::new(checker)
            .env(SEARCH_VARIABLE, serde_json::to_string(self)?)
            .stdin(Stdio::null())
            .output()
            .with_context(|| format!("cannot run {}", checker.display()))?;
        if !output.status.success() {
            let said = String::from_utf8_lossy(&output.stderr);
            bail!("the checker ended with {}: {}", output.status, said.trim());
        }
        serde_json::from_slice(&output.stdout).context("the checker's report cannot be read")
    }

    /// Like [`run`](Self::run), but a failure comes with its story. Recording is slow and searches
    /// are repeatable, so it searches again and records only the execution that failed.
    ///
    /// # Errors
    ///
    /// As `run`.
    pub fn run_with_story(&self, checker: &Path, focus: &Focus) -> anyhow::Result<Report> {
        let report = self.run(checker)?;
        if !matches!(report.verdict, Verdict::Failed(_)) {
            return Ok(report);
        }
        let record = Some((report.executions, focus.clone()));
        let again = Self {
            record,
            ..self.clone()
        }
        .run(checker)?;
        if again.executions != report.executions {
            bail!("the model is not repeatable: {report:?}, and then {again:?}");
        }
        Ok(again)
    }
}

impl std::fmt::Display for Verdict {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Passed => f.write_str("passed"),
            Self::Missed(outcomes) => write!(f, "no schedule had the outcomes {outcomes:?}"),
            Self::Unfinished => f.write_str("the search did not finish within its time limit"),
            Self::Failed(Failure { message, story }) => write!(f, "{story}{message}"),
        }
    }
}
