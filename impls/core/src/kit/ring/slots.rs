//! The ring's memory, allocated a chunk at a time as it is first used.
//!
//! Positions count up for ever, and each lap reuses the slots. A slot's stamp says which lap it is
//! on, and whether that lap's entry has been written.
//!
//! **I1.** A slot that nobody has claimed holds an entry exactly when its stamp says full.
//!
//! **I2.** A chunk's pointer is null, or else set for good to a leaked slice of `chunk_len` slots.

use std::mem::MaybeUninit;
use std::ptr;

use super::Ticket;
use crate::sync::{MODEL_CHECKED, UnsafeCell, VolatilePtr, VolatileU64};

const CHUNK: u64 = 256;

// ANCHOR: slot
/// A line to itself, so that writing one entry does not disturb the reader of the one before.
#[repr(align(64))]
pub(super) struct Slot<T> {
    stamp: VolatileU64,
    ticket: UnsafeCell<Ticket>,
    entry: UnsafeCell<MaybeUninit<T>>,
}
// ANCHOR_END: slot

pub(super) struct Slots<T> {
    chunks: Box<[VolatilePtr<Slot<T>>]>,
    /// A power of two.
    len: u64,
}

/// A slot as the holder of one position sees it.
pub(super) struct Place<'a, T> {
    slot: &'a Slot<T>,
    /// The stamp while the slot waits for this position's entry.
    free: u64,
    /// The stamp once that entry has come and gone.
    next_lap: u64,
}

impl<T> Slots<T> {
    pub(super) fn at_least(len: u64) -> Self {
        let len = len.next_power_of_two();
        let chunks = (0..len.div_ceil(CHUNK))
            .map(|_| VolatilePtr::default())
            .collect();
        Self { chunks, len }
    }

    fn chunk_len(&self) -> usize {
        self.len.min(CHUNK) as usize
    }

    /// The place of `position`, or `None` if nothing has ever been written near it.
    #[inline]
    pub(super) fn get(&self, position: u64) -> Option<Place<'_, T>> {
        let index = position & (self.len - 1);
        let chunk = self.chunks[(index / CHUNK) as usize].load();
        if chunk.is_null() {
            return None;
        }
        let free = 2 * (position - index);
        Some(Place {
            // SAFETY: I2. The offset is below both `len` and `CHUNK`.
            slot: unsafe { &*chunk.add((index % CHUNK) as usize) },
            free,
            next_lap: free + 2 * self.len,
        })
    }

    #[inline]
    pub(super) fn get_or_allocate(&self, position: u64) -> Place<'_, T> {
        loop {
            match self.get(position) {
                Some(place) => return place,
                None => self.allocate(position),
            }
        }
    }

    /// Starts fetching a slot that will be written soon after `position`'s. Another core has it,
    /// and each entry's locked instruction would otherwise wait out that whole journey.
    #[inline]
    pub(super) fn prefetch_after(&self, position: u64) {
        const AHEAD: u64 = 16;
        if !MODEL_CHECKED && let Some(place) = self.get(position + AHEAD) {
            prefetch_for_writing(place.slot);
        }
    }

    #[cold]
    fn allocate(&self, position: u64) {
        let slot = |_| Slot {
            stamp: VolatileU64::new(0),
            ticket: UnsafeCell::new(Ticket(0)),
            entry: UnsafeCell::new(MaybeUninit::uninit()),
        };
        let chunk: Box<[Slot<T>]> = (0..self.chunk_len()).map(slot).collect();
        let chunk = Box::into_raw(chunk).cast();
        let home = &self.chunks[((position & (self.len - 1)) / CHUNK) as usize];
        if home.compare_exchange(ptr::null_mut(), chunk).is_err() {
            // SAFETY: another thread's chunk won, so nobody has seen this one.
            unsafe { self.free(chunk) };
        }
    }

    /// # Safety
    ///
    /// `chunk` came from `allocate`, and is not used again.
    unsafe fn free(&self, chunk: *mut Slot<T>) {
        // SAFETY: the caller's promise.
        drop(unsafe { Box::from_raw(ptr::slice_from_raw_parts_mut(chunk, self.chunk_len())) });
    }
}

#[inline]
fn prefetch_for_writing<T>(slot: &Slot<T>) {
    cfg_select! {
        all(target_arch = "x86_64", not(miri)) => {
            // SAFETY: a prefetch is only a hint, and changes no register or memory.
            unsafe {
                std::arch::asm!("prefetchw [{}]", in(reg) slot, options(nostack, readonly, preserves_flags));
            }
        }
        _ => { _ = slot; }
    }
}

impl<T> Drop for Slots<T> {
    fn drop(&mut self) {
        for chunk in self.chunks.iter().map(VolatilePtr::load) {
            if !chunk.is_null() {
                // SAFETY: I2, and no `Place` outlives `self`.
                unsafe { self.free(chunk) };
            }
        }
    }
}

impl<T> Place<'_, T> {
    /// Whether the last lap's entry has gone and this one's has not come.
    #[inline]
    pub(super) fn is_free(&self) -> bool {
        self.slot.stamp.load() == self.free
    }

    #[inline]
    pub(super) fn is_full(&self) -> bool {
        self.slot.stamp.load() == self.free + 1
    }

    /// Publishes the entry that has been written.
    #[inline]
    pub(super) fn stamp_full(&self) {
        self.slot.stamp.store(self.free + 1);
    }

    /// Hands the slot, whose entry has been moved out, to the next lap.
    #[inline]
    pub(super) fn stamp_free(&self) {
        // ORDERING: release is enough for the next lap's `is_free` to come after our read.
        // Nobody sleeps on this stamp: whether the ring is full is decided by the head.
        self.slot.stamp.store_release(self.next_lap);
    }

    /// # Safety
    ///
    /// The caller has claimed the place.
    #[inline]
    pub(super) unsafe fn write(&self, ticket: Ticket, entry: T) {
        let slot = self.slot;
        // SAFETY: the caller's promise.
        unsafe {
            slot.ticket.with_mut(|cell| *cell = ticket);
            slot.entry.with_mut(|cell| _ = (*cell).write(entry));
        }
    }

    /// Moves the entry out. The caller must write another, or stamp the place free (I1).
    ///
    /// # Safety
    ///
    /// The caller has claimed the place, and it holds an entry.
    #[inline]
    pub(super) unsafe fn move_out(&self) -> T {
        // SAFETY: the caller's promise.
        unsafe { self.slot.entry.with_mut(|cell| (*cell).assume_init_read()) }
    }

    /// # Safety
    ///
    /// The caller has claimed the place, and it holds an entry.
    pub(super) unsafe fn look<R>(&self, look: impl FnOnce(Ticket, &T) -> R) -> R {
        let slot = self.slot;
        // SAFETY: the caller's promise.
        unsafe {
            let ticket = slot.ticket.with(|cell| *cell);
            slot.entry
                .with(|cell| look(ticket, (*cell).assume_init_ref()))
        }
    }
}
