//! The step table.

use std::collections::HashSet;
use std::io::{self, Write};
use std::{iter, mem};

use unicode_width::UnicodeWidthStr;

use super::words;
use crate::{Answer, Comparison, Event, Frame, Likeness, Loss, Name, Subject};

/// Each column's heading, and its width when the rows to come are not known.
const COLUMNS: [(&str, usize); 9] = [
    ("step", 32),
    ("on", 8),
    ("result", 11),
    ("state", 10),
    ("threads", 0),
    ("completed", 0),
    ("running", 10),
    ("queued", 10),
    ("what happened", 0),
];
const SUBJECT_COLUMN: usize = 1;

/// A longer cell, such as the `pool` step, gets a line to itself rather than widen its column.
const WIDEST_STEP: usize = 32;

/// A table with a row for each step, or for each stretch of a range whose steps went alike.
///
/// With several subjects, the others are held to the first, and get a row where they differ.
#[derive(Debug)]
pub struct Table {
    subjects: Vec<Subject>,
    comparisons: Vec<Comparison>,
    /// For each subject after the first, the line of its first difference.
    first_differences: Vec<Option<usize>>,
    stretch: Option<Stretch>,
    unwritten: Vec<Line>,
    widths: [usize; COLUMNS.len()],
}

#[derive(Debug)]
enum Line {
    Cells(Box<[String; COLUMNS.len()]>),
    /// Text that stands outside the columns.
    Free(String),
}

/// Steps of one line that went alike.
#[derive(Debug)]
struct Stretch {
    first_task: Option<Name>,
    /// For each subject, the latest step, with the events of all of them.
    frames: Vec<Frame>,
    /// For each subject, the result, and whether a thread started, a task started or one was lost.
    pattern: Vec<(Answer, [bool; 3])>,
    differs: Vec<bool>,
    notes: Vec<String>,
}

impl Table {
    /// An empty table, to be written once it is complete.
    ///
    /// # Panics
    ///
    /// If there are no subjects.
    pub fn new(subjects: &[Subject]) -> Self {
        let (&first, others) = subjects.split_first().expect("a table needs a subject");
        let heading = COLUMNS.map(|(heading, _)| heading.to_owned());
        Self {
            subjects: subjects.to_vec(),
            comparisons: others
                .iter()
                .map(|&other| Comparison::new(first, other))
                .collect(),
            first_differences: vec![None; others.len()],
            stretch: None,
            unwritten: vec![Line::Cells(Box::new(heading))],
            widths: Default::default(),
        }
    }

    /// An empty table with roomy columns, to be written a line at a time.
    pub fn roomy(subjects: &[Subject]) -> Self {
        Self {
            widths: COLUMNS.map(|(_, width)| width),
            ..Self::new(subjects)
        }
    }

    /// Adds a step, as played on each subject in order.
    pub fn push(&mut self, mut frames: Vec<Frame>) {
        let (differs, mut notes) = self.compare(&frames);
        for (subject, frame) in iter::zip(&self.subjects, &frames) {
            notes.extend(frame.warnings.iter().map(|text| format!("note: {text}")));
            let on = match self.subjects.len() {
                1 => String::new(),
                _ => format!(" ({subject} differs)"),
            };
            notes.extend(frame.departure.map(|departure| format!("{departure}{on}")));
        }
        let pattern: Vec<_> = frames.iter().map(pattern).collect();
        let mut first_task = task_of(&frames[0]).cloned();
        let continued = self.stretch.take_if(|stretch| {
            stretch.frames[0].step.line == frames[0].step.line
                && (&stretch.pattern, &stretch.differs) == (&pattern, &differs)
        });
        if let Some(mut earlier) = continued {
            for (earlier, frame) in iter::zip(earlier.frames, &mut frames) {
                let latest = mem::replace(&mut frame.events, earlier.events);
                frame.events.extend(latest);
            }
            first_task = earlier.first_task;
            earlier.notes.append(&mut notes);
            notes = earlier.notes;
        }
        self.close_stretch();
        self.stretch = Some(Stretch {
            first_task,
            frames,
            pattern,
            differs,
            notes,
        });
    }

    /// Writes the rows that have not been written yet.
    pub fn write(&mut self, out: &mut impl Write) -> io::Result<()> {
        self.close_stretch();
        for line in &self.unwritten {
            if let Line::Cells(cells) = line {
                for (width, cell) in iter::zip(&mut self.widths, &**cells) {
                    *width = cell.width().max(*width);
                }
            }
        }
        for line in mem::take(&mut self.unwritten) {
            match line {
                Line::Free(text) => writeln!(out, "{text}")?,
                Line::Cells(cells) => writeln!(out, "{}", self.align(&cells))?,
            }
        }
        Ok(())
    }

