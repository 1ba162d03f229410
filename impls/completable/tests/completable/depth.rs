//! Long chains of every kind, on a small stack.

use std::thread;

use poollab_completable::{Failure, Stage, all_of, any_of};
use poollab_core::prelude::*;
use poollab_core::{DirectExecutor, Policy};

/// The small stack has under seven bytes for each of this many stages.
const LONG: u32 = 20_000;

fn on_a_small_stack(body: impl FnOnce() + Send) {
    thread::scope(|scope| {
        let small = thread::Builder::new().stack_size(128 * 1024);
        small.spawn_scoped(scope, body).unwrap();
    });
}

/// Checks each way that a chain can end, where each `link` adds one.
fn check(length: u32, link: impl Fn(Stage<u32>) -> Stage<u32> + Sync) {
    let chain = || {
        let (completer, first) = Stage::pending();
        (completer, (0..length).fold(first, |stage, _| link(stage)))
    };
    on_a_small_stack(|| {
        let (completer, last) = chain();
        completer.complete(0);
        assert_eq!(last.try_get(), Some(Ok(length)));

        let (completer, last) = chain();
        drop(completer);
        assert!(matches!(last.try_get(), Some(Err(Failure::Abandoned))));

        let (completer, last) = chain();
        drop((last, completer));
    });
}

#[test]
fn a_million_plain_callbacks() {
    check(1_000_000, |stage| stage.then_apply(|n| Ok(n + 1)));
}

#[test]
fn composed_stages() {
    check(LONG, |stage| {
        stage.then_compose(|n| Ok(Stage::completed(n + 1)))
    });
}

#[test]
fn stages_that_can_each_be_cancelled() {
    check(LONG, |stage| {
        stage.canceller();
        stage.then_apply(|n| Ok(n + 1))
    });
}

#[test]
fn combined_and_raced_stages() {
    check(LONG, |stage| {
        stage.then_combine(Stage::completed(1), |a, b| Ok(a + b))
    });
    check(LONG, |stage| {
        all_of([any_of([stage])]).then_apply(|n| Ok(n[0] + 1))
    });
}

#[test]
fn shared_stages() {
    check(LONG, |stage| {
        stage.shared().branch().then_apply(|n| Ok(n + 1))
    });
}

#[test]
fn async_callbacks_that_run_on_the_caller() {
    check(LONG, |stage| {
        stage.handle_async_on(DirectExecutor, |n| Ok(n? + 1))
    });
}

#[test]
fn async_callbacks_that_are_discarded() {
    let builder = poollab_ctl::Pool::builder().policy(Policy::Discard);
    let closed = std::sync::Arc::new(builder.build().unwrap());
    closed.shutdown();
    on_a_small_stack(|| {
        let (completer, first) = Stage::pending();
        let link = |stage: Stage<()>, _| stage.handle_async_on(closed.clone(), |_| Ok(()));
        let last = (0..LONG).fold(first, link);
        completer.complete(());
        assert_eq!(last.try_get(), Some(Err(Failure::Abandoned)));
    });
    assert_eq!(closed.stats().discarded, u64::from(LONG));
}

#[test]
fn callbacks_that_complete_the_next_stage_by_hand() {
    check(LONG, |stage| {
        let (completer, next) = Stage::pending();
        stage.then_apply(move |n| Ok(completer.complete(n + 1)));
        next
    });
}

#[test]
fn a_loop_written_as_recursion() {
    fn count_down(n: u32) -> Stage<&'static str> {
        match n {
            0 => Stage::completed("lift-off"),
            _ => Stage::completed(n - 1).then_compose(|n| Ok(count_down(n))),
        }
    }
    on_a_small_stack(|| assert_eq!(count_down(LONG).try_get(), Some(Ok("lift-off"))));
}

#[test]
fn a_deeply_nested_callback_can_wait_for_what_it_set_off() {
    fn nest(n: u32) -> Result<u32, Failure> {
        let deeper = |n| Ok(if n == 0 { 0 } else { nest(n - 1)? + 1 });
        Stage::completed(n).then_apply(deeper).join()
    }
    assert_eq!(nest(50), Ok(50));
}

#[test]
fn a_callback_far_down_a_chain_sees_its_own_completions_take_effect() {
    check(100, |stage| {
        stage.then_compose(|n| {
            let (completer, inner) = Stage::pending();
            let inner = inner.then_apply(|n: u32| Ok(n + 1));
            completer.complete(n);
            assert!(inner.is_done());
            Ok(inner)
        })
    });
}
