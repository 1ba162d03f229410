//! Which thread runs a stage's callback.

use std::error::Error;
use std::sync::Arc;
use std::thread;

use poollab::completable::{Fallible, Stage};
use poollab::prelude::*;
use poollab::presets;

fn thread_name((): ()) -> Fallible<String> {
    Ok(thread::current().name().unwrap_or_default().to_owned())
}

fn main() -> Result<(), Box<dyn Error>> {
    // ANCHOR: who
    let network = presets::single(8).name("network").build()?;
    let cpu = Arc::new(presets::single(8).name("cpu").build()?);

    let (reply, stage) = Stage::pending();
    let first = stage.then_apply(thread_name);
    network.submit(move || reply.complete(()))?.get()?;

    let (reply, stage) = Stage::pending();
    network.submit(move || reply.complete(()))?.get()?;
    let second = stage.then_apply(thread_name);

    let (reply, stage) = Stage::pending();
    let third = stage.then_apply_async_on(Arc::clone(&cpu), thread_name);
    network.submit(move || reply.complete(()))?.get()?;
    // ANCHOR_END: who

    let (first, second, third) = (first.join()?, second.join()?, third.join()?);
    println!("first: {first}\nsecond: {second}\nthird: {third}");
    assert!(first.starts_with("network") && third.starts_with("cpu"));
    assert_eq!(Some(&*second), thread::current().name());
    Ok(())
}

#[test]
fn a_plain_callback_runs_on_whoever_comes_second() {
    main().unwrap();
}
