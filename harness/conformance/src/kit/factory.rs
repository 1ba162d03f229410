//! A thread factory that a case can break and mend.

use std::io;
use std::sync::Arc;

use poollab_core::sync::{VolatileBool, VolatileUsize};

/// Gives threads until it is told to fail. Clones are the same factory.
#[derive(Clone, Default)]
pub(crate) struct Factory(Arc<Inner>);

#[derive(Default)]
struct Inner {
    failing: VolatileBool,
    attempts: VolatileUsize,
}

impl Factory {
    /// The text of its error.
    pub(crate) const CAUSE: &str = "out of threads";

    /// For `Setup::thread_factory`.
    pub(crate) fn hook(&self) -> impl Fn() -> io::Result<()> + Send + Sync + use<> {
        let factory = Arc::clone(&self.0);
        move || {
            factory.attempts.fetch_add(1);
            if factory.failing.load() {
                return Err(io::Error::other(Self::CAUSE));
            }
            Ok(())
        }
    }

    pub(crate) fn fail(&self) {
        self.0.failing.store(true);
    }

    pub(crate) fn mend(&self) {
        self.0.failing.store(false);
    }

    /// How many threads it has been asked for.
    pub(crate) fn attempts(&self) -> usize {
        self.0.attempts.load()
    }
}
