//! The cases of one workload, and what to call them.

use poollab_results::{Benchmark, Workload};

use super::grouped;
use crate::text::{qualified, settings, slug};

/// Every case of one workload, in order of their parameters.
#[derive(Debug)]
pub(crate) struct Suite<'a> {
    pub(super) workload: &'a Workload,
    pub(super) cases: Vec<&'a Benchmark>,
}

impl<'a> Suite<'a> {
    pub(crate) fn all(benchmarks: &'a [Benchmark]) -> Vec<Self> {
        let groups = grouped(benchmarks, |case| &case.workload.name).into_iter();
        let suite = |(_, mut cases): (_, Vec<&'a Benchmark>)| {
            let workload = &cases[0].workload;
            cases.sort_by_key(|case| &case.workload.params);
            Self { workload, cases }
        };
        groups.map(suite).collect()
    }

    /// The name with the settings in which `case` differs from others of its kind.
    pub(super) fn label(case: &Benchmark, among: &[&Benchmark]) -> String {
        let params = case.workload.params.iter();
        let varying = params.filter(|&(param, value)| {
            (among.iter()).any(|other| other.workload.params.get(param) != Some(value))
        });
        qualified(&case.workload.name, &settings(varying))
    }

    /// The HTML id of a case.
    pub(super) fn anchor(case: &Benchmark) -> String {
        format!("case-{}", slug(&case.workload.id()))
    }
}
