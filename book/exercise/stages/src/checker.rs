//! Runs the stages' cases in order, and stops at the first that fails or hangs.

use std::io::{self, Write};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;
use std::{fmt, thread};

use poollab_conformance::contract::Clause;
use poollab_conformance::{Adapter, PoolError, Run, Setup, Subject};

use crate::stages::{self, Chapter, Lesson, MODEL_CHECKING, STAGES};

/// Patience is counted in ticks, so a machine that was suspended does not look like a hang.
const TICK: Duration = Duration::from_millis(100);

/// What a case tells the checker from its own thread.
pub(crate) enum News {
    /// It has got through one more schedule.
    #[cfg(poollab_shuttle)]
    Progress,
    /// It has passed, or else this is what went wrong.
    Ended(Result<(), String>),
}

/// A way to run one case.
type Play = fn(&Clause, Run, mpsc::Sender<News>);

/// Checks one kind of pool against the stages.
pub struct Checker {
    lessons: Vec<Lesson>,
    patience: Duration,
}

impl Checker {
    /// `build` is called for each pool that a case asks for.
    pub fn new<A: Adapter>(build: fn(Setup) -> Result<A, PoolError>) -> Self {
        Self {
            lessons: stages::lessons(|capabilities| Subject::new("yours", capabilities, build)),
            patience: Duration::from_secs(10),
        }
    }

    /// Sets how long a case may be busy before it counts as hung. The default is ten seconds.
    #[must_use]
    pub fn patience(self, patience: Duration) -> Self {
        Self { patience, ..self }
    }

    /// Checks stages 1 to `last` on real threads, with a line on `out` for each clause.
    ///
    /// # Errors
    ///
    /// At the first case that fails or hangs. Its threads are left where they are.
    pub fn up_to(&self, last: usize, out: &mut dyn Write) -> Result<(), Error> {
        let once: Play =
            |_, run, news| _ = news.send(News::Ended(run.check().map_err(|e| e.to_string())));
        for stage in 1..=last.min(STAGES.len() - 1) {
            let lessons = self.lessons.iter().filter(|lesson| lesson.stage == stage);
            self.stage(stage, lessons, once, out)?;
        }
        Ok(())
    }

    /// Checks the last stage: every case again, on many schedules.
    ///
    /// # Errors
    ///
    /// At the first schedule on which a case fails or hangs.
    #[cfg(poollab_shuttle)]
    pub fn under_shuttle(&self, out: &mut dyn Write) -> Result<(), Error> {
        self.stage(
            STAGES.len(),
            self.lessons.iter(),
            crate::schedules::explore,
            out,
        )
    }

    fn stage<'a>(
        &self,
        stage: usize,
        lessons: impl Iterator<Item = &'a Lesson>,
        play: Play,
        out: &mut dyn Write,
    ) -> Result<(), Error> {
        writeln!(out, "Stage {stage}: {}", STAGES[stage - 1].title)?;
        for &Lesson {
            clause,
            chapter,
            ref runs,
            ..
        } in lessons
        {
            // Named beforehand, in case the pool takes the process down.
            write!(out, "  {:13} {:40} ", clause.id, clause.title)?;
            out.flush()?;
            if let Err(detail) = runs
                .iter()
                .try_for_each(|run| self.watch(clause, run, play))
            {
                writeln!(out, "FAILED")?;
                return Err(Box::new(Failure {
                    stage,
                    clause,
                    chapter,
                    detail,
                })
                .into());
            }
            writeln!(out, "ok")?;
        }
        Ok(())
    }

    /// The suite sees at once when every thread is parked. A thread that spins or waits for a lock
    /// looks busy to it, and it would give such a thread minutes.
    fn watch(&self, clause: &'static Clause, run: &Run, play: Play) -> Result<(), String> {
        let (sender, news) = mpsc::channel();
        let theirs = run.clone();
        thread::spawn(move || play(clause, theirs, sender));
        let mut waited = Duration::ZERO;
        let happened = loop {
            match news.recv_timeout(TICK) {
                Ok(News::Ended(outcome)) => return outcome,
                #[cfg(poollab_shuttle)]
                Ok(News::Progress) => waited = Duration::ZERO,
                Err(RecvTimeoutError::Timeout) if waited < self.patience => waited += TICK,
                Err(RecvTimeoutError::Timeout) => {
                    break "it hung: a thread spins, waits for a lock, or blocks in `join` or a call of std's";
                }
                Err(RecvTimeoutError::Disconnected) => break "it panicked, as printed above",
            }
        };
        Err(unfinished(run, happened))
    }
}

/// Words a case that gave no verdict as the suite words those that do.
pub(crate) fn unfinished(run: &Run, happened: &str) -> String {
    format!("expected: the case to end\nhappened: {happened}\ncase:     {run}")
}

/// Why a check did not pass.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The pool fails a stage.
    #[error(transparent)]
    Failed(#[from] Box<Failure>),
    /// The check itself could not go on.
    #[error("error: {0}")]
    Io(#[from] io::Error),
}

/// The first case that a pool failed. It displays as the clause, what happened and what to read.
#[derive(Debug)]
pub struct Failure {
    /// The stage that the case belongs to.
    pub stage: usize,
    clause: &'static Clause,
    chapter: Chapter,
    detail: String,
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            stage,
            clause,
            chapter,
            detail,
        } = self;
        writeln!(
            f,
            "Stage {stage} fails {}: {}.\n{}\n",
            clause.id, clause.title, clause.text
        )?;
        write!(f, "{detail}\nread:     {chapter}")?;
        if *stage == STAGES.len() {
            write!(f, "\n          {MODEL_CHECKING}")?;
        }
        Ok(())
    }
}

impl std::error::Error for Failure {}
