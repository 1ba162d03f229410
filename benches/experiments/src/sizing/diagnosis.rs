//! Names what causes the rejections or the waiting, and what to change.

use poollab::DEFAULT_THREAD_LIMIT;
use serde::Serialize;

use super::advice::with_headroom;
use super::{Demand, Figures, Reject, Settings, number, round_up, seconds, time};

/// A cause of rejections or of waiting.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Finding {
    /// Which it is.
    pub cause: Cause,
    /// What happens, with the numbers.
    pub effect: String,
    /// What to change.
    pub cure: String,
}

/// Why tasks are refused or kept waiting.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Cause {
    /// The tasks need more processor time than there is.
    BeyondCores,
    /// They need more connections than the downstream has.
    BeyondConnections,
    /// They need more threads than a process can have.
    BeyondThreads,
    /// A task alone takes longer than the latency.
    TaskTooLong,
    /// The burst is more than the pool holds, or can serve in time.
    Burst,
    /// There is enough on average, but not for tasks that happen to arrive together.
    NoHeadroom,
    /// Max is no more than the workers that are busy on average.
    TooFewThreads,
    /// Core is too small, and the pool grows only when a long queue is full.
    GrowsTooLate,
    /// A full queue holds tasks for longer than the latency.
    QueueTooLong,
    /// Threads beyond the connections wait where the pool cannot see them.
    HiddenQueue,
    /// The policy holds up the submitter.
    SubmitterHeld,
    /// The policy drops tasks without an error.
    SilentLoss,
}

#[derive(Default)]
struct Findings(Vec<Finding>);

impl Findings {
    fn add(&mut self, cause: Cause, effect: impl Into<String>, cure: impl Into<String>) {
        let (effect, cure) = (effect.into(), cure.into());
        self.0.push(Finding {
            cause,
            effect,
            cure,
        });
    }

    /// Only if the model predicts a miss that no sum has explained.
    fn add_no_headroom(&mut self, predicted: Option<Figures>, cure: impl Into<String>) {
        let Some(miss) = predicted.filter(|figures| self.0.is_empty() && !figures.meets) else {
            return;
        };
        let effect = format!(
            "The pool keeps up on average, but not when tasks arrive together: the prediction is \
             {} refused and a p99 of {}.",
            miss.refused,
            time(miss.p99)
        );
        self.add(Cause::NoHeadroom, effect, cure);
    }
}

/// What stands in the way of any pool.
pub(super) fn obstacles(
    demand: &Demand,
    advised: Settings,
    predicted: Option<Figures>,
) -> Vec<Finding> {
    let mut found = Findings::default();
    let (rate, latency) = (number(demand.rate), demand.latency_for(advised.max));
    let (cores, needed) = (demand.cores, demand.cores_needed());
    if needed >= cores as f64 {
        found.add(
            Cause::BeyondCores,
            format!(
                "The rate is beyond the cores: {rate}/s needs {} of them flat out, and there are \
                 {cores}, which can do {}/s at most.",
                number(needed),
                number(demand.rate * cores as f64 / needed)
            ),
            format!(
                "More threads will not help. Use {} cores, compute less, or refuse the excess.",
                round_up(needed / demand.utilisation).max(cores + 1)
            ),
        );
    }
    let in_use = demand.rate * demand.wait.as_secs_f64();
    if let Some(connections) = demand.connections.filter(|&limit| in_use >= limit as f64) {
        found.add(
            Cause::BeyondConnections,
            format!(
                "The rate is beyond the downstream: {rate}/s keeps {} connections in use, and it \
                 has {connections}, which can do {}/s at most.",
                number(in_use),
                number(demand.rate * connections as f64 / in_use)
            ),
            format!(
                "More threads will not help. Allow {} connections, or shorten the wait.",
                with_headroom(in_use)
            ),
        );
    }
    if demand.busy() >= DEFAULT_THREAD_LIMIT as f64 {
        found.add(
            Cause::BeyondThreads,
            format!(
                "{} tasks at once are too many for OS threads.",
                number(demand.busy())
            ),
            "Use virtual threads or async tasks, or spread the load over processes.",
        );
    }
    if demand.task() > latency {
        let [task, latency] = [demand.task(), latency].map(time);
        found.add(
            Cause::TaskTooLong,
            format!("A task takes {task} with no queueing at all, and the latency is {latency}."),
            "Shorten the task, or allow longer.",
        );
    }
    if found.0.is_empty()
        && let Some(excess) = overflow(demand, advised)
    {
        let needed = time(demand.task() + demand.burst_time(advised.max));
        found.add(
            Cause::Burst,
            format!(
                "The burst takes at least {needed} to clear, so about {excess} of its tasks cannot \
                 be served within {}, and are refused.",
                time(latency)
            ),
            "Allow a longer latency, which lengthens the queue, or if the submitter can wait, use \
             the Block policy.",
        );
    }
    let cure = "Allow a longer latency, or add to the cores or the connections.";
    found.add_no_headroom(predicted, cure);
    found.0
}

