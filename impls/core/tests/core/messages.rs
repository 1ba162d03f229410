use std::error::Error;
use std::io;

use poollab_core::kit::Ring;
use poollab_core::{Capacity, Limits, Reason, Rejected, RunState, Stats, Task};

fn message(error: impl Error + Send + Sync + 'static) -> String {
    error.to_string()
}

#[test]
fn a_rejection_names_the_pool_its_limits_and_the_cause() {
    let rejected = |reason, core, queue| {
        let limits = Limits {
            core,
            max: 4,
            queue,
        };
        message(Rejected::new(Task::from(|| ()), reason, "orders", limits))
    };
    assert_eq!(
        rejected(Reason::Saturated, Some(2), Capacity::Bounded(8)),
        r#"pool "orders" (core 2, max 4, queue capacity 8) rejected a task: it is saturated"#
    );
    assert_eq!(
        rejected(
            Reason::NoThread(io::Error::other("none left")),
            None,
            Capacity::Unbounded
        ),
        r#"pool "orders" (max 4, unbounded queue) rejected a task: it cannot start a thread: none left"#
    );
}

#[test]
fn a_failed_task_shows_its_panic_message() {
    let (task, handle) = Task::with_handle(|| panic!("order {} is empty", 7));
    task.run();
    let error = handle.get().map(drop).unwrap_err();
    assert_eq!(message(error), "the task panicked: order 7 is empty");
}

#[test]
fn a_number_out_of_range_names_the_range() {
    let error = Ring::<()>::new(0).unwrap_err();
    assert_eq!(
        message(error),
        "the queue's capacity must be from 1 to 16777216, not 0"
    );
}

#[test]
fn statistics_fit_on_a_line() {
    let mut stats = Stats::default();
    (stats.state, stats.limits.max) = (RunState::Stop, 9);
    (stats.pool_size, stats.active, stats.queued, stats.completed) = (1, 2, 3, 4);
    (stats.panics, stats.discarded, stats.abandoned) = (5, 6, 7);
    let rejected = &mut stats.rejected;
    (
        rejected.saturated,
        rejected.shut_down,
        rejected.no_thread,
        rejected.interrupted,
    ) = (1, 2, 4, 8);
    assert_eq!(
        stats.to_string(),
        "STOP (max 9, queue capacity 65536): 1 workers, 2 active, 3 queued, 4 completed, \
         5 panics, 15 rejected, 6 discarded, 7 abandoned"
    );
    assert_eq!((stats.task_count(), stats.queue_room()), (9, Some(65_533)));
}
