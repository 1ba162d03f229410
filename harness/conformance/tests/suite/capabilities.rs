//! A capability that goes missing turns passes into `unsupported` without a sound, so each
//! executor's are pinned here, as what it lacks beside the others.

use poollab_conformance::Capability::{self, *};
use poollab_conformance::subjects;

#[track_caller]
fn lacks_only(name: &'static str, expected: &[Capability]) {
    let subjects = subjects();
    let subject = subjects.iter().find(|subject| subject.name() == name).unwrap();
    for &capability in subjects.iter().flat_map(|subject| subject.capabilities()) {
        let is_expected = match capability {
            TypesOf(owner) => owner == name,
            _ => !expected.contains(&capability),
        };
        assert_eq!(subject.has(capability), is_expected, "{capability:?}");
    }
}

#[test]
fn ctl() {
    lacks_only("ctl", &[ThreadPerTask, Deques]);
}

#[test]
fn condvar() {
    lacks_only("condvar", &[ThreadPerTask, Deques]);
}

#[test]
fn per_task() {
    let queues = [Queue, UnboundedQueue, HandOff, Priorities, Deques];
    lacks_only("per-task", &[&queues[..], &[Growth, Resizing, Prestart, Elastic]].concat());
}

#[test]
fn stealing() {
    let queues = [UnboundedQueue, HandOff, Priorities];
    let workers = [Growth, Resizing, Prestart, Elastic, MortalWorkers, ThreadPerTask];
    lacks_only("stealing", &[&queues[..], &workers].concat());
}

#[test]
fn none_of_ours_is_expected_to_fail() {
    assert!(!include_str!("../verdicts.txt").split_whitespace().any(|word| word == "fail"));
}
