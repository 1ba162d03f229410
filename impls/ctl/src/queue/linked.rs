//! The two-lock queue of Michael and Scott, as in Java's `LinkedBlockingQueue`.
//!
//! ```text
//! head ─▶ [ empty ] ─▶ [ a ] ─▶ [ b ] ◀─ last
//! ```
//!
//! Producers lock `last` and consumers lock `head`, so the two ends do not wait for each other.
//! They meet only in `count`. To spare each side the other's lock, a side wakes the other only when
//! the queue stops being empty or full, and each woken thread then wakes the next of its own kind.
//!
//! Invariants:
//!
//! 1. Every node comes from `Node::allocate`, and is on the chain from `head` to `last` until it is
//!    freed. The first holds no item. All the others do.
//! 2. The put lock gives access to `last.next`, and to nothing else on the chain.
//! 3. The take lock gives access to the first `count` links and the items they lead to. A producer
//!    counts a node after linking it, so the volatile `count` publishes it, and `last.next` is never
//!    one of those links.
//! 4. Both locks together give access to the whole chain.

use std::cell::Cell;
use std::marker::PhantomData;
use std::ptr::NonNull;
use std::{fmt, iter};

use crossbeam_utils::CachePadded;
use poollab_core::sync::{Deadline, UnsafeCell, VolatileUsize, WaitError};
use poollab_core::{BuildError, Capacity};

use super::{BlockingQueue, NotQueued, Ticket};
use crate::locks::{Condition, ReentrantLock, ReentrantLockGuard};

/// A FIFO queue of linked nodes, with one lock for each end.
///
/// ```
/// use poollab_ctl::queue::{BlockingQueue, LinkedQueue};
///
/// let queue = LinkedQueue::unbounded();
/// queue.put('a')?;
/// queue.put('b')?;
/// assert_eq!(queue.take()?, 'a');
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[doc(alias = "LinkedBlockingQueue")]
pub struct LinkedQueue<T> {
    put_lock: CachePadded<ReentrantLock<End<T>>>,
    take_lock: CachePadded<ReentrantLock<End<T>>>,
    count: CachePadded<VolatileUsize>,
    capacity: usize,
}

struct End<T> {
    /// `last` under the put lock, `head` under the take lock.
    node: Cell<NonNull<Node<T>>>,
    /// `notFull` under the put lock, `notEmpty` under the take lock.
    can_proceed: Condition,
    /// The latest serial number, under the put lock.
    accepted: Cell<u64>,
    /// Makes a predicate that calls back into the queue panic, instead of freeing nodes under a walk.
    is_walked: Cell<bool>,
    owns: PhantomData<T>,
}

// SAFETY: the pointer leads to nodes that the queue owns, so moving an end moves only `T`s.
unsafe impl<T: Send> Send for End<T> {}

type Guard<'a, T> = ReentrantLockGuard<'a, End<T>>;

struct Node<T> {
    entry: UnsafeCell<Option<(u64, T)>>,
    next: UnsafeCell<Option<NonNull<Self>>>,
}

impl<T> Node<T> {
    fn allocate(entry: Option<(u64, T)>) -> NonNull<Self> {
        NonNull::from(Box::leak(Box::new(Self {
            entry: UnsafeCell::new(entry),
            next: UnsafeCell::new(None),
        })))
    }

    /// # Safety
    ///
    /// `node` is on the chain, and the caller has access to its link.
    unsafe fn next(node: NonNull<Self>) -> Option<NonNull<Self>> {
        // SAFETY: the caller's promise.
        unsafe { node.as_ref().next.with(|next| *next) }
    }

    /// # Safety
    ///
    /// As for [`next`](Self::next).
    unsafe fn link(node: NonNull<Self>, to: Option<NonNull<Self>>) {
        // SAFETY: the caller's promise.
        unsafe { node.as_ref().next.with_mut(|next| *next = to) }
    }
}

