//! A guard, with what happened without it: for the terminal, and for the book.

use std::fmt;
use std::path::PathBuf;

use poollab_checks::report::Failure;
use poollab_checks::story::Step;
use poollab_checks::workspace_root;
use poollab_conformance::contract::Clause;

use crate::guard::Guard;

pub(crate) struct Exhibit<'a> {
    pub(crate) guard: &'a Guard,
    pub(crate) clause: &'static Clause,
    pub(crate) diff: String,
    /// The lowest bound at which the model fails.
    pub(crate) preemptions: usize,
    /// How many executions that search took.
    pub(crate) executions: u64,
    pub(crate) failure: Failure,
}

/// Where the book's copy of an exhibit is kept.
pub(crate) fn page_of(name: &str) -> PathBuf {
    workspace_root().join(format!("harness/checks/exhibits/{name}.md"))
}

impl Exhibit<'_> {
    pub(crate) fn needs(&self) -> String {
        match self.preemptions {
            0 => "no preemption".to_owned(),
            1 => "1 preemption".to_owned(),
            more => format!("{more} preemptions"),
        }
    }

    /// It has no line numbers and no counts, so that it changes only when the story does.
    pub(crate) fn markdown(&self) -> impl fmt::Display {
        fmt::from_fn(|f| {
            let Guard {
                title, file, model, ..
            } = self.guard;
            writeln!(f, "<!-- Written by `just guards --update`. -->\n")?;
            writeln!(f, "{title} In `{file}`:\n\n```diff\n{}```\n", self.diff)?;
            writeln!(
                f,
                "The model `{model}` then fails, with {}:\n",
                self.needs()
            )?;
            writeln!(
                f,
                "| | thread | operation | function | line |\n| -: | - | - | - | - |"
            )?;
            for (
                number,
                Step {
                    thread,
                    action,
                    place,
                },
            ) in (1..).zip(&self.failure.story.0)
            {
                write!(f, "| {number} | {thread} | ")?;
                match place {
                    Some(place) => {
                        let code = place.code.replace('|', "\\|");
                        writeln!(f, "{action} | `{}` | `{code}` |", place.function)?;
                    }
                    None => writeln!(f, "*{action}* | | |")?,
                }
            }
            let Clause { id, title, .. } = self.clause;
            writeln!(
                f,
                "\nResult: {}. That breaks {id} ({title}).",
                self.failure.message
            )
        })
    }
}

impl fmt::Display for Exhibit<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Guard {
            id,
            name,
            title,
            file,
            model,
            ..
        } = self.guard;
        writeln!(f, "{id} {name}\n{title}\n\n{file}\n{}", self.diff)?;
        writeln!(f, "The model {model} passes with the guard.")?;
        writeln!(
            f,
            "Without it, execution {} fails, with {}:\n",
            self.executions,
            self.needs()
        )?;
        let Failure { story, message } = &self.failure;
        let Clause {
            id, title, text, ..
        } = self.clause;
        writeln!(
            f,
            "{story}\nResult: {message}.\nThat breaks {id} ({title}): {text}"
        )
    }
}
