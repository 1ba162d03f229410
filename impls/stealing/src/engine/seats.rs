//! Where each thread of a pool keeps its work, so that the others can find it.
//!
//! A seat outlives its thread and goes to the next. So the list only grows, and thieves walk it
//! without a lock.
//!
//! **I1.** `newest` is null, or points to a seat that `all` keeps alive until `Seats` is dropped.

use std::sync::Arc;
use std::{iter, ptr};

use crossbeam_utils::CachePadded;
use poollab_core::Task;
use poollab_core::sync::atomic::{AtomicU64, Ordering::Relaxed};
use poollab_core::sync::thread::Thread;
use poollab_core::sync::{Mutex, VolatilePtr};

use crate::deque::{Fences, Owner, Stealer};
use crate::fork::Fork;

// ANCHOR: seat
/// What other threads see of one thread.
pub(crate) struct Seat {
    /// What `join` and scopes have forked. Forks borrow, so they never leave the pool.
    pub(crate) forks: Stealer<Fork>,
    /// Tasks that this worker's own tasks have submitted.
    pub(crate) local: Stealer<Task>,
    /// The rest of a batch from the outside queue or from a victim, with the oldest at the bottom.
    pub(crate) batch: Stealer<Task>,
    pub(crate) private: CachePadded<Private>,
    older: Option<Arc<Seat>>,
}
// ANCHOR_END: seat

/// The part of a seat that its thread writes often and others seldom read.
#[derive(Default)]
pub(crate) struct Private {
    /// Tasks on their way into `batch`. Holding it keeps `shutdown_now` from missing them.
    pub(crate) in_transit: Mutex<Vec<Task>>,
    /// Whom `shutdown_now` interrupts: the worker, and an identity for each job that it helps with.
    pub(crate) threads: Mutex<Vec<Thread>>,
    pub(crate) completed: Counter,
    pub(crate) steals: Counter,
}

impl Seat {
    #[inline]
    pub(crate) fn queued(&self) -> usize {
        self.local.len() + self.batch.len()
    }

    fn and_older(seat: Option<&Self>) -> impl Iterator<Item = &Self> {
        iter::successors(seat, |seat| seat.older.as_deref())
    }
}

/// A statistic that one thread at a time adds to.
#[derive(Default)]
pub(crate) struct Counter(AtomicU64);

impl Counter {
    #[inline]
    pub(crate) fn get(&self) -> u64 {
        // ORDERING: nothing else is read on the strength of it.
        self.0.load(Relaxed)
    }

    #[inline]
    pub(crate) fn add(&self, count: usize) {
        // ORDERING: the same, and with one writer it needs no read-modify-write.
        self.0.store(self.get() + count as u64, Relaxed);
    }
}

/// The owner's side of a seat.
pub(crate) struct Desk {
    pub(crate) forks: Owner<Fork>,
    pub(crate) local: Owner<Task>,
    pub(crate) batch: Owner<Task>,
    pub(crate) seat: Arc<Seat>,
}

impl Desk {
    /// SAFE-15: gives back the memory that a burst took.
    pub(crate) fn shrink(&self) {
        self.forks.shrink();
        self.local.shrink();
        self.batch.shrink();
    }
}

#[derive(Default)]
pub(crate) struct Seats {
    newest: VolatilePtr<Seat>,
    lists: Mutex<Lists>,
}

#[derive(Default)]
struct Lists {
    all: Vec<Arc<Seat>>,
    vacant: Vec<Desk>,
}

impl Seats {
    /// A vacant seat, or else a new one.
    pub(crate) fn take(&self, fences: Fences) -> Desk {
        let mut lists = self.lists.lock();
        lists.vacant.pop().unwrap_or_else(|| {
            let (forks, local, batch) =
                (Owner::new(fences), Owner::new(fences), Owner::new(fences));
            let seat = Arc::new(Seat {
                forks: forks.stealer(),
                local: local.stealer(),
                batch: batch.stealer(),
                private: CachePadded::default(),
                older: lists.all.last().cloned(),
            });
            lists.all.push(Arc::clone(&seat));
            self.newest.store(Arc::as_ptr(&seat).cast_mut());
            Desk {
                forks,
                local,
                batch,
                seat,
            }
        })
    }

    pub(crate) fn give_back(&self, desk: Desk) {
        desk.shrink();
        self.lists.lock().vacant.push(desk);
    }

    #[inline]
    pub(crate) fn iter(&self) -> impl Iterator<Item = &Seat> {
        // SAFETY: I1.
        Seat::and_older(unsafe { self.newest.load().as_ref() })
    }

    /// Every other seat, beginning beside `own`, so that thieves do not all try the same victim.
    #[inline]
    pub(crate) fn around<'a>(&'a self, own: &'a Seat) -> impl Iterator<Item = &'a Seat> {
        let newer = self.iter().take_while(move |&seat| !ptr::eq(seat, own));
        Seat::and_older(own.older.as_deref()).chain(newer)
    }
}

impl Drop for Seats {
    fn drop(&mut self) {
        let mut lists = self.lists.lock();
        lists.vacant.clear();
        // Newest first, or the last to go would drop the whole chain by recursion.
        while lists.all.pop().is_some() {}
    }
}
