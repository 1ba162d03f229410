//! Cutting hundreds of operations down to a story.

use std::collections::HashMap;
use std::fs;
use std::path::Path;

use backtrace::Backtrace;
use poollab_core::RunState;
use poollab_core::sync::thread::Thread;
use poollab_core::sync::trace::{Operation, Value};
use poollab_ctl::word::Ctl;

use super::record::{Event, Kind, Recording};
use super::{Focus, Place, Step, Story};
use crate::workspace_root;

const FACADE: &str = "impls/core/src/sync/";
const CATCH: &str = "impls/core/src/panic.rs";
const CTL_SIZES: &str = "impls/ctl/src/executor/sizing.rs";
const MODELS: &str = "harness/checks/src/models/";
const CTL_WORD: &str = "impls/ctl/src/word.rs";

impl Recording {
    /// The story of the recording. It reads debug information, so it needs a large stack.
    pub fn tell(self, focus: &Focus) -> Story {
        let names = Names::of(&self.0);
        let mut sources = Sources::default();
        let mut drafts: Vec<Draft> = Vec::new();
        for Event { thread, kind } in self.0 {
            let thread = names.get(thread.as_ref());
            let (place, deed) = match kind {
                Kind::Scene => {
                    drafts.clear();
                    continue;
                }
                Kind::Note(action) => (None, Deed::Notable(action)),
                Kind::Operation(operation, stack) => {
                    let stack = sources.places_in(stack);
                    let Some(depth) = stack.iter().position(|place| focus.has(place)) else {
                        continue;
                    };
                    let Some(deed) = Deed::of(operation, &stack[..depth], &names) else {
                        continue;
                    };
                    (Some(stack[depth].clone()), deed)
                }
            };
            match drafts.last_mut() {
                Some(last) if last.thread == thread && place.is_some() && last.place == place => {
                    last.deeds.push(deed);
                }
                _ => drafts.push(Draft {
                    thread,
                    place,
                    deeds: vec![deed],
                }),
            }
        }
        Story(drafts.into_iter().map(Draft::finish).collect())
    }
}

impl Focus {
    fn has(&self, place: &Place) -> bool {
        if self.0.is_empty() {
            return ![FACADE, CTL_WORD, CATCH]
                .iter()
                .any(|file| place.file.starts_with(file));
        }
        let module = place.file.trim_end_matches(".rs").trim_end_matches("/mod");
        let module = module.rsplit('/').next().unwrap_or(module);
        let package = place.file.split('/').nth(1).unwrap_or_default();
        let short = format!("{module}::{}", place.function);
        self.0.contains(&short) || self.0.contains(&format!("{package}::{short}"))
    }
}

/// One operation in words. A step tells only its deeds of the most telling kind.
#[derive(PartialEq)]
enum Deed {
    /// Somewhere under a call, where the value would mean nothing to the reader.
    Read,
    Write,
    Plain(String),
    /// What one thread does to another, or to itself by sleeping.
    Notable(String),
}

impl Deed {
    fn said(words: &str) -> Self {
        Self::Plain(words.to_owned())
    }

    /// `calls` are the frames between the operation and the line that it is put down to.
    fn of(operation: Operation, calls: &[Place], names: &Names) -> Option<Self> {
        let under = |file: &str| calls.iter().any(|place| place.file.ends_with(file));
        let called = calls.last();
        let calls_on = |function: &str| called.is_some_and(|call| call.function == function);
        let releases = calls_on("drop") && under("locks/reentrant.rs");
        let is_direct = calls.iter().all(|place| place.file.starts_with(FACADE));
        let shown = |value| match value {
            Value::Number(bits) if under(CTL_WORD) => ctl_word(bits),
            Value::Number(number) if is_direct && number.abs() < 100 => Some(number.to_string()),
            Value::Flag(flag) if is_direct => Some(flag.to_string()),
            _ => None,
        };
        let plain = |verb, value| shown(value).map(|value| Self::Plain(format!("{verb} {value}")));
        let to = |verb, thread| Self::Notable(format!("{verb} {}", names.get(Some(&thread))));
        Some(match operation {
            // How a permit or a clock is kept is no part of any story.
            Operation::Lock if under("sync/parker.rs") || under("sync/clock.rs") => return None,
            Operation::Load(_) if under(CTL_SIZES) => return None,
            Operation::Lock | Operation::Store(_) if calls_on("lock") => Self::said("locks"),
            Operation::Store(_) if calls_on("try_lock") => Self::said("gets the lock"),
            Operation::FailedExchange(_) if calls_on("try_lock") => Self::said("finds it locked"),
            Operation::Store(_) if calls_on("unlock") || releases => Self::said("unlocks"),
            Operation::Load(value) => plain("reads", value).unwrap_or(Self::Read),
            Operation::Store(value) => plain("writes", value).unwrap_or(Self::Write),
            Operation::FailedExchange(value) => {
                plain("fails, finding", value).unwrap_or(Self::Read)
            }
            Operation::ReadCell | Operation::Lock => Self::Read,
            Operation::WriteCell => Self::Write,
            Operation::Park => Self::Notable("parks".to_owned()),
            // An interrupt unparks as well, which goes without saying.
            Operation::Unpark(_) if calls.iter().any(|call| call.function == "interrupt") => {
                return None;
            }
            Operation::Unpark(thread) => to("unparks", thread),
            Operation::Interrupt(thread) => to("interrupts", thread),
            Operation::Start(thread, _) => to("starts", thread),
        })
    }
}

