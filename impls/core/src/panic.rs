//! A caught panic, as an error value.

use std::any::Any;
use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;
use std::{fmt, mem};

use crate::sync::{Mutex, thread_local};

type Payload = Box<dyn Any + Send>;

/// A panic that was caught. It stands for Java's unchecked exception.
#[derive(Clone)]
pub struct Panic(Arc<Inner>);

struct Inner {
    message: String,
    payload: Mutex<Option<Payload>>,
}

thread_local! {
    /// Task panics that this thread has caught and that no pool has counted yet.
    #[allow(clippy::missing_const_for_thread_local, reason = "loom's macro has no const form")]
    static UNCOUNTED: Cell<u64> = Cell::new(0);
}

impl Panic {
    /// Runs `body`.
    ///
    /// # Errors
    ///
    /// If it panics. The process's panic hook has run by then, as for any panic.
    #[inline]
    pub fn catch<T>(body: impl FnOnce() -> T) -> Result<T, Self> {
        // As with `std::thread::spawn`, whoever shares state with a task guards it.
        panic::catch_unwind(AssertUnwindSafe(body)).map_err(Self::from)
    }

    /// [`catch`](Self::catch) for the body of a task: a panic also counts in the statistics of
    /// the pool that is running the caller, even if nobody ever reads the error.
    ///
    /// # Errors
    ///
    /// If `body` panics.
    #[inline]
    pub fn catch_counted<T>(body: impl FnOnce() -> T) -> Result<T, Self> {
        Self::catch(body).inspect_err(|_| UNCOUNTED.with(|count| count.set(count.get() + 1)))
    }

    /// [`catch_counted`](Self::catch_counted), and how many task panics it saw, at any depth.
    #[inline]
    pub(crate) fn tally(body: impl FnOnce()) -> (Result<(), Self>, u64) {
        let outer = UNCOUNTED.with(Cell::take);
        let outcome = Self::catch_counted(body);
        (outcome, UNCOUNTED.with(|count| count.replace(outer)))
    }

    /// What was given to `panic!`.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The value that was thrown. Of several clones the first gets it, and the rest its message.
    pub fn into_payload(self) -> Box<dyn Any + Send> {
        let payload = self.0.payload.lock().take();
        payload.unwrap_or_else(|| Box::new(self.0.message.clone()))
    }

    /// Continues the panic on the calling thread.
    pub fn resume(self) -> ! {
        panic::resume_unwind(self.into_payload())
    }
}

impl From<Payload> for Panic {
    #[cold]
    fn from(payload: Payload) -> Self {
        let literal = payload.downcast_ref::<&str>().copied();
        let formatted = payload.downcast_ref::<String>().map(String::as_str);
        let message = literal.or(formatted).unwrap_or("a value that is not text");
        Self(Arc::new(Inner {
            message: message.to_owned(),
            payload: Mutex::new(Some(payload)),
        }))
    }
}

impl Drop for Inner {
    fn drop(&mut self) {
        // A payload is a user's value, so its destructor may panic too, and so may that one's.
        let payload = self.payload.get_mut().take();
        mem::forget(panic::catch_unwind(AssertUnwindSafe(|| drop(payload))));
    }
}

impl PartialEq for Panic {
    fn eq(&self, other: &Self) -> bool {
        self.message() == other.message()
    }
}

impl Eq for Panic {}

impl fmt::Debug for Panic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Panic").field(&self.message()).finish()
    }
}

impl fmt::Display for Panic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "panicked: {}", self.message())
    }
}

impl std::error::Error for Panic {}
