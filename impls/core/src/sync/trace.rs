//! What each thread does through the facade, for telling the story of a failing schedule.
//!
//! This module exists only under a model checker.

use std::cell::Cell;

use super::thread::{CURRENT, Thread};

/// One thing that a thread did.
#[derive(Clone, Debug)]
pub enum Operation {
    /// It read an atomic.
    Load(Value),
    /// It wrote an atomic.
    Store(Value),
    /// Its compare-and-set failed, and found this.
    FailedExchange(Value),
    /// It read an [`UnsafeCell`](super::UnsafeCell).
    ReadCell,
    /// It had write access to an [`UnsafeCell`](super::UnsafeCell).
    WriteCell,
    /// It got a [`Mutex`](super::Mutex).
    Lock,
    /// It went to sleep, having no permit.
    Park,
    /// It gave this thread a permit.
    Unpark(Thread),
    /// It set this thread's interrupt flag.
    Interrupt(Thread),
    /// It started this thread, with this name.
    Start(Thread, Option<String>),
}

/// What an atomic held.
#[derive(Clone, Copy, Debug)]
pub enum Value {
    /// A `bool`.
    Flag(bool),
    /// An integer of any type.
    Number(i128),
    /// A pointer. Its address differs from run to run.
    Pointer,
}

/// Is told of an operation, on the thread that made it, before any other thread runs.
///
/// The thread is `None` if it has not asked who it is yet, or is running its last destructors.
pub type Observer = fn(Option<Thread>, Operation);

// The modelled threads share one OS thread, and so they share this.
std::thread_local! {
    static OBSERVER: Cell<Option<Observer>> = const { Cell::new(None) };
}

/// Sets the observer of the model that runs on the calling OS thread.
pub fn observe(observer: Option<Observer>) {
    OBSERVER.set(observer);
}

pub(super) fn report(operation: impl FnOnce() -> Operation) {
    if let Some(observer) = OBSERVER.get() {
        let caller = CURRENT.try_with(|current| current.borrow().get().cloned());
        observer(caller.ok().flatten(), operation());
    }
}
