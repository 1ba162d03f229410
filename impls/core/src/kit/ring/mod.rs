//! A bounded FIFO queue whose pushes and pops take no lock.
//!
//! The slots carry stamps, as in Dmitry Vyukov's bounded queue. A producer claims a position by
//! moving `tail`, writes the entry, and stamps it full. A consumer sees the stamp, claims the
//! position by moving `head`, and only then reads.
//!
//! Taking entries out of the middle is rare, so it bears the whole cost: an editor sets a bit in
//! `head`, which holds consumers back, and closes the gaps. There are no tombstones.
//!
//! **I1.** Whoever moves `tail` past a position has claimed it until it is stamped full.
//!
//! **I2.** Whoever moves `head` past a position has claimed it until it is stamped free.
//!
//! **I3.** Whoever sets `EDITING` has claimed every full position from `head` on.

mod edit;
mod slots;

use std::fmt;
use std::marker::PhantomData;
use std::ops::Range;
use std::time::Duration;

use crossbeam_utils::CachePadded;
use slots::{Place, Slots};

use crate::BuildError;
use crate::sync::{Backoff, Clock, MODEL_CHECKED, Mutex, VolatileU64, thread};

const EDITING: u64 = 1 << 63;

/// Names an entry of one queue, so that whoever put it there can take it back.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Ticket(pub u64);

/// A bounded FIFO queue for many producers and consumers, with an exact capacity.
///
/// Nothing here waits for an entry or for room: pair it with [`Idle`](super::Idle). Memory is taken
/// as it is first used, 64 bytes a task, and kept.
///
/// ```
/// use poollab_core::kit::Ring;
///
/// let ring = Ring::new(2)?;
/// let first = ring.push('a').unwrap();
/// ring.push('b').unwrap();
/// assert_eq!(ring.push('c'), Err('c'));
/// assert_eq!(ring.remove(first), Some('a'));
/// assert_eq!(ring.pop(), Some('b'));
/// # Ok::<(), poollab_core::BuildError>(())
/// ```
pub struct Ring<T> {
    tail: CachePadded<Tail>,
    head: CachePadded<VolatileU64>,
    slots: Slots<T>,
    capacity: u64,
    /// Held while `EDITING` is set, so that consumers have something to sleep on.
    editor: Mutex<()>,
    owns: PhantomData<T>,
}

#[derive(Default)]
struct Tail {
    next: VolatileU64,
    /// Positions below this are known to fit, which spares producers the consumers' cache line.
    room_until: VolatileU64,
}

// SAFETY: by I1 to I3 one thread at a time touches an entry, so entries move but are not shared.
unsafe impl<T: Send> Sync for Ring<T> {}

impl<T> Ring<T> {
    /// The largest capacity. A full ring of tasks that large takes a gibibyte.
    pub const MAX_CAPACITY: usize = 1 << 24;

    /// An empty ring.
    ///
    /// # Errors
    ///
    /// If `capacity` is zero or above [`MAX_CAPACITY`](Self::MAX_CAPACITY).
    pub fn new(capacity: usize) -> Result<Self, BuildError> {
        let allowed = 1..=Self::MAX_CAPACITY;
        let capacity = BuildError::check_range("the queue's capacity", capacity, allowed)? as u64;
        Ok(Self {
            tail: CachePadded::default(),
            head: CachePadded::default(),
            slots: Slots::at_least(capacity),
            capacity,
            editor: Mutex::new(()),
            owns: PhantomData,
        })
    }

    /// How many entries fit.
    pub fn capacity(&self) -> usize {
        self.capacity as usize
    }

    /// How many entries there are, those still being written included.
    pub fn len(&self) -> usize {
        let head = self.head();
        (self.tail.next.load() - head).min(self.capacity) as usize
    }

    /// Whether [`len`](Self::len) is zero.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Whether the oldest entry can be popped. Unlike `len`, it leaves the producers' line alone.
    #[inline]
    pub fn has_ready(&self) -> bool {
        loop {
            let head = self.head();
            if self.full_place(head).is_some() {
                return true;
            }
            if self.head() == head {
                return false;
            }
        }
    }

    /// Whether at least `count` entries seem to be queued. It too leaves that line alone.
    #[inline]
    pub fn seems_to_hold(&self, count: usize) -> bool {
        count == 0 || self.full_place(self.head() + count as u64 - 1).is_some()
    }

    /// Keeps the caller off the ring for `duration` of real time, and says how many entries came.
    pub fn let_fill(&self, duration: Duration) -> usize {
        let before = self.tail.next.load();
        Backoff::pause(duration);
        (self.tail.next.load() - before) as usize
    }

    #[inline]
    fn head(&self) -> u64 {
        self.head.load() & !EDITING
    }

