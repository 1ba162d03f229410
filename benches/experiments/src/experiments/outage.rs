//! A downstream stalls under a steady load, and recovers. What does each pool do?

use std::ops::Range;
use std::time::Duration;

use poollab::prelude::*;
use poollab::{Capacity, Policy, presets};
use poollab_bench::measure::Footprint;
use poollab_results::{Difference, Estimate, Unit};

use super::{Design, Findings};
use crate::Lab;
use crate::chart::{chart, line, linear, log};
use crate::evidence::{bytes, compare, count, estimate, nanos, percent, time, versus};
use crate::load::{Arrivals, Downstream, Load, Log};
use crate::rig::{self, Ticks};

pub(super) const DESIGN: Design = Design {
    name: "outage",
    question: "What happens to a pool when its downstream stalls?",
    threads: 1000,
    mebibytes: 128,
    method: "20 workers get 1,400 tasks a second, at random, from one submitter. Each task holds \
             32 KiB and waits 10 ms. From 0.2 s to 0.5 s the downstream answers nothing. The \
             bounded queues hold 40. Latency counts from when a task was due, and a pool has \
             recovered when no later task takes over 50 ms. A run has 2,240 tasks in all, which \
             bounds the memory. The closed load is 80 callers that each wait for their answer.",
    measure,
};

const WORKERS: usize = 20;
const QUEUE: usize = 40;
const RATE: f64 = 1400.0;
const WAIT: Duration = Duration::from_millis(10);
const BODY: usize = 32 << 10;
const TOO_SLOW: Duration = Duration::from_millis(50);
const CALLERS: usize = 80;

#[derive(Clone, Copy)]
enum Shape {
    Unbounded,
    Cached,
    Bounded(fn() -> Policy),
}

const POOLS: [(&str, Shape); 7] = [
    ("unbounded queue", Shape::Unbounded),
    ("cached pool", Shape::Cached),
    ("Abort", Shape::Bounded(|| Policy::Abort)),
    ("Discard", Shape::Bounded(|| Policy::Discard)),
    ("DiscardOldest", Shape::Bounded(|| Policy::DiscardOldest)),
    ("CallerRuns", Shape::Bounded(|| Policy::CallerRuns)),
    ("Block", Shape::Bounded(|| Policy::BLOCK)),
];

/// One pool's way through the stall.
struct Round {
    log: Log,
    /// At each tick, the queue's length and the memory gained.
    watched: Vec<[f64; 2]>,
    threads: usize,
}

/// What the verdict needs to know of a pool.
#[derive(Clone, Copy)]
struct Harm {
    queue: Estimate,
    memory: Estimate,
    threads: Estimate,
    refused: Estimate,
    /// From the downstream's recovery to the pool's.
    recovery: Estimate,
    /// How far the submitter fell behind.
    lag: Estimate,
}

fn measure(lab: &mut Lab) -> Findings {
    let (length, stall) = (lab.length(1600), lab.length(200)..lab.length(500));
    let most_threads = lab.threads(DESIGN.threads);
    let ticks = Ticks {
        step: length / 40,
        count: 40,
    };
    let load = Load {
        body: BODY,
        ..Load::new(
            Duration::ZERO,
            Downstream::new(WAIT).slowing(stall.clone(), length),
        )
    };
    let build = |shape| {
        rig::started(match shape {
            Shape::Unbounded => presets::fixed(WORKERS, Capacity::Unbounded),
            Shape::Cached => presets::cached(most_threads),
            Shape::Bounded(policy) => presets::fixed(WORKERS, QUEUE).policy(policy()),
        })
    };

    let rounds = lab.trials(3, POOLS, |(_, shape), seed| {
        let (pool, arrivals) = (build(shape), Arrivals::random(RATE, length, seed));
        let before = Footprint::start();
        let probe = || [pool.stats().queued as f64, rig::gained(before.as_ref())[0]];
        let (log, watched) = ticks.watch(probe, || load.open(&pool, &arrivals));
        let threads = pool.stats().largest;
        Round {
            log,
            watched,
            threads,
        }
    });
    let [closed] = lab.trials(3, [Shape::Bounded(|| Policy::CallerRuns)], |shape, _| {
        let load = load.clone().until(stall.end + lab.length(300));
        recovery(&load.closed(&build(shape), CALLERS), &stall)
    });

    let over_time = |title, y, read: &dyn Fn(&Round, usize) -> f64| {
        let lines = POOLS.iter().zip(&rounds);
        let lines = lines.map(|((name, _), rounds)| line(name, ticks.curve(rounds, read)));
        chart(title, (linear("time", Unit::Nanoseconds), y), lines)
    };
    let slowest = |round: &Round, tick: usize| {
        let from = ticks.step * tick as u32;
        round.log.due_in(from..from + ticks.step).latency(0.99)
    };
    let harm = rounds.each_ref().map(|rounds| harm(rounds, &stall));
    Findings {
        verdict: verdict(harm, estimate(closed), nanos(stall.end - stall.start)),
        charts: vec![
            over_time(
                "The queue, through a stall",
                linear("tasks queued", Unit::Count),
                &|round, tick| round.watched[tick][0],
            ),
            over_time(
                "The process's memory, through a stall",
                linear("memory gained", Unit::Bytes),
                &|round, tick| round.watched[tick][1],
            ),
            over_time(
                "Latency of the tasks that ran, by when they were due",
                log("p99 latency", Unit::Nanoseconds),
                &slowest,
            ),
        ],
    }
}

