//! A work-stealing deque: one owner pushes and pops at the bottom, and thieves take from the top.
//!
//! ```
//! use poollab_stealing::deque::{Fences, Owner};
//!
//! let owner = Owner::new(Fences::fastest());
//! let thief = owner.stealer();
//! "abc".chars().for_each(|letter| owner.push(letter));
//! assert_eq!(thief.steal(), Some('a'));
//! assert_eq!(owner.pop(), Some('c'));
//! ```
//!
//! The protocol is Cilk's (Frigo, Leiserson and Randall). Thieves take turns under a lock, and the
//! owner needs that lock only when it may have met one. Each side claims first and reads
//! afterwards, so an entry of any size can lie in the deque itself. The Chase-Lev deque reads
//! first, which is a data race for anything wider than an atomic.
//!
//! ```text
//!            top      claimed          bottom
//!   stolen    │ a thief's │  the owner's  │   free
//! ```
//!
//! The owner lowers `bottom`, fences and reads `claimed`. A thief raises `claimed`, fences and
//! reads `bottom`. If both want the same entry, at least one of them sees the other and gives way.
//!
//! **I1.** Whenever the owner is between calls, the positions from `top` up to `bottom` are full.
//!
//! **I2.** Only the owner writes `bottom`. Only the lock's holder writes `top` and `claimed`, and
//! `claimed` is never below `top`.
//!
//! **I3.** Thieves touch slots only under the lock, and only below both `claimed` and a `bottom`
//! that they read after claiming.
//!
//! **I4.** The owner replaces the slots only under the lock, and keeps a copy of the pointer.

mod fences;
mod slots;

use std::cell::Cell;
use std::ptr::NonNull;
use std::sync::Arc;
use std::{fmt, hint};

use crossbeam_utils::CachePadded;
pub use fences::Fences;
use poollab_core::sync::atomic::AtomicUsize;
use poollab_core::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use poollab_core::sync::{MODEL_CHECKED, Mutex};
use slots::Slots;

/// How many slots a deque in use has at least. A checker should see it grow and wrap.
const SMALL: usize = if MODEL_CHECKED { 2 } else { 256 };

/// How many times a thief looks before it pays for a heavy fence: about a microsecond's worth.
const PATIENCE: usize = 32;

/// How far `to` is past `from`. Positions wrap, so they are compared only through this.
#[inline]
fn distance(from: usize, to: usize) -> isize {
    to.wrapping_sub(from).cast_signed()
}

struct Shared<T> {
    bottom: AtomicUsize,
    claimed: AtomicUsize,
    top: AtomicUsize,
    fences: Fences,
    slots: Mutex<Slots<T>>,
}

impl<T> Shared<T> {
    #[inline]
    fn len(&self) -> usize {
        // ORDERING: no slot is touched on the strength of this, except by an owner with the lock.
        let (top, bottom) = (self.top.load(Relaxed), self.bottom.load(Relaxed));
        distance(top, bottom).max(0).cast_unsigned()
    }

    /// For the lock's holder, once it has finished with every position below `top`.
    fn set_top(&self, top: usize) {
        // ORDERING: an owner that touches a slot because of either takes the lock first, or else
        // touches one that no thief has.
        self.top.store(top, Relaxed);
        self.claimed.store(top, Relaxed);
    }
}

/// Where an entry was pushed.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Position(usize);

/// The end of a deque that one thread works at. Dropping it drops the entries.
pub struct Owner<T> {
    shared: Arc<CachePadded<Shared<T>>>,
    slots: Cell<Slots<T>>,
    /// A copy of the shared one. Every push waits for this load, so one pointer fewer matters.
    bottom: Cell<usize>,
    /// Positions before this are known to have a slot that no thief is still reading.
    room_until: Cell<usize>,
}

impl<T> Owner<T> {
    /// An empty deque. It grows as needed.
    pub fn new(fences: Fences) -> Self {
        let slots = Slots::allocate(1);
        let shared = Shared {
            bottom: AtomicUsize::new(0),
            claimed: AtomicUsize::new(0),
            top: AtomicUsize::new(0),
            fences,
            slots: Mutex::new(slots),
        };
        Self {
            shared: Arc::new(shared.into()),
            slots: Cell::new(slots),
            bottom: Cell::new(0),
            room_until: Cell::new(0),
        }
    }

    /// The other end, for any number of threads.
    pub fn stealer(&self) -> Stealer<T> {
        Stealer(Arc::clone(&self.shared))
    }

