//! Any number of forks, each with a handle.

use std::marker::PhantomData;
use std::ptr::NonNull;
use std::sync::Arc;
use std::{fmt, mem};

use poollab_core::Panic;
use poollab_core::sync::{Mutex, VolatileUsize};
use slab::Slab;

use super::{Fork, Header, Latch};
use crate::worker::Worker;

/// Runs `body`, and then helps until everything that it forked has ended.
///
/// Forks may borrow anything that outlives this call. It uses the pool that the caller is in, or
/// else the [common pool](crate::common).
///
/// ```
/// let words = ["fork", "and", "join"];
/// let mut shouted = Vec::new();
/// let letters = poollab_stealing::scope(|scope| {
///     scope.fork(|| shouted = words.map(str::to_uppercase).to_vec());
///     let lengths = words.each_ref().map(|word| scope.fork(|| word.len()));
///     lengths.into_iter().map(|length| length.join()).sum::<usize>()
/// });
/// assert_eq!((letters, shouted[0].as_str()), (11, "FORK"));
/// ```
///
/// # Panics
///
/// Once every fork has ended: with the panic of `body`, or else with that of a fork that nobody
/// joined.
#[doc(alias = "CountedCompleter", alias = "RecursiveAction")]
pub fn scope<'env, T>(body: impl for<'scope> FnOnce(&'scope Scope<'scope, 'env>) -> T + Send) -> T {
    Worker::with_current(|worker| match worker {
        Some(worker) => scope_on(worker, body),
        None => Worker::within(crate::common().engine(), |guest| scope_on(guest, body)),
    })
}

// ANCHOR: scope
fn scope_on<'env, T>(
    worker: &Worker,
    body: impl for<'scope> FnOnce(&'scope Scope<'scope, 'env>) -> T,
) -> T {
    let scope = Scope {
        tally: Tally {
            unfinished: VolatileUsize::new(1),
            all_ended: Latch::default(),
            unclaimed: Mutex::default(),
        },
        lifetimes: PhantomData,
    };
    let outcome = Panic::catch(|| body(&scope));
    // SAFE-13: it is the count that is waited for, so no handle can shorten the wait (I1).
    if scope.tally.unfinished.fetch_sub(1) > 1 {
        worker.help_until(&scope.tally.all_ended);
    }
    let unclaimed = mem::take(&mut *scope.tally.unclaimed.lock());
    match (outcome, unclaimed.into_iter().next()) {
        (Ok(value), None) => value,
        (Err(panic), _) | (_, Some((_, panic))) => panic.resume(),
    }
}
// ANCHOR_END: scope

/// Forks closures that may borrow for `'env`. Get one from [`scope`].
pub struct Scope<'scope, 'env: 'scope> {
    tally: Tally,
    /// Both are invariant, so that neither can shrink to let a fork borrow from the body.
    lifetimes: PhantomData<(&'scope mut &'scope (), &'env mut &'env ())>,
}

struct Tally {
    /// Forks that have not ended, and one for the scope's body.
    unfinished: VolatileUsize,
    all_ended: Latch,
    /// Panics that no handle has taken.
    unclaimed: Mutex<Slab<Panic>>,
}

impl<'scope> Scope<'scope, '_> {
    /// Puts `body` on the calling thread's deque, for it or a thief to run. It is never refused.
    ///
    /// A fork may fork again, into the same scope. A thread that is in no pool has no deque, so it
    /// runs `body` at once.
    ///
    /// A fork cannot borrow what the scope's body owns, since that ends first:
    ///
    /// ```compile_fail,E0373
    /// poollab_stealing::scope(|scope| {
    ///     let short_lived = 7;
    ///     scope.fork(|| short_lived + 1);
    /// });
    /// ```
    pub fn fork<T: Send + 'scope>(
        &'scope self,
        body: impl FnOnce() -> T + Send + 'scope,
    ) -> ForkHandle<'scope, T> {
        let record = OnHeap::new(&self.tally, body);
        self.tally.unfinished.fetch_add(1);
        // SAFETY: `body` and its value are `Send`, and the scope waits for the count (I1).
        let fork = unsafe { Fork::new(Arc::into_raw(Arc::clone(&record))) };
        Worker::with_current(|worker| match worker {
            Some(worker) => {
                worker.desk.forks.push(fork);
                worker.announce();
            }
            None => fork.run(),
        });
        ForkHandle(record)
    }
}

/// The record of a scope's fork, which it shares with its handle.
#[repr(C)]
struct OnHeap<'scope, S: ?Sized> {
    header: Header,
    ended: Latch,
    tally: &'scope Tally,
    stage: S,
}

