//! A run of plain callbacks shares one cell. That must not show.

use std::sync::{Arc, Barrier, Mutex};
use std::thread;

use poollab_completable::{Failure, Stage, StageState};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

#[derive(Clone, Copy, Debug)]
enum Action {
    Apply,
    Recover,
    Cancel,
    CompleteLast,
    CompleteFirst,
}

/// What `actions` come to: the callbacks that ran, each call's answer, and the end of the chain.
fn play(actions: &[Action], cell_each: bool) -> impl PartialEq + std::fmt::Debug + use<> {
    let ran = Arc::new(Mutex::new(Vec::new()));
    let (completer, mut stage) = Stage::pending();
    let mut answers = Vec::new();
    for (place, action) in actions.iter().enumerate() {
        if cell_each {
            stage.canceller();
        }
        let ran = Arc::clone(&ran);
        let callback = move |value: usize| {
            ran.lock().unwrap().push((place, value));
            Ok(value + 1)
        };
        match action {
            Action::Apply => stage = stage.then_apply(callback),
            Action::Recover => stage = stage.exceptionally(move |_| callback(100)),
            Action::Cancel => answers.push(stage.cancel()),
            Action::CompleteLast => answers.push(stage.complete(200)),
            Action::CompleteFirst => answers.push(completer.complete(0)),
        }
    }
    drop(completer);
    let ran = ran.lock().unwrap().clone();
    (ran, answers, stage.state(), stage.try_get())
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::with_cases(2000)
    })]

    #[test]
    fn a_run_behaves_like_a_cell_for_each_stage(
        actions in prop::collection::vec(prop_oneof![
            4 => Just(Action::Apply),
            2 => Just(Action::Recover),
            1 => Just(Action::Cancel),
            1 => Just(Action::CompleteLast),
            1 => Just(Action::CompleteFirst),
        ], 0..12)
    ) {
        prop_assert_eq!(play(&actions, false), play(&actions, true));
    }
}

/// Extends a stage `before` its one callback, which gives 1, is under way, and again `meanwhile`.
fn while_a_callback_runs(
    before: impl FnOnce(Stage<u32>) -> Stage<u32>,
    meanwhile: impl FnOnce(Stage<u32>) -> Stage<u32>,
) -> Stage<u32> {
    let meeting = Arc::new(Barrier::new(2));
    let theirs = Arc::clone(&meeting);
    let (completer, first) = Stage::pending();
    let stage = before(first.then_apply(move |()| {
        theirs.wait();
        theirs.wait();
        Ok(1)
    }));
    let completing = thread::spawn(move || completer.complete(()));
    meeting.wait();
    let stage = meanwhile(stage);
    meeting.wait();
    assert!(completing.join().unwrap());
    stage
}

#[test]
fn a_callback_added_during_the_run_joins_it() {
    let stage = while_a_callback_runs(|stage| stage, |stage| stage.then_apply(|n| Ok(n * 10)));
    assert_eq!(stage.try_get(), Some(Ok(10)));
}

#[test]
fn cancelling_during_the_run_skips_only_the_stages_own_callback() {
    let (upstream, own) = (crate::Tally::default(), crate::Tally::default());
    let count = |stage: Stage<u32>, tally: crate::Tally| stage.when_complete(move |_| tally.add());
    let stage = while_a_callback_runs(
        |stage| count(count(stage, upstream.clone()), own.clone()),
        |stage| {
            stage.cancel();
            stage
        },
    );
    assert_eq!((upstream.get(), own.get()), (1, 0));
    assert_eq!(stage.state(), StageState::Cancelled);
    assert_eq!(stage.join(), Err(Failure::Cancelled));
}

#[test]
fn no_callback_is_lost_when_chaining_races_completion() {
    for _ in 0..100 {
        let (completer, mut stage) = Stage::pending();
        let completing = thread::spawn(move || completer.complete(0));
        let mut added = 0;
        while !stage.is_done() && added < 5_000 {
            (stage, added) = (stage.then_apply(|n| Ok(n + 1)), added + 1);
        }
        completing.join().unwrap();
        assert_eq!(stage.try_get(), Some(Ok(added)));
    }
}
