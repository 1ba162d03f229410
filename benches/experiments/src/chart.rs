//! Shorthand for building the charts of the results file.

use poollab_results::{Axis, Chart, Estimate, Mark, Point, Scale, Series, Unit};

pub(crate) fn linear(label: &str, unit: Unit) -> Axis {
    let (label, scale) = (label.into(), Scale::Linear);
    Axis { label, unit, scale }
}

pub(crate) fn log(label: &str, unit: Unit) -> Axis {
    let (label, scale) = (label.into(), Scale::Log);
    Axis { label, unit, scale }
}

/// An axis of names. Its series are made by [`dots`].
pub(crate) fn rows(names: impl IntoIterator<Item: Into<String>>) -> Axis {
    Axis {
        scale: Scale::Categories(names.into_iter().map(Into::into).collect()),
        ..linear("", Unit::Count)
    }
}

/// Leaves out any series that has no points.
pub(crate) fn chart(
    title: &str,
    (x, y): (Axis, Axis),
    series: impl IntoIterator<Item = Series>,
) -> Chart {
    let series = series.into_iter().filter(|s| !s.points.is_empty());
    let (title, series) = (title.into(), series.collect());
    Chart {
        title,
        x,
        y,
        series,
    }
}

pub(crate) fn line(name: &str, points: impl IntoIterator<Item = (f64, Estimate)>) -> Series {
    series(name, Mark::Line, points)
}

/// One value for each of the [`rows`].
pub(crate) fn dots(name: &str, values: impl IntoIterator<Item = Estimate>) -> Series {
    series(name, Mark::Points, (0..).map(f64::from).zip(values))
}

pub(crate) fn formula(name: &str, points: impl IntoIterator<Item = (f64, f64)>) -> Series {
    let points = points.into_iter().map(|(x, y)| (x, Estimate::exact(y)));
    series(name, Mark::Reference, points)
}

fn series(name: &str, mark: Mark, points: impl IntoIterator<Item = (f64, Estimate)>) -> Series {
    let points = points.into_iter().filter(|(_, y)| y.value.is_finite());
    Series {
        name: name.into(),
        mark,
        points: points.map(|(x, y)| Point { x, y }).collect(),
    }
}
