//! Checks links. Those to other sites are let be, so that the check works offline.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use pulldown_cmark::{Event, Options, Parser, Tag};
use scraper::{Html, Selector};

use crate::{files, read};

/// The links and images in a built book that lead to no file of it, or to no id in that file.
///
/// It reads the HTML, not the Markdown, so the ids are the ones that mdBook really gave.
pub fn broken_links(built: &Path) -> Vec<String> {
    let pages = files(built, "html");
    assert!(!pages.is_empty(), "no pages in {}", built.display());
    let root = real(built).expect("it has pages");
    let pages: Vec<_> = (pages.iter().filter_map(|page| real(page)))
        .map(|page| (Html::parse_document(&read(&page)), page))
        .collect();
    let ids: HashMap<_, HashSet<_>> = (pages.iter())
        .map(|(html, page)| (page, values(html, "[id]", &["id"]).into_iter().collect()))
        .collect();

    let mut faults = Vec::new();
    // mdBook's page for printing repeats all the others.
    for (html, page) in pages
        .iter()
        .filter(|(_, page)| !page.ends_with("print.html"))
    {
        for link in values(html, "main a, main img", &["href", "src"]) {
            let Some((target, id)) = follow(page, link) else {
                continue;
            };
            let fault = match real(&target).filter(|target| target.starts_with(&root)) {
                None => "no such file in the book",
                Some(_) if id.is_empty() => continue,
                Some(target) if ids.get(&target).is_some_and(|ids| ids.contains(id)) => continue,
                Some(_) => "no such id",
            };
            faults.push(format!("{}: {link}: {fault}", page.display()));
        }
    }
    faults
}

/// The links and images in a Markdown file, such as the README, that lead to no file.
pub fn broken_markdown_links(page: &Path) -> Vec<String> {
    let text = read(page);
    let links = Parser::new_ext(&text, Options::ENABLE_TABLES).filter_map(|event| match event {
        Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => Some(dest_url),
        _ => None,
    });
    links
        .filter(|link| follow(page, link).is_some_and(|(target, _)| !target.exists()))
        .map(|link| format!("{}: {link}: no such file", page.display()))
        .collect()
}

/// The file and the id that a link in `page` names. `None` if it leads to another site.
fn follow<'a>(page: &Path, link: &'a str) -> Option<(PathBuf, &'a str)> {
    match link.split_once('#').unwrap_or((link, "")) {
        (file, _) if file.contains(':') => None,
        ("", id) => Some((page.to_owned(), id)),
        (file, id) => Some((page.with_file_name(file), id)),
    }
}

fn real(path: &Path) -> Option<PathBuf> {
    path.canonicalize().ok()
}

fn values<'a>(html: &'a Html, selector: &str, attributes: &[&str]) -> Vec<&'a str> {
    let selector = Selector::parse(selector).expect("the selector is valid");
    (html.select(&selector))
        .filter_map(|element| attributes.iter().find_map(|name| element.attr(name)))
        .collect()
}
