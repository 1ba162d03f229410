//! Work that may borrow from the thread that forked it.
//!
//! The compiler cannot follow a borrow through a deque, so a [`Fork`] is a bare pointer, and one
//! rule stands in for the lifetime:
//!
//! **I1.** Whoever makes a fork does not return or unwind past what it borrows until the fork has
//! been taken back or has signalled its end.
//!
//! That wait always ends, because every thread runs its own forks before it gives up its seat.

mod join;
mod latch;
mod scope;

use std::ptr::NonNull;

pub use join::join;
pub(crate) use latch::Latch;
pub use scope::{ForkHandle, Scope, scope};

/// The first field of a fork's record: the function that knows the type of the rest.
struct Header(unsafe fn(NonNull<Header>));

/// The right to run a fork, once. It is one word, so that pushing it is one store.
pub(crate) struct Fork(NonNull<Header>);

// SAFETY: `Fork::new` asks for a record that any thread may run.
unsafe impl Send for Fork {}

impl Fork {
    /// # Safety
    ///
    /// `record` begins with a `Header` whose function may be called with it once, on any thread,
    /// and does not unwind. The caller keeps I1.
    #[inline]
    unsafe fn new<T>(record: *const T) -> Self {
        // SAFETY: it points to a record.
        Self(unsafe { NonNull::new_unchecked(record.cast_mut()) }.cast())
    }

    /// Runs it. A panic is kept for whoever joins it.
    pub(crate) fn run(self) {
        // SAFETY: the promise made to `new`, and `self` is used up.
        unsafe { (self.0.as_ref().0)(self.0) }
    }
}
