//! No task is lost without a word: SAFE-01, -02, -04, -06, -10 and -13.

use poollab_core::{Handle, InvokeAnyError, Runnable};

use crate::cases::reject::a_hand_off_has_no_head_to_drop;
use crate::cases::state::stop_returns_the_queue_in_order;
use crate::cases::*;

pub(in crate::cases) const CASES: &[Case] = &[
    case!("SAFE-01", a_discarded_task_is_abandoned: Handles, Policies, Saturation, Shutdown),
    case!("SAFE-01", a_task_pushed_out_is_abandoned: Handles, Policies, Queue, Saturation),
    case!("SAFE-01", a_removed_task_is_abandoned: Elastic),
    case!("SAFE-01", a_drained_task_frees_its_waiter: Results, Queue, ShutdownNow),
    case!("SAFE-01", an_interrupted_close_abandons_the_queue: Service, Queue, Interrupts),
    case!("SAFE-01", a_task_skipped_by_a_hook_is_abandoned: Handles, TaskHooks),
    case!("SAFE-01", bulk_calls_see_abandoned_tasks: Handles, Policies, Saturation),
    case!("SAFE-02", a_rejection_explains_itself_and_returns_the_task: Service, Saturation),
    case!("SAFE-02", each_fate_has_a_counter: Service, Saturation),
    case!("SAFE-04", a_hand_off_has_no_head_to_drop: Policies, HandOff),
    case!("SAFE-04", a_pool_with_no_queue_has_no_head_to_drop: Policies, Saturation, ThreadPerTask),
    case!("SAFE-06", every_panic_is_counted: Service),
    case!("SAFE-06", a_panic_under_caller_runs_is_counted: Service, Policies, Saturation),
    case!("SAFE-10", equal_priorities_keep_their_order: Handles, Priorities),
    case!("SAFE-13", stop_returns_the_queue_in_order: Shutdown, ShutdownNow, Queue),
    case!("SAFE-13", stop_returns_tasks_that_a_task_submitted: Shutdown, ShutdownNow, Queue),
    case!("SAFE-13", stop_returns_tasks_behind_a_busy_worker: Shutdown, ShutdownNow, Queue),
];

#[track_caller]
fn is_abandoned(handle: &Handle<()>) -> Check {
    expect("the handle's outcome", handle.try_get(), Some(Err(GetError::Abandoned)))
}

fn a_discarded_task_is_abandoned(cx: &Context) -> Check {
    let (pool, _) = cx.saturated(Setup::fixed(1).policy(Policy::Discard))?;
    is_abandoned(&pool.submit(nothing)?)?;
    for policy in [Policy::CallerRuns, Policy::Discard, Policy::DiscardOldest] {
        let pool = cx.pool(Setup::fixed(1).policy(policy))?;
        pool.shutdown();
        is_abandoned(&pool.submit(nothing)?)?;
    }
    Ok(())
}

fn a_task_pushed_out_is_abandoned(cx: &Context) -> Check {
    let pool = cx.pool(Setup::fixed(1).queue(1).policy(Policy::DiscardOldest))?;
    cx.occupy(&pool, 1)?;
    let oldest = pool.submit(nothing)?;
    pool.execute(nothing)?;
    is_abandoned(&oldest)
}

fn a_removed_task_is_abandoned(cx: &Context) -> Check {
    let pool = cx.pool(Setup::fixed(1))?;
    cx.occupy(&pool, 1)?;
    let queued = pool.submit(nothing)?;
    drop(pool.elastic().remove(&queued));
    is_abandoned(&queued)
}

fn a_drained_task_frees_its_waiter(cx: &Context) -> Check {
    let pool = cx.pool(Setup::fixed(1))?;
    cx.occupy(&pool, 1)?;
    let waiter = Caller::start(pool.evaluate(|| 42)?);
    cx.still_waits("the waiter", &waiter)?;
    drop(pool.shutdown_now());
    expect("the value that it got", waiter.result()?, None)
}

fn an_interrupted_close_abandons_the_queue(cx: &Context) -> Check {
    let pool = cx.pool(Setup::fixed(1))?;
    cx.occupy(&pool, 1)?;
    let queued = pool.submit(nothing)?;
    Caller::start(pool.later(|pool| pool.service().close())).interrupt();
    cx.at_rest("the abandoned count", || pool.stats().abandoned, 1)?;
    is_abandoned(&queued)
}

fn a_task_skipped_by_a_hook_is_abandoned(cx: &Context) -> Check {
    let pool = cx.pool(Setup::fixed(1).before_task(|_| boom()))?;
    expect("the outcome", pool.submit(nothing)?.get(), Err(GetError::Abandoned))
}

fn bulk_calls_see_abandoned_tasks(cx: &Context) -> Check {
    let (pool, _) = cx.saturated(Setup::fixed(1).policy(Policy::Discard))?;
    pool.invoke_all([nothing, nothing])?.iter().try_for_each(is_abandoned)?;
    let answer = pool.invoke_any([|| Ok::<(), ()>(())]);
    expect_match!("invoke_any's answer", answer, Err(InvokeAnyError::NoResult(GetError::Abandoned)))
}

