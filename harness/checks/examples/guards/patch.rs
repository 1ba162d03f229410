//! A patch that names its place by content alone, so that edits elsewhere do not disturb it.
//!
//! Its lines begin with `-`, `+` or a space, as in a diff. The lines that are not additions must
//! occur in the file once, one after another. Indentation and comment lines do not count.

use anyhow::{bail, ensure};

/// A file with a patch applied.
#[derive(Debug)]
pub(crate) struct Patched {
    pub(crate) text: String,
    /// The change, as a diff without headers, with the source's own comments in it.
    pub(crate) diff: String,
}

pub(crate) fn apply(patch: &str, source: &str) -> anyhow::Result<Patched> {
    let edits: Vec<_> = patch.lines().map(Edit::parse).collect::<Result<_, _>>()?;
    ensure!(
        edits.iter().any(|edit| edit.mark != ' '),
        "the patch changes nothing"
    );
    let lines: Vec<_> = source.lines().collect();
    let first = find(&edits, &lines)?;
    let start = first
        - lines[..first]
            .iter()
            .rev()
            .take_while(|line| is_comment(line))
            .count();
    let indent = indent_of(lines[first]);
    let margin = edits
        .iter()
        .find(|edit| edit.mark != '+')
        .map_or(0, |edit| indent_of(edit.line));

    let mut changed: Vec<(char, String)> = Vec::new();
    let mut rest = &lines[start..];
    for edit in &edits {
        if edit.mark == '+' {
            let width = (indent + indent_of(edit.line)).saturating_sub(margin);
            changed.push(('+', format!("{:width$}{}", "", edit.line.trim())));
            continue;
        }
        // A comment goes the way of the line that it is about.
        let with_comments = 1 + rest.iter().take_while(|line| is_comment(line)).count();
        let taken = rest
            .split_off(..with_comments)
            .expect("`find` matched these lines");
        changed.extend(taken.iter().map(|&line| (edit.mark, line.to_owned())));
    }

    let kept = changed
        .iter()
        .filter(|(mark, _)| *mark != '-')
        .map(|(_, line)| line.as_str());
    let text = lines[..start]
        .iter()
        .copied()
        .chain(kept)
        .chain(rest.iter().copied());
    let shown = changed
        .iter()
        .filter(|(_, line)| !line.is_empty() && !line.contains("ANCHOR"));
    let outdent = shown
        .clone()
        .map(|(_, line)| indent_of(line))
        .min()
        .unwrap_or(0);
    Ok(Patched {
        text: text.flat_map(|line| [line, "\n"]).collect(),
        diff: shown
            .map(|(mark, line)| format!("{mark} {}\n", &line[outdent..]))
            .collect(),
    })
}

struct Edit<'a> {
    mark: char,
    line: &'a str,
}

impl<'a> Edit<'a> {
    fn parse(line: &'a str) -> anyhow::Result<Self> {
        match line.chars().next() {
            Some(mark @ ('-' | '+' | ' ')) => Ok(Self {
                mark,
                line: &line[1..],
            }),
            _ => bail!("a patch's line must begin with `-`, `+` or a space: {line:?}"),
        }
    }
}

/// The index of the line at which the patch's old text begins.
fn find(edits: &[Edit<'_>], lines: &[&str]) -> anyhow::Result<usize> {
    let old: Vec<_> = edits
        .iter()
        .filter(|edit| edit.mark != '+')
        .map(|edit| edit.line.trim())
        .collect();
    ensure!(!old.is_empty(), "the patch quotes no line of the file");
    let code: Vec<_> = lines
        .iter()
        .enumerate()
        .filter(|(_, line)| !is_comment(line))
        .collect();
    let is_match = |window: &&[(usize, &&str)]| {
        window
            .iter()
            .map(|(_, line)| line.trim())
            .eq(old.iter().copied())
    };
    match code.windows(old.len()).filter(is_match).collect::<Vec<_>>()[..] {
        [only] => Ok(only[0].0),
        [] => bail!("the lines that the patch quotes are no longer there"),
        ref all => bail!("the lines that the patch quotes occur {} times", all.len()),
    }
}

/// A blank line counts as one too.
fn is_comment(line: &str) -> bool {
    line.trim().is_empty() || line.trim().starts_with("//")
}

fn indent_of(line: &str) -> usize {
    line.len() - line.trim_start_matches(' ').len()
}

#[cfg(test)]
mod tests {
    use super::*;

    const SOURCE: &str =
        "fn f() {\n    // Why.\n    if a {\n        // How.\n        b();\n    }\n    c();\n}\n";

    #[test]
    fn comments_go_with_their_lines_and_additions_are_indented() {
        let patched = apply("-if a {\n+if z {\n     b();\n }", SOURCE).unwrap();
        assert_eq!(
            patched.text,
            "fn f() {\n    if z {\n        // How.\n        b();\n    }\n    c();\n}\n"
        );
        assert_eq!(
            patched.diff,
            "- // Why.\n- if a {\n+ if z {\n      // How.\n      b();\n  }\n"
        );
    }

    #[test]
    fn edits_elsewhere_change_nothing() {
        let moved = format!(
            "use x;\r\n\r\n{}fn g() {{}}\r\n",
            SOURCE.replace('\n', "\r\n")
        );
        assert_eq!(
            apply("-c();", &moved).unwrap().diff,
            apply("-c();", SOURCE).unwrap().diff
        );
    }

    #[test]
    fn a_patch_that_does_not_fit_exactly_once_is_refused() {
        let error = |patch| apply(patch, SOURCE).unwrap_err().to_string();
        assert!(error("-d();").contains("no longer there"));
        assert!(error("-}").contains("2 times"));
        assert!(error(" c();").contains("changes nothing"));
        assert!(error("+d();").contains("quotes no line"));
        assert!(error("c();").contains("must begin with"));
    }
}
