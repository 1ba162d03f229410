//! Words: labels, file names and escaping.

use std::fmt::{self, Write};

use poollab_results::{Param, Unit};

/// `1 worker`, `4 workers`.
pub(crate) fn counted(count: usize, noun: &str) -> String {
    plural(count.to_string(), noun)
}

fn plural(amount: String, noun: &str) -> String {
    let ending = if amount == "1" { "" } else { "s" };
    format!("{amount} {noun}{ending}")
}

/// `4 producers, 1 µs tasks`.
pub(crate) fn settings<'a>(params: impl IntoIterator<Item = (&'a Param, &'a u64)>) -> String {
    let phrases = params.into_iter().map(|(&param, &value)| {
        let amount = param.unit().format(value as f64);
        match param {
            Param::Workers => plural(amount, "worker"),
            Param::Producers => plural(amount, "producer"),
            Param::Tasks => plural(amount, "task"),
            Param::TaskNs => format!("{amount} tasks"),
            Param::Bytes => amount,
        }
    });
    phrases.collect::<Vec<_>>().join(", ")
}

/// What to write under the axis of a sweep.
pub(crate) fn param_name(param: Param) -> String {
    match param {
        Param::TaskNs => "task length".into(),
        Param::Bytes => "size".into(),
        Param::Workers | Param::Producers | Param::Tasks => param.to_string(),
    }
}

/// `flood, 4 producers`, or just `flood` when there is nothing to add.
pub(crate) fn qualified(name: &str, detail: &str) -> String {
    match detail {
        "" => name.to_owned(),
        detail => format!("{name}, {detail}"),
    }
}

/// A name that is safe as a file name on any system, and as an HTML id.
pub(crate) fn slug(name: &str) -> String {
    const LONGEST: usize = 100;
    let words = name.split(|c: char| !c.is_ascii_alphanumeric());
    let mut slug = words
        .filter(|w| !w.is_empty())
        .collect::<Vec<_>>()
        .join("-");
    slug.truncate(LONGEST);
    slug.to_ascii_lowercase()
}

/// `90 ns – 1.2 µs`, or nothing if the two ends read the same.
pub(crate) fn range(unit: Unit, low: f64, high: f64) -> String {
    match (unit.format(low), unit.format(high)) {
        (low, high) if low == high => String::new(),
        (low, high) => format!("{low} – {high}"),
    }
}

/// Keeps text from being read as Markdown, HTML or an mdBook directive.
#[derive(Clone, Copy, Debug)]
pub(crate) struct MarkdownEscaper;

impl askama::filters::Escaper for MarkdownEscaper {
    fn write_escaped_str<W: Write>(&self, mut out: W, text: &str) -> fmt::Result {
        text.chars().try_for_each(|c| match c {
            '\n' | '\r' => out.write_char(' '),
            c if r"\`*_[]<>&|#!{}~".contains(c) => write!(out, "\\{c}"),
            c => out.write_char(c),
        })
    }
}