    /// For each subject after the first, a sentence on how it compared.
    pub fn verdicts(&self) -> Vec<String> {
        let first = self.subjects[0];
        let verdict = |(other, line): (&Subject, &Option<usize>)| match line {
            Some(line) => format!("{first} and {other} first differ at line {line}"),
            None => format!("{first} and {other} agree at every step"),
        };
        iter::zip(&self.subjects[1..], &self.first_differences)
            .map(verdict)
            .collect()
    }

    /// Which subjects differ from the first at this step, and the marks of first differences.
    fn compare(&mut self, frames: &[Frame]) -> (Vec<bool>, Vec<String>) {
        let (mut differs, mut marks) = (vec![false], Vec::new());
        let others = iter::zip(&mut self.comparisons, &mut self.first_differences);
        for ((comparison, first), frame) in others.zip(&frames[1..]) {
            differs.push(frame.row != frames[0].row);
            if first.is_none() {
                let likeness = comparison.next(&frames[0], frame);
                if likeness != Likeness::Same {
                    *first = Some(frame.step.line);
                    marks.push(format!("^^^ first difference: {likeness}"));
                }
            }
        }
        (differs, marks)
    }

    fn close_stretch(&mut self) {
        let Some(stretch) = self.stretch.take() else {
            return;
        };
        let mut step = step_text(&stretch);
        if step.width() > WIDEST_STEP {
            self.unwritten.push(Line::Free(mem::take(&mut step)));
        }
        for (index, frame) in stretch.frames.iter().enumerate() {
            let subject = match index {
                0 if !stretch.differs.contains(&true) => "all".to_owned(),
                0 => self.subjects[0].to_string(),
                _ if stretch.differs[index] => self.subjects[index].to_string(),
                _ => continue,
            };
            let cells = cells(mem::take(&mut step), subject, frame);
            self.unwritten.push(Line::Cells(Box::new(cells)));
        }
        let mut said = HashSet::new();
        let notes = stretch
            .notes
            .into_iter()
            .filter(|note| said.insert(note.clone()));
        self.unwritten
            .extend(notes.map(|note| Line::Free(format!("  {note}"))));
    }

    fn align(&self, cells: &[String; COLUMNS.len()]) -> String {
        let mut text = String::new();
        for (column, (cell, width)) in iter::zip(cells, self.widths).enumerate() {
            if column != SUBJECT_COLUMN || self.subjects.len() > 1 {
                text.push_str(cell);
                text.extend(iter::repeat_n(' ', width + 2 - cell.width()));
            }
        }
        text.trim_end().to_owned()
    }
}

fn task_of(frame: &Frame) -> Option<&Name> {
    let action = &frame.step.action;
    action.target().or(action.new_task().map(|task| &task.name))
}

fn pattern(frame: &Frame) -> (Answer, [bool; 3]) {
    let any = |test: fn(&Event) -> bool| frame.events.iter().any(test);
    let moves = [
        any(|event| matches!(event, Event::WorkerStarted(_))),
        any(|event| matches!(event, Event::Started(..))),
        any(|event| matches!(event, Event::NeverRan(..))),
    ];
    (frame.answer, moves)
}

/// The step, or the part of a range that a stretch covers.
fn step_text(stretch: &Stretch) -> String {
    let last = &stretch.frames[0];
    let text = &last.step.text;
    match (&stretch.first_task, text.split_once(' ')) {
        (Some(first), Some((verb, rest))) if Some(first) != task_of(last) => {
            format!("{verb} {first}..{rest}")
        }
        _ => text.clone(),
    }
}

fn cells(step: String, subject: String, frame: &Frame) -> [String; COLUMNS.len()] {
    let row = &frame.row;
    let or_dash = |list: String| {
        if list.is_empty() {
            "-".to_owned()
        } else {
            list
        }
    };
    let returned = frame.events.iter().filter_map(|event| match event {
        Event::NeverRan(task, Loss::Returned) => Some(task),
        _ => None,
    });
    let result = format!("{} {}", frame.answer, words::listed(returned));
    let mut running = words::sorted(row.running.difference(&row.waiting));
    if !row.waiting.is_empty() {
        running = format!("{running} (waiting: {})", words::sorted(&row.waiting));
    }
    [
        step,
        subject,
        result.trim_end().to_owned(),
        row.state.to_string(),
        row.pool_size.to_string(),
        row.completed.to_string(),
        or_dash(running.trim_start().to_owned()),
        or_dash(words::listed(&row.queued)),
        words::happened(&frame.events),
    ]
}
