//! Turns a results file into charts and one self-contained page. It runs nothing.
//!
//! ```
//! use poollab_reports::Report;
//! use poollab_results::Results;
//!
//! # let dir = tempfile::tempdir()?;
//! let page = Report::new(&Results::default()).write(dir.path())?;
//! assert!(page.ends_with("index.html"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod chart;
mod page;
mod palette;
mod score;
mod section;
mod text;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fs, io};

use poollab_results::Results;

use crate::chart::Gallery;
use crate::page::{BookPage, Page};

const PAGE: &str = "index.html";
const BOOK_PAGE: &str = "book.md";
const CHARTS: &str = "charts";

/// The files made from one set of results: `index.html`, and each of its charts in `charts/`.
///
/// The same results always give the same bytes.
#[derive(Clone, Debug)]
pub struct Report {
    files: BTreeMap<PathBuf, String>,
}

/// A file of the report could not be written.
#[derive(Debug, thiserror::Error)]
#[error("cannot write {path}")]
pub struct WriteError {
    path: PathBuf,
    source: io::Error,
}

impl Report {
    /// Draws the charts and the page.
    pub fn new(results: &Results) -> Self {
        Self::render(results, |page| vec![(PAGE, page.to_string())])
    }

    /// As [`new`](Self::new), and adds `book.md`: a summary for an mdBook to include.
    pub fn with_book_page(results: &Results) -> Self {
        Self::render(results, |page| {
            let summary = BookPage { page }.to_string();
            vec![(PAGE, page.to_string()), (BOOK_PAGE, summary)]
        })
    }

    fn render(results: &Results, pages: impl Fn(&Page) -> Vec<(&'static str, String)>) -> Self {
        let mut gallery = Gallery::default();
        let pages = pages(&Page::new(results, &mut gallery)).into_iter();
        let pages = pages.map(|(name, text)| (name.into(), text));
        let charts = (gallery.into_files()).map(|(name, svg)| (Path::new(CHARTS).join(name), svg));
        Self {
            files: pages.chain(charts).collect(),
        }
    }

    /// Each file's contents, by its path within the report's directory.
    pub fn files(&self) -> &BTreeMap<PathBuf, String> {
        &self.files
    }

    /// Writes the files into `dir`, making it if need be, and returns the path of the page.
    pub fn write(&self, dir: &Path) -> Result<PathBuf, WriteError> {
        for (name, contents) in &self.files {
            let path = dir.join(name);
            fs::create_dir_all(path.parent().unwrap_or(dir))
                .and_then(|()| fs::write(&path, contents))
                .map_err(|source| WriteError { path, source })?;
        }
        Ok(dir.join(PAGE))
    }
}
