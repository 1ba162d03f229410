//! Two closures, perhaps in parallel, with no allocation.

use std::mem::{ManuallyDrop, MaybeUninit};
use std::ptr::NonNull;

use poollab_core::Panic;
use poollab_core::sync::UnsafeCell;

use super::{Fork, Header, Latch};
use crate::worker::Worker;

/// Runs `a` on the calling thread, lets another thread steal `b`, and returns both values.
///
/// If nobody has stolen `b` when `a` ends, the caller runs that too, and the whole call has cost a
/// few nanoseconds. Otherwise the caller helps with other forks until `b` has ended. An interrupt
/// does not end that wait, and its flag stays set.
///
/// Those forks may be other tasks', and run on top of the caller. So no fork should wait for
/// something that a joiner does later, such as releasing a lock that it holds across this call.
///
/// It uses the pool that the caller is in, or else the [common pool](crate::common).
///
/// ```
/// use poollab_stealing::join;
///
/// fn sum(numbers: &[u64]) -> u64 {
///     if numbers.len() <= 100 {
///         return numbers.iter().sum();
///     }
///     let (left, right) = numbers.split_at(numbers.len() / 2);
///     let (left, right) = join(|| sum(left), || sum(right));
///     left + right
/// }
///
/// assert_eq!(sum(&Vec::from_iter(1..=1000)), 500_500);
/// ```
///
/// # Panics
///
/// With the panic of `a`, or else with that of `b`, once both have ended.
#[doc(alias = "invokeAll", alias = "RecursiveTask")]
#[inline]
pub fn join<A: Send, B: Send>(
    a: impl FnOnce() -> A + Send,
    b: impl FnOnce() -> B + Send,
) -> (A, B) {
    Worker::with_current(|worker| match worker {
        Some(worker) => join_on(worker, a, b),
        None => join_as_guest(a, b),
    })
}

#[cold]
#[inline(never)]
fn join_as_guest<A, B: Send>(a: impl FnOnce() -> A, b: impl FnOnce() -> B + Send) -> (A, B) {
    Worker::within(crate::common().engine(), |guest| join_on(guest, a, b))
}

// ANCHOR: join
#[inline(always)]
fn join_on<A, B: Send>(
    worker: &Worker,
    a: impl FnOnce() -> A,
    b: impl FnOnce() -> B + Send,
) -> (A, B) {
    let second = OnStack::new(b);
    // SAFETY: `b` and its value are `Send`. Nothing below unwinds until the fork has been retracted
    // or waited for (I1).
    let fork = unsafe { Fork::new(&raw const second) };
    let position = worker.desk.forks.push_retractably(fork);
    let first = Panic::catch(|| {
        worker.announce();
        a()
    });
    let first = match first {
        Ok(value) => value,
        Err(panic) => second.finish_and_resume(worker, panic),
    };
    // If a wait inside `a` has run the fork, what lies at its position now is another.
    if !second.ended.is_set() && worker.desk.forks.retract(position) {
        // SAFETY: the only right to run it has just been used up.
        (first, unsafe { second.take_body() }())
    } else {
        (first, second.finish_or_resume(worker))
    }
}
// ANCHOR_END: join

/// The record of a fork that lies in its joiner's stack frame.
///
/// The holder of the [`Fork`] takes `body`, writes `outcome` and sets `ended`. The joiner reads
/// `outcome` only after that.
#[repr(C)]
struct OnStack<F, T> {
    header: Header,
    ended: Latch,
    body: UnsafeCell<ManuallyDrop<F>>,
    outcome: UnsafeCell<MaybeUninit<Result<T, Panic>>>,
}

impl<F: FnOnce() -> T, T> OnStack<F, T> {
    #[inline]
    fn new(body: F) -> Self {
        Self {
            header: Header(Self::run),
            ended: Latch::default(),
            body: UnsafeCell::new(ManuallyDrop::new(body)),
            outcome: UnsafeCell::new(MaybeUninit::uninit()),
        }
    }

    /// # Safety
    ///
    /// The caller has used up the record's `Fork`.
    #[inline]
    unsafe fn take_body(&self) -> F {
        // SAFETY: the caller's promise means that this happens once.
        self.body
            .with_mut(|body| unsafe { ManuallyDrop::take(&mut *body) })
    }

    /// # Safety
    ///
    /// `header` begins a live `Self`, and the caller has used up its `Fork`.
    unsafe fn run(header: NonNull<Header>) {
        // SAFETY: the caller's promise. The joiner keeps it alive until `ended` is set (I1).
        unsafe {
            let this = header.cast::<Self>().as_ref();
            let outcome = Panic::catch(this.take_body());
            this.outcome.with_mut(|slot| _ = (*slot).write(outcome));
            this.ended.set();
        }
    }

    /// Waits for the fork, which was stolen or lies under a scope's forks. Call it at most once.
    fn finish(&self, worker: &Worker) -> Result<T, Panic> {
        worker.help_until(&self.ended);
        // SAFETY: `ended` is set, and each path through `join_on` comes here at most once.
        self.outcome
            .with_mut(|outcome| unsafe { (*outcome).assume_init_read() })
    }

    #[cold]
    #[inline(never)]
    fn finish_or_resume(&self, worker: &Worker) -> T {
        self.finish(worker).unwrap_or_else(|panic| panic.resume())
    }

    #[cold]
    #[inline(never)]
    fn finish_and_resume(&self, worker: &Worker, panic: Panic) -> ! {
        drop(self.finish(worker));
        panic.resume()
    }
}
