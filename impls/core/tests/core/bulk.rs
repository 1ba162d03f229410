use std::time::Duration;

use poollab_core::prelude::*;
use poollab_core::{DirectExecutor, HandleState, InvokeAnyError};

#[test]
fn invoke_any_submits_nothing_after_a_success() {
    let mut drawn = 0;
    let bodies = (0..)
        .inspect(|_| drawn += 1)
        .map(|n| move || if n == 2 { Ok(n) } else { Err(n) });
    assert_eq!(DirectExecutor.invoke_any(bodies).ok(), Some(2));
    assert_eq!(drawn, 3);
}

#[test]
fn invoke_any_reports_the_last_failure() {
    let failure = DirectExecutor.invoke_any((0..3).map(|n| move || Err::<(), _>(n)));
    assert!(matches!(failure, Err(InvokeAnyError::Failed(2))));
}

#[test]
fn bulk_calls_with_no_time_start_nothing() {
    let body = || Ok::<(), ()>(());
    let all = DirectExecutor
        .invoke_all_timeout([body; 2], Duration::ZERO)
        .unwrap();
    assert_eq!(
        Vec::from_iter(all.iter().map(|task| task.state())),
        [HandleState::Cancelled; 2]
    );
    let any = DirectExecutor.invoke_any_timeout([body], Duration::ZERO);
    assert!(matches!(any, Err(InvokeAnyError::TimedOut)));
}
