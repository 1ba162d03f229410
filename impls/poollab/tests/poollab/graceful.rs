//! Shutting down in one call.

use std::sync::{Arc, mpsc};
use std::time::Duration;

use poollab::prelude::*;
use poollab::sync::thread::{self, JoinHandle};
use poollab::{RunState, ShutdownReport, Task};

use crate::{Rig, SECOND, takes};

const GRACE: Duration = Duration::from_secs(10);

/// Makes the call on another thread, which also says whether it ended up interrupted.
fn shut_down(rig: &Rig) -> JoinHandle<(ShutdownReport, bool)> {
    let pool = Arc::clone(&rig.pool);
    let call = move || (pool.shutdown_gracefully(GRACE), thread::is_interrupted());
    let caller = rig.clock.spawn(call);
    rig.pass(Duration::ZERO);
    caller
}

#[test]
fn tasks_that_end_in_time_are_not_interrupted() {
    for rig in Rig::each(|options| options) {
        let task = rig.submit(|| thread::sleep(GRACE - SECOND)).unwrap();
        let caller = shut_down(&rig);
        assert_eq!(rig.state(), RunState::Shutdown);
        rig.pass(GRACE - SECOND);
        let (report, _) = caller.join().unwrap();
        assert_eq!(task.get(), Ok(Ok(())));
        assert_eq!(
            (report.stats.state, report.unstarted.len()),
            (RunState::Terminated, 0)
        );
    }
}

#[test]
fn after_the_grace_tasks_are_interrupted_and_the_rest_come_back() {
    for rig in Rig::each(|options| options) {
        let slow = [(); 2].map(|()| rig.submit(|| thread::sleep(Duration::MAX)).unwrap());
        rig.pass(Duration::ZERO);
        let queued = rig.execute(Task::from(|| ()).with_label("queued")).is_ok();
        let caller = shut_down(&rig);
        rig.pass(GRACE);
        let (report, _) = caller.join().unwrap();
        assert!(slow.iter().all(|task| task.get().unwrap().is_err()));
        assert_eq!(report.stats.state, RunState::Terminated);
        let unstarted: Vec<_> = report.unstarted.iter().filter_map(Task::label).collect();
        assert_eq!(unstarted, Vec::from_iter(queued.then_some("queued")));
    }
}

#[test]
fn a_task_that_will_not_stop_is_named() {
    for rig in Rig::each(Configure::time_tasks) {
        let stubborn = || while thread::sleep(3 * GRACE).is_err() {};
        rig.execute(Task::from(stubborn).with_label("stubborn"))
            .unwrap();
        let caller = shut_down(&rig);
        rig.pass(GRACE);
        rig.pass(GRACE);
        let stats = caller.join().unwrap().0.stats;
        assert_eq!((stats.state, stats.active), (RunState::Stop, 1));
        let running = &stats.timing.unwrap().running[0];
        assert_eq!(
            (running.label.as_deref(), running.elapsed),
            (Some("stubborn"), 2 * GRACE)
        );
        rig.pass(2 * GRACE);
        assert_eq!(rig.state(), RunState::Terminated);
    }
}

#[test]
fn an_interrupt_skips_the_waiting() {
    for rig in Rig::each(|options| options) {
        rig.execute(takes(Duration::MAX)).unwrap();
        let caller = shut_down(&rig);
        caller.thread().interrupt();
        let (report, was_interrupted) = caller.join().unwrap();
        assert!(report.stats.state >= RunState::Stop && was_interrupted);
    }
}

#[test]
fn a_task_that_shuts_its_own_pool_down_interrupts_nobody() {
    for rig in Rig::each(|options| options) {
        let other = rig.submit(|| thread::sleep(SECOND)).unwrap();
        rig.pass(Duration::ZERO);
        let (pool, (report, reports)) = (Arc::clone(&rig.pool), mpsc::channel());
        rig.execute(move || _ = report.send(pool.shutdown_gracefully(GRACE)))
            .unwrap();
        rig.pass(SECOND);
        assert_eq!(other.get(), Ok(Ok(())));
        rig.pass(GRACE);
        assert!(
            reports
                .try_recv()
                .is_ok_and(|report| report.unstarted.is_empty())
        );
        assert_eq!(rig.state(), RunState::Terminated);
    }
}
