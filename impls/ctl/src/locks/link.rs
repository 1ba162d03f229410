//! An atomic pointer that owns what it points to.
//!
//! Java may read a link and follow it, because the collector keeps the target alive. Here the only
//! way to reach the target is to swap it out, which makes the caller its owner.
//!
//! Invariant: the pointer is null, or came from `Arc::into_raw` and stands for one strong count.

use std::marker::PhantomData;
use std::ptr;
use std::sync::Arc;

use poollab_core::sync::VolatilePtr;

pub(super) struct Link<T> {
    target: VolatilePtr<T>,
    owns: PhantomData<Arc<T>>,
}

impl<T> Link<T> {
    pub(super) fn new() -> Self {
        Self {
            target: VolatilePtr::default(),
            owns: PhantomData,
        }
    }

    pub(super) fn swap(&self, new: Option<Arc<T>>) -> Option<Arc<T>> {
        let new = new.map_or(ptr::null(), Arc::into_raw);
        let old = self.target.swap(new.cast_mut());
        // SAFETY: by the invariant `old` stands for a strong count, and the swap gave it to this
        // caller alone.
        (!old.is_null()).then(|| unsafe { Arc::from_raw(old) })
    }

    /// Empties the link. An empty one costs a load and no write.
    #[inline]
    pub(super) fn take(&self) -> Option<Arc<T>> {
        if self.target.load().is_null() {
            return None;
        }
        self.swap(None)
    }
}

impl<T> Drop for Link<T> {
    fn drop(&mut self) {
        self.take();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_dropped_link_lets_go_of_its_target() {
        let (target, link) = (Arc::new(()), Link::new());
        link.swap(Some(Arc::clone(&target)));
        drop(link);
        assert_eq!(Arc::strong_count(&target), 1);
    }
}
