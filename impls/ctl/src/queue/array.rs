//! A bounded FIFO queue in a circular array.

use std::collections::VecDeque;

use poollab_core::BuildError;

use super::Ticket;
use super::one_lock::{KEPT_WHEN_IDLE, OneLockQueue, Store};

/// A bounded FIFO queue in a circular array, under one lock.
///
/// Unlike Java's, the array grows towards the capacity as it fills, and shrinks when idle.
///
/// ```
/// use poollab_ctl::queue::{ArrayQueue, BlockingQueue};
///
/// let queue = ArrayQueue::new(1)?;
/// let ticket = queue.offer('a').unwrap();
/// assert_eq!(queue.offer('b'), Err('b'));
/// assert_eq!(queue.remove(ticket), Some('a'));
/// # Ok::<(), poollab_core::BuildError>(())
/// ```
#[doc(alias = "ArrayBlockingQueue")]
pub type ArrayQueue<T> = OneLockQueue<Fifo<T>>;

impl<T: Send> ArrayQueue<T> {
    /// A queue that holds `capacity` items.
    ///
    /// # Errors
    ///
    /// If `capacity` is zero.
    pub fn new(capacity: usize) -> Result<Self, BuildError> {
        let store = Fifo {
            items: VecDeque::new(),
            accepted: 0,
        };
        Ok(Self::around(store, super::at_least_one(capacity)?))
    }
}

pub struct Fifo<T> {
    /// Each with its serial number, which ascends.
    items: VecDeque<(u64, T)>,
    accepted: u64,
}

impl<T: Send> Store for Fifo<T> {
    type Item = T;

    fn push(&mut self, item: T) -> Ticket {
        self.accepted += 1;
        self.items.push_back((self.accepted, item));
        Ticket::new(self.accepted)
    }

    fn pop(&mut self) -> Option<T> {
        self.items.pop_front().map(|(_, item)| item)
    }

    fn remove(&mut self, ticket: Ticket) -> Option<T> {
        let items = &mut self.items;
        let place = items.binary_search_by_key(&ticket.serial, |(serial, _)| *serial);
        items.remove(place.ok()?).map(|(_, item)| item)
    }

    fn remove_if(&mut self, unwanted: &mut dyn FnMut(&T) -> bool) -> Vec<T> {
        // Every verdict comes before any change, so a panic in `unwanted` loses nothing.
        let verdicts: Vec<_> = self.items.iter().map(|(_, item)| unwanted(item)).collect();
        let mut removed = Vec::new();
        // Once round the circle, so that what stays needs no new memory.
        for is_unwanted in verdicts {
            let (serial, item) = self.items.pop_front().expect("each has a verdict");
            if is_unwanted {
                removed.push(item);
            } else {
                self.items.push_back((serial, item));
            }
        }
        removed
    }

    fn len(&self) -> usize {
        self.items.len()
    }

    fn release_memory(&mut self) {
        self.items.shrink_to(KEPT_WHEN_IDLE);
    }
}
