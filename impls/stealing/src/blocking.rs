//! Blocking on a worker without starving its pool.

use crate::worker::Worker;

/// Why a pool would have been left with no thread to run its tasks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum NoSpare {
    /// The pool may have this many threads, and all the others are blocked.
    #[error("no spare worker: the pool is at its thread limit of {0}, and the rest are blocked")]
    AtLimit(usize),
    /// There is work to do, and the spare's thread did not start.
    #[error("no spare worker: a thread did not start")]
    NoThread,
}

/// Runs `block`, which is going to wait for something, and lets a spare work in the caller's place.
///
/// An ordinary blocking call just occupies its worker. Off a pool's workers, so does this.
///
/// ```
/// use poollab_core::prelude::*;
/// use poollab_stealing::{Pool, managed_block};
/// use std::sync::mpsc;
///
/// let pool = Pool::builder().parallelism(1).build()?;
/// let (sender, receiver) = mpsc::channel();
/// let received = pool.submit(move || managed_block(|| receiver.recv()))?;
/// pool.execute(move || sender.send(7).unwrap())?;
/// assert_eq!(received.get()???, 7);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
///
/// If that would leave the pool with no thread to run tasks. `block` has not been called then:
/// pass it by reference to keep it.
#[doc(alias = "managedBlock", alias = "ManagedBlocker")]
pub fn managed_block<T>(block: impl FnOnce() -> T) -> Result<T, NoSpare> {
    Worker::with_current(|worker| match worker {
        Some(worker) => worker.block(block),
        None => Ok(block()),
    })
}
