//! How many threads: for work that computes, and for work that also waits.

use std::cell::RefCell;
use std::hint::black_box;
use std::sync::Barrier;
use std::time::Duration;
use std::{array, thread};

use poollab_bench::measure::Work;
use poollab_results::{Chart, Difference, Estimate, Unit};

use super::{Design, Findings};
use crate::Lab;
use crate::chart::{chart, dots, formula, line, linear, log, rows};
use crate::evidence::{UNAVAILABLE, compare, count, estimate, ratio, show, versus};
use crate::load::{Arrivals, Downstream, Load};
use crate::rig;
use crate::sizing::goetz;

pub(super) const DESIGN: Design = Design {
    name: "thread-count",
    question: "How many threads should a pool have?",
    threads: 2000,
    mebibytes: 256,
    method: "A fixed `ctl` pool works through a backlog. N is the number of cores. Tasks compute \
             for 1 ms. Those that stall then sleep for 0.1 ms, as if on a page fault, and those \
             with a working set walk 512 KiB of their thread's own, 100 times, instead. In the sweeps, tasks \
             wait for a multiple of their compute time. The knee is where the line through the \
             smallest pool's throughput meets the best throughput.",
    measure,
};

const COMPUTE: Duration = Duration::from_millis(1);
const WORKING_SET: usize = 512 << 10;
/// This many working sets are half of the budget.
const MOST_WORKING_SETS: usize = 256;

/// A task, given a millisecond of arithmetic.
type Body = fn(Work);

const CPU_POOLS: [&str; 5] = ["N", "N+1", "2N", "4N", "32N"];
const CPU_TASKS: [(&str, Body); 3] = [
    ("arithmetic", Work::run),
    ("with stalls", stall),
    ("with a working set", walk),
];

/// Each sweep's wait over compute, and the downstream's connections for each core.
const SWEEPS: [(u32, Option<usize>); 5] =
    [(0, None), (1, None), (5, None), (19, None), (19, Some(5))];
/// Threads for each core.
const THREADS: [f64; 8] = [0.5, 1.0, 2.0, 4.0, 6.0, 10.0, 20.0, 40.0];

struct Sweep {
    name: String,
    /// The threads that Goetz's formula gives for all of the cores.
    goetz: f64,
    /// Threads, and tasks a second.
    points: [(f64, Estimate); THREADS.len()],
    knee: Estimate,
}

fn measure(lab: &mut Lab) -> Findings {
    let n = lab.cores;
    let pools = [
        n,
        n + 1,
        2 * n,
        4 * n,
        (32 * n).min(MOST_WORKING_SETS.max(4 * n)),
    ];
    let pools = pools.map(|threads| lab.threads(threads));
    if pools[4] < 32 * n {
        lab.note(format!("The pool of 32N had {} threads.", pools[4]));
    }
    let cpu = CPU_TASKS.map(|(_, task)| {
        let rates = lab.sweep(pools, |threads, _| [cpu_rate(lab, threads, task)]);
        rates.map(|[rate]| rate)
    });
    let sweeps = SWEEPS.map(|(waits, connections)| sweep(lab, waits, connections));

    let [_, uncapped @ .., capped] = &sweeps;
    let [.., remote] = uncapped;
    let mut verdict = vec![format!("N is {n} here.")];
    verdict.extend((CPU_TASKS.iter().zip(cpu)).map(|((name, _), rates)| beyond_n(name, rates)));
    verdict.extend(uncapped.iter().map(|sweep| {
        let Sweep { name, goetz, .. } = sweep;
        let knee = count(sweep.knee);
        format!("At {name}, the knee is at {knee} threads, and Goetz's formula gives {goetz}.")
    }));
    let [_, _, (_, at_2n), .., (_, at_20n), (_, at_40n)] = remote.points;
    verdict.push(format!(
        "There, the throughput of 2N threads is {} that of 20N, and the throughput of 40N is {} it.",
        versus(at_2n, at_20n),
        versus(at_40n, at_20n),
    ));
    verdict.push(format!(
        "With {}, of which the formula knows nothing, the knee is at {}.",
        capped.name,
        count(capped.knee)
    ));

    let relative = |((name, _), rates): (&(&str, _), [Estimate; 5])| {
        dots(
            name,
            rates.map(|rate| ratio(rate, Estimate::exact(rates[0].value))),
        )
    };
    let charts = vec![
        chart(
            "Work that computes",
            (
                rows(CPU_POOLS.map(|pool| format!("{pool} threads"))),
                linear("throughput, against N threads", Unit::Ratio),
            ),
            CPU_TASKS.iter().zip(cpu).map(relative),
        ),
        sweep_chart(&sweeps, n),
    ];
    Findings { charts, verdict }
}

fn stall(work: Work) {
    work.run();
    thread::sleep(COMPUTE / 10);
}

fn walk(_: Work) {
    thread_local! {
        static OWN: RefCell<Vec<u8>> = RefCell::new(vec![1; WORKING_SET]);
    }
    OWN.with_borrow_mut(|bytes| {
        for _ in 0..100 {
            let cache_lines = black_box(&mut *bytes).iter_mut().step_by(64);
            cache_lines.for_each(|byte| *byte = byte.wrapping_add(1));
        }
    });
}

