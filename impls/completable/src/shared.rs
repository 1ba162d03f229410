//! One value for several dependents.

use std::sync::Arc;
use std::{fmt, mem};

use poollab_core::sync::Mutex;

use crate::agenda::{self, Job};
use crate::completer::Duty;
use crate::failure::attempt;
use crate::value::{self, Value};
use crate::{Canceller, Failure, Stage, StageState};

/// A stage that any number of others can depend on. Each gets a clone of its value.
///
/// For a value that is not `Clone`, or is costly to clone, put it in an `Arc` first.
///
/// ```
/// use poollab_completable::Stage;
///
/// let text = Stage::completed(String::from("one two three")).shared();
/// let words = text.branch().then_apply(|text| Ok(text.split(' ').count()));
/// let bytes = text.branch().then_apply(|text| Ok(text.len()));
/// assert_eq!((words.join(), bytes.join()), (Ok(3), Ok(13)));
/// ```
pub struct Shared<T> {
    source: Canceller,
    fan: Arc<Mutex<Fan<T>>>,
}

struct Fan<T> {
    outcome: Option<Arc<Result<T, Failure>>>,
    waiting: Vec<Duty>,
}

impl<T: Clone + Send + Sync + 'static> Stage<T> {
    /// Lets several stages depend on this one.
    pub fn shared(self) -> Shared<T> {
        let fan = Arc::new(Mutex::new(Fan {
            outcome: None,
            waiting: Vec::new(),
        }));
        let shared = Shared {
            source: self.canceller(),
            fan: Arc::clone(&fan),
        };
        let dependent = move |outcome| {
            let outcome = Arc::new(value::open(outcome));
            let mut fan = fan.lock();
            fan.outcome = Some(Arc::clone(&outcome));
            let waiting = mem::take(&mut fan.waiting);
            drop(fan);
            // Every branch is resolved before any callback runs, since one may wait for another.
            for branch in waiting {
                give(&outcome, branch, agenda::later);
            }
        };
        self.cell.attach(dependent, agenda::now);
        shared
    }
}

fn give<T: Clone + Send + 'static>(outcome: &Result<T, Failure>, branch: Duty, run: fn(Job)) {
    branch.fulfil(|| attempt(|| outcome.clone()).map(Value::new), run);
}

impl<T: Clone + Send + Sync + 'static> Shared<T> {
    /// A new stage that takes this one's outcome. Cancelling it leaves the other branches alone.
    #[doc(alias = "copy")]
    pub fn branch(&self) -> Stage<T> {
        let (duty, branch) = Stage::with_duty();
        let mut fan = self.fan.lock();
        if let Some(outcome) = fan.outcome.clone() {
            drop(fan);
            give(&outcome, duty, agenda::now);
        } else {
            let unwanted = fan.make_room();
            fan.waiting.push(duty);
            // A branch may hold a user's value or waker, which is dropped with the lock free.
            drop((fan, unwanted));
        }
        branch
    }

    /// [`Stage::join`] on a new branch.
    ///
    /// # Errors
    ///
    /// If the stage fails.
    pub fn join(&self) -> Result<T, Failure> {
        self.branch().join()
    }

    /// Cancels the stage itself, and so fails every branch. Returns `false` if it was done.
    pub fn cancel(&self) -> bool {
        self.source.cancel()
    }

    /// Where the stage stands.
    pub fn state(&self) -> StageState {
        self.source.0.state()
    }
}

impl<T> Fan<T> {
    /// Takes out the branches that nobody waits for any more, when the list would have to grow.
    /// A stage that stays pending then holds memory in proportion to its live branches.
    fn make_room(&mut self) -> Vec<Duty> {
        if self.waiting.len() < self.waiting.capacity() {
            return Vec::new();
        }
        let unwanted = self.waiting.extract_if(.., |branch| !branch.0.is_wanted());
        let unwanted = unwanted.collect();
        // As many pushes as there are survivors pay for the next search.
        self.waiting.reserve(self.waiting.len());
        unwanted
    }
}

impl<T> Clone for Shared<T> {
    fn clone(&self) -> Self {
        Self {
            source: self.source.clone(),
            fan: Arc::clone(&self.fan),
        }
    }
}

impl<T> fmt::Debug for Shared<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let state = self.source.0.state();
        f.debug_tuple("Shared").field(&state).finish()
    }
}
