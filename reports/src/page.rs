//! The page, and its summary for the book.

use askama::Template;
use poollab_results::Results;

use crate::chart::Gallery;
use crate::palette::Palette;
use crate::section::{
    self, Card, ExperimentSection, Matrix, Scoreboard, Setup, Showing, Suite, WorkloadSection,
};

#[derive(Template)]
#[template(path = "page.html")]
pub(crate) struct Page<'a> {
    cards: Vec<Card>,
    scoreboard: Option<Scoreboard<'a>>,
    matrix: Option<Matrix<'a>>,
    workloads: Vec<WorkloadSection<'a>>,
    experiments: Vec<ExperimentSection<'a>>,
    setup: Setup<'a>,
}

#[derive(Template)]
#[template(path = "book.md")]
pub(crate) struct BookPage<'a> {
    pub(crate) page: &'a Page<'a>,
}

impl<'a> Page<'a> {
    pub(crate) fn new(results: &'a Results, gallery: &mut Gallery) -> Self {
        let mut palette = Palette::default();
        let suites = Suite::all(&results.benchmarks);
        let scoreboard = Scoreboard::new(&suites, &mut palette, gallery);
        let matrix = results.conformance.as_ref().map(Matrix::new);
        let workloads = (suites.iter())
            .map(|suite| WorkloadSection::new(suite, &mut palette, gallery))
            .collect();
        // A copy each: only subjects need to look the same from one experiment to the next.
        let experiments = (results.experiments.iter())
            .map(|experiment| ExperimentSection::new(experiment, &mut palette.clone(), gallery))
            .collect();
        Self {
            cards: section::cards(scoreboard.as_ref(), matrix.as_ref()),
            scoreboard,
            matrix,
            workloads,
            experiments,
            setup: Setup::new(results),
        }
    }
}
