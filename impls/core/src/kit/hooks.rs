//! The user's code that runs around each task and at the end.

use crate::{Panic, Stats, Task};

type Hook<T> = Option<Box<dyn Fn(&T) + Send + Sync>>;

#[derive(Default)]
pub(crate) struct Hooks {
    pub(crate) before: Hook<Task>,
    pub(crate) after: Hook<EndedTask>,
    pub(crate) terminated: Hook<Stats>,
}

/// What the [`after_task`](crate::Configure::after_task) hook is told. Running a task uses it up.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct EndedTask {
    /// The task's label.
    pub label: Option<String>,
    /// The task's priority.
    pub priority: i32,
    /// Whether the task had a handle. If so its panic went there, and not into `panic`.
    pub had_handle: bool,
    /// The panic of a task with no handle.
    pub panic: Option<Panic>,
}

impl EndedTask {
    pub(super) fn describing(task: &Task) -> Self {
        Self {
            label: task.label().map(str::to_owned),
            priority: task.priority(),
            had_handle: task.status().is_some(),
            panic: None,
        }
    }
}