fn cpu_rate(lab: &Lab, threads: usize, task: Body) -> f64 {
    let (pool, work) = (rig::fixed(threads), Work::lasting(COMPUTE));
    // Every worker runs one task first, so that none is timed as it makes its working set.
    let everyone = Barrier::new(threads);
    rig::batch(&pool, threads, move |_| {
        everyone.wait();
        task(Work::lasting(Duration::ZERO));
    });
    let tasks = lab.count(100 * lab.cores);
    1e9 * tasks as f64 / rig::batch(&pool, tasks, move |_| task(work))
}

fn sweep(lab: &mut Lab, waits: u32, connections: Option<usize>) -> Sweep {
    let cores = lab.cores;
    let connections = connections.map(|each| each * cores);
    let threads = THREADS.map(|each| lab.threads((each * cores as f64).ceil() as usize));
    let downstream = Downstream::new(COMPUTE * waits).with_connections(connections);
    let length = lab.length(200);
    let load = Load::new(COMPUTE, downstream).until(length);
    let backlog = Arrivals::at_once(2 * cores * length.as_millis() as usize);
    let rounds = lab.trials(3, threads, |threads, _| {
        let at_once = threads.min(connections.unwrap_or(threads));
        load.open(&rig::fixed(threads), &backlog)
            .steady_rate(at_once)
    });

    let rates = rounds.map(estimate);
    let points = array::from_fn(|i| (threads[i] as f64, rates[i]));
    Sweep {
        name: match connections {
            None => format!("wait ÷ compute = {waits}"),
            Some(connections) => format!("{connections} connections"),
        },
        goetz: goetz(cores, 1.0, COMPUTE, COMPUTE * waits),
        knee: knee(&points),
        points,
    }
}

/// The threads that would reach the best throughput, if each did as much as in the smallest pool.
fn knee(points: &[(f64, Estimate)]) -> Estimate {
    let rates = points.iter().map(|&(_, rate)| rate);
    let best =
        (rates.filter(|rate| rate.value.is_finite())).max_by(|a, b| a.value.total_cmp(&b.value));
    let (threads, rate) = points[0];
    let each = ratio(rate, Estimate::exact(threads));
    ratio(best.unwrap_or(Estimate::exact(UNAVAILABLE)), each)
}

/// Which pools clearly differ from that of N threads.
fn beyond_n(tasks: &str, rates: [Estimate; 5]) -> String {
    let others = CPU_POOLS.iter().zip(rates).skip(1);
    let clear = others.filter_map(|(pool, rate)| {
        let verb = match compare(rate, rates[0]) {
            Difference::Above => "gains",
            Difference::Below => "loses",
            Difference::Level | Difference::Unclear => return None,
        };
        let times = show(Unit::Ratio, ratio(rate, rates[0]));
        Some(format!("{pool} {verb}, at {times}"))
    });
    match clear.collect::<Vec<_>>().join("; ") {
        none if none.is_empty() => {
            format!("Computing ({tasks}), no larger pool clearly differs from N.")
        }
        some => format!("Computing ({tasks}), against N: {some}."),
    }
}

fn sweep_chart(sweeps: &[Sweep; 5], cores: usize) -> Chart {
    let top = cores as f64 / COMPUTE.as_secs_f64();
    let measured = sweeps.iter().map(|sweep| line(&sweep.name, sweep.points));
    let [_, uncapped @ .., _] = sweeps;
    let predicted = uncapped.iter().map(|Sweep { goetz, points, .. }| {
        let [(fewest, _), .., (most, _)] = *points;
        let corners = [fewest, goetz.min(most), most];
        let rate = |threads: f64| (threads, top * (threads / goetz).min(1.0));
        formula(&format!("Goetz: {goetz} threads"), corners.map(rate))
    });
    chart(
        "Work that waits",
        (
            log("threads", Unit::Count),
            log("throughput", Unit::PerSecond),
        ),
        measured.chain(predicted),
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::evidence::about;

    #[test]
    fn the_knee_is_found_between_the_sizes_that_were_tried() {
        let points = [(2.0, 100.0), (16.0, 800.0), (64.0, 2000.0), (128.0, 1900.0)];
        let knee = knee(&points.map(|(threads, rate)| (threads, about(rate))));
        assert_eq!(knee.value, 40.0);
        assert!(knee.low < 39.0 && knee.high > 41.0, "{knee:?}");
    }

    #[test]
    fn only_pools_that_clearly_differ_are_named() {
        let verdict = |rates: [f64; 5]| beyond_n("x", rates.map(Estimate::exact));
        assert_eq!(
            verdict([100.0, 120.0, 101.0, 99.0, 50.0]),
            "Computing (x), against N: N+1 gains, at 1.2×; 32N loses, at 0.5×."
        );
        assert!(verdict([100.0, 102.0, 101.0, 99.0, 98.0]).contains("no larger pool"));
    }
}
