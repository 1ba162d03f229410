//! What tasks and hooks leave behind for the case to check.

use std::sync::Arc;

use poollab_core::sync::Mutex;

/// A list that any thread can add to. Clones are the same list.
pub(crate) struct Log<T = &'static str>(Arc<Mutex<Vec<T>>>);

impl<T: Clone + Send> Log<T> {
    pub(crate) fn new() -> Self {
        Self(Arc::default())
    }

    pub(crate) fn push(&self, entry: T) {
        self.0.lock().push(entry);
    }

    /// A task that adds `entry`.
    pub(crate) fn task(&self, entry: T) -> impl FnOnce() + Send + use<T> {
        self.record(|| entry)
    }

    /// A task that adds what `observe` returns.
    pub(crate) fn record<F>(&self, observe: F) -> impl FnOnce() + Send + use<T, F>
    where
        F: FnOnce() -> T + Send,
    {
        let log = self.clone();
        move || log.push(observe())
    }

    /// The entries, in the order that they were added.
    pub(crate) fn entries(&self) -> Vec<T> {
        self.0.lock().clone()
    }

    /// The entries, for when the contract promises no order.
    pub(crate) fn sorted(&self) -> Vec<T>
    where
        T: Ord,
    {
        let mut entries = self.entries();
        entries.sort();
        entries
    }

    pub(crate) fn len(&self) -> usize {
        self.0.lock().len()
    }
}

impl<T> Clone for Log<T> {
    fn clone(&self) -> Self {
        Self(Arc::clone(&self.0))
    }
}

/// A value for a task to capture or return, to show when it is dropped.
pub(crate) struct OnDrop(Option<Box<dyn FnOnce() + Send>>);

impl OnDrop {
    pub(crate) fn new(action: impl FnOnce() + Send + 'static) -> Self {
        Self(Some(Box::new(action)))
    }

    /// A task that captures this value and does nothing else.
    pub(crate) fn task(self) -> impl FnOnce() + Send {
        move || drop(self)
    }
}

impl Drop for OnDrop {
    fn drop(&mut self) {
        if let Some(action) = self.0.take() {
            action();
        }
    }
}
