//! The smallest executor there is.

use crate::sync::Deadline;
use crate::{Admission, Executor, Rejected, Task};

/// Runs each task on the caller before it returns. A panic from `execute` reaches the caller.
#[derive(Clone, Copy, Debug, Default)]
pub struct DirectExecutor;

impl Executor for DirectExecutor {
    fn execute_task(&self, task: Task, _: Deadline) -> Result<Admission, Rejected> {
        task.run();
        Ok(Admission::RanOnCaller)
    }
}
