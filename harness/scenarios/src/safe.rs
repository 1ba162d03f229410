//! Every way in which our pools may differ from the JDK in a scenario. There is no other list.
//!
//! Each rule looks at our own trace and predicts what Java does there. The table prints the
//! prediction, and the differential tests hold the JDK to it.

use std::collections::HashMap;
use std::fmt;

use crate::history::History;
use crate::script::{Queue, Reject, ThreadStart};
use crate::{Action, Answer, Event, Loss, Name, State};

/// A step at which a SAFE clause applies, and what Java does instead.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Departure {
    /// The clause, such as `SAFE-01`.
    pub clause: &'static str,
    /// What Java does, as a sentence.
    pub java: &'static str,
    /// The step's result on the JDK.
    pub java_answer: Answer,
    /// How much of the trace it changes.
    pub reach: Reach,
}

/// How much of a trace a [`Departure`] changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    /// At most this step's result. The two pools stay alike.
    Result,
    /// The pool itself, so the traces cannot be compared from here on.
    Pool,
}

impl fmt::Display for Departure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.clause, self.java)
    }
}

/// What the rules must remember about the pool that Java would have.
#[derive(Debug, Default)]
pub(crate) struct JavaView {
    /// What `get` gives in Java for each task that we have dropped.
    dropped: HashMap<Name, Answer>,
    /// The task that each waiting task waits for.
    awaited: HashMap<Name, Name>,
    has_ranked_futures: bool,
}

/// A step that has just been played on one of our pools.
struct Played<'a> {
    after: &'a History,
    action: &'a Action,
    answer: Answer,
    events: &'a [Event],
}

impl JavaView {
    pub(crate) fn follow(
        &mut self,
        after: &History,
        action: &Action,
        answer: Answer,
        events: &[Event],
    ) -> Option<Departure> {
        let step = Played {
            after,
            action,
            answer,
            events,
        };
        let call = no_thread(&step).or_else(|| nothing_to_drop(&step));
        self.note_dropped(&step, call);
        let waiter = self.waits_for_dropped(&step);
        let ranked = self.ranked_future(&step);
        call.or(waiter)
            .or_else(|| self.dropped_handle(&step))
            .or_else(|| closes_own_pool(&step))
            .or(ranked)
    }

    fn note_dropped(&mut self, step: &Played, call: Option<Departure>) {
        for event in step.events {
            if let Event::NeverRan(task, Loss::Discarded | Loss::Returned) = event
                && !step.after.cancelled.contains(task)
            {
                let handle = match call.map(|call| call.java_answer) {
                    Some(Answer::Overflowed) => Answer::NoHandle,
                    _ => Answer::Pending,
                };
                self.dropped.insert(task.clone(), handle);
            }
        }
    }

    /// SAFE-01, seen through the handle.
    fn dropped_handle(&mut self, step: &Played) -> Option<Departure> {
        let handle = self.dropped.get_mut(step.action.target()?)?;
        let (java_answer, java) = match (step.action, step.answer, *handle) {
            (Action::Get(_), Answer::Abandoned, Answer::NoHandle)
            | (Action::Cancel { .. }, Answer::TooLate, Answer::NoHandle) => (
                Answer::NoHandle,
                "in Java there is no future, because `submit` overflowed the stack",
            ),
            (Action::Get(_), Answer::Abandoned, Answer::Pending) => (
                Answer::Pending,
                "in Java the future stays pending for ever, and `get` hangs",
            ),
            (Action::Get(_), Answer::Abandoned, Answer::Cancelled) => (
                Answer::Cancelled,
                "in Java the future stayed pending until it was cancelled",
            ),
            (Action::Cancel { .. }, Answer::TooLate, Answer::Pending) => {
                *handle = Answer::Cancelled;
                (
                    Answer::Cancelled,
                    "in Java the future is still pending, so it can be cancelled",
                )
            }
            _ => return None,
        };
        departure("SAFE-01", java_answer, Reach::Result, java)
    }

