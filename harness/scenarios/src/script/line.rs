//! Parses one line. An error is a sentence that starts with what was expected.

use std::ops::RangeInclusive;

use super::{Action, MAX_CAPACITY, MAX_THREADS, Name, NewTask, Queue, Reject, Settings, names};
use crate::keyword::{Keyword, keywords};

keywords! {
    enum Verb {
        Pool = "pool",
        Execute = "execute",
        Submit = "submit",
        Finish = "finish",
        Panic = "panic",
        Cancel = "cancel",
        Get = "get",
        Wait = "wait",
        CloseFrom = "close-from",
        Expire = "expire",
        Prestart = "prestart",
        Purge = "purge",
        Resize = "resize",
        ThreadStart = "thread-start",
        Shutdown = "shutdown",
        ShutdownNow = "shutdown-now",
    }
}

keywords! {
    enum Switch {
        Off = "off",
        On = "on",
    }
}

const POOL_USAGE: &str = "pool core=N max=N [queue=KIND] [reject=POLICY] [core-timeout=on]";

impl Verb {
    fn usage(self) -> String {
        let rest = match self {
            Self::Pool => return POOL_USAGE.to_owned(),
            Self::Execute | Self::Submit => " NAME [stubborn] [priority=N]",
            Self::Finish | Self::Panic | Self::Get | Self::CloseFrom => " NAME",
            Self::Cancel => " NAME [interrupt]",
            Self::Wait => " NAME for NEW-NAME [stubborn] [priority=N]",
            Self::Resize => " [core=N] [max=N]",
            Self::ThreadStart => " ok|fail|throw",
            Self::Expire | Self::Prestart | Self::Purge | Self::Shutdown | Self::ShutdownNow => "",
        };
        format!("{self}{rest}")
    }

    /// How many words after the verb have a fixed place. Options follow them, in any order.
    fn operands(self) -> usize {
        match self {
            Self::Execute | Self::Submit | Self::Finish | Self::Panic | Self::Cancel => 1,
            Self::Get | Self::CloseFrom | Self::ThreadStart => 1,
            Self::Wait => 3,
            _ => 0,
        }
    }
}

/// How each step is written, one to a line.
pub(super) fn grammar() -> String {
    Verb::ALL.iter().map(|verb| verb.usage() + "\n").collect()
}

/// The steps on a line, each with its tidied text: none, one, or one for each task of a range.
pub(super) fn parse(line: &str) -> Result<Vec<(String, Action)>, String> {
    let code = line.split('#').next().unwrap_or_default();
    // These could not be shown as text in a terminal or in XML.
    let unprintable = |c: &char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}');
    if let Some(c) = code
        .split_whitespace()
        .flat_map(str::chars)
        .find(unprintable)
    {
        let code = u32::from(c);
        return Err(format!(
            "expected UTF-8 text, found the control character U+{code:04X}"
        ));
    }
    let words: Vec<_> = code.split_whitespace().collect();
    let Some((first, rest)) = words.split_first() else {
        return Ok(Vec::new());
    };
    let verb: Verb = keyword("a step", first)?;
    let misuse = |found: &str| format!("expected `{}`, found {found}", verb.usage());
    let whole_line = || misuse(&quote(&words.join(" ")));
    let (operands, options) = rest
        .split_at_checked(verb.operands())
        .ok_or_else(whole_line)?;
    let mut options = Options::new(options);
    let tail: String = options.0.iter().map(|word| format!(" {word}")).collect();

    let plain = |action| vec![(format!("{verb}{tail}"), action)];
    let for_each = |action: &dyn Fn(Name) -> Action| {
        let step = |name| (format!("{verb} {name}{tail}"), action(name));
        names::expand(operands[0]).map(|names| names.into_iter().map(step).collect())
    };
    let steps = match verb {
        Verb::Pool => plain(Action::Pool(settings(&mut options, &misuse)?)),
        Verb::Execute => {
            let task = new_task(&mut options)?;
            for_each(&|name| Action::Execute(task(name)))?
        }
        Verb::Submit => {
            let task = new_task(&mut options)?;
            for_each(&|name| Action::Submit(task(name)))?
        }
        Verb::Finish => for_each(&Action::Finish)?,
        Verb::Panic => for_each(&Action::Panic)?,
        Verb::Get => for_each(&Action::Get)?,
        Verb::CloseFrom => for_each(&Action::CloseFrom)?,
        Verb::Cancel => {
            let interrupt = options.flag("interrupt");
            for_each(&|task| Action::Cancel { task, interrupt })?
        }
        Verb::Wait if operands[1].eq_ignore_ascii_case("for") => {
            let (waiter, name) = (names::single(operands[0])?, names::single(operands[2])?);
            let text = format!("{verb} {waiter} for {name}{tail}");
            vec![(text, Action::Wait(waiter, new_task(&mut options)?(name)))]
        }
        Verb::Wait => return Err(whole_line()),
        Verb::Resize => {
            let core = options.number("core", i32::MIN..=i32::MAX)?;
            let max = options.number("max", i32::MIN..=i32::MAX)?;
            if let Some(max) = max.filter(|&max| max > MAX_THREADS as i32) {
                return Err(format!(
                    "expected `max` of at most {MAX_THREADS}, found {max}"
                ));
            }
            core.or(max).ok_or_else(whole_line)?;
            plain(Action::Resize { core, max })
        }
        Verb::ThreadStart => {
            let mode = keyword("what a thread start does", operands[0])?;
            vec![(format!("{verb} {mode}"), Action::ThreadStart(mode))]
        }
        Verb::Expire => plain(Action::Expire),
        Verb::Prestart => plain(Action::Prestart),
        Verb::Purge => plain(Action::Purge),
        Verb::Shutdown => plain(Action::Shutdown),
        Verb::ShutdownNow => plain(Action::ShutdownNow),
    };
    options.finish(&misuse)?;
    Ok(steps)
}