impl<T> LinkedQueue<T> {
    /// A queue that holds `capacity` items.
    ///
    /// # Errors
    ///
    /// If `capacity` is zero.
    pub fn new(capacity: usize) -> Result<Self, BuildError> {
        super::at_least_one(capacity).map(Self::holding)
    }

    /// A queue that only memory limits.
    pub fn unbounded() -> Self {
        Self::holding(super::UNBOUNDED)
    }

    fn holding(capacity: usize) -> Self {
        let empty = Node::allocate(None);
        let end = || {
            CachePadded::new(ReentrantLock::new(End {
                node: Cell::new(empty),
                can_proceed: Condition::new(),
                accepted: Cell::new(0),
                is_walked: Cell::new(false),
                owns: PhantomData,
            }))
        };
        Self {
            put_lock: end(),
            take_lock: end(),
            count: CachePadded::default(),
            capacity,
        }
    }

    fn is_full(&self) -> bool {
        self.count.load() == self.capacity
    }

    /// Locks one end and waits there while `count` is `blocked_at`.
    fn lock_unless<'a>(
        &self,
        end: &'a ReentrantLock<End<T>>,
        blocked_at: usize,
        deadline: Deadline,
    ) -> Result<Guard<'a, T>, WaitError> {
        let guard = end.lock_interruptibly()?;
        while self.count.load() == blocked_at {
            guard.can_proceed.wait(&guard, deadline)?;
        }
        Ok(guard)
    }

    /// Java's `signalNotEmpty` and `signalNotFull`.
    fn signal(end: &ReentrantLock<End<T>>) {
        let guard = end.lock();
        guard.can_proceed.signal(&guard);
    }

    // ANCHOR: two_locks
    /// `put` is the put lock, and the queue is not full.
    fn enqueue(&self, put: Guard<'_, T>, item: T) -> Ticket {
        put.forbid_reentry();
        let serial = put.accepted.get() + 1;
        put.accepted.set(serial);
        let node = Node::allocate(Some((serial, item)));
        // SAFETY: this is `last.next`, under the put lock (2).
        unsafe { Node::link(put.node.replace(node), Some(node)) };

        let before = self.count.fetch_add(1);
        if before + 1 < self.capacity {
            put.can_proceed.signal(&put);
        }
        drop(put);
        if before == 0 {
            Self::signal(&self.take_lock);
        }
        Ticket::new(serial)
    }

    /// `take` is the take lock, and the queue is not empty.
    fn dequeue(&self, take: Guard<'_, T>) -> T {
        take.forbid_reentry();
        let old_head = take.node.get();
        // SAFETY: `count` is at least 1, so the first link and its item are this thread's (3). With
        // `head` moved on, nothing leads to the old one, which `allocate` made (1).
        let (entry, old_head) = unsafe {
            let first = Node::next(old_head).expect("a counted node is linked");
            take.node.set(first);
            let entry = first.as_ref().entry.with_mut(|entry| (*entry).take());
            (entry, Box::from_raw(old_head.as_ptr()))
        };

        let before = self.count.fetch_sub(1);
        if before > 1 {
            take.can_proceed.signal(&take);
        }
        drop((take, old_head));
        if before == self.capacity {
            Self::signal(&self.put_lock);
        }
        entry.expect("only the head is empty").1
    }
    // ANCHOR_END: two_locks

    /// Takes both locks, as Java's `fullyLock` does, and unlinks the items that `unwanted` picks.
    fn unlink_if(&self, mut unwanted: impl FnMut(u64, &T) -> bool) -> Vec<T> {
        let (put, take) = (self.put_lock.lock(), self.take_lock.lock());
        let head = take.node.get();

        // Every verdict comes before any change, so a panic in `unwanted` loses nothing.
        let walk = Walk::begin(&put, &take);
        // SAFETY: both locks are held (4), and `walk` keeps `unwanted` from changing the chain.
        let nodes = iter::successors(Some(head), |&node| unsafe { Node::next(node) });
        let judge = |node: NonNull<Node<T>>| {
            // SAFETY: as above.
            let is_unwanted = unsafe { node.as_ref() }.entry.with(|entry| unsafe {
                let entry = (*entry).as_ref();
                entry.is_some_and(|(serial, item)| unwanted(*serial, item))
            });
            (node, is_unwanted)
        };
        let verdicts: Vec<_> = nodes.skip(1).map(judge).collect();
        drop(walk);

        let (mut last, mut removed) = (head, Vec::new());
        for (node, is_unwanted) in verdicts {
            if is_unwanted {
                // SAFETY: both locks are held (4). `last` is the node before, so once it is linked
                // past `node`, nothing leads there: `put.node` is set below.
                let node = unsafe {
                    Node::link(last, Node::next(node));
                    Box::from_raw(node.as_ptr())
                };
                removed.extend(node.entry.into_inner().map(|(_, item)| item));
            } else {
                last = node;
            }
        }
        put.node.set(last);
        if self.count.fetch_sub(removed.len()) == self.capacity && !removed.is_empty() {
            put.can_proceed.signal(&put);
        }
        removed
    }
}

