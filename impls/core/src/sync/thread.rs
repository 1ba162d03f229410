//! Threads that can be parked, interrupted and run on a manual clock.
//!
//! An interrupt is a request. It sets a flag and wakes the waits of this library; `std`'s
//! blocking calls do not see it.
//!
//! ```
//! use poollab_core::sync::{Interrupted, thread};
//! use std::time::Duration;
//!
//! let sleeper = thread::spawn(|| thread::sleep(Duration::MAX));
//! sleeper.thread().interrupt();
//! assert_eq!(sleeper.join()?, Err(Interrupted));
//! # Ok::<(), poollab_core::Panic>(())
//! ```

use std::sync::Arc;
use std::time::Duration;
use std::{
    cell::{OnceCell, RefCell},
    fmt, io,
    mem::ManuallyDrop,
};

use super::backend::{self, trace};
use super::parker::Parker;
use super::{Clock, Deadline, Interrupted, VolatileBool, WaitError};
use crate::Panic;

/// Names a thread, to unpark or interrupt it. Clones compare equal.
#[derive(Clone)]
pub struct Thread(Arc<Inner>);

struct Inner {
    interrupted: VolatileBool,
    parker: Parker,
    clock: Clock,
}

backend::thread_local! {
    #[allow(clippy::missing_const_for_thread_local, reason = "loom's macro has no const form")]
    pub(super) static CURRENT: RefCell<OnceCell<Thread>> = RefCell::default();
}

impl Thread {
    fn new(clock: Clock) -> Self {
        Self(Arc::new(Inner {
            interrupted: VolatileBool::new(false),
            parker: Parker::default(),
            clock,
        }))
    }

    /// Ends the thread's current [`park`], or else its next one.
    pub fn unpark(&self) {
        self.0.parker.unpark(self.clock());
        trace!(Unpark(self.clone()));
    }

    // ANCHOR: interrupt
    /// Sets the thread's interrupt flag and wakes it.
    pub fn interrupt(&self) {
        self.0.interrupted.store(true);
        trace!(Interrupt(self.clone()));
        self.unpark();
    }
    // ANCHOR_END: interrupt

    /// Reads the interrupt flag and leaves it as it is.
    #[doc(alias = "isInterrupted")]
    #[inline]
    pub fn is_interrupted(&self) -> bool {
        self.0.interrupted.load()
    }

    /// Clears the interrupt flag and says whether it was set. For the thread itself to call.
    #[inline]
    pub fn take_interrupt(&self) -> bool {
        // Workers do this before every task, and a read is cheaper than a swap.
        self.is_interrupted() && self.0.interrupted.swap(false)
    }

    /// A number that no other live thread has. It is never zero.
    #[inline]
    pub fn id(&self) -> usize {
        Arc::as_ptr(&self.0).addr()
    }

    /// Parks the caller, which must be this thread.
    fn park_until(&self, deadline: Deadline) {
        let Inner { parker, clock, .. } = &*self.0;
        match (deadline, clock) {
            (Deadline::Never, _) => parker.park(clock, None),
            (Deadline::At(at), Clock::System) => {
                let left = at.since(clock.now());
                if !left.is_zero() {
                    parker.park(clock, Some(left));
                }
            }
            (Deadline::At(at), Clock::Manual(manual)) => {
                if let Some(alarm) = manual.set_alarm(at, self) {
                    parker.park(clock, None);
                    manual.clear_alarm(alarm);
                }
            }
        }
    }

    pub(super) fn clock(&self) -> &Clock {
        &self.0.clock
    }
}

impl PartialEq for Thread {
    fn eq(&self, other: &Self) -> bool {
        self.id() == other.id()
    }
}

impl Eq for Thread {}

