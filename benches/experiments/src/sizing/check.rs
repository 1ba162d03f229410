//! Tries a load on the advised pool and its neighbours: on paper, and then for real.

use std::time::Duration;

use poollab::prelude::*;
use poollab::presets;
use poollab_bench::machine;
use serde::Serialize;

use super::{Demand, Settings, as_millis, model, round_up, time};
use crate::load::{Arrivals, Downstream, Load, Log};
use crate::rig::VALID;

/// The most tasks in a run, not counting a burst.
const MOST_TASKS: f64 = 300_000.0;

/// A run must last this many task times to show anything but its own start.
const FEWEST_TASK_TIMES: u32 = 5;

/// Beyond these, a real run would take too long, or would measure its one submitter.
const LONGEST_RUN: Duration = Duration::from_secs(30);
const HIGHEST_RATE: f64 = 50_000.0;
const MOST_THREADS: usize = 2000;

/// Every pool gets the same arrivals, on paper and for real.
const SEED: u64 = 1;

/// Some pools under one load.
#[derive(Clone, Debug, Serialize)]
pub struct Check {
    /// How long tasks arrive for. Each run is called off after twice that.
    #[serde(rename = "length_ms", serialize_with = "as_millis")]
    pub length: Duration,
    /// How many arrive.
    pub tasks: usize,
    /// One for each pool. There are none if the load is too large to predict.
    pub trials: Vec<Trial>,
    /// Why a trial, or all of them, could not be run for real.
    pub not_run: Option<String>,
    #[serde(skip)]
    demand: Demand,
    #[serde(skip)]
    latency: Duration,
}

/// One pool under the load.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Trial {
    /// Why it is here.
    pub role: Role,
    /// Its settings.
    pub pool: Settings,
    /// What the model says.
    pub predicted: Figures,
    /// What a real `ctl` pool did.
    pub measured: Option<Figures>,
}

/// Why a pool is in the check.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Role {
    /// It is the one in use.
    Today,
    /// It has a fifth fewer threads than are busy on average.
    Smaller,
    /// It has as many as are busy on average.
    Average,
    /// It is the answer.
    Advised,
    /// It has twice the answer's core size.
    Larger,
}

/// How a pool did.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Figures {
    /// Tasks done each second.
    pub throughput: f64,
    /// The latency of the tasks that were not refused. With any unfinished, it is at least this.
    #[serde(rename = "p99_ms", serialize_with = "as_millis")]
    pub p99: Duration,
    /// Tasks that were rejected or discarded.
    pub refused: usize,
    /// Tasks that were still waiting when the run was called off.
    pub unfinished: usize,
    /// The most workers at once.
    pub threads: usize,
    /// Whether it met the latency, did 95% of the rate, and lost at most one task in 1,000.
    pub meets: bool,
}

impl Check {
    pub(super) fn predict(demand: Demand, advised: Settings, today: Option<Settings>) -> Self {
        let mut check = Self {
            length: length(&demand, advised),
            tasks: 0,
            trials: Vec::new(),
            not_run: None,
            demand,
            latency: demand.latency_for(advised.max),
        };
        if check.length < FEWEST_TASK_TIMES * demand.task() {
            check.not_run = Some("the load is too large to predict or to run".into());
            return check;
        }
        let (load, arrivals) = check.load();
        check.tasks = arrivals.times().len();
        for (role, pool) in candidates(&demand, advised, today) {
            let (log, threads) = model::predict(pool, demand.cores, &load, &arrivals);
            check.trials.push(Trial {
                role,
                pool,
                predicted: check.figures(&log, threads),
                measured: None,
            });
        }
        check.not_run = check.obstacle(machine::cores());
        check
    }

    /// Runs each trial on a real pool, unless this machine cannot. It calls `announce` before each.
    pub fn run(&mut self, mut announce: impl FnMut(&Trial)) {
        if self.not_run.is_some() {
            return;
        }
        let budget = MOST_THREADS.min(machine::thread_budget() as usize);
        let (load, arrivals) = self.load();
        for index in 0..self.trials.len() {
            let trial @ Trial { pool, .. } = self.trials[index];
            if trial.predicted.threads > budget {
                self.not_run = Some(format!(
                    "a pool that needs over {budget} threads is not run"
                ));
                continue;
            }
            announce(&trial);
            // A queue that holds every task is as good as any longer one.
            let queue = pool.queue.unwrap_or(usize::MAX).min(self.tasks);
            let real = presets::fixed(pool.core.min(budget), queue).max(pool.max.min(budget));
            let real = real.policy(pool.reject.policy()).build().expect(VALID);
            let log = load.open(&real, &arrivals);
            self.trials[index].measured = Some(self.figures(&log, real.stats().largest));
        }
    }

    /// The trial that has this role.
    pub fn trial(&self, role: Role) -> Option<&Trial> {
        self.trials.iter().find(|trial| trial.role == role)
    }

    pub(super) fn predicted(&self, role: Role) -> Option<Figures> {
        self.trial(role).map(|trial| trial.predicted)
    }

    fn obstacle(&self, cores_here: usize) -> Option<String> {
        let Demand { cores, rate, .. } = self.demand;
        if cores != cores_here {
            Some(format!(
                "the load is for {cores} cores, and this machine has {cores_here}"
            ))
        } else if self.length > LONGEST_RUN {
            Some(format!("each pool would take {}", time(self.length)))
        } else if rate > HIGHEST_RATE {
            Some(format!("it sends at most {HIGHEST_RATE} tasks a second"))
        } else {
            None
        }
    }

