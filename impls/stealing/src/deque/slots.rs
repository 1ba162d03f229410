//! A deque's memory: a circle of slots that knows nothing about which of them are full.

use std::mem::MaybeUninit;
use std::ptr::{self, NonNull};

use poollab_core::sync::UnsafeCell;

type Slot<T> = UnsafeCell<MaybeUninit<T>>;

/// Points to a leaked slice whose length is a power of two. Copies point to the same one.
///
/// Every unsafe method needs a slice that has not been freed, as well as what it says.
pub(super) struct Slots<T> {
    first: NonNull<Slot<T>>,
    mask: usize,
}

// SAFETY: the slots only ever move entries from one thread to another.
unsafe impl<T: Send> Send for Slots<T> {}

impl<T> Clone for Slots<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Slots<T> {}

impl<T> Slots<T> {
    /// At least `len` empty slots.
    pub(super) fn allocate(len: usize) -> Self {
        let len = len.next_power_of_two();
        let slots = (0..len).map(|_| Slot::<T>::new(MaybeUninit::uninit()));
        Self {
            first: NonNull::from(Box::leak(slots.collect::<Box<[_]>>())).cast(),
            mask: len - 1,
        }
    }

    pub(super) fn len(self) -> usize {
        self.mask + 1
    }

    /// # Safety
    ///
    /// No copy is used again.
    pub(super) unsafe fn free(self) {
        let slots = ptr::slice_from_raw_parts_mut(self.first.as_ptr(), self.len());
        // SAFETY: `allocate` leaked this box.
        drop(unsafe { Box::from_raw(slots) });
    }

    /// # Safety
    ///
    /// The slot for `position` is the caller's alone.
    #[inline]
    unsafe fn with<R>(self, position: usize, access: impl FnOnce(&mut MaybeUninit<T>) -> R) -> R {
        // SAFETY: the mask keeps the offset within the slice, and the caller promises the rest.
        unsafe {
            (self.first.add(position & self.mask).as_ref()).with_mut(|slot| access(&mut *slot))
        }
    }

    /// # Safety
    ///
    /// The slot for `position` is the caller's alone.
    #[inline]
    pub(super) unsafe fn write(self, position: usize, entry: T) {
        // SAFETY: the caller's promise.
        unsafe { self.with(position, |slot| _ = slot.write(entry)) }
    }

    /// # Safety
    ///
    /// The slot for `position` is the caller's alone.
    #[inline]
    pub(super) unsafe fn entry(self, position: usize) -> NonNull<T> {
        // SAFETY: the caller's promise.
        unsafe { self.with(position, |slot| NonNull::from(slot).cast()) }
    }

    /// Moves the entry out, which leaves the slot empty.
    ///
    /// # Safety
    ///
    /// The slot for `position` is full, and the caller's alone.
    #[inline]
    pub(super) unsafe fn take(self, position: usize) -> T {
        // SAFETY: the caller's promise.
        unsafe { self.with(position, |slot| slot.assume_init_read()) }
    }

    /// # Safety
    ///
    /// The slot for `position` is full, and the caller's alone.
    pub(super) unsafe fn test(self, position: usize, test: impl FnOnce(&T) -> bool) -> bool {
        // SAFETY: the caller's promise.
        unsafe { self.with(position, |slot| test(slot.assume_init_ref())) }
    }
}