/// A task of the user's own type.
#[derive(Debug, PartialEq)]
struct Order(u32);

impl Runnable for Order {
    fn run(self) {}
}

fn a_rejection_explains_itself_and_returns_the_task(cx: &Context) -> Check {
    let (pool, _) = cx.saturated(Setup::fixed(2))?;
    let Err(rejected) = pool.execute(Task::new(Order(7))) else {
        return expect("the answer", "accepted", "rejected");
    };
    let message = rejected.to_string();
    for part in [Setup::NAME, "max 2", "saturated"] {
        expect(&format!("whether {message:?} says {part:?}"), message.contains(part), true)?;
    }
    expect("its limits", rejected.limits(), pool.stats().limits)?;
    expect("its task", rejected.into_task().downcast().ok(), Some(Order(7)))
}

fn each_fate_has_a_counter(cx: &Context) -> Check {
    let (pool, _) = cx.saturated(Setup::fixed(1))?;
    let submit = |times, policy, answer| {
        pool.service().set_policy(policy);
        (0..times).try_for_each(|_| submitter_is_told(&pool, nothing, answer))
    };
    submit(1, Policy::Abort, Told::Saturated)?;
    submit(2, Policy::CallerRuns, Told::RanOnCaller)?;
    submit(3, Policy::Discard, Told::Discarded)?;
    pool.shutdown();
    submit(4, Policy::Abort, Told::ShutDown)?;
    let stats = pool.stats();
    let counts =
        [stats.rejected.saturated, stats.ran_on_caller, stats.discarded, stats.rejected.shut_down];
    expect("the counts of saturated, ran on caller, discarded and shut down", counts, [1, 2, 3, 4])
}

fn a_pool_with_no_queue_has_no_head_to_drop(cx: &Context) -> Check {
    let (pool, gate) = cx.saturated(Setup::fixed(1).policy(Policy::DiscardOldest))?;
    reject::is_turned_away(cx, &pool, &gate, Told::Discarded)
}

fn every_panic_is_counted(cx: &Context) -> Check {
    let (pool, gate) = (cx.pool(Setup::fixed(3))?, cx.gate());
    pool.execute(gate.then(boom))?;
    drop(pool.submit(gate.then(boom))?); // Nobody reads this one,
    let cancelled = pool.submit(gate.then(boom))?; // and nobody can read this one.
    gate.await_arrivals(3);
    cancelled.cancel();
    gate.open();
    cx.at_rest("the panic count", || pool.stats().panics, 3)
}

fn a_panic_under_caller_runs_is_counted(cx: &Context) -> Check {
    let (pool, _) = cx.saturated(Setup::fixed(1).policy(Policy::CallerRuns))?;
    drop(pool.submit(boom)?);
    expect("the panic count", pool.stats().panics, 1)
}

fn equal_priorities_keep_their_order(cx: &Context) -> Check {
    let (pool, ran) = (cx.pool(Setup::fixed(1).by_priority())?, Log::new());
    let gate = cx.occupy(&pool, 1)?;
    for (number, priority) in (0..).zip([0, 5, 0, 5, -1, 0, 5, 0]) {
        pool.submit_with_priority(priority, ran.task(number))?;
    }
    gate.open();
    cx.at_rest("the order", || ran.entries(), [1, 3, 6, 0, 2, 5, 7, 4])
}

/// Stops a pool whose one worker is at `gate`. All three unstarted tasks must come back.
#[track_caller]
fn stop_returns_three(cx: &Context, pool: &Pool, gate: &Gate, ran: &Log<()>) -> Check {
    gate.await_arrivals(1);
    expect("the number of tasks returned", pool.shutdown_now().len(), 3)?;
    gate.open();
    cx.terminates(pool)?;
    expect("the number of them that ran", ran.len(), 0)
}

fn stop_returns_tasks_that_a_task_submitted(cx: &Context) -> Check {
    let (pool, gate, ran) = (cx.pool(Setup::fixed(1))?, cx.gate(), Log::new());
    let (nested, held) = ([(); 3].map(|()| ran.task(())), gate.clone());
    pool.execute(pool.later(move |pool| {
        nested.into_iter().for_each(|task| _ = pool.execute(task));
        held.pass();
    }))?;
    stop_returns_three(cx, &pool, &gate, &ran)
}

fn stop_returns_tasks_behind_a_busy_worker(cx: &Context) -> Check {
    let (pool, gate, ran) = (cx.pool(Setup::fixed(1))?, cx.gate(), Log::new());
    let first = cx.occupy(&pool, 1)?;
    pool.execute(gate.task())?;
    for _ in 0..3 {
        pool.execute(ran.task(()))?;
    }
    first.open(); // A worker that claims tasks in batches now holds all four.
    stop_returns_three(cx, &pool, &gate, &ran)
}
