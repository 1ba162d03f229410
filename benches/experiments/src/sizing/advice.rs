//! The arithmetic: from a load to core, max and a queue.

use std::time::Duration;

use poollab::{DEFAULT_QUEUE_CAPACITY, DEFAULT_THREAD_LIMIT};
use serde::Serialize;

use super::{Demand, Reject, Settings, as_millis, number, round_up, time};

/// A pool for a load.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Advice {
    /// Its settings.
    #[serde(rename = "advised")]
    pub pool: Settings,
    /// The p99 that it is sized for.
    #[serde(rename = "latency_ms", serialize_with = "as_millis")]
    pub latency: Duration,
    /// What Goetz's formula gives, before any other limit.
    pub goetz_threads: usize,
    /// How the settings were found.
    pub arithmetic: Vec<Step>,
    /// The call that builds it in Rust.
    pub rust: String,
    /// The same in Java.
    pub java: String,
}

/// One line of the arithmetic.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Step {
    /// What it finds.
    pub name: &'static str,
    /// The sum, with its numbers.
    pub sum: String,
    /// What the sum means.
    pub why: &'static str,
}

// ANCHOR: sizes
/// Goetz's formula: the threads that keep so much of the cores computing.
pub(crate) fn goetz(cores: usize, utilisation: f64, compute: Duration, wait: Duration) -> f64 {
    cores as f64 * utilisation * (1.0 + wait.div_duration_f64(compute))
}

/// Enough workers that nearly every task finds one idle. Under random arrivals, the number that
/// are busy has a standard deviation of the square root of its mean.
pub(super) fn with_headroom(busy: f64) -> usize {
    round_up(busy + 3.0 * busy.sqrt())
}

pub(super) fn settings(demand: &Demand) -> Settings {
    let wanted = with_headroom(demand.busy());
    let fed = |share| round_up(goetz(demand.cores, share, demand.compute, demand.wait));
    // A load that needs more of the cores than it was offered gets them, as far as they go.
    let by_cores = wanted.clamp(fed(demand.utilisation), fed(1.0));
    let by_connections = demand.threads_for_connections().unwrap_or(usize::MAX);
    let max = by_cores.min(by_connections).min(DEFAULT_THREAD_LIMIT);

    // Workers above core start only once the queue is full, which is late for a burst.
    let core = (wanted + demand.burst).min(max);

    let slack = demand.latency_for(max).saturating_sub(demand.task());
    let in_time = (slack.as_secs_f64() * demand.top_rate(core)).round() as usize;
    Settings {
        core,
        max,
        queue: Some(in_time.min(DEFAULT_QUEUE_CAPACITY + demand.burst)),
        reject: Reject::Abort,
    }
}
// ANCHOR_END: sizes

pub(super) fn advise(demand: &Demand) -> Advice {
    let pool @ Settings { core, max, .. } = settings(demand);
    let queue = pool.queue.expect("the advised queue has a bound");
    let goetz_threads = round_up(goetz(
        demand.cores,
        demand.utilisation,
        demand.compute,
        demand.wait,
    ));
    let java_queue = match queue {
        0 => "new SynchronousQueue<>()".into(),
        _ => format!("new ArrayBlockingQueue<>({queue})"),
    };
    Advice {
        pool,
        latency: demand.latency_for(max),
        goetz_threads,
        arithmetic: arithmetic(demand, pool, queue, goetz_threads),
        rust: format!(
            "poollab::ctl::Pool::builder().core({core}).max({max}).queue_capacity({queue})\n    \
             .policy(poollab::Policy::Abort).build()?"
        ),
        java: format!(
            "new ThreadPoolExecutor({core}, {max}, 60, TimeUnit.SECONDS,\n    \
             {java_queue}, new ThreadPoolExecutor.AbortPolicy())"
        ),
    }
}

