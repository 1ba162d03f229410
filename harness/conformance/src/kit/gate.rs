//! A place where tasks wait until the case lets them go on.

use std::sync::Arc;

use poollab_core::sync::{Deadline, VolatileBool, VolatileUsize, WaitList, thread};

/// Holds every thread that reaches it until it is opened. Clones are the same gate.
///
/// An interrupt does not get a thread past it: the gate counts the interrupt, and sets the flag
/// again when the thread leaves.
#[derive(Clone, Default)]
pub(crate) struct Gate(Arc<Inner>);

#[derive(Default)]
struct Inner {
    open: VolatileBool,
    arrivals: VolatileUsize,
    interrupted: VolatileUsize,
    at_gate: WaitList,
    watching: WaitList,
}

impl Gate {
    /// Waits until the gate is open.
    pub(crate) fn pass(&self) {
        let Inner { open, arrivals, interrupted, at_gate, watching } = &*self.0;
        arrivals.fetch_add(1);
        watching.notify_all();
        if at_gate.wait_for(Deadline::Never, || open.load().then_some(())).is_err() {
            interrupted.fetch_add(1);
            at_gate.wait_uninterruptibly(|| open.load());
            thread::current().interrupt();
        }
    }

    /// A task that waits at this gate.
    pub(crate) fn task(&self) -> impl FnOnce() + Send + use<> {
        self.then(|| ())
    }

    /// A task that waits at this gate and then runs `rest`.
    pub(crate) fn then<T, F>(&self, rest: F) -> impl FnOnce() -> T + Send + use<T, F>
    where
        F: FnOnce() -> T + Send,
    {
        let gate = self.clone();
        move || {
            gate.pass();
            rest()
        }
    }

    pub(crate) fn open(&self) {
        self.0.open.store(true);
        self.0.at_gate.notify_all();
    }

    /// How many threads have reached the gate so far.
    pub(crate) fn arrivals(&self) -> usize {
        self.0.arrivals.load()
    }

    /// Waits until `count` threads have reached the gate.
    pub(crate) fn await_arrivals(&self, count: usize) {
        self.0.watching.wait_uninterruptibly(|| self.arrivals() >= count);
    }

    /// How many threads were interrupted while the gate held them.
    pub(crate) fn interrupted(&self) -> usize {
        self.0.interrupted.load()
    }
}
