//! Plays steps on one subject.

use std::collections::HashSet;
use std::fmt;

use crate::driver::Driver;
use crate::history::History;
use crate::safe::JavaView;
use crate::{Action, Answer, Frame, PlayError, Race, Script, Step, Subject, meaning};

/// Plays scenarios on one subject, one after another. On the JDK they share one JVM.
///
/// Dropping a player ends what the script left running.
pub struct Player {
    subject: Subject,
    driver: Box<dyn Driver>,
    play: Option<Play>,
}

/// The scenario in progress.
struct Play {
    history: History,
    java: JavaView,
    warned: HashSet<String>,
}

impl Player {
    /// A player with no pool yet. For the JDK this starts the JVM.
    pub fn new(subject: Subject) -> Result<Self, PlayError> {
        Ok(Self {
            subject,
            driver: subject.driver()?,
            play: None,
        })
    }

    /// What it plays on.
    pub fn subject(&self) -> Subject {
        self.subject
    }

    /// Carries out a step and waits until no pool thread can move. A `pool` step starts afresh.
    pub fn play(&mut self, step: &Step) -> Result<Frame, PlayError> {
        let action = &step.action;
        if let &Action::Pool(settings) = action {
            self.end()?;
            self.play = Some(Play {
                history: History::new(settings),
                java: JavaView::default(),
                warned: HashSet::new(),
            });
        }
        let Play {
            history,
            java,
            warned,
        } = self.play.as_mut().ok_or(PlayError::NoPool)?;

        let mut warnings = meaning::ignored(self.subject, history, action);
        // A range would say the same for each of its tasks.
        warnings.retain(|warning| warned.insert(warning.clone()));
        let unsupported = meaning::unsupported(self.subject, action);
        let refusal = match unsupported {
            Some(_) => Some(Answer::Unsupported),
            None => history.refusal(action),
        };
        warnings.extend(unsupported);
        history
            .named
            .extend(action.new_task().map(|task| task.name.clone()));

        let (answer, returned, events) = match refusal {
            Some(answer) => (answer, Vec::new(), Vec::new()),
            None => {
                warnings.extend(Race::at(history, action).map(|race| race.to_string()));
                warnings.extend(meaning::helping_races(self.subject, history, action));
                let report = self.driver.carry_out(action)?;
                let (answer, returned) = (report.answer, report.returned.clone());
                (answer, returned, history.record(action, report))
            }
        };
        history.row.step.clone_from(&step.text);
        let names = returned.iter();
        history.row.result = names.fold(answer.to_string(), |text, name| text + " " + name);
        let ours = self.subject != Subject::Jdk;
        let departure = ours.then(|| java.follow(history, action, answer, &events));
        Ok(Frame {
            step: step.clone(),
            answer,
            row: history.row.clone(),
            events,
            departure: departure.flatten(),
            warnings,
        })
    }

    /// Plays a whole script and ends its pool.
    pub fn play_all(&mut self, script: &Script) -> Result<Vec<Frame>, PlayError> {
        let steps = script.steps().iter();
        let frames = steps
            .map(|step| self.play(step))
            .collect::<Result<_, _>>()?;
        self.end()?;
        Ok(frames)
    }

    /// The reason, if there is one, why the outcome of playing `action` next depends on timing.
    pub fn race(&self, action: &Action) -> Option<Race> {
        Race::at(&self.play.as_ref()?.history, action)
    }

    /// Ends every task and the pool, if there is one, and waits until they are gone.
    pub fn end(&mut self) -> Result<(), PlayError> {
        match self.play.take() {
            Some(_) => self.driver.end(),
            None => Ok(()),
        }
    }
}

impl fmt::Debug for Player {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Player").field(&self.subject).finish()
    }
}
