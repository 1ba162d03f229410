//! Checks `{{#include FILE:ANCHOR}}`. mdBook shows a missing anchor as an empty listing.

use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

use crate::{files, read};

/// As deep as mdBook follows includes.
const DEEPEST: usize = 10;

static INCLUDE: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(\\?)\{\{\s*#(?:rustdoc_)?include\s+([^\s:}]+):?([^\s}]*)\s*\}\}";
    Regex::new(pattern).expect("the pattern is valid")
});

/// The includes that lead nowhere, in the Markdown files under `src` and in what they include.
///
/// An include by line number is a fault too, since it goes wrong silently when the file changes.
pub fn broken_includes(src: &Path) -> Vec<String> {
    let mut faults = Vec::new();
    for page in files(src, "md") {
        check(&page, 0, &mut faults);
    }
    faults
}

fn check(page: &Path, depth: usize, faults: &mut Vec<String>) {
    for include in INCLUDE.captures_iter(&read(page)) {
        let (directive, [escape, file, anchor]) = include.extract();
        if !escape.is_empty() {
            continue;
        }
        let target = page.with_file_name(file);
        let fault = if !target.is_file() {
            "no such file"
        } else if depth == DEEPEST {
            "includes go round in a circle"
        } else if anchor.is_empty() {
            check(&target, depth + 1, faults);
            continue;
        } else if anchor.chars().all(|c| c.is_ascii_digit() || c == ':') {
            "include by anchor, not by line number"
        } else if !has_anchor(&read(&target), anchor) {
            "no such pair of ANCHOR and ANCHOR_END"
        } else {
            continue;
        };
        faults.push(format!("{}: {directive}: {fault}", page.display()));
    }
}

fn has_anchor(text: &str, anchor: &str) -> bool {
    let name = regex::escape(anchor);
    let pair = format!(r"(?s)ANCHOR:\s*{name}[^\w-].*ANCHOR_END:\s*{name}([^\w-]|$)");
    Regex::new(&pair).is_ok_and(|pair| pair.is_match(text))
}
