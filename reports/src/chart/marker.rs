//! Draws a series' marker.

use std::f64::consts::TAU;

use plotters::prelude::*;

use super::canvas::{Area, Drawn, Ink, Pixel};
use crate::palette::{Fill, Shape, Style};

pub(super) fn draw(area: &Area, style: Style, (x, y): Pixel) -> Drawn {
    let inside = match style.fill {
        Fill::Solid => style.colour.filled(),
        Fill::Hollow => Ink::Paper.colour().filled(),
    };
    let edge = style.colour.stroke_width(match style.fill {
        Fill::Solid => 1,
        Fill::Hollow => 2,
    });
    let Some(corners) = corners(style.shape) else {
        area.draw(&Circle::new((x, y), 4, inside))?;
        return area.draw(&Circle::new((x, y), 4, edge));
    };
    let corners: Vec<_> = corners.iter().map(|(dx, dy)| (x + dx, y + dy)).collect();
    area.draw(&Polygon::new(corners.clone(), inside))?;
    // One side is drawn twice, so that the first corner is mitred like the rest.
    let outline = corners.iter().chain(&corners[..2]).copied();
    area.draw(&PathElement::new(outline.collect::<Vec<_>>(), edge))
}

fn corners(shape: Shape) -> Option<Vec<Pixel>> {
    // One arm of a cross, turned a quarter at a time.
    let four_arms = |arm: [Pixel; 3]| {
        let turn = |arm: &[Pixel; 3]| Some(arm.map(|(x, y)| (-y, x)));
        let arms = std::iter::successors(Some(arm), turn);
        arms.take(4).flatten().collect()
    };
    let star_corner = |n: i32| {
        let radius = if n % 2 == 0 { 6.0 } else { 2.6 };
        let (sin, cos) = (TAU * f64::from(n) / 10.0).sin_cos();
        (
            (radius * sin).round() as i32,
            -(radius * cos).round() as i32,
        )
    };
    Some(match shape {
        Shape::Circle => return None,
        Shape::Square => vec![(-4, -4), (4, -4), (4, 4), (-4, 4)],
        Shape::Diamond => vec![(0, -5), (5, 0), (0, 5), (-5, 0)],
        Shape::Up => vec![(0, -5), (5, 4), (-5, 4)],
        Shape::Down => vec![(0, 5), (5, -4), (-5, -4)],
        Shape::Star => (0..10).map(star_corner).collect(),
        Shape::Plus => four_arms([(-1, -5), (1, -5), (1, -1)]),
        Shape::Cross => four_arms([(3, -5), (5, -3), (2, 0)]),
    })
}