fn settings(options: &mut Options, misuse: &dyn Fn(&str) -> String) -> Result<Settings, String> {
    let core = options.number("core", 0..=MAX_THREADS)?;
    let max = options.number("max", 1..=MAX_THREADS)?;
    let queue = options
        .value("queue")
        .map(|word| queue(&word))
        .transpose()?;
    let reject = options.keyword("reject")?.unwrap_or(Reject::Abort);
    let core_timeout = options.keyword("core-timeout")? == Some(Switch::On);
    // A misspelt size is better reported as misspelt than as missing.
    options.finish(misuse)?;
    let max = max.or(core.filter(|&core| core > 0));
    let max = max.ok_or_else(|| misuse("no `max`"))?;
    if let Some(core) = core.filter(|&core| core > max) {
        return Err(format!(
            "expected `core` to be at most `max`, found core={core} and max={max}"
        ));
    }
    Ok(Settings {
        core,
        max,
        queue,
        reject,
        core_timeout,
    })
}

fn queue(word: &str) -> Result<Queue, String> {
    let capacity = |digits| number("a queue's capacity", digits, 1..=MAX_CAPACITY);
    match (word, word.split_once(':')) {
        (_, Some(("array", digits))) => capacity(digits).map(Queue::Array),
        (_, Some(("linked", digits))) => capacity(digits).map(Queue::Linked),
        (_, Some(("ring", digits))) => capacity(digits).map(Queue::Ring),
        ("linked", _) => Ok(Queue::Unbounded),
        ("handoff" | "hand-off", _) => Ok(Queue::Handoff),
        ("priority", _) => Ok(Queue::Priority),
        _ => Err(format!(
            "expected a queue (array:N, linked:N, linked, ring:N, handoff, priority), found {}",
            quote(word)
        )),
    }
}

fn new_task(options: &mut Options) -> Result<impl Fn(Name) -> NewTask + use<>, String> {
    let stubborn = options.flag("stubborn");
    let priority = options.number("priority", i32::MIN..=i32::MAX)?;
    Ok(move |name| NewTask {
        name,
        stubborn,
        priority: priority.unwrap_or(0),
    })
}

/// The `flag` and `key=value` words of a step that have not been read yet.
struct Options(Vec<String>);

impl Options {
    /// Joins `core = 2` and `array: 4` into one word each.
    fn new(words: &[&str]) -> Self {
        let mut text = words.join(" ").to_ascii_lowercase();
        for (spaced, tight) in [(" =", "="), ("= ", "="), (" :", ":"), (": ", ":")] {
            text = text.replace(spaced, tight);
        }
        Self(text.split_whitespace().map(str::to_owned).collect())
    }

    fn take(&mut self, wanted: impl Fn(&str) -> bool) -> Option<String> {
        let at = self.0.iter().position(|word| wanted(word))?;
        Some(self.0.remove(at))
    }

    fn flag(&mut self, flag: &str) -> bool {
        self.take(|word| word == flag).is_some()
    }

    fn value(&mut self, key: &str) -> Option<String> {
        let prefix = format!("{key}=");
        let word = self.take(|word| word.starts_with(&prefix))?;
        Some(word[prefix.len()..].to_owned())
    }

    fn keyword<K: Keyword>(&mut self, key: &str) -> Result<Option<K>, String> {
        let read = |word: String| keyword(&format!("a value for `{key}`"), &word);
        self.value(key).map(read).transpose()
    }

    fn number<N: Number>(
        &mut self,
        key: &str,
        range: RangeInclusive<N>,
    ) -> Result<Option<N>, String> {
        let read = |word: String| number(&format!("`{key}`"), &word, range);
        self.value(key).map(read).transpose()
    }

    /// What is left over is unknown, or was given twice.
    fn finish(&self, misuse: &dyn Fn(&str) -> String) -> Result<(), String> {
        match self.0.first() {
            Some(word) => Err(misuse(&format!("an extra {}", quote(word)))),
            None => Ok(()),
        }
    }
}

trait Number: std::str::FromStr + std::fmt::Display + PartialOrd {}
impl Number for i32 {}
impl Number for usize {}

fn number<N: Number>(what: &str, word: &str, range: RangeInclusive<N>) -> Result<N, String> {
    let value = word.parse().ok().filter(|value| range.contains(value));
    value.ok_or_else(|| {
        let (least, most, found) = (range.start(), range.end(), quote(word));
        format!("expected {what} to be a whole number from {least} to {most}, found {found}")
    })
}

fn keyword<K: Keyword>(what: &str, word: &str) -> Result<K, String> {
    K::from_word(word)
        .ok_or_else(|| format!("expected {what} ({}), found {}", K::choices(), quote(word)))
}

/// The user's text for a message, cut short if it would drown the rest.
fn quote(text: &str) -> String {
    match text.char_indices().nth(60) {
        Some((end, _)) => format!("`{}...`", &text[..end]),
        None if text.is_empty() => "nothing".to_owned(),
        None => format!("`{text}`"),
    }
}
