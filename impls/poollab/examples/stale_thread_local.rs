//! A worker outlives its task, and so does whatever the task left in a thread-local.

use std::cell::RefCell;
use std::error::Error;

use poollab::prelude::*;
use poollab::presets;

// ANCHOR: mistake
thread_local! {
    static USER: RefCell<Option<String>> = const { RefCell::new(None) };
}

/// The fault: the next task on this worker is Alice too, and each worker keeps a value alive.
fn log_in_and_leave() {
    USER.set(Some("alice".into()));
}

/// The cure: a guard clears the value however the task ends, even by a panic.
fn log_in_for_this_task() {
    struct LogOut;
    impl Drop for LogOut {
        fn drop(&mut self) {
            USER.set(None);
        }
    }
    let _log_out = LogOut;
    USER.set(Some("alice".into()));
}
// ANCHOR_END: mistake

/// Who an anonymous request is taken for, when it follows `request` on the same worker.
fn user_after(request: fn()) -> Result<Option<String>, Box<dyn Error>> {
    let pool = presets::single(10).build()?;
    pool.execute(request)?;
    Ok(pool.submit(|| USER.with_borrow(Clone::clone))?.get()?)
}

fn main() -> Result<(), Box<dyn Error>> {
    let fault = user_after(log_in_and_leave)?;
    let cure = user_after(log_in_for_this_task)?;
    println!("the next task's user: {fault:?} with the fault, {cure:?} with the cure");
    assert_eq!((fault.as_deref(), cure), (Some("alice"), None));
    Ok(())
}

#[test]
fn runs() {
    main().unwrap();
}
