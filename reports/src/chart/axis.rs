//! An axis that fits its data, with ticks at round values of its unit.

use std::ops::Range;

use plotters::coord::ranged1d::Ranged;
use plotters::coord::types::RangedCoordf64;
use plotters::element::PathElement;
use plotters::style::text_anchor::HPos;
use poollab_results::Unit;

use super::canvas::{self, Area, Drawn, Ink, MARGIN};

/// The share of the data's span that is left free at each end.
const PADDING: f64 = 0.04;

/// Values are cut off here, far beyond any measurement, so that the arithmetic stays finite.
const LARGEST: f64 = 1e30;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Spacing {
    Linear,
    Log,
}

#[derive(Clone, Debug)]
pub(crate) struct Axis {
    label: String,
    unit: Unit,
    spacing: Spacing,
    range: Range<f64>,
    /// Where to put ticks in place of round values.
    stops: Vec<f64>,
}

impl Axis {
    /// An axis that includes zero.
    pub(crate) fn linear(label: &str, unit: Unit, values: &[f64]) -> Self {
        let values = values.iter().map(|value| value.clamp(-LARGEST, LARGEST));
        let (low, high) = bounds(values.chain([0.0])).unwrap_or_default();
        let high = if high - low > 1e-9 { high } else { low + 1.0 };
        Self {
            label: label.to_owned(),
            unit,
            spacing: Spacing::Linear,
            range: low..high + (high - low) * PADDING,
            stops: Vec::new(),
        }
    }

    /// A logarithmic axis. Zero has no place on one, and is drawn at its lower end.
    pub(crate) fn log(label: &str, unit: Unit, values: &[f64]) -> Self {
        let positive = values.iter().filter(|&&value| value > 0.0);
        let Some((low, high)) = bounds(positive.map(|v| v.clamp(1.0 / LARGEST, LARGEST))) else {
            return Self::linear(label, unit, values);
        };
        let span = high / low;
        // A span of three always holds a 1, a 2 or a 5.
        let margin = span.powf(PADDING).max((3.0 / span).sqrt());
        Self {
            label: format!("{label} (log scale)"),
            unit,
            spacing: Spacing::Log,
            range: low / margin..high * margin,
            stops: Vec::new(),
        }
    }

    /// Logarithmic if a linear axis would squash the small values together.
    pub(crate) fn fitting(label: &str, unit: Unit, values: &[f64]) -> Self {
        match bounds(values.iter().copied()) {
            Some((low, high)) if low > 0.0 && high > 8.0 * low && unit != Unit::Percent => {
                Self::log(label, unit, values)
            }
            _ => Self::linear(label, unit, values),
        }
    }

    /// Puts the ticks at `values` if they are few, as the steps of a sweep are.
    pub(crate) fn stopping_at(mut self, values: &[f64]) -> Self {
        let mut stops = values.to_vec();
        stops.sort_by(f64::total_cmp);
        stops.dedup();
        if stops.len() <= 10 {
            self.stops = stops;
        }
        self
    }

    /// The pixel of `value`, on an axis that runs between these two.
    pub(super) fn pixel(&self, value: f64, (from, to): (i32, i32)) -> i32 {
        from + (f64::from(to - from) * self.fraction(value)).round() as i32
    }

    /// Draws it as the horizontal axis, with its grid lines.
    pub(super) fn draw_across(&self, area: &Area, across: (i32, i32), rows: (i32, i32)) -> Drawn {
        let (top, bottom) = rows;
        let font = Ink::Muted.font();
        for (tick, text) in self.ticks((across.1 - across.0) as usize / 52) {
            let x = self.pixel(tick, across);
            area.draw(&PathElement::new(
                [(x, top), (x, bottom)],
                Ink::Grid.colour(),
            ))?;
            canvas::write(area, &text, &font, HPos::Center, (x, bottom + 13))?;
        }
        let furthest = across.1 + MARGIN - canvas::text_width(&self.label) / 2;
        let middle = furthest.min((across.0 + across.1) / 2);
        canvas::write(
            area,
            &self.label,
            &font,
            HPos::Center,
            (middle, bottom + 31),
        )
    }

    /// Draws it as the vertical axis, with its grid lines. The label goes on top, unrotated.
    pub(super) fn draw_up(&self, area: &Area, up: (i32, i32), across: (i32, i32)) -> Drawn {
        let (left, right) = across;
        let font = Ink::Muted.font();
        for (tick, text) in self.ticks((up.0 - up.1) as usize / 30) {
            let y = self.pixel(tick, up);
            area.draw(&PathElement::new(
                [(left, y), (right, y)],
                Ink::Grid.colour(),
            ))?;
            canvas::write(area, &text, &font, HPos::Right, (left - 9, y))?;
        }
        canvas::write(area, &self.label, &font, HPos::Left, (MARGIN, up.1 - 17))
    }

