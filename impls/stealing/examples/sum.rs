//! The sum of 1 to 1,000,000: divided by hand, and then by a parallel pipeline.

use std::error::Error;
use std::ops::RangeInclusive;

use poollab_core::prelude::*;
use poollab_stealing::{Pool, join, parallel};

// ANCHOR: sum
/// Below this, adding is quicker than handing half to another thread.
const SMALL: u64 = 10_000;

fn sum(numbers: RangeInclusive<u64>) -> u64 {
    let (first, last) = (*numbers.start(), *numbers.end());
    if last.saturating_sub(first) < SMALL {
        return numbers.sum();
    }
    let middle = first.midpoint(last);
    let (low, high) = join(|| sum(first..=middle), || sum(middle + 1..=last));
    low + high
}
// ANCHOR_END: sum

fn main() -> Result<(), Box<dyn Error>> {
    let pool = Pool::builder().build()?;
    let by_hand = pool.submit(|| sum(1..=1_000_000))?.get()?;
    let by_pipeline: u64 = pool.install(|| parallel::over(1..=1_000_000_u64).sum());
    assert_eq!([by_hand, by_pipeline], [500_000_500_000; 2]);
    println!("the sum is {by_hand}, after {} steals", pool.steals());
    Ok(())
}

#[test]
fn it_runs() {
    main().unwrap();
}
