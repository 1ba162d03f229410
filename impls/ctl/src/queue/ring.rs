//! The fast queue: a lock-free ring, and a place for consumers to wait beside it.

use poollab_core::kit::{self, Idle, Ring};
use poollab_core::sync::{Deadline, WaitError, WaitList, thread};
use poollab_core::{BuildError, Capacity};

use super::{BlockingQueue, NotQueued, Ticket};

/// A bounded FIFO queue whose offers and polls take no lock. It is a pool's default queue.
///
/// A waiting consumer spins briefly before it parks, so a busy producer rarely pays for a
/// wake-up. Removal takes linear time, holds up consumers, and leaves no tombstones.
///
/// ```
/// use poollab_ctl::queue::{BlockingQueue, RingQueue};
///
/// let queue = RingQueue::new(1)?;
/// queue.put('a')?;
/// assert_eq!(queue.offer('b'), Err('b'));
/// assert_eq!(queue.take()?, 'a');
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct RingQueue<T> {
    ring: Ring<T>,
    consumers: Idle,
    producers: WaitList,
}

impl<T> RingQueue<T> {
    /// A queue that holds `capacity` items. It takes the memory for them as it is first used.
    ///
    /// # Errors
    ///
    /// If `capacity` is zero or above [`Ring::MAX_CAPACITY`].
    pub fn new(capacity: usize) -> Result<Self, BuildError> {
        Ok(Self {
            ring: Ring::new(capacity)?,
            consumers: Idle::new(),
            producers: WaitList::new(),
        })
    }

    #[inline]
    fn pop_or_wait(&self, deadline: Deadline) -> Result<T, WaitError> {
        let item = match self.ring.try_pop() {
            Some(item) => item,
            None => self.wait(deadline)?,
        };
        self.producers.notify_one();
        Ok(item)
    }

    #[inline(never)]
    fn wait(&self, deadline: Deadline) -> Result<T, WaitError> {
        let ring = &self.ring;
        self.consumers
            .wait(deadline, || ring.try_pop(), || ring.has_ready())
    }
}

impl<T: Send> BlockingQueue<T> for RingQueue<T> {
    #[inline]
    fn offer(&self, item: T) -> Result<Ticket, T> {
        let kit::Ticket(position) = self.ring.push(item)?;
        self.consumers.notify();
        Ok(Ticket::new(position))
    }

    fn offer_until(&self, item: T, deadline: Deadline) -> Result<Ticket, NotQueued<T>> {
        let mut hand = Some(item);
        let attempt = || {
            self.offer(hand.take()?)
                .map_err(|item| hand = Some(item))
                .ok()
        };
        let waited = thread::check_interrupt()
            .map_err(WaitError::from)
            .and_then(|()| self.producers.wait_for(deadline, attempt));
        waited.map_err(|why| NotQueued {
            item: hand.expect("a refused item comes back"),
            why,
        })
    }

    fn poll(&self) -> Option<T> {
        self.ring.pop().inspect(|_| self.producers.notify_one())
    }

    fn poll_until(&self, deadline: Deadline) -> Result<T, WaitError> {
        thread::check_interrupt()?;
        self.pop_or_wait(deadline)
    }

    /// A worker has just read the pool's state, so a pending interrupt has nothing to tell it yet.
    #[inline]
    fn poll_as_worker(&self, deadline: Deadline, room_made: &dyn Fn()) -> Result<T, WaitError> {
        self.pop_or_wait(deadline).inspect(|_| room_made())
    }

    fn remove(&self, ticket: Ticket) -> Option<T> {
        let item = self.ring.remove(kit::Ticket(ticket.serial));
        item.inspect(|_| self.producers.notify_one())
    }

    fn remove_if(&self, unwanted: &mut dyn FnMut(&T) -> bool) -> Vec<T> {
        let items = self.ring.remove_where(unwanted);
        self.producers.notify_all();
        items
    }

    fn len(&self) -> usize {
        self.ring.len()
    }

    fn capacity(&self) -> Capacity {
        Capacity::Bounded(self.ring.capacity())
    }
}
