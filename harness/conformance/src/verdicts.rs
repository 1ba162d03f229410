//! The file of expected verdicts: a row for each clause, a column for each subject.

use std::collections::BTreeMap;
use std::fmt::Write;

use crate::{Cell, Verdict};

/// Expected verdicts, by clause and subject.
#[derive(Debug, PartialEq)]
pub(crate) struct Verdicts(BTreeMap<(String, String), Verdict>);

impl Verdicts {
    /// Reads a table whose columns are set apart by white space. `#` starts a comment.
    pub(crate) fn parse(text: &str) -> Result<Self, String> {
        let mut rows = (1..)
            .zip(text.trim_start_matches('\u{feff}').lines())
            .map(|(number, line)| (number, words(line)))
            .filter(|(_, words)| !words.is_empty());
        let subjects = match rows.next() {
            Some((_, header)) if header[0] == "clause" => header[1..].to_vec(),
            _ => return Err("expected a first row of `clause` and the subjects' names".into()),
        };
        let mut verdicts = BTreeMap::new();
        for (line, row) in rows {
            let (clause, cells) = (row[0], &row[1..]);
            if cells.len() != subjects.len() {
                let wanted = subjects.len();
                return Err(format!("line {line}: expected a clause and {wanted} verdict(s)"));
            }
            for (&subject, &word) in subjects.iter().zip(cells) {
                let verdict = Verdict::ALL.into_iter().find(|v| v.as_str() == word);
                let verdict = verdict.ok_or_else(|| {
                    format!("line {line}: expected pass, fail or unsupported, found `{word}`")
                })?;
                if verdicts.insert((clause.into(), subject.into()), verdict).is_some() {
                    return Err(format!("line {line}: {clause} on {subject} is listed twice"));
                }
            }
        }
        Ok(Self(verdicts))
    }

    pub(crate) fn get(&self, clause: &str, subject: &str) -> Option<Verdict> {
        self.0.get(&(clause.into(), subject.into())).copied()
    }
}

fn words(line: &str) -> Vec<&str> {
    line.split_whitespace().take_while(|word| !word.starts_with('#')).collect()
}

/// The file's text for these cells, which come row by row.
pub(crate) fn render(subjects: &[&str], cells: &[Cell]) -> String {
    let mut text =
        String::from("# Expected verdicts. To rewrite them, run the tests with POOLLAB_BLESS=1.\n");
    let mut write_row = |first: &str, rest: Vec<&str>| {
        let mut row = format!("{first:13}");
        for (word, subject) in rest.iter().zip(subjects) {
            let width = subject.len().max(Verdict::Unsupported.as_str().len());
            _ = write!(row, " {word:width$}");
        }
        _ = writeln!(text, "{}", row.trim_end());
    };
    write_row("clause", subjects.to_vec());
    for row in cells.chunk_by(|a, b| a.clause == b.clause) {
        write_row(&row[0].clause, row.iter().map(|cell| cell.verdict.as_str()).collect());
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_rendered_reads_back() {
        let cell = |subject: &str, verdict| Cell {
            clause: "STATE-01".into(),
            subject: subject.into(),
            verdict,
            detail: None,
        };
        let cells = [cell("a", Verdict::Unsupported), cell("b", Verdict::Fail)];
        let verdicts = Verdicts::parse(&render(&["a", "b"], &cells)).unwrap();
        assert_eq!(verdicts.get("STATE-01", "a"), Some(Verdict::Unsupported));
        assert_eq!(verdicts.get("STATE-01", "b"), Some(Verdict::Fail));
        assert_eq!(verdicts.get("STATE-02", "b"), None);
    }

    #[test]
    fn a_file_saved_by_hand_reads_like_a_clean_one() {
        let edited = "\u{feff}clause\tmine\r\n\r\n  STATE-01   fail # not yet\r\n";
        assert_eq!(Verdicts::parse(edited), Verdicts::parse("clause mine\nSTATE-01 fail"));
    }

    #[test]
    fn a_bad_file_names_its_line() {
        for (text, error) in [
            ("", "expected a first row"),
            ("STATE-01 pass", "expected a first row"),
            ("clause a\nSTATE-01", "line 2: expected a clause and 1 verdict"),
            ("clause a\n\nSTATE-01 ok", "line 3: expected pass, fail or unsupported"),
            ("clause a\nA-01 pass\nA-01 fail", "line 3: A-01 on a is listed twice"),
        ] {
            let found = Verdicts::parse(text).unwrap_err();
            assert!(found.starts_with(error), "{found}");
        }
    }
}
