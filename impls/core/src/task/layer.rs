//! What can be put around a task without hiding it.

use super::{Runnable, Task};
use crate::Status;
use crate::sync::Instant;

/// Code that is handed a task in order to run it.
pub(crate) type Around = Box<dyn FnOnce(Task) + Send>;

pub(super) enum Layer {
    Label(String),
    Priority(i32),
    Around(Around),
}

pub(super) struct Layered {
    pub(super) layer: Layer,
    pub(super) inner: Task,
}

impl Runnable for Layered {
    fn run(self) {
        match self.layer {
            Layer::Around(around) => around(self.inner),
            Layer::Label(_) | Layer::Priority(_) => self.inner.run(),
        }
    }

    fn label(&self) -> Option<&str> {
        match &self.layer {
            Layer::Label(label) => Some(label),
            _ => self.inner.label(),
        }
    }

    fn priority(&self) -> i32 {
        match self.layer {
            Layer::Priority(priority) => priority,
            _ => self.inner.priority(),
        }
    }

    fn due(&self) -> Option<Instant> {
        self.inner.due()
    }

    fn status(&self) -> Option<&Status> {
        self.inner.status()
    }
}
