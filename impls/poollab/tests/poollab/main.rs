//! The library as its users meet it, on all four executors.

mod awaiting;
mod context;
mod first_program;
mod graceful;
mod joining;
mod presets;
mod saturated;
mod serial;
mod snapshot;
mod unruly;

/// Each example has a test that runs it. They are built in here so that they link only once more.
#[path = "../../examples"]
mod examples {
    mod alert_on_rejections;
    mod io_then_cpu;
    mod no_shutdown_at_exit;
    mod retry_rejected;
    mod stale_thread_local;
    mod swallowed_errors;
    mod three_callbacks;
    mod time_with_hooks;
    mod timed_get_then_cancel;
    mod unnamed_threads;
    mod waiting_on_own_pool;
}

use std::ops::Deref;
use std::sync::Arc;
use std::time::Duration;

use poollab::kit::Options;
use poollab::prelude::*;
use poollab::sync::ManualClock;
use poollab::{condvar, ctl, per_task, stealing};

const SECOND: Duration = Duration::from_secs(1);

/// A pool of two workers on a manual clock. A test that fails does not wait for it.
struct Rig {
    pool: Arc<dyn ExecutorService>,
    clock: ManualClock,
}

impl Rig {
    /// One of each executor, with whatever `configure` adds.
    fn each(configure: impl Fn(Options) -> Options) -> impl Iterator<Item = Self> {
        fn with<B: Configure>(mut builder: B, options: Options) -> B {
            *builder.options() = options;
            builder
        }
        type Build = fn(Options) -> Arc<dyn ExecutorService>;
        let builds: [Build; _] = [
            |options| Arc::new(with(ctl::Pool::builder().core(2), options).build().unwrap()),
            |options| {
                Arc::new(
                    with(condvar::Pool::builder().core(2), options)
                        .build()
                        .unwrap(),
                )
            },
            |options| {
                Arc::new(
                    with(per_task::Pool::builder().max(2), options)
                        .build()
                        .unwrap(),
                )
            },
            |options| {
                Arc::new(
                    with(stealing::Pool::builder().parallelism(2), options)
                        .build()
                        .unwrap(),
                )
            },
        ];
        builds.into_iter().map(move |build| {
            let clock = ManualClock::new();
            let pool = build(configure(Options::default().clock(&clock)));
            println!("on {}", pool.name());
            Self { pool, clock }
        })
    }

    fn has_queue(&self) -> bool {
        self.stats().limits.queue != 0.into()
    }

    /// Lets time pass, with every thread at rest before and after.
    fn pass(&self, time: Duration) {
        self.clock.settle().unwrap();
        self.clock.advance(time);
        self.clock.settle().unwrap();
    }
}

impl Deref for Rig {
    type Target = dyn ExecutorService;

    fn deref(&self) -> &Self::Target {
        &*self.pool
    }
}

impl Drop for Rig {
    fn drop(&mut self) {
        self.pool.detach();
        self.pool.shutdown_now();
    }
}

/// A task that takes `time`, unless it is interrupted.
fn takes(time: Duration) -> impl FnOnce() + Send {
    move || _ = poollab::sync::thread::sleep(time)
}
