//! Series on two axes, each named at the right, beside its end.

use plotters::element::DashedPathElement;
use plotters::prelude::*;
use poollab_results::{Mark, Point};

use super::axis::Axis;
use super::canvas::{self, Area, Drawn, Heading, Ink, LINE_HEIGHT, MARGIN, WIDTH, X_AXIS_HEIGHT};
use super::marker;
use crate::palette::Style;

const PLOT_LEFT: i32 = 76;
const PLOT_TOP: i32 = 26;
const LOWEST_PLOT: i32 = 280;
const WIDEST_LABEL: i32 = 170;
/// The room between the plot and a label, for the leader and the marker.
const LEADER: i32 = 40;
/// A longer series gets a band for its range, and a marker on only some of its points.
const MOST_MARKERS: usize = 16;

#[derive(Debug)]
pub(crate) struct Lines {
    pub(crate) heading: Heading,
    pub(crate) x: Axis,
    pub(crate) y: Axis,
    pub(crate) lines: Vec<Line>,
}

#[derive(Debug)]
pub(crate) struct Line {
    pub(crate) name: String,
    pub(crate) style: Style,
    pub(crate) mark: Mark,
    pub(crate) bold: bool,
    pub(crate) points: Vec<Point>,
}

impl Line {
    fn label_lines(&self) -> Vec<String> {
        canvas::wrap(&self.name, WIDEST_LABEL)
    }

    fn label_height(&self) -> i32 {
        LINE_HEIGHT * self.label_lines().len().max(1) as i32
    }
}

impl Lines {
    pub(crate) fn svg(&self) -> String {
        let labels = self.lines.iter().flat_map(Line::label_lines);
        let widest = labels.map(|text| canvas::text_width(&text)).max();
        let right = WIDTH - MARGIN - LEADER - widest.unwrap_or(0).min(WIDEST_LABEL);
        let all_labels = self.lines.iter().map(Line::label_height).sum();
        let bottom = PLOT_TOP + LOWEST_PLOT.max(all_labels);
        let (across, up) = ((PLOT_LEFT, right), (bottom, PLOT_TOP));
        let at = |x: f64, y: f64| (self.x.pixel(x, across), self.y.pixel(y, up));

        self.heading.above((WIDTH, bottom + X_AXIS_HEIGHT), |area| {
            self.x.draw_across(area, across, (PLOT_TOP, bottom))?;
            self.y.draw_up(area, up, across)?;
            // The first series matter most, so they go on top.
            let any_bold = self.lines.iter().any(|line| line.bold);
            for (n, line) in self.lines.iter().enumerate().rev() {
                let width = if any_bold && !line.bold { 1 } else { 2 };
                draw_line(area, line, n, width, at)?;
            }

            let mut ends: Vec<_> = (self.lines.iter())
                .filter_map(|line| line.points.last().map(|p| (line, at(p.x, p.y.value).1)))
                .collect();
            ends.sort_by_key(|&(_, y)| y);
            let wishes: Vec<_> = (ends.iter().map(|&(line, y)| (y, line.label_height()))).collect();
            for ((line, end), y) in ends.into_iter().zip(spread(&wishes, bottom + 8)) {
                draw_label(area, line, (right, end), y)?;
            }
            Ok(())
        })
    }
}

/// A long line's markers are shifted by its place `nth`, so that lines which coincide all show.
fn draw_line(
    area: &Area,
    line: &Line,
    nth: usize,
    width: u32,
    at: impl Fn(f64, f64) -> (i32, i32),
) -> Drawn {
    let colour = line.style.colour;
    let middle: Vec<_> = line.points.iter().map(|p| at(p.x, p.y.value)).collect();
    let lows = line.points.iter().map(|p| at(p.x, p.y.low));
    let highs = line.points.iter().map(|p| at(p.x, p.y.high));

    let stride = match line.mark {
        Mark::Reference => return draw_dashes(area, middle, colour),
        Mark::Points => 1,
        Mark::Line => {
            let stroke = colour.stroke_width(width);
            area.draw(&PathElement::new(middle.clone(), stroke))?;
            if middle.len() > MOST_MARKERS {
                middle.len() / 6
            } else {
                1
            }
        }
    };
    if stride == 1 {
        for (low, high) in lows.zip(highs).filter(|(low, high)| low != high) {
            area.draw(&PathElement::new(
                [low, high],
                colour.mix(0.55).stroke_width(2),
            ))?;
        }
    } else {
        let band: Vec<_> = lows.chain(highs.rev()).collect();
        area.draw(&Polygon::new(band, colour.mix(0.18)))?;
    }
    (middle
        .into_iter()
        .skip(nth * stride.div_ceil(5) % stride)
        .step_by(stride))
    .try_for_each(|point| marker::draw(area, line.style, point))
}

fn draw_dashes(area: &Area, path: Vec<(i32, i32)>, colour: RGBColor) -> Drawn {
    area.draw(&DashedPathElement::new(path, 6, 4, colour.stroke_width(2)))
}

fn draw_label(area: &Area, line: &Line, (x, end): (i32, i32), y: i32) -> Drawn {
    let colour = line.style.colour;
    area.draw(&PathElement::new(
        [(x + 2, end), (x + 18, y)],
        colour.mix(0.4),
    ))?;
    match line.mark {
        Mark::Reference => draw_dashes(area, vec![(x + 19, y), (x + 36, y)], colour)?,
        Mark::Line | Mark::Points => marker::draw(area, line.style, (x + 28, y))?,
    }
    let font = if line.bold { Ink::bold } else { Ink::font };
    canvas::write_lines(area, &line.label_lines(), &font(Ink::Text), (x + LEADER, y))
}

/// Moves labels apart. Takes each one's wished-for middle and its height, from the top down.
fn spread(wishes: &[(i32, i32)], floor: i32) -> Vec<i32> {
    let mut free = i32::MIN;
    let mut tops: Vec<_> = (wishes.iter())
        .map(|&(middle, height)| {
            let top = free.max(middle - height / 2);
            free = top + height;
            top
        })
        .collect();
    let mut floor = floor;
    for (top, &(_, height)) in tops.iter_mut().zip(wishes).rev() {
        floor = (*top).min(floor - height);
        *top = floor;
    }
    (tops
        .iter()
        .zip(wishes)
        .map(|(top, (_, height))| top + height / 2))
    .collect()
}

#[cfg(test)]
mod tests {
    use super::spread;

    #[test]
    fn labels_move_only_to_clear_each_other_and_the_floor() {
        assert_eq!(spread(&[(20, 10), (50, 10)], 100), [20, 50]);
        assert_eq!(spread(&[(20, 10), (21, 20)], 100), [20, 35]);
        assert_eq!(spread(&[(20, 10), (98, 10), (99, 10)], 100), [20, 85, 95]);
    }
}
