//! Other people's Rust pools, each set up to do its best.

use std::convert::Infallible;
use std::num::NonZero;
use std::task::{Context, Waker};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use crossbeam_channel::{Receiver, Sender};
use poollab_results::Family::RustPeer;
use poollab_results::Sample;
use qubit_executor::ExecutorService;
use qubit_thread_pool::FixedThreadPool;
use tokio::runtime::{self, Runtime};

use crate::case::Job;
use crate::kind::Kind;
use crate::subject::Entry;
use crate::workloads::{special, throughput};
use crate::{Pool, Setup, Subject};

/// Longer than any sample, so that no worker retires during one.
const KEEP_ALIVE: Duration = Duration::from_secs(600);

pub(crate) fn subjects() -> Vec<Subject> {
    let about = "rayon::ThreadPool, through spawn and join.";
    let rayon = Entry::new(RustPeer, "rayon", about, Rayon::start)
        .common()
        .details();
    let rayon = rayon.cold(Kind::Join, |start, job| start(job.setup).join(job));

    let about = "Workers that loop on an unbounded channel of boxed closures.";
    let start = |setup| Channel::start(setup, crossbeam_channel::unbounded());
    let channel = Entry::new(RustPeer, "crossbeam-channel", about, start)
        .common()
        .details();

    let about = "Workers that loop on a bounded channel of boxed closures.";
    let start = |setup: Setup| Channel::start(setup, crossbeam_channel::bounded(setup.capacity));
    let bounded = Entry::new(RustPeer, "crossbeam-channel/bounded", about, start).common();
    let bounded = bounded.warm(Kind::Block, throughput::flood);

    let about = "threadpool::ThreadPool, through execute.";
    let start = |setup: Setup| threadpool::ThreadPool::new(setup.workers);
    let threadpool = Entry::new(RustPeer, "threadpool", about, start).common();

    let about = "rusty_pool::ThreadPool of a fixed size, through execute.";
    let start = |Setup { workers, .. }| rusty_pool::ThreadPool::new(workers, workers, KEEP_ALIVE);
    let rusty = Entry::new(RustPeer, "rusty_pool", about, start).common();

    let about = "qubit_thread_pool::FixedThreadPool, through submit.";
    let start = |setup: Setup| FixedThreadPool::new(setup.workers).expect("the pool starts");
    let qubit = Entry::new(RustPeer, "qubit-thread-pool", about, start).common();

    let about = "tokio's blocking pool, through spawn_blocking; its timers are boxed Sleeps.";
    let tokio = Entry::new(RustPeer, "tokio", about, start_tokio).common();
    let tokio = tokio
        .cold(Kind::Sleepers, throughput::sleepers)
        .warm(Kind::Timers, tokio_timers);

    let about = "chili::ThreadPool, through Scope::join. The caller is one of its threads.";
    vec![
        rayon.into(),
        channel.into(),
        Subject::from(bounded).bounded(),
        threadpool.into(),
        rusty.into(),
        qubit.into(),
        tokio.into(),
        Subject::empty(RustPeer, "chili", about).runs(Kind::Join, chili_join),
    ]
}

struct Rayon {
    pool: rayon::ThreadPool,
    threads: Vec<JoinHandle<()>>,
}

impl Rayon {
    fn start(setup: Setup) -> Self {
        let mut threads = Vec::new();
        let builder = rayon::ThreadPoolBuilder::new().num_threads(setup.workers);
        // Dropping a rayon pool does not wait for its threads, so we keep their handles.
        let builder = builder.spawn_handler(|worker| {
            threads.push(thread::Builder::new().spawn(|| worker.run())?);
            Ok(())
        });
        Self {
            pool: builder.build().expect("the pool starts"),
            threads,
        }
    }

