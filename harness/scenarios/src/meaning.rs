//! Settings and steps that mean nothing, or nothing certain, on a subject, and the words that say so.

use crate::history::History;
use crate::script::{Queue, Settings};
use crate::{Action, Subject};

/// Why `action` cannot be played on `subject` at all.
pub(crate) fn unsupported(subject: Subject, action: &Action) -> Option<String> {
    use Subject::{PerTask, Stealing};
    let (step, because) = match (subject, action) {
        (PerTask, Action::Expire) => ("expire", "no thread is ever idle"),
        (PerTask, Action::Prestart) => ("prestart", "a thread starts only for its task"),
        (PerTask, Action::Purge) => ("purge", "it has no queue"),
        (PerTask, Action::Resize { .. }) => ("resize", "its thread limit is fixed"),
        (Stealing, Action::Prestart) => ("prestart", "it has no core size"),
        (Stealing, Action::Purge) => ("purge", "only workers take tasks from its queues"),
        (Stealing, Action::Resize { .. }) => ("resize", "its parallelism is fixed"),
        _ => return None,
    };
    Some(no_meaning(step, subject, because))
}

/// The parts of `action` that have no effect, although the step is played.
pub(crate) fn ignored(subject: Subject, history: &History, action: &Action) -> Vec<String> {
    let mut warnings = Vec::new();
    if let Action::Pool(settings) = action {
        let ignored = ignored_settings(subject, settings).into_iter();
        warnings.extend(ignored.map(|(setting, because)| no_meaning(&setting, subject, because)));
    }
    if action.new_task().is_some_and(|task| task.priority != 0) {
        if matches!(subject, Subject::PerTask | Subject::Stealing) {
            warnings.push(no_meaning("priority", subject, "it has no priority queue"));
        } else if history.settings.queue() != Queue::Priority {
            warnings.push("`priority` has no effect without `queue=priority`".to_owned());
        }
    }
    if let Some(task) = action
        .target()
        .filter(|task| !history.named.contains(*task))
    {
        warnings.push(format!("no task so far is called `{task}`"));
    }
    warnings
}

/// On `stealing`, a worker that waits for a task races the other workers to run it.
pub(crate) fn helping_races(
    subject: Subject,
    history: &History,
    action: &Action,
) -> Option<String> {
    let races =
        subject == Subject::Stealing && history.max > 1 && matches!(action, Action::Wait(..));
    let warning =
        "on stealing, the waiting worker or an idle one may run the new task, as timing has it";
    races.then(|| warning.to_owned())
}

fn ignored_settings(subject: Subject, settings: &Settings) -> Vec<(String, &'static str)> {
    let core = settings.core.map(|_| "core".to_owned());
    let queue = settings.queue.map(|queue| format!("queue={queue}"));
    let timeout = settings.core_timeout.then(|| "core-timeout".to_owned());
    let unordered = matches!(settings.queue(), Queue::Handoff | Queue::Priority);
    let candidates = match subject {
        Subject::PerTask => [
            (core, "each task gets a thread of its own, up to `max`"),
            (queue, "it has no queue"),
            (timeout, "no thread is ever idle"),
        ],
        Subject::Stealing => [
            (core, "it has one size, its parallelism, which is `max`"),
            (
                queue.filter(|_| unordered),
                "tasks from outside wait in arrival order, here without a bound",
            ),
            (timeout, "every idle worker retires anyway"),
        ],
        Subject::Ctl | Subject::Condvar | Subject::Jdk => return Vec::new(),
    };
    let given = |(setting, because): (Option<String>, _)| Some((setting?, because));
    candidates.into_iter().filter_map(given).collect()
}

fn no_meaning(what: &str, subject: Subject, because: &str) -> String {
    format!("`{what}` has no meaning on {subject}: {because}")
}
