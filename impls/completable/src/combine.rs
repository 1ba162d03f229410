//! One stage from several.

use std::mem;
use std::sync::Arc;

use poollab_core::sync::Mutex;

use crate::cell::Cell;
use crate::completer::Duty;
use crate::value::{Outcome, Value};
use crate::{Fallible, Stage, agenda};

/// Waits for every stage, and gives their values in the order of the stages.
///
/// It waits for all of them even after one has failed, and then fails as the first in that order
/// did. With no stages it is already done.
///
/// ```
/// use poollab_completable::{all_of, supply_async};
///
/// let squares: Result<Vec<_>, _> = (1..=3).map(|n| supply_async(move || Ok(n * n))).collect();
/// assert_eq!(all_of(squares?).join()?, [1, 4, 9]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[doc(alias = "allOf")]
pub fn all_of<T: Send + 'static>(stages: impl IntoIterator<Item = Stage<T>>) -> Stage<Vec<T>> {
    let inputs = stages.into_iter().map(|stage| stage.cell).collect();
    gather(inputs, |values| {
        values.iter_mut().map(Value::take).collect()
    })
}

/// Takes the outcome of whichever stage is done first, be it a value or a failure.
///
/// The others go on, and their values are dropped. With no stages nothing can complete it, so it
/// is [abandoned](crate::Failure::Abandoned).
#[doc(alias = "anyOf", alias = "applyToEither", alias = "acceptEither")]
pub fn any_of<T: Send + 'static>(stages: impl IntoIterator<Item = Stage<T>>) -> Stage<T> {
    let (duty, first) = Stage::with_duty();
    let duty = Arc::new(duty);
    let mut inputs = Vec::new();
    for stage in stages {
        let duty = Arc::clone(&duty);
        let dependent = move |outcome| _ = duty.0.resolve(outcome, agenda::later);
        stage.cell.attach(dependent, agenda::now);
        inputs.push(Arc::downgrade(&stage.cell));
    }
    // A loser may be a signal that never comes, which must not keep every race that it was in.
    let losers = inputs.into_iter().filter_map(|input| input.upgrade());
    first
        .cell
        .clean_up(|| losers.for_each(|loser| loser.detach()));
    first
}

impl<T: Send + 'static> Stage<T> {
    /// Waits for both stages, and makes one value from their two.
    ///
    /// It waits for both even after one has failed. If both fail, this stage's failure passes on.
    #[doc(
        alias = "thenCombine",
        alias = "thenAcceptBoth",
        alias = "runAfterBoth"
    )]
    pub fn then_combine<U: Send + 'static, V: Send + 'static>(
        self,
        other: Stage<U>,
        combine: impl FnOnce(T, U) -> Fallible<V> + Send + 'static,
    ) -> Stage<V> {
        let pair = |values: &mut [Value]| (values[0].take(), values[1].take());
        gather(vec![self.cell, other.cell], pair).then_apply(|(own, other)| combine(own, other))
    }
}

/// The outcomes so far. Each input holds a reference to it until it has put its own in.
struct Gathering<T> {
    outcomes: Mutex<Vec<Option<Outcome>>>,
    assemble: fn(&mut [Value]) -> T,
    duty: Duty,
}

fn gather<T: Send + 'static>(inputs: Vec<Arc<Cell>>, assemble: fn(&mut [Value]) -> T) -> Stage<T> {
    let (duty, all) = Stage::with_duty();
    let gathering = Arc::new(Gathering {
        outcomes: Mutex::new(inputs.iter().map(|_| None).collect()),
        assemble,
        duty,
    });
    for (place, input) in inputs.into_iter().enumerate() {
        let gathering = Arc::clone(&gathering);
        let dependent = move |outcome| {
            gathering.outcomes.lock()[place] = Some(outcome);
            gathering.leave();
        };
        input.attach(dependent, agenda::now);
    }
    gathering.leave();
    all
}

impl<T: Send + 'static> Gathering<T> {
    /// The last to leave resolves the stage.
    fn leave(self: Arc<Self>) {
        let Some(last) = Arc::into_inner(self) else {
            return;
        };
        let outcomes = mem::take(&mut *last.outcomes.lock());
        let values: Result<Vec<_>, _> = outcomes.into_iter().flatten().collect();
        let outcome = values.map(|mut values| Value::new((last.assemble)(&mut values)));
        last.duty.fulfil(|| outcome, agenda::later);
    }
}
