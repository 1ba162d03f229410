//! The ledger must be able to fail: each test gives it a pool with one fault.

use std::mem;
use std::sync::{Arc, Mutex};

use poollab_core::kit::Options;
use poollab_core::prelude::*;
use poollab_core::sync::{ManualClock, thread};
use poollab_core::{Policy, Task};

use super::ledger::Role;
use super::round::{Plan, Starts};
use super::time::Time;
use super::*;

/// Plays rounds on a sound pool that `spoil` has reconfigured, and returns the first fault.
fn fault_of(workers: usize, spoil: impl Fn(Options) -> Options) -> String {
    let play = |seed| {
        let mut plan = Plan::new(Rng::with_seed(seed), Scale::SHUTTLE);
        (plan.time, plan.starts) = (Time::Manual(ManualClock::new()), Starts::All);
        plan.policy = Policy::Abort;
        plan.ledger.allow_workers(workers);
        let mut builder = plan.configure(poollab_condvar::Pool::builder().core(1));
        *builder.options() = spoil(mem::take(builder.options()));
        plan.play(Arc::new(builder.build().unwrap()), mixed::step)
    };
    (0..50)
        .find_map(|seed| play(seed).err())
        .unwrap_or_default()
}

#[test]
fn a_sound_pool_passes() {
    assert_eq!(fault_of(1, |options| options), "");
}

#[test]
fn a_task_that_is_silently_dropped_is_noticed() {
    let fault = fault_of(1, |options| options.wrap_tasks(|| drop));
    assert!(fault.contains("dropped without running"), "{fault}");
}

#[test]
fn a_task_that_is_kept_for_ever_is_noticed() {
    let kept: Arc<Mutex<Vec<Task>>> = Arc::default();
    let fault = fault_of(1, |options| {
        let kept = Arc::clone(&kept);
        options.wrap_tasks(move || {
            let kept = Arc::clone(&kept);
            move |task| kept.lock().unwrap().push(task)
        })
    });
    assert!(fault.starts_with("it hung"), "{fault}");
}

#[test]
fn a_stray_interrupt_is_noticed() {
    let fault = fault_of(1, |options| {
        options.before_task(|_| thread::current().interrupt())
    });
    assert!(fault.starts_with("an interrupt reached"), "{fault}");
}

#[test]
fn a_worker_beyond_max_is_noticed() {
    assert!(fault_of(0, |options| options).starts_with("more tasks ran at once"));
}

#[test]
fn a_missing_terminated_hook_is_noticed() {
    let fault = fault_of(1, |options| options.on_terminated(|_| ()));
    assert!(
        fault.starts_with("the terminated hook did not run"),
        "{fault}"
    );
}

#[test]
fn a_task_with_two_fates_is_noticed() {
    let ledger = Arc::<ledger::Ledger>::default();
    let (capture, entry) = ledger.enter(Role::Task);
    capture.run(|| ledger.refused(&entry));
    drop(capture);
    ledger.terminated();
    let fault = ledger.audit(&Default::default(), false).unwrap_err();
    assert_eq!(fault, "a task ran 1 times, and was also [Refused]");
}

#[test]
fn a_state_that_goes_back_is_noticed() {
    use poollab_core::RunState::{Shutdown, Stop};
    let ledger = ledger::Ledger::default();
    for state in [Stop, Shutdown] {
        ledger.observe(|| state);
    }
    assert_eq!(
        ledger.first_fault(),
        Err("the state went from STOP back to SHUTDOWN".into())
    );
}

#[test]
fn every_race_plays_on_real_threads() {
    for race in RACES {
        let mut tally = Tally::default();
        for seed in 0..40 {
            let played = race.play(seed, Scale::SHUTTLE);
            tally
                .add(&played.unwrap_or_else(|fault| panic!("{}, seed {seed}: {fault}", race.name)));
        }
        assert!(tally.of(Fate::Ran) > 0, "{}", race.name);
    }
}
