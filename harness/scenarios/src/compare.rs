//! Holds two traces to each other.

use std::fmt;

use serde_json::Value;

use crate::{Departure, Frame, Reach, Row, Subject};

/// Compares two subjects step by step.
#[derive(Clone, Debug)]
pub struct Comparison {
    subjects: [Subject; 2],
    /// The clause that has changed one pool for good.
    parted: Option<&'static str>,
}

/// How two subjects compare at one step.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Likeness {
    /// Their rows are equal.
    Same,
    /// They differ, as this SAFE clause allows, at this step or since an earlier one.
    Allowed(&'static str, Difference),
    /// They differ, and no clause explains it.
    Unexplained(Difference),
}

/// The fields in which two rows differ.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Difference {
    subjects: [Subject; 2],
    fields: Vec<(String, [Value; 2])>,
}

impl Comparison {
    /// A comparison of two subjects that have played nothing yet.
    pub fn new(first: Subject, second: Subject) -> Self {
        Self {
            subjects: [first, second],
            parted: None,
        }
    }

    /// Compares the next step, as played on the first subject and on the second.
    pub fn next(&mut self, first: &Frame, second: &Frame) -> Likeness {
        match self.subjects {
            [_, Subject::Jdk] => self.next_recorded(first, &second.row),
            [Subject::Jdk, _] => self.judge([&first.row, &second.row], second.departure, 0),
            _ => self.judge([&first.row, &second.row], None, 1),
        }
    }

    /// Compares the first subject's next step with a row that the JDK once gave.
    pub fn next_recorded(&mut self, ours: &Frame, jdk: &Row) -> Likeness {
        self.judge([&ours.row, jdk], ours.departure, 1)
    }

    /// The clause, if there is one, since which the two pools are no longer alike.
    pub fn parted(&self) -> Option<&'static str> {
        self.parted
    }

    fn judge(&mut self, rows: [&Row; 2], departure: Option<Departure>, jdk: usize) -> Likeness {
        let predicted = departure.filter(|departure| {
            let answer = rows[jdk].result.split(' ').next();
            answer == Some(&departure.java_answer.to_string())
        });
        let parting = predicted.filter(|departure| departure.reach == Reach::Pool);
        self.parted = self.parted.or(parting.map(|departure| departure.clause));
        if rows[0] == rows[1] {
            return Likeness::Same;
        }
        let difference = Difference::between(self.subjects, rows);
        let only_result = difference.fields.iter().all(|(field, _)| field == "result");
        let explained = predicted.filter(|_| only_result);
        match self.parted.or(explained.map(|departure| departure.clause)) {
            Some(clause) => Likeness::Allowed(clause, difference),
            None => Likeness::Unexplained(difference),
        }
    }
}

impl Difference {
    fn between(subjects: [Subject; 2], rows: [&Row; 2]) -> Self {
        let [first, second] = rows.map(|row| {
            let mut fields = serde_json::to_value(row).expect("a row is plain data");
            fields["waiting"] = serde_json::json!(row.waiting);
            fields
        });
        let names = first.as_object().into_iter().flat_map(|row| row.keys());
        let mut fields: Vec<_> = names
            .filter(|name| first[name] != second[name])
            .map(|name| (name.clone(), [first[name].clone(), second[name].clone()]))
            .collect();
        fields.sort_by_key(|(name, _)| name != "result");
        Self { subjects, fields }
    }
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [first, second] = self.subjects;
        for (index, (field, [one, other])) in self.fields.iter().enumerate() {
            let separator = if index == 0 { "" } else { "; " };
            write!(
                f,
                "{separator}{field} is {one} on {first}, {other} on {second}"
            )?;
        }
        Ok(())
    }
}

impl fmt::Display for Likeness {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Same => f.write_str("no difference"),
            Self::Allowed(clause, difference) => write!(f, "{difference} (allowed by {clause})"),
            Self::Unexplained(difference) => difference.fmt(f),
        }
    }
}
