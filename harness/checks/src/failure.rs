//! Ending the process at the first panic.
//!
//! A pool catches panics, so it would swallow a failed assertion in a task, or the checker's own
//! report of a deadlock. And modelled threads cannot unwind safely, since they share one OS thread.
//! So nothing unwinds: the panic hook reports, and exits. A model that wants a task to panic calls
//! [`crash`], which does not run the hook.

use std::cell::RefCell;
use std::{panic, process, thread};

use crate::report::Failure;
use crate::story::{Focus, Recording};

thread_local! {
    /// What the modelled threads are waiting for, in the order in which they began.
    static AWAITED: RefCell<Vec<&'static str>> = const { RefCell::new(Vec::new()) };
}

/// Has the next panic call `report` and end the process with the status that it returns.
///
/// The story is that of the current [`Recording`], if there is one.
pub fn exit_at_first_panic(focus: Focus, report: impl Fn(Failure) -> i32 + Send + Sync + 'static) {
    panic::set_hook(Box::new(move |panic| {
        let message = explain(
            panic
                .payload_as_str()
                .unwrap_or("a panic without a message"),
        );
        let recording = Recording::stop();
        // A modelled thread's stack is too small for reading debug information.
        let status = thread::scope(|scope| {
            let teller = scope.spawn(|| {
                let story = recording.tell(&focus);
                report(Failure { message, story })
            });
            teller.join()
        });
        process::exit(status.unwrap_or(101));
    }));
}

/// Puts the checkers' own messages, which hold thread ids and addresses, into lasting words.
fn explain(message: &str) -> String {
    if message.starts_with("deadlock") {
        let awaited = AWAITED.with_borrow(|awaited| awaited.join(" and for "));
        let what = if awaited.is_empty() {
            "one another"
        } else {
            &awaited
        };
        format!("deadlock: every thread is blocked, waiting for {what}")
    } else if let Some((_, kind)) = message.split_once("Causality violation: ") {
        let kind = kind.lines().next().unwrap_or(kind);
        let kind = kind
            .trim_end_matches('.')
            .replace("`UnsafeCell`", "one cell");
        format!("data race: {}", kind.to_lowercase())
    } else {
        message.to_owned()
    }
}

/// Runs `wait`. If the model deadlocks meanwhile, the message names `what` it was waiting for.
pub fn awaiting<R>(what: &'static str, wait: impl FnOnce() -> R) -> R {
    AWAITED.with_borrow_mut(|awaited| awaited.push(what));
    let result = wait();
    AWAITED.with_borrow_mut(|awaited| {
        let place = awaited.iter().position(|other| *other == what);
        place.map(|place| awaited.remove(place))
    });
    result
}

/// Panics as a user's task might, without failing the model.
pub fn crash() -> ! {
    panic::resume_unwind(Box::new("the task crashed"))
}
