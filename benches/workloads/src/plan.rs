//! Which cases are run, and how much time each gets.

use std::collections::BTreeSet;
use std::fmt;
use std::time::Duration;

use poollab_results::Param::{self, Bytes, Producers, TaskNs, Tasks, Workers};

use crate::case::Rank::{self, Detail, Headline, Main, Slow, Slowest};
use crate::case::Size::{self, Exactly, UpTo};
use crate::kind::Kind;
use crate::{Case, machine};

const MILLION: u64 = 1_000_000;
const MILLISECOND: u64 = 1_000_000;

/// How thorough a run is. The times are for two cores.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Plan {
    /// Every case once, at a tiny size. It shows that they work, and its figures mean nothing.
    Smoke,
    /// The headline cases, without the JDK unless it is named: a few seconds.
    Quick,
    /// The main cases: a minute or two.
    Short,
    /// Every case, with the sweeps: under ten minutes.
    Full,
}

/// What the sampler may spend on one subject in one case.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Effort {
    /// How many JVMs the rounds are spread over, since each compiles the code its own way.
    pub(crate) launches: u32,
    /// Samples for each launch.
    pub(crate) rounds: u32,
    /// A subject that would take longer than this over a sample is given fewer operations.
    pub(crate) sample_time: Duration,
    /// How long a JVM runs a subject before its samples count.
    pub(crate) jvm_warm_up: Duration,
    /// The most operations in any sample.
    pub(crate) max_operations: u64,
}

impl Plan {
    /// The cases of this plan, for this machine.
    pub fn cases(self) -> Vec<Case> {
        let least = match self {
            Self::Quick => Headline,
            Self::Short => Main,
            Self::Full | Self::Smoke => Slowest,
        };
        let mut cases = all_cases(machine::cores() as u64);
        cases.retain(|case| case.rank <= least);
        cases
    }

    pub(crate) fn effort(self, case: &Case) -> Effort {
        let (launches, rounds, sample_ms, warm_up_ms) = match (self, case.rank) {
            (Self::Smoke, _) => (1, 1, 1, 0),
            (_, Slowest) => (1, 1, 25, 300),
            (_, Slow) => (1, 3, 25, 300),
            (Self::Quick, _) => (1, 3, 15, 300),
            (Self::Short, _) => (1, 5, 25, 300),
            (Self::Full, Headline) => (3, 3, 100, 400),
            (Self::Full, Main | Detail) => (1, 5, 25, 300),
        };
        Effort {
            launches,
            rounds,
            sample_time: Duration::from_millis(sample_ms),
            jvm_warm_up: Duration::from_millis(warm_up_ms),
            max_operations: if self == Self::Smoke { 20 } else { u64::MAX },
        }
    }
}

impl fmt::Display for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Smoke => "smoke",
            Self::Quick => "quick",
            Self::Short => "short",
            Self::Full => "full",
        })
    }
}

/// Powers of two, the cores themselves, and twice the cores.
fn sweep(cores: u64) -> BTreeSet<u64> {
    let powers = (0..=cores.ilog2()).map(|exponent| 1 << exponent);
    powers.chain([cores, 2 * cores]).collect()
}

