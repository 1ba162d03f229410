use std::collections::VecDeque;
use std::panic::resume_unwind;
use std::sync::Arc;

use poollab_core::Panic;
use poollab_core::kit::Ring;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

#[derive(Clone, Debug)]
enum Step {
    Push(usize),
    Pop,
    PopBatch(usize),
    RemoveTicket(prop::sample::Index),
    RemoveMultiplesOf(usize),
    Drain,
}

fn step() -> impl Strategy<Value = Step> {
    prop_oneof![
        6 => prop_oneof![1..4_usize, 200..300_usize].prop_map(Step::Push),
        3 => Just(Step::Pop),
        3 => (0..300_usize).prop_map(Step::PopBatch),
        3 => any::<prop::sample::Index>().prop_map(Step::RemoveTicket),
        2 => (2..5_usize).prop_map(Step::RemoveMultiplesOf),
        1 => Just(Step::Drain),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_ring_behaves_as_a_bounded_deque(
        capacity in prop_oneof![1..9_usize, 250..600_usize],
        steps in prop::collection::vec(step(), 0..40),
    ) {
        let ring = Ring::new(capacity).unwrap();
        let mut model = VecDeque::new();
        let mut tickets = Vec::new();
        for step in steps {
            match step {
                Step::Push(count) => for _ in 0..count {
                    let value = tickets.len();
                    let pushed = ring.push(value);
                    prop_assert_eq!(pushed.is_ok(), model.len() < capacity);
                    model.extend(pushed.map(|_| value));
                    tickets.extend(pushed);
                },
                Step::Pop => prop_assert_eq!(ring.pop(), model.pop_front()),
                Step::PopBatch(limit) => {
                    let mut batch = Vec::new();
                    prop_assert_eq!(ring.try_pop_batch(limit, |value| batch.push(value)), batch.len());
                    prop_assert_eq!(batch, Vec::from_iter(model.drain(..limit.min(model.len()))));
                }
                Step::RemoveTicket(_) if tickets.is_empty() => {}
                Step::RemoveTicket(index) => {
                    let value = index.index(tickets.len());
                    let place = model.iter().position(|&queued| queued == value);
                    prop_assert_eq!(ring.remove(tickets[value]), place.and_then(|at| model.remove(at)));
                }
                Step::RemoveMultiplesOf(n) => {
                    let (removed, kept) = model.iter().partition(|&value| value % n == 0);
                    model = kept;
                    prop_assert_eq!(removed, ring.remove_where(|value| value % n == 0));
                }
                Step::Drain => prop_assert_eq!(ring.drain(), Vec::from_iter(model.drain(..))),
            }
            prop_assert_eq!(ring.len(), model.len());
            prop_assert_eq!(ring.has_ready(), !model.is_empty());
            prop_assert_eq!(ring.is_empty(), model.is_empty());
            prop_assert!(ring.seems_to_hold(model.len()) && !ring.seems_to_hold(model.len() + 1));
        }
    }
}

#[test]
fn a_large_ring_takes_its_memory_as_it_fills_and_gives_all_of_it_back() {
    let capture = Arc::new(());
    let used = allocation_counter::measure(|| {
        let ring = Ring::new(65_536).unwrap();
        ring.push(Arc::clone(&capture)).unwrap();
    });
    assert!(used.bytes_max < 32 << 10, "{used:?}");
    assert_eq!((used.bytes_current, Arc::strong_count(&capture)), (0, 1));
}

#[test]
fn a_predicate_that_panics_leaves_the_ring_as_it_was() {
    let ring = Ring::new(4).unwrap();
    (1..=3).for_each(|value| _ = ring.push(value).unwrap());
    let faulty = |&value: &i32| value == 1 || resume_unwind(Box::new("predicate"));
    assert!(Panic::catch(|| ring.remove_where(faulty)).is_err());
    assert_eq!((ring.pop(), ring.drain()), (Some(1), vec![2, 3]));
}

#[test]
fn every_value_leaves_once_under_producers_consumers_and_an_editor() {
    const EACH: usize = 20_000;
    let ring = Ring::new(300).unwrap();
    let take = |next: &(dyn Fn() -> Vec<usize> + Sync), until: &dyn Fn() -> bool| {
        let mut taken = Vec::new();
        while !until() {
            taken.extend(next());
            std::thread::yield_now();
        }
        taken
    };
    let produced = std::sync::OnceLock::new();
    let done = || produced.get().is_some() && ring.is_empty();
    let mut seen = std::thread::scope(|scope| {
        let batch = || {
            let mut batch = Vec::new();
            ring.try_pop_batch(64, |value| batch.push(value));
            batch
        };
        let takers = [
            scope.spawn(|| take(&|| Vec::from_iter(ring.pop()), &done)),
            scope.spawn(move || take(&batch, &done)),
            scope.spawn(|| take(&|| ring.remove_where(|value| value % 3 == 0), &done)),
        ];
        let ring = &ring;
        let producers = [0..EACH, EACH..2 * EACH].map(|values| {
            scope.spawn(move || {
                for value in values {
                    while ring.push(value).is_err() {
                        std::thread::yield_now();
                    }
                }
            })
        });
        for producer in producers {
            producer.join().unwrap();
        }
        produced.set(()).unwrap();
        takers.map(|taker| taker.join().unwrap()).concat()
    });
    seen.sort_unstable();
    assert!(seen.into_iter().eq(0..2 * EACH));
}
