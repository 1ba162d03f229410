//! REJECT: the rejection policies.

use super::*;

pub(super) const CASES: &[Case] = &[
    case!("REJECT-01", the_policy_runs_inside_the_call: Policies, Saturation, Shutdown),
    case!("REJECT-02", by_default_a_full_pool_gives_an_error: Saturation),
    case!("REJECT-02", by_default_a_shut_down_pool_gives_an_error: Shutdown),
    case!("REJECT-03", caller_runs_on_the_submitter: Policies, Saturation),
    case!("REJECT-03", caller_runs_is_no_task_of_the_pools: Policies, Saturation, Service, TaskHooks),
    case!("REJECT-04", caller_runs_discards_after_shutdown: Policies, Shutdown),
    case!("REJECT-05", discard_drops_the_task: Policies, Saturation, Shutdown),
    case!("REJECT-06", discard_oldest_drops_the_head: Policies, Queue, Saturation),
    case!("REJECT-07", discard_oldest_discards_after_shutdown: Policies, Shutdown),
    case!("REJECT-07", discard_oldest_spares_the_queue_after_shutdown: Policies, Shutdown, Queue, Saturation),
    case!("REJECT-08", the_head_of_a_priority_queue_is_the_most_urgent: Policies, Priorities, Saturation),
    case!("REJECT-09", a_hand_off_has_no_head_to_drop: Policies, HandOff),
    case!("REJECT-10", a_custom_policy_gets_the_task_and_the_pool: Policies, Saturation, Handles),
    case!("REJECT-10", a_custom_policys_panic_reaches_the_submitter: Policies, Saturation),
    case!("REJECT-10", a_live_pools_policy_can_be_replaced: Service, Saturation),
];

fn the_policy_runs_inside_the_call(cx: &Context) -> Check {
    let calls = Log::new();
    let log = calls.clone();
    let policy = Policy::custom(move |rejected, _| {
        log.push(thread::current());
        Err(rejected)
    });
    let (pool, _) = cx.saturated(Setup::fixed(1).policy(policy))?;
    submitter_is_told(&pool, nothing, Told::Saturated)?;
    expect("the policy's threads", calls.entries(), [thread::current()])?;
    pool.shutdown();
    submitter_is_told(&pool, nothing, Told::ShutDown)?;
    expect("the policy's threads", calls.entries(), [thread::current(), thread::current()])
}

/// Checks the answer to one more task, and that the task does not run even when there is room.
#[track_caller]
pub(super) fn is_turned_away(cx: &Context, pool: &Pool, gate: &Gate, answer: Told) -> Check {
    let ran = Log::new();
    submitter_is_told(pool, ran.task("extra"), answer)?;
    gate.open();
    cx.at_rest("the number of times that it ran", || ran.len(), 0)
}

/// A pool that has room, but is shut down.
fn shut_down(cx: &Context, setup: Setup) -> Check<(Pool, Gate)> {
    let pool = cx.pool(setup)?;
    let gate = cx.occupy(&pool, 1)?;
    pool.shutdown();
    Ok((pool, gate))
}

fn by_default_a_full_pool_gives_an_error(cx: &Context) -> Check {
    let (pool, gate) = cx.saturated(Setup::fixed(1))?;
    is_turned_away(cx, &pool, &gate, Told::Saturated)
}

fn by_default_a_shut_down_pool_gives_an_error(cx: &Context) -> Check {
    let (pool, gate) = shut_down(cx, Setup::fixed(2))?;
    is_turned_away(cx, &pool, &gate, Told::ShutDown)
}

fn caller_runs_on_the_submitter(cx: &Context) -> Check {
    let (pool, _) = cx.saturated(Setup::fixed(1).policy(Policy::CallerRuns))?;
    let ran_on = Log::new();
    submitter_is_told(&pool, ran_on.record(thread::current), Told::RanOnCaller)?;
    expect("the task's thread", ran_on.entries(), [thread::current()])
}

fn caller_runs_is_no_task_of_the_pools(cx: &Context) -> Check {
    let hooks = Log::new();
    let (before, after) = (hooks.clone(), hooks.clone());
    let setup = Setup::fixed(1)
        .policy(Policy::CallerRuns)
        .before_task(move |_| before.push("before"))
        .after_task(move |_, _| after.push("after"));
    let (pool, _) = cx.saturated(setup)?;
    let (calls, tasks) = (hooks.entries(), pool.stats().task_count());
    submitter_is_told(&pool, nothing, Told::RanOnCaller)?;
    expect("the hooks' calls", hooks.entries(), calls)?;
    expect("the task count", pool.stats().task_count(), tasks)
}

