//! Hooks, factories and submitters that do what a pool least expects.

use std::io;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, OnceLock, Weak, mpsc};
use std::time::Duration;

use poollab::ctl::queue::{BlockingQueue, LinkedQueue};
use poollab::prelude::*;
use poollab::sync::ManualClock;
use poollab::sync::thread::JoinHandle;
use poollab::{Policy, Reason, Rejected, SerialExecutor, Task, ctl, per_task, presets};

use crate::{Rig, SECOND, takes};

#[test]
fn shutdown_now_returns_its_tasks_although_the_terminated_hook_panics() -> anyhow::Result<()> {
    let queue = Arc::new(LinkedQueue::unbounded());
    queue.offer(Task::from(|| ())).unwrap();
    let (report, reported) = mpsc::channel();
    let pool = ctl::Pool::builder()
        .queue(ctl::Queue::Custom(queue))
        .on_terminated(|_| panic!("boom"))
        .on_uncaught_panic(move |panic| report.send(panic.message().to_owned()).unwrap())
        .build()?;
    assert_eq!(pool.shutdown_now().len(), 1);
    assert_eq!(reported.try_recv()?, "boom");
    assert!(pool.state().is_terminated());
    Ok(())
}

#[test]
fn a_thread_factory_that_closes_its_pool_does_not_wait_for_itself() {
    static POOL: std::sync::Mutex<Option<Arc<dyn ExecutorService>>> = std::sync::Mutex::new(None);
    let closing = |spec| {
        let pool = POOL.lock().unwrap().take();
        pool.inspect(|pool| pool.close());
        Ok(spec)
    };
    for rig in Rig::each(|options| options.thread_factory(closing)) {
        *POOL.lock().unwrap() = Some(Arc::clone(&rig.pool));
        let pool = Arc::clone(&rig.pool);
        rig.clock.spawn(move || _ = pool.execute(|| ()));
        rig.pass(Duration::ZERO);
        assert!(rig.state().is_terminated());
    }
}

#[test]
fn a_task_can_close_its_pool_from_the_terminated_hook_of_another() {
    for rig in Rig::each(|options| options) {
        let outer = Arc::clone(&rig.pool);
        let inner = presets::single(1).on_terminated(move |_| outer.close());
        let inner = inner.build().unwrap();
        rig.execute(move || drop(inner)).unwrap();
        rig.pass(Duration::ZERO);
        assert!(rig.state().is_terminated());
    }
}

/// A pool under Block that is refused any thread while it has one, which is busy for a minute.
struct OutOfThreads {
    rig: Rig,
    attempts: Arc<AtomicUsize>,
}

impl OutOfThreads {
    fn new(limit: Option<Duration>) -> Self {
        let (clock, attempts) = (ManualClock::new(), Arc::<AtomicUsize>::default());
        let own = Arc::new(OnceLock::<Weak<per_task::Pool>>::new());
        let factory = {
            let (own, attempts) = (Arc::clone(&own), Arc::clone(&attempts));
            move |spec| {
                attempts.fetch_add(1, SeqCst);
                match own.wait().upgrade().unwrap().stats().pool_size {
                    0 => Ok(spec),
                    _ => Err(io::Error::other("no more threads")),
                }
            }
        };
        let pool = per_task::Pool::builder().policy(Policy::Block { limit });
        let pool = Arc::new(pool.clock(&clock).thread_factory(factory).build().unwrap());
        own.set(Arc::downgrade(&pool)).unwrap();
        pool.execute(takes(60 * SECOND)).unwrap();
        let rig = Rig { pool, clock };
        Self { rig, attempts }
    }

    fn submitter(&self) -> JoinHandle<Result<(), Rejected>> {
        let pool = Arc::clone(&self.rig.pool);
        let submitter = self.rig.clock.spawn(move || pool.execute(|| ()).map(drop));
        self.rig.clock.settle().unwrap();
        submitter
    }
}

#[test]
fn block_waits_for_a_live_worker_when_no_thread_starts() {
    let pool = OutOfThreads::new(None);
    let submitter = pool.submitter();
    assert!(pool.attempts.load(SeqCst) <= 3);
    pool.rig.pass(60 * SECOND);
    submitter.join().unwrap().unwrap();
}

#[test]
fn a_wait_for_a_thread_ends_at_the_limit_an_interrupt_or_shutdown() {
    let pool = OutOfThreads::new(Some(SECOND));
    let [late, interrupted] = [(); 2].map(|()| pool.submitter());
    interrupted.thread().interrupt();
    let rejected = interrupted.join().unwrap().unwrap_err();
    assert!(matches!(rejected.reason(), Reason::Interrupted));

    pool.rig.pass(SECOND);
    let rejected = late.join().unwrap().unwrap_err();
    assert!(matches!(rejected.reason(), Reason::NoThread(_)));

    let shut_out = pool.submitter();
    pool.rig.shutdown();
    let rejected = shut_out.join().unwrap().unwrap_err();
    assert!(matches!(rejected.reason(), Reason::ShutDown));
}

#[test]
fn a_busy_serial_executor_takes_nothing_from_outside_once_its_pool_is_shut_down() {
    for rig in Rig::each(|options| options) {
        let serial = SerialExecutor::new(Arc::clone(&rig.pool));
        serial.execute(takes(SECOND)).unwrap();
        let accepted = serial.submit(|| 1).unwrap();
        rig.pass(Duration::ZERO);
        rig.shutdown();
        let rejected = serial.execute(|| ()).unwrap_err();
        assert!(matches!(rejected.reason(), Reason::ShutDown));
        rig.pass(SECOND);
        assert_eq!(accepted.try_get(), Some(Ok(1)));
    }
}

#[test]
fn a_stack_of_any_size_gives_a_thread_or_a_rejection() {
    for rig in Rig::each(|options| options.stack_size(usize::MAX)) {
        let rejected = rig.execute(|| ()).unwrap_err();
        assert!(matches!(rejected.reason(), Reason::NoThread(_)));
    }
    for rig in Rig::each(|options| options.stack_size(0)) {
        assert_eq!(rig.submit(|| 1).unwrap().get(), Ok(1));
    }
}
