//! An experiment: its question, its verdict and its charts.

use poollab_results::{Chart, Experiment, Mark, Point, Scale};

use crate::chart::{Axis, Dot, Dots, Figure, Gallery, Heading, Line, Lines, Row};
use crate::palette::Palette;
use crate::text::slug;

#[derive(Debug)]
pub(crate) struct ExperimentSection<'a> {
    pub(crate) experiment: &'a Experiment,
    pub(crate) anchor: String,
    pub(crate) figures: Vec<Figure>,
}

impl<'a> ExperimentSection<'a> {
    pub(crate) fn new(
        experiment: &'a Experiment,
        palette: &mut Palette,
        gallery: &mut Gallery,
    ) -> Self {
        let anchor = format!("experiment-{}", slug(&experiment.id));
        let figure = |(n, chart): (u32, &Chart)| {
            let svg = match &chart.x.scale {
                Scale::Categories(names) => categories(chart, names, palette).svg(),
                Scale::Linear | Scale::Log => lines(chart, palette).svg(),
            };
            gallery.add(&format!("{anchor}-{n}"), svg)
        };
        Self {
            experiment,
            figures: (1..).zip(&experiment.charts).map(figure).collect(),
            anchor,
        }
    }
}

fn points(chart: &Chart) -> impl Iterator<Item = &Point> {
    chart.series.iter().flat_map(|series| &series.points)
}

fn axis(axis: &poollab_results::Axis, values: &[f64]) -> Axis {
    match axis.scale {
        Scale::Log => Axis::log(&axis.label, axis.unit, values),
        Scale::Linear | Scale::Categories(_) => Axis::linear(&axis.label, axis.unit, values),
    }
}

fn value_axis(chart: &Chart) -> Axis {
    let values = points(chart).flat_map(|Point { y, .. }| [y.low, y.value, y.high]);
    axis(&chart.y, &values.collect::<Vec<_>>())
}

fn heading(chart: &Chart, also: Option<&str>) -> Heading {
    let uncertain = points(chart).any(|point| point.y.low < point.y.high);
    let key = uncertain.then_some("Bars and bands show the uncertainty.");
    Heading {
        title: chart.title.clone(),
        key: key.into_iter().chain(also).collect::<Vec<_>>().join(" "),
    }
}

fn lines(chart: &Chart, palette: &mut Palette) -> Lines {
    let xs: Vec<_> = points(chart).map(|point| point.x).collect();
    let dashed = (chart.series.iter()).any(|series| series.mark == Mark::Reference);
    let key = dashed.then_some("A dashed line is a formula or a limit, not a measurement.");
    Lines {
        heading: heading(chart, key),
        x: axis(&chart.x, &xs),
        y: value_axis(chart),
        lines: (chart.series.iter())
            .map(|series| Line {
                name: series.name.clone(),
                style: palette.style(&series.name),
                mark: series.mark,
                bold: false,
                points: series.points.clone(),
            })
            .collect(),
    }
}

/// Categories become rows, where their names have room.
fn categories(chart: &Chart, names: &[String], palette: &mut Palette) -> Dots {
    let legend: Vec<_> = (chart.series.iter())
        .map(|series| (series.name.clone(), palette.style(&series.name)))
        .collect();
    let row = |(index, name): (usize, &String)| {
        let mut row = Row {
            label: name.clone(),
            ..Row::default()
        };
        for (series, &(_, style)) in chart.series.iter().zip(&legend) {
            let here = (series.points.iter()).filter(|point| point.x == index as f64);
            row.dots.extend(here.map(|point| Dot {
                style,
                estimate: point.y,
                extremes: None,
                label: Some(chart.y.unit.format(point.y.value)),
            }));
        }
        row
    };
    Dots {
        heading: heading(chart, None),
        axis: value_axis(chart),
        rows: names.iter().enumerate().map(row).collect(),
        legend,
        par: None,
    }
}
