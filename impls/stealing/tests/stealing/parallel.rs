use std::collections::BTreeSet;
use std::sync::Barrier;
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};

use poollab_core::Panic;
use poollab_stealing::{Pool, parallel};
use proptest::prelude::*;

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn a_pipeline_gives_what_an_iterator_gives(numbers in prop::collection::vec(0..1000_u64, 0..700)) {
        let is_odd = |number: &u64| number % 2 == 1;
        let expected: Vec<_> = numbers.iter().map(|number| number * 3).filter(is_odd).collect();
        let pipeline = || parallel::over(&numbers).map(|number| number * 3).filter(is_odd);
        prop_assert_eq!(&pipeline().collect::<Vec<_>>(), &expected);
        prop_assert_eq!(pipeline().sum::<u64>(), expected.iter().sum::<u64>());

        let total = AtomicU64::new(0);
        pipeline().for_each(|number| _ = total.fetch_add(number, SeqCst));
        prop_assert_eq!(total.into_inner(), expected.iter().sum::<u64>());

        // Joining text is associative but not commutative.
        let (text, join) = (|number: u64| number.to_string(), |a, b| format!("{a} {b}"));
        prop_assert_eq!(pipeline().map(text).reduce(join), expected.into_iter().map(text).reduce(join));
    }

    #[test]
    fn any_range_is_covered_exactly(from: i8, to: i8) {
        prop_assert_eq!(parallel::over(from..to).collect::<Vec<_>>(), Vec::from_iter(from..to));
        prop_assert_eq!(parallel::over(from..=to).collect::<Vec<_>>(), Vec::from_iter(from..=to));
    }
}

#[test]
fn a_range_may_end_at_its_types_maximum() {
    let all: BTreeSet<_> = parallel::over(0..=u8::MAX).collect();
    assert_eq!(all.len(), 256);
}

#[test]
#[should_panic = "at most usize::MAX items"]
fn a_range_too_long_to_count_is_refused() {
    _ = parallel::over(0..=u128::MAX);
}

#[test]
fn a_few_items_run_side_by_side() {
    let (pool, everyone) = (
        Pool::builder().parallelism(3).build().unwrap(),
        Barrier::new(4),
    );
    let leaders = pool.install(|| {
        let leaders = parallel::over(0..4).filter(|_| everyone.wait().is_leader());
        leaders.collect::<Vec<_>>()
    });
    assert_eq!(leaders.len(), 1);
}

#[test]
fn a_stages_panic_reaches_the_caller() {
    let outcome =
        Panic::catch(|| parallel::over(0..1000).for_each(|n| assert!(n != 777, "unlucky")));
    assert_eq!(outcome.unwrap_err().message(), "unlucky");
}
