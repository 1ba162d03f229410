//! A second thread, for calls that block.

use std::sync::Arc;

use poollab_core::Panic;
use poollab_core::sync::thread::{self, Thread};
use poollab_core::sync::{Mutex, WaitList};

use super::{Check, Mismatch};

/// Makes a call on a thread of its own, so that the case can watch it wait.
pub(crate) struct Caller<T> {
    thread: Thread,
    shared: Arc<Shared<T>>,
}

struct Shared<T> {
    outcome: Mutex<Option<Result<T, Panic>>>,
    returned: WaitList,
}

impl<T: Send + 'static> Caller<T> {
    /// Starts `call` on the calling thread's clock.
    pub(crate) fn start(call: impl FnOnce() -> T + Send + 'static) -> Self {
        let shared = Arc::new(Shared { outcome: Mutex::new(None), returned: WaitList::new() });
        let theirs = Arc::clone(&shared);
        let thread = thread::spawn(move || {
            let outcome = Panic::catch(call);
            *theirs.outcome.lock() = Some(outcome);
            theirs.returned.notify_all();
        });
        Self { thread: thread.thread().clone(), shared }
    }

    pub(crate) fn has_returned(&self) -> bool {
        self.shared.outcome.lock().is_some()
    }

    pub(crate) fn interrupt(&self) {
        self.thread.interrupt();
    }

    /// Waits for what the call returns. Unlike a thread's `join`, the clock sees this wait.
    #[track_caller]
    pub(crate) fn result(self) -> Check<T> {
        self.shared.returned.wait_uninterruptibly(|| self.has_returned());
        let outcome = self.shared.outcome.lock().take();
        match outcome.expect("the call has returned") {
            Ok(value) => Ok(value),
            Err(panic) => Err(Mismatch::new("the call to return", panic)),
        }
    }
}
