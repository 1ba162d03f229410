//! A queue that yields the most urgent item first.

use poollab_core::BuildError;

use super::Ticket;
use super::heap::Heap;
use super::one_lock::{OneLockQueue, Store};

/// A queue that yields the item with the least key first, and equal keys in order of arrival.
///
/// Unlike Java's it can be bounded, and it reads each key once, when the item arrives.
///
/// ```
/// use poollab_ctl::queue::{BlockingQueue, PriorityQueue};
///
/// let queue = PriorityQueue::unbounded(|word: &&str| word.len());
/// for word in ["three", "one", "two"] {
///     queue.put(word)?;
/// }
/// assert_eq!(queue.drain(), ["one", "two", "three"]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[doc(alias = "PriorityBlockingQueue")]
pub type PriorityQueue<T, K> = OneLockQueue<ByKey<T, K>>;

impl<T: Send, K: Ord + Copy + Send> PriorityQueue<T, K> {
    /// A queue that holds `capacity` items. `key` runs under the queue's lock.
    ///
    /// # Errors
    ///
    /// If `capacity` is zero.
    pub fn new(capacity: usize, key: fn(&T) -> K) -> Result<Self, BuildError> {
        super::at_least_one(capacity).map(|capacity| Self::holding(capacity, key))
    }

    /// A queue that only memory limits. `key` runs under the queue's lock.
    pub fn unbounded(key: fn(&T) -> K) -> Self {
        Self::holding(super::UNBOUNDED, key)
    }

    fn holding(capacity: usize, key: fn(&T) -> K) -> Self {
        let heap = Heap::new();
        Self::around(ByKey { heap, key }, capacity)
    }
}

pub struct ByKey<T, K> {
    heap: Heap<K, T>,
    key: fn(&T) -> K,
}

impl<T: Send, K: Ord + Copy + Send> Store for ByKey<T, K> {
    type Item = T;

    fn push(&mut self, item: T) -> Ticket {
        self.heap.push((self.key)(&item), item)
    }

    fn pop(&mut self) -> Option<T> {
        self.heap.pop()
    }

    fn remove(&mut self, ticket: Ticket) -> Option<T> {
        self.heap.remove(ticket)
    }

    fn remove_if(&mut self, unwanted: &mut dyn FnMut(&T) -> bool) -> Vec<T> {
        self.heap.remove_if(|_, item| unwanted(item))
    }

    fn len(&self) -> usize {
        self.heap.len()
    }

    fn release_memory(&mut self) {
        self.heap.release_memory();
    }
}
