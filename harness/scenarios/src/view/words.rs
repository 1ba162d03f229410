//! Lists of tasks and of events, in few words.

use std::collections::BTreeMap;

use crate::script::Numbered;
use crate::{Event, Loss, Name};

/// How many names or ranges a cell shows before it only counts the rest.
const SHOWN: usize = 8;

/// The names in the order given, with `t1 t2 t3` written as `t1..t3`.
pub(super) fn listed<'a>(names: impl IntoIterator<Item = &'a Name>) -> String {
    let names: Vec<&str> = names.into_iter().map(|name| &**name).collect();
    let runs = names.chunk_by(|one, next| follows(one, next));
    let runs = runs.flat_map(|run| run.chunks(if run.len() > 2 { run.len() } else { 1 }));
    let (mut words, mut left) = (Vec::new(), names.len());
    for run in runs.take(SHOWN) {
        left -= run.len();
        words.push(match run {
            [first, .., last] => format!("{first}..{last}"),
            _ => run.concat(),
        });
    }
    if left > 0 {
        words.push(format!("and {left} more"));
    }
    words.join(" ")
}

/// [`listed`], with `t2` before `t10`.
pub(super) fn sorted<'a>(names: impl IntoIterator<Item = &'a Name>) -> String {
    let mut names: Vec<_> = names.into_iter().collect();
    names.sort_by_cached_key(|&name| {
        Numbered::parse(name).map_or((&**name, 0), |n| (n.stem, n.number))
    });
    listed(names)
}

fn follows(one: &str, next: &str) -> bool {
    let pair = Numbered::parse(one).zip(Numbered::parse(next));
    pair.is_some_and(|(one, next)| {
        one.stem == next.stem && one.number.checked_add(1) == Some(next.number)
    })
}

/// The events as a phrase, causes before effects, whatever order their threads reported them in.
pub(super) fn happened(events: &[Event]) -> String {
    let mut groups: BTreeMap<(u8, String), (usize, Vec<&Name>)> = BTreeMap::new();
    for event in events {
        let (rank, what, task) = match event {
            Event::Ended(task, how) => (0, how.to_string(), Some(task)),
            Event::Uncaught(task) => (1, "uncaught".into(), Some(task)),
            Event::WorkerExited(_) => (2, "-".into(), None),
            Event::WorkerStarted(_) => (3, "+".into(), None),
            Event::StartFailed => (4, "thread start failed".into(), None),
            Event::NeverRan(task, Loss::Cancelled) => (5, "left the queue".into(), Some(task)),
            Event::NeverRan(task, loss) => (5, loss.to_string(), Some(task)),
            Event::CallerRan(task) => (6, "ran on the caller".into(), Some(task)),
            Event::Started(task, _) => (7, "started".into(), Some(task)),
            Event::Waits(task) if !events.contains(&Event::Resumed(task.clone())) => {
                (8, "waits".into(), Some(task))
            }
            Event::Resumed(task) if !events.iter().any(|event| cuts_short(event, task)) => {
                (8, "stopped waiting".into(), Some(task))
            }
            Event::Waits(_) | Event::Resumed(_) => continue,
        };
        let (count, tasks) = groups.entry((rank, what)).or_default();
        *count += 1;
        tasks.extend(task);
    }
    let phrases =
        groups
            .into_iter()
            .map(|((_, what), (count, tasks))| match (what.as_str(), count) {
                ("+" | "-", 1) => format!("{what}1 thread"),
                ("+" | "-", _) => format!("{what}{count} threads"),
                _ if tasks.is_empty() => what,
                _ => format!("{} {what}", sorted(tasks)),
            });
    phrases.collect::<Vec<_>>().join(", ")
}

/// Whether the end of a task's wait is no news, because it only just began or the task has ended.
fn cuts_short(event: &Event, task: &Name) -> bool {
    matches!(event, Event::Waits(other) | Event::Ended(other, _) if other == task)
}