    fn load(&self) -> (Load, Arrivals) {
        let Self { demand, length, .. } = *self;
        let downstream = Downstream::new(demand.wait).with_connections(demand.connections);
        let arrivals = Arrivals::random(demand.rate, length, SEED);
        (
            Load::new(demand.compute, downstream).until(2 * length),
            arrivals.with_burst(demand.burst, length / 4),
        )
    }

    fn figures(&self, log: &Log, threads: usize) -> Figures {
        // Even a pool that keeps up ends one task time after the arrivals do.
        let elapsed = (log.end().saturating_sub(self.demand.task())).max(self.length);
        let throughput = log.done() as f64 / elapsed.as_secs_f64();
        let p99 = Duration::from_nanos(log.latency(0.99) as u64);
        let lost = log.sent() - log.done();
        Figures {
            throughput,
            p99,
            refused: log.refused(),
            unfinished: log.unfinished(),
            threads,
            meets: p99 <= self.latency
                && throughput >= 0.95 * self.demand.rate
                && lost <= log.sent() / 1000,
        }
    }
}

/// Long enough for 500 tasks and 20 task times, if that can be had in ten seconds.
fn length(demand: &Demand, advised: Settings) -> Duration {
    let for_tasks = |tasks: f64| Duration::from_secs_f64(tasks / demand.rate);
    let wanted = for_tasks(500.0).max(20 * demand.task());
    (wanted.clamp(Duration::from_secs(3), Duration::from_secs(10)))
        .max(FEWEST_TASK_TIMES * demand.task())
        .max(2 * demand.burst_time(advised.max))
        .min(for_tasks(MOST_TASKS))
}

fn candidates(
    demand: &Demand,
    advised: Settings,
    today: Option<Settings>,
) -> Vec<(Role, Settings)> {
    let sized = |core, max| Settings {
        core,
        max,
        ..advised
    };
    let fixed = |threads: f64| sized(round_up(threads), round_up(threads));
    let smaller = [
        (Role::Smaller, fixed((0.8 * demand.busy()).floor())),
        (Role::Average, fixed(demand.busy())),
    ];
    let mut pools = Vec::from(smaller);
    pools.retain(|(_, pool)| pool.max < advised.max);
    if let [(_, a), (_, b)] = pools[..]
        && a == b
    {
        pools.remove(0);
    }
    let twice = 2 * advised.core;
    pools.push((Role::Advised, advised));
    pools.push((Role::Larger, sized(twice, twice.max(advised.max))));
    pools.extend(today.map(|today| (Role::Today, today)));
    pools
}

#[cfg(test)]
mod tests {
    use super::super::advice::settings;
    use super::*;
    use crate::load::Record;

    const MS: fn(u64) -> Duration = Duration::from_millis;

    fn check(rate: f64, wait: Duration) -> Check {
        let demand = Demand {
            cores: 8,
            latency: Some(MS(250)),
            ..Demand::new(Duration::from_micros(10), wait, rate)
        };
        Check::predict(demand, settings(&demand), None)
    }

    #[test]
    fn too_few_threads_are_predicted_to_do_what_they_can_and_refuse_the_rest() {
        let check = check(200.0, MS(100));
        let [smaller, advised] =
            [Role::Smaller, Role::Advised].map(|r| check.predicted(r).unwrap());
        assert!((155.0..165.0).contains(&smaller.throughput), "{smaller:?}");
        assert!(smaller.refused > 0 && !smaller.meets);
        assert!(advised.refused == 0 && advised.meets);
    }

    #[test]
    fn to_meet_the_demand_takes_the_latency_the_rate_and_next_to_no_losses() {
        let check = check(1000.0, MS(1));
        let log = |done: u64, refused: u64, latency: u64| {
            let record = |n| Record {
                ended: (n < done).then_some(MS(n + latency)),
                ..Record::sent(MS(n), MS(n))
            };
            Log::new((0..done + refused).map(record).collect(), 2 * check.length)
        };
        let meets = |done, refused, latency| check.figures(&log(done, refused, latency), 1).meets;
        assert!(meets(2997, 3, 100));
        assert!(!meets(2996, 4, 100));
        assert!(!meets(2000, 0, 100));
        assert!(meets(3000, 0, 150));
        let strict = Check {
            latency: MS(149),
            ..check.clone()
        };
        assert!(!strict.figures(&log(3000, 0, 150), 1).meets);
    }

    #[test]
    fn a_check_that_cannot_be_run_says_why() {
        let why = |rate, wait, cores| check(rate, wait).obstacle(cores).unwrap_or_default();
        assert_eq!(why(200.0, MS(100), 8), "");
        assert!(why(200.0, MS(100), 2).contains("this machine has 2"));
        assert!(why(1.0, MS(60_000), 8).contains("300 s"));
        assert!(check(1e6, MS(1000)).trials.is_empty());
    }

    #[test]
    fn a_run_measures_each_pool_with_its_own_settings() {
        let mut check = check(1.0, MS(1));
        (check.not_run, check.length) = (None, MS(50));
        check.demand.burst = 40;
        check.demand.wait = Duration::from_secs(3600);
        check.trials.truncate(1);
        check.trials[0].pool = Settings {
            core: 2,
            max: 3,
            queue: Some(0),
            ..check.trials[0].pool
        };
        check.run(|_| ());
        let measured = check.trials[0].measured.unwrap();
        assert_eq!(measured.refused + measured.unfinished, 41);
        assert!((1..=3).contains(&measured.threads) && !measured.meets);
    }
}
