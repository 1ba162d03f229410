//! A queue whose items can be taken only once they are due.
//!
//! Of the waiting consumers only one, the *leader*, sets a timer. The others sleep until it leaves
//! and signals a successor, so one item coming due wakes one thread.
//!
//! The leader waits for `alarm`, which is never later than the head is due. Removing an item leaves
//! the alarm as it is. So a stream of time-outs that are set and then cancelled wakes nobody.

use std::cell::{Cell, RefCell};
use std::fmt;

use poollab_core::sync::thread::{self, Thread};
use poollab_core::sync::{Deadline, Instant, WaitError};
use poollab_core::{BuildError, Capacity};

use super::heap::Heap;
use super::{BlockingQueue, NotQueued, Ticket};
use crate::locks::{Condition, ReentrantLock, ReentrantLockGuard};

/// A queue that yields each item once it is due: the soonest first, and ties in order of arrival.
///
/// Time is read from the clock of the thread that polls.
///
/// ```
/// use poollab_core::sync::Instant;
/// use poollab_ctl::queue::{BlockingQueue, DelayQueue};
/// use std::time::Duration;
///
/// let queue = DelayQueue::unbounded(|&(due, _): &(Instant, &str)| due);
/// queue.put((Instant::now() + Duration::from_secs(3600), "later"))?;
/// queue.put((Instant::now(), "now"))?;
/// assert_eq!(queue.take()?.1, "now");
/// assert_eq!((queue.poll(), queue.len()), (None, 1));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[doc(alias = "DelayedWorkQueue")]
pub struct DelayQueue<T> {
    lock: ReentrantLock<Guarded<T>>,
    due: fn(&T) -> Instant,
    capacity: usize,
}

struct Guarded<T> {
    heap: RefCell<Heap<Instant, T>>,
    alarm: Cell<Deadline>,
    /// The id of the thread that waits for `alarm`.
    leader: Cell<Option<usize>>,
    /// Whether a worker waits beyond its deadline, and so must be told if the queue empties.
    is_overstayed: Cell<bool>,
    available: Condition,
    not_full: Condition,
}

type Guard<'a, T> = ReentrantLockGuard<'a, Guarded<T>>;

/// What a leader does if its deadline comes before a queued item is due.
#[derive(Clone, Copy, PartialEq)]
enum AtDeadline {
    GiveUp,
    Overstay,
}

impl<T> DelayQueue<T> {
    /// A queue that holds `capacity` items. `due` is read once, when an item arrives.
    ///
    /// # Errors
    ///
    /// If `capacity` is zero.
    pub fn new(capacity: usize, due: fn(&T) -> Instant) -> Result<Self, BuildError> {
        super::at_least_one(capacity).map(|capacity| Self::holding(capacity, due))
    }

    /// A queue that only memory limits. `due` is read once, when an item arrives.
    pub fn unbounded(due: fn(&T) -> Instant) -> Self {
        Self::holding(super::UNBOUNDED, due)
    }

    fn holding(capacity: usize, due: fn(&T) -> Instant) -> Self {
        let lock = ReentrantLock::new(Guarded {
            heap: RefCell::new(Heap::new()),
            alarm: Cell::new(Deadline::Never),
            leader: Cell::new(None),
            is_overstayed: Cell::new(false),
            available: Condition::new(),
            not_full: Condition::new(),
        });
        Self {
            lock,
            due,
            capacity,
        }
    }

    /// When the head is due, which may be in the past.
    #[doc(alias = "peek")]
    pub fn next_due(&self) -> Option<Instant> {
        self.lock.lock().heap.borrow_mut().least_key()
    }

    fn is_full(&self, guard: &Guard<'_, T>) -> bool {
        guard.heap.borrow().len() >= self.capacity
    }

    fn lock_with_room(&self, deadline: Deadline) -> Result<Guard<'_, T>, WaitError> {
        let guard = self.lock.lock_interruptibly()?;
        while self.is_full(&guard) {
            guard.not_full.wait(&guard, deadline)?;
        }
        Ok(guard)
    }

    // ANCHOR: enqueue
    #[inline]
    fn enqueue(guard: &Guard<'_, T>, due: Instant, item: T) -> Ticket {
        let ticket = guard.heap.borrow_mut().push(due, item);
        if Deadline::At(due) < guard.alarm.get() {
            // The leader would sleep through this one (QUEUE-11), so elect another.
            guard.alarm.set(Deadline::At(due));
            guard.leader.set(None);
            guard.available.signal(guard);
        }
        ticket
    }
    // ANCHOR_END: enqueue

    fn dequeue(guard: &Guard<'_, T>) -> Option<T> {
        let now = Deadline::At(Instant::now());
        if now < guard.alarm.get() {
            return None;
        }
        let mut heap = guard.heap.borrow_mut();
        let head_due =
            |heap: &mut Heap<_, _>| heap.least_key().map_or(Deadline::Never, Deadline::At);
        let item = (head_due(&mut heap) <= now).then(|| heap.pop()).flatten();
        guard.alarm.set(head_due(&mut heap));
        drop(heap);
        item.inspect(|_| Self::one_left(guard))
    }

    #[inline]
    fn one_left(guard: &Guard<'_, T>) {
        let mut heap = guard.heap.borrow_mut();
        heap.release_memory();
        guard.not_full.signal(guard);
        if heap.len() == 0 && guard.is_overstayed.take() {
            guard.available.signal_all(guard);
        }
    }

    fn await_due(&self, deadline: Deadline, at_deadline: AtDeadline) -> Result<T, WaitError> {
        let guard = self.lock.lock_interruptibly()?;
        let outcome = Self::lead_or_follow(&guard, deadline, at_deadline);
        if guard.leader.get().is_none() && guard.alarm.get() != Deadline::Never {
            guard.available.signal(&guard);
        }
        outcome
    }

    // ANCHOR: leader
    fn lead_or_follow(
        guard: &Guard<'_, T>,
        deadline: Deadline,
        at_deadline: AtDeadline,
    ) -> Result<T, WaitError> {
        let caller = Some(thread::with_current(Thread::id));
        loop {
            if let Some(item) = Self::dequeue(guard) {
                return Ok(item);
            }
            let alarm = guard.alarm.get();
            let leads = guard.leader.get().is_none() && alarm != Deadline::Never;
            let may_overstay = at_deadline == AtDeadline::Overstay && guard.heap.borrow().len() > 0;
            let until = if leads && may_overstay && deadline < alarm {
                guard.is_overstayed.set(true);
                alarm
            } else if deadline.has_passed() {
                return Err(WaitError::TimedOut);
            } else if leads {
                deadline.min(alarm)
            } else {
                deadline
            };
            if leads {
                guard.leader.set(caller);
            }
            let woken = guard.available.wait(guard, until);
            if guard.leader.get() == caller {
                guard.leader.set(None);
            }
            if woken == Err(WaitError::Interrupted) {
                return Err(WaitError::Interrupted);
            }
        }
    }
    // ANCHOR_END: leader

    fn take_out(&self, unwanted: impl FnMut(Instant, &T) -> bool) -> Vec<T> {
        let guard = self.lock.lock();
        let removed = guard.heap.borrow_mut().remove_if(unwanted);
        removed.iter().for_each(|_| Self::one_left(&guard));
        removed
    }
}

