//! Checks that the Rust on a page comes from a source file, and that a chapter says which.

use std::path::Path;
use std::sync::LazyLock;

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};
use regex::Regex;

use crate::{files, read};

/// A fenced block that holds one include of a Rust file. The capture is its path.
static INCLUDED: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"^```.*\n\{\{#include ([^\s:}]+\.rs)(?::[\w-]+)?\}\}\s*```$";
    Regex::new(pattern).expect("the pattern is valid")
});

/// The code blocks under `src` that nothing compiles, or that do not say what they are.
///
/// A chapter, which is a page directly in `src`, names each listing's file on the line above it.
pub fn loose_listings(src: &Path) -> Vec<String> {
    let mut faults = Vec::new();
    for page in files(src, "md") {
        let text = read(&page);
        for (event, range) in Parser::new(&text).into_offset_iter() {
            let Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(language))) = event else {
                continue;
            };
            let (before, block) = (&text[..range.start], text[range].trim_end());
            if let Some(fault) = fault(&language, block, before, page.parent() == Some(src)) {
                let line = before.lines().count() + 1;
                faults.push(format!("{}: line {line}: {fault}", page.display()));
            }
        }
    }
    faults
}

fn fault(language: &str, block: &str, before: &str, in_chapter: bool) -> Option<String> {
    match language.split(',').next() {
        Some("") => return Some("name the block's language".to_owned()),
        Some("rust" | "rs") => {}
        _ => return None,
    }
    let Some(include) = INCLUDED.captures(block) else {
        return Some("include Rust from a file that is compiled".to_owned());
    };
    let label = format!(r#"<p class="file">{}</p>"#, in_checkout(&include[1]));
    (in_chapter && !before.trim_end().ends_with(&label)).then(|| format!("put {label} above it"))
}

/// The path from the root of the checkout, given the path from a chapter.
fn in_checkout(path: &str) -> String {
    match path.strip_prefix("../../") {
        Some(path) => path.to_owned(),
        None => path.replacen("../", "book/", 1),
    }
}