fn all_cases(cores: u64) -> Vec<Case> {
    let mut cases = Vec::<Case>::new();
    // The first mention of a case sets its rank, so a sweep may pass through a headline.
    let mut add = |rank: Rank, kind: Kind, size: Size, params: &[(Param, u64)]| {
        let params = params.iter().copied().collect();
        if !cases
            .iter()
            .any(|case| case.kind == kind && case.params == params)
        {
            cases.push(Case {
                kind,
                params,
                size,
                rank,
            });
        }
    };
    let pool = (Workers, cores);

    let mut flood = |rank, workers, producers| {
        add(
            rank,
            Kind::Flood,
            UpTo(MILLION),
            &[(Workers, workers), (Producers, producers)],
        );
    };
    flood(Headline, cores, 1);
    flood(Headline, cores, 4);
    flood(Detail, 64, 1);
    for threads in sweep(cores) {
        flood(Detail, threads, 1);
        flood(Detail, cores, threads);
    }
    for (kind, size) in [
        (Kind::Batch, UpTo(200_000)),
        (Kind::Nested, UpTo(MILLION)),
        (Kind::Join, UpTo(10 * MILLION)),
    ] {
        add(Headline, kind, size, &[pool]);
        for workers in sweep(cores) {
            add(Detail, kind, size, &[(Workers, workers)]);
        }
    }
    add(Headline, Kind::RoundTrip, UpTo(10_000), &[pool]);
    add(Main, Kind::WakeUp, Exactly(60), &[pool]);
    add(Main, Kind::Timers, Exactly(MILLION), &[]);
    add(Main, Kind::Chain, UpTo(MILLION), &[]);
    for task_ns in [1_000, 10_000, 100_000, MILLISECOND] {
        let size = UpTo(cores * 18 * MILLISECOND / task_ns);
        add(Main, Kind::TaskSize, size, &[pool, (TaskNs, task_ns)]);
    }
    add(
        Main,
        Kind::Blocking,
        UpTo(1280),
        &[(Workers, 64), (TaskNs, MILLISECOND)],
    );
    add(
        Slow,
        Kind::Sleepers,
        Exactly(10_000),
        &[(TaskNs, 100 * MILLISECOND), (Tasks, 10_000)],
    );

    add(Slow, Kind::Idle, Exactly(100), &[pool]);
    add(Detail, Kind::Sparse, Exactly(30), &[pool]);
    add(Slow, Kind::Backlog, Exactly(250_000), &[pool]);
    for (rank, tasks) in [(Detail, 100_000), (Slow, MILLION), (Slowest, 10 * MILLION)] {
        add(rank, Kind::Scale, Exactly(tasks), &[pool, (Tasks, tasks)]);
    }

    for bytes in crate::workloads::CAPTURES {
        add(
            Detail,
            Kind::LargeCapture,
            UpTo(100_000),
            &[pool, (Bytes, bytes as u64)],
        );
    }
    let result = (Bytes, crate::workloads::RESULT as u64);
    add(Detail, Kind::LargeResult, UpTo(50_000), &[pool, result]);
    for kind in [Kind::InvokeAll, Kind::InvokeAny] {
        for tasks in [10, 10_000] {
            add(Detail, kind, UpTo(200_000), &[pool, (Tasks, tasks)]);
        }
    }
    for kind in [Kind::Cancel, Kind::Purge, Kind::ShutdownNow, Kind::Priority] {
        for (rank, tasks) in [(Detail, 10_000), (Slow, MILLION)] {
            add(rank, kind, Exactly(tasks), &[pool, (Tasks, tasks)]);
        }
    }
    for kind in [
        Kind::Abort,
        Kind::CallerRuns,
        Kind::Discard,
        Kind::DiscardOldest,
        Kind::Block,
        Kind::HandOff,
        Kind::TraitObject,
        Kind::Hooks,
    ] {
        add(Detail, kind, UpTo(MILLION), &[pool]);
    }
    add(Detail, Kind::Lifecycle, UpTo(200), &[pool]);

    cases.sort_by(|a, b| (a.kind, &a.params).cmp(&(b.kind, &b.params)));
    cases
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sweeps_reach_the_cores_and_go_beyond() {
        assert_eq!(sweep(1), [1, 2].into());
        assert_eq!(sweep(2), [1, 2, 4].into());
        assert_eq!(sweep(12), [1, 2, 4, 8, 12, 24].into());
    }

    #[test]
    fn a_sweep_neither_repeats_nor_demotes_a_headline() {
        for cores in [1, 2, 4, 64] {
            let cases = all_cases(cores);
            let ids: BTreeSet<_> = cases.iter().map(Case::id).collect();
            assert_eq!(ids.len(), cases.len());
            assert_eq!(cases.iter().filter(|case| case.rank == Headline).count(), 6);
        }
    }
}