fn caller_runs_discards_after_shutdown(cx: &Context) -> Check {
    let (pool, gate) = shut_down(cx, Setup::fixed(2).policy(Policy::CallerRuns))?;
    is_turned_away(cx, &pool, &gate, Told::Discarded)
}

fn discard_drops_the_task(cx: &Context) -> Check {
    let (pool, gate) = cx.saturated(Setup::fixed(1).policy(Policy::Discard))?;
    is_turned_away(cx, &pool, &gate, Told::Discarded)?;
    pool.shutdown();
    is_turned_away(cx, &pool, &gate, Told::Discarded)
}

fn discard_oldest_drops_the_head(cx: &Context) -> Check {
    let pool = cx.pool(Setup::fixed(1).queue(2).policy(Policy::DiscardOldest))?;
    let (gate, ran) = (cx.occupy(&pool, 1)?, Log::new());
    for name in ["a", "b", "c", "d", "e"] {
        submitter_is_told(&pool, ran.task(name), Told::Accepted)?;
    }
    gate.open();
    cx.at_rest("the tasks that ran", || ran.entries(), ["d", "e"])
}

fn discard_oldest_discards_after_shutdown(cx: &Context) -> Check {
    let (pool, gate) = shut_down(cx, Setup::fixed(2).policy(Policy::DiscardOldest))?;
    is_turned_away(cx, &pool, &gate, Told::Discarded)
}

fn discard_oldest_spares_the_queue_after_shutdown(cx: &Context) -> Check {
    let (pool, gate) = cx.saturated(Setup::fixed(1).policy(Policy::DiscardOldest))?;
    pool.shutdown();
    is_turned_away(cx, &pool, &gate, Told::Discarded)?;
    expect("the number of accepted tasks that ran", gate.arrivals(), 2)
}

fn the_head_of_a_priority_queue_is_the_most_urgent(cx: &Context) -> Check {
    let pool = cx.pool(Setup::fixed(1).queue(2).by_priority().policy(Policy::DiscardOldest))?;
    let (gate, ran) = (cx.occupy(&pool, 1)?, Log::new());
    for priority in [1, 9, 5] {
        pool.execute(Task::from(ran.task(priority)).with_priority(priority))?;
    }
    gate.open();
    cx.at_rest("the priorities that ran", || ran.entries(), [5, 1])
}

/// Also SAFE-04.
pub(super) fn a_hand_off_has_no_head_to_drop(cx: &Context) -> Check {
    let pool = cx.pool(Setup::fixed(1).hand_off().policy(Policy::DiscardOldest))?;
    let gate = cx.occupy(&pool, 1)?;
    is_turned_away(cx, &pool, &gate, Told::Discarded)
}

fn a_custom_policy_gets_the_task_and_the_pool(cx: &Context) -> Check {
    let seen = Log::new();
    let log = seen.clone();
    let run_it_here = Policy::custom(move |rejected, pool| {
        log.push((pool.name().to_owned(), pool.stats().active));
        rejected.into_task().run();
        Ok(Admission::RanOnCaller)
    });
    let (pool, _) = cx.saturated(Setup::fixed(1).policy(run_it_here))?;
    expect("the task's outcome", pool.submit(|| 42)?.try_get(), Some(Ok(42)))?;
    expect("the pool's name and active count", seen.entries(), [(Setup::NAME.to_owned(), 1)])
}

fn a_custom_policys_panic_reaches_the_submitter(cx: &Context) -> Check {
    let policy = Policy::custom(|_, _| panic_with("no room"));
    let (pool, gate) = cx.saturated(Setup::fixed(1).policy(policy))?;
    let panic = panic_of(|| pool.execute(nothing));
    expect("the panic from execute", panic.as_deref(), Some("no room"))?;
    gate.open();
    cx.settle()?;
    submitter_is_told(&pool, nothing, Told::Accepted)
}

fn a_live_pools_policy_can_be_replaced(cx: &Context) -> Check {
    let (pool, _) = cx.saturated(Setup::fixed(1))?;
    submitter_is_told(&pool, nothing, Told::Saturated)?;
    pool.service().set_policy(Policy::Discard);
    submitter_is_told(&pool, nothing, Told::Discarded)
}
