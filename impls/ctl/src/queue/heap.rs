//! A binary heap from which any item can be taken back.
//!
//! Items stay put in a slab, and the heap orders small entries that point to them. Removal frees
//! the item at once and leaves its entry behind, stale. Stale entries are skipped at the head, and
//! swept when they are most of the heap. So removal is O(1) and a pop O(log n), both amortised.
//!
//! Java keeps a `heapIndex` in each task and repairs the heap on every removal. That is a cache
//! miss for each level, paid by the many timers that are cancelled and never reach the head.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::num::NonZeroU64;

use slab::Slab;

use super::Ticket;
use super::one_lock::KEPT_WHEN_IDLE;

/// A sweep waits for this many entries per item, and this many more.
const ENTRIES_PER_ITEM: usize = 4;

/// Yields the least key first, and equal keys in order of arrival (SAFE-10).
pub(super) struct Heap<K, T> {
    entries: BinaryHeap<Reverse<(K, Ticket)>>,
    items: Items<T>,
    next_serial: NonZeroU64,
}

/// Each item with its serial number, because a slot is used again. That the number is never zero
/// lets the slab mark a vacancy in it, which keeps a task's slot to one cache line.
struct Items<T>(Slab<(NonZeroU64, T)>);

impl<T> Items<T> {
    #[inline]
    fn at(&self, slot: usize) -> Option<(Ticket, &T)> {
        let (serial, item) = self.0.get(slot)?;
        let serial = serial.get();
        Some((Ticket { serial, slot }, item))
    }

    #[inline]
    fn get(&self, ticket: Ticket) -> Option<&T> {
        let (issued, item) = self.at(ticket.slot)?;
        (issued == ticket).then_some(item)
    }
}

impl<K: Ord + Copy, T> Heap<K, T> {
    pub(super) fn new() -> Self {
        Self {
            entries: BinaryHeap::new(),
            items: Items(Slab::new()),
            next_serial: NonZeroU64::MIN,
        }
    }

    pub(super) fn len(&self) -> usize {
        self.items.0.len()
    }

    /// The item that is in `slot` now, and its ticket.
    #[inline]
    pub(super) fn at(&self, slot: usize) -> Option<(Ticket, &T)> {
        self.items.at(slot)
    }

    pub(super) fn least_key(&mut self) -> Option<K> {
        loop {
            let Reverse((key, ticket)) = *self.entries.peek()?;
            if self.items.get(ticket).is_some() {
                return Some(key);
            }
            self.entries.pop();
        }
    }

    #[inline]
    pub(super) fn push(&mut self, key: K, item: T) -> Ticket {
        let serial = self.next_serial;
        self.next_serial = serial.saturating_add(1);
        let ticket = Ticket {
            serial: serial.get(),
            slot: self.items.0.insert((serial, item)),
        };
        self.entries.push(Reverse((key, ticket)));
        ticket
    }

    pub(super) fn pop(&mut self) -> Option<T> {
        self.least_key()?;
        let Reverse((_, ticket)) = self.entries.pop()?;
        self.remove(ticket)
    }

    #[inline]
    pub(super) fn remove(&mut self, ticket: Ticket) -> Option<T> {
        self.items.get(ticket)?;
        let (_, item) = self.items.0.remove(ticket.slot);
        if self.entries.len() > ENTRIES_PER_ITEM * (self.len() + 1) {
            self.sweep();
        }
        Some(item)
    }

    #[cold]
    fn sweep(&mut self) {
        let items = &self.items;
        self.entries.retain(|entry| items.get(entry.0.1).is_some());
    }

    /// Visits the items in order. A panic in `unwanted` changes nothing.
    pub(super) fn remove_if(&mut self, mut unwanted: impl FnMut(K, &T) -> bool) -> Vec<T> {
        let mut picked: Vec<_> = self.entries.iter().map(|entry| entry.0).collect();
        picked.sort_unstable();
        picked.retain(|&(key, at)| self.items.get(at).is_some_and(|item| unwanted(key, item)));
        let tickets = picked.into_iter().map(|(_, ticket)| ticket);
        tickets.filter_map(|ticket| self.remove(ticket)).collect()
    }

    /// Gives back what a burst left behind, once little of it is in use (SAFE-15).
    #[inline]
    pub(super) fn release_memory(&mut self) {
        let is_roomy = |capacity| capacity > KEPT_WHEN_IDLE.max(64 * self.len());
        // Only the slots after the last item can go, so the slab gets a second chance when empty.
        if is_roomy(self.entries.capacity())
            || (self.len() == 0 && is_roomy(self.items.0.capacity()))
        {
            self.entries.shrink_to_fit();
            self.items.0.shrink_to_fit();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stale_entries_stay_in_proportion_to_the_items() {
        let mut heap = Heap::new();
        (0..100).for_each(|key| _ = heap.push(key, ()));
        let mut most = 0;
        for _ in 0..1000 {
            let ticket = heap.push(100, ());
            heap.remove(ticket);
            most = most.max(heap.entries.len());
        }
        // No more, or memory would grow. No fewer, or each removal would pay for a sweep.
        assert_eq!(most, ENTRIES_PER_ITEM * 101);
    }

    #[test]
    fn a_burst_is_given_back_and_a_small_heap_keeps_its_memory() {
        for (burst, is_kept) in [(100, true), (10 * KEPT_WHEN_IDLE, false)] {
            let mut heap = Heap::new();
            (0..burst).for_each(|key| _ = heap.push(key, ()));
            while heap.pop().is_some() {}
            heap.release_memory();
            let capacities = [heap.entries.capacity(), heap.items.0.capacity()];
            assert_eq!(capacities.map(|capacity| capacity > 0), [is_kept; 2]);
        }
    }
}