    /// SAFE-01, seen by a task that waits for the handle.
    fn waits_for_dropped(&mut self, step: &Played) -> Option<Departure> {
        if let (Action::Wait(waiter, task), Answer::Accepted | Answer::Discarded) =
            (step.action, step.answer)
        {
            self.awaited.insert(waiter.clone(), task.name.clone());
        }
        let row = &step.after.row;
        let woken = self
            .awaited
            .extract_if(|waiter, _| !row.waiting.contains(waiter));
        let stuck_in_java = woken.filter(|(waiter, task)| {
            row.running.contains(waiter) && self.dropped.get(task) == Some(&Answer::Pending)
        });
        stuck_in_java.last()?;
        let java = "in Java the waiting task waits for ever for the task that was dropped";
        departure("SAFE-01", step.answer, Reach::Pool, java)
    }

    /// SAFE-10. The traces agree, but only because the driver helps Java out; say so once.
    fn ranked_future(&mut self, step: &Played) -> Option<Departure> {
        let (Action::Submit(task) | Action::Wait(_, task)) = step.action else {
            return None;
        };
        let ranked = step.after.settings.queue() == Queue::Priority;
        if self.has_ranked_futures || !ranked || !step.after.row.queued.contains(&task.name) {
            return None;
        }
        self.has_ranked_futures = true;
        let java = "plain Java throws ClassCastException here, because a future has no priority \
                    (`--on jdk` gives it one)";
        departure("SAFE-10", step.answer, Reach::Result, java)
    }
}

/// SAFE-03.
fn no_thread(step: &Played) -> Option<Departure> {
    if !step.events.contains(&Event::StartFailed) {
        return None;
    }
    let pool = step.after;
    let throws = pool.thread_start == ThreadStart::Throw;
    let hands_over = step.action.new_task().is_some();
    // With no worker the queue is empty, so any queue but a hand-off takes the task.
    let stranded = hands_over && pool.row.pool_size == 0 && pool.settings.queue() != Queue::Handoff;
    let (java_answer, reach, java) = match step.action {
        Action::Panic(_) if throws => (
            Answer::Ok,
            Reach::Pool,
            "in Java the worker is lost, and the factory's error replaces the task's",
        ),
        Action::Panic(_) => (
            Answer::Ok,
            Reach::Pool,
            "in Java the worker is lost, and the queue is stranded if it was the last",
        ),
        _ if throws && stranded && pool.core == 0 => (
            Answer::Threw,
            Reach::Pool,
            "in Java the call throws, yet the task stays queued and may run later",
        ),
        _ if throws && hands_over && step.answer != Answer::Rejected => (
            Answer::Threw,
            Reach::Pool,
            "in Java the call throws the factory's error, and the task is not kept",
        ),
        _ if throws => (
            Answer::Threw,
            Reach::Result,
            "in Java the call throws the factory's error",
        ),
        _ if stranded => (
            Answer::Accepted,
            Reach::Pool,
            "in Java the task is accepted and queued, with no worker to run it",
        ),
        _ => return None,
    };
    departure("SAFE-03", java_answer, reach, java)
}

/// SAFE-04.
fn nothing_to_drop(step: &Played) -> Option<Departure> {
    let pool = step.after;
    let applies = step.answer == Answer::Discarded
        && pool.settings.reject == Reject::DiscardOldest
        && pool.settings.queue() == Queue::Handoff
        && pool.row.state == State::Running;
    let java = "in Java the policy finds nothing to drop and retries until the stack overflows";
    departure("SAFE-04", Answer::Overflowed, Reach::Result, java).filter(|_| applies)
}

/// SAFE-05.
fn closes_own_pool(step: &Played) -> Option<Departure> {
    let applies = matches!(
        (step.action, step.answer),
        (Action::CloseFrom(_), Answer::Ok)
    );
    let java = "in Java the task waits for ever for its own pool to terminate";
    departure("SAFE-05", Answer::Ok, Reach::Pool, java).filter(|_| applies)
}

fn departure(
    clause: &'static str,
    java_answer: Answer,
    reach: Reach,
    java: &'static str,
) -> Option<Departure> {
    Some(Departure {
        clause,
        java,
        java_answer,
        reach,
    })
}
