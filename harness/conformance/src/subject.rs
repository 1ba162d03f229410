//! A pool under test, and the runs that make up one of its cells.

use std::fmt;
use std::sync::Arc;

use poollab_core::sync::MODEL_CHECKED;

use crate::contract::Clause;
use crate::kit::{self, Case};
use crate::{Adapter, Capability, Cell, PoolError, Setup, Verdict, cases};

type Build = Arc<dyn Fn(Setup) -> Result<Arc<dyn Adapter>, PoolError> + Send + Sync>;

/// A kind of pool that the suite can check: a name, its capabilities and a way to build one.
#[derive(Clone)]
pub struct Subject {
    name: String,
    capabilities: Vec<Capability>,
    variants: Vec<Variant>,
}

#[derive(Clone)]
struct Variant {
    label: Option<&'static str>,
    build: Build,
}

impl Subject {
    /// `build` is called for each pool that a case asks for.
    ///
    /// # Panics
    ///
    /// If `name` is not one word, which it must be to head a column.
    pub fn new<A: Adapter>(
        name: &str,
        capabilities: &[Capability],
        build: impl Fn(Setup) -> Result<A, PoolError> + Send + Sync + 'static,
    ) -> Self {
        assert!(
            name.split_whitespace().eq([name]) && !name.starts_with('#'),
            "a subject's name must be one word, not {name:?}"
        );
        Self {
            name: name.to_owned(),
            capabilities: capabilities.to_vec(),
            variants: vec![Variant::new(None, build)],
        }
    }

    /// Adds another way to build the pool, such as on another queue. Every case must pass on each.
    #[must_use]
    pub fn also<A: Adapter>(
        mut self,
        label: &'static str,
        build: impl Fn(Setup) -> Result<A, PoolError> + Send + Sync + 'static,
    ) -> Self {
        self.variants.push(Variant::new(Some(label), build));
        self
    }

    /// The name that heads its column.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What it has by design.
    pub fn capabilities(&self) -> &[Capability] {
        &self.capabilities
    }

    /// Whether it has `capability`.
    pub fn has(&self, capability: Capability) -> bool {
        self.capabilities.contains(&capability)
    }

    /// Each case of `clause` that applies, on each way to build the pool.
    pub fn runs(&self, clause: &Clause) -> impl Iterator<Item = Run> {
        cases::of(clause)
            .filter(|case| self.lacks(case).next().is_none())
            // A model checker has no real time.
            .filter(|case| !(MODEL_CHECKED && case.real_time))
            .flat_map(move |case| {
                self.variants.iter().map(move |variant| Run {
                    case,
                    capabilities: self.capabilities.clone(),
                    variant: variant.clone(),
                })
            })
    }

    /// Checks one clause in this process. [`Suite`](crate::Suite) also survives a pool that aborts.
    pub fn check(&self, clause: &Clause) -> Cell {
        let mut verdict = Verdict::Unsupported;
        for run in self.runs(clause) {
            if let Err(failure) = run.check() {
                return self.cell(clause, Verdict::Fail, Some(failure.to_string()));
            }
            verdict = Verdict::Pass;
        }
        self.cell(clause, verdict, self.left_out(clause, verdict))
    }

    pub(crate) fn cell(&self, clause: &Clause, verdict: Verdict, detail: Option<String>) -> Cell {
        let (clause, subject) = (clause.id.to_owned(), self.name.clone());
        Cell { clause, subject, verdict, detail }
    }

    fn lacks(&self, case: &Case) -> impl Iterator<Item = Capability> {
        case.needs.iter().copied().filter(|&need| !self.has(need))
    }

    /// Says what kept cases from running, so that a pass on part of a clause does not look whole.
    fn left_out(&self, clause: &Clause, verdict: Verdict) -> Option<String> {
        let is_for_another_design = |lacks: &Vec<Capability>| lacks.iter().any(|c| c.is_a_design());
        let fewest = cases::of(clause)
            .map(|case| self.lacks(case).collect::<Vec<_>>())
            .filter(|lacks| !lacks.is_empty())
            .filter(|lacks| verdict == Verdict::Unsupported || !is_for_another_design(lacks))
            .min_by_key(|lacks| (is_for_another_design(lacks), lacks.len()))?;
        let needs = fewest.iter().map(Capability::to_string).collect::<Vec<_>>().join(", ");
        Some(match verdict {
            Verdict::Unsupported => format!("needs {needs}"),
            _ => format!("checked in part: the rest needs at least {needs}"),
        })
    }
}

impl Variant {
    fn new<A: Adapter>(
        label: Option<&'static str>,
        build: impl Fn(Setup) -> Result<A, PoolError> + Send + Sync + 'static,
    ) -> Self {
        let build: Build = Arc::new(move |setup| Ok(Arc::new(build(setup)?)));
        Self { label, build }
    }
}

impl fmt::Debug for Subject {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Subject").field(&self.name).finish()
    }
}

/// One case, on one way to build a subject. It displays as the case's name.
#[derive(Clone)]
pub struct Run {
    pub(crate) case: &'static Case,
    pub(crate) capabilities: Vec<Capability>,
    variant: Variant,
}

impl Run {
    /// Runs the case. For a subject with [`Capability::Clock`] it touches nothing but the sync
    /// facade, so a model checker can call it once for each schedule.
    ///
    /// # Errors
    ///
    /// If the pool departs from the contract, or hangs.
    pub fn check(&self) -> Result<(), Failure> {
        kit::run(self).map_err(|(mismatch, pools)| {
            let pools: String = pools.iter().map(|pool| format!("\npool:     {pool}")).collect();
            Failure(format!("{mismatch}{pools}\ncase:     {} {self}", self.case.clause))
        })
    }

    pub(crate) fn build(&self, setup: Setup) -> Result<Arc<dyn Adapter>, PoolError> {
        (self.variant.build)(setup)
    }
}

impl fmt::Display for Run {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.case.name)?;
        self.variant.label.map_or(Ok(()), |label| write!(f, " ({label})"))
    }
}

impl fmt::Debug for Run {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Run({self})")
    }
}

/// A failed [`Run`]: what was expected, what happened, the pool's state, the clause and the case.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct Failure(String);
