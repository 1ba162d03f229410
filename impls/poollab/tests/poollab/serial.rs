//! What a serial executor does between its tasks, and what its turn shows of them.

use std::sync::{Arc, Mutex, mpsc};

use poollab::prelude::*;
use poollab::sync::{Deadline, thread};
use poollab::{Admission, Rejected, SerialExecutor, Task};

/// Keeps what it is given, for the test to look at and run.
#[derive(Default)]
struct Shelf(Mutex<Vec<Task>>);

impl Executor for Shelf {
    fn execute_task(&self, task: Task, _: Deadline) -> Result<Admission, Rejected> {
        self.0.lock().unwrap().push(task);
        Ok(Admission::Accepted)
    }
}

/// The one task that a serial executor gives its delegate for all of `tasks`.
fn turn_of(tasks: impl IntoIterator<Item = Task>) -> Task {
    let shelf = Arc::new(Shelf::default());
    let serial = SerialExecutor::new(Arc::clone(&shelf));
    for task in tasks {
        serial.execute(task).unwrap();
    }
    let [turn] = <[Task; 1]>::try_from(shelf.0.lock().unwrap().split_off(0)).unwrap();
    turn
}

#[test]
fn an_interrupt_skips_the_next_task_and_is_left_for_the_thread() {
    for interrupts in 0..=2 {
        let (seen, flags) = mpsc::channel();
        let task = |number| {
            let seen = seen.clone();
            Task::from(move || {
                seen.send(thread::is_interrupted()).unwrap();
                if number < interrupts {
                    thread::current().interrupt();
                }
            })
        };
        turn_of((0..3).map(task)).run();
        assert_eq!(Vec::from_iter(flags.try_iter()), [false; 3]);
        assert_eq!(thread::check_interrupt().is_err(), interrupts > 0);
    }
}

#[test]
fn a_turn_has_the_label_and_priority_of_its_first_task() {
    let first = Task::from(|| ()).with_label("first").with_priority(7);
    let turn = turn_of([first, Task::from(|| ()).with_label("second")]);
    assert_eq!((turn.label(), turn.priority()), (Some("first"), 7));
}

#[test]
fn off_a_pool_the_first_panic_is_raised_once_every_task_has_run() {
    let boom =
        |message: &'static str| Task::from(move || std::panic::resume_unwind(Box::new(message)));
    let (last, ran) = Task::with_handle(|| ());
    let turn = turn_of([boom("first"), boom("second"), last]);
    let panic = poollab::Panic::catch(|| turn.run()).unwrap_err();
    assert_eq!((panic.message(), ran.try_get()), ("first", Some(Ok(()))));
}
