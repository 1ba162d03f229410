//! QUEUE-01 to -09: `ctl`'s blocking queues, each on its own.

use std::sync::Arc;

use poollab_core::sync::{Deadline, WaitError};
use poollab_ctl::Fairness;
use poollab_ctl::queue::{
    ArrayQueue, BlockingQueue, HandOffQueue, LinkedQueue, NotQueued, PriorityQueue, RingQueue,
};

use super::*;
use crate::kit::Mismatch;

pub(super) const CASES: &[Case] = &[
    case!("QUEUE-01", fifo_queues_keep_order_and_exact_capacity: TypesOf("ctl")),
    case!("QUEUE-01", a_capacity_of_zero_is_refused: TypesOf("ctl")),
    case!("QUEUE-02", a_full_queue_refuses_times_out_or_blocks: TypesOf("ctl")),
    case!("QUEUE-03", an_empty_queue_refuses_times_out_or_blocks: TypesOf("ctl")),
    case!("QUEUE-04", remove_keeps_order_and_wakes_a_producer: TypesOf("ctl")),
    case!("QUEUE-04", drain_keeps_order_and_wakes_every_producer: TypesOf("ctl")),
    case!("QUEUE-05", take_heeds_the_flag_and_offer_does_not: TypesOf("ctl")),
    case!("QUEUE-06", a_hand_off_looks_empty: TypesOf("ctl")),
    case!("QUEUE-07", a_hand_off_needs_a_partner: TypesOf("ctl")),
    case!("QUEUE-08", a_fair_hand_off_serves_in_order: TypesOf("ctl")),
    case!("QUEUE-09", the_least_key_leaves_first_and_ties_keep_order: TypesOf("ctl")),
];

type Queue = Arc<dyn BlockingQueue<u32>>;

/// Runs `check` on each queue, and names the queue in a failure.
fn on_each(queues: Vec<(&str, Queue)>, check: impl Fn(&Queue) -> Check) -> Check {
    queues.iter().try_for_each(|(name, queue)| {
        check(queue).map_err(|mismatch| mismatch.on(format!("{name}, holding {}", queue.len())))
    })
}

fn lock_based(capacity: usize) -> Check<Vec<(&'static str, Queue)>> {
    Ok(vec![
        ("the array queue", Arc::new(ArrayQueue::new(capacity)?)),
        ("the linked queue", Arc::new(LinkedQueue::new(capacity)?)),
    ])
}

/// Every queue that has a capacity. With equal keys the priority queue is FIFO too.
fn bounded(capacity: usize) -> Check<Vec<(&'static str, Queue)>> {
    let mut queues = lock_based(capacity)?;
    queues.push(("the ring", Arc::new(RingQueue::new(capacity)?)));
    queues.push(("the priority queue", Arc::new(PriorityQueue::new(capacity, |_| ())?)));
    Ok(queues)
}

fn hand_offs() -> Vec<(&'static str, Queue)> {
    vec![
        ("the fair hand-off", Arc::new(HandOffQueue::new(Fairness::Fair))),
        ("the unfair hand-off", Arc::new(HandOffQueue::new(Fairness::Unfair))),
    ]
}

#[track_caller]
fn fill(queue: &Queue, items: impl IntoIterator<Item = u32>) -> Check {
    for item in items {
        expect("an item that was handed back", queue.offer(item).err(), None)?;
    }
    Ok(())
}

fn poll_all(queue: &Queue) -> Vec<u32> {
    std::iter::from_fn(|| queue.poll()).collect()
}

/// Starts `call`, and checks that it waits.
#[track_caller]
fn waiting<T: Send + 'static>(
    cx: &Context,
    queue: &Queue,
    call: impl FnOnce(&Queue) -> T + Send + 'static,
) -> Check<Caller<T>> {
    let queue = Arc::clone(queue);
    let caller = Caller::start(move || call(&queue));
    cx.still_waits("the call", &caller)?;
    Ok(caller)
}

#[track_caller]
fn producer(cx: &Context, queue: &Queue, item: u32) -> Check<Caller<Result<(), NotQueued<u32>>>> {
    waiting(cx, queue, move |queue| queue.put(item).map(drop))
}

#[track_caller]
fn consumer(cx: &Context, queue: &Queue) -> Check<Caller<Result<u32, Interrupted>>> {
    waiting(cx, queue, |queue| queue.take())
}

fn fifo_queues_keep_order_and_exact_capacity(_: &Context) -> Check {
    on_each(bounded(3)?, |queue| {
        // Several laps, at a capacity that is no power of two.
        for first in [0, 10, 20] {
            fill(queue, first..first + 3)?;
            expect("a fourth offer", queue.offer(99).err(), Some(99))?;
            expect("the items", poll_all(queue), [first, first + 1, first + 2])?;
        }
        Ok(())
    })?;
    let unbounded = LinkedQueue::<u32>::unbounded();
    expect("an unbounded queue's capacity", unbounded.capacity(), Capacity::Unbounded)
}

