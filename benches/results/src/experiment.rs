//! Experiments: a question, charts and a verdict, in a form that the report can draw unaided.

use serde::{Deserialize, Serialize};

use crate::{Estimate, RunId, Unit};

/// A question about pools, and what the measurements say.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Experiment {
    /// A short name, unique in a file.
    pub id: String,
    /// When and where it ran.
    pub run: RunId,
    /// What it asks.
    pub question: String,
    /// How it finds out, and within what budget.
    pub method: String,
    /// What it measured.
    pub charts: Vec<Chart>,
    /// The answer, computed from the charts' data.
    pub verdict: String,
    /// What was scaled down or unavailable.
    pub notes: Vec<String>,
}

/// Named series on one pair of axes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Chart {
    /// What it shows.
    pub title: String,
    /// The horizontal axis.
    pub x: Axis,
    /// The vertical axis.
    pub y: Axis,
    /// The data.
    pub series: Vec<Series>,
}

/// One axis of a chart.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Axis {
    /// What it measures, without the unit.
    pub label: String,
    /// The unit of its values.
    pub unit: Unit,
    /// How values are spaced on it.
    pub scale: Scale,
}

/// How values are spaced on an axis.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Scale {
    /// Evenly.
    Linear,
    /// By their logarithm.
    Log,
    /// The values are indices into these names. For the horizontal axis only.
    Categories(Vec<String>),
}

/// One line, or one set of points.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Series {
    /// Its name in the legend. A subject's name gets that subject's colour.
    pub name: String,
    /// How to draw it.
    pub mark: Mark,
    /// In order of `x`.
    pub points: Vec<Point>,
}

/// How to draw a series.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Mark {
    /// Measurements joined by a line.
    Line,
    /// Measurements that stand apart.
    Points,
    /// A formula or a limit, not a measurement.
    Reference,
}

/// One value of a series.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Point {
    /// Where it was measured.
    pub x: f64,
    /// What was measured, with its uncertainty.
    pub y: Estimate,
}
