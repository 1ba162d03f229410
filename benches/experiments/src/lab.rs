//! What every experiment is given: the machine's limits, a JVM, and a way to repeat a trial.

use std::array;
use std::time::Duration;

use poollab_bench::{Plan, machine};
use poollab_results::{Estimate, Run};

use crate::evidence::estimate;
use crate::java::Java;

/// How much smaller a smoke run is.
const SMOKE_SCALE: u32 = 50;

/// How often most trials are repeated. Of five readings, the quartiles ignore the two extremes.
pub(crate) const ROUNDS: u64 = 5;

/// One sitting, in which any number of experiments run.
#[derive(Debug)]
pub struct Lab {
    run: Run,
    plan: Plan,
    pub(crate) cores: usize,
    /// The most threads that a pool of the current experiment may have.
    pub(crate) thread_limit: usize,
    /// What the current experiment had to scale down or leave out.
    pub(crate) notes: Vec<String>,
}

impl Lab {
    /// Under [`Plan::Smoke`], each trial runs once at a tiny size, and its figures mean nothing.
    /// The other plans are all alike.
    pub fn new(plan: Plan) -> Self {
        Self {
            run: machine::start_run(plan),
            plan,
            cores: machine::cores(),
            thread_limit: 0,
            notes: Vec::new(),
        }
    }

    /// The sitting, as the results file describes it.
    pub fn run(&self) -> &Run {
        &self.run
    }

    /// How long to run something that a full run gives `millis`.
    pub(crate) fn length(&self, millis: u64) -> Duration {
        Duration::from_millis(millis) / self.scale()
    }

    /// How many to use where a full run has `count`.
    pub(crate) fn count(&self, count: usize) -> usize {
        count.div_ceil(self.scale() as usize)
    }

    /// As many of `wanted` threads as the budget allows.
    pub(crate) fn threads(&mut self, wanted: usize) -> usize {
        let limit = self.thread_limit;
        if wanted > limit {
            self.note(format!("Pools were held to {limit} threads."));
        }
        wanted.min(limit)
    }

    pub(crate) fn note(&mut self, note: impl Into<String>) {
        let note = note.into();
        if !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }

    /// Lends `ask` a JVM. With none to be had, its answers are unavailable and a note says why.
    pub(crate) fn with_java<T>(&mut self, ask: impl FnOnce(&Self, &mut Java) -> T) -> T {
        let mut java = Java::launch();
        let answers = ask(self, &mut java);
        match java.finish() {
            Ok(version) => _ = self.run.versions.insert("jdk".into(), version),
            Err(why) => self.note(format!("The JDK's figures are unavailable: {why}")),
        }
        answers
    }

    /// Gives each case's results, from `rounds` trials. The cases take turns, so that a slow spell
    /// of the machine falls on all alike. A trial is told its round, to use as a seed.
    pub(crate) fn trials<C: Copy, T, const N: usize>(
        &self,
        rounds: u64,
        cases: [C; N],
        mut trial: impl FnMut(C, u64) -> T,
    ) -> [Vec<T>; N] {
        let mut results = array::from_fn(|_| Vec::new());
        for round in 0..rounds.div_ceil(self.scale().into()) {
            for (results, case) in results.iter_mut().zip(cases) {
                results.push(trial(case, round));
            }
        }
        results
    }

    /// [`trials`](Self::trials) that each take `K` readings, and an estimate of each reading.
    pub(crate) fn sweep<C: Copy, const K: usize, const N: usize>(
        &self,
        cases: [C; N],
        trial: impl FnMut(C, u64) -> [f64; K],
    ) -> [[Estimate; K]; N] {
        let estimates =
            |rounds: Vec<[f64; K]>| array::from_fn(|k| estimate(rounds.iter().map(|r| r[k])));
        self.trials(ROUNDS, cases, trial).map(estimates)
    }

    /// A [`sweep`](Self::sweep) of one case.
    pub(crate) fn repeat<const K: usize>(
        &self,
        mut trial: impl FnMut() -> [f64; K],
    ) -> [Estimate; K] {
        let [estimates] = self.sweep([()], |(), _| trial());
        estimates
    }

    fn scale(&self) -> u32 {
        match self.plan {
            Plan::Smoke => SMOKE_SCALE,
            Plan::Quick | Plan::Short | Plan::Full => 1,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cases_take_turns_and_each_reading_gets_its_own_estimate() {
        let mut order = String::new();
        let [a, b] = Lab::new(Plan::Full).sweep([('a', 1.0), ('b', 10.0)], |(name, x), round| {
            order.push(name);
            [x * round as f64, x]
        });
        assert_eq!(order, "ababababab");
        assert_eq!((b[0].low, b[0].value, b[0].high), (10.0, 20.0, 30.0));
        assert_eq!(a[1], Estimate::exact(1.0));
    }

    #[test]
    fn going_over_the_budget_of_threads_is_refused_and_noted_once() {
        let mut lab = Lab::new(Plan::Full);
        lab.thread_limit = 100;
        assert_eq!((lab.threads(100), lab.notes.len()), (100, 0));
        assert_eq!((lab.threads(101), lab.threads(500)), (100, 100));
        assert_eq!(lab.notes, ["Pools were held to 100 threads."]);
    }
}
