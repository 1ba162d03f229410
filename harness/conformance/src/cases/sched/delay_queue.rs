//! The delay queue on its own.

use poollab_core::sync::{Deadline, WaitError};
use poollab_ctl::queue::{BlockingQueue, DelayQueue};

use super::*;

pub(crate) const CASES: &[Case] = &[
    case!("QUEUE-10", only_what_is_due_comes_out: TypesOf("ctl")),
    case!("QUEUE-11", an_earlier_element_is_served_on_time: TypesOf("ctl")),
    case!("QUEUE-11", a_consumer_that_leaves_passes_the_watch_on: TypesOf("ctl")),
];

/// Each element is the second at which it is due.
fn queue_of(cx: &Context, elements: &[u32]) -> Check<Arc<DelayQueue<u32>>> {
    let queue = cx.keep(DelayQueue::unbounded(|&due| Instant::default() + SECOND * due));
    for &element in elements {
        queue.put(element)?;
    }
    Ok(queue)
}

/// A thread that waits for an element, and says which it got and when.
fn consumer(
    cx: &Context,
    queue: &Arc<DelayQueue<u32>>,
    deadline: Deadline,
) -> Check<Caller<Result<(u32, u64), WaitError>>> {
    let queue = Arc::clone(queue);
    let consumer = Caller::start(move || Ok((queue.poll_until(deadline)?, seconds_now())));
    cx.still_waits("the consumer", &consumer)?;
    Ok(consumer)
}

fn only_what_is_due_comes_out(cx: &Context) -> Check {
    let queue = queue_of(cx, &[3, 9, 1, 2])?;
    expect(
        "poll, drain and the length",
        (queue.poll(), queue.drain(), queue.len()),
        (None, vec![], 4),
    )?;
    expect("the head's due time", queue.next_due(), Some(Instant::now() + SECOND))?;
    cx.advance(3 * SECOND)?;
    expect("those later", (queue.poll(), queue.drain(), queue.len()), (Some(1), vec![2, 3], 1))
}

fn an_earlier_element_is_served_on_time(cx: &Context) -> Check {
    let queue = queue_of(cx, &[9])?;
    let waiting = consumer(cx, &queue, Deadline::Never)?;
    queue.put(2)?;
    pass_seconds(cx, 3)?;
    expect("the element and its time", waiting.result()?, Ok((2, 2)))
}

fn a_consumer_that_leaves_passes_the_watch_on(cx: &Context) -> Check {
    let queue = queue_of(cx, &[3])?;
    let interrupted = consumer(cx, &queue, Deadline::Never)?;
    let impatient = consumer(cx, &queue, Deadline::after(SECOND))?;
    let patient = consumer(cx, &queue, Deadline::Never)?;
    interrupted.interrupt();
    pass_seconds(cx, 4)?;
    let outcomes = [interrupted.result()?, impatient.result()?, patient.result()?];
    expect(
        "the outcomes",
        outcomes,
        [Err(WaitError::Interrupted), Err(WaitError::TimedOut), Ok((3, 3))],
    )
}