/// Whether an item needs room.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Room {
    Needed,
    /// It left the queue only to run, and comes back even if others have filled its place.
    Reserved,
}

/// What the scheduled pool needs beyond a queue's usual calls. The closures run under the lock.
impl<T> DelayQueue<T> {
    /// Offers an item with a due time of the caller's choosing, and tells `placed` its slot.
    #[inline]
    pub(crate) fn offer_at(
        &self,
        item: T,
        due: Instant,
        room: Room,
        placed: impl FnOnce(&T, usize),
    ) -> Result<Ticket, T> {
        let guard = self.lock.lock();
        if room == Room::Needed && self.is_full(&guard) {
            return Err(item);
        }
        let ticket = Self::enqueue(&guard, due, item);
        if let Some((_, item)) = guard.heap.borrow().at(ticket.slot) {
            placed(item, ticket.slot);
        }
        Ok(ticket)
    }

    /// Lends `read` whatever item is in `slot()`.
    pub(crate) fn look_in<R>(
        &self,
        slot: impl FnOnce() -> usize,
        read: impl FnOnce(&T) -> Option<R>,
    ) -> Option<R> {
        let guard = self.lock.lock();
        read(guard.heap.borrow().at(slot())?.1)
    }

    /// Removes the item in `slot()` if it is the one that is wanted, and says how many are left.
    #[inline]
    pub(crate) fn remove_from(
        &self,
        slot: impl FnOnce() -> usize,
        is_wanted: impl FnOnce(&T) -> bool,
    ) -> Option<(T, usize)> {
        let guard = self.lock.lock();
        let mut heap = guard.heap.borrow_mut();
        let (ticket, _) = heap.at(slot()).filter(|(_, item)| is_wanted(item))?;
        let removed = (heap.remove(ticket)?, heap.len());
        drop(heap);
        Self::one_left(&guard);
        Some(removed)
    }

    /// Takes the head, due or not.
    pub(crate) fn remove_head(&self) -> Option<T> {
        let guard = self.lock.lock();
        let item = guard.heap.borrow_mut().pop();
        item.inspect(|_| Self::one_left(&guard))
    }
}

impl<T: Send> BlockingQueue<T> for DelayQueue<T> {
    fn offer(&self, item: T) -> Result<Ticket, T> {
        let due = (self.due)(&item);
        self.offer_at(item, due, Room::Needed, |_, _| ())
    }

    fn offer_until(&self, item: T, deadline: Deadline) -> Result<Ticket, NotQueued<T>> {
        match ((self.due)(&item), self.lock_with_room(deadline)) {
            (due, Ok(guard)) => Ok(Self::enqueue(&guard, due, item)),
            (_, Err(why)) => Err(NotQueued { item, why }),
        }
    }

    fn poll(&self) -> Option<T> {
        Self::dequeue(&self.lock.lock())
    }

    fn poll_until(&self, deadline: Deadline) -> Result<T, WaitError> {
        self.await_due(deadline, AtDeadline::GiveUp)
    }

    /// SAFE-15: a pool keeps a worker while anything is queued. So the leader waits on past its
    /// keep-alive time, where Java's wakes once in every such period to find that it must stay.
    fn poll_as_worker(&self, deadline: Deadline, room_made: &dyn Fn()) -> Result<T, WaitError> {
        self.await_due(deadline, AtDeadline::Overstay)
            .inspect(|_| room_made())
    }

    fn remove(&self, ticket: Ticket) -> Option<T> {
        let guard = self.lock.lock();
        let item = guard.heap.borrow_mut().remove(ticket)?;
        Self::one_left(&guard);
        Some(item)
    }

    fn remove_if(&self, unwanted: &mut dyn FnMut(&T) -> bool) -> Vec<T> {
        self.take_out(|_, item| unwanted(item))
    }

    fn drain(&self) -> Vec<T> {
        let now = Instant::now();
        self.take_out(|due, _| due <= now)
    }

    fn len(&self) -> usize {
        self.lock.lock().heap.borrow().len()
    }

    fn capacity(&self) -> Capacity {
        super::capacity_of(self.capacity)
    }
}

impl<T: Send> fmt::Debug for DelayQueue<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        super::describe(self, "DelayQueue", f)
    }
}
