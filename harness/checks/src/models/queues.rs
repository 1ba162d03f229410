//! The blocking queues. Each race is written once, against the trait, with a capacity of one.

use std::sync::Arc;

use poollab_core::sync::{Instant, ManualClock};
use poollab_ctl::Fairness;
use poollab_ctl::queue::{
    ArrayQueue, BlockingQueue, DelayQueue, HandOffQueue, LinkedQueue, PriorityQueue, RingQueue,
};

use super::locks::{GiveUp, parked};
use crate::failure::awaiting;
use crate::model::{Actor, Model, TICK, actor_on, actor_with, either, settle};

type Queue = dyn BlockingQueue<u32>;
type Make = fn() -> Arc<Queue>;

const VALID: &str = "one is a valid capacity";

const BUFFERS: [(&str, Make); 5] = [
    ("ring", || Arc::new(RingQueue::new(1).expect(VALID))),
    ("array", || Arc::new(ArrayQueue::new(1).expect(VALID))),
    ("linked", || Arc::new(LinkedQueue::new(1).expect(VALID))),
    ("priority", || {
        Arc::new(PriorityQueue::new(1, |item| *item).expect(VALID))
    }),
    ("delay", || {
        Arc::new(DelayQueue::new(1, |_| Instant::default()).expect(VALID))
    }),
];

const HAND_OFFS: [(&str, Make); 2] = [
    ("hand-off", || Arc::new(HandOffQueue::new(Fairness::Unfair))),
    ("fair-hand-off", || {
        Arc::new(HandOffQueue::new(Fairness::Fair))
    }),
];

pub(super) fn models() -> Vec<Model> {
    let order = &["first", "second"];
    let served = &["served", "gave up"];
    let mut models = Vec::new();
    for (kind, make) in BUFFERS.into_iter().chain(HAND_OFFS) {
        let name = |race: &str| format!("{kind}-queue/{race}");
        models.extend([
            Model::new(name("put-vs-take"), &["in order"], move || {
                put_vs_take(&make())
            }),
            Model::new(name("two-takers"), order, move || two_takers(&make())),
            Model::new(name("two-putters"), order, move || two_putters(&make())),
        ]);
        let (takers, putters) = match kind {
            "hand-off" => (Served::Newest, Served::Newest),
            "ring" => (Served::Newest, Served::Oldest),
            _ => (Served::Oldest, Served::Oldest),
        };
        for why in [GiveUp::Interrupt, GiveUp::Timeout] {
            let name = |race| name(&format!("{}-vs-{race}", why.name()));
            models.extend([
                Model::new(name("put"), served, move || {
                    taker_leaves(&make(), why, takers)
                }),
                Model::new(name("take"), served, move || {
                    putter_leaves(&make(), why, putters)
                }),
            ]);
        }
    }
    for (kind, make) in BUFFERS {
        let name = format!("{kind}-queue/remove-vs-poll");
        models.push(Model::new(name, &["removed", "polled"], move || {
            remove_vs_poll(&make())
        }));
    }
    models.extend([
        Model::new("linked-queue/cascade", order, cascade),
        Model::new("delay-queue/earlier-head", order, earlier_head),
        Model::new("delay-queue/leader-leaves", served, leader_leaves),
    ]);
    models
}

fn put(queue: &Queue, item: u32) {
    awaiting("room in the queue", || queue.put(item)).expect("nobody interrupts");
}

fn take(queue: &Queue) -> u32 {
    awaiting("an item", || queue.take()).expect("nobody interrupts")
}

fn one_each(taken: [u32; 2]) -> &'static str {
    match taken {
        [1, 2] => "first",
        [2, 1] => "second",
        _ => panic!("1 and 2 went in, and {taken:?} came out"),
    }
}

fn put_vs_take(queue: &Arc<Queue>) -> &'static str {
    let producer = actor_with(queue, "producer", |queue| {
        (1..=3).for_each(|item| put(queue, item))
    });
    assert_eq!([(); 3].map(|()| take(&**queue)), [1, 2, 3]);
    producer.join();
    assert!(queue.is_empty());
    "in order"
}

fn two_takers(queue: &Arc<Queue>) -> &'static str {
    let takers = ["first", "second"].map(|name| actor_with(queue, name, take));
    put(&**queue, 1);
    put(&**queue, 2);
    one_each(takers.map(Actor::join))
}

fn two_putters(queue: &Arc<Queue>) -> &'static str {
    let putters = [("first", 1), ("second", 2)];
    let putters = putters.map(|(name, item)| actor_with(queue, name, move |it| put(it, item)));
    let taken = [(); 2].map(|()| take(&**queue));
    putters.into_iter().for_each(Actor::join);
    one_each(taken)
}

/// Which of its waiters a queue serves first.
#[derive(Clone, Copy)]
enum Served {
    Oldest,
    Newest,
}

