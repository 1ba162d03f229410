//! Task names, and ranges of them such as `t1..t200`.

use super::{MAX_NAME_CHARS, MAX_STEPS, Name};

/// The names that `word` stands for: itself, unless it is a range.
pub(super) fn expand(word: &str) -> Result<Vec<Name>, String> {
    let Some((from, to)) = range(word) else {
        return Ok(vec![checked(word)?]);
    };
    // `t1..200` is short for `t1..t200`.
    if !to.stem.is_empty() && to.stem != from.stem || from.number > to.number {
        return Err(format!(
            "expected a range that counts up under one prefix, such as `t1..t200`, found `{word}`"
        ));
    }
    if to.number - from.number >= MAX_STEPS as u128 {
        return Err(too_many_steps());
    }
    let Numbered { stem, width, .. } = from;
    (from.number..=to.number)
        .map(|number| checked(&format!("{stem}{number:0width$}")))
        .collect()
}

/// The name in `word`, where a range would make no sense.
pub(super) fn single(word: &str) -> Result<Name, String> {
    match range(word) {
        Some(_) => Err(format!(
            "expected one task's name, found the range `{word}`"
        )),
        None => checked(word),
    }
}

pub(super) fn too_many_steps() -> String {
    format!("expected at most {MAX_STEPS} steps, counting each task of a range")
}

fn checked(word: &str) -> Result<Name, String> {
    if word.chars().count() > MAX_NAME_CHARS {
        return Err(format!(
            "expected a task name of at most {MAX_NAME_CHARS} characters"
        ));
    }
    Ok(word.into())
}

fn range(word: &str) -> Option<(Numbered<'_>, Numbered<'_>)> {
    let (from, to) = word.split_once("..")?;
    Some((Numbered::parse(from)?, Numbered::parse(to)?))
}

/// A word that ends in digits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Numbered<'a> {
    pub(crate) stem: &'a str,
    pub(crate) number: u128,
    width: usize,
}

impl<'a> Numbered<'a> {
    pub(crate) fn parse(word: &'a str) -> Option<Self> {
        let stem = word.trim_end_matches(|c: char| c.is_ascii_digit());
        let digits = &word[stem.len()..];
        (!digits.is_empty()).then(|| Self {
            stem,
            number: digits.parse().unwrap_or(u128::MAX),
            width: digits.len(),
        })
    }
}