/// What is wrong with `today`.
pub(super) fn faults(
    demand: &Demand,
    today: Settings,
    advised: Settings,
    predicted: Option<Figures>,
) -> Vec<Finding> {
    let mut found = Findings::default();
    let (core, max) = (today.core.max(1), today.max);
    let slack = demand
        .latency_for(advised.max)
        .saturating_sub(demand.task());
    let full_wait = |threads| {
        today
            .queue
            .map(|queue| queue as f64 / demand.top_rate(threads))
    };
    let is_late = |threads| full_wait(threads).is_none_or(|wait| wait > 1.1 * slack.as_secs_f64());
    let too_few = |threads| threads as f64 <= demand.busy() && threads < advised.core;
    let queue = advised.queue.unwrap_or_default();
    let resize = format!(
        "Raise core to {} and max to {}.",
        advised.core,
        advised.max.max(max)
    );

    if too_few(max) {
        let effect = format!(
            "{max} threads finish {}/s, and {}/s arrive. No queue is long enough for that.",
            number(demand.top_rate(max)),
            number(demand.rate)
        );
        found.add(Cause::TooFewThreads, effect, &resize);
    } else if too_few(core) && is_late(core) {
        let when = match full_wait(core) {
            Some(wait) => format!("by when a task waits {}", seconds(wait)),
            None => "and this one never is".into(),
        };
        let effect = format!(
            "The {core} core threads finish {}/s, and {}/s arrive. Others start only when the \
             queue is full, {when}.",
            number(demand.top_rate(core)),
            number(demand.rate)
        );
        found.add(
            Cause::GrowsTooLate,
            effect,
            format!("Raise core to {}.", advised.core.min(max)),
        );
    }
    if let Some(excess) = overflow(demand, today) {
        let effect = format!(
            "The pool holds max plus its queue, and the steady load takes {} of those places, so \
             about {excess} tasks of the burst find no room.",
            number(demand.busy())
        );
        let cure = format!(
            "Add {excess} places, to max or to the queue, or if the submitter can wait, use the \
             Block policy."
        );
        found.add(Cause::Burst, effect, cure);
    }
    found.add_no_headroom(predicted, format!("Use {advised}."));

    let workers = if today.queue.is_some() { max } else { core };
    if is_late(workers) {
        let effect = match full_wait(workers) {
            Some(wait) => format!(
                "Even at max, a task waits {} in a full queue.",
                seconds(wait)
            ),
            None => "The queue has no bound, so in an overload or a stall, the wait and the \
                     memory grow with no error to show for it."
                .into(),
        };
        let cure = format!("With the advised threads, bound it at {queue}.");
        found.add(Cause::QueueTooLong, effect, cure);
    }
    if let Some(useful) = demand
        .threads_for_connections()
        .filter(|&useful| workers > useful)
    {
        let effect = format!(
            "The connections can feed {useful} threads. The other {} can only wait for one, in a \
             queue that the pool cannot see.",
            workers - useful
        );
        found.add(
            Cause::HiddenQueue,
            effect,
            format!("Lower max to {useful}."),
        );
    }
    match today.queue.and(Some(today.reject)) {
        None | Some(Reject::Abort) => {}
        Some(policy @ (Reject::CallerRuns | Reject::Block)) => found.add(
            Cause::SubmitterHeld,
            format!("When the pool is full, {policy:?} holds up the submitter, and arrivals wait unseen."),
            "That suits a batch job. For requests that come whether or not you are ready, use Abort.",
        ),
        Some(policy @ (Reject::Discard | Reject::DiscardOldest)) => found.add(
            Cause::SilentLoss,
            format!("When the pool is full, {policy:?} drops tasks, and no submitter gets an error."),
            "Use Abort, unless the tasks can be lost.",
        ),
    }
    found.0
}

/// The tasks of the burst for which `pool` has no room.
fn overflow(demand: &Demand, pool: Settings) -> Option<usize> {
    let room = (pool.max.saturating_add(pool.queue?)).saturating_sub(round_up(demand.busy()));
    demand.burst.checked_sub(room).filter(|&excess| excess > 0)
}