    fn join(self, job: &Job) -> Sample {
        fn fib(n: u64) -> u64 {
            if n < 2 {
                return n;
            }
            let (a, b) = rayon::join(|| fib(n - 1), || fib(n - 2));
            a + b
        }
        let sample = special::join(job, &|n| self.pool.install(|| fib(n)));
        self.stop();
        sample
    }
}

impl Pool for Rayon {
    fn execute(&self, task: impl FnOnce() + Send + 'static) {
        self.pool.spawn(task);
    }

    fn stop(self) {
        drop(self.pool);
        join_all(self.threads);
    }
}

type Boxed = Box<dyn FnOnce() + Send>;

struct Channel {
    tasks: Sender<Boxed>,
    threads: Vec<JoinHandle<()>>,
}

impl Channel {
    fn start(setup: Setup, (tasks, queue): (Sender<Boxed>, Receiver<Boxed>)) -> Self {
        let worker =
            |queue: Receiver<Boxed>| thread::spawn(move || queue.iter().for_each(|task| task()));
        let threads = std::iter::repeat_n(queue, setup.workers)
            .map(worker)
            .collect();
        Self { tasks, threads }
    }
}

impl Pool for Channel {
    fn execute(&self, task: impl FnOnce() + Send + 'static) {
        self.tasks
            .send(Box::new(task))
            .expect("the workers are alive");
    }

    fn stop(self) {
        drop(self.tasks);
        join_all(self.threads);
    }
}

fn join_all(threads: Vec<JoinHandle<()>>) {
    for thread in threads {
        thread.join().expect("no task panicked");
    }
}

impl Pool for threadpool::ThreadPool {
    fn execute(&self, task: impl FnOnce() + Send + 'static) {
        self.execute(task);
    }
}

impl Pool for rusty_pool::ThreadPool {
    fn execute(&self, task: impl FnOnce() + Send + 'static) {
        self.execute(task);
    }

    fn stop(self) {
        self.shutdown_join();
    }
}

impl Pool for FixedThreadPool {
    fn execute(&self, task: impl FnOnce() + Send + 'static) {
        // It takes only tasks that could be called twice.
        let mut task = Some(task);
        let runnable = move || {
            task.take().expect("a task runs once")();
            Ok::<(), Infallible>(())
        };
        ExecutorService::submit(self, runnable).expect("the pool accepts the task");
    }

    fn stop(self) {
        self.shutdown();
        self.wait_termination();
    }
}

fn start_tokio(setup: Setup) -> Runtime {
    runtime::Builder::new_current_thread()
        .max_blocking_threads(setup.workers)
        .thread_keep_alive(KEEP_ALIVE)
        .enable_time()
        .build()
        .expect("the runtime starts")
}

impl Pool for Runtime {
    fn execute(&self, task: impl FnOnce() + Send + 'static) {
        self.spawn_blocking(task);
    }
}

/// A `Sleep` enters the timer wheel when it is first polled, and leaves it when dropped. It carries
/// no task, so this is less work than a scheduled pool does.
fn tokio_timers(runtime: &Runtime, job: &Job) -> Sample {
    let _context = runtime.enter();
    let schedule = |delay| {
        let mut sleep = Box::pin(tokio::time::sleep(delay));
        let polled = sleep.as_mut().poll(&mut Context::from_waker(Waker::noop()));
        assert!(polled.is_pending(), "a timer fired early");
        sleep
    };
    special::timers(job, schedule, |sleep| !sleep.is_elapsed())
}

fn chili_join(job: &Job) -> Sample {
    fn fib(scope: &mut chili::Scope<'_>, n: u64) -> u64 {
        if n < 2 {
            return n;
        }
        // chili runs its second closure first.
        let (b, a) = scope.join(|scope| fib(scope, n - 2), |scope| fib(scope, n - 1));
        a + b
    }
    let pool = chili::ThreadPool::with_config(chili::Config {
        thread_count: NonZero::new(job.setup.workers),
        ..chili::Config::default()
    });
    special::join(job, &|n| fib(&mut pool.scope(), n))
}
