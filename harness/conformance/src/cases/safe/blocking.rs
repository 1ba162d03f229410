//! SAFE-08 and -09: submitters that wait for room, and user code that waits inside the pool.

use crate::cases::*;

pub(in crate::cases) const CASES: &[Case] = &[
    case!("SAFE-08", blocked_submitters_get_in_when_there_is_room: Policies, Saturation),
    case!("SAFE-08", shutdown_ends_the_wait: Policies, Saturation, Shutdown),
    case!("SAFE-08", stop_ends_the_wait: Policies, Saturation, ShutdownNow),
    case!("SAFE-08", an_interrupt_ends_the_wait: Policies, Saturation, Interrupts),
    case!("SAFE-08", the_limit_ends_the_wait: Policies, Saturation, Clock),
    case!("SAFE-08", a_hand_off_waits_for_a_worker: Policies, HandOff),
    case!("SAFE-08", removing_a_task_makes_room: Policies, Saturation, Elastic),
    case!("SAFE-08", raising_max_makes_room: Policies, Saturation, Resizing),
    case!("SAFE-09", a_caller_run_task_can_wait_for_a_queued_one: Policies, Saturation, Queue, Handles),
    case!("SAFE-09", a_waiting_policy_holds_nobody_up: Policies, Saturation, Service),
    case!("SAFE-09", a_waiting_hook_holds_nobody_up: TaskHooks, Service),
    case!("SAFE-09", a_discarded_tasks_destructor_holds_nobody_up: Policies, Saturation, Service),
    case!("SAFE-09", an_evicted_tasks_destructor_holds_nobody_up: Policies, Saturation, Queue, Service),
    case!("SAFE-09", a_cancelled_tasks_destructor_holds_nobody_up: Elastic),
    case!("SAFE-09", an_unread_values_destructor_holds_nobody_up: Service),
];

/// Starts a submitter, and checks that it waits.
#[track_caller]
fn blocked_submitter(cx: &Context, pool: &Pool, ran: &Log<()>) -> Check<Caller<Told>> {
    let task = ran.task(());
    let submitter = Caller::start(pool.later(|pool| told(pool.execute(task))));
    cx.still_waits("execute", &submitter)?;
    Ok(submitter)
}

/// Checks the submitter's answer, and that its task runs only if that was `Accepted`.
#[track_caller]
fn wait_ends(
    cx: &Context,
    submitter: Caller<Told>,
    answer: Told,
    gate: &Gate,
    ran: &Log<()>,
) -> Check {
    expect("the submitter's answer", submitter.result()?, answer)?;
    gate.open();
    cx.at_rest(
        "the number of its tasks that ran",
        || ran.len(),
        usize::from(answer == Told::Accepted),
    )
}

/// Blocks a submitter on a full pool, and checks what `event` makes of it.
fn when_blocked(cx: &Context, answer: Told, event: fn(&Pool, &Caller<Told>)) -> Check {
    let ((pool, gate), ran) = (cx.saturated(Setup::fixed(1).policy(Policy::BLOCK))?, Log::new());
    let submitter = blocked_submitter(cx, &pool, &ran)?;
    event(&pool, &submitter);
    wait_ends(cx, submitter, answer, &gate, &ran)
}

fn blocked_submitters_get_in_when_there_is_room(cx: &Context) -> Check {
    let ((pool, gate), ran) = (cx.saturated(Setup::fixed(1).policy(Policy::BLOCK))?, Log::new());
    let submitters =
        (0..3).map(|_| blocked_submitter(cx, &pool, &ran)).collect::<Check<Vec<_>>>()?;
    gate.open();
    for submitter in submitters {
        expect("a submitter's answer", submitter.result()?, Told::Accepted)?;
    }
    cx.at_rest("the number of their tasks that ran", || ran.len(), 3)
}

fn shutdown_ends_the_wait(cx: &Context) -> Check {
    when_blocked(cx, Told::ShutDown, |pool, _| pool.shutdown())
}

fn stop_ends_the_wait(cx: &Context) -> Check {
    when_blocked(cx, Told::ShutDown, |pool, _| _ = pool.shutdown_now())
}

fn an_interrupt_ends_the_wait(cx: &Context) -> Check {
    when_blocked(cx, Told::Interrupted, |_, submitter| submitter.interrupt())
}

fn removing_a_task_makes_room(cx: &Context) -> Check {
    when_blocked(cx, Told::Accepted, |pool, _| _ = pool.elastic().remove_where(&mut |_| true))
}

fn raising_max_makes_room(cx: &Context) -> Check {
    when_blocked(cx, Told::Accepted, |pool, _| _ = pool.resize(Resize::Max(2)))
}

