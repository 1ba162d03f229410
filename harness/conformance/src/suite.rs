//! Checks many cells, and keeps pools that may hang or abort in processes of their own.

use std::io::{self, Write};
use std::process::{self, Command, Stdio};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{env, thread};

use crate::contract::{self, Clause};
use crate::{Capability, Cell, Subject, Verdict};

/// Tells a child process its cell, as `CLAUSE SUBJECT`.
const CELL_VARIABLE: &str = "POOLLAB_CONFORMANCE_CELL";
/// Sets the child's answer apart from whatever its pool prints.
const ANSWER: &str = "poollab-cell: ";
/// Cases spend their time waiting, so more can run at once than there are cores.
const CELLS_AT_ONCE: usize = 8;

/// Subjects, and a way to check them that survives whatever they do.
///
/// A subject without [`Capability::Clock`] runs in a child process for each cell. The child is
/// this same program, started again.
#[derive(Debug)]
pub struct Suite {
    subjects: Vec<Subject>,
    child_args: &'static [&'static str],
}

impl Suite {
    /// `child_args` are the arguments that bring this program back to this call. In such a child
    /// the call does not return: it checks one cell, prints it and ends the process.
    pub fn start(subjects: Vec<Subject>, child_args: &'static [&'static str]) -> Self {
        let suite = Self { subjects, child_args };
        if let Ok(request) = env::var(CELL_VARIABLE) {
            // Exiting also ends any threads that the pool left stuck.
            process::exit(suite.answer(&request).map_or(2, |()| 0));
        }
        suite
    }

    /// The subjects, in the order given.
    pub fn subjects(&self) -> &[Subject] {
        &self.subjects
    }

    /// The subject with this name.
    pub fn subject(&self, name: &str) -> Option<&Subject> {
        self.subjects.iter().find(|subject| subject.name() == name)
    }

    /// Checks one cell.
    ///
    /// # Errors
    ///
    /// If a child process is needed and cannot be started.
    pub fn check(&self, subject: &Subject, clause: &Clause) -> io::Result<Cell> {
        if subject.has(Capability::Clock) || subject.runs(clause).next().is_none() {
            return Ok(subject.check(clause));
        }
        // No time limit is needed here: the child gives up on a case that hangs.
        let child = Command::new(env::current_exe()?)
            .args(self.child_args)
            .env(CELL_VARIABLE, format!("{} {}", clause.id, subject.name()))
            .stdin(Stdio::null())
            .output()?;
        let answer = String::from_utf8_lossy(&child.stdout)
            .lines()
            .find_map(|line| serde_json::from_str(line.strip_prefix(ANSWER)?).ok());
        Ok(answer.unwrap_or_else(|| {
            let stderr = String::from_utf8_lossy(&child.stderr);
            let last_words = stderr.lines().next_back().unwrap_or("it printed nothing");
            let detail = format!(
                "expected: the case to end\nhappened: its process ended ({}): {last_words}",
                child.status
            );
            subject.cell(clause, Verdict::Fail, Some(detail))
        }))
    }

    /// Checks every subject on every clause, several at once, and calls `on_cell` as each ends.
    /// The cells come back row by row.
    ///
    /// # Errors
    ///
    /// If a child process cannot be started.
    pub fn matrix(
        &self,
        clauses: &[&Clause],
        subjects: &[&Subject],
        on_cell: impl Fn() + Sync,
    ) -> io::Result<Vec<Cell>> {
        let cells: Vec<_> = clauses
            .iter()
            .flat_map(|clause| subjects.iter().map(move |s| (s, clause, OnceLock::new())))
            .collect();
        let next = AtomicUsize::new(0);
        thread::scope(|scope| {
            for _ in 0..CELLS_AT_ONCE {
                scope.spawn(|| {
                    while let Some((subject, clause, cell)) =
                        cells.get(next.fetch_add(1, Ordering::SeqCst))
                    {
                        cell.get_or_init(|| self.check(subject, clause));
                        on_cell();
                    }
                });
            }
        });
        cells.into_iter().filter_map(|(.., cell)| cell.into_inner()).collect()
    }

    fn answer(&self, request: &str) -> Option<()> {
        let (clause, subject) = request.split_once(' ')?;
        let cell = self.subject(subject)?.check(contract::clause(clause)?);
        let json = serde_json::to_string(&cell).ok()?;
        writeln!(io::stdout(), "\n{ANSWER}{json}").ok()
    }
}
