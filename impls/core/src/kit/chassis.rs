//! What every engine needs and none should write: threads, hooks and counters.

use std::mem::ManuallyDrop;
use std::ptr::NonNull;
use std::sync::Arc;
use std::{fmt, io};

use super::block::Blocked;
use super::timing::Stopwatch;
use super::{Census, EndedTask, Hooks, Host, NewThread, Options};
use crate::sync::{Clock, Mutex};
use crate::task::Around;
use crate::{BuildError, Limits, Panic, Policy, Rejections, Stats, Task};

/// Runs on the submitter, and gives what will run the task on the worker.
pub(crate) type Wrapper = Box<dyn Fn() -> Around + Send + Sync>;

/// Events that are rare enough to count under a lock.
#[derive(Clone, Copy, Default)]
pub(super) struct Counters {
    panics: u64,
    abandoned: u64,
    pub(super) rejected: Rejections,
    pub(super) discarded: u64,
    pub(super) ran_on_caller: u64,
}

/// A pool's threads, hooks, policy and counters.
///
/// Methods that say "runs user code" must be called with no lock held that others wait for.
pub struct Chassis {
    pub(super) host: Arc<Host>,
    pub(super) policy: Mutex<Policy>,
    pub(super) counters: Mutex<Counters>,
    pub(super) wrappers: Arc<[Wrapper]>,
    pub(super) blocked: Blocked,
    hooks: Hooks,
    stopwatch: Option<Arc<Stopwatch>>,
}

impl Chassis {
    /// A chassis for a pool that is called `default_name` unless `options` names it.
    ///
    /// # Errors
    ///
    /// If the name cannot be given to a thread.
    pub fn new(default_name: &str, mut options: Options) -> Result<Self, BuildError> {
        let name = options.name.unwrap_or_else(|| default_name.to_owned());
        if name.contains('\0') {
            return Err(BuildError::NulInName);
        }
        let clock = &options.threads.clock;
        let stopwatch = options.time_tasks.then(|| Stopwatch::new(clock.clone()));
        options
            .wrappers
            .extend(stopwatch.clone().map(Stopwatch::wrapper));
        Ok(Self {
            host: Arc::new(Host::new(name, options.threads)),
            policy: Mutex::new(options.policy),
            counters: Mutex::default(),
            wrappers: options.wrappers.into(),
            blocked: Blocked::default(),
            hooks: options.hooks,
            stopwatch,
        })
    }

    /// The pool's name.
    pub fn name(&self) -> &str {
        &self.host.name
    }

    /// The clock of the pool's threads.
    pub fn clock(&self) -> &Clock {
        &self.host.options.clock
    }

    /// Asks the thread factory for a thread. Runs user code.
    ///
    /// # Errors
    ///
    /// If the factory declines or panics.
    pub fn new_thread(&self) -> io::Result<NewThread> {
        self.host.new_thread()
    }

    /// Puts the pool's [wrappers](crate::Configure::wrap_tasks) around a task. Runs user code.
    ///
    /// The owner does this for every submission. An engine needs it only to queue a task itself.
    pub fn wrap(&self, task: Task) -> Task {
        let wrappers = self.wrappers.iter();
        wrappers.fold(task, |task, wrap| task.around_boxed(wrap()))
    }

    /// Runs a task between its hooks, on a worker. Runs user code, and never unwinds.
    ///
    /// # Errors
    ///
    /// A panic that no handle took. Pass it to [`report_uncaught`](Self::report_uncaught).
    #[inline]
    pub fn run_task(&self, task: Task) -> Result<(), Panic> {
        let mut task = ManuallyDrop::new(task);
        // SAFETY: it is never touched again.
        unsafe { self.run_task_in_place(NonNull::from(&mut *task)) }
    }

    /// [`run_task`](Self::run_task) without copying the task, which stalls the processor if it was
    /// written a moment ago. Its place is free before any user code runs.
    ///
    /// # Errors
    ///
    /// As `run_task`.
    ///
    /// # Safety
    ///
    /// As for [`NonNull::read`]: `task` is valid, and is neither used nor dropped again.
    #[inline(always)]
    pub unsafe fn run_task_in_place(&self, task: NonNull<Task>) -> Result<(), Panic> {
        if self.hooks.before.is_none() && self.hooks.after.is_none() {
            // SAFETY: the caller's promise.
            self.counting_panics(|| unsafe { Task::run_in_place(task) })
        } else {
            // SAFETY: the same.
            self.run_between_hooks(unsafe { task.read() })
        }
    }