fn recovery(log: &Log, stall: &Range<Duration>) -> f64 {
    let last_slow = log.last_slower_than(TOO_SLOW).unwrap_or_default();
    nanos(last_slow.saturating_sub(stall.end))
}

fn harm(rounds: &[Round], stall: &Range<Duration>) -> Harm {
    let of = |read: &dyn Fn(&Round) -> f64| estimate(rounds.iter().map(read));
    let peak = |k: usize| of(&|r| r.watched.iter().map(|w| w[k]).fold(f64::NAN, f64::max));
    Harm {
        queue: peak(0),
        memory: peak(1),
        threads: of(&|round| round.threads as f64),
        refused: of(&|round| round.log.percent_refused()),
        recovery: of(&|round| recovery(&round.log, stall)),
        lag: of(&|round| round.log.longest_lag()),
    }
}

fn verdict(harm: [Harm; POOLS.len()], closed_recovery: Estimate, stall: f64) -> Vec<String> {
    let [
        unbounded,
        cached,
        abort,
        discard,
        oldest,
        caller_runs,
        block,
    ] = harm;
    let recovers = |recovery: Estimate| match compare(recovery, Estimate::exact(nanos(WAIT))) {
        Difference::Below => "recovers with the downstream".into(),
        _ => format!("recovers {} after the downstream", time(recovery)),
    };
    vec![
        format!(
            "In a stall of {}, the unbounded queue grows to {} tasks and {}, and the pool {}.",
            Unit::Nanoseconds.format(stall),
            count(unbounded.queue),
            bytes(unbounded.memory),
            recovers(unbounded.recovery)
        ),
        format!(
            "The cached pool grows to {} threads instead, and its memory is {} the queue's.",
            count(cached.threads),
            versus(cached.memory, unbounded.memory)
        ),
        format!(
            "With a bound, Abort refuses {} of the run's tasks, holds {} and {}.",
            percent(abort.refused),
            bytes(abort.memory),
            recovers(abort.recovery)
        ),
        format!(
            "Discard drops {}, and DiscardOldest {}.",
            percent(discard.refused),
            percent(oldest.refused)
        ),
        format!(
            "CallerRuns puts the submitter, and any other work that it has, {} behind, and {}.",
            time(caller_runs.lag),
            recovers(caller_runs.recovery)
        ),
        format!(
            "Block puts it {} behind, and {}.",
            time(block.lag),
            recovers(block.recovery)
        ),
        format!(
            "Under a closed load, CallerRuns {}.",
            recovers(closed_recovery)
        ),
    ]
}

#[cfg(test)]
mod tests {
    use super::*;

    fn recovering_in(millis: f64) -> Harm {
        let one = Estimate::exact(1.0);
        Harm {
            queue: one,
            memory: one,
            threads: one,
            refused: one,
            recovery: Estimate::exact(millis * 1e6),
            lag: one,
        }
    }

    #[test]
    fn each_pool_is_said_to_recover_when_its_own_figures_do() {
        let harm = [0.0, 1.0, 700.0, 1.0, 1.0, 20.0, 2.0].map(recovering_in);
        let verdict = verdict(harm, Estimate::exact(9e7), 3e8);
        assert!(verdict[0].ends_with("recovers with the downstream."));
        assert!(verdict[2].ends_with("recovers 700 ms after the downstream."));
        assert!(verdict[4].ends_with("recovers 20 ms after the downstream."));
        assert!(verdict[5].ends_with("recovers with the downstream."));
        assert!(verdict[6].ends_with("recovers 90 ms after the downstream."));
    }
}
