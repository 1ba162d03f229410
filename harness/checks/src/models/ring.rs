//! The lock-free ring, and the protocol by which its consumers go to sleep.

use std::iter;
use std::sync::Arc;

use poollab_core::kit::{Idle, Ring};
use poollab_core::sync::{Deadline, ManualClock, WaitError};

use crate::failure::awaiting;
use crate::model::{Model, TICK, actor_on, actor_with, either, first_tick};
use crate::story::note;

pub(super) fn models() -> Vec<Model> {
    let order = &["first", "second"];
    vec![
        Model::new("ring/two-producers", order, two_producers),
        Model::new("ring/last-room", order, last_room),
        Model::new("ring/two-consumers", order, two_consumers),
        Model::new("ring/next-lap", &["full", "room"], next_lap),
        Model::new(
            "ring/batch-vs-pop",
            &["batch took two", "batch took one"],
            batch_vs_pop,
        ),
        Model::new("ring/remove-vs-pop", &["removed", "popped"], remove_vs_pop),
        Model::new("ring/drain-vs-push", &["drained", "left"], drain_vs_push),
        Model::new("idle/notify-vs-sleep", &["found"], notify_vs_sleep),
        Model::new("idle/two-workers", order, two_workers),
        Model::new(
            "idle/timeout-vs-notify",
            &["found", "timed out"],
            timeout_vs_notify,
        ),
    ]
}

fn ring_of(capacity: usize, items: &str) -> Arc<Ring<char>> {
    let ring = Ring::new(capacity).expect("the capacity is valid");
    for item in items.chars() {
        ring.push(item).expect("the items fit");
    }
    Arc::new(ring)
}

fn rest_of(ring: &Ring<char>) -> String {
    iter::from_fn(|| ring.pop()).collect()
}

/// They also race to allocate the ring's memory.
fn two_producers() -> &'static str {
    let ring = ring_of(2, "");
    let other = actor_with(&ring, "producer", |ring| ring.push('b'));
    assert!(ring.push('a').is_ok());
    let head = ring
        .pop()
        .expect("a push has returned, so the ring is not empty");
    assert!(other.join().is_ok());
    match (head, rest_of(&ring).as_str()) {
        ('a', "b") => "first",
        ('b', "a") => "second",
        other => panic!("two items went in, and {other:?} came out"),
    }
}

/// Three is not a power of two, so there is a fourth slot that must stay empty.
fn last_room() -> &'static str {
    let ring = ring_of(3, "xy");
    let other = actor_with(&ring, "producer", |ring| ring.push('b').is_ok());
    let fitted = ring.push('a').is_ok();
    assert_ne!(fitted, other.join(), "exactly one more item fits");
    assert_eq!(rest_of(&ring), either(fitted, "xya", "xyb"));
    either(fitted, "first", "second")
}

fn two_consumers() -> &'static str {
    let ring = ring_of(2, "a");
    let consumers = ["first", "second"].map(|name| actor_with(&ring, name, Ring::pop));
    assert!(ring.push('b').is_ok());
    let popped = consumers.map(|consumer| consumer.join());
    let mut all: Vec<_> = popped.into_iter().flatten().chain(ring.drain()).collect();
    all.sort_unstable();
    assert_eq!(all, ['a', 'b'], "each item leaves once");
    either(popped[0] == Some('a'), "first", "second")
}

/// The producer reuses the one slot while the consumer may still be reading it.
fn next_lap() -> &'static str {
    let ring = ring_of(1, "a");
    let consumer = actor_with(&ring, "consumer", Ring::pop);
    let fitted = ring.push('b').is_ok();
    assert_eq!(consumer.join(), Some('a'));
    assert_eq!(rest_of(&ring), either(fitted, "b", ""));
    either(fitted, "room", "full")
}

fn batch_vs_pop() -> &'static str {
    let ring = ring_of(2, "ab");
    let other = actor_with(&ring, "consumer", Ring::try_pop);
    let mut batch = String::new();
    ring.try_pop_batch(2, |item| batch.push(item));
    match (batch.as_str(), other.join()) {
        ("ab", None) => "batch took two",
        ("b", Some('a')) => "batch took one",
        other => panic!("two items went in, and {other:?} came out"),
    }
}

/// The item is in the middle, so removing it moves the one before.
fn remove_vs_pop() -> &'static str {
    let ring = ring_of(3, "a");
    let ticket = ring.push('b').expect("there is room");
    let consumer = actor_with(&ring, "consumer", |ring| [ring.pop(), ring.pop()]);
    let producer = actor_with(&ring, "producer", |ring| ring.push('c').is_ok());
    let removed = ring.remove(ticket).is_some();
    assert!(producer.join());
    let popped: String = consumer.join().into_iter().flatten().collect();
    assert_eq!(popped + &rest_of(&ring), either(removed, "ac", "abc"));
    either(removed, "removed", "popped")
}

fn drain_vs_push() -> &'static str {
    let ring = ring_of(2, "a");
    let producer = actor_with(&ring, "producer", |ring| ring.push('b').is_ok());
    let drained: String = ring.drain().into_iter().collect();
    assert!(producer.join());
    assert_eq!(drained.clone() + &rest_of(&ring), "ab");
    either(drained == "ab", "drained", "left")
}

/// A ring with idle workers, put together as the pools do it.
struct Work {
    ring: Arc<Ring<char>>,
    idle: Idle,
}

impl Work {
    fn new() -> Arc<Self> {
        Arc::new(Self {
            ring: ring_of(2, ""),
            idle: Idle::new(),
        })
    }

    fn add(&self, item: char) {
        self.ring.push(item).expect("there is room");
        note("has published work");
        self.idle.notify();
    }

    fn take_by(&self, deadline: Deadline) -> Result<char, WaitError> {
        self.idle
            .wait(deadline, || self.ring.try_pop(), || self.ring.has_ready())
    }

    fn take(&self) -> char {
        let taken = awaiting("work that is already there", || {
            self.take_by(Deadline::Never)
        });
        taken.expect("nobody interrupts")
    }
}

fn notify_vs_sleep() -> &'static str {
    let work = Work::new();
    let worker = actor_with(&work, "worker", Work::take);
    work.add('a');
    assert_eq!(worker.join(), 'a');
    assert_eq!(work.idle.count(), 0);
    "found"
}

/// Each worker takes one item and never comes back, as if its task ran for ever.
fn two_workers() -> &'static str {
    let work = Work::new();
    let workers = ["first", "second"].map(|name| actor_with(&work, name, Work::take));
    work.add('a');
    work.add('b');
    let taken = workers.map(|worker| worker.join());
    assert_ne!(taken[0], taken[1]);
    assert_eq!(work.idle.count(), 0);
    either(taken[0] == 'a', "first", "second")
}

/// A wake-up must not be spent on a worker that is giving up.
fn timeout_vs_notify() -> &'static str {
    let (work, clock) = (Work::new(), ManualClock::new());
    let stayer = actor_with(&work, "stayer", Work::take);
    let shared = Arc::clone(&work);
    let leaver = actor_on(&clock, "leaver", move || shared.take_by(first_tick()));
    clock.advance(TICK);
    work.add('a');
    let found = leaver.join().is_ok();
    if found {
        work.add('a');
    }
    assert_eq!(stayer.join(), 'a');
    either(found, "found", "timed out")
}
