//! Checks the book, and shows that each check catches the faults it is there for.

use std::fs;
use std::path::{Path, PathBuf};

use poollab_book_checks::{broken_includes, broken_links, broken_markdown_links, loose_listings};
use tempfile::TempDir;

fn in_checkout(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("../..")
        .join(path)
}

#[track_caller]
fn assert_none(faults: &[String]) {
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
}

#[test]
fn the_book_includes_only_what_exists() {
    assert_none(&broken_includes(&in_checkout("book/src")));
}

#[test]
fn the_rust_in_the_book_is_compiled() {
    assert_none(&loose_listings(&in_checkout("book/src")));
}

#[test]
#[ignore = "needs the built book: run `just book`"]
fn the_links_in_the_book_lead_somewhere() {
    assert_none(&broken_links(&in_checkout("target/book")));
}

#[test]
fn the_links_in_the_readme_lead_somewhere() {
    assert_none(&broken_markdown_links(&in_checkout("README.md")));
}

fn folder(files: &[(&str, &str)]) -> TempDir {
    let dir = TempDir::new().unwrap();
    for (name, text) in files {
        let path = dir.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    dir
}

/// The faults, less the page that each starts with.
fn what(faults: &[String]) -> Vec<&str> {
    let parts = faults.iter().map(|fault| fault.split_once(": ").unwrap());
    parts.map(|(_, what)| what).collect()
}

#[test]
fn broken_includes_are_found() {
    let page = r"{{#include ../a.rs}} {{#include ../a.rs:add-one}} \{{#include escaped.rs}}
        {{#include ../b.rs}} {{#include ../a.rs:add}} {{#rustdoc_include ../a.rs:open}}
        {{#include ../a.rs:2:5}} {{#include ../nested.txt}} {{#include ../loop.txt}}";
    let dir = folder(&[
        ("src/page.md", page),
        (
            "a.rs",
            "// ANCHOR: open\n// ANCHOR: add-one\nx + 1\n// ANCHOR_END: add-one",
        ),
        ("nested.txt", "{{#include a.rs}} {{#include c.rs}}"),
        ("loop.txt", "{{#include loop.txt}}"),
    ]);
    assert_eq!(
        what(&broken_includes(&dir.path().join("src"))),
        [
            "{{#include ../b.rs}}: no such file",
            "{{#include ../a.rs:add}}: no such pair of ANCHOR and ANCHOR_END",
            "{{#rustdoc_include ../a.rs:open}}: no such pair of ANCHOR and ANCHOR_END",
            "{{#include ../a.rs:2:5}}: include by anchor, not by line number",
            "{{#include c.rs}}: no such file",
            "{{#include loop.txt}}: includes go round in a circle",
        ]
    );
}

#[test]
fn loose_listings_are_found() {
    let chapter = [
        "<p class=\"file\">a/b.rs</p>\n\n```rust\n{{#include ../../a/b.rs:c}}\n```",
        "<p class=\"file\">a/b.rs</p>\n\n```rust\n{{#include ../c.rs}}\n```",
        "```rust,ignore\nlet x = 1;\n```",
        "```rust\n{{#include ../c.rs}}\nlet x = 1;\n```",
        "```\nlet x = 1;\n```",
        "```java\nint x = 1;\n```",
    ];
    let dir = folder(&[
        ("chapter.md", &chapter.join("\n\n")),
        ("reference/page.md", "```rust\n{{#include ../c.rs}}\n```"),
    ]);
    assert_eq!(
        what(&loose_listings(dir.path())),
        [
            r#"line 9: put <p class="file">book/c.rs</p> above it"#,
            "line 13: include Rust from a file that is compiled",
            "line 17: include Rust from a file that is compiled",
            "line 22: name the block's language",
        ]
    );
}

#[test]
fn broken_links_are_found() {
    let page = r##"<main id="top">
        <a href="#top"></a> <a href="b/b.html#there"></a> <a href="https://example.org/#x"></a>
        <a href="#there"></a> <a href="b/b.html#top"></a> <a href="c.html"></a>
        <a href="../outside.txt"></a> <img src="d.svg"></main>"##;
    let dir = folder(&[
        ("book/a.html", page),
        (
            "book/b/b.html",
            r#"<main id="there"><a href="../a.html#top"></a></main>"#,
        ),
        ("outside.txt", ""),
        (
            "README.md",
            "[a](book/a.html#top) [b](#b) ![c](c.svg) `[d](d)`",
        ),
    ]);
    assert_eq!(
        what(&broken_links(&dir.path().join("book"))),
        [
            "#there: no such id",
            "b/b.html#top: no such id",
            "c.html: no such file in the book",
            "../outside.txt: no such file in the book",
            "d.svg: no such file in the book",
        ]
    );
    let readme = broken_markdown_links(&dir.path().join("README.md"));
    assert_eq!(what(&readme), ["c.svg: no such file"]);
}
