//! A queue that holds no items, only threads waiting to trade one.
//!
//! It is a dual queue: at any moment the waiters are all producers or all consumers, because a
//! newcomer of the other kind trades with one of them instead of waiting. Java's is lock-free. This
//! one makes each trade, and each withdrawal, under a lock, so the two cannot both happen.

use std::collections::VecDeque;
use std::sync::Arc;
use std::{fmt, iter, mem};

use poollab_core::Capacity;
use poollab_core::sync::thread::{self, Thread};
use poollab_core::sync::{Backoff, Deadline, Mutex, VolatileBool, WaitError};

use super::{BlockingQueue, NotQueued, Ticket};
use crate::locks::Fairness;

/// An item is gone as soon as it is accepted, so no ticket ever finds one.
const ALREADY_TAKEN: Ticket = Ticket::new(0);

/// A queue with no capacity: an item passes straight from a producer to a consumer.
///
/// ```
/// use poollab_core::sync::thread;
/// use poollab_ctl::locks::Fairness;
/// use poollab_ctl::queue::{BlockingQueue, HandOffQueue};
/// use std::sync::Arc;
///
/// let queue = Arc::new(HandOffQueue::new(Fairness::Fair));
/// assert_eq!(queue.offer('a'), Err('a'), "nobody is waiting");
///
/// let far_end = Arc::clone(&queue);
/// let consumer = thread::spawn(move || far_end.take());
/// queue.put('b')?;
/// assert_eq!(consumer.join()??, 'b');
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[doc(alias = "SynchronousQueue")]
pub struct HandOffQueue<T> {
    waiters: Mutex<VecDeque<Arc<Waiter<T>>>>,
    fairness: Fairness,
}

struct Waiter<T> {
    thread: Thread,
    is_producer: bool,
    /// What the waiter has: an item or none. A trade swaps it with what the newcomer has.
    hand: Mutex<Option<T>>,
    has_traded: VolatileBool,
}

impl<T> HandOffQueue<T> {
    /// A fair queue serves the oldest waiter first. An unfair one serves the newest, which lets a
    /// pool's surplus workers reach their keep-alive time.
    pub fn new(fairness: Fairness) -> Self {
        let waiters = Mutex::default();
        Self { waiters, fairness }
    }

    /// Trades `hand` with a waiter of the other kind, who is returned and must be woken.
    fn trade(
        &self,
        waiters: &mut VecDeque<Arc<Waiter<T>>>,
        hand: &mut Option<T>,
    ) -> Option<Arc<Waiter<T>>> {
        let is_other_kind = |waiter: &mut Arc<Waiter<T>>| waiter.is_producer != hand.is_some();
        let partner = match self.fairness {
            Fairness::Fair => waiters.pop_front_if(is_other_kind),
            Fairness::Unfair => waiters.pop_back_if(is_other_kind),
        }?;
        mem::swap(hand, &mut partner.hand.lock());
        partner.has_traded.store(true);
        Some(partner)
    }

    fn transfer_now(&self, mut hand: Option<T>) -> Option<T> {
        let partner = self.trade(&mut self.waiters.lock(), &mut hand);
        if let Some(partner) = partner {
            partner.thread.unpark();
        }
        hand
    }

    /// Java's `xfer`. On an error `hand` is as it was.
    fn transfer(
        &self,
        hand: &mut Option<T>,
        deadline: Deadline,
        began_waiting: &dyn Fn(),
    ) -> Result<(), WaitError> {
        thread::check_interrupt()?;
        let mut waiters = self.waiters.lock();
        let partner = self.trade(&mut waiters, hand);
        if let Some(partner) = partner {
            drop(waiters);
            partner.thread.unpark();
            return Ok(());
        }
        let waiter = Arc::new(Waiter {
            thread: thread::current(),
            is_producer: hand.is_some(),
            hand: Mutex::new(hand.take()),
            has_traded: VolatileBool::new(false),
        });
        waiters.push_back(Arc::clone(&waiter));
        drop(waiters);

        began_waiting();
        let outcome = self.await_trade(&waiter, deadline);
        *hand = waiter.hand.lock().take();
        outcome
    }

    fn await_trade(&self, waiter: &Arc<Waiter<T>>, deadline: Deadline) -> Result<(), WaitError> {
        let mut backoff = Backoff::new();
        while !waiter.has_traded.load() {
            match WaitError::check(deadline) {
                Ok(()) if backoff.snooze() => {}
                Ok(()) => thread::park_until(deadline),
                Err(why) if self.withdraw(waiter) => return Err(why),
                // The trade came first, so the interrupt is left for the next wait.
                Err(WaitError::Interrupted) => waiter.thread.interrupt(),
                Err(WaitError::TimedOut) => {}
            }
        }
        Ok(())
    }

    /// Returns `false` if somebody has traded with `waiter` after all.
    fn withdraw(&self, waiter: &Arc<Waiter<T>>) -> bool {
        let mut waiters = self.waiters.lock();
        let place = waiters.iter().position(|other| Arc::ptr_eq(other, waiter));
        place.and_then(|place| waiters.remove(place)).is_some()
    }
}

impl<T: Send> BlockingQueue<T> for HandOffQueue<T> {
    fn offer(&self, item: T) -> Result<Ticket, T> {
        self.transfer_now(Some(item)).map_or(Ok(ALREADY_TAKEN), Err)
    }

    fn offer_until(&self, item: T, deadline: Deadline) -> Result<Ticket, NotQueued<T>> {
        let mut hand = Some(item);
        match (self.transfer(&mut hand, deadline, &|| ()), hand) {
            (Err(why), Some(item)) => Err(NotQueued { item, why }),
            _ => Ok(ALREADY_TAKEN),
        }
    }

    fn poll(&self) -> Option<T> {
        self.transfer_now(None)
    }

    fn poll_until(&self, deadline: Deadline) -> Result<T, WaitError> {
        self.poll_as_worker(deadline, &|| ())
    }

    fn poll_as_worker(&self, deadline: Deadline, room_made: &dyn Fn()) -> Result<T, WaitError> {
        let mut hand = None;
        self.transfer(&mut hand, deadline, room_made)?;
        Ok(hand.expect("a consumer trades only with a producer"))
    }

    fn remove(&self, _: Ticket) -> Option<T> {
        None
    }

    fn remove_if(&self, _: &mut dyn FnMut(&T) -> bool) -> Vec<T> {
        Vec::new()
    }

    /// Takes the items of the producers that are waiting.
    fn drain(&self) -> Vec<T> {
        iter::from_fn(|| self.poll()).collect()
    }

    fn len(&self) -> usize {
        0
    }

    fn capacity(&self) -> Capacity {
        Capacity::Bounded(0)
    }
}

impl<T> fmt::Debug for HandOffQueue<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("HandOffQueue").field(&self.fairness).finish()
    }
}
