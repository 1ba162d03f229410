//! One reading of the statistics tells overload from a stuck downstream.

use std::time::Duration;

use poollab::prelude::*;
use poollab::{Stats, Task};

use crate::{Rig, SECOND, takes};

/// Ten tasks that each take `each`, on two workers, after three seconds.
fn after_a_burst(rig: &Rig, each: Duration) -> Stats {
    for _ in 0..10 {
        rig.execute(Task::from(takes(each)).with_label("query"))
            .unwrap();
    }
    (0..3).for_each(|_| rig.pass(SECOND));
    rig.stats()
}

#[test]
fn under_overload_tasks_wait_long_and_run_briefly() {
    for rig in Rig::each(Configure::time_tasks).filter(Rig::has_queue) {
        let stats = after_a_burst(&rig, SECOND);
        assert_eq!((stats.completed, stats.active, stats.queued), (6, 2, 2));
        assert_eq!(
            stats.queue_room(),
            Some(poollab::DEFAULT_QUEUE_CAPACITY - 2)
        );
        let timing = stats.timing.unwrap();
        assert_eq!((timing.started, timing.total_wait), (8, 12 * SECOND));
        assert_eq!(
            (timing.latest_wait, timing.longest_wait),
            (3 * SECOND, 3 * SECOND)
        );
        let elapsed: Vec<_> = timing.running.iter().map(|task| task.elapsed).collect();
        assert_eq!(elapsed, [Duration::ZERO; 2]);
    }
}

#[test]
fn behind_a_stuck_downstream_every_worker_is_long_in_its_task() {
    for rig in Rig::each(Configure::time_tasks).filter(Rig::has_queue) {
        let stats = after_a_burst(&rig, Duration::MAX);
        assert_eq!((stats.completed, stats.active, stats.queued), (0, 2, 8));
        let running = stats.timing.unwrap().running;
        assert_ne!(running[0].thread, running[1].thread);
        for task in running {
            assert!(task.thread.starts_with(rig.name()), "{task:?}");
            assert_eq!(
                (task.label.as_deref(), task.elapsed),
                (Some("query"), 3 * SECOND)
            );
        }
    }
}

#[test]
fn a_panic_is_counted_once_and_leaves_nothing_running() {
    for rig in Rig::each(Configure::time_tasks) {
        let boom = || std::panic::resume_unwind(Box::new("boom"));
        rig.execute(boom).unwrap();
        rig.submit(boom).unwrap();
        rig.pass(SECOND);
        let stats = rig.stats();
        assert_eq!((stats.panics, stats.completed), (2, 2));
        assert_eq!(stats.timing.unwrap().running, []);
    }
}

#[test]
fn timing_is_off_unless_asked_for() {
    for rig in Rig::each(|options| options) {
        assert_eq!(rig.stats().timing, None);
    }
}
