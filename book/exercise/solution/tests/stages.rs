//! Each step passes its stage and fails the next, and a failure says where to look.
//!
//! `just test-exercise` also runs this under shuttle, where only the last stage can run.

use std::io;

use poollab_conformance::{Adapter, PoolError, Setup};
use poollab_exercise_solution::Pool as Solution;
use poollab_exercise_stages::{Checker, Error, Failure};

#[allow(
    dead_code,
    unreachable_pub,
    reason = "each is a whole crate's source, and each build uses some"
)]
mod steps {
    include!(concat!(env!("OUT_DIR"), "/steps.rs"));
}

fn failure(outcome: Result<(), Error>) -> Option<Box<Failure>> {
    match outcome {
        Ok(()) => None,
        Err(Error::Failed(failure)) => Some(failure),
        Err(error) => panic!("{error}"),
    }
}

#[track_caller]
fn assert_mentions(told: &str, parts: &[&str]) {
    for part in parts {
        assert!(told.contains(part), "{part:?} is not in:\n{told}");
    }
}

#[cfg(not(poollab_shuttle))]
mod on_real_threads {
    use std::fs;
    use std::time::Duration;

    use poollab_conformance::{Admission, Rejected, Task};
    use poollab_core::sync::Mutex;

    use super::*;

    fn check<A: Adapter>(
        build: fn(Setup) -> Result<A, PoolError>,
        stage: usize,
    ) -> Option<Box<Failure>> {
        failure(Checker::new(build).up_to(stage, &mut io::sink()))
    }

    #[test]
    fn the_starter_passes_only_the_first_stage() {
        let starter = steps::after_1::Pool::new;
        assert!(check(starter, 1).is_none());
        for stage in 2..=7 {
            assert_eq!(check(starter, stage).unwrap().stage, 2);
        }
    }

    #[test]
    #[ignore = "fails once a learner has edited the starter: run `just test-exercise`"]
    fn the_starter_is_where_the_steps_begin() {
        let starter = fs::read_to_string("../starter/src/lib.rs").unwrap();
        let undone = include_str!(concat!(env!("OUT_DIR"), "/starter.rs"));
        assert!(
            starter == undone,
            "book/exercise/starter/src/lib.rs has been edited"
        );
    }

    #[test]
    fn each_step_passes_its_stage_and_not_the_next() {
        let failures = [
            check(steps::after_2::Pool::new, 6),
            check(steps::after_3::Pool::new, 6),
            check(steps::after_4::Pool::new, 6),
            check(steps::after_5::Pool::new, 6),
        ];
        for (next, failure) in (3..).zip(failures.map(Option::unwrap)) {
            assert_eq!(failure.stage, next, "{failure}");
        }
    }

    #[test]
    fn the_solution_passes_every_stage() {
        if let Some(failure) = check(Solution::new, 6) {
            panic!("{failure}");
        }
    }

    #[test]
    fn a_failure_names_the_clause_and_the_chapter() {
        let told = check(steps::after_2::Pool::new, 3).unwrap().to_string();
        assert_mentions(
            &told,
            &["Stage 3", "ADMIT-04", "expected:", "Admission and queues"],
        );
    }

    /// Takes its lock twice. The suite's clock cannot tell that from a thread that is busy.
    #[derive(Default)]
    struct Deadlocks(Mutex<()>);

    impl Adapter for Deadlocks {
        fn execute(&self, _: Task) -> Result<Admission, Rejected> {
            let _held = [self.0.lock(), self.0.lock()];
            Ok(Admission::Accepted)
        }
    }

    #[test]
    fn a_deadlock_names_the_clause_and_the_chapter() {
        let checker =
            Checker::new(|_| Ok(Deadlocks::default())).patience(Duration::from_millis(300));
        let told = failure(checker.up_to(1, &mut io::sink()))
            .unwrap()
            .to_string();
        assert_mentions(
            &told,
            &["ADMIT-02", "it hung", "A pool from a mutex and a condvar"],
        );
    }
}

#[cfg(poollab_shuttle)]
mod under_shuttle {
    use super::*;

    fn explore<A: Adapter>(build: fn(Setup) -> Result<A, PoolError>) -> Option<Box<Failure>> {
        failure(Checker::new(build).under_shuttle(&mut io::sink()))
    }

    #[test]
    fn the_solution_passes_the_last_stage() {
        if let Some(failure) = explore(Solution::new) {
            panic!("{failure}");
        }
    }

    #[test]
    fn the_last_stage_finds_the_planted_race() {
        let told = explore(steps::with_race::Pool::new).unwrap().to_string();
        assert_mentions(
            &told,
            &["Stage 7", "INTERRUPT-05", "schedule:", "Model checking"],
        );
    }
}
