//! ADMIT-08, -13 and -14 on a `ctl` pool whose queue the case supplies, and so can reach into.

use std::sync::Arc;

use poollab_core::sync::{Deadline, WaitError};
use poollab_ctl::queue::{BlockingQueue, NotQueued, RingQueue, Ticket};
use poollab_ctl::{Pool, Queue};

use super::*;

pub(super) const CASES: &[Case] = &[
    case!("ADMIT-08", a_task_queued_after_shutdown_is_taken_back: TypesOf("ctl")),
    case!("ADMIT-13", a_filled_queue_waits_for_a_worker: TypesOf("ctl")),
    case!("ADMIT-14", removing_the_last_task_terminates_the_pool: TypesOf("ctl")),
];

fn pool_on(
    cx: &Context,
    core: usize,
    queue: impl BlockingQueue<Task> + 'static,
) -> Check<Arc<Pool>> {
    let builder = Pool::builder().core(core).clock(cx.clock());
    Ok(cx.keep(builder.queue(Queue::Custom(Arc::new(queue))).build()?))
}

fn holding(task: Task) -> Check<RingQueue<Task>> {
    let queue = RingQueue::new(1)?;
    queue.put(task)?;
    Ok(queue)
}

fn a_task_queued_after_shutdown_is_taken_back(cx: &Context) -> Check {
    let offer = cx.gate();
    let pool = pool_on(cx, 0, SlowOffer(offer.clone(), RingQueue::new(1)?))?;
    let shared = Arc::clone(&pool);
    let submitter = Caller::start(move || told(shared.execute(nothing)));
    offer.await_arrivals(1); // `execute` has seen the pool running.
    pool.shutdown();
    offer.open();
    expect("the submitter's answer", submitter.result()?, Told::ShutDown)?;
    expect(
        "the state and the queued count",
        (pool.state(), pool.stats().queued),
        (RunState::Terminated, 0),
    )
}

fn a_filled_queue_waits_for_a_worker(cx: &Context) -> Check {
    let ran = Log::new();
    let pool = pool_on(cx, 1, holding(ran.task("early").into())?)?;
    cx.at_rest("the number of tasks that ran", || ran.len(), 0)?;
    pool.prestart_core_thread();
    cx.at_rest("the tasks that ran", || ran.entries(), ["early"])
}

fn removing_the_last_task_terminates_the_pool(cx: &Context) -> Check {
    let (task, handle) = Task::with_handle(nothing);
    let pool = pool_on(cx, 1, holding(task)?)?;
    pool.shutdown();
    cx.at_rest("the state with a task and no worker", || pool.state(), RunState::Shutdown)?;
    pool.remove(&handle);
    expect("the state after remove", pool.state(), RunState::Terminated)
}

/// A queue whose `offer` waits at a gate first.
struct SlowOffer(Gate, RingQueue<Task>);

impl BlockingQueue<Task> for SlowOffer {
    fn offer(&self, task: Task) -> Result<Ticket, Task> {
        self.0.pass();
        self.1.offer(task)
    }

    fn offer_until(&self, task: Task, deadline: Deadline) -> Result<Ticket, NotQueued<Task>> {
        self.1.offer_until(task, deadline)
    }

    fn poll(&self) -> Option<Task> {
        self.1.poll()
    }

    fn poll_until(&self, deadline: Deadline) -> Result<Task, WaitError> {
        self.1.poll_until(deadline)
    }

    fn remove(&self, ticket: Ticket) -> Option<Task> {
        self.1.remove(ticket)
    }

    fn remove_if(&self, unwanted: &mut dyn FnMut(&Task) -> bool) -> Vec<Task> {
        self.1.remove_if(unwanted)
    }

    fn len(&self) -> usize {
        self.1.len()
    }

    fn capacity(&self) -> Capacity {
        self.1.capacity()
    }
}
