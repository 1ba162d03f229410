//! Reads a script line by line, and checks the rules that span lines.

use std::collections::HashMap;
use std::io::BufRead;

use super::{Action, MAX_BYTES, MAX_STEPS, Name, Step, line, names};

const NO_POOL: &str = "expected a first step such as `pool core=2 max=4 queue=array:2`";

/// Where a script went wrong, and what was expected there.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {message}")]
pub struct ScriptError {
    /// The line, counted from 1.
    pub line: usize,
    /// What was expected, and what was found.
    pub message: String,
}

/// A whole script, known to be valid.
///
/// ```
/// use poollab_scenarios::Script;
///
/// let script: Script = "pool max=2\nEXECUTE  t1..t3  # three tasks".parse()?;
/// assert_eq!(script.steps()[3].text, "execute t3");
/// # Ok::<(), poollab_scenarios::ScriptError>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Script(Vec<Step>);

impl Script {
    /// Reads `input` to its end, or to the first mistake.
    pub fn read(input: impl BufRead) -> Result<Self, ScriptError> {
        let lines: Vec<_> = Reader::new(input).collect::<Result<_, _>>()?;
        Ok(Self(lines.concat()))
    }

    /// The steps, with each range written out. The first builds the pool.
    pub fn steps(&self) -> &[Step] {
        &self.0
    }

    /// How each step is written, one to a line.
    pub fn grammar() -> String {
        line::grammar()
    }
}

impl std::str::FromStr for Script {
    type Err = ScriptError;

    fn from_str(text: &str) -> Result<Self, ScriptError> {
        Self::read(text.as_bytes())
    }
}

/// Yields the steps of each line as soon as it is typed; a comment or a blank line has none.
///
/// A line with a mistake counts for nothing, so reading may go on after it.
#[derive(Debug)]
pub struct Reader<R> {
    input: std::io::Take<R>,
    ended: bool,
    line: usize,
    steps: usize,
    /// The line on which each name was given to a task.
    named: HashMap<Name, usize>,
}

impl<R: BufRead> Reader<R> {
    /// A reader at the start of `input`.
    pub fn new(input: R) -> Self {
        Self {
            input: input.take(MAX_BYTES as u64 + 1),
            ended: false,
            line: 0,
            steps: 0,
            named: HashMap::new(),
        }
    }

    fn next_line(&mut self) -> Result<Option<Vec<Step>>, String> {
        let mut bytes = Vec::new();
        let read = self.input.read_until(b'\n', &mut bytes);
        self.ended = !matches!(read, Ok(1..)) || self.input.limit() == 0;
        if read.map_err(|error| format!("could not be read: {error}"))? == 0 {
            self.line = self.line.max(1);
            return match self.steps {
                0 => Err(format!("{NO_POOL}, found no steps")),
                _ => Ok(None),
            };
        }
        self.line += 1;
        if self.ended {
            return Err(format!("expected at most {} MiB", MAX_BYTES >> 20));
        }
        let text = str::from_utf8(&bytes)
            .map_err(|_| "expected UTF-8 text; save the file with that encoding")?;
        let text = text.trim_start_matches('\u{feff}');
        if text.trim().contains('\r') {
            return Err("expected lines to end in LF or CRLF, found a lone CR".to_owned());
        }
        let line = self.line;
        let step = |(text, action)| Step { line, text, action };
        let steps: Vec<_> = line::parse(text)?.into_iter().map(step).collect();
        self.admit(&steps)?;
        Ok(Some(steps))
    }

    fn admit(&mut self, steps: &[Step]) -> Result<(), String> {
        let Some(first) = steps.first() else {
            return Ok(());
        };
        match (self.steps, &first.action) {
            (1.., Action::Pool(_)) => return Err("expected one `pool` step, found a second".into()),
            (0, Action::Pool(_)) | (1.., _) => {}
            (0, _) => return Err(format!("{NO_POOL}, found `{}`", first.text)),
        }
        if self.steps + steps.len() > MAX_STEPS {
            return Err(names::too_many_steps());
        }
        let tasks = steps.iter().filter_map(|step| step.action.new_task());
        let names = tasks.map(|task| &task.name);
        if let Some((name, line)) = names
            .clone()
            .find_map(|name| self.named.get_key_value(name))
        {
            return Err(format!(
                "expected a new task name, found `{name}`, which is already used on line {line}"
            ));
        }
        self.named
            .extend(names.map(|name| (name.clone(), first.line)));
        self.steps += steps.len();
        Ok(())
    }
}

impl<R: BufRead> Iterator for Reader<R> {
    type Item = Result<Vec<Step>, ScriptError>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.ended {
            return None;
        }
        let steps = self.next_line();
        let line = self.line;
        steps
            .map_err(|message| ScriptError { line, message })
            .transpose()
    }
}