fn ctl_word(bits: i128) -> Option<String> {
    RunState::ALL.into_iter().rev().find_map(|state| {
        let workers = usize::try_from(bits - i128::from(Ctl::new(state, 0).bits())).ok()?;
        Some(format!("{state}/{workers}"))
    })
}

struct Draft {
    thread: String,
    place: Option<Place>,
    deeds: Vec<Deed>,
}

impl Draft {
    fn finish(self) -> Step {
        let Self {
            thread,
            place,
            deeds,
        } = self;
        let (mut notable, mut plain) = (Vec::new(), Vec::new());
        for deed in &deeds {
            match deed {
                Deed::Notable(words) => notable.push(words.as_str()),
                Deed::Plain(words) => plain.push(words.as_str()),
                Deed::Read | Deed::Write => {}
            }
        }
        notable.dedup();
        plain.dedup();
        let wrote = deeds.contains(&Deed::Write);
        let action = if !notable.is_empty() {
            notable.join(", ")
        } else if plain
            .iter()
            .any(|words| !(wrote && words.starts_with("reads")))
        {
            plain[plain.len().saturating_sub(2)..].join(", ")
        } else {
            String::from(if wrote { "writes" } else { "reads" })
        };
        Step {
            thread,
            action,
            place,
        }
    }
}

/// The name of each thread that the execution started.
struct Names(HashMap<usize, String>);

impl Names {
    fn of(events: &[Event]) -> Self {
        let started = events.iter().filter_map(|event| match &event.kind {
            Kind::Operation(Operation::Start(thread, name), _) => Some((thread.id(), name)),
            _ => None,
        });
        let named = started.zip(1..).map(|((id, name), number)| {
            (
                id,
                name.clone().unwrap_or_else(|| format!("thread-{number}")),
            )
        });
        Self(named.collect())
    }

    fn get(&self, thread: Option<&Thread>) -> String {
        let name = thread.map(|thread| self.0.get(&thread.id()).map_or("main", String::as_str));
        name.unwrap_or("(ending)").to_owned()
    }
}

/// The lines of the files that have been looked at.
#[derive(Default)]
struct Sources(HashMap<String, Vec<String>>);

impl Sources {
    /// The frames of `stack` that are in the pools or the models, innermost first.
    fn places_in(&mut self, mut stack: Backtrace) -> Vec<Place> {
        stack.resolve();
        let symbols = stack.frames().iter().flat_map(|frame| frame.symbols());
        symbols
            .filter_map(|symbol| self.place(symbol.filename()?, symbol.lineno()? as usize))
            .collect()
    }

    fn place(&mut self, path: &Path, line: usize) -> Option<Place> {
        let file = path
            .strip_prefix(workspace_root())
            .ok()?
            .to_str()?
            .replace('\\', "/");
        if !file.starts_with("impls/") && !file.starts_with(MODELS) {
            return None;
        }
        let lines = self.0.entry(file.clone()).or_insert_with(|| {
            let text = fs::read_to_string(path).unwrap_or_default();
            text.lines().map(|line| line.trim().to_owned()).collect()
        });
        let up_to_it = lines.get(..line)?;
        let function = up_to_it
            .iter()
            .rev()
            .find_map(|line| function_begun_by(line))?;
        Some(Place {
            function: function.to_owned(),
            code: up_to_it.last()?.clone(),
            file,
            line,
        })
    }
}

/// Symbols would name closures and drop glue. The source says which function a reader sees.
fn function_begun_by(line: &str) -> Option<&str> {
    let (before, rest) = line.split_once("fn ")?;
    let is_keyword = |word: &str| word.starts_with("pub") || ["const", "unsafe"].contains(&word);
    let is_definition = before.split_whitespace().all(is_keyword);
    is_definition.then(|| rest.split(['(', '<']).next())?
}
