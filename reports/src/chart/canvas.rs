//! What all charts share: the sheet, its heading, text, and colours for light and dark.

use std::fmt::Write;
use std::io;

use askama::Template;
use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

pub(super) type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;
pub(super) type Drawn = Result<(), DrawingAreaErrorKind<io::Error>>;
pub(super) type Pixel = (i32, i32);

pub(super) const WIDTH: i32 = 720;
pub(super) const MARGIN: i32 = 14;
pub(super) const LINE_HEIGHT: i32 = 17;
/// The room under a plot for its ticks and its axis label.
pub(super) const X_AXIS_HEIGHT: i32 = 46;

/// The colours that are not a subject's. Each has a value for light pages and one for dark.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Ink {
    Paper,
    Text,
    Muted,
    Grid,
    Ahead,
    Behind,
    BehindWash,
}

impl Ink {
    const ALL: [Self; 7] = [
        Self::Paper,
        Self::Text,
        Self::Muted,
        Self::Grid,
        Self::Ahead,
        Self::Behind,
        Self::BehindWash,
    ];

    fn light_and_dark(self) -> (u32, u32) {
        match self {
            Self::Paper => (0xFFFFFF, 0x161B22),
            Self::Text => (0x1F2328, 0xE6EDF3),
            Self::Muted => (0x59636E, 0x9DA7B3),
            Self::Grid => (0xE1E5EA, 0x30363D),
            Self::Ahead => (0x0B5FA5, 0x79C0FF),
            Self::Behind => (0xB3261E, 0xFF9A8F),
            Self::BehindWash => (0xFDF3F1, 0x271C1F),
        }
    }

    pub(super) fn colour(self) -> RGBColor {
        let [_, r, g, b] = self.light_and_dark().0.to_be_bytes();
        RGBColor(r, g, b)
    }

    pub(super) fn font(self) -> TextStyle<'static> {
        font(12.0, FontStyle::Normal).color(&self.colour())
    }

    pub(super) fn small(self) -> TextStyle<'static> {
        font(11.0, FontStyle::Normal).color(&self.colour())
    }

    pub(super) fn bold(self) -> TextStyle<'static> {
        font(12.0, FontStyle::Bold).color(&self.colour())
    }
}

fn font(pixels: f64, style: FontStyle) -> FontDesc<'static> {
    // The SVG backend divides sizes by this.
    FontDesc::new(FontFamily::SansSerif, pixels * 1.24, style)
}

/// About how wide `text` is. The viewer picks the font, so this errs on the wide side.
pub(super) fn text_width(text: &str) -> i32 {
    let tenths = text.chars().map(|c| match c {
        ' ' | ',' | '.' | '-' | '/' | 'i' | 'j' | 'l' | 't' | 'f' | 'r' => 43,
        'm' | 'w' | 'A'..='Z' => 98,
        '\u{2000}'.. => 120,
        _ => 72,
    });
    tenths.sum::<i32>() / 10
}

/// Breaks `text` at spaces into lines no wider than `width`, where the words allow.
pub(super) fn wrap(text: &str, width: i32) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split_whitespace() {
        match lines.last_mut() {
            Some(line) if text_width(&format!("{line} {word}")) <= width => {
                *line += &format!(" {word}");
            }
            _ => lines.push(word.to_owned()),
        }
    }
    lines
}

/// Writes one line of text, centred on `at` vertically.
pub(super) fn write(area: &Area, text: &str, style: &TextStyle, side: HPos, at: Pixel) -> Drawn {
    // XML has no way to write a control character.
    let text = text.replace(char::is_control, " ");
    area.draw_text(&text, &style.pos(Pos::new(side, VPos::Center)), at)
}

/// Writes a block of lines that starts at `x` and is centred on `y`.
pub(super) fn write_lines(
    area: &Area,
    lines: &[String],
    style: &TextStyle,
    (x, y): Pixel,
) -> Drawn {
    const CLOSE: i32 = LINE_HEIGHT - 3;
    let first = y - CLOSE * (lines.len() as i32 - 1) / 2;
    let mut lines = (0..).zip(lines);
    lines.try_for_each(|(n, line)| write(area, line, style, HPos::Left, (x, first + n * CLOSE)))
}

/// The words above a chart, which let its file stand alone.
#[derive(Clone, Debug)]
pub(crate) struct Heading {
    pub(crate) title: String,
    /// How to read the chart.
    pub(crate) key: String,
}

impl Heading {
    /// Makes an SVG of this heading, and under it an area of `size` that `draw` fills.
    pub(super) fn above(&self, size: Pixel, draw: impl FnOnce(&Area) -> Drawn) -> String {
        let room = size.0 - 2 * MARGIN;
        let title = font(14.0, FontStyle::Bold).color(&Ink::Text.colour());
        let key = Ink::Muted.font();
        let lines: Vec<_> = (wrap(&self.title, room * 4 / 5).into_iter())
            .map(|line| (line, &title))
            .chain(wrap(&self.key, room).into_iter().map(|line| (line, &key)))
            .collect();
        let top = MARGIN + LINE_HEIGHT * lines.len() as i32 + 8;

        let mut svg = String::new();
        let whole = (size.0 as u32, (top + size.1) as u32);
        let sheet = SVGBackend::with_string(&mut svg, whole).into_drawing_area();
        let fill = |sheet: Area| {
            sheet.fill(&Ink::Paper.colour())?;
            for (n, (line, style)) in (0..).zip(&lines) {
                let at = (MARGIN, MARGIN + LINE_HEIGHT * n + 6);
                write(&sheet, line, style, HPos::Left, at)?;
            }
            draw(&sheet.margin(top, 0, 0, 0))?;
            sheet.present()
        };
        fill(sheet).expect("drawing into a string cannot fail");

        let (opening_tag, body) = svg.split_once('>').expect("an SVG has an opening tag");
        let sheet = Sheet {
            opening_tag,
            title: &self.title.replace(char::is_control, " "),
            theme: theme(),
            body: body.trim(),
        };
        sheet.to_string()
    }
}

/// Adds what plotters has no call for: a name for screen readers, and a style sheet.
#[derive(Template)]
#[template(path = "sheet.svg")]
struct Sheet<'a> {
    opening_tag: &'a str,
    title: &'a str,
    theme: String,
    body: &'a str,
}

/// Rules that swap each ink for its dark value on a dark page. A viewer that does not know
/// `light-dark` ignores them and shows the light chart.
fn theme() -> String {
    let mut css = String::from("svg:root{color-scheme:light dark}");
    for (light, dark) in Ink::ALL.map(Ink::light_and_dark) {
        for paint in ["fill", "stroke"] {
            let value = format!("light-dark(#{light:06X},#{dark:06X})");
            let _ = write!(css, ".chart [{paint}='#{light:06X}']{{{paint}:{value}}}");
        }
    }
    css
}
