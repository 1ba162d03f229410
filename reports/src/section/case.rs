//! One case of a workload: its subjects ranked in a chart, and every figure in a table.

use poollab_results::{Benchmark, Family, Metric, Outcome, Standing, Subject, Unit};

use super::Suite;
use crate::chart::{Axis, Dot, Dots, Figure, Gallery, Heading, Ink, Row};
use crate::palette::Palette;
use crate::score::{Place, Score};
use crate::text::{qualified, range, settings};

/// What a subject costs besides time. These join the table wherever they were read.
const COSTS: [Metric; 2] = [Metric::Cpu, Metric::Memory];

#[derive(Debug)]
pub(crate) struct Case<'a> {
    pub(crate) title: String,
    pub(crate) anchor: String,
    pub(crate) main: bool,
    pub(crate) figures: Vec<Figure>,
    /// The table's headings, one for each metric.
    pub(crate) metrics: Vec<String>,
    pub(crate) rows: Vec<SubjectRow<'a>>,
    /// The cross-core latency at which the subjects are compared.
    pub(crate) mode: Option<String>,
    /// The subjects whose measurement failed, and how.
    pub(crate) failures: Vec<(&'a str, &'a str)>,
    /// The subjects that could not be measured here, and why.
    pub(crate) unavailable: Vec<(&'a str, &'a str)>,
}

#[derive(Debug)]
pub(crate) struct SubjectRow<'a> {
    pub(crate) subject: &'a Subject,
    /// `None` for the best peer itself, too.
    pub(crate) score: Option<Score>,
    pub(crate) notes: &'a [String],
    /// The median and the quartiles of each metric.
    pub(crate) figures: Vec<Option<(String, String)>>,
    /// How many samples the figures rest on, and how many were taken.
    pub(crate) samples: (usize, usize),
}

impl<'a> Case<'a> {
    pub(super) fn new(case: &'a Benchmark, palette: &mut Palette, gallery: &mut Gallery) -> Self {
        let workload = &case.workload;
        let title = qualified(&workload.name, &settings(&workload.params));

        let headline = workload.headline();
        let others = workload.metrics.iter().copied().skip(1);
        let mut metrics: Vec<_> = [headline].into_iter().chain(others).collect();
        let figures = (metrics.iter())
            .filter_map(|&metric| {
                let chart = ranking(case, &title, metric, palette)?;
                Some(gallery.add(&format!("{} {metric:?}", workload.id()), chart.svg()))
            })
            .collect();
        metrics.extend(COSTS.iter().filter(|cost| !workload.metrics.contains(cost)));
        let columns: Vec<_> = metrics.iter().map(|&m| (m, case.standings(m))).collect();

        let (mut failures, mut unavailable) = (Vec::new(), Vec::new());
        for measurement in &case.measurements {
            let name = measurement.subject.name.as_str();
            match &measurement.outcome {
                Outcome::Samples(_) => {}
                Outcome::Failed(how) => failures.push((name, how.as_str())),
                Outcome::Unavailable(why) => unavailable.push((name, why.as_str())),
            }
        }

        Self {
            title,
            anchor: Suite::anchor(case),
            main: workload.main,
            figures,
            metrics: (metrics.iter().map(|m| m.label(&workload.operation))).collect(),
            rows: (case.standings(headline).iter())
                .filter(|standing| !standing.measurement.samples().is_empty())
                .map(|standing| SubjectRow::new(standing, &columns))
                .collect(),
            mode: (case.cross_core_mode())
                .map(|mode| range(Unit::Nanoseconds, *mode.start() as f64, *mode.end() as f64)),
            failures,
            unavailable,
        }
    }
}

impl<'a> SubjectRow<'a> {
    fn new(headline: &Standing<'a>, columns: &[(Metric, Vec<Standing>)]) -> Self {
        let subject = &headline.measurement.subject;
        let figure = |(metric, standings): &(Metric, Vec<Standing>)| {
            let own = (standings.iter()).find(|s| s.measurement.subject.name == subject.name)?;
            let (summary, unit) = (own.summary?, metric.unit());
            Some((
                unit.format(summary.median),
                range(unit, summary.q1, summary.q3),
            ))
        };
        let used = headline.summary.map_or(0, |summary| summary.count);
        Self {
            subject,
            score: (headline
                .ratio
                .filter(|ratio| ratio.peer.subject != *subject))
            .map(Score::from),
            notes: &headline.measurement.notes,
            figures: columns.iter().map(figure).collect(),
            samples: (used, headline.measurement.samples().len()),
        }
    }
}

/// `None` if no subject has a figure for `metric`.
fn ranking(case: &Benchmark, title: &str, metric: Metric, palette: &mut Palette) -> Option<Dots> {
    let standings = case.standings(metric);
    let mut extremes = Vec::new();
    let row = |standing: &Standing| {
        let (subject, summary) = (&standing.measurement.subject, standing.summary?);
        extremes.extend([summary.min, summary.max]);
        let ratio = match standing.ratio {
            None => (String::new(), Ink::Muted),
            Some(ratio) if ratio.peer.subject == *subject => ("best peer".into(), Ink::Muted),
            Some(ratio) => {
                let score = Score::from(ratio);
                let ink = match (subject.family, score.place) {
                    (Family::Ours, Place::Ahead) => Ink::Ahead,
                    (Family::Ours, Place::Behind) => Ink::Behind,
                    _ => Ink::Muted,
                };
                (score.to_string(), ink)
            }
        };
        Some(Row {
            label: subject.name.clone(),
            note: None,
            bold: subject.family == Family::Ours,
            figures: vec![(metric.unit().format(summary.median), Ink::Text), ratio],
            dots: vec![Dot {
                style: palette.style(&subject.name),
                estimate: summary.estimate(),
                extremes: Some((summary.min, summary.max)),
                label: None,
            }],
        })
    };
    let rows: Vec<_> = standings.iter().filter_map(row).collect();
    let label = metric.label(&case.workload.operation);
    (!rows.is_empty()).then(|| Dots {
        heading: Heading {
            title: format!("{title}: {label}"),
            key: "Best first; ours in bold. Marker: median. Bar: quartiles. Line: all samples."
                .into(),
        },
        axis: Axis::fitting(&label, metric.unit(), &extremes),
        rows,
        legend: Vec::new(),
        par: None,
    })
}
