//! Draws a timeline: steps run left to right, with a lane for the run state, the queue, each worker
//! and each task.

use std::fmt;

use askama::Template;
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use super::timeline::{Life, Panel, Span, Timeline};
use crate::{Keyword, State};

const LANE: usize = 22;
const LEFT: usize = 130;
const RIGHT: usize = 190;
/// A rough width for one column of 12-pixel text.
const LETTER: usize = 7;

/// Shapes in pixels. The template escapes every text.
#[derive(Template, Default)]
#[template(path = "timeline.svg", escape = "html")]
struct Drawing {
    width: usize,
    height: usize,
    column: usize,
    steps: usize,
    rules: Vec<(usize, usize, usize)>,
    bars: Vec<Bar>,
    texts: Vec<Text>,
}

struct Bar {
    x: usize,
    y: usize,
    width: usize,
    height: usize,
    class: &'static str,
    title: String,
}

struct Text {
    x: usize,
    y: usize,
    class: &'static str,
    text: String,
}

impl fmt::Display for Timeline {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let steps = self.steps.len();
        let column = (1100 / steps.max(1)).clamp(1, 44);
        let mut drawing = Drawing {
            width: (LEFT + steps * column + RIGHT).max(760),
            column,
            steps,
            ..Drawing::default()
        };
        drawing.heading(self.steps.first().map_or("", String::as_str));
        for panel in &self.panels {
            drawing.panel(&self.steps, panel);
        }
        drawing.fmt(f)
    }
}

/// `height` is where the next lane goes.
impl Drawing {
    fn heading(&mut self, pool: &str) {
        self.height = 8;
        self.text(10, "title", pool.to_owned());
        self.height += LANE + 4;
        let mut x = 10;
        for class in [
            "queued",
            "running",
            "waiting",
            "finished",
            "panicked",
            "interrupted",
            "lost",
        ] {
            let word = if class == "lost" { "never ran" } else { class };
            self.rectangle(x, 14, 12, class, word.to_owned());
            self.text(x + 18, "", word.to_owned());
            x += 34 + word.len() * LETTER;
        }
        self.height += LANE;
    }

    fn panel(&mut self, steps: &[String], panel: &Panel) {
        // Slanted labels need 20 pixels each, so narrow columns share one.
        let labelled = steps
            .iter()
            .enumerate()
            .skip(1)
            .step_by(20_usize.div_ceil(self.column));
        let labels: Vec<_> = labelled.map(|(at, step)| (at, clip(step, 28))).collect();
        let longest = labels.iter().map(|(_, label)| label.width()).max();
        self.height += 12 + longest.unwrap_or(0) * 5;
        self.text(10, "title", panel.subject.to_string());
        let top = self.height + LANE;
        for (at, label) in &labels {
            self.text(self.x(*at), "step", label.clone());
        }
        self.height = top;
        self.states(&panel.states);
        self.queue(&panel.queue_lengths);
        self.workers(panel);
        self.height += LANE / 2;
        panel.tasks.iter().for_each(|life| self.task(life));
        for (at, _) in labels {
            self.rules.push((self.x(at), top, self.height));
        }
        self.height += LANE / 2;
    }

    fn states(&mut self, states: &[State]) {
        self.label("run state");
        for (span, state) in stretches(states) {
            self.bar(span, 18, state.word(), state.to_string());
            // The last state may run on into the margin.
            if !self.caption(span, "", state.word()) && span.to == Some(self.steps) {
                self.text(self.x(self.steps) + 8, "", state.to_string());
            }
        }
        self.height += LANE;
    }

    fn queue(&mut self, lengths: &[usize]) {
        let longest = lengths.iter().copied().max().unwrap_or(0);
        self.height += LANE;
        self.label("queue");
        self.text(self.x(self.steps) + 8, "", format!("{longest} at most"));
        for (span, length) in stretches(lengths).filter(|&(_, length)| length > 0) {
            let height = (length * (2 * LANE - 6) / longest).max(1);
            self.bars.push(Bar {
                x: self.x(span.from),
                y: self.height + LANE - 2 - height,
                width: self.length(span),
                height,
                class: "depth",
                title: format!("{length} queued"),
            });
            self.caption(span, "", &length.to_string());
        }
        self.height += LANE;
    }

