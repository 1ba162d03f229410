//! Starting a pool's threads, and what they know about the pool that they work for.

use std::cell::{Cell, OnceCell};
use std::sync::Arc;
use std::{fmt, io, ptr};

use super::threads::Threads;
use crate::Panic;
use crate::sync::thread::{Thread, Unstarted};
use crate::sync::{Clock, Mutex, VolatileBool, VolatileU64, thread_local};

type Factory = Box<dyn Fn(ThreadSpec) -> io::Result<ThreadSpec> + Send + Sync>;
type PanicHandler = Box<dyn Fn(&Panic) + Send + Sync>;

#[derive(Default)]
pub(crate) struct ThreadOptions {
    pub(crate) stack_size: Option<usize>,
    pub(crate) factory: Option<Factory>,
    pub(crate) on_uncaught: Option<PanicHandler>,
    pub(crate) on_exit: Option<Box<dyn Fn() + Send + Sync>>,
    pub(crate) clock: Clock,
}

/// A thread that a pool is about to start, for a
/// [`thread_factory`](crate::Configure::thread_factory) to change.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ThreadSpec {
    /// How many threads the pool has asked for, this one included.
    pub number: u64,
    /// The thread's name.
    pub name: String,
    /// The size of its stack in bytes, or `None` for `std`'s default.
    pub stack_size: Option<usize>,
}

/// The side of a pool that its threads see.
pub(crate) struct Host {
    pub(super) name: String,
    pub(super) options: ThreadOptions,
    pub(super) threads: Threads,
    pub(super) shut_down: VolatileBool,
    pub(super) stopping: VolatileBool,
    asked_for: VolatileU64,
}

thread_local! {
    #[allow(clippy::missing_const_for_thread_local, reason = "loom's macro has no const form")]
    static HOST: OnceCell<Arc<Host>> = OnceCell::new();

    /// The address of the host that is waiting for this thread to finish what it is doing. It has
    /// no destructor, so the destructors of other thread-locals can still read it.
    #[allow(clippy::missing_const_for_thread_local, reason = "loom's macro has no const form")]
    static AWAITED_BY: Cell<usize> = Cell::new(0);
}

impl Host {
    pub(super) fn new(name: String, options: ThreadOptions) -> Self {
        Self {
            name,
            options,
            threads: Threads::default(),
            shut_down: VolatileBool::new(false),
            stopping: VolatileBool::new(false),
            asked_for: VolatileU64::new(0),
        }
    }

    /// The pool that started the calling thread.
    pub(crate) fn current() -> Option<Arc<Self>> {
        HOST.try_with(|host| host.get().cloned()).ok().flatten()
    }

    /// Whether `shutdown_now` has been called.
    pub(crate) fn is_stopping(&self) -> bool {
        self.stopping.load()
    }

    /// Whether the pool has been shut down, and the caller is not one of those that it waits for.
    pub(crate) fn is_closed_to_caller(&self) -> bool {
        self.shut_down.load() && !self.awaits_caller()
    }

    pub(crate) fn report(&self, panic: &Panic) {
        if let Some(handler) = &self.options.on_uncaught {
            // The process's hook has shown the handler's own panic, and nobody else can be told.
            _ = Panic::catch(|| handler(panic));
        }
    }

    /// Whether the pool's end waits for the calling thread, which so must not wait for that end.
    pub(super) fn awaits_caller(&self) -> bool {
        // One of its threads may be inside `awaiting` for another pool.
        AWAITED_BY.try_with(Cell::get).ok() == Some(self.address())
            || Self::current().is_some_and(|host| host.address() == self.address())
    }

    /// Runs `body`, which must not unwind, as a thread that the pool's end waits for.
    pub(super) fn awaiting<R>(&self, body: impl FnOnce() -> R) -> R {
        let outer = AWAITED_BY.with(|host| host.replace(self.address()));
        let result = body();
        AWAITED_BY.with(|host| host.set(outer));
        result
    }

    fn address(&self) -> usize {
        ptr::from_ref(self).addr()
    }

    pub(super) fn new_thread(self: &Arc<Self>) -> io::Result<NewThread> {
        let number = self.asked_for.fetch_add(1) + 1;
        let mut spec = ThreadSpec {
            number,
            name: format!("{}-{number}", self.name),
            stack_size: self.options.stack_size,
        };
        if let Some(factory) = &self.options.factory {
            let declined = |panic| io::Error::other(format!("the thread factory {panic}"));
            // The pool holds a place for this thread, so it cannot end before the factory returns.
            let agreed = self.awaiting(|| Panic::catch(|| factory(spec)));
            spec = agreed.map_err(declined)??;
        }
        if spec.name.contains('\0') {
            return Err(io::Error::other(
                "a thread's name must not hold a NUL character",
            ));
        }
        let mut unstarted = Unstarted::new(self.options.clock.clone()).name(spec.name);
        if let Some(bytes) = spec.stack_size {
            unstarted = unstarted.stack_size(bytes);
        }
        let host = Arc::clone(self);
        Ok(NewThread { host, unstarted })
    }
}

/// A thread that the factory has agreed to, and that does not run yet.
pub struct NewThread {
    host: Arc<Host>,
    unstarted: Unstarted,
}

impl NewThread {
    /// The thread that this will be. It can be interrupted already.
    pub fn thread(&self) -> &Thread {
        self.unstarted.thread()
    }

    /// Runs `body(cargo)` on the thread. If that unwinds, the uncaught-panic handler is called.
    ///
    /// # Errors
    ///
    /// If the system cannot start a thread. The cargo, such as a first task, comes back.
    pub fn start<C: Send + 'static>(
        self,
        cargo: C,
        body: impl FnOnce(C) + Send + 'static,
    ) -> Result<(), (C, io::Error)> {
        let Self { host, unstarted } = self;
        let shared = Arc::new((Mutex::new(Some(cargo)), Mutex::new(None)));
        let (cargo, own_handle) = &*shared;
        let main = {
            let (host, shared) = (Arc::clone(&host), Arc::clone(&shared));
            move || {
                let (cargo, own_handle) = &*shared;
                HOST.with(|current| _ = current.set(Arc::clone(&host)));
                AWAITED_BY.with(|current| current.set(host.address()));
                let cargo = cargo
                    .lock()
                    .take()
                    .expect("only a failed start takes it back");
                if let Err(panic) = Panic::catch(|| body(cargo)) {
                    host.report(&panic);
                }
                if let Some(Err(panic)) = host.options.on_exit.as_ref().map(Panic::catch) {
                    host.report(&panic);
                }
                let own = own_handle.lock().take();
                host.threads
                    .leave(own.expect("it is stored under the lock"));
            }
        };
        host.threads.starting();
        // Held across the start, so that a quick thread waits for its own handle.
        let mut own_handle = own_handle.lock();
        match unstarted.start(main) {
            Ok(handle) => {
                *own_handle = Some(handle);
                Ok(())
            }
            Err(error) => {
                host.threads.failed_to_start();
                Err((cargo.lock().take().expect("the thread never ran"), error))
            }
        }
    }
}

impl fmt::Debug for NewThread {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("NewThread").field(self.thread()).finish()
    }
}
