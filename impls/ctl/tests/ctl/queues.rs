//! Each queue against a model, and under real threads.

use std::sync::Arc;
use std::time::Duration;

use poollab_core::Panic;
use poollab_core::sync::{Deadline, Instant, ManualClock, thread};
use poollab_ctl::locks::Fairness;
use poollab_ctl::queue::{
    ArrayQueue, BlockingQueue, DelayQueue, HandOffQueue, LinkedQueue, PriorityQueue, RingQueue,
};
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;

use crate::start;

/// A key, and a number that no other item has.
type Item = (u8, usize);
type Key = fn(&Item) -> u8;
type Queue = Arc<dyn BlockingQueue<Item>>;

/// Every queue that stores items, with the key that it orders them by.
fn storing(capacity: usize) -> Vec<(Queue, Key)> {
    let (fifo, by_key): (Key, Key) = (|_| 0, |item| item.0);
    vec![
        (Arc::new(RingQueue::new(capacity).unwrap()), fifo),
        (Arc::new(ArrayQueue::new(capacity).unwrap()), fifo),
        (Arc::new(LinkedQueue::new(capacity).unwrap()), fifo),
        (
            Arc::new(PriorityQueue::new(capacity, by_key).unwrap()),
            by_key,
        ),
        (
            Arc::new(DelayQueue::new(capacity, |_| Instant::default()).unwrap()),
            fifo,
        ),
    ]
}

#[derive(Clone, Debug)]
enum Step {
    Offer(u8),
    Poll,
    /// Any ticket ever issued, so many are stale.
    Remove(Index),
    RemoveKey(u8),
    Drain,
}

fn step() -> impl Strategy<Value = Step> {
    prop_oneof![
        20 => (0..5_u8).prop_map(Step::Offer),
        6 => Just(Step::Poll),
        10 => any::<Index>().prop_map(Step::Remove),
        2 => (0..5_u8).prop_map(Step::RemoveKey),
        1 => Just(Step::Drain),
    ]
}

fn follow_the_model(queue: &Queue, key: Key, capacity: usize, steps: &[Step]) {
    let (mut model, mut issued) = (Vec::<Item>::new(), Vec::new());
    for (number, step) in steps.iter().enumerate() {
        match *step {
            Step::Offer(of) if model.len() == capacity => {
                assert_eq!(queue.offer((of, number)), Err((of, number)));
            }
            Step::Offer(of) => {
                issued.push((queue.offer((of, number)).unwrap(), number));
                model.push((of, number));
                model.sort_by_key(key);
            }
            Step::Poll => assert_eq!(queue.poll(), (!model.is_empty()).then(|| model.remove(0))),
            Step::Remove(_) if issued.is_empty() => {}
            Step::Remove(which) => {
                let (ticket, number) = *which.get(&issued);
                let expected = model.extract_if(.., |item| item.1 == number).next();
                assert_eq!(queue.remove(ticket), expected);
            }
            Step::RemoveKey(of) => {
                let expected: Vec<_> = model.extract_if(.., |item| item.0 == of).collect();
                assert_eq!(queue.remove_if(&mut |item| item.0 == of), expected);
            }
            Step::Drain => assert_eq!(queue.drain(), std::mem::take(&mut model)),
        }
        assert_eq!(queue.len(), model.len());
        assert_eq!(queue.is_empty(), model.is_empty());
        assert_eq!(queue.remaining_capacity(), Some(capacity - model.len()));
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 128,
        rng_seed: RngSeed::Fixed(166),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn every_queue_behaves_like_a_sorted_list(
        capacity in 1..24_usize,
        steps in prop::collection::vec(step(), 0..200),
    ) {
        for (queue, key) in storing(capacity) {
            follow_the_model(&queue, key, capacity, &steps);
        }
    }
}

#[test]
fn a_predicate_that_panics_loses_nothing() {
    for (queue, _) in storing(3) {
        let items = [(0, 0), (0, 1), (0, 2)];
        items.iter().for_each(|&item| _ = queue.offer(item));
        let picky = &mut |item: &Item| item.1 == 0 || std::panic::resume_unwind(Box::new(()));
        assert!(Panic::catch(|| queue.remove_if(picky)).is_err());
        assert_eq!(queue.drain(), items);
    }
}

#[test]
fn a_predicate_cannot_change_a_linked_queue_under_the_walk() {
    let queue = LinkedQueue::unbounded();
    queue.offer('a').unwrap();
    let refused = Panic::catch(|| queue.remove_if(&mut |_| queue.poll().is_some())).unwrap_err();
    assert_eq!(refused.message(), "a predicate changed its own queue");
    assert_eq!(queue.drain(), ['a']);
}

#[test]
fn a_long_linked_queue_drops_its_items() {
    let (queue, item) = (LinkedQueue::unbounded(), Arc::new(()));
    (0..100_000).for_each(|_| _ = queue.offer(Arc::clone(&item)));
    drop(queue);
    assert_eq!(Arc::strong_count(&item), 1);
}

#[test]
fn a_drain_lets_in_every_blocked_producer_that_fits() {
    for (queue, _) in storing(2) {
        let clock = ManualClock::new();
        for number in 0..5 {
            let queue = Arc::clone(&queue);
            start(&clock, move || queue.put((0, number)));
        }
        let mut seen = Vec::new();
        for waiting in [2, 2, 1] {
            clock.settle().unwrap();
            assert_eq!(queue.len(), waiting);
            seen.extend(queue.drain());
        }
        seen.sort_unstable();
        assert_eq!(seen, [(0, 0), (0, 1), (0, 2), (0, 3), (0, 4)]);
    }
}

#[test]
fn every_item_arrives_once_while_waits_keep_timing_out() {
    const EACH: usize = 500;
    let limits = [None, Some(Duration::from_micros(20))];
    let hand_offs = [Fairness::Fair, Fairness::Unfair].map(HandOffQueue::new);
    let stores = storing(2).into_iter().map(|(queue, _)| queue);
    for queue in stores.chain(hand_offs.map(|queue| Arc::new(queue) as Queue)) {
        let producers = [0, 1].map(|side| {
            let queue = Arc::clone(&queue);
            thread::spawn(move || {
                for number in side * EACH..(side + 1) * EACH {
                    while queue.offer_until((0, number), limits[side].into()).is_err() {}
                }
            })
        });
        let consumers = limits.map(|limit| {
            let queue = Arc::clone(&queue);
            let polls = std::iter::repeat_with(move || queue.poll_until(Deadline::from(limit)));
            thread::spawn(|| polls.flatten().take(EACH).collect::<Vec<_>>())
        });
        let mut seen = consumers.map(|thread| thread.join().unwrap()).concat();
        producers
            .into_iter()
            .for_each(|thread| thread.join().unwrap());
        seen.sort_unstable();
        assert!(seen.iter().map(|item| item.1).eq(0..2 * EACH));
    }
}
