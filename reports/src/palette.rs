//! One colour and one marker for each subject, throughout a report.
//!
//! The executors have the hues of Okabe and Ito's palette for colour-blind readers, and a variant
//! has a shade of its executor's hue. Twenty colours cannot all be told apart by anyone, so
//! subjects of like colour differ in shape, the JDK's are hollow, and every chart names them too.

use std::collections::BTreeMap;

use plotters::style::RGBColor;

use Fill::{Hollow, Solid};
use Shape::{Circle, Cross, Diamond, Down, Plus, Square, Star, Up};

/// How a subject, or any other series, is drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Style {
    pub(crate) colour: RGBColor,
    pub(crate) shape: Shape,
    pub(crate) fill: Fill,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shape {
    Circle,
    Square,
    Diamond,
    Up,
    Down,
    Star,
    Plus,
    Cross,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Fill {
    Solid,
    Hollow,
}

const fn style(rgb: u32, shape: Shape, fill: Fill) -> Style {
    let [_, r, g, b] = rgb.to_be_bytes();
    let colour = RGBColor(r, g, b);
    Style {
        colour,
        shape,
        fill,
    }
}

/// In the order that tables list them. Each colour stands out from white and from near-black.
const SUBJECTS: &[(&str, Style)] = &[
    ("stealing", style(0xE05A00, Circle, Solid)),
    ("ctl", style(0x0A7BC4, Square, Solid)),
    ("ctl/array", style(0x45A8E0, Diamond, Solid)),
    ("ctl/linked", style(0x4A68D8, Up, Solid)),
    ("ctl/hand-off", style(0x2F8FA8, Down, Solid)),
    ("ctl/priority", style(0x7A8FE8, Plus, Solid)),
    ("ctl/scheduled", style(0x3D7FA8, Star, Solid)),
    ("condvar", style(0x009E73, Up, Solid)),
    ("per-task", style(0xCC6FA5, Diamond, Solid)),
    ("completable", style(0xD99400, Star, Solid)),
    ("completable/shared", style(0xB07C10, Down, Solid)),
    ("rayon", style(0x8A5CD0, Cross, Solid)),
    ("threadpool", style(0x8C8C1E, Plus, Solid)),
    ("rusty_pool", style(0xA0623C, Down, Solid)),
    ("qubit-thread-pool", style(0x1FB0B0, Cross, Solid)),
    ("tokio", style(0x7C8794, Star, Solid)),
    ("crossbeam-channel", style(0xD9A520, Cross, Solid)),
    ("crossbeam-channel/bounded", style(0xBF8F3F, Plus, Solid)),
    ("chili", style(0xD8344F, Plus, Solid)),
    ("jdk", style(0x858585, Circle, Hollow)),
    ("jdk/array", style(0x6C8CA8, Diamond, Hollow)),
    ("jdk/linked", style(0x8078B0, Up, Hollow)),
    ("jdk/hand-off", style(0x5C9490, Down, Hollow)),
    ("jdk/priority", style(0x9890C0, Plus, Hollow)),
    ("jdk/fork-join", style(0xB8785C, Circle, Hollow)),
    ("jdk/platform", style(0xA87890, Square, Hollow)),
    ("jdk/virtual", style(0x6C9858, Star, Hollow)),
    ("jdk/scheduled", style(0x788898, Cross, Hollow)),
    ("jdk/completable", style(0xA89058, Square, Hollow)),
];

/// For outside subjects, and for series that are not subjects. Their count has no factor in common
/// with that of the shapes, so colour and shape together take long to repeat.
const SPARE_COLOURS: [u32; 7] = [
    0xC43FB0, 0x2E9BD6, 0xE08A00, 0x3FA34D, 0x7B68EE, 0xD1495B, 0x8A7F6A,
];
const SPARE_SHAPES: [Shape; 8] = [Circle, Square, Up, Diamond, Down, Star, Plus, Cross];

/// A sort key: the subjects that poollab ships with in their usual order, then any others.
pub(crate) fn usual_order(name: &str) -> usize {
    let place = SUBJECTS.iter().position(|&(known, _)| known == name);
    place.unwrap_or(SUBJECTS.len())
}

/// Hands out styles. A name keeps the one it first got.
#[derive(Clone, Debug, Default)]
pub(crate) struct Palette {
    others: BTreeMap<String, usize>,
}

impl Palette {
    pub(crate) fn style(&mut self, name: &str) -> Style {
        if let Some(&(_, style)) = SUBJECTS.get(usual_order(name)) {
            return style;
        }
        let next = self.others.len();
        let n = *self.others.entry(name.to_owned()).or_insert(next);
        let colour = SPARE_COLOURS[n % SPARE_COLOURS.len()];
        style(colour, SPARE_SHAPES[n % SPARE_SHAPES.len()], Solid)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_two_subjects_share_a_colour() {
        let known = SUBJECTS.iter().map(|(_, style)| style.colour);
        let spare = SPARE_COLOURS.map(|rgb| style(rgb, Circle, Solid).colour);
        let colours: Vec<_> = known.chain(spare).collect();
        for (i, colour) in colours.iter().enumerate() {
            assert!(!colours[..i].contains(colour), "{colour:?}");
        }
    }

    #[test]
    fn fifty_outside_subjects_each_keep_a_style_of_their_own() {
        let mut palette = Palette::default();
        let mut styles = || -> Vec<_> { (0..50).map(|n| palette.style(&n.to_string())).collect() };
        let first = styles();
        assert_eq!(first, styles());
        for (i, style) in first.iter().enumerate() {
            assert!(!first[..i].contains(style), "{style:?}");
        }
    }
}
