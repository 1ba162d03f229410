//! What the statistics and the bulk calls say of a pool that is full.

use std::sync::Arc;
use std::time::Duration;

use poollab::prelude::*;
use poollab::{InvokeAnyError, Policy};

use crate::{Rig, SECOND, takes};

/// Each executor under `policy`, with every worker busy for a minute and no room in its queue.
fn full(policy: Policy) -> impl Iterator<Item = Rig> {
    Rig::each(move |options| options.policy(policy.clone())).inspect(|rig| {
        for _ in 0..2 {
            rig.execute(takes(60 * SECOND)).unwrap();
            rig.pass(Duration::ZERO);
        }
        while rig.try_execute((|| ()).into()).is_ok() {}
    })
}

#[test]
fn a_task_that_makes_way_is_counted_as_discarded() {
    for rig in full(Policy::DiscardOldest) {
        (0..3).for_each(|_| _ = rig.execute(|| ()).unwrap());
        assert_eq!(rig.stats().discarded, 3);
    }
}

#[test]
fn invoke_any_that_runs_out_of_time_while_it_waits_for_room_has_timed_out() {
    for rig in full(Policy::BLOCK) {
        let pool = Arc::clone(&rig.pool);
        let call = move || pool.invoke_any_timeout([|| Ok::<_, ()>(1)], SECOND);
        let caller = rig.clock.spawn(call);
        rig.pass(SECOND);
        let outcome = caller.join().unwrap();
        assert!(
            matches!(outcome, Err(InvokeAnyError::TimedOut)),
            "{outcome:?}"
        );
    }
}
