//! A value whose type only the stages on either side of it know.

use std::any::Any;

use crate::Failure;
use crate::failure::attempt;

pub(crate) type Outcome = Result<Value, Failure>;

/// A plain callback, with the types of its argument and its result hidden.
pub(crate) type Step = Box<dyn FnOnce(Outcome) -> Outcome + Send>;

/// Holds an `Option<T>`, where `T` is that of the `Stage<T>` that it belongs to.
pub(crate) struct Value(Box<dyn Any + Send>);

impl Value {
    pub(crate) fn new<T: Send + 'static>(value: T) -> Self {
        Self(Box::new(Some(value)))
    }

    #[inline]
    pub(crate) fn take<T: 'static>(&mut self) -> T {
        let value = self.0.downcast_mut().and_then(Option::take);
        value.expect("a `Stage<T>` holds a `T`, which is taken once")
    }

    /// Uses the same box again if the type is the same.
    #[inline]
    fn refill<T: Send + 'static>(mut self, value: T) -> Self {
        match self.0.downcast_mut() {
            Some(slot) => *slot = Some(value),
            None => return Self::new(value),
        }
        self
    }
}

pub(crate) fn open<T: 'static>(outcome: Outcome) -> Result<T, Failure> {
    outcome.map(|mut value| value.take())
}

pub(crate) fn step<T: 'static, U: Send + 'static>(
    callback: impl FnOnce(Result<T, Failure>) -> Result<U, Failure> + Send + 'static,
) -> Step {
    Box::new(|outcome| match outcome {
        Ok(mut value) => attempt(|| callback(Ok(value.take()))).map(|next| value.refill(next)),
        Err(failure) => attempt(|| callback(Err(failure))).map(Value::new),
    })
}
