//! A value whose type only the stages on either side of it know.

use std::any::Any;
use std::mem;

use poollab_core::Panic;

use crate::Failure;
use crate::failure::attempt;

pub(crate) type Outcome = Result<Value, Failure>;

/// A plain callback with its types hidden. It replaces its argument with its result.
pub(crate) type Step = Box<dyn FnOnce(&mut Outcome) + Send>;

/// Holds an `Option<T>`, where `T` is that of the `Stage<T>` that it belongs to.
pub(crate) struct Value(Box<dyn Any + Send>);

const TAKEN_ONCE: &str = "a value goes to one dependent";

impl Value {
    pub(crate) fn new<T: Send + 'static>(value: T) -> Self {
        Self(Box::new(Some(value)))
    }

    pub(crate) fn take<T: 'static>(&mut self) -> T {
        self.slot().take().expect(TAKEN_ONCE)
    }

    #[inline]
    fn slot<T: 'static>(&mut self) -> &mut Option<T> {
        self.0.downcast_mut().expect("a `Stage<T>` holds a `T`")
    }
}

pub(crate) fn open<T: 'static>(outcome: Outcome) -> Result<T, Failure> {
    outcome.map(|mut value| value.take())
}

pub(crate) fn step<T: 'static, U: Send + 'static>(
    callback: impl FnOnce(Result<T, Failure>) -> Result<U, Failure> + Send + 'static,
) -> Step {
    Box::new(|outcome| {
        let next = match outcome {
            Ok(value) => {
                let slot = value.slot::<T>();
                let next = attempt(|| callback(Ok(slot.take().expect(TAKEN_ONCE))));
                // A result of the same type goes back into the same box.
                match (next, (slot as &mut dyn Any).downcast_mut()) {
                    (Ok(next), Some(slot)) => {
                        *slot = Some(next);
                        return;
                    }
                    (next, _) => next,
                }
            }
            Err(failure) => attempt(|| callback(Err(failure.clone()))),
        };
        let used = mem::replace(outcome, next.map(Value::new));
        // A failure may hold the user's error, whose destructor must not cut the run short.
        _ = Panic::catch_counted(|| drop(used));
    })
}
