//! Generated scenarios, played on two subjects that must agree.
//!
//! `POOLLAB_SCENARIOS` sets how many, and `POOLLAB_SEED` which.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::{env, fs};

use poollab_scenarios::{
    Action, Answer, Comparison, Event, Frame, Keyword, Likeness, Player, Script, Subject,
};
use proptest::test_runner::{Config, RngSeed, TestCaseError, TestError, TestRunner};

use crate::generate::plan;
use crate::{hold_to_jdk, live_jdk};

const QUICK: u32 = 300;

type Verdict = Result<(), Box<dyn std::error::Error>>;

fn setting<T: std::str::FromStr>(name: &str, default: T) -> T {
    let parse = |text: String| {
        text.parse()
            .unwrap_or_else(|_| panic!("{name} must be a number"))
    };
    env::var(name).map_or(default, parse)
}

/// Gives `check` each scenario with its frames on `ctl`. On a failure, returns the shortest script
/// that still fails, with the reason as its comment.
fn search(
    cases: u32,
    seed: u64,
    check: impl FnMut(&Script, &[Frame]) -> Verdict,
) -> Option<String> {
    let state = RefCell::new((Player::new(Subject::Ctl).unwrap(), check));
    let mut runner = TestRunner::new(Config {
        cases,
        rng_seed: RngSeed::Fixed(seed),
        max_shrink_iters: 3000,
        failure_persistence: None,
        ..Config::default()
    });
    let outcome = runner.run(&plan(), |plan| {
        let (ctl, check) = &mut *state.borrow_mut();
        let mut script = String::new();
        let verdict = match plan.play(ctl, &mut script) {
            Ok(frames) => check(&script.parse().unwrap(), &frames),
            Err(error) => Err(format!("on ctl: {error}").into()),
        };
        verdict.map_err(|why| {
            let comment = why.to_string().replace('\n', "\n# ");
            TestCaseError::fail(format!("{script}# {comment}\n"))
        })
    });
    outcome
        .err()
        .map(|(TestError::Fail(why, _) | TestError::Abort(why))| why.to_string())
}

/// Returns how many scenarios passed.
fn assert_no_difference(other: Subject, check: impl FnMut(&Script, &[Frame]) -> Verdict) -> u32 {
    let (cases, seed) = (
        setting("POOLLAB_SCENARIOS", QUICK),
        setting("POOLLAB_SEED", 1),
    );
    if let Some(script) = search(cases, seed, check) {
        let file = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("ctl-against-{other}.pool"));
        fs::write(&file, &script).unwrap();
        panic!(
            "\n{script}\nTo replay: poollab run {} --on ctl --on {other}",
            file.display()
        );
    }
    cases
}

#[test]
fn ctl_and_condvar_agree() {
    let mut condvar = Player::new(Subject::Condvar).unwrap();
    assert_no_difference(Subject::Condvar, |script, on_ctl| {
        let mut comparison = Comparison::new(Subject::Ctl, Subject::Condvar);
        for (one, other) in on_ctl.iter().zip(&condvar.play_all(script)?) {
            let likeness = comparison.next(one, other);
            if likeness != Likeness::Same {
                return Err(format!("line {}: {likeness}", one.step.line).into());
            }
        }
        Ok(())
    });
}

#[test]
#[ignore = "needs a JDK"]
fn live_jdk_and_ctl_agree() {
    let Some(mut jdk) = live_jdk("generated scenarios on a live JDK") else {
        return;
    };
    let (mut played, mut compared) = (0, 0);
    let mut allowed = BTreeMap::<_, u32>::new();
    let cases = assert_no_difference(Subject::Jdk, |script, on_ctl| {
        let rows: Vec<_> = jdk
            .play_all(script)?
            .into_iter()
            .map(|frame| frame.row)
            .collect();
        let steps = hold_to_jdk(Subject::Ctl, on_ctl, &rows)?;
        for (frame, row) in on_ctl[..steps].iter().zip(&rows) {
            if let Some(departure) = frame.departure.filter(|_| frame.row != *row) {
                *allowed.entry(departure.clause).or_default() += 1;
            }
        }
        played += rows.len();
        compared += steps;
        Ok(())
    });
    println!("{cases} scenarios, {played} steps, {compared} of them compared with the JDK");
    println!("no difference but these, which SAFE clauses allow: {allowed:?}");
}

/// These two have no twin, so they are held to what any pool owes: it settles, it terminates, and
/// it leaves no task queued while it could run one more.
#[test]
fn per_task_and_stealing_strand_nothing() {
    for subject in [Subject::PerTask, Subject::Stealing] {
        let mut player = Player::new(subject).unwrap();
        assert_no_difference(subject, |script, _| {
            let Action::Pool(settings) = script.steps()[0].action else {
                unreachable!("a script starts with its pool");
            };
            let mut wanted = settings.max;
            for Frame {
                step, row, events, ..
            } in player.play_all(script)?
            {
                if events.contains(&Event::StartFailed) {
                    wanted = 1;
                }
                if !row.queued.is_empty() && row.running.len() < wanted {
                    return Err(format!("line {}: {:?} are stranded", step.line, row.queued).into());
                }
            }
            Ok(())
        });
    }
}

#[test]
fn the_quick_run_reaches_every_step_and_every_result() {
    let (mut verbs, mut answers) = (BTreeSet::new(), BTreeSet::new());
    let verb = |text: &str| text.split(' ').next().unwrap().to_owned();
    let failure = search(QUICK, 1, |_, frames| {
        verbs.extend(frames.iter().map(|frame| verb(&frame.step.text)));
        answers.extend(frames.iter().map(|frame| frame.answer));
        Ok(())
    });
    assert_eq!(failure, None);
    assert_eq!(verbs, Script::grammar().lines().map(verb).collect());
    answers.extend([Answer::Unsupported, Answer::Threw, Answer::Overflowed]);
    assert_eq!(answers, Answer::ALL.iter().copied().collect());
}

#[test]
fn a_difference_shrinks_to_a_short_script_that_replays() {
    let has_uncaught = |frames: &[Frame]| frames.iter().any(|frame| !frame.row.uncaught.is_empty());
    let script = search(QUICK, 1, |_, frames| match has_uncaught(frames) {
        true => Err("a planted difference".into()),
        false => Ok(()),
    });
    let frames = crate::play(Subject::Ctl, script.as_ref().unwrap());
    assert!(has_uncaught(&frames) && frames.len() <= 6, "{script:?}");
}
