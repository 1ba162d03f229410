//! The evidence for each step that the generator leaves out.

use std::collections::BTreeMap;

use poollab_scenarios::{Player, Race, Script, Subject};

use crate::{live_jdk, play};

const RACES: [(Race, &str); 2] = [
    (
        Race::RaiseCoreOverCancelled,
        include_str!("races/raise-core-over-cancelled.pool"),
    ),
    (
        Race::PrestartAfterShutdown,
        include_str!("races/prestart-after-shutdown.pool"),
    ),
];

#[test]
fn a_step_that_races_gets_a_warning_and_no_other_step_does() {
    for (race, script) in RACES {
        let frames = play(Subject::Ctl, script);
        let (last, others) = frames.split_last().unwrap();
        assert_eq!(last.warnings, [race.to_string()]);
        assert!(others.iter().all(|frame| frame.warnings.is_empty()));
    }
}

#[test]
fn raising_core_does_not_race_if_each_new_worker_has_a_live_task() {
    let script = "pool core=1 max=4\nsubmit t1..t4\ncancel t2\nresize core=3";
    let frames = play(Subject::Ctl, script);
    assert!(frames.iter().all(|frame| frame.warnings.is_empty()));
}

/// How often each outcome comes up depends on the machine, so no other recipe runs this.
#[test]
#[ignore = "needs a JDK; run by `just scenario-races`"]
fn evidence_that_the_jdk_itself_varies() {
    let Some(mut jdk) = live_jdk("the evidence for the races") else {
        return;
    };
    for (race, script) in RACES {
        let outcomes = threads_started(&mut jdk, &script.parse().unwrap());
        println!("{race:?}: runs by threads started: {outcomes:?}");
        assert!(outcomes.len() > 1, "{race:?} had one outcome here");
    }
}

fn threads_started(player: &mut Player, script: &Script) -> BTreeMap<usize, u32> {
    let mut outcomes = BTreeMap::new();
    for _ in 0..1000 {
        let last = player.play_all(script).unwrap().pop().unwrap();
        *outcomes.entry(last.row.threads_started).or_default() += 1;
    }
    outcomes
}
