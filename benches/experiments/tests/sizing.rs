//! What `Sizing` finds, on loads whose answers can be worked out by hand. Nothing here is timed.

use std::time::Duration;

use poollab_experiments::sizing::Cause::{self, *};
use poollab_experiments::sizing::{Demand, Finding, Reject, Settings, Sizing};

const MS: fn(u64) -> Duration = Duration::from_millis;

/// It keeps 20 workers and one core of eight busy.
fn demand(change: impl FnOnce(&mut Demand)) -> Demand {
    let mut demand = Demand::new(MS(5), MS(95), 200.0);
    (demand.cores, demand.latency) = (8, Some(MS(250)));
    change(&mut demand);
    demand
}

fn causes(findings: &[Finding]) -> Vec<Cause> {
    findings.iter().map(|finding| finding.cause).collect()
}

fn obstacles(change: impl FnOnce(&mut Demand)) -> Vec<Cause> {
    let sizing = Sizing::new(demand(change), None).unwrap();
    assert_eq!(sizing.is_met(), sizing.obstacles.is_empty());
    causes(&sizing.obstacles)
}

fn pool(core: usize, max: usize, queue: Option<usize>) -> Settings {
    let reject = Reject::Abort;
    Settings {
        core,
        max,
        queue,
        reject,
    }
}

fn faults(today: Settings, change: impl FnOnce(&mut Demand)) -> Vec<Cause> {
    causes(&Sizing::new(demand(change), Some(today)).unwrap().findings)
}

#[test]
fn what_no_pool_can_do_is_named() {
    assert_eq!(obstacles(|_| ()), []);
    assert_eq!(obstacles(|d| d.rate = 1600.0), [BeyondCores]);
    assert_eq!(obstacles(|d| d.connections = Some(18)), [BeyondConnections]);
    assert_eq!(obstacles(|d| d.latency = Some(MS(99))), [TaskTooLong]);
    assert_eq!(obstacles(|d| d.burst = 1000), [Burst]);
    assert_eq!(
        obstacles(|d| (d.connections, d.latency) = (Some(20), Some(MS(110)))),
        [NoHeadroom]
    );
    assert_eq!(
        obstacles(|d| (d.wait, d.latency, d.rate) = (MS(3_000_000), None, 30.0)),
        [BeyondThreads]
    );
}

#[test]
fn what_is_wrong_with_a_pool_is_named() {
    let steady = |today| faults(today, |_| ());
    assert_eq!(steady(pool(16, 16, Some(20))), [TooFewThreads]);
    assert_eq!(steady(pool(16, 16, None)), [TooFewThreads, QueueTooLong]);
    assert_eq!(steady(pool(10, 200, None)), [GrowsTooLate, QueueTooLong]);
    assert_eq!(steady(pool(10, 200, Some(200))), [GrowsTooLate]);
    assert_eq!(steady(pool(10, 200, Some(5))), []);
    assert_eq!(steady(pool(22, 22, Some(0))), [NoHeadroom]);
    assert_eq!(steady(pool(40, 40, Some(10_000))), [QueueTooLong]);
    assert_eq!(faults(pool(40, 40, Some(20)), |d| d.burst = 50), [Burst]);
    assert_eq!(
        faults(pool(99, 99, Some(9)), |d| d.connections = Some(40)),
        [HiddenQueue]
    );
}

#[test]
fn a_policy_that_hides_overload_is_named() {
    let with = |reject| {
        faults(
            Settings {
                reject,
                ..pool(40, 40, Some(20))
            },
            |_| (),
        )
    };
    assert_eq!(with(Reject::CallerRuns), [SubmitterHeld]);
    assert_eq!(with(Reject::DiscardOldest), [SilentLoss]);
}

#[test]
fn the_advised_pool_has_no_faults() {
    let changes: [fn(&mut Demand); 4] = [
        |_| (),
        |d| d.burst = 60,
        |d| d.connections = Some(30),
        |d| d.wait = Duration::ZERO,
    ];
    for change in changes {
        let advised = Sizing::new(demand(change), None).unwrap().advice.pool;
        assert_eq!(
            (obstacles(change), faults(advised, change)),
            (vec![], vec![]),
            "{advised}"
        );
    }
}

#[test]
fn the_ends_of_every_range_give_a_valid_pool() {
    let (least, hour) = (Duration::from_nanos(1), MS(3_600_000));
    let most = pool(usize::MAX, usize::MAX, Some(usize::MAX));
    for (compute, wait, rate) in [
        (least, hour, 1e7),
        (hour, hour, 1e7),
        (hour, least, 2e-5),
        (least, Duration::ZERO, 2e-5),
    ] {
        for (cores, utilisation, connections) in [(1, 0.01, 1), (4096, 1.0, usize::MAX)] {
            let (connections, burst) = (Some(connections), 100);
            let extreme = Demand {
                cores,
                utilisation,
                connections,
                burst,
                ..Demand::new(compute, wait, rate)
            };
            let pool = Sizing::new(extreme, Some(most)).unwrap().advice.pool;
            assert!(
                1 <= pool.core && pool.core <= pool.max && pool.max <= 12_000,
                "{extreme:?}"
            );
        }
    }
}
