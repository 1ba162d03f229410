//! What each stage asks for, and which chapter teaches it.

use std::collections::HashSet;
use std::fmt;

use poollab_conformance::Capability::{self, *};
use poollab_conformance::contract::{self, Clause};
use poollab_conformance::{Counter, Run, Subject};

/// A chapter of the book: its title, and its file in `book/src`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Chapter(&'static str, &'static str);

const CONDVAR: Chapter = Chapter("A pool from a mutex and a condvar", "condvar-pool.md");
const STATES: Chapter = Chapter("Five states in one word", "state-word.md");
const ADMISSION: Chapter = Chapter("Admission and queues", "admission.md");
const REJECTION: Chapter = Chapter("Rejection", "rejection.md");
const PANICS: Chapter = Chapter("Execute, submit and where panics go", "panics.md");
const INTERRUPTS: Chapter = Chapter("AQS, the worker lock and interrupts", "aqs.md");
const SHUTDOWN: Chapter = Chapter("Shutting down", "shutdown.md");
pub(crate) const MODEL_CHECKING: Chapter =
    Chapter("Model checking and the guards", "model-checking.md");

impl fmt::Display for Chapter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\"{}\" (book/src/{})", self.0, self.1)
    }
}

pub(crate) struct Stage {
    pub(crate) title: &'static str,
    /// What the pool can do from this stage on. Earlier clauses may gain cases by it.
    gains: &'static [Capability],
    /// The clauses that hold from this stage on.
    clauses: &'static [(Chapter, &'static [&'static str])],
}

pub(crate) const STAGES: [Stage; 7] = [
    Stage {
        title: "a pool that works",
        gains: &[Queue, Clock],
        clauses: &[(CONDVAR, &["ADMIT-02", "ADMIT-09", "SIZE-01", "SAFE-15"])],
    },
    Stage {
        title: "shutdown",
        gains: &[Shutdown, ShutdownNow, RunStates],
        clauses: &[
            (STATES, &["STATE-01", "STATE-02", "STATE-03", "STATE-07"]),
            (
                SHUTDOWN,
                &["STATE-04", "STATE-05", "STATE-06", "STATE-08", "STATE-12"],
            ),
            (
                SHUTDOWN,
                &["ADMIT-08", "INTERRUPT-03", "SAFE-05", "SAFE-13"],
            ),
        ],
    },
    Stage {
        title: "a bounded queue and rejection",
        gains: &[Saturation, Policies],
        clauses: &[
            (ADMISSION, &["ADMIT-04"]),
            (REJECTION, &["REJECT-02", "REJECT-03", "REJECT-04"]),
            (REJECTION, &["REJECT-05", "REJECT-06", "REJECT-07"]),
        ],
    },
    Stage {
        title: "handles and panics",
        gains: &[Results, PanicHandler],
        clauses: &[
            (PANICS, &["FAIL-01", "FAIL-02", "FAIL-04", "FAIL-10"]),
            (PANICS, &["FUTURE-02", "SAFE-01"]),
        ],
    },
    Stage {
        title: "growth and keep-alive",
        gains: &[Growth, UnboundedQueue, Counts(Counter::PoolSize)],
        clauses: &[
            (
                ADMISSION,
                &["ADMIT-01", "ADMIT-03", "ADMIT-05", "ADMIT-06", "STATS-01"],
            ),
            (CONDVAR, &["SIZE-02", "SIZE-03", "SIZE-04", "SIZE-06"]),
            (SHUTDOWN, &["STATE-10"]),
        ],
    },
    Stage {
        title: "interrupts",
        gains: &[Interrupts],
        clauses: &[
            (
                INTERRUPTS,
                &["INTERRUPT-01", "INTERRUPT-02", "INTERRUPT-04"],
            ),
            (INTERRUPTS, &["INTERRUPT-05", "INTERRUPT-06", "STATE-13"]),
        ],
    },
    // Every case again, on schedules that a model checker picks.
    Stage {
        title: "shuttle",
        gains: &[],
        clauses: &[],
    },
];

/// The cases of one clause that a stage is the first to run.
pub(crate) struct Lesson {
    pub(crate) stage: usize,
    pub(crate) clause: &'static Clause,
    pub(crate) chapter: Chapter,
    pub(crate) runs: Vec<Run>,
}

/// Every stage's lessons, in order. `subject` describes the pool as having some capabilities.
pub(crate) fn lessons(subject: impl Fn(&[Capability]) -> Subject) -> Vec<Lesson> {
    let (mut capabilities, mut clauses) = (Vec::new(), Vec::new());
    let (mut seen, mut lessons) = (HashSet::new(), Vec::new());
    for (
        stage,
        Stage {
            gains,
            clauses: added,
            ..
        },
    ) in (1..).zip(&STAGES)
    {
        capabilities.extend(*gains);
        let subject = subject(&capabilities);
        // A stage's own clauses come first, since they are the simpler ones to start on.
        let added = added
            .iter()
            .flat_map(|&(chapter, ids)| ids.iter().map(move |&id| (chapter, id)));
        clauses.splice(..0, added);
        for &(chapter, id) in &clauses {
            let clause = contract::clause(id).expect(id);
            let runs: Vec<_> = (subject
                .runs(clause)
                .filter(|run| seen.insert((id, run.to_string()))))
            .collect();
            if !runs.is_empty() {
                lessons.push(Lesson {
                    stage,
                    clause,
                    chapter,
                    runs,
                });
            }
        }
    }
    lessons
}

#[cfg(test)]
mod tests {
    use poollab_conformance::{Adapter, Admission, Rejected, Task, checked_clauses};

    use super::*;

    enum Unbuilt {}

    impl Adapter for Unbuilt {
        fn execute(&self, _: Task) -> Result<Admission, Rejected> {
            match *self {}
        }
    }

    fn subject(capabilities: &[Capability]) -> Subject {
        Subject::new::<Unbuilt>("unbuilt", capabilities, |_| Err("no case is run".into()))
    }

    #[test]
    fn every_clause_has_a_case_at_its_stage() {
        let lessons = lessons(subject);
        for (number, stage) in (1..).zip(&STAGES) {
            for id in stage.clauses.iter().flat_map(|(_, ids)| *ids) {
                let is_checked = |lesson: &Lesson| (lesson.stage, lesson.clause.id) == (number, id);
                assert!(lessons.iter().any(is_checked), "{id}");
            }
        }
    }

    #[test]
    fn only_the_blocking_and_custom_policies_are_left_out() {
        let all: Vec<_> = STAGES
            .iter()
            .flat_map(|stage| stage.gains)
            .copied()
            .collect();
        let (finished, lessons) = (subject(&all), lessons(subject));
        let left_out: Vec<_> = checked_clauses()
            .filter(|clause| finished.runs(clause).next().is_some())
            .map(|clause| clause.id)
            .filter(|&id| lessons.iter().all(|lesson| lesson.clause.id != id))
            .collect();
        assert_eq!(left_out, ["REJECT-01", "REJECT-10", "SAFE-08"]);
    }

    #[test]
    fn every_chapter_is_in_the_book() {
        let summary = include_str!("../../../src/SUMMARY.md");
        let chapters = lessons(subject).into_iter().map(|lesson| lesson.chapter);
        for Chapter(title, file) in chapters.chain([MODEL_CHECKING]) {
            assert!(summary.contains(&format!("[{title}]({file})")), "{title}");
        }
    }
}
