//! One workload: a chart for each sweep, then its cases.

use std::collections::BTreeSet;

use poollab_results::{Benchmark, Family, Mark, Param, Point, Workload};

use super::case::Case;
use super::{Suite, distinct, grouped};
use crate::chart::{Axis, Figure, Gallery, Heading, Line, Lines};
use crate::palette::Palette;
use crate::text::{param_name, qualified, settings, slug};

/// Fewer cases than this are read more easily one by one than as a line.
const SHORTEST_SWEEP: usize = 3;

#[derive(Debug)]
pub(crate) struct WorkloadSection<'a> {
    pub(crate) workload: &'a Workload,
    pub(crate) anchor: String,
    pub(crate) sweeps: Vec<Figure>,
    pub(crate) cases: Vec<Case<'a>>,
}

impl<'a> WorkloadSection<'a> {
    pub(crate) fn new(suite: &Suite<'a>, palette: &mut Palette, gallery: &mut Gallery) -> Self {
        let params = (suite.cases.iter()).flat_map(|case| case.workload.params.keys());
        let mut sweeps = Vec::new();
        for param in params.copied().collect::<BTreeSet<_>>() {
            let steps = (suite.cases.iter().copied())
                .filter_map(|case| Some((*case.workload.params.get(&param)? as f64, case)));
            let fixed = |(_, case): &(f64, &Benchmark)| {
                settings((case.workload.params.iter()).filter(|&(&other, _)| other != param))
            };
            for (fixed, steps) in grouped(steps, fixed) {
                let title = qualified(&suite.workload.name, &fixed);
                if let Some(chart) = sweep(&title, suite.workload, param, &steps, palette) {
                    let name = format!("{title} by {param}").replace('µ', "u");
                    sweeps.push(gallery.add(&name, chart.svg()));
                }
            }
        }
        Self {
            workload: suite.workload,
            anchor: format!("workload-{}", slug(&suite.workload.name)),
            sweeps,
            cases: (suite.cases.iter())
                .map(|case| Case::new(case, palette, gallery))
                .collect(),
        }
    }
}

/// The headline metric of every subject at each step. `None` if there is too little to draw.
fn sweep(
    title: &str,
    workload: &Workload,
    param: Param,
    steps: &[(f64, &Benchmark)],
    palette: &mut Palette,
) -> Option<Lines> {
    let metric = workload.headline();
    let points: Vec<_> = (steps.iter())
        .flat_map(|&(x, case)| {
            case.standings(metric).into_iter().filter_map(move |own| {
                let y = own.summary?.estimate();
                Some((&own.measurement.subject, Point { x, y }))
            })
        })
        .collect();
    if steps.len() < SHORTEST_SWEEP || points.is_empty() {
        return None;
    }

    let line = |name: &str| {
        let own = points.iter().filter(|(subject, _)| subject.name == name);
        Line {
            name: name.to_owned(),
            style: palette.style(name),
            mark: Mark::Line,
            bold: (own.clone()).any(|(subject, _)| subject.family == Family::Ours),
            points: own.map(|&(_, point)| point).collect(),
        }
    };
    let subjects = distinct(points.iter().map(|(subject, _)| subject.name.as_str()));
    let xs: Vec<_> = steps.iter().map(|&(x, _)| x).collect();
    let ys: Vec<_> = (points.iter().flat_map(|(_, p)| [p.y.low, p.y.high])).collect();
    let (label, across) = (metric.label(&workload.operation), param_name(param));
    let better = if metric.higher_is_better() {
        "Higher"
    } else {
        "Lower"
    };
    Some(Lines {
        heading: Heading {
            title: format!("{title}: {label} against {across}"),
            key: format!("{better} is better; ours in bold. Marker: median. Bar: quartiles."),
        },
        x: Axis::log(&across, param.unit(), &xs).stopping_at(&xs),
        y: Axis::fitting(&label, metric.unit(), &ys),
        lines: subjects.into_iter().map(line).collect(),
    })
}
