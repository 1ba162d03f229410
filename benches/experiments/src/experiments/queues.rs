//! Which queue, how long a queue, and what a pool with none does after a burst.

use std::thread;
use std::time::Duration;

use poollab::ctl::{self, Fairness, Queue};
use poollab::prelude::*;
use poollab::{Capacity, DEFAULT_QUEUE_CAPACITY, Growth, Policy, presets};
use poollab_bench::measure::Footprint;
use poollab_results::{Estimate, Unit};

use super::{Design, Findings};
use crate::Lab;
use crate::chart::{chart, dots, line, linear, log, rows};
use crate::evidence::{UNAVAILABLE, count, estimate, lowest, percent, time, versus};
use crate::load::{Arrivals, Load};
use crate::rig::{self, ACCEPTED, Ticks};

pub(super) const DESIGN: Design = Design {
    name: "queues",
    question: "Which queue, and should a pool queue before it grows?",
    threads: 200,
    mebibytes: 64,
    method: "All the pools are `ctl`. Each queue gets a flood of empty tasks, a light load of \
             2,000 a second, and a backlog. Then a pool of core 12 and max 100 gets 800 tasks a \
             second that wait 10 ms, and a burst of 200. Last, a cached pool with a keep-alive of \
             0.3 s gets a burst of 100 such tasks, and after it nothing, or 200 a second.",
    measure,
};

const WAIT: Duration = Duration::from_millis(10);

type NewQueue = fn() -> Queue;

const QUEUES: [(&str, NewQueue); 4] = [
    ("ring", Queue::default),
    ("array", || Queue::Array(DEFAULT_QUEUE_CAPACITY)),
    ("linked", || Queue::Linked(Capacity::default())),
    ("hand-off", || Queue::HandOff(Fairness::Unfair)),
];

/// The second is the rate times a task's time, which is often advised.
const CAPACITIES: [usize; 5] = [0, 8, 64, 128, 512];

/// The tasks a second that follow the burst, and the order in which idle workers get them.
const LULLS: [(&str, f64, Fairness); 3] = [
    ("silence", 0.0, Fairness::Unfair),
    ("a trickle", 200.0, Fairness::Unfair),
    ("a trickle, fair hand-off", 200.0, Fairness::Fair),
];

fn measure(lab: &mut Lab) -> Findings {
    let parts = [kinds(lab), bursts(lab), lulls(lab)];
    let (charts, verdict): (Vec<_>, Vec<_>) =
        parts.map(|p| (p.charts, p.verdict)).into_iter().unzip();
    Findings {
        charts: charts.concat(),
        verdict: verdict.concat(),
    }
}

fn kinds(lab: &Lab) -> Findings {
    let workers = lab.cores.min(DESIGN.threads);
    let figures = lab.sweep(QUEUES, |(_, queue), seed| {
        let builder = || presets::fixed(workers, 0).queue(queue());
        let pool = || rig::started(builder().policy(Policy::BLOCK));
        // A hand-off wakes a thread for each task, so it gets fewer, and it holds no backlog.
        let (tasks, memory) = match queue() {
            Queue::HandOff(_) => (lab.count(4_000), UNAVAILABLE),
            _ => (lab.count(200_000), backlog(builder(), workers)),
        };
        let light = Arrivals::random(2000.0, lab.length(100), seed);
        let latency = Load::waiting(Duration::ZERO)
            .open(&pool(), &light)
            .median_from_sending();
        [
            flood(pool(), 1, tasks),
            flood(pool(), 4, tasks),
            latency,
            memory,
        ]
    });
    let names = QUEUES.map(|(name, _)| name);
    let [one, four, latency, memory] = [0, 1, 2, 3].map(|k| figures.map(|queue| queue[k]));
    let best = |figures: [Estimate; 4]| lowest(names.into_iter().zip(figures));
    Findings {
        verdict: vec![format!(
            "The fastest queue in a flood is {} with one submitter, and {} with four. Under a \
             light load the lowest latency is with {}, and a backlog takes least memory in {}.",
            best(one),
            best(four),
            best(latency),
            best(memory)
        )],
        charts: vec![
            chart(
                "Each queue's time for a task",
                (rows(names), log("time", Unit::Nanoseconds)),
                [
                    dots("flood, 1 submitter", one),
                    dots("flood, 4 submitters", four),
                    dots("median latency, light load", latency),
                ],
            ),
            chart(
                "Each queue's memory for a waiting task",
                (
                    rows(names[..3].iter().copied()),
                    linear("memory", Unit::Bytes),
                ),
                [dots("ctl", memory)],
            ),
        ],
    }
}

/// The time for each task, until the pool has closed.
fn flood(pool: ctl::Pool, submitters: usize, tasks: usize) -> f64 {
    let each = tasks / submitters;
    let submit = || (0..each).for_each(|_| _ = pool.execute(|| ()).expect(ACCEPTED));
    let total = rig::timed(|| {
        thread::scope(|scope| (0..submitters).for_each(|_| _ = scope.spawn(submit)));
        pool.close();
    });
    total / (each * submitters) as f64
}

