//! Charts, as SVG. These modules know nothing of pools.

mod axis;
mod canvas;
mod dots;
mod lines;
mod marker;

use std::collections::BTreeMap;

pub(crate) use axis::Axis;
pub(crate) use canvas::{Heading, Ink};
pub(crate) use dots::{Dot, Dots, Row};
pub(crate) use lines::{Line, Lines};

use crate::text::slug;

/// A finished chart.
#[derive(Clone, Debug)]
pub(crate) struct Figure {
    /// Its file's name among the charts.
    pub(crate) file: String,
    /// Markup whose text is already escaped.
    pub(crate) svg: String,
}

/// Collects the charts of a report, each under a file name of its own.
#[derive(Debug, Default)]
pub(crate) struct Gallery {
    files: BTreeMap<String, String>,
}

impl Gallery {
    pub(crate) fn add(&mut self, name: &str, svg: String) -> Figure {
        let stem = slug(name);
        let mut file = format!("{stem}.svg");
        for n in 2.. {
            if !self.files.contains_key(&file) {
                break;
            }
            file = format!("{stem}-{n}.svg");
        }
        self.files.insert(file.clone(), svg.clone());
        Figure { file, svg }
    }

    pub(crate) fn into_files(self) -> impl Iterator<Item = (String, String)> {
        self.files.into_iter()
    }
}
