//! One lock and two conditions: the textbook bounded buffer, and Java's `ArrayBlockingQueue`.

use std::cell::RefCell;
use std::fmt;

use poollab_core::Capacity;
use poollab_core::sync::{Deadline, WaitError};

use super::{BlockingQueue, NotQueued, Ticket};
use crate::locks::{Condition, ReentrantLock, ReentrantLockGuard};

/// An empty store keeps memory for this many items, and gives the rest back (SAFE-15).
pub(super) const KEPT_WHEN_IDLE: usize = 4096;

/// Holds a [`OneLockQueue`]'s items, and decides their order.
pub trait Store: Send {
    type Item;

    fn push(&mut self, item: Self::Item) -> Ticket;
    fn pop(&mut self) -> Option<Self::Item>;
    fn remove(&mut self, ticket: Ticket) -> Option<Self::Item>;
    fn remove_if(&mut self, unwanted: &mut dyn FnMut(&Self::Item) -> bool) -> Vec<Self::Item>;
    fn len(&self) -> usize;
    /// Called on an empty store when a consumer is about to wait.
    fn release_memory(&mut self);
}

/// What [`ArrayQueue`](super::ArrayQueue) and [`PriorityQueue`](super::PriorityQueue) share: one
/// lock for both ends, with a condition for each.
pub struct OneLockQueue<S> {
    lock: ReentrantLock<Guarded<S>>,
    capacity: usize,
}

struct Guarded<S> {
    store: RefCell<S>,
    not_empty: Condition,
    not_full: Condition,
}

type Guard<'a, S> = ReentrantLockGuard<'a, Guarded<S>>;

impl<S: Store> OneLockQueue<S> {
    pub(super) fn around(store: S, capacity: usize) -> Self {
        let lock = ReentrantLock::new(Guarded {
            store: RefCell::new(store),
            not_empty: Condition::new(),
            not_full: Condition::new(),
        });
        Self { lock, capacity }
    }

    fn is_full(&self, guard: &Guard<'_, S>) -> bool {
        guard.store.borrow().len() == self.capacity
    }

    fn lock_with_room(&self, deadline: Deadline) -> Result<Guard<'_, S>, WaitError> {
        let guard = self.lock.lock_interruptibly()?;
        while self.is_full(&guard) {
            guard.not_full.wait(&guard, deadline)?;
        }
        Ok(guard)
    }

    fn enqueue(guard: &Guard<'_, S>, item: S::Item) -> Ticket {
        let ticket = guard.store.borrow_mut().push(item);
        guard.not_empty.signal(guard);
        ticket
    }

    fn dequeue(guard: &Guard<'_, S>) -> Option<S::Item> {
        let item = guard.store.borrow_mut().pop()?;
        guard.not_full.signal(guard);
        Some(item)
    }
}

impl<S: Store> BlockingQueue<S::Item> for OneLockQueue<S> {
    fn offer(&self, item: S::Item) -> Result<Ticket, S::Item> {
        let guard = self.lock.lock();
        if self.is_full(&guard) {
            return Err(item);
        }
        Ok(Self::enqueue(&guard, item))
    }

    fn offer_until(&self, item: S::Item, deadline: Deadline) -> Result<Ticket, NotQueued<S::Item>> {
        match self.lock_with_room(deadline) {
            Ok(guard) => Ok(Self::enqueue(&guard, item)),
            Err(why) => Err(NotQueued { item, why }),
        }
    }

    fn poll(&self) -> Option<S::Item> {
        Self::dequeue(&self.lock.lock())
    }

    // ANCHOR: take
    fn poll_until(&self, deadline: Deadline) -> Result<S::Item, WaitError> {
        let guard = self.lock.lock_interruptibly()?;
        loop {
            if let Some(item) = Self::dequeue(&guard) {
                return Ok(item);
            }
            guard.store.borrow_mut().release_memory();
            guard.not_empty.wait(&guard, deadline)?;
        }
    }
    // ANCHOR_END: take

    fn remove(&self, ticket: Ticket) -> Option<S::Item> {
        let guard = self.lock.lock();
        let item = guard.store.borrow_mut().remove(ticket)?;
        guard.not_full.signal(&guard);
        Some(item)
    }

    fn remove_if(&self, unwanted: &mut dyn FnMut(&S::Item) -> bool) -> Vec<S::Item> {
        let guard = self.lock.lock();
        let removed = guard.store.borrow_mut().remove_if(unwanted);
        removed.iter().for_each(|_| guard.not_full.signal(&guard));
        removed
    }

    fn len(&self) -> usize {
        self.lock.lock().store.borrow().len()
    }

    fn capacity(&self) -> Capacity {
        super::capacity_of(self.capacity)
    }
}

impl<S: Store> fmt::Debug for OneLockQueue<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        super::describe(self, "OneLockQueue", f)
    }
}
