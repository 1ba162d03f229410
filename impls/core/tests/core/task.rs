use std::hint::black_box;
use std::sync::{Arc, mpsc};

use poollab_core::{HandleState, Runnable, Task};

fn allocations(body: impl FnOnce()) -> u64 {
    allocation_counter::measure(body).count_total
}

/// A task of any size and alignment that reports its payload when it runs.
struct Carrier<P>(P, Arc<mpsc::Sender<P>>);

impl<P: Send + 'static> Runnable for Carrier<P> {
    fn run(self) {
        self.1.send(self.0).unwrap();
    }
}

#[derive(Clone, Debug, PartialEq)]
#[repr(align(128))]
struct OverAligned(u8);

fn survives_every_ending<P: Clone + PartialEq + std::fmt::Debug + Send + 'static>(payload: P) {
    let (sender, ran) = mpsc::channel();
    let sender = Arc::new(sender);
    let task = || Task::new(Carrier(payload.clone(), Arc::clone(&sender)));

    task().run();
    drop(task());
    assert_eq!(task().downcast_ref::<Carrier<P>>().unwrap().0, payload);
    assert_eq!(task().downcast::<Carrier<P>>().unwrap().0, payload);
    task().downcast::<Carrier<char>>().err().unwrap().run();

    assert_eq!(
        ran.try_iter().collect::<Vec<_>>(),
        [payload.clone(), payload]
    );
    assert_eq!(
        Arc::strong_count(&sender),
        1,
        "each capture is dropped once"
    );
}

#[test]
fn a_task_of_any_layout_is_run_dropped_or_given_back_whole() {
    survives_every_ending(());
    survives_every_ending([7_usize; 4]);
    survives_every_ending([7_usize; 5]);
    survives_every_ending(u128::MAX);
    survives_every_ending(OverAligned(7));
    survives_every_ending(vec![String::from("heap")]);
}

#[test]
fn a_task_is_six_words() {
    assert_eq!(size_of::<Task>(), 6 * size_of::<usize>());
}

#[test]
fn five_words_of_captures_need_no_allocation_and_six_need_one() {
    let (five, six) = ([1_usize; 5], [1_usize; 6]);
    assert_eq!(
        allocations(|| Task::from(move || _ = black_box(five)).run()),
        0
    );
    assert_eq!(
        allocations(|| Task::from(move || _ = black_box(six)).run()),
        1
    );
}

#[test]
fn a_task_with_a_handle_needs_one_allocation_however_large() {
    let round_trip = || {
        let large = [1_u8; 1000];
        let (task, handle) = Task::with_handle(move || large);
        task.run();
        assert_eq!(handle.get().unwrap().len(), 1000);
    };
    // The first one also sets up this thread.
    round_trip();
    assert_eq!(allocations(round_trip), 1);
}

#[test]
fn layers_show_the_label_priority_and_handle_beneath_them() {
    let (sender, events) = mpsc::channel();
    let inner = sender.clone();
    let (task, handle) = Task::with_handle(move || inner.send("body").unwrap());
    assert_eq!((task.label(), task.priority()), (None, 0));

    let task = task
        .with_priority(-3)
        .with_label("old")
        .with_label("new")
        .around(move |task| {
            sender.send("around").unwrap();
            task.run();
        });
    assert_eq!((task.label(), task.priority()), (Some("new"), -3));
    assert_eq!(task.status(), Some(handle.as_ref()));
    assert_ne!(task.status(), Task::with_handle(|| ()).0.status());

    task.run();
    assert_eq!(events.try_iter().collect::<Vec<_>>(), ["around", "body"]);
    assert_eq!(handle.state(), HandleState::Succeeded);
}

#[test]
fn a_failed_downcast_keeps_the_layers() {
    let task = Task::from(|| ()).with_label("kept");
    assert_eq!(
        task.downcast::<Carrier<()>>().err().unwrap().label(),
        Some("kept")
    );
}