    /// Whether there is nothing to pop. It is cheaper than a [`pop`](Self::pop) that finds nothing.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.shared.len() == 0
    }

    /// How many entries fit before it grows.
    pub fn capacity(&self) -> usize {
        self.slots.get().len()
    }

    #[inline]
    fn bottom(&self) -> usize {
        self.bottom.get()
    }

    #[inline]
    fn set_bottom(&self, bottom: usize) {
        self.bottom.set(bottom);
        // ORDERING: pairs with the Acquire in `steal_batch`, which so sees every entry below.
        self.shared.bottom.store(bottom, Release);
    }

    /// Adds an entry at the bottom.
    #[inline(always)]
    pub fn push(&self, entry: T) {
        self.push_retractably(entry);
    }

    /// [`push`](Self::push), for a caller that may [`retract`](Self::retract) it.
    #[inline(always)]
    pub(crate) fn push_retractably(&self, entry: T) -> Position {
        let bottom = self.bottom();
        if bottom == self.room_until.get() {
            self.make_room();
        }
        // SAFETY: thieves stay below `bottom` (I3), and have left this slot's last lap.
        unsafe { self.slots.get().write(bottom, entry) };
        self.set_bottom(bottom.wrapping_add(1));
        Position(bottom)
    }

    /// Takes the newest entry.
    #[inline]
    pub fn pop(&self) -> Option<T> {
        // SAFETY: the entry is moved out at once.
        self.pop_in_place().map(|entry| unsafe { entry.read() })
    }

    /// [`pop`](Self::pop) without the copy. The entry is the caller's, and stays where it lies
    /// until the owner's next call.
    #[inline]
    pub(crate) fn pop_in_place(&self) -> Option<NonNull<T>> {
        let newest = self.bottom().wrapping_sub(1);
        // SAFETY: the slot is this thread's once the claim has succeeded.
        self.claim(newest)
            .then(|| unsafe { self.slots.get().entry(newest) })
    }

    /// Pops the newest entry and forgets it, if it is at `position`. For a caller who knows it.
    #[inline]
    pub(crate) fn retract(&self, Position(position): Position) -> bool {
        self.bottom() == position.wrapping_add(1) && self.claim(position)
    }

    // ANCHOR: claim
    #[inline]
    fn claim(&self, newest: usize) -> bool {
        let shared = &**self.shared;
        self.set_bottom(newest);
        // GUARD-24: without the fence, each side can miss the other's write.
        shared.fences.light();
        // GUARD-16: without this look, the owner and a thief both take the last element.
        // ORDERING: the fence above pairs with the one in `steal_batch`.
        distance(shared.claimed.load(Relaxed), newest) >= 0 || self.contest(newest)
    }

    /// Waits for any thief to finish, and says whether it left the entry at `newest`.
    #[cold]
    fn contest(&self, newest: usize) -> bool {
        let _no_thieves = self.shared.slots.lock();
        // ORDERING: it is written under the lock (I2).
        let top = self.shared.top.load(Relaxed);
        let won = distance(top, newest) >= 0;
        if !won {
            self.set_bottom(top);
        }
        won
    }
    // ANCHOR_END: claim

    /// Takes the oldest entry. That is the thieves' end, so it costs a lock.
    pub fn pop_oldest(&self) -> Option<T> {
        let slots = self.shared.slots.lock();
        // ORDERING: it is written under the lock (I2).
        let top = self.shared.top.load(Relaxed);
        (top != self.bottom()).then(|| {
            self.shared.set_top(top.wrapping_add(1));
            // SAFETY: it is full (I1), and the lock keeps thieves away (I3).
            unsafe { slots.take(top) }
        })
    }

    /// Takes out an entry that `wanted` picks, looking no further than `reach` from either end.
    ///
    /// Thieves wait meanwhile, and `wanted` must not use the deque.
    pub fn remove(&self, reach: usize, mut wanted: impl FnMut(&T) -> bool) -> Option<T> {
        let slots = self.shared.slots.lock();
        let (len, bottom) = (self.shared.len(), self.bottom());
        let top = bottom.wrapping_sub(len);
        // If `wanted` does push or pop, these send it to the lock before it can touch a slot.
        self.room_until.set(bottom);
        // ORDERING: only this thread reads it.
        self.shared.claimed.store(bottom, Relaxed);
        let at = |index| top.wrapping_add(index);
        let found = (0..reach.min(len.div_ceil(2)))
            .flat_map(|depth| [len - 1 - depth, depth])
            // SAFETY: they are full (I1), and the lock keeps thieves away (I3).
            .find(|&index| unsafe { slots.test(at(index), &mut wanted) });
        self.shared.set_top(top);
        self.room_until.set(at(slots.len()));
        let index = found?;
        // SAFETY: the same. The gap moves to the nearer end, and that end then moves past it.
        unsafe {
            let entry = slots.take(at(index));
            let shift = |from, to| slots.write(at(to), slots.take(at(from)));
            if index < len / 2 {
                (0..index).rev().for_each(|older| shift(older, older + 1));
                self.shared.set_top(at(1));
            } else {
                (index + 1..len).for_each(|newer| shift(newer, newer - 1));
                self.set_bottom(at(len - 1));
            }
            Some(entry)
        }
    }

    /// Gives back the memory that a burst took.
    pub fn shrink(&self) {
        if self.capacity() > SMALL {
            self.resize(|len| (2 * len).min(self.capacity()));
        }
    }

    #[cold]
    fn make_room(&self) {
        self.resize(|len| (2 * len).max(self.capacity()));
    }

    /// Sets the capacity to at least `wanted(len)`, which must hold the entries.
    fn resize(&self, wanted: impl FnOnce(usize) -> usize) {
        let mut slots = self.shared.slots.lock();
        let len = self.shared.len();
        let top = self.bottom().wrapping_sub(len);
        let capacity = wanted(len).max(SMALL).next_power_of_two();
        if capacity != slots.len() {
            let (old, new) = (*slots, Slots::allocate(capacity));
            for position in (0..len).map(|index| top.wrapping_add(index)) {
                // SAFETY: it is full (I1), and the lock keeps thieves away (I3).
                unsafe { new.write(position, old.take(position)) };
            }
            *slots = new;
            self.slots.set(new);
            // SAFETY: both copies have just been replaced (I4).
            unsafe { old.free() };
        }
        self.room_until.set(top.wrapping_add(capacity));
    }
}

