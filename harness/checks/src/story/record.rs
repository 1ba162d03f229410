//! Keeping each operation of an execution, with the stack that it was made from.

use std::cell::RefCell;

use backtrace::Backtrace;
use poollab_core::sync::thread::{self, Thread};
use poollab_core::sync::trace::{self, Operation};

/// Something that happened. Holding its thread keeps that thread's id from being used again.
pub(super) struct Event {
    pub(super) thread: Option<Thread>,
    pub(super) kind: Kind,
}

pub(super) enum Kind {
    Operation(Operation, Backtrace),
    Note(String),
    /// The story begins here.
    Scene,
}

// The modelled threads share one OS thread, and so they share this.
thread_local! {
    static EVENTS: RefCell<Option<Vec<Event>>> = const { RefCell::new(None) };
}

/// The events of one execution. [`tell`](Self::tell) makes a story of them.
pub struct Recording(pub(super) Vec<Event>);

impl Recording {
    /// Begins a recording, in place of any other. Call it first thing in an execution.
    pub fn start() {
        EVENTS.set(Some(Vec::new()));
        trace::observe(Some(|thread, operation| {
            keep(
                thread,
                Kind::Operation(operation, Backtrace::new_unresolved()),
            );
        }));
        // A thread has no identity until it asks for one.
        thread::current();
    }

    /// Ends the recording. It is empty if none was started.
    pub fn stop() -> Self {
        trace::observe(None);
        Self(EVENTS.take().unwrap_or_default())
    }
}

/// Adds a step to the story that is being recorded, if one is. It reads on from the thread's name.
pub fn note(action: impl ToString) {
    if EVENTS.with_borrow(Option::is_some) {
        keep(Some(thread::current()), Kind::Note(action.to_string()));
    }
}

/// Begins the story afresh, with `setting` in place of the steps that set the scene.
pub fn scene(setting: impl ToString) {
    if EVENTS.with_borrow(Option::is_some) {
        keep(None, Kind::Scene);
        note(setting);
    }
}

fn keep(thread: Option<Thread>, kind: Kind) {
    EVENTS.with_borrow_mut(|events| events.get_or_insert_default().push(Event { thread, kind }));
}