    /// Up to about `most` values, each with its label.
    fn ticks(&self, most: usize) -> Vec<(f64, String)> {
        let values = match self.spacing {
            _ if !self.stops.is_empty() => self.spaced_stops(most),
            Spacing::Linear => self.linear_ticks(most),
            Spacing::Log => self.log_ticks(most),
        };
        let label = |value| match value {
            0.0 => (value, "0".into()),
            _ => (value, self.unit.format(value)),
        };
        values.into_iter().map(label).collect()
    }

    /// How far along the axis `value` lies, from 0 to 1.
    fn fraction(&self, value: f64) -> f64 {
        let Range { start, end } = self.range;
        let value = value.clamp(start, end);
        match self.spacing {
            Spacing::Linear => (value - start) / (end - start),
            Spacing::Log => (value / start).ln() / (end / start).ln(),
        }
    }

    fn linear_ticks(&self, most: usize) -> Vec<f64> {
        // Round numbers of KiB or MiB are not round numbers of bytes.
        let multiple = match self.unit {
            Unit::Bytes => 1024f64.powf(self.range.end.max(1.0).log(1024.0).floor()),
            _ => 1.0,
        };
        let scaled = RangedCoordf64::from(self.range.start / multiple..self.range.end / multiple);
        let ticks = scaled.key_points(most).into_iter();
        ticks.map(|tick| tick * multiple).collect()
    }

    fn log_ticks(&self, most: usize) -> Vec<f64> {
        let (base, steps): (f64, &[f64]) = match self.unit {
            Unit::Bytes => (2.0, &[1.0]),
            _ => (10.0, &[1.0, 2.0, 5.0]),
        };
        let exponent = |value: f64| value.log(base).floor() as i32;
        let ticks = |steps: &[f64], stride: i32| -> Vec<f64> {
            (exponent(self.range.start)..=exponent(self.range.end))
                .filter(|power| power % stride == 0)
                .flat_map(|power| steps.iter().map(move |step| step * base.powi(power)))
                .filter(|tick| self.range.contains(tick))
                .collect()
        };
        let coarser = (1..).map(|stride| ticks(&[1.0], stride));
        let mut choices = [ticks(steps, 1)].into_iter().chain(coarser);
        (choices.find(|ticks| ticks.len() <= most)).expect("a long stride leaves one tick at most")
    }

    /// The stops, less those that would crowd the one before.
    fn spaced_stops(&self, most: usize) -> Vec<f64> {
        let mut stops = self.stops.clone();
        let gap = 0.6 / most as f64;
        stops.dedup_by(|next, kept| self.fraction(*next) - self.fraction(*kept) < gap);
        stops
    }
}

fn bounds(values: impl Iterator<Item = f64>) -> Option<(f64, f64)> {
    let ends = values.map(|value| (value, value));
    ends.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(axis: &Axis) -> String {
        let labels: Vec<_> = axis.ticks(8).into_iter().map(|(_, label)| label).collect();
        labels.join(", ")
    }

    #[test]
    fn ticks_are_round_in_their_unit() {
        let time = |values: &[f64]| labels(&Axis::fitting("", Unit::Nanoseconds, values));
        assert_eq!(time(&[10.0, 200.0]), "10 ns, 20 ns, 50 ns, 100 ns, 200 ns");
        assert_eq!(time(&[10.0, 2e4]), "10 ns, 100 ns, 1 µs, 10 µs");
        assert_eq!(time(&[20.0, 41.0]), "0, 10 ns, 20 ns, 30 ns, 40 ns");
        let memory = Axis::linear("", Unit::Bytes, &[4.0 * 1024.0 * 1024.0]);
        assert_eq!(labels(&memory), "0, 1 MiB, 2 MiB, 3 MiB, 4 MiB");
    }

    #[test]
    fn a_log_axis_gives_equal_room_to_equal_ratios() {
        let axis = Axis::log("", Unit::Count, &[1.0, 100.0]);
        assert_eq!(axis.pixel(10.0, (0, 500)), 250);
        assert_eq!(axis.pixel(0.0, (0, 500)), 0);
    }

    #[test]
    fn any_data_gives_an_axis_with_ticks() {
        let data: [&[f64]; 6] = [
            &[],
            &[0.0],
            &[7.0],
            &[-3.0],
            &[1e-300],
            &[f64::MIN, f64::MAX],
        ];
        for values in data {
            for make in [Axis::linear, Axis::log] {
                let axis = make("", Unit::Count, values);
                assert_ne!(labels(&axis), "", "{axis:?}");
                assert!(values.iter().all(|&v| axis.fraction(v).is_finite()));
            }
        }
    }
}
