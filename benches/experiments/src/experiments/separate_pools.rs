//! Fast and slow work: on one pool, or on a pool each.

use std::thread;
use std::time::Duration;

use poollab::Executor;
use poollab_results::{Difference, Estimate, Unit};

use super::{Design, Findings};
use crate::Lab;
use crate::chart::{chart, line, log};
use crate::evidence::{compare, time, versus};
use crate::load::{Arrivals, Load};
use crate::rig;

pub(super) const DESIGN: Design = Design {
    name: "separate-pools",
    question: "Should fast and slow work share a pool?",
    threads: WORKERS,
    mebibytes: 32,
    method: "Fast tasks wait 2 ms, and slow ones 1, 10 or 100 times as long. Each kind arrives at \
             random, at the rate that keeps three workers busy. They share a `ctl` pool of eight, \
             or have four each. Both arrangements get the same arrivals, which differ from round \
             to round.",
    measure,
};

const WORKERS: usize = 8;
const BUSY: f64 = 3.0;
const FAST: Duration = Duration::from_millis(2);
const SLOWER: [u32; 3] = [1, 10, 100];

fn measure(lab: &mut Lab) -> Findings {
    let p99s = lab.sweep(SLOWER, |slower, seed| {
        let length = lab.length((12 * u64::from(slower)).max(300));
        let slow = (FAST * slower).min(length);
        let [one, own, other] = [WORKERS, WORKERS / 2, WORKERS / 2].map(rig::fixed);
        let [shared_fast, shared_slow] = side_by_side([(&one, FAST), (&one, slow)], length, seed);
        let [own_fast, own_slow] = side_by_side([(&own, FAST), (&other, slow)], length, seed);
        [shared_fast, own_fast, shared_slow, own_slow]
    });
    let names = [
        "fast, one pool",
        "fast, own pool",
        "slow, one pool",
        "slow, own pool",
    ];
    let lines = (0..).zip(names).map(|(k, name)| {
        line(
            name,
            SLOWER.map(f64::from).into_iter().zip(p99s.map(|p| p[k])),
        )
    });
    Findings {
        verdict: (SLOWER.into_iter().zip(p99s).map(verdict)).collect(),
        charts: vec![chart(
            "One pool against two",
            (
                log("a slow task's time, against a fast one's", Unit::Ratio),
                log("p99 latency", Unit::Nanoseconds),
            ),
            lines,
        )],
    }
}

/// Sends two kinds of task at once, each to its pool, and gives each kind's p99.
fn side_by_side(kinds: [(&dyn Executor, Duration); 2], length: Duration, seed: u64) -> [f64; 2] {
    thread::scope(|scope| {
        let submitters = [0, 1].map(|kind| {
            let (pool, wait) = kinds[kind];
            let rate = BUSY / wait.as_secs_f64();
            let arrivals = Arrivals::random(rate, length, 2 * seed + kind as u64);
            scope.spawn(move || Load::waiting(wait).open(pool, &arrivals).latency(0.99))
        });
        submitters.map(|submitter| submitter.join().expect("a load does not panic"))
    })
}

fn verdict((slower, p99s): (u32, [Estimate; 4])) -> String {
    let [shared_fast, own_fast, shared_slow, own_slow] = p99s;
    let effect = match compare(own_fast, shared_fast) {
        Difference::Below => "helps",
        Difference::Above => "hurts",
        Difference::Level | Difference::Unclear => "does not clearly help",
    };
    format!(
        "At 1:{slower}, splitting the pool {effect} the fast tasks: their p99 goes from {} to {}, \
         and the slow tasks' is {} what it was.",
        time(shared_fast),
        time(own_fast),
        versus(own_slow, shared_slow)
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::evidence::about;

    #[test]
    fn the_verdict_follows_the_fast_tasks() {
        let verdict = |shared, own| verdict((10, [shared, own, 50.0, 100.0].map(about)));
        assert!(verdict(90.0, 9.0).contains("pool helps the fast"));
        assert!(verdict(9.0, 90.0).contains("pool hurts the fast"));
        assert!(verdict(9.0, 9.1).contains("does not clearly help"));
        assert!(verdict(9.0, 9.0).contains("slow tasks' is 2×"));
    }
}
