//! The work-stealing deque, with its own weak orderings.
//!
//! Its slots are loom's cells, so two threads that touch one slot unordered are a data race, whether
//! or not an entry is seen twice.

use std::iter;

use poollab_stealing::deque::{Fences, Owner};

use crate::model::{Actor, Model, actor, either};

pub(super) fn models() -> Vec<Model> {
    let winner = &["owner", "thief"];
    let loot = &["none stolen", "one stolen", "two stolen"];
    vec![
        Model::new("deque/last-element", winner, last_element),
        Model::new("deque/two-thieves", loot, two_thieves),
        Model::new("deque/batch-vs-pops", loot, batch_vs_pops),
        Model::new("deque/push-pop-vs-steal", winner, push_pop_vs_steal),
        Model::new("deque/wrap-and-grow", loot, wrap_and_grow),
        Model::new("deque/shrink-vs-steal", loot, shrink_vs_steal),
        Model::new("deque/oldest-vs-steal", &loot[..2], oldest_vs_steal),
        Model::new("deque/remove-vs-steal", winner, remove_vs_steal),
        Model::new("deque/drop-vs-steal", winner, drop_vs_steal),
    ]
}

fn deque_of(entries: &str) -> Owner<char> {
    let owner = Owner::new(Fences::portable());
    entries.chars().for_each(|entry| owner.push(entry));
    owner
}

/// Steals up to `share(len)` entries, `times` times.
fn thief(
    owner: &Owner<char>,
    name: &str,
    times: usize,
    share: fn(usize) -> usize,
) -> Actor<Vec<char>> {
    let stealer = owner.stealer();
    actor(name, move || {
        let mut loot = Vec::new();
        (0..times).for_each(|_| _ = stealer.steal_batch(share, &mut loot));
        assert!(loot.is_sorted(), "a thief takes the oldest first");
        loot
    })
}

/// Checks that each of `entries` left once, and names the outcome by the size of the loot.
fn account(
    owner: &Owner<char>,
    entries: &str,
    kept: &[Option<char>],
    loot: &[char],
) -> &'static str {
    let left = iter::from_fn(|| owner.pop());
    let mut all: Vec<_> = kept
        .iter()
        .flatten()
        .chain(loot)
        .copied()
        .chain(left)
        .collect();
    all.sort_unstable();
    assert_eq!(String::from_iter(all), entries, "each entry leaves once");
    ["none stolen", "one stolen", "two stolen"][loot.len()]
}

fn last_element() -> &'static str {
    let owner = deque_of("a");
    let thief = thief(&owner, "thief", 1, |_| 1);
    let popped = owner.pop();
    account(&owner, "a", &[popped], &thief.join());
    either(popped.is_some(), "owner", "thief")
}

fn two_thieves() -> &'static str {
    let owner = deque_of("ab");
    let thieves = ["first", "second"].map(|name| thief(&owner, name, 1, |_| 1));
    let kept = [owner.pop(), owner.pop()];
    account(&owner, "ab", &kept, &thieves.map(Actor::join).concat())
}

/// The thief claims two, and the owner pops its way into the claim.
fn batch_vs_pops() -> &'static str {
    let owner = deque_of("abc");
    let thief = thief(&owner, "thief", 1, |_| 2);
    let kept = [owner.pop(), owner.pop(), owner.pop()];
    account(&owner, "abc", &kept, &thief.join())
}

/// As at every fork: a position is filled, emptied and filled again.
fn push_pop_vs_steal() -> &'static str {
    let owner = deque_of("");
    let thief = thief(&owner, "thief", 2, |_| 1);
    let kept = ['a', 'b'].map(|entry| {
        owner.push(entry);
        owner.pop()
    });
    account(&owner, "ab", &kept, &thief.join());
    either(kept.contains(&None), "thief", "owner")
}

/// Under a checker the deque starts with two slots. It reuses a stolen one, or else it grows.
fn wrap_and_grow() -> &'static str {
    let owner = deque_of("ab");
    let thief = thief(&owner, "thief", 2, |_| 1);
    owner.push('c');
    owner.push('d');
    let kept = [(); 4].map(|()| owner.pop());
    account(&owner, "abcd", &kept, &thief.join())
}

fn shrink_vs_steal() -> &'static str {
    let owner = deque_of("abc");
    let thief = thief(&owner, "thief", 1, |_| 2);
    let mut kept = vec![owner.pop(), owner.pop()];
    owner.shrink();
    kept.push(owner.pop());
    account(&owner, "abc", &kept, &thief.join())
}

fn oldest_vs_steal() -> &'static str {
    let owner = deque_of("ab");
    let thief = thief(&owner, "thief", 1, |_| 1);
    let kept = [owner.pop_oldest(), owner.pop_oldest()];
    account(&owner, "ab", &kept, &thief.join())
}

fn remove_vs_steal() -> &'static str {
    let owner = deque_of("abcd");
    let thief = thief(&owner, "thief", 1, |_| 2);
    let removed = owner.remove(2, |&entry| entry == 'b');
    account(&owner, "abcd", &[removed], &thief.join());
    either(removed.is_some(), "owner", "thief")
}

fn drop_vs_steal() -> &'static str {
    let owner = deque_of("a");
    let thief = thief(&owner, "thief", 1, |_| 1);
    drop(owner);
    either(thief.join().is_empty(), "owner", "thief")
}
