//! Waits on a thread per task, and computes on a pool with a worker for each core.

use std::error::Error;
use std::sync::Arc;
use std::time::Duration;

use poollab::completable::{Fallible, all_of, supply_async_on};
use poollab::prelude::*;
use poollab::{Policy, available_parallelism, per_task, presets};

/// Stands for a network call.
fn download(page: usize) -> Fallible<String> {
    poollab::sync::thread::sleep(Duration::from_millis(20))?;
    Ok("word ".repeat(page))
}

fn count_words(text: String) -> Fallible<usize> {
    Ok(text.split_whitespace().count())
}

fn main() -> Result<(), Box<dyn Error>> {
    // ANCHOR: recipe
    // Both pools make submitters wait for room. When the CPU pool falls behind, downloads hold on
    // to their threads, and so the loop below slows down instead of piling up pages.
    let cpu = presets::fixed(available_parallelism(), 16);
    let cpu = Arc::new(cpu.name("cpu").policy(Policy::BLOCK).build()?);
    let io = per_task::Pool::builder().max(100);
    let io = io.name("io").policy(Policy::BLOCK).build()?;

    let mut counts = Vec::new();
    for page in 1..=200 {
        let text = supply_async_on(&io, move || download(page))?;
        counts.push(text.then_apply_async_on(Arc::clone(&cpu), count_words));
    }
    let words: usize = all_of(counts).join()?.into_iter().sum();
    // ANCHOR_END: recipe

    io.close();
    cpu.close();
    let (io, cpu) = (io.stats(), cpu.stats());
    println!(
        "{words} words: {} downloads at once fed {} workers",
        io.largest, cpu.largest
    );
    assert_eq!((words, io.completed, cpu.completed), (20_100, 200, 200));
    Ok(())
}

#[test]
fn runs() {
    main().unwrap();
}
