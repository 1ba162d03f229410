//! Renders results, and reads the files as a browser would.

mod charts;
mod page;
mod reference;
mod sample;

use std::path::Path;

use poollab_reports::Report;

/// Text that means something in HTML, XML, Markdown, mdBook and a path.
const AWKWARD: &str = "../<img src=x>&\"'订单|*a*{{#include b}}";

fn file<'a>(report: &'a Report, name: &str) -> &'a str {
    let found = report.files().get(Path::new(name));
    found.unwrap_or_else(|| panic!("no {name} among {:?}", report.files().keys()))
}
