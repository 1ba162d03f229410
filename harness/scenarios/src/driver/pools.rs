//! Builds each of our pools from a `pool` step.

use std::sync::Arc;
use std::time::Duration;

use poollab_core::kit::Options;
use poollab_core::prelude::*;
use poollab_core::{BuildError, Capacity, Policy};

use crate::script::{MAX_STEPS, Queue, Reject, Settings};

/// Any length would do: only `expire` moves the clock.
pub(super) const KEEP_ALIVE: Duration = Duration::from_secs(60);

pub(super) enum Pool {
    Elastic(Arc<dyn ElasticPool>),
    Fixed(Arc<dyn ExecutorService>),
}

impl Pool {
    pub(super) fn service(&self) -> Arc<dyn ExecutorService> {
        match self {
            Self::Elastic(pool) => Arc::clone(pool) as _,
            Self::Fixed(pool) => Arc::clone(pool),
        }
    }
}

pub(super) fn ctl(settings: &Settings, options: Options) -> Result<Pool, BuildError> {
    use poollab_ctl::Queue as Kind;
    let queue = match settings.queue() {
        Queue::Array(capacity) => Kind::Array(capacity),
        Queue::Linked(_) | Queue::Unbounded => Kind::Linked(capacity(settings)),
        Queue::Ring(capacity) => Kind::Ring(capacity),
        Queue::Handoff => Kind::HandOff(poollab_ctl::Fairness::Unfair),
        Queue::Priority => Kind::Priority(capacity(settings)),
    };
    let builder = configured(poollab_ctl::Pool::builder(), settings, options).queue(queue);
    Ok(Pool::Elastic(Arc::new(sized(builder, settings).build()?)))
}

pub(super) fn condvar(settings: &Settings, options: Options) -> Result<Pool, BuildError> {
    let order = match settings.queue() {
        Queue::Priority => poollab_condvar::Order::Priority,
        _ => poollab_condvar::Order::Fifo,
    };
    let builder = configured(poollab_condvar::Pool::builder(), settings, options);
    let builder = builder.capacity(capacity(settings)).order(order);
    Ok(Pool::Elastic(Arc::new(sized(builder, settings).build()?)))
}

pub(super) fn per_task(settings: &Settings, options: Options) -> Result<Pool, BuildError> {
    let builder = configured(poollab_per_task::Pool::builder(), settings, options);
    Ok(Pool::Fixed(Arc::new(builder.max(settings.max).build()?)))
}

pub(super) fn stealing(settings: &Settings, options: Options) -> Result<Pool, BuildError> {
    // It has no hand-off and is never unbounded, but no script is long enough to fill this.
    let capacity = match capacity(settings) {
        Capacity::Bounded(capacity @ 1..) => capacity,
        _ => MAX_STEPS,
    };
    let builder = configured(poollab_stealing::Pool::builder(), settings, options)
        .parallelism(settings.max)
        .queue_capacity(capacity)
        .keep_alive(KEEP_ALIVE);
    Ok(Pool::Fixed(Arc::new(builder.build()?)))
}

fn capacity(settings: &Settings) -> Capacity {
    match settings.queue() {
        Queue::Array(n) | Queue::Linked(n) | Queue::Ring(n) => Capacity::Bounded(n),
        Queue::Handoff => Capacity::Bounded(0),
        Queue::Unbounded | Queue::Priority => Capacity::Unbounded,
    }
}

fn configured<B: Configure>(mut builder: B, settings: &Settings, options: Options) -> B {
    *builder.options() = options;
    builder.policy(match settings.reject {
        Reject::Abort => Policy::Abort,
        Reject::CallerRuns => Policy::CallerRuns,
        Reject::Discard => Policy::Discard,
        Reject::DiscardOldest => Policy::DiscardOldest,
    })
}

fn sized<B: ConfigureSizes>(builder: B, settings: &Settings) -> B {
    builder
        .core(settings.core())
        .max(settings.max)
        .keep_alive(KEEP_ALIVE)
        .core_timeout(settings.core_timeout)
}