fn the_limit_ends_the_wait(cx: &Context) -> Check {
    let policy = Policy::Block { limit: Some(SHORT) };
    let ((pool, gate), ran) = (cx.saturated(Setup::fixed(1).policy(policy))?, Log::new());
    let submitter = blocked_submitter(cx, &pool, &ran)?;
    cx.advance(SHORT - MOMENT)?;
    cx.still_waits("execute", &submitter)?;
    cx.advance(MOMENT)?;
    wait_ends(cx, submitter, Told::Saturated, &gate, &ran)
}

fn a_hand_off_waits_for_a_worker(cx: &Context) -> Check {
    let (pool, ran) = (cx.pool(Setup::fixed(1).hand_off().policy(Policy::BLOCK))?, Log::new());
    let gate = cx.occupy(&pool, 1)?;
    let submitter = blocked_submitter(cx, &pool, &ran)?;
    gate.open();
    wait_ends(cx, submitter, Told::Accepted, &gate, &ran)
}

fn a_caller_run_task_can_wait_for_a_queued_one(cx: &Context) -> Check {
    let pool = cx.pool(Setup::fixed(1).queue(1).policy(Policy::CallerRuns))?;
    let gate = cx.occupy(&pool, 1)?;
    let queued = pool.submit(|| 42)?;
    let on_caller = pool.submit(move || {
        gate.open();
        queued.get()
    })?;
    expect("the outcome", on_caller.try_get(), Some(Ok(Ok(42))))
}

/// Once some user code is held at `held`, the pool must still run a task, answer and stop.
#[track_caller]
fn holds_nobody_up(cx: &Context, pool: &Pool, held: &Gate) -> Check {
    held.await_arrivals(1);
    cx.settle()?;
    expect("another task's outcome", pool.submit(|| 42)?.get(), Ok(42))?;
    pool.shutdown_now();
    expect("whether the pool is shut down", pool.stats().state.is_shutdown(), true)
}

/// Has the policy of a full pool deal with `task`, and then frees the workers.
fn refused_task_holds_nobody_up(cx: &Context, policy: Policy, task: Task, held: &Gate) -> Check {
    let (pool, workers) = cx.saturated(Setup::fixed(1).policy(policy))?;
    Caller::start(pool.later(|pool| _ = pool.execute(task)));
    held.await_arrivals(1);
    workers.open();
    holds_nobody_up(cx, &pool, held)
}

fn a_waiting_policy_holds_nobody_up(cx: &Context) -> Check {
    let held = cx.gate();
    let gate = held.clone();
    let policy = Policy::custom(move |rejected, _| {
        gate.pass();
        Err(rejected)
    });
    refused_task_holds_nobody_up(cx, policy, nothing.into(), &held)
}

fn a_discarded_tasks_destructor_holds_nobody_up(cx: &Context) -> Check {
    let held = cx.gate();
    refused_task_holds_nobody_up(cx, Policy::Discard, OnDrop::new(held.task()).task().into(), &held)
}

fn a_waiting_hook_holds_nobody_up(cx: &Context) -> Check {
    let held = cx.gate();
    let (before, after) = (held.clone(), held.clone());
    let setup = Setup::fixed(3)
        .before_task(move |label| label.filter(|&l| l == "before").map_or((), |_| before.pass()))
        .after_task(move |label, _| label.filter(|&l| l == "after").map_or((), |_| after.pass()));
    let pool = cx.pool(setup)?;
    for hook in ["before", "after"] {
        pool.execute(Task::from(nothing).with_label(hook))?;
    }
    held.await_arrivals(2);
    holds_nobody_up(cx, &pool, &held)
}

fn an_evicted_tasks_destructor_holds_nobody_up(cx: &Context) -> Check {
    let pool = cx.pool(Setup::fixed(1).queue(1).policy(Policy::DiscardOldest))?;
    let (worker, held) = (cx.occupy(&pool, 1)?, cx.gate());
    pool.execute(OnDrop::new(held.task()).task())?;
    Caller::start(pool.later(|pool| _ = pool.execute(nothing)));
    held.await_arrivals(1);
    worker.open();
    holds_nobody_up(cx, &pool, &held)
}

fn a_cancelled_tasks_destructor_holds_nobody_up(cx: &Context) -> Check {
    let pool = cx.pool(Setup::fixed(1))?;
    let (worker, held) = (cx.occupy(&pool, 1)?, cx.gate());
    let handle = pool.submit(OnDrop::new(held.task()).task())?;
    Caller::start(pool.later(move |pool| {
        handle.cancel();
        pool.elastic().purge();
    }));
    held.await_arrivals(1);
    worker.open();
    holds_nobody_up(cx, &pool, &held)
}

fn an_unread_values_destructor_holds_nobody_up(cx: &Context) -> Check {
    let (pool, held) = (cx.pool(Setup::fixed(2))?, cx.gate());
    let value = OnDrop::new(held.task());
    let (task, handle) = Task::with_handle(|| value);
    drop(handle);
    pool.execute(task)?;
    holds_nobody_up(cx, &pool, &held)
}