fn a_capacity_of_zero_is_refused(_: &Context) -> Check {
    let built = [
        ArrayQueue::<u32>::new(0).is_ok(),
        LinkedQueue::<u32>::new(0).is_ok(),
        RingQueue::<u32>::new(0).is_ok(),
    ];
    expect("whether array, linked and ring can be built", built, [false; 3])
}

fn a_full_queue_refuses_times_out_or_blocks(cx: &Context) -> Check {
    on_each(bounded(1)?, |queue| {
        fill(queue, [1])?;
        expect("an offer", queue.offer(2).err(), Some(2))?;
        let timed = waiting(cx, queue, |queue| queue.offer_until(3, Deadline::after(SHORT)))?;
        let put = producer(cx, queue, 4)?;
        cx.advance(SHORT)?;
        let timed_out = NotQueued { item: 3, why: WaitError::TimedOut };
        expect("a timed offer", timed.result()?, Err(timed_out))?;
        cx.still_waits("put", &put)?;
        expect("the head", queue.poll(), Some(1))?;
        put.result()??;
        expect("the rest", poll_all(queue), [4])
    })
}

fn an_empty_queue_refuses_times_out_or_blocks(cx: &Context) -> Check {
    on_each([bounded(1)?, hand_offs()].concat(), |queue| {
        expect("a poll", queue.poll(), None)?;
        let timed = waiting(cx, queue, |queue| queue.poll_until(Deadline::after(SHORT)))?;
        let take = consumer(cx, queue)?;
        cx.advance(SHORT)?;
        expect("a timed poll", timed.result()?, Err(WaitError::TimedOut))?;
        cx.still_waits("take", &take)?;
        fill(queue, [1])?;
        expect("what take got", take.result()?, Ok(1))
    })
}

fn remove_keeps_order_and_wakes_a_producer(cx: &Context) -> Check {
    on_each(bounded(3)?, |queue| {
        fill(queue, [1])?;
        let ticket = queue.offer(2).map_err(|_| Mismatch::new("room", "there was none"))?;
        fill(queue, [3])?;
        let put = producer(cx, queue, 4)?;
        expect("two removals", [queue.remove(ticket), queue.remove(ticket)], [Some(2), None])?;
        put.result()??;
        expect("the items", poll_all(queue), [1, 3, 4])
    })
}

fn drain_keeps_order_and_wakes_every_producer(cx: &Context) -> Check {
    on_each(bounded(2)?, |queue| {
        fill(queue, [1, 2])?;
        let producers = [producer(cx, queue, 3)?, producer(cx, queue, 3)?];
        expect("what was drained", queue.drain(), [1, 2])?;
        for put in producers {
            put.result()??;
        }
        expect("the rest", poll_all(queue), [3, 3])
    })
}

fn take_heeds_the_flag_and_offer_does_not(_: &Context) -> Check {
    on_each(lock_based(1)?, |queue| {
        thread::current().interrupt();
        fill(queue, [1])?;
        expect("the first take", queue.take(), Err(Interrupted))?;
        expect("the second", queue.take(), Ok(1))
    })
}

fn a_hand_off_looks_empty(cx: &Context) -> Check {
    on_each(hand_offs(), |queue| {
        let put = producer(cx, queue, 1)?;
        let looks = (queue.len(), queue.is_empty(), queue.remaining_capacity());
        expect("its length, emptiness and room", looks, (0, true, Some(0)))?;
        put.interrupt();
        let interrupted = NotQueued { item: 1, why: WaitError::Interrupted };
        expect("an interrupted put", put.result()?, Err(interrupted))
    })
}

fn a_hand_off_needs_a_partner(cx: &Context) -> Check {
    on_each(hand_offs(), |queue| {
        expect("an offer with no consumer", queue.offer(1).err(), Some(1))?;
        let take = consumer(cx, queue)?;
        expect("a poll with no producer", queue.poll(), None)?;
        fill(queue, [2])?;
        expect("what the consumer got", take.result()?, Ok(2))?;
        let put = producer(cx, queue, 3)?;
        expect("a poll with a producer", queue.poll(), Some(3))?;
        Ok(put.result()??)
    })
}

fn a_fair_hand_off_serves_in_order(cx: &Context) -> Check {
    let queue: Queue = Arc::new(HandOffQueue::new(Fairness::Fair));
    let consumers = [consumer(cx, &queue)?, consumer(cx, &queue)?];
    fill(&queue, [1, 2])?;
    for (take, item) in consumers.into_iter().zip([1, 2]) {
        expect("what a consumer got", take.result()?, Ok(item))?;
    }
    for item in [3, 4] {
        producer(cx, &queue, item)?;
    }
    expect("the producers' items", poll_all(&queue), [3, 4])
}

fn the_least_key_leaves_first_and_ties_keep_order(_: &Context) -> Check {
    let by_tens: Queue = Arc::new(PriorityQueue::unbounded(|item| item / 10));
    fill(&by_tens, [25, 19, 22, 31, 11, 28, 15])?;
    expect("the order", poll_all(&by_tens), [19, 11, 15, 25, 22, 28, 31])
}
