//! The queues that a pool can draw its tasks from.
//!
//! | queue | order | capacity | built on |
//! | --- | --- | --- | --- |
//! | [`RingQueue`] | FIFO | bounded | a lock-free ring |
//! | [`ArrayQueue`] | FIFO | bounded | one lock, two conditions |
//! | [`LinkedQueue`] | FIFO | bounded or not | a lock for each end |
//! | [`HandOffQueue`] | of waiters: oldest or newest | none | a list of waiting threads |
//! | [`PriorityQueue`] | least key, then FIFO | bounded or not | a heap under one lock |
//! | [`DelayQueue`] | soonest due, then FIFO | bounded or not | a heap under one lock |
//!
//! Each holds any `Send` type and works without a pool. [`BlockingQueue`] is what they share.

use std::fmt;

mod array;
mod contract;
mod delay;
mod hand_off;
mod heap;
mod linked;
mod one_lock;
mod priority;

pub use array::ArrayQueue;
pub use contract::{BlockingQueue, NotQueued, Ticket};
pub use delay::DelayQueue;
pub use hand_off::HandOffQueue;
pub use linked::LinkedQueue;
pub use one_lock::OneLockQueue;
pub use priority::PriorityQueue;

/// A queue was asked to hold nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("a queue's capacity must be at least 1; a hand-off queue is the one that holds nothing")]
pub struct ZeroCapacity;

impl ZeroCapacity {
    fn check(capacity: usize) -> Result<usize, Self> {
        if capacity == 0 {
            return Err(Self);
        }
        Ok(capacity)
    }
}

fn describe<T>(
    queue: &impl BlockingQueue<T>,
    name: &str,
    f: &mut fmt::Formatter<'_>,
) -> fmt::Result {
    f.debug_struct(name)
        .field("len", &queue.len())
        .field("capacity", &queue.capacity())
        .finish()
}