impl<T> Drop for Owner<T> {
    fn drop(&mut self) {
        while self.pop_oldest().is_some() {}
        // SAFETY: the deque stays empty for good, so no thief touches a slot again (I3).
        unsafe { self.shared.slots.lock().free() };
    }
}

/// The end of a deque that other threads take from.
pub struct Stealer<T>(Arc<CachePadded<Shared<T>>>);

impl<T> Stealer<T> {
    /// How many entries there were a moment ago.
    #[inline]
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether [`len`](Self::len) is zero.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Takes the oldest entry.
    pub fn steal(&self) -> Option<T> {
        let mut loot = Vec::new();
        self.steal_batch(|_| 1, &mut loot);
        loot.pop()
    }

    // ANCHOR: thief
    /// Moves the oldest entries to the end of `loot`, and returns how many. `share` is told how
    /// many there are, and says how many to take.
    pub fn steal_batch(&self, share: fn(usize) -> usize, loot: &mut Vec<T>) -> usize {
        if !self.is_worth_a_fence() {
            return 0;
        }
        let deque = &**self.0;
        let slots = deque.slots.lock();
        let len = deque.len();
        let wanted = share(len).min(len);
        if wanted == 0 {
            return 0;
        }
        loot.reserve(wanted);
        // ORDERING: `top` is written under the lock (I2). The fence pairs with the one in `pop`.
        let top = deque.top.load(Relaxed);
        deque.claimed.store(top.wrapping_add(wanted), Relaxed);
        deque.fences.heavy();
        // ORDERING: pairs with the Release in `set_bottom`.
        let left = distance(top, deque.bottom.load(Acquire));
        let won = wanted.min(left.max(0).cast_unsigned());
        // SAFETY: they are full, and an owner that wants one now sees the claim (I3).
        loot.extend((0..won).map(|index| unsafe { slots.take(top.wrapping_add(index)) }));
        deque.set_top(top.wrapping_add(won));
        won
    }
    // ANCHOR_END: thief

    /// An entry that its owner is about to pop is not worth interrupting the owner for.
    #[inline]
    fn is_worth_a_fence(&self) -> bool {
        if self.is_empty() {
            return false;
        }
        let stays = |_| {
            hint::spin_loop();
            !self.is_empty()
        };
        let is_worth_it = !self.0.fences.is_asymmetric() || (0..PATIENCE).all(stays);
        if !is_worth_it {
            // Each look costs such a busy owner a cache miss, so leave it alone for a while.
            (0..4 * PATIENCE).for_each(|_| hint::spin_loop());
        }
        is_worth_it
    }
}

impl<T> Clone for Stealer<T> {
    fn clone(&self) -> Self {
        Self(Arc::clone(&self.0))
    }
}

impl<T> fmt::Debug for Owner<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Owner({} of {})", self.shared.len(), self.capacity())
    }
}

impl<T> fmt::Debug for Stealer<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Stealer({})", self.len())
    }
}
