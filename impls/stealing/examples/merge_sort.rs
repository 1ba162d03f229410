//! Merge sort in the common pool. Each side of a `join` borrows its own half of the slice.

use poollab_stealing::{common, join};

// ANCHOR: sort
const SMALL: usize = 2_048;

/// Sorts `items`, with `scratch` of the same length to merge into.
fn merge_sort<T: Ord + Copy + Send>(items: &mut [T], scratch: &mut [T]) {
    if items.len() <= SMALL {
        return items.sort();
    }
    let middle = items.len() / 2;
    let (left, right) = items.split_at_mut(middle);
    let (left_scratch, right_scratch) = scratch.split_at_mut(middle);
    join(
        || merge_sort(left, left_scratch),
        || merge_sort(right, right_scratch),
    );
    merge(left, right, scratch);
    items.copy_from_slice(scratch);
}
// ANCHOR_END: sort

fn merge<T: Ord + Copy>(left: &[T], right: &[T], merged: &mut [T]) {
    let (mut left, mut right) = (left.iter().peekable(), right.iter().peekable());
    merged.fill_with(|| {
        let from_left = left.next_if(|&item| right.peek().is_none_or(|&other| item <= other));
        *from_left
            .or_else(|| right.next())
            .expect("the lengths add up")
    });
}

fn main() {
    const COUNT: u64 = 500_000;
    // 7,919 is a prime that does not divide the count, so this is a shuffle.
    let mut numbers: Vec<u64> = (0..COUNT).map(|n| n * 7_919 % COUNT).collect();
    let mut scratch = numbers.clone();
    merge_sort(&mut numbers, &mut scratch);
    assert!(numbers.into_iter().eq(0..COUNT));
    println!("sorted {COUNT} numbers, after {} steals", common().steals());
}

#[test]
fn it_runs() {
    main();
}
