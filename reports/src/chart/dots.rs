//! A dot plot: labelled rows that share one horizontal axis.

use std::ops::Range;

use plotters::prelude::*;
use plotters::style::text_anchor::HPos;
use poollab_results::Estimate;

use super::axis::Axis;
use super::canvas::{self, Area, Drawn, Heading, Ink, LINE_HEIGHT, MARGIN, WIDTH, X_AXIS_HEIGHT};
use super::marker;
use crate::palette::Style;

const COLUMN_GAP: i32 = 12;
const WIDEST_LABEL: i32 = 250;
const NARROWEST_PLOT: i32 = 200;
const PHONE_WIDTH: i32 = 400;
/// How far apart the dots of one row are set, so that none hides another.
const DODGE: i32 = 6;

#[derive(Debug)]
pub(crate) struct Dots {
    pub(crate) heading: Heading,
    pub(crate) axis: Axis,
    pub(crate) rows: Vec<Row>,
    /// Needed only where the rows' labels do not name the dots.
    pub(crate) legend: Vec<(String, Style)>,
    /// A value to draw a line at, and to tint everything below.
    pub(crate) par: Option<f64>,
}

#[derive(Debug, Default)]
pub(crate) struct Row {
    pub(crate) label: String,
    /// A second, fainter line under the label.
    pub(crate) note: Option<String>,
    pub(crate) bold: bool,
    /// Columns of figures between the label and the plot.
    pub(crate) figures: Vec<(String, Ink)>,
    pub(crate) dots: Vec<Dot>,
}

#[derive(Debug)]
pub(crate) struct Dot {
    pub(crate) style: Style,
    /// A marker, on a thick line from low to high.
    pub(crate) estimate: Estimate,
    /// The ends of a thin line.
    pub(crate) extremes: Option<(f64, f64)>,
    /// Written beside it, where that hides nothing.
    pub(crate) label: Option<String>,
}

impl Row {
    fn label_lines(&self) -> Vec<String> {
        canvas::wrap(&self.label, WIDEST_LABEL)
    }

    fn height(&self) -> i32 {
        let lines = self.label_lines().len() + usize::from(self.note.is_some());
        let text = LINE_HEIGHT * lines.max(1) as i32 + 5;
        text.max(DODGE * self.dots.len() as i32 + 12)
    }
}

impl Dots {
    pub(crate) fn svg(&self) -> String {
        self.svg_at(WIDTH)
    }

    pub(crate) fn narrow_svg(&self) -> String {
        self.svg_at(PHONE_WIDTH)
    }

    fn svg_at(&self, width: i32) -> String {
        let edges = self.column_edges();
        let left = edges.last().unwrap_or(&0) + COLUMN_GAP;
        let width = width.max(left + NARROWEST_PLOT);
        let legend = self.legend_places(width);
        let top = legend.last().map_or(0, |(_, y)| y + LINE_HEIGHT);
        let bottom = top + self.rows.iter().map(Row::height).sum::<i32>().max(1);
        let across = (left, width - 2 * MARGIN);

        self.heading.above((width, bottom + X_AXIS_HEIGHT), |area| {
            for ((name, style), &(x, y)) in self.legend.iter().zip(&legend) {
                marker::draw(area, *style, (x + 6, y))?;
                canvas::write(area, name, &Ink::Text.font(), HPos::Left, (x + 17, y))?;
            }
            let x = |value: f64| self.axis.pixel(value, across);
            if let Some(par) = self.par {
                let wash = Ink::BehindWash.colour().filled();
                area.draw(&Rectangle::new([(left, top), (x(par), bottom)], wash))?;
            }
            self.axis.draw_across(area, across, (top, bottom))?;
            if let Some(par) = self.par {
                let line = [(x(par), top), (x(par), bottom)];
                area.draw(&PathElement::new(line, Ink::Text.colour()))?;
            }

            let mut y = top;
            for row in &self.rows {
                let middle = y + row.height() / 2;
                y += row.height();
                let rule = [(MARGIN, y), (across.1, y)];
                area.draw(&PathElement::new(rule, Ink::Grid.colour()))?;
                write_row(area, row, &edges, middle)?;
                draw_dots(area, &row.dots, x, middle, left..width, self.par)?;
            }
            Ok(())
        })
    }

