//! poollab's four executors as subjects.

use poollab_core::{Capacity, DEFAULT_QUEUE_CAPACITY};
use poollab_ctl::{Fairness, Queue};
use poollab_stealing::deque::Fences;

use crate::Capability::{self, *};
use crate::{Counter, Elastic, Order, PoolError, Service, Setup, Subject};

/// What all four get from `poollab-core`.
const COMMON: &[Capability] = &[
    Saturation,
    Policies,
    Shutdown,
    ShutdownNow,
    RunStates,
    Results,
    Handles,
    Interrupts,
    TaskHooks,
    TerminatedHook,
    PanicHandler,
    ThreadFactory,
    Counts(Counter::PoolSize),
    Counts(Counter::Active),
    Counts(Counter::Queued),
    Counts(Counter::Completed),
    Clock,
    Capability::Service,
];

/// What the two pools that follow `ThreadPoolExecutor` add.
const THREAD_POOL_EXECUTOR: &[Capability] = &[
    Capability::Queue,
    UnboundedQueue,
    HandOff,
    Priorities,
    Growth,
    Resizing,
    Prestart,
    MortalWorkers,
    Capability::Elastic,
];

/// poollab's own executors: `ctl`, `condvar`, `per-task` and `stealing`.
pub fn subjects() -> Vec<Subject> {
    let with = |name, own: &[Capability]| [COMMON, own, &[TypesOf(name)]].concat();
    let (fair, unfair) = (Fairness::Fair, Fairness::Unfair);
    vec![
        Subject::new("ctl", &with("ctl", THREAD_POOL_EXECUTOR), move |setup| {
            ctl(&setup, Queue::Ring, unfair)
        })
        .also("array queue, fair hand-off", move |setup| ctl(&setup, Queue::Array, fair))
        .also("linked queue", move |setup| ctl(&setup, |n| Queue::Linked(n.into()), unfair)),
        Subject::new("condvar", &with("condvar", THREAD_POOL_EXECUTOR), condvar),
        Subject::new("per-task", &with("per-task", &[ThreadPerTask, MortalWorkers]), per_task),
        Subject::new("stealing", &with("stealing", &[Capability::Queue, Deques]), |setup| {
            stealing(&setup, poollab_stealing::Pool::builder())
        })
        .also("FIFO, portable fences", |setup| {
            let builder = poollab_stealing::Pool::builder().order(poollab_stealing::Order::Fifo);
            stealing(&setup, builder.fences(Fences::portable()))
        }),
    ]
}

fn ctl(
    setup: &Setup,
    fifo: fn(usize) -> Queue,
    hand_off: Fairness,
) -> Result<Elastic<poollab_ctl::Pool>, PoolError> {
    let queue = match (setup.order, setup.capacity) {
        (Order::Priority, capacity) => Queue::Priority(capacity.unwrap_or_default()),
        (Order::Fifo, None) => fifo(DEFAULT_QUEUE_CAPACITY),
        (Order::Fifo, Some(Capacity::Bounded(0))) => Queue::HandOff(hand_off),
        (Order::Fifo, Some(Capacity::Bounded(capacity))) => fifo(capacity),
        (Order::Fifo, Some(Capacity::Unbounded)) => Queue::Linked(Capacity::Unbounded),
    };
    let builder = setup.configure_sizes(poollab_ctl::Pool::builder().queue(queue));
    Ok(Elastic(setup.configure(builder).build()?))
}

fn condvar(setup: Setup) -> Result<Elastic<poollab_condvar::Pool>, PoolError> {
    let builder = poollab_condvar::Pool::builder()
        .capacity(setup.capacity.unwrap_or_default())
        .order(match setup.order {
            Order::Fifo => poollab_condvar::Order::Fifo,
            Order::Priority => poollab_condvar::Order::Priority,
        });
    Ok(Elastic(setup.configure(setup.configure_sizes(builder)).build()?))
}

fn per_task(setup: Setup) -> Result<Service<poollab_per_task::Pool>, PoolError> {
    let builder = poollab_per_task::Pool::builder().max(setup.max);
    Ok(Service(setup.configure(builder).build()?))
}

fn stealing(
    setup: &Setup,
    builder: poollab_stealing::Builder,
) -> Result<Service<poollab_stealing::Pool>, PoolError> {
    let builder = match setup.capacity.unwrap_or_default() {
        Capacity::Bounded(capacity) => builder.queue_capacity(capacity),
        Capacity::Unbounded => return Err("the outside queue is always bounded".into()),
    };
    Ok(Service(setup.configure(builder.parallelism(setup.max)).build()?))
}
