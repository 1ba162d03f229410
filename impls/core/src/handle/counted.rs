//! A reference count for a task and its handles.
//!
//! `Arc` would do, but for two owners that are made together it takes four locked instructions
//! where this takes one, and those are much of what `submit` costs.
//!
//! **I1.** The pointer is a leaked box, and `owners` is how many `Counted` point to it.

use std::marker::PhantomData;
use std::ops::Deref;
use std::process;
use std::ptr::NonNull;

use super::shared::Shared;

/// What a handle knows about its task's closure.
pub(super) type AnyBody = dyn Send + Sync;

pub(super) struct Counted<T, B: ?Sized = AnyBody>(NonNull<Shared<T, B>>, PhantomData<Shared<T, B>>);

// SAFETY: as for `Arc`. Any owner may use the contents, or be the one that drops them.
unsafe impl<T: Send, B: ?Sized + Send + Sync> Send for Counted<T, B> {}
// SAFETY: the same.
unsafe impl<T: Send, B: ?Sized + Send + Sync> Sync for Counted<T, B> {}

impl<T, B: ?Sized> Unpin for Counted<T, B> {}

impl<T, B: Send + Sync + 'static> Counted<T, B> {
    /// The task's reference and the handle's.
    #[inline]
    pub(super) fn pair(body: B) -> (Self, Counted<T>) {
        let shared = NonNull::from(Box::leak(Box::new(Shared::new(2, body))));
        (Self(shared, PhantomData), Counted(shared, PhantomData))
    }
}

impl<T, B: ?Sized> Deref for Counted<T, B> {
    type Target = Shared<T, B>;

    #[inline]
    fn deref(&self) -> &Shared<T, B> {
        // SAFETY: by I1 it lives as long as `self`.
        unsafe { self.0.as_ref() }
    }
}

impl<T, B: ?Sized> Clone for Counted<T, B> {
    fn clone(&self) -> Self {
        // Only leaking clones in a loop gets here. A count that wrapped would free too soon.
        if self.owners.fetch_add(1) > u32::MAX / 2 {
            process::abort();
        }
        Self(self.0, PhantomData)
    }
}

impl<T, B: ?Sized> Drop for Counted<T, B> {
    #[inline]
    fn drop(&mut self) {
        // The only owner need not count down: nobody is left who could clone.
        if self.owners.load() == 1 || self.owners.fetch_sub(1) == 1 {
            // SAFETY: by I1 this was the last pointer to the box.
            drop(unsafe { Box::from_raw(self.0.as_ptr()) });
        }
    }
}