    #[inline]
    fn full_place(&self, position: u64) -> Option<Place<'_, T>> {
        self.slots.get(position).filter(Place::is_full)
    }

    // ANCHOR: push
    /// Adds `value` at the back. It is published by a volatile write.
    ///
    /// # Errors
    ///
    /// The value, if the ring is full.
    #[inline(always)]
    pub fn push(&self, value: T) -> Result<Ticket, T> {
        let Some((position, place)) = self.claim_back() else {
            return Err(value);
        };
        // SAFETY: it was free, and this thread moved `tail` past it (I1).
        unsafe { place.write(Ticket(position), value) };
        place.stamp_full();
        Ok(Ticket(position))
    }

    #[inline]
    fn claim_back(&self) -> Option<(u64, Place<'_, T>)> {
        let Tail { next, room_until } = &*self.tail;
        loop {
            let position = next.load();
            if position >= room_until.load() {
                let end = self.head() + self.capacity;
                if position >= end {
                    return None;
                }
                room_until.store(end);
            }
            let place = self.slots.get_or_allocate(position);
            if !place.is_free() {
                // Another producer was first, or the last lap's consumer is still reading.
                thread::yield_now();
            } else if next.compare_exchange(position, position + 1).is_ok() {
                self.slots.prefetch_after(position);
                return Some((position, place));
            } else {
                step_aside(next, 1);
            }
        }
    }
    // ANCHOR_END: push

    /// Takes the oldest entry. If that is still being written, it waits for it.
    pub fn pop(&self) -> Option<T> {
        loop {
            match self.try_pop() {
                None if !self.is_empty() => thread::yield_now(),
                popped => return popped,
            }
        }
    }

    /// Takes the oldest entry, unless it is still being written.
    #[inline(always)]
    pub fn try_pop(&self) -> Option<T> {
        let position = self.claim_front(1).next()?;
        // SAFETY: this thread has just claimed it.
        Some(unsafe { self.take(position) })
    }

    /// Hands `receive` up to `limit` entries, oldest first, for one compare-and-set on the head.
    /// Returns how many. If `receive` panics, the rest are lost and their slots never come free.
    #[inline]
    pub fn try_pop_batch(&self, limit: usize, mut receive: impl FnMut(T)) -> usize {
        let claimed = self.claim_front(limit.min(self.capacity()) as u64);
        // SAFETY: this thread has just claimed them.
        let hand_over = |position| receive(unsafe { self.take(position) });
        claimed.clone().for_each(hand_over);
        claimed.count()
    }

    /// Moves `head` past up to `limit` full places, and returns their positions.
    #[inline]
    fn claim_front(&self, limit: u64) -> Range<u64> {
        loop {
            let head = self.head.load();
            if head & EDITING != 0 {
                self.wait_for_editor();
                continue;
            }
            let ready = (head..head + limit).map_while(|position| self.full_place(position));
            let end = head + ready.count() as u64;
            let head_held = if end == head {
                self.head.load() == head
            } else {
                self.head.compare_exchange(head, end).is_ok()
            };
            if head_held {
                return head..end;
            }
            step_aside(&self.head, limit.max(1));
        }
    }

    /// # Safety
    ///
    /// `claim_front` gave the caller this position (I2), and it has not been taken yet.
    #[inline]
    unsafe fn take(&self, position: u64) -> T {
        self.slots.prefetch_after(position);
        let place = self.slots.get_or_allocate(position);
        // SAFETY: the caller's promise.
        let value = unsafe { place.move_out() };
        place.stamp_free();
        value
    }

    #[cold]
    fn wait_for_editor(&self) {
        drop(self.editor.lock());
    }
}

// ANCHOR: step_aside
/// After a lost race for `end`, which a claim moves by up to `stride`.
///
/// Two threads that take turns at one end are slower than one alone, because its cache line has to
/// travel for each claim. So the loser stays away, for a bounded time, while the winner is quick.
#[cold]
fn step_aside(end: &VolatileU64, stride: u64) {
    /// About what a claim costs when the line travels.
    const QUICK_NANOS: u128 = 200;
    if MODEL_CHECKED {
        return;
    }
    let mut seen = end.load();
    for pause_micros in [2, 8, 100, 200] {
        let start = Clock::System.now();
        Backoff::pause(Duration::from_micros(pause_micros));
        let (now, away) = (end.load(), Clock::System.now().since(start));
        if u128::from(now.wrapping_sub(seen) / stride) < away.as_nanos() / QUICK_NANOS {
            return;
        }
        seen = now;
    }
}
// ANCHOR_END: step_aside

impl<T> Drop for Ring<T> {
    fn drop(&mut self) {
        self.drain();
    }
}

impl<T> fmt::Debug for Ring<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Ring({} of {})", self.len(), self.capacity)
    }
}