impl fmt::Debug for Thread {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Thread({:#x})", self.id())
    }
}

/// Lends the calling thread, which is cheaper than [`current`].
#[inline]
pub fn with_current<R>(read: impl Fn(&Thread) -> R) -> R {
    let outsider = || Thread::new(Clock::System);
    CURRENT
        .try_with(|current| read(current.borrow().get_or_init(outsider)))
        .unwrap_or_else(|_| read(&stand_in()))
}

/// Runs `body` as if on a new thread: [`current`] names another [`Thread`] until it returns.
///
/// So no interrupt meant for the caller reaches `body`, and none meant for `body` outlives it.
pub fn with_new_identity<R>(body: impl FnOnce() -> R) -> R {
    let identity = OnceCell::from(Thread::new(Clock::current()));
    let outer = CURRENT.try_with(|current| current.replace(identity));
    let outcome = Panic::catch(body);
    if let Ok(outer) = outer {
        CURRENT.with(|current| current.replace(outer));
    }
    outcome.unwrap_or_else(|panic| panic.resume())
}

/// Serves a thread-local's destructor that waits for something after `CURRENT` is gone. It has no
/// destructor of its own, so such a thread leaks these few bytes.
#[cold]
fn stand_in() -> Thread {
    std::thread_local! {
        static STAND_IN: ManuallyDrop<Thread> = ManuallyDrop::new(Thread::new(Clock::System));
    }
    STAND_IN.with(|thread| Thread::clone(thread))
}

/// The calling thread.
#[doc(alias = "currentThread")]
#[inline]
pub fn current() -> Thread {
    with_current(Thread::clone)
}

/// Whether the calling thread's interrupt flag is set. The flag stays as it is.
#[inline]
pub fn is_interrupted() -> bool {
    with_current(Thread::is_interrupted)
}

/// Clears the calling thread's interrupt flag.
///
/// # Errors
///
/// If it was set, so that a long task can stop with `check_interrupt()?`.
#[doc(alias = "interrupted")]
#[inline]
pub fn check_interrupt() -> Result<(), Interrupted> {
    if with_current(Thread::take_interrupt) {
        return Err(Interrupted);
    }
    Ok(())
}

/// Waits for [`Thread::unpark`] or a new interrupt. It may also return for no reason.
///
/// Unlike Java's, it does not return just because the flag was already set.
pub fn park() {
    park_until(Deadline::Never);
}

/// [`park`], but no later than `deadline`.
#[doc(alias = "parkNanos")]
pub fn park_until(deadline: Deadline) {
    with_current(|thread| thread.park_until(deadline));
}

/// Waits for `duration` to pass on the calling thread's clock.
///
/// # Errors
///
/// If the thread is interrupted. The flag is then cleared.
pub fn sleep(duration: Duration) -> Result<(), Interrupted> {
    let deadline = Deadline::after(duration);
    loop {
        match WaitError::check(deadline) {
            Ok(()) => park_until(deadline),
            Err(WaitError::TimedOut) => return Ok(()),
            Err(WaitError::Interrupted) => return Err(Interrupted),
        }
    }
}

/// Lets another thread run. A loop that waits for another thread's next step must call this.
#[inline]
pub fn yield_now() {
    backend::thread::yield_now();
}

/// Starts a thread on the caller's clock.
///
/// # Panics
///
/// If the system cannot start a thread. [`Unstarted::start`] returns that as an error.
pub fn spawn<T: Send + 'static>(body: impl FnOnce() -> T + Send + 'static) -> JoinHandle<T> {
    Unstarted::new(Clock::current()).start_or_panic(body)
}

/// A thread that can already be named and interrupted, but does not run yet.
#[derive(Debug)]
pub struct Unstarted {
    thread: Thread,
    builder: backend::thread::Builder,
}

impl Unstarted {
    /// A thread that will run on `clock`.
    pub fn new(clock: Clock) -> Self {
        Self {
            thread: Thread::new(clock),
            builder: backend::thread::Builder::new(),
        }
    }

    /// Sets the name that debuggers and panic messages show. It must hold no NUL.
    #[must_use]
    pub fn name(mut self, name: String) -> Self {
        self.builder = self.builder.name(name);
        self
    }

    /// Sets the size of the stack, in bytes.
    #[must_use]
    pub fn stack_size(mut self, bytes: usize) -> Self {
        self.builder = self.builder.stack_size(bytes);
        self
    }

    /// The thread that this will be.
    pub fn thread(&self) -> &Thread {
        &self.thread
    }

    /// Runs `body` on the thread.
    ///
    /// # Errors
    ///
    /// If the system cannot start a thread.
    pub fn start<T: Send + 'static>(
        self,
        body: impl FnOnce() -> T + Send + 'static,
    ) -> io::Result<JoinHandle<T>> {
        let Self { thread, builder } = self;
        let moving = Moving::on(thread.clock());
        let identity = thread.clone();
        let native = builder.spawn(move || {
            CURRENT.with(|current| _ = current.replace(identity.into()));
            let outcome = Panic::catch(body);
            drop(moving);
            outcome
        })?;
        trace!(Start(
            thread.clone(),
            native.thread().name().map(String::from)
        ));
        Ok(JoinHandle { thread, native })
    }

    pub(super) fn start_or_panic<T: Send + 'static>(
        self,
        body: impl FnOnce() -> T + Send + 'static,
    ) -> JoinHandle<T> {
        self.start(body).expect("the system cannot start a thread")
    }
}

/// Counts a thread on its manual clock, from before it starts until it ends or fails to start.
struct Moving(Clock);

impl Moving {
    fn on(clock: &Clock) -> Self {
        if let Clock::Manual(clock) = clock {
            clock.count_moving();
        }
        Self(clock.clone())
    }
}

impl Drop for Moving {
    fn drop(&mut self) {
        if let Clock::Manual(clock) = &self.0 {
            clock.count_stopped();
        }
    }
}

/// Owns a running thread. Dropping it lets the thread run on.
#[derive(Debug)]
pub struct JoinHandle<T> {
    thread: Thread,
    native: backend::thread::JoinHandle<Result<T, Panic>>,
}

impl<T> JoinHandle<T> {
    /// The thread, to unpark or interrupt it.
    pub fn thread(&self) -> &Thread {
        &self.thread
    }

    /// Waits until the thread has exited. To a manual clock the caller is not parked meanwhile.
    ///
    /// # Errors
    ///
    /// If the thread's body panicked.
    pub fn join(self) -> Result<T, Panic> {
        self.native.join().map_err(Panic::from)?
    }
}