/// [`settings`], in words.
fn arithmetic(demand: &Demand, pool: Settings, queue: usize, fed: usize) -> Vec<Step> {
    let Demand {
        cores,
        utilisation,
        burst,
        ..
    } = *demand;
    let Settings { core, max, .. } = pool;
    let [compute, wait, task] = [demand.compute, demand.wait, demand.task()].map(time);
    let [rate, busy, drain] = [demand.rate, demand.busy(), demand.top_rate(core)].map(number);
    let latency = time(demand.latency_for(max));
    let share = demand.cores_needed() / cores as f64;
    let by_connections = demand.threads_for_connections();

    let exact = number(goetz(cores, utilisation, demand.compute, demand.wait));
    let rounded = if exact == fed.to_string() {
        String::new()
    } else {
        format!(", so {fed}")
    };

    let mut steps = Vec::new();
    let mut step = |name, sum, why| steps.push(Step { name, sum, why });
    step(
        "busy",
        format!("{rate}/s × {task} = {busy}"),
        "workers, by Little's law",
    );
    step(
        "load",
        format!(
            "{rate}/s × {compute} ÷ {cores} = {}%",
            number(100.0 * share)
        ),
        if share > utilisation + 1e-9 {
            "of the cores: MORE than the utilisation given"
        } else {
            "of the cores"
        },
    );
    step(
        "Goetz",
        format!(
            "{cores} × {} × (1 + {wait} ÷ {compute}) = {exact}{rounded}",
            number(utilisation)
        ),
        "threads that the cores can feed",
    );
    if let Some((connections, threads)) = demand.connections.zip(by_connections) {
        let sum = format!("{connections} × {task} ÷ {wait} = {threads}");
        step("downstream", sum, "threads that the connections can feed");
    }
    let why = match max {
        _ if max == fed => "Goetz's figure",
        _ if Some(max) == by_connections => "more would only wait for a connection",
        DEFAULT_THREAD_LIMIT => "about the most that a process can have",
        _ => "above Goetz's figure, since the load needs it",
    };
    step("max", max.to_string(), why);

    let plus_burst = if burst > 0 {
        format!(" + {burst}")
    } else {
        String::new()
    };
    let wanted = with_headroom(demand.busy()) + burst;
    let sum = format!("{busy} + 3 × √{busy}{plus_burst} = {wanted}");
    if core < wanted {
        step(
            "core",
            format!("{sum}, so {core}"),
            "it cannot be above max",
        );
    } else {
        step(
            "core",
            sum,
            "so that nearly every task finds an idle worker",
        );
    }
    if demand.latency.is_none() {
        step("latency", latency.clone(), "assumed, since none was given");
    }
    let sum = format!("({latency} − {task}) × {drain}/s");
    match queue {
        0 => step("queue", "0".into(), "the latency leaves no time to wait"),
        _ if queue == DEFAULT_QUEUE_CAPACITY + burst => {
            step(
                "queue",
                format!("{sum}, cut to {queue}"),
                "to bound the memory",
            );
        }
        _ => step(
            "queue",
            format!("{sum} = {queue}"),
            "tasks that core can start in time",
        ),
    }
    step(
        "policy",
        "Abort".into(),
        "a task that would be late is refused at once",
    );
    steps
}

#[cfg(test)]
mod tests {
    use super::*;

    const MS: fn(u64) -> Duration = Duration::from_millis;

    fn remote() -> Demand {
        Demand {
            cores: 8,
            latency: Some(MS(250)),
            ..Demand::new(MS(5), MS(95), 200.0)
        }
    }

    fn sizes(demand: Demand) -> (usize, usize, usize) {
        let pool = settings(&demand);
        (pool.core, pool.max, pool.queue.unwrap())
    }

    #[test]
    fn goetzs_example_gives_128_threads_and_160_on_all_of_the_cores() {
        assert_eq!(sizes(remote()), (34, 128, 51));
        let utilisation = 1.0;
        assert_eq!(
            sizes(Demand {
                utilisation,
                ..remote()
            })
            .1,
            160
        );
    }

    #[test]
    fn work_that_never_waits_gets_no_more_threads_than_cores() {
        let (wait, rate, connections) = (Duration::ZERO, 1500.0, Some(1));
        assert_eq!(
            sizes(Demand {
                wait,
                rate,
                connections,
                ..remote()
            }),
            (8, 8, 392)
        );
    }

    #[test]
    fn max_gives_way_to_a_load_above_the_utilisation() {
        let demand = Demand {
            rate: 1400.0,
            ..remote()
        };
        assert_eq!(sizes(demand), (160, 160, 240));
        assert!(advise(&demand).arithmetic[1].why.contains("MORE"));
    }

    #[test]
    fn the_connections_cap_the_threads_and_the_queue() {
        let connections = Some(25);
        assert_eq!(
            sizes(Demand {
                connections,
                ..remote()
            }),
            (27, 27, 39)
        );
    }

    #[test]
    fn a_burst_raises_core_and_the_assumed_latency_leaves_room_for_it() {
        assert_eq!(
            sizes(Demand {
                burst: 50,
                ..remote()
            }),
            (84, 128, 126)
        );
        let (burst, latency) = (5000, None);
        assert!(
            sizes(Demand {
                burst,
                latency,
                ..remote()
            })
            .2 > burst
        );
    }

    #[test]
    fn no_slack_means_a_hand_off() {
        let advice = advise(&Demand {
            latency: Some(MS(100)),
            ..remote()
        });
        assert!(advice.rust.contains(".core(34).max(128).queue_capacity(0)"));
        assert!(advice.java.contains("new SynchronousQueue<>()"));
    }
}