    /// The right edge of the labels, and of each column of figures.
    fn column_edges(&self) -> Vec<i32> {
        let labels = self.rows.iter().flat_map(Row::label_lines);
        let notes = self.rows.iter().filter_map(|row| row.note.clone());
        let widest = labels
            .chain(notes)
            .map(|line| canvas::text_width(&line))
            .max();
        let mut edges = vec![MARGIN + widest.unwrap_or(0)];
        for column in 0.. {
            let cells = self.rows.iter().filter_map(|row| row.figures.get(column));
            match cells.map(|(text, _)| canvas::text_width(text)).max() {
                Some(widest) => edges.push(edges[column] + COLUMN_GAP + widest),
                None => break,
            }
        }
        edges
    }

    fn legend_places(&self, width: i32) -> Vec<(i32, i32)> {
        let (mut x, mut y) = (MARGIN, LINE_HEIGHT / 2);
        let place = |(name, _): &(String, Style)| {
            let needed = canvas::text_width(name) + 32;
            if x > MARGIN && x + needed > width {
                (x, y) = (MARGIN, y + LINE_HEIGHT);
            }
            x += needed;
            (x - needed, y)
        };
        self.legend.iter().map(place).collect()
    }
}

fn write_row(area: &Area, row: &Row, edges: &[i32], y: i32) -> Drawn {
    let font = if row.bold { Ink::bold } else { Ink::font };
    let lines = row.label_lines();
    let lift = if row.note.is_some() { 7 } else { 0 };
    canvas::write_lines(area, &lines, &font(Ink::Text), (MARGIN, y - lift))?;
    if let Some(note) = &row.note {
        let at = (MARGIN, y + lift * lines.len() as i32);
        canvas::write(area, note, &Ink::Muted.small(), HPos::Left, at)?;
    }
    for ((text, ink), &edge) in row.figures.iter().zip(&edges[1..]) {
        canvas::write(area, text, &ink.font(), HPos::Right, (edge, y))?;
    }
    Ok(())
}

/// Draws the dots of one row around the height `middle`, keeping their labels within `room` and
/// off the line at `par`.
fn draw_dots(
    area: &Area,
    dots: &[Dot],
    x: impl Fn(f64) -> i32,
    middle: i32,
    room: Range<i32>,
    par: Option<f64>,
) -> Drawn {
    const MARKER: i32 = 7;
    const TEXT_HEIGHT: i32 = 12;
    let heights = (0..).map(|n| middle + DODGE * (2 * n + 1 - dots.len() as i32) / 2);
    let mut taken = Vec::new();
    for (dot, y) in dots.iter().zip(heights) {
        let line =
            |(from, to), style| area.draw(&PathElement::new([(x(from), y), (x(to), y)], style));
        if let Some(extremes) = dot.extremes {
            line(extremes, dot.style.colour.stroke_width(1))?;
        }
        let Estimate { value, low, high } = dot.estimate;
        line((low, high), dot.style.colour.mix(0.55).stroke_width(4))?;
        marker::draw(area, dot.style, (x(value), y))?;
        taken.push((
            x(low).min(x(value) - MARKER)..x(high).max(x(value) + MARKER),
            y,
        ));
    }

    for (n, dot) in dots.iter().enumerate() {
        let Some(label) = &dot.label else { continue };
        let (Range { start, end }, y) = taken[n].clone();
        let width = canvas::text_width(label);
        let is_free = |place: &Range<i32>| {
            let hits = |(other, height): &(Range<i32>, i32)| {
                (height - y).abs() < TEXT_HEIGHT
                    && other.start < place.end
                    && place.start < other.end
            };
            let crossed = par.is_some_and(|par| place.contains(&x(par)));
            room.start <= place.start
                && place.end <= room.end
                && !crossed
                && !taken.iter().any(hits)
        };
        let right = (end + 2..end + 2 + width, HPos::Left, end + 2);
        let left = (start - 2 - width..start - 2, HPos::Right, start - 2);
        if let Some((place, side, x)) = [right, left].into_iter().find(|(place, ..)| is_free(place))
        {
            canvas::write(area, label, &Ink::Text.small(), side, (x, y))?;
            taken.push((place, y));
        }
    }
    Ok(())
}