    #[inline]
    pub(super) fn run_without_hooks(&self, task: Task) -> Result<(), Panic> {
        self.counting_panics(|| task.run())
    }

    #[inline]
    fn counting_panics(&self, run: impl FnOnce()) -> Result<(), Panic> {
        let (outcome, panics) = Panic::tally(run);
        if panics > 0 {
            self.count_panics(panics);
        }
        outcome
    }

    #[cold]
    fn count_panics(&self, panics: u64) {
        self.counters.lock().panics += panics;
    }

    fn run_between_hooks(&self, task: Task) -> Result<(), Panic> {
        let Hooks { before, after, .. } = &self.hooks;
        let prepared = Panic::catch(|| {
            before.iter().for_each(|before| before(&task));
            after
                .as_ref()
                .map(|after| (after, EndedTask::describing(&task)))
        });
        let after = match prepared {
            Ok(after) => after,
            Err(panic) => {
                self.abandon([task]);
                return Err(panic);
            }
        };
        let outcome = self.run_without_hooks(task);
        let Some((after, mut ended)) = after else {
            return outcome;
        };
        ended.panic = outcome.clone().err();
        let hook_outcome = Panic::catch(|| after(&ended));
        if let (Err(of_task), Err(_)) = (&outcome, &hook_outcome) {
            // SAFE-06: in the JDK the hook's error replaces the task's.
            self.report_uncaught(of_task);
        }
        hook_outcome.and(outcome)
    }

    /// Calls the uncaught-panic handler. Runs user code, and never unwinds.
    pub fn report_uncaught(&self, panic: &Panic) {
        self.host.report(panic);
    }

    /// Counts and drops accepted tasks that will never run. Runs user code, and never unwinds.
    pub fn abandon(&self, tasks: impl IntoIterator<Item = Task>) {
        for task in tasks {
            self.counters.lock().abandoned += 1;
            self.drop_task(task);
        }
    }

    /// Drops a task for somebody else, who should not suffer if its destructor panics.
    pub(super) fn drop_task(&self, task: Task) {
        if let Err(panic) = Panic::catch(|| drop(task)) {
            self.report_uncaught(&panic);
        }
    }

    /// Runs the `terminated` hook, if there is one. Runs user code, and never unwinds.
    ///
    /// # Errors
    ///
    /// The hook's panic. Finish terminating, unlock, and then [`raise`](Self::raise) it.
    pub fn run_terminated_hook(&self, stats: impl FnOnce() -> Stats) -> Result<(), Panic> {
        let Some(hook) = &self.hooks.terminated else {
            return Ok(());
        };
        let stats = stats();
        self.host.awaiting(|| Panic::catch(|| hook(&stats)))
    }

    /// Lets a hook's panic go on: to the handler on the pool's own thread, or else to the caller.
    pub fn raise(&self, panic: Panic) {
        if self.host.awaits_caller() {
            self.report_uncaught(&panic);
        } else {
            panic.resume();
        }
    }

    /// Tells the Block policy that one more task may fit. With nobody blocked it costs two loads.
    ///
    /// Make the room first, with a volatile write or under the lock that `execute` takes.
    #[inline]
    pub fn room_made(&self) {
        self.blocked.at_limit.notify_one();
        self.blocked.short_of_threads.notify_one();
    }

    /// [`room_made`](Self::room_made) for any number of tasks, as after a resize or a purge.
    pub fn much_room_made(&self) {
        self.blocked.at_limit.notify_all();
        self.blocked.short_of_threads.notify_all();
    }

    /// Call it in place of [`room_made`](Self::room_made) when the room comes of a thread that
    /// failed to start.
    pub fn start_failed(&self) {
        self.blocked.at_limit.notify_all();
    }

    /// Joins an engine's numbers with the chassis's.
    pub fn stats(&self, census: Census, limits: Limits) -> Stats {
        let counters = *self.counters.lock();
        Stats {
            state: census.state,
            limits,
            pool_size: census.pool_size,
            active: census.active,
            largest: census.largest,
            threads_started: self.host.threads.started(),
            queued: census.queued,
            completed: census.completed,
            panics: counters.panics,
            rejected: counters.rejected,
            discarded: counters.discarded,
            ran_on_caller: counters.ran_on_caller,
            abandoned: counters.abandoned,
            timing: self.stopwatch.as_deref().map(Stopwatch::read),
        }
    }
}

impl fmt::Debug for Chassis {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Chassis")
            .field("name", &self.name())
            .finish_non_exhaustive()
    }
}
