//! Tests of what only this crate has. The conformance suite checks the pools' contract.

mod locks;
mod queues;

use poollab_core::sync::ManualClock;
use poollab_core::sync::thread::JoinHandle;

/// Starts `body` on `clock`, and returns once every thread there has parked or ended.
fn start<T: Send + 'static>(
    clock: &ManualClock,
    body: impl FnOnce() -> T + Send + 'static,
) -> JoinHandle<T> {
    let thread = clock.spawn(body);
    clock.settle().unwrap();
    thread
}
