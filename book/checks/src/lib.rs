//! Finds broken links, includes and listings in the book, which mdBook only logs or lets pass.
//!
//! Each check returns a line for each fault. `just book` runs them all.

mod includes;
mod links;
mod listings;

use std::path::{Path, PathBuf};

use walkdir::WalkDir;

pub use includes::broken_includes;
pub use links::{broken_links, broken_markdown_links};
pub use listings::loose_listings;

/// The files under `dir` that have this extension, in order of name.
fn files(dir: &Path, extension: &str) -> Vec<PathBuf> {
    let entries = WalkDir::new(dir).sort_by_file_name().into_iter();
    entries
        .map(|entry| entry.unwrap_or_else(|error| panic!("{error}")).into_path())
        .filter(|path| path.extension().is_some_and(|own| own == extension))
        .collect()
}

fn read(path: &Path) -> String {
    std::fs::read_to_string(path).unwrap_or_else(|error| panic!("{}: {error}", path.display()))
}