/// Starts two waiters, in the order that puts the leaver first in line.
fn leaver_and_stayer<L, S>(
    leaver: impl FnOnce() -> L,
    stayer: impl FnOnce() -> S,
    first_served: Served,
) -> (L, S) {
    match first_served {
        Served::Oldest => (leaver(), stayer()),
        Served::Newest => {
            let stayer = stayer();
            (leaver(), stayer)
        }
    }
}

/// Two consumers wait, and one gives up as an item comes. The item must reach one of them.
fn taker_leaves(queue: &Arc<Queue>, why: GiveUp, first_served: Served) -> &'static str {
    let clock = ManualClock::new();
    let (leaver, stayer) = leaver_and_stayer(
        || {
            parked(&clock, queue, "leaver", move |it| {
                it.poll_until(why.deadline()).is_ok()
            })
        },
        || parked(&clock, queue, "stayer", take),
        first_served,
    );
    why.provoke(&leaver, &clock);
    put(&**queue, 1);
    let served = leaver.join();
    if served {
        put(&**queue, 1);
    }
    assert_eq!((stayer.join(), queue.poll()), (1, None));
    either(served, "served", "gave up")
}

/// Two producers wait, and one gives up as room comes. The room must go to one of them.
fn putter_leaves(queue: &Arc<Queue>, why: GiveUp, first_served: Served) -> &'static str {
    let clock = ManualClock::new();
    let mut expected: Vec<_> = queue.offer(0).map(|_| 0).into_iter().collect();
    let (leaver, stayer) = leaver_and_stayer(
        || {
            parked(&clock, queue, "leaver", move |it| {
                it.offer_until(1, why.deadline()).is_ok()
            })
        },
        || parked(&clock, queue, "stayer", |queue| put(queue, 2)),
        first_served,
    );
    why.provoke(&leaver, &clock);
    let mut taken = vec![take(&**queue)];
    let served = leaver.join();
    expected.extend(served.then_some(1).into_iter().chain([2]));
    taken.extend(expected[1..].iter().map(|_| take(&**queue)));
    stayer.join();
    taken.sort_unstable();
    assert_eq!((taken, queue.poll()), (expected, None));
    either(served, "served", "gave up")
}

/// A removal makes room too, so it must wake a waiting producer.
fn remove_vs_poll(queue: &Arc<Queue>) -> &'static str {
    let ticket = queue.offer(1).expect("there is room");
    let producer = actor_with(queue, "producer", |queue| put(queue, 2));
    let consumer = actor_with(queue, "consumer", Queue::poll);
    let removed = queue.remove(ticket);
    producer.join();
    let left: Vec<_> = removed
        .into_iter()
        .chain(consumer.join())
        .chain(queue.drain())
        .collect();
    assert_eq!(left, [1, 2], "each item leaves once");
    either(removed.is_some(), "removed", "polled")
}

/// Only the first item signals across the two locks. The consumer that it wakes must wake the next.
fn cascade() -> &'static str {
    let queue: Arc<Queue> = Arc::new(LinkedQueue::unbounded());
    two_takers(&queue)
}

/// An item is due after as many ticks as its value.
fn delay_queue() -> Arc<Queue> {
    Arc::new(DelayQueue::unbounded(|&ticks| {
        Instant::default() + TICK * ticks
    }))
}

/// A consumer is asleep until the head is due, and an earlier head arrives.
fn earlier_head() -> &'static str {
    let (queue, clock) = (delay_queue(), ManualClock::new());
    put(&*queue, 2);
    let take_when_due = |queue: &Queue| {
        let item = take(queue);
        assert!(
            Instant::now() >= Instant::default() + TICK * item,
            "an item left early"
        );
        item
    };
    let first = parked(&clock, &queue, "first", take_when_due);
    let shared = Arc::clone(&queue);
    let second = actor_on(&clock, "second", move || take_when_due(&*shared));
    put(&*queue, 1);
    clock.advance(TICK);
    settle(&clock);
    assert_eq!(queue.len(), 1, "an item is due, and both consumers sleep");
    clock.advance(TICK);
    one_each([first.join(), second.join()])
}

/// Only the leader has a timer. If it leaves, a follower must take over.
fn leader_leaves() -> &'static str {
    let (queue, clock) = (delay_queue(), ManualClock::new());
    put(&*queue, 1);
    let leader = parked(&clock, &queue, "leader", |queue| queue.take().is_ok());
    let follower = parked(&clock, &queue, "follower", take);
    let ticker = actor_with(&Arc::new(clock), "clock", |clock| clock.advance(TICK));
    leader.thread().interrupt();
    let served = leader.join();
    if served {
        put(&*queue, 1);
    }
    ticker.join();
    assert_eq!(follower.join(), 1);
    either(served, "served", "gave up")
}
