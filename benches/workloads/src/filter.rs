//! Chooses cases and subjects by name.

use poollab_results::Family;

use crate::{Case, Plan, Subject};

/// A name that chooses nothing.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the messages describe the fields")]
pub enum FilterError {
    /// No case has this name and these parameters.
    #[error("no workload matches `{given}`; choose from: {}", known.join(", "))]
    Workload { given: String, known: Vec<String> },
    /// No subject has this name.
    #[error("no subject is called `{given}`; choose from: {}", known.join(", "))]
    Subject { given: String, known: Vec<String> },
    /// The names are good, but do not go together.
    #[error("none of those subjects runs any of those workloads")]
    Disjoint,
}

/// The cases that `filters` name. A filter is a workload's name, then any parameters that must
/// match, as in `flood/producers=4`. One that matches nothing in `plan` is tried on every case.
pub(crate) fn cases(plan: Plan, filters: &[String]) -> Result<Vec<Case>, FilterError> {
    let (planned, mut all) = (plan.cases(), Plan::Full.cases());
    if filters.is_empty() {
        return Ok(planned);
    }
    let mut chosen = Vec::new();
    for filter in filters {
        let matching = |cases: &[Case]| -> Vec<Case> {
            cases
                .iter()
                .filter(|case| matches(filter, case))
                .cloned()
                .collect()
        };
        let found = [&planned, &all]
            .into_iter()
            .map(|cases| matching(cases))
            .find(|f| !f.is_empty());
        chosen.extend(found.ok_or_else(|| unknown_workload(filter, &all))?);
    }
    all.retain(|case| chosen.contains(case));
    Ok(all)
}

fn matches(filter: &str, case: &Case) -> bool {
    let id = case.id();
    stem(filter) == stem(&id)
        && filter
            .split('/')
            .all(|part| id.split('/').any(|own| own == part))
}

/// Lists the cases of the workload that was meant, or else the workloads.
fn unknown_workload(filter: &str, all: &[Case]) -> FilterError {
    let ids = all.iter().map(Case::id);
    let mut known: Vec<_> = ids.clone().filter(|id| stem(id) == stem(filter)).collect();
    if known.is_empty() {
        known = ids.map(|id| stem(&id).to_owned()).collect();
        known.dedup();
    }
    FilterError::Workload {
        given: filter.into(),
        known,
    }
}

fn stem(name: &str) -> &str {
    name.split_once('/').map_or(name, |(stem, _)| stem)
}

/// The word that chooses a whole family.
fn family_name(subject: &Subject) -> &'static str {
    match subject.about.family {
        Family::Ours => "ours",
        Family::RustPeer => "peers",
        Family::Jdk => "jdk",
    }
}

fn is_among(subject: &Subject, name: &str) -> bool {
    [subject.name(), stem(subject.name()), family_name(subject)].contains(&name)
}

pub(crate) fn check_subjects(all: &[Subject], names: &[String]) -> Result<(), FilterError> {
    let Some(given) = names
        .iter()
        .find(|name| !all.iter().any(|s| is_among(s, name)))
    else {
        return Ok(());
    };
    let known = ["ours", "peers", "jdk"]
        .into_iter()
        .chain(all.iter().map(Subject::name));
    Err(FilterError::Subject {
        given: given.clone(),
        known: known.map(String::from).collect(),
    })
}

/// The subjects that can run `case` and that `names` choose. `ctl` chooses the subject of that
/// name, or, where that one cannot run the case, its variants such as `ctl/scheduled`.
pub(crate) fn subjects<'a>(all: &'a [Subject], names: &[String], case: &Case) -> Vec<&'a Subject> {
    let able: Vec<_> = all.iter().filter(|subject| subject.can_run(case)).collect();
    let chooses = |name: &String, subject: &Subject| {
        if able.iter().any(|exact| exact.name() == name) {
            subject.name() == name
        } else {
            is_among(subject, name)
        }
    };
    let chosen = |subject: &&Subject| names.is_empty() || names.iter().any(|n| chooses(n, subject));
    able.iter().copied().filter(chosen).collect()
}
