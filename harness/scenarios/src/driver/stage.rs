//! The tasks that scenarios run on our pools, and the log that they write.
//!
//! Tasks wait only through the sync facade, so the manual clock knows when they are at rest.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};
use std::{io, mem, panic};

use poollab_core::kit::Options;
use poollab_core::prelude::*;
use poollab_core::sync::thread::{self, Thread};
use poollab_core::sync::{Condvar, Deadline, Interrupted, ManualClock, Mutex, VolatileBool};
use poollab_core::{Admission, Handle, Task, ThreadSpec};

use crate::script::NewTask;
use crate::{Answer, Ending, Event, Name};

const WORKER: &str = "worker ";

/// What the driver, the tasks and the hooks of one pool share.
#[derive(Default)]
pub(super) struct Stage {
    pub(super) clock: ManualClock,
    /// Set once the script is over: every task then returns, even a stubborn one.
    pub(super) ending: VolatileBool,
    log: Mutex<Log>,
}

#[derive(Default)]
struct Log {
    events: Vec<Event>,
    /// The result of the last call that handed over a task, on whichever thread.
    admission: Option<Answer>,
    refuse_threads: bool,
    workers: usize,
    arrivals: usize,
    /// Tasks that the pool holds and has not begun, by arrival.
    held: BTreeMap<usize, Name>,
}

impl Stage {
    /// The options that put a pool on this stage.
    pub(super) fn options(self: &Arc<Self>) -> Options {
        let [factory, exit, uncaught] = [self; 3].map(Arc::clone);
        Options::default()
            .clock(&self.clock)
            .thread_factory(move |spec| factory.new_worker(spec))
            .on_thread_exit(move || exit.record(Event::WorkerExited(current_worker())))
            .on_uncaught_panic(move |panic| {
                uncaught.record(Event::Uncaught(panic.message().into()))
            })
    }

    pub(super) fn refuse_threads(&self, refuse: bool) {
        self.log.lock().refuse_threads = refuse;
    }

    /// How many threads the factory has agreed to.
    pub(super) fn workers(&self) -> usize {
        self.log.lock().workers
    }

    /// The queue of a pool that cannot show its own.
    pub(super) fn held(&self) -> Vec<Name> {
        self.log.lock().held.values().cloned().collect()
    }

    /// What has happened since the last call, and the result if a task was handed over.
    pub(super) fn take_news(&self) -> (Vec<Event>, Option<Answer>) {
        let mut log = self.log.lock();
        (mem::take(&mut log.events), log.admission.take())
    }

    fn record(&self, event: Event) {
        self.log.lock().events.push(event);
    }

    fn new_worker(&self, mut spec: ThreadSpec) -> io::Result<ThreadSpec> {
        let mut log = self.log.lock();
        if log.refuse_threads {
            log.events.push(Event::StartFailed);
            return Err(io::Error::other("the script said so"));
        }
        log.workers += 1;
        let number = log.workers;
        log.events.push(Event::WorkerStarted(number));
        spec.name = format!("{WORKER}{number}");
        Ok(spec)
    }
}

fn current_worker() -> usize {
    let thread = std::thread::current();
    let number = thread
        .name()
        .and_then(|name| name.strip_prefix(WORKER)?.parse().ok());
    number.expect("the factory names every worker")
}

/// What a step can tell a running task.
pub(super) enum Order {
    Finish,
    Panic,
    SubmitAndWait(Arc<dyn ExecutorService>, Arc<Job>),
    Close(Arc<dyn ExecutorService>),
}

/// One task of the script.
pub(super) struct Job {
    task: NewTask,
    stage: Arc<Stage>,
    /// Set if the task was submitted.
    pub(super) handle: OnceLock<Handle<()>>,
    /// The thread that is handing the task over, for as long as that call lasts.
    caller: Mutex<Option<Thread>>,
    order: Mutex<Option<Order>>,
    told: Condvar,
}

/// Travels with a task, and is dropped when the pool begins the task or lets go of it.
struct Held(Arc<Stage>, usize);

