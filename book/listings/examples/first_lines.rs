//! The lines that open the reference pages.

use std::error::Error;
use std::time::Duration;

use poollab::completable::{supply_async, supply_async_on};
use poollab::prelude::*;
use poollab::{Policy, condvar, ctl, per_task};

fn pools() -> Result<(), Box<dyn Error>> {
    // ANCHOR: ctl
    let sizes = ctl::Pool::builder().core(2).max(4);
    let pool = sizes.queue(ctl::Queue::Array(100)).build()?;
    assert_eq!(pool.submit(|| 6 * 7)?.get()?, 42);
    // ANCHOR_END: ctl

    // ANCHOR: condvar
    let sizes = condvar::Pool::builder().core(2).max(4);
    let pool = sizes.capacity(100).build()?;
    // ANCHOR_END: condvar
    assert_eq!(pool.submit(|| 6 * 7)?.get()?, 42);

    // ANCHOR: per-task
    let limited = per_task::Pool::builder().max(500);
    let pool = limited.policy(Policy::BLOCK).build()?;
    // ANCHOR_END: per-task
    assert_eq!(pool.submit(|| 6 * 7)?.get()?, 42);
    Ok(())
}

fn fetch(what: &str) -> std::io::Result<&'static str> {
    Ok(if what == "price" { "50" } else { "8" })
}

fn stages() -> Result<(), Box<dyn Error>> {
    let io = per_task::Pool::builder().build()?;
    // ANCHOR: stages
    let price = supply_async(|| Ok(fetch("price")?.parse::<u32>()?))?;
    let discount = supply_async_on(&io, || Ok(fetch("discount")?.parse::<u32>()?))?
        .or_timeout(Duration::from_secs(1))
        .exceptionally(|_| Ok(0));
    let total = price.then_combine(discount, |price, discount| Ok(price - discount));
    println!("{}", total.join()?);
    // ANCHOR_END: stages
    Ok(())
}

fn main() -> Result<(), Box<dyn Error>> {
    pools()?;
    stages()
}

#[test]
fn they_run() {
    main().unwrap();
}
