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

use poollab_core::{BuildError, Capacity};

mod array;
mod contract;
mod delay;
mod hand_off;
mod heap;
mod linked;
mod one_lock;
mod priority;
mod ring;

pub use array::ArrayQueue;
pub use contract::{BlockingQueue, NotQueued, Ticket};
pub use delay::DelayQueue;
pub(crate) use delay::Room;
pub use hand_off::HandOffQueue;
pub use linked::LinkedQueue;
pub use one_lock::OneLockQueue;
pub use priority::PriorityQueue;
pub use ring::RingQueue;

/// Stands for "no bound" inside a queue, which so needs only one comparison.
const UNBOUNDED: usize = usize::MAX;

fn at_least_one(capacity: usize) -> Result<usize, BuildError> {
    BuildError::check_range("the queue's capacity", capacity, 1..=UNBOUNDED)
}

fn capacity_of(bound: usize) -> Capacity {
    match bound {
        UNBOUNDED => Capacity::Unbounded,
        bound => Capacity::Bounded(bound),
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

pub(crate) fn bound_of(capacity: Capacity) -> usize {
    capacity.room(0).unwrap_or(UNBOUNDED)
}