impl Drop for Held {
    fn drop(&mut self) {
        self.0.log.lock().held.remove(&self.1);
    }
}

impl Job {
    pub(super) fn new(task: &NewTask, stage: &Arc<Stage>) -> Arc<Self> {
        Arc::new(Self {
            task: task.clone(),
            stage: Arc::clone(stage),
            handle: OnceLock::new(),
            caller: Mutex::new(None),
            order: Mutex::new(None),
            told: Condvar::new(),
        })
    }

    pub(super) fn execute_on(self: &Arc<Self>, pool: &dyn ExecutorService) {
        let job = Arc::clone(self);
        self.hand_over(pool, Task::from(move || job.run()));
    }

    pub(super) fn submit_to(self: &Arc<Self>, pool: &dyn ExecutorService) -> &Handle<()> {
        let job = Arc::clone(self);
        let (task, handle) = Task::with_handle(move || job.run());
        self.hand_over(pool, task);
        self.handle.get_or_init(|| handle)
    }

    pub(super) fn tell(&self, order: Order) {
        *self.order.lock() = Some(order);
        self.told.notify_one();
    }

    fn hand_over(&self, pool: &dyn ExecutorService, task: Task) {
        let NewTask { name, priority, .. } = &self.task;
        let held = {
            let log = &mut *self.stage.log.lock();
            log.arrivals += 1;
            log.held.insert(log.arrivals, name.clone());
            Held(Arc::clone(&self.stage), log.arrivals)
        };
        let task = task.around(|task| {
            drop(held);
            task.run();
        });
        *self.caller.lock() = Some(thread::current());
        let answer = match pool.execute(task.with_label(&**name).with_priority(*priority)) {
            Ok(Admission::Accepted) => Answer::Accepted,
            Ok(Admission::RanOnCaller) => Answer::CallerRan,
            Ok(Admission::Discarded) => Answer::Discarded,
            Err(_) => Answer::Rejected,
        };
        *self.caller.lock() = None;
        self.stage.log.lock().admission = Some(answer);
    }

    fn run(&self) {
        let name = || self.task.name.clone();
        if *self.caller.lock() == Some(thread::current()) {
            return self.stage.record(Event::CallerRan(name()));
        }
        self.stage.record(Event::Started(name(), current_worker()));
        let ending = self.obey().unwrap_or(Ending::Interrupted);
        self.stage.record(Event::Ended(name(), ending));
        if ending == Ending::Panicked {
            // Unlike `panic!`, this prints nothing. The message tells the handler whose it is.
            panic::resume_unwind(Box::new(name().to_string()));
        }
    }

    fn obey(&self) -> Result<Ending, Interrupted> {
        loop {
            let order = self.despite_interrupts(|| self.next_order())?;
            let waits = || self.stage.record(Event::Waits(self.task.name.clone()));
            match order {
                Order::Finish => return Ok(Ending::Finished),
                Order::Panic => return Ok(Ending::Panicked),
                Order::SubmitAndWait(pool, job) => {
                    waits();
                    let handle = job.submit_to(&*pool);
                    let wait = || handle.wait(Deadline::Never).map_err(|_| Interrupted);
                    self.despite_interrupts(wait)?;
                }
                Order::Close(pool) => {
                    waits();
                    pool.close();
                }
            }
            self.stage.record(Event::Resumed(self.task.name.clone()));
        }
    }

    fn next_order(&self) -> Result<Order, Interrupted> {
        let mut order = self.order.lock();
        loop {
            if let Some(order) = order.take() {
                return Ok(order);
            }
            thread::check_interrupt()?;
            order = self.told.wait(order);
        }
    }

    /// Waits once, or for a stubborn task until the wait ends by other means.
    fn despite_interrupts<T>(
        &self,
        wait: impl Fn() -> Result<T, Interrupted>,
    ) -> Result<T, Interrupted> {
        loop {
            match wait() {
                Err(Interrupted) if self.task.stubborn && !self.stage.ending.load() => {}
                outcome => return outcome,
            }
        }
    }
}
