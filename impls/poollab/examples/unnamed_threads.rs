//! A thread's name is all that a panic message, a debugger or `top -H` says of whose it is.

use std::error::Error;
use std::thread;

use poollab::prelude::*;
use poollab::{ctl, presets};

fn worker_name(pool: ctl::Builder) -> Result<String, Box<dyn Error>> {
    let name = || thread::current().name().unwrap_or_default().to_owned();
    Ok(pool.build()?.submit(name)?.get()?)
}

fn main() -> Result<(), Box<dyn Error>> {
    // ANCHOR: mistake
    // The fault: which of these is the one that is stuck?
    let unnamed = [presets::single(10), presets::single(10)];

    // The cure. Linux shows 15 bytes of a name, so keep it short.
    let named = ["orders", "mail"].map(|name| presets::single(10).name(name));
    // ANCHOR_END: mistake

    let [unnamed, named] = [unnamed, named].map(|pools| pools.map(worker_name));
    let unnamed: Vec<_> = unnamed.into_iter().collect::<Result<_, _>>()?;
    let named: Vec<_> = named.into_iter().collect::<Result<_, _>>()?;
    println!("without names: {unnamed:?}\nwith names: {named:?}");
    assert!(unnamed.iter().all(|name| name.starts_with("ctl-")));
    assert_eq!(named, ["orders-1", "mail-1"]);
    Ok(())
}

#[test]
fn runs() {
    main().unwrap();
}
