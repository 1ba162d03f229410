use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::{iter, thread};

use poollab_core::Panic;
use poollab_stealing::deque::{Fences, Owner};
use proptest::prelude::*;

#[derive(Clone, Debug)]
enum Step {
    Push(usize),
    Pop,
    PopOldest,
    StealHalf,
    Remove {
        index: prop::sample::Index,
        reach: usize,
    },
    Shrink,
}

fn step() -> impl Strategy<Value = Step> {
    prop_oneof![
        prop_oneof![1..4_usize, 200..400_usize].prop_map(Step::Push),
        Just(Step::Pop),
        Just(Step::PopOldest),
        Just(Step::StealHalf),
        (any::<prop::sample::Index>(), 0..300_usize)
            .prop_map(|(index, reach)| Step::Remove { index, reach }),
        Just(Step::Shrink),
    ]
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn on_one_thread_it_is_a_plain_deque(steps in prop::collection::vec(step(), 0..80)) {
        let owner = Owner::new(Fences::portable());
        let (thief, mut model, mut entries) = (owner.stealer(), VecDeque::new(), (0..).map(Box::new));
        for step in steps {
            match step {
                Step::Push(count) => entries.by_ref().take(count).for_each(|entry| {
                    owner.push(entry.clone());
                    model.push_back(entry);
                }),
                Step::Pop => prop_assert_eq!(owner.pop(), model.pop_back()),
                Step::PopOldest => prop_assert_eq!(owner.pop_oldest(), model.pop_front()),
                Step::StealHalf => {
                    let mut loot = Vec::new();
                    thief.steal_batch(|len| len / 2, &mut loot);
                    prop_assert_eq!(loot, Vec::from_iter(model.drain(..model.len() / 2)));
                }
                Step::Remove { index, reach } if !model.is_empty() => {
                    let index = index.index(model.len());
                    let removed = owner.remove(reach, |entry| *entry == model[index]);
                    let is_within_reach = index < reach || model.len() - index <= reach;
                    prop_assert_eq!(removed, is_within_reach.then(|| model.remove(index)).flatten());
                }
                Step::Remove { .. } => prop_assert_eq!(owner.remove(9, |_| true), None),
                Step::Shrink => owner.shrink(),
            }
            prop_assert_eq!((thief.len(), owner.is_empty()), (model.len(), model.is_empty()));
        }
        prop_assert_eq!(VecDeque::from_iter(iter::from_fn(|| thief.steal())), model);
    }
}

#[test]
fn every_entry_goes_to_exactly_one_thread() {
    const STEALS: usize = 2_000;
    for fences in crate::both_fences() {
        let owner = Owner::new(fences);
        let (done, stolen) = (AtomicBool::new(false), AtomicUsize::new(0));
        let (mut pushed, mut taken) = (0, Vec::new());
        thread::scope(|scope| {
            let shares: [fn(usize) -> usize; 2] = [|_| 1, |all| all];
            let thieves = shares.map(|share| {
                let (thief, done, stolen) = (owner.stealer(), &done, &stolen);
                scope.spawn(move || {
                    let mut loot = Vec::new();
                    while !done.load(SeqCst) {
                        match thief.steal_batch(share, &mut loot) {
                            0 => thread::yield_now(),
                            _ => _ = stolen.fetch_add(1, SeqCst),
                        }
                    }
                    loot
                })
            });
            // Short deques, so that most steals are contests for the last few entries.
            for round in (0..).take_while(|_| stolen.load(SeqCst) < STEALS) {
                for _ in 0..1 + round % 40 {
                    owner.push([pushed; 6]);
                    pushed += 1;
                }
                if round % 16 == 0 {
                    thread::yield_now();
                }
                taken.extend(iter::from_fn(|| owner.pop()));
            }
            done.store(true, SeqCst);
            taken.extend(thieves.into_iter().flat_map(|thief| thief.join().unwrap()));
        });
        taken.sort_unstable();
        assert!(
            taken.into_iter().eq((0..pushed).map(|entry| [entry; 6])),
            "{fences:?}"
        );
    }
}

#[test]
fn it_gives_back_a_bursts_memory() {
    let owner = Owner::new(Fences::portable());
    (0..100_000).for_each(|entry| owner.push(entry));
    while owner.pop() != Some(1) {}
    owner.shrink();
    assert_eq!((owner.capacity(), owner.pop()), (256, Some(0)));
}

#[test]
fn a_deque_that_is_drained_as_it_fills_does_not_grow() {
    let owner = Owner::new(Fences::portable());
    for entry in 0..10_000 {
        owner.push(entry);
        owner.pop_oldest();
    }
    assert_eq!(owner.capacity(), 256);
}

#[test]
fn dropping_the_owner_drops_the_entries() {
    let (owner, entry) = (Owner::new(Fences::portable()), Arc::new(()));
    let thief = owner.stealer();
    (0..3).for_each(|_| owner.push(Arc::clone(&entry)));
    drop(owner);
    assert_eq!((Arc::strong_count(&entry), thief.steal()), (1, None));
}

#[test]
fn a_search_that_panics_loses_nothing() {
    let owner = Owner::new(Fences::portable());
    (1..=3).for_each(|entry| owner.push(entry));
    assert!(Panic::catch(|| owner.remove(9, |_| panic!("in the search"))).is_err());
    owner.push(4);
    assert_eq!(owner.stealer().steal(), Some(1));
    assert_eq!(Vec::from_iter(iter::from_fn(|| owner.pop())), [4, 3, 2]);
}