    fn workers(&mut self, panel: &Panel) {
        let top = self.height;
        for (index, &span) in panel.workers.iter().enumerate() {
            self.label(&format!("worker {}", index + 1));
            self.bar(span, 4, "idle", "idle".to_owned());
            self.height += LANE;
        }
        let bottom = self.height;
        // By start, so that a task which a waiting worker helps with is drawn over the waiter.
        let ran = panel
            .tasks
            .iter()
            .filter_map(|life| Some((life.ran?, life)));
        let mut ran: Vec<_> = ran.collect();
        ran.sort_by_key(|((span, _), _)| span.from);
        for ((span, worker), life) in ran {
            self.height = top + (worker - 1) * LANE;
            self.run(life, span, 18);
            // The name stops at the first wait, where another task may be drawn.
            let to = life.waits.first().map(|wait| wait.from).or(span.to);
            let span = Span { to, ..span };
            let room = self.length(span).saturating_sub(6) / (LETTER + 1);
            self.caption(span, "on-bar", &clip(&life.name, room.max(4)));
        }
        self.height = bottom;
    }

    fn task(&mut self, life: &Life) {
        self.label(&clip(&life.name, 16));
        let ended = life.fate.map(|(at, ..)| at);
        let queued = Span {
            from: life.arrived,
            to: life.ran.map(|(span, _)| span.from).or(ended),
        };
        self.bar(queued, 10, "queued", format!("{}: queued", life.name));
        match (life.ran, ended) {
            (Some((span, _)), _) => self.run(life, span, 10),
            (None, Some(at)) => self.rectangle(self.x(at), 8, 14, life.class(), life.story()),
            (None, None) => {}
        }
        self.text(self.x(self.steps) + 8, "", life.story());
        self.height += LANE;
    }

    fn run(&mut self, life: &Life, span: Span, height: usize) {
        self.bar(
            span,
            height,
            life.class(),
            format!("{}: {}", life.name, life.story()),
        );
        for &wait in &life.waits {
            self.bar(wait, height, "waiting", format!("{}: waiting", life.name));
        }
    }

    fn x(&self, step: usize) -> usize {
        LEFT + step * self.column
    }

    fn length(&self, span: Span) -> usize {
        (span.to.unwrap_or(self.steps) - span.from) * self.column
    }

    fn bar(&mut self, span: Span, height: usize, class: &'static str, title: String) {
        if self.length(span) > 0 {
            self.rectangle(self.x(span.from), self.length(span), height, class, title);
        }
    }

    fn rectangle(
        &mut self,
        x: usize,
        width: usize,
        height: usize,
        class: &'static str,
        title: String,
    ) {
        self.bars.push(Bar {
            x,
            y: self.height + (LANE - height) / 2,
            width,
            height,
            class,
            title,
        });
    }

    /// Writes on a bar if there is room, and says whether there was.
    fn caption(&mut self, span: Span, class: &'static str, text: &str) -> bool {
        let fits = text.width() * (LETTER + 1) + 6 <= self.length(span);
        if fits {
            self.text(self.x(span.from) + 5, class, text.to_owned());
        }
        fits
    }

    fn label(&mut self, text: &str) {
        self.text(LEFT - 8, "lane", text.to_owned());
    }

    fn text(&mut self, x: usize, class: &'static str, text: String) {
        let y = self.height + LANE / 2 + 4;
        self.texts.push(Text { x, y, class, text });
    }
}

/// Each run of equal values, with the steps that it covers.
fn stretches<T: Copy + PartialEq>(values: &[T]) -> impl Iterator<Item = (Span, T)> {
    values.chunk_by(T::eq).scan(0, |next, run| {
        let from = *next;
        *next += run.len();
        Some((
            Span {
                from,
                to: Some(*next),
            },
            run[0],
        ))
    })
}

fn clip(text: &str, columns: usize) -> String {
    if text.width() <= columns {
        return text.to_owned();
    }
    let mut used = 0;
    let fits = |c: &char| {
        used += c.width().unwrap_or(0);
        used < columns
    };
    text.chars().take_while(fits).chain(['…']).collect()
}
