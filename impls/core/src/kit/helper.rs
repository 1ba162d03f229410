//! Lets a pool's worker do better than sleep when its task waits for another.

use std::cell::Cell;

use crate::Status;
use crate::sync::thread_local;

/// What a worker does about a wait for a result. Install it with [`set_helper`].
pub trait Helper {
    /// Runs the task that resolves `awaited`, if the calling thread can get hold of it.
    fn run_awaited(&self, awaited: &Status);

    /// Calls `wait`, which may park for a long time, exactly once.
    fn block(&self, wait: &mut dyn FnMut());
}

thread_local! {
    #[allow(clippy::missing_const_for_thread_local, reason = "loom's macro has no const form")]
    static HELPER: Cell<Option<&'static dyn Helper>> = Cell::new(None);
}

/// Has the calling thread go through `helper` whenever it waits for a handle or in a bulk call.
pub fn set_helper(helper: &'static dyn Helper) {
    HELPER.with(|current| current.set(Some(helper)));
}

fn helper() -> Option<&'static dyn Helper> {
    HELPER.try_with(Cell::get).ok().flatten()
}

pub(crate) fn run_awaited(awaited: &Status) {
    if let Some(helper) = helper() {
        helper.run_awaited(awaited);
    }
}

/// Calls `wait`, which may park until another task has run, by way of the thread's [`Helper`].
pub fn block<T>(mut wait: impl FnMut() -> T) -> T {
    let Some(helper) = helper() else {
        return wait();
    };
    let mut outcome = None;
    helper.block(&mut || outcome = Some(wait()));
    outcome.expect("a helper calls the wait that it is given")
}
