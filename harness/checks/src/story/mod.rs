//! A failing schedule, told as numbered steps: which thread did what, on which line.

#[cfg(any(poollab_loom, poollab_shuttle))]
mod edit;
#[cfg(any(poollab_loom, poollab_shuttle))]
mod record;

use std::fmt;

#[cfg(any(poollab_loom, poollab_shuttle))]
pub use record::{Recording, note, scene};
use serde::{Deserialize, Serialize};

/// The functions that a story is told in, each as `module::function` or `crate::module::function`.
///
/// An operation is put down to the innermost of them on its stack, so a whole `queue.offer(task)`
/// is one step. An operation under none of them is left out. An empty focus stands for every
/// function outside the facade.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Focus(pub Vec<String>);

/// The steps of one execution, in order.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Story(pub Vec<Step>);

/// What one thread did on one line, with no other thread's step in between.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Step {
    /// The thread's name.
    pub thread: String,
    /// What it did.
    pub action: String,
    /// Where, unless the step is a remark by the model.
    pub place: Option<Place>,
}

/// A line of the pools' source.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Place {
    /// The file, from the workspace's root.
    pub file: String,
    /// The line's number.
    pub line: usize,
    /// The function that the line is in.
    pub function: String,
    /// The line's text.
    pub code: String,
}

impl fmt::Display for Story {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let widest = |width: fn(&Step) -> usize| self.0.iter().map(width).max().unwrap_or(0);
        let thread_width = widest(|step| step.thread.len());
        let action_width = widest(|step| step.place.as_ref().map_or(0, |_| step.action.len()));
        let at_width = widest(|step| step.place.as_ref().map_or(0, |place| place.at().len()));
        for (
            number,
            Step {
                thread,
                action,
                place,
            },
        ) in (1..).zip(&self.0)
        {
            write!(f, "{number:>3}. {thread:thread_width$}  ")?;
            match place {
                Some(place) => {
                    let (at, code) = (place.at(), &place.code);
                    writeln!(f, "{action:action_width$}  {at:at_width$}  {code}")?;
                }
                None => writeln!(f, "{action}")?,
            }
        }
        Ok(())
    }
}

impl Place {
    /// The file's name and the line. A `mod.rs` keeps its directory.
    fn at(&self) -> String {
        let kept = if self.file.ends_with("/mod.rs") { 1 } else { 0 };
        let start = self.file.rmatch_indices('/').nth(kept);
        let name = &self.file[start.map_or(0, |(slash, _)| slash + 1)..];
        format!("{name}:{}", self.line)
    }
}
