//! What became of each task of a run.

use std::ops::Range;
use std::time::Duration;

use poollab_results::quantile;

use crate::evidence::{UNAVAILABLE, nanos};

/// One task's times, since the start of the run.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Record {
    pub(crate) due: Duration,
    /// Later than `due` if the submitter was held up.
    pub(crate) sent: Duration,
    /// `None` if it was rejected or discarded.
    pub(crate) ended: Option<Duration>,
}

impl Record {
    pub(crate) fn sent(due: Duration, sent: Duration) -> Self {
        let ended = None;
        Self { due, sent, ended }
    }
}

/// Every task of a run is *done*, *refused*, or *unfinished* at the cutoff.
#[derive(Clone, Debug)]
pub(crate) struct Log {
    records: Vec<Record>,
    cutoff: Duration,
}

impl Log {
    pub(crate) fn new(records: Vec<Record>, cutoff: Duration) -> Self {
        Self { records, cutoff }
    }

    /// The part of the log for the tasks that were due in `period`.
    pub(crate) fn due_in(&self, period: Range<Duration>) -> Self {
        let records = self.records.iter().filter(|r| period.contains(&r.due));
        Self::new(records.copied().collect(), self.cutoff)
    }

    pub(crate) fn sent(&self) -> usize {
        self.records.len()
    }

    pub(crate) fn done(&self) -> usize {
        self.ends().count()
    }

    pub(crate) fn refused(&self) -> usize {
        self.records.iter().filter(|r| r.ended.is_none()).count()
    }

    pub(crate) fn unfinished(&self) -> usize {
        self.sent() - self.done() - self.refused()
    }

    pub(crate) fn percent_refused(&self) -> f64 {
        100.0 * self.refused() as f64 / self.sent() as f64
    }

    /// When the last task was done.
    pub(crate) fn end(&self) -> Duration {
        self.ends().max().unwrap_or_default()
    }

    /// A quantile of the nanoseconds from when a task was due to its end. Refused tasks have none.
    /// An unfinished one counts with its age at the cutoff, so the worst are not left out.
    pub(crate) fn latency(&self, q: f64) -> f64 {
        let latency = |r: &Record| Some(r.ended?.min(self.cutoff).saturating_sub(r.due));
        quantile_of(self.records.iter().filter_map(latency), q)
    }

    /// The median nanoseconds from sending to the end, which leaves out the submitter's own delay.
    pub(crate) fn median_from_sending(&self) -> f64 {
        let time = |r: &Record| Some(r.ended? - r.sent);
        quantile_of(self.records.iter().filter_map(time), 0.5)
    }

    /// The most nanoseconds by which the submitter fell behind.
    pub(crate) fn longest_lag(&self) -> f64 {
        let lags = self.records.iter().map(|r| r.sent.saturating_sub(r.due));
        quantile_of(lags, 1.0)
    }

    /// When the last task was due that took longer than `limit`.
    pub(crate) fn last_slower_than(&self, limit: Duration) -> Option<Duration> {
        let slow = |r: &&Record| r.ended.is_some_and(|ended| ended > r.due + limit);
        self.records.iter().filter(slow).map(|r| r.due).max()
    }

    /// Tasks done each second by `workers` that never ran out of them.
    ///
    /// Equal tasks end in waves, so this counts whole waves, from the end of the first.
    pub(crate) fn steady_rate(&self, workers: usize) -> f64 {
        let mut ends: Vec<_> = self.ends().collect();
        ends.sort();
        let waves: Vec<_> = ends.chunks_exact(workers).map(|w| w[workers - 1]).collect();
        match waves[..] {
            [first, .., last] => {
                ((waves.len() - 1) * workers) as f64 / (last - first).as_secs_f64()
            }
            _ => UNAVAILABLE,
        }
    }

    fn ends(&self) -> impl Iterator<Item = Duration> {
        let ends = self.records.iter().filter_map(|record| record.ended);
        ends.filter(|&ended| ended < self.cutoff)
    }
}

fn quantile_of(times: impl Iterator<Item = Duration>, q: f64) -> f64 {
    let mut times: Vec<_> = times.map(nanos).collect();
    times.sort_by(f64::total_cmp);
    quantile(&times, q).unwrap_or(UNAVAILABLE)
}

#[cfg(test)]
mod tests {
    use super::*;

    const S: fn(u64) -> Duration = Duration::from_secs;

    fn log(tasks: &[(u64, u64, Option<u64>)]) -> Log {
        let record = |&(due, sent, ended): &(_, _, Option<_>)| Record {
            ended: ended.map(S),
            ..Record::sent(S(due), S(sent))
        };
        Log::new(tasks.iter().map(record).collect(), S(100))
    }

    #[test]
    fn latency_counts_from_when_a_task_was_due() {
        let log = log(&[(0, 0, Some(1)), (1, 8, Some(9)), (2, 9, None)]);
        assert_eq!((log.latency(1.0), log.longest_lag()), (8e9, 7e9));
        assert_eq!(log.due_in(S(0)..S(1)).latency(1.0), 1e9);
        assert_eq!(log.last_slower_than(S(7)), Some(S(1)));
        assert_eq!(log.last_slower_than(S(8)), None);
        assert_eq!(log.median_from_sending(), 1e9);
    }

    #[test]
    fn an_unfinished_task_counts_with_its_age_at_the_cutoff() {
        let log = log(&[(0, 0, Some(1)), (40, 40, Some(130)), (50, 50, None)]);
        assert_eq!((log.done(), log.unfinished(), log.refused()), (1, 1, 1));
        assert_eq!((log.latency(1.0), log.end()), (60e9, S(1)));
    }

    #[test]
    fn the_steady_rate_leaves_out_the_start_and_a_broken_wave() {
        let log = log(&[20, 21, 24, 25, 28, 29, 32].map(|end| (0, 0, Some(end))));
        assert_eq!(log.steady_rate(2), 0.5);
        assert!(log.steady_rate(4).is_nan());
    }
}