enum Stage<F, T> {
    Queued(F),
    Ended(Outcome<T>),
    /// Running, cancelled or joined.
    Empty,
}

/// A value, or the key of a panic among the scope's unclaimed ones.
type Outcome<T> = Result<T, usize>;

impl<'scope, F: FnOnce() -> T, T> OnHeap<'scope, Mutex<Stage<F, T>>> {
    fn new(tally: &'scope Tally, body: F) -> Arc<Self> {
        Arc::new(Self {
            header: Header(Self::run),
            ended: Latch::default(),
            tally,
            stage: Mutex::new(Stage::Queued(body)),
        })
    }

    /// # Safety
    ///
    /// `header` came from `Arc::<Self>::into_raw`, and the caller has used up its `Fork`.
    unsafe fn run(header: NonNull<Header>) {
        // SAFETY: the caller's promise.
        let this = unsafe { Arc::from_raw(header.cast::<Self>().as_ptr()) };
        let tally = this.tally;
        let keep = |panic| tally.unclaimed.lock().insert(panic);
        let stage = mem::replace(&mut *this.stage.lock(), Stage::Empty);
        if let Stage::Queued(body) = stage {
            let outcome = Panic::catch(body).map_err(keep);
            *this.stage.lock() = Stage::Ended(outcome);
        }
        this.ended.set();
        // With no handle left this drops the value, which may borrow. So it comes before the count.
        _ = Panic::catch(|| drop(this)).map_err(keep);
        if tally.unfinished.fetch_sub(1) == 1 {
            tally.all_ended.set();
        }
    }
}

/// A [`Stage`] without the type of its closure.
trait Claim<T> {
    fn take_outcome(&self) -> Option<Outcome<T>>;
    fn cancel(&self) -> bool;
}

impl<F, T> Claim<T> for Mutex<Stage<F, T>> {
    fn take_outcome(&self) -> Option<Outcome<T>> {
        let stage = mem::replace(&mut *self.lock(), Stage::Empty);
        match stage {
            Stage::Ended(outcome) => Some(outcome),
            Stage::Queued(_) | Stage::Empty => None,
        }
    }

    fn cancel(&self) -> bool {
        // In two statements, so that the closure is dropped after the lock.
        let stage = mem::replace(&mut *self.lock(), Stage::Empty);
        matches!(stage, Stage::Queued(_))
    }
}

/// Joins or cancels one fork. Dropping it does neither.
///
/// It stays on the thread that forked. If one fork could join another, it might be run on top of
/// the very fork that it waits for:
///
/// ```compile_fail,E0277
/// poollab_stealing::scope(|scope| {
///     let first = scope.fork(|| 1);
///     scope.fork(move || first.join());
/// });
/// ```
#[doc(alias = "ForkJoinTask")]
pub struct ForkHandle<'scope, T>(Arc<OnHeap<'scope, dyn Claim<T> + 'scope>>);

impl<T> ForkHandle<'_, T> {
    /// Helps until the fork has ended, and returns its value. An interrupt does not end the wait,
    /// and its flag stays set.
    ///
    /// # Panics
    ///
    /// With the fork's panic.
    pub fn join(self) -> T {
        self.try_join().unwrap_or_else(|panic| panic.resume())
    }

    /// [`join`](Self::join), but the fork's panic is an error.
    ///
    /// # Errors
    ///
    /// If the fork panicked. The scope then does not.
    #[doc(alias = "get", alias = "quietlyJoin")]
    pub fn try_join(self) -> Result<T, Panic> {
        let help = |worker: &Worker| worker.help_until(&self.0.ended);
        Worker::with_current(|worker| match worker {
            Some(worker) => help(worker),
            None if self.is_done() => {}
            // The caller forked as a guest and has left, and a thief still has the fork.
            None => Worker::within(crate::common().engine(), help),
        });
        let outcome = self.0.stage.take_outcome();
        let outcome = outcome.expect("a fork that has ended has an outcome");
        outcome.map_err(|key| self.0.tally.unclaimed.lock().remove(key))
    }

    /// Drops the fork's closure if it has not started, and says whether it did.
    ///
    /// A fork that has started is not interrupted. It runs on, and the scope waits for it.
    pub fn cancel(self) -> bool {
        self.0.stage.cancel()
    }

    /// Whether the fork has ended, so that [`join`](Self::join) would not wait.
    #[doc(alias = "isDone")]
    pub fn is_done(&self) -> bool {
        self.0.ended.is_set()
    }
}

impl fmt::Debug for Scope<'_, '_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Scope").finish_non_exhaustive()
    }
}

impl<T> fmt::Debug for ForkHandle<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let is_done = self.is_done();
        f.debug_struct("ForkHandle")
            .field("is_done", &is_done)
            .finish()
    }
}