impl<T> End<T> {
    fn forbid_reentry(&self) {
        assert!(!self.is_walked.get(), "a predicate changed its own queue");
    }
}

/// Marks both ends as walked, until it is dropped.
struct Walk<'a, T>([&'a End<T>; 2]);

impl<'a, T> Walk<'a, T> {
    fn begin(put: &'a End<T>, take: &'a End<T>) -> Self {
        put.forbid_reentry();
        put.is_walked.set(true);
        take.is_walked.set(true);
        Self([put, take])
    }
}

impl<T> Drop for Walk<'_, T> {
    fn drop(&mut self) {
        self.0.iter().for_each(|end| end.is_walked.set(false));
    }
}

impl<T: Send> BlockingQueue<T> for LinkedQueue<T> {
    fn offer(&self, item: T) -> Result<Ticket, T> {
        let put = self.put_lock.lock();
        if self.is_full() {
            return Err(item);
        }
        Ok(self.enqueue(put, item))
    }

    fn offer_until(&self, item: T, deadline: Deadline) -> Result<Ticket, NotQueued<T>> {
        match self.lock_unless(&self.put_lock, self.capacity, deadline) {
            Ok(put) => Ok(self.enqueue(put, item)),
            Err(why) => Err(NotQueued { item, why }),
        }
    }

    fn poll(&self) -> Option<T> {
        let take = self.take_lock.lock();
        (!self.is_empty()).then(|| self.dequeue(take))
    }

    fn poll_until(&self, deadline: Deadline) -> Result<T, WaitError> {
        let take = self.lock_unless(&self.take_lock, 0, deadline)?;
        Ok(self.dequeue(take))
    }

    fn remove(&self, ticket: Ticket) -> Option<T> {
        self.unlink_if(|serial, _| serial == ticket.serial).pop()
    }

    fn remove_if(&self, unwanted: &mut dyn FnMut(&T) -> bool) -> Vec<T> {
        self.unlink_if(|_, item| unwanted(item))
    }

    fn len(&self) -> usize {
        self.count.load()
    }

    fn capacity(&self) -> Capacity {
        super::capacity_of(self.capacity)
    }
}

impl<T> Drop for LinkedQueue<T> {
    fn drop(&mut self) {
        let items = self.unlink_if(|_, _| true);
        let head = self.take_lock.lock().node.get();
        // SAFETY: the head is the only node left (1), and the queue is not used again.
        drop((unsafe { Box::from_raw(head.as_ptr()) }, items));
    }
}

impl<T: Send> fmt::Debug for LinkedQueue<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        super::describe(self, "LinkedQueue", f)
    }
}
