//! The contract, read from `contract.md`, which the book includes as it stands.
//!
//! ```
//! let clause = poollab_conformance::contract::clause("STATE-03").unwrap();
//! assert_eq!(clause.title, "The state never moves back");
//! ```

use std::sync::LazyLock;

/// Clauses on one topic, whose ids share a prefix.
#[derive(Debug)]
#[non_exhaustive]
pub struct Group {
    /// The prefix, such as `STATE`.
    pub id: &'static str,
    /// The topic, such as "lifecycle".
    pub title: &'static str,
    /// The clauses, in order of id.
    pub clauses: Vec<Clause>,
}

/// One promise that a test can check. Its texts are Markdown, with code spans and nothing more.
#[derive(Debug)]
#[non_exhaustive]
pub struct Clause {
    /// Such as `STATE-03`. An id is never reused.
    pub id: &'static str,
    /// The promise in a few plain words.
    pub title: &'static str,
    /// The rest of the promise.
    pub text: &'static str,
    /// What the JDK does, where that differs.
    pub java: Option<&'static str>,
    /// Why the suite has no case for it.
    pub no_case: Option<&'static str>,
}

/// The groups, in the contract's order.
pub fn groups() -> &'static [Group] {
    static GROUPS: LazyLock<Vec<Group>> = LazyLock::new(|| {
        parse(include_str!("../contract.md"))
            .unwrap_or_else(|line| panic!("contract.md: this line is out of place: {line}"))
    });
    &GROUPS
}

/// Every clause, in the contract's order.
pub fn clauses() -> impl Iterator<Item = &'static Clause> {
    groups().iter().flat_map(|group| &group.clauses)
}

/// The clause with this id.
pub fn clause(id: &str) -> Option<&'static Clause> {
    clauses().find(|clause| clause.id == id)
}

/// Reads headings (`## ID: title`), each over a definition list. The error is the offending line.
fn parse(source: &'static str) -> Result<Vec<Group>, &'static str> {
    let mut groups: Vec<Group> = Vec::new();
    let mut lines = source.lines().filter(|line| !line.is_empty());
    while let Some(line) = lines.next() {
        if let Some(heading) = line.strip_prefix("## ") {
            let (id, title) = heading.split_once(": ").ok_or(line)?;
            let clauses = Vec::new();
            groups.push(Group { id, title, clauses });
            continue;
        }
        let clauses = &mut groups.last_mut().ok_or(line)?.clauses;
        if let Some(java) = line.strip_prefix(": *Java:* ") {
            clauses.last_mut().ok_or(line)?.java = Some(java);
        } else if let Some(reason) = line.strip_prefix(": *No case:* ") {
            clauses.last_mut().ok_or(line)?.no_case = Some(reason);
        } else {
            let definition = lines.next().and_then(|next| next.strip_prefix(": **"));
            let (title, text) = definition.and_then(|d| d.split_once(".** ")).ok_or(line)?;
            clauses.push(Clause { id: line, title, text, java: None, no_case: None });
        }
    }
    Ok(groups)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ids_count_up_from_one_in_each_group() {
        for group in groups() {
            for (number, clause) in (1..).zip(&group.clauses) {
                assert_eq!(clause.id, format!("{}-{number:02}", group.id));
            }
        }
    }

    #[test]
    fn a_note_belongs_to_the_clause_above_it() {
        let source = "## A: b\r\n\r\nA-01\r\n: **C.** D.\r\n: *Java:* e.\r\n: *No case:* f.\r\n";
        let clause = &parse(source).unwrap()[0].clauses[0];
        assert_eq!((clause.id, clause.title, clause.text), ("A-01", "C", "D."));
        assert_eq!((clause.java, clause.no_case), (Some("e."), Some("f.")));
    }

    #[test]
    fn a_wrapped_line_is_an_error() {
        let source = "## A: b\n\nA-01\n: **C.** D\nand more.\n";
        assert_eq!(parse(source).unwrap_err(), "and more.");
    }
}
