//! What the steps so far have made of one pool.

use std::collections::HashSet;

use crate::driver::Report;
use crate::script::{Settings, ThreadStart};
use crate::{Action, Answer, Event, Loss, Name, Row};

#[derive(Debug)]
pub(crate) struct History {
    pub(crate) settings: Settings,
    /// The sizes now, after any `resize`.
    pub(crate) core: usize,
    pub(crate) max: usize,
    pub(crate) thread_start: ThreadStart,
    pub(crate) row: Row,
    pub(crate) named: HashSet<Name>,
    pub(crate) cancelled: HashSet<Name>,
    handles: HashSet<Name>,
}

impl History {
    pub(crate) fn new(settings: Settings) -> Self {
        Self {
            settings,
            core: settings.core(),
            max: settings.max,
            thread_start: ThreadStart::Ok,
            row: Row::blank(),
            named: HashSet::new(),
            cancelled: HashSet::new(),
            handles: HashSet::new(),
        }
    }

    /// The answer to a step whose task is in no state for it. The pool need not be asked.
    pub(crate) fn refusal(&self, action: &Action) -> Option<Answer> {
        let task = action.target()?;
        match action {
            Action::Cancel { .. } | Action::Get(_) => {
                (!self.handles.contains(task)).then_some(Answer::NoHandle)
            }
            _ if self.row.waiting.contains(task) => Some(Answer::Waiting),
            _ => (!self.row.running.contains(task)).then_some(Answer::NotRunning),
        }
    }

    /// Takes in a step that was carried out, and returns all that happened in it.
    pub(crate) fn record(&mut self, action: &Action, report: Report) -> Vec<Event> {
        let mut lost = self.lost(action, &report);
        match (action, report.answer) {
            (Action::Submit(task) | Action::Wait(_, task), answer) if !call_failed(answer) => {
                self.handles.insert(task.name.clone());
            }
            (Action::Cancel { task, .. }, Answer::Cancelled) => {
                self.cancelled.insert(task.clone());
            }
            (&Action::Resize { core, max }, Answer::Ok | Answer::Threw) => {
                self.core = core.map_or(self.core, |core| core as usize);
                self.max = max.map_or(self.max, |max| max as usize);
            }
            (&Action::ThreadStart(mode), _) => self.thread_start = mode,
            _ => {}
        }
        let mut events = report.events;
        events.append(&mut lost);
        let row = &mut self.row;
        events.iter().for_each(|event| row.apply(event));
        row.state = report.state;
        row.pool_size = report.pool_size;
        row.largest = report.largest;
        row.completed = report.completed;
        row.queued = report.queued;
        events
    }

    /// The tasks that were queued or have just arrived, and now are neither queued nor started.
    fn lost(&self, action: &Action, report: &Report) -> Vec<Event> {
        let ran = report.events.iter().filter_map(|event| match event {
            Event::Started(task, _) | Event::CallerRan(task) => Some(task),
            _ => None,
        });
        // A long queue mostly just grows, and then its old part need not be searched.
        let kept = self.row.queued.iter().zip(&report.queued);
        let kept = kept.take_while(|(before, now)| before == now).count();
        let safe: HashSet<_> = ran.chain(&report.queued[kept..]).collect();
        let new = action.new_task().map(|task| &task.name);
        let why = |task: &Name| match report.answer {
            Answer::Returned => Loss::Returned,
            answer if call_failed(answer) && Some(task) == new => Loss::Rejected,
            _ if self.cancelled.contains(task) => Loss::Cancelled,
            _ => Loss::Discarded,
        };
        let candidates = self.row.queued[kept..].iter().chain(new);
        candidates
            .filter(|task| !safe.contains(task))
            .map(|task| Event::NeverRan(task.clone(), why(task)))
            .collect()
    }
}

fn call_failed(answer: Answer) -> bool {
    matches!(
        answer,
        Answer::Rejected | Answer::Threw | Answer::Overflowed
    )
}