/// The bytes for each task of a full queue.
fn backlog(builder: ctl::Builder, workers: usize) -> f64 {
    let pool = rig::started(builder);
    rig::while_held(&pool, workers, || {
        let before = Footprint::start();
        let queued = (0..).take_while(|_| pool.execute(|| ()).is_ok()).count();
        rig::gained(before.as_ref())[0] / queued as f64
    })
}

fn bursts(lab: &mut Lab) -> Findings {
    let max = lab.threads(100);
    let [queue_first, threads_first] = [Growth::QueueFirst, Growth::ThreadsFirst].map(|growth| {
        lab.sweep(CAPACITIES, |capacity, seed| {
            let sizes = presets::fixed(max.min(12), capacity).max(max);
            let pool = rig::started(sizes.growth(growth));
            let arrivals = Arrivals::random(800.0, lab.length(150), seed);
            let arrivals = arrivals.with_burst(lab.count(200), lab.length(30));
            let log = Load::waiting(WAIT).open(&pool, &arrivals);
            let threads = pool.stats().largest as f64;
            [log.latency(0.99), log.percent_refused(), threads]
        })
    });
    let by_capacity = |title, y, k: usize| {
        let names = CAPACITIES.map(|capacity| format!("a queue of {capacity}"));
        let series = [
            ("queue first", queue_first),
            ("threads first", threads_first),
        ];
        let series = series.map(|(name, figures)| dots(name, figures.map(|f| f[k])));
        chart(title, (rows(names), y), series)
    };
    Findings {
        verdict: burst_verdict(queue_first, threads_first),
        charts: vec![
            by_capacity(
                "Latency in a burst",
                linear("p99 latency", Unit::Nanoseconds),
                0,
            ),
            by_capacity(
                "Rejections in a burst",
                linear("tasks refused", Unit::Percent),
                1,
            ),
        ],
    }
}

/// Each row has the p99, the share refused and the most threads, for one of the capacities.
fn burst_verdict(
    queue_first: [[Estimate; 3]; 5],
    threads_first: [[Estimate; 3]; 5],
) -> Vec<String> {
    let [_, [_, advised, _], .., [queued_p99, _, few]] = queue_first;
    let [.., [grown_p99, _, many]] = threads_first;
    let mut tried = CAPACITIES.iter().zip(queue_first);
    let enough = match tried.find(|(_, [_, refused, _])| refused.high == 0.0) {
        Some((capacity, _)) => format!("the shortest tried that refuses none holds {capacity}"),
        None => "every queue tried refuses some".into(),
    };
    vec![
        format!(
            "In a burst, a queue of rate × task time refuses {} of the tasks, and {enough}.",
            percent(advised)
        ),
        format!(
            "With the longest queue, queueing first uses {} threads where growing first uses {}, \
             and its p99 of {} is {} the other's.",
            count(few),
            count(many),
            time(queued_p99),
            versus(queued_p99, grown_p99)
        ),
    ]
}

fn lulls(lab: &mut Lab) -> Findings {
    let max = lab.threads(DESIGN.threads);
    let length = lab.length(800);
    let ticks = Ticks {
        step: length / 40,
        count: 40,
    };
    let rounds = lab.trials(3, LULLS, |(_, rate, fairness), seed| {
        let cached = presets::cached(max).queue(Queue::HandOff(fairness));
        let pool = rig::started(cached.keep_alive(lab.length(300)));
        let arrivals = Arrivals::random(rate, length, seed);
        let arrivals = arrivals.with_burst(lab.count(100), lab.length(50));
        let send = || Load::waiting(WAIT).open(&pool, &arrivals);
        ticks.watch(|| pool.stats().pool_size as f64, send).1
    });
    let left = |rounds: &Vec<Vec<f64>>| estimate(rounds.iter().filter_map(|r| r.last().copied()));
    let [silence, trickle, fair] = rounds.each_ref().map(left).map(count);
    let lines = LULLS.iter().zip(&rounds);
    Findings {
        verdict: vec![format!(
            "Two keep-alives after a burst, a cached pool has {silence} threads if nothing \
             follows. With a trickle that keeps two busy it has {trickle}, or {fair} if its \
             hand-off is fair."
        )],
        charts: vec![chart(
            "A cached pool, through a burst and a lull",
            (
                linear("time", Unit::Nanoseconds),
                linear("threads", Unit::Count),
            ),
            lines.map(|((name, ..), rounds)| line(name, ticks.curve(rounds, |r, tick| r[tick]))),
        )],
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_queue_is_long_enough_only_if_its_upper_quartile_refuses_nothing() {
        let verdict = |refused: [[f64; 3]; 5]| {
            let one = Estimate::exact(1.0);
            let figures = refused.map(|rounds| [one, estimate(rounds), one]);
            burst_verdict(figures, figures).remove(0)
        };
        let (some, once, none) = ([9.0; 3], [0.0, 0.0, 4.0], [0.0; 3]);
        assert!(verdict([some, some, once, none, none]).ends_with("holds 128."));
        assert!(verdict([some; 5]).ends_with("refuses some."));
    }
}
