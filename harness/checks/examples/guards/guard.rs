//! The guards, as `guards.toml` describes them.

use std::collections::BTreeMap;
use std::fs;

use anyhow::{Context, ensure};
use poollab_checks::story::Focus;
use poollab_checks::workspace_root;
use poollab_conformance::contract::{self, Clause};
use serde::Deserialize;

use crate::patch::{self, Patched};

const LIST: &str = "harness/checks/guards.toml";

/// The head of `guards.toml` says what the fields mean.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Guard {
    #[serde(skip)]
    pub(crate) id: String,
    pub(crate) name: String,
    pub(crate) title: String,
    clause: String,
    pub(crate) model: String,
    pub(crate) failure: String,
    pub(crate) focus: Focus,
    pub(crate) file: String,
    patch: String,
}

impl Guard {
    /// Every guard, in the order of their ids.
    pub(crate) fn all() -> anyhow::Result<Vec<Self>> {
        let text = fs::read_to_string(workspace_root().join(LIST)).context(LIST)?;
        let by_id: BTreeMap<String, Self> = toml::from_str(&text).context(LIST)?;
        Ok(by_id
            .into_iter()
            .map(|(id, guard)| Self { id, ..guard })
            .collect())
    }

    /// Whether `word` is the guard's name or id. `GUARD-07`, `07` and `7` all do.
    pub(crate) fn is_called(&self, word: &str) -> bool {
        let number = |id: &str| {
            id.to_uppercase()
                .trim_start_matches("GUARD-")
                .parse::<u32>()
                .ok()
        };
        self.name.eq_ignore_ascii_case(word)
            || number(word).is_some_and(|it| Some(it) == number(&self.id))
    }

    pub(crate) fn clause(&self) -> anyhow::Result<&'static Clause> {
        contract::clause(&self.clause)
            .with_context(|| format!("there is no clause {}", self.clause))
    }

    /// The guard's file, with the guard taken out.
    pub(crate) fn patched(&self) -> anyhow::Result<Patched> {
        let Self { id, file, .. } = self;
        let source =
            fs::read_to_string(workspace_root().join(file)).with_context(|| file.clone())?;
        let patched = patch::apply(&self.patch, &source)
            .with_context(|| format!("the patch in {LIST} does not fit {file}"))?;
        ensure!(
            patched.diff.contains(id),
            "no comment on the patched lines of {file} names {id}"
        );
        Ok(patched)
    }
}

/// These need no checker, so an ordinary `cargo test` notices a patch that has gone stale.
#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn every_patch_fits_and_every_clause_exists() {
        for guard in Guard::all().unwrap() {
            if let Err(error) = guard.patched().and_then(|_| guard.clause()) {
                panic!("{}: {error:#}", guard.id);
            }
        }
    }

    #[test]
    fn every_guard_in_the_source_has_an_exhibit() {
        let mut named = BTreeSet::new();
        for entry in walkdir::WalkDir::new(workspace_root().join("impls")) {
            let text = fs::read_to_string(entry.unwrap().path()).unwrap_or_default();
            let ids = text
                .match_indices("GUARD-")
                .filter_map(|(at, _)| text.get(at..at + 8));
            named.extend(ids.filter(|id| !id.ends_with("nn")).map(String::from));
        }
        assert_eq!(
            named,
            Guard::all()
                .unwrap()
                .into_iter()
                .map(|guard| guard.id)
                .collect()
        );
    }

    #[test]
    fn a_guard_answers_to_its_name_and_its_number() {
        let guards = Guard::all().unwrap();
        let called = |word| {
            Vec::from_iter(
                guards
                    .iter()
                    .filter(|it| it.is_called(word))
                    .map(|it| &it.id),
            )
        };
        for word in ["GUARD-01", "guard-01", "01", "1", "execute-recheck"] {
            assert_eq!(called(word), ["GUARD-01"], "{word}");
        }
        assert!(called("").is_empty() && called("execute").is_empty());
    }
}
