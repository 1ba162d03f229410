//! What a timeline shows: when each worker lived, and what became of each task.

use std::collections::HashMap;

use crate::{Action, Answer, Ending, Event, Frame, Keyword, Loss, Name, State, Subject};

/// Collects frames, and displays as an SVG document with a panel for each subject.
#[derive(Debug)]
pub struct Timeline {
    pub(super) steps: Vec<String>,
    pub(super) panels: Vec<Panel>,
}

/// What is known of one subject, in steps.
#[derive(Debug)]
pub(super) struct Panel {
    pub(super) subject: Subject,
    pub(super) states: Vec<State>,
    pub(super) queue_lengths: Vec<usize>,
    pub(super) workers: Vec<Span>,
    pub(super) tasks: Vec<Life>,
    by_name: HashMap<Name, usize>,
}

/// From one step up to another, or to the end.
#[derive(Clone, Copy, Debug)]
pub(super) struct Span {
    pub(super) from: usize,
    pub(super) to: Option<usize>,
}

#[derive(Debug)]
pub(super) struct Life {
    pub(super) name: Name,
    pub(super) arrived: usize,
    /// When it ran, and on which worker.
    pub(super) ran: Option<(Span, usize)>,
    pub(super) waits: Vec<Span>,
    /// When its story ended, the class that colours it, and the words for it.
    pub(super) fate: Option<(usize, &'static str, &'static str)>,
    remark: Option<&'static str>,
}

impl Timeline {
    /// An empty timeline.
    pub fn new(subjects: &[Subject]) -> Self {
        let panel = |&subject| Panel {
            subject,
            states: Vec::new(),
            queue_lengths: Vec::new(),
            workers: Vec::new(),
            tasks: Vec::new(),
            by_name: HashMap::new(),
        };
        Self {
            steps: Vec::new(),
            panels: subjects.iter().map(panel).collect(),
        }
    }

    /// Adds a step, as played on each subject in order.
    pub fn push(&mut self, frames: &[Frame]) {
        self.steps
            .extend(frames.first().map(|frame| frame.step.text.clone()));
        for (panel, frame) in self.panels.iter_mut().zip(frames) {
            panel.push(frame);
        }
    }
}

impl Panel {
    fn push(&mut self, frame: &Frame) {
        let now = self.states.len();
        let from_now = Span {
            from: now,
            to: None,
        };
        self.states.push(frame.row.state);
        self.queue_lengths.push(frame.row.queued.len());
        let played = !matches!(frame.answer, Answer::NotRunning | Answer::Waiting);
        if let Some(task) = frame.step.action.new_task().filter(|_| played) {
            self.by_name.insert(task.name.clone(), self.tasks.len());
            self.tasks.push(Life {
                name: task.name.clone(),
                arrived: now,
                ran: None,
                waits: Vec::new(),
                fate: None,
                remark: None,
            });
        }
        if let (Action::Cancel { task, .. }, Answer::Cancelled) = (&frame.step.action, frame.answer)
        {
            self.life(task).remark = Some("cancelled");
        }
        for event in &frame.events {
            match event {
                Event::WorkerStarted(_) => self.workers.push(from_now),
                Event::WorkerExited(worker) => self.workers[worker - 1].to = Some(now),
                Event::StartFailed => {}
                Event::Started(task, worker) => self.life(task).ran = Some((from_now, *worker)),
                Event::Waits(task) => self.life(task).waits.push(from_now),
                Event::Resumed(task) => self.life(task).stop_waiting(now),
                Event::Uncaught(task) => self.life(task).remark = Some("uncaught"),
                Event::Ended(task, how) => self.life(task).end(now, how.word(), how.word()),
                Event::CallerRan(task) => {
                    let class = Ending::Finished.word();
                    self.life(task).end(now, class, "ran on the caller");
                }
                Event::NeverRan(task, Loss::Cancelled) => {
                    self.life(task).end(now, "lost", "never ran")
                }
                Event::NeverRan(task, loss) => self.life(task).end(now, "lost", loss.word()),
            }
        }
    }

    fn life(&mut self, task: &Name) -> &mut Life {
        &mut self.tasks[self.by_name[task]]
    }
}

impl Life {
    fn stop_waiting(&mut self, now: usize) {
        if let Some(wait) = self.waits.last_mut() {
            wait.to.get_or_insert(now);
        }
    }

    fn end(&mut self, now: usize, class: &'static str, words: &'static str) {
        self.stop_waiting(now);
        if let Some((ran, _)) = &mut self.ran {
            ran.to = Some(now);
        }
        self.fate = Some((now, class, words));
    }

    pub(super) fn class(&self) -> &'static str {
        self.fate.map_or("running", |(_, class, _)| class)
    }

    pub(super) fn story(&self) -> String {
        let words = match (self.fate, self.ran, self.waits.last()) {
            (Some((_, _, words)), ..) => words,
            (None, _, Some(Span { to: None, .. })) => "still waiting",
            (None, Some(_), _) => "still running",
            (None, None, _) => "still queued",
        };
        self.remark
            .map_or(words.to_owned(), |remark| format!("{words}, {remark}"))
    }
}
