//! FUTURE-12 to -17: `invoke_all` and `invoke_any`.

use poollab_core::{Handle, InvokeAllError, InvokeAnyError};

use super::*;

pub(super) const CASES: &[Case] = &[
    case!("FUTURE-12", invoke_all_waits_and_keeps_the_order: Handles),
    case!("FUTURE-12", invoke_all_of_nothing_is_empty: Handles),
    case!("FUTURE-13", invoke_all_cancels_what_is_late: Handles, Interrupts, Clock),
    case!("FUTURE-14", an_interrupted_invoke_all_cancels: Handles, Interrupts),
    case!("FUTURE-14", a_rejected_invoke_all_cancels: Handles, Queue, Saturation),
    case!("FUTURE-14", invoke_all_reports_a_rejection: Handles, Saturation),
    case!("FUTURE-15", invoke_any_takes_the_first_success: Handles, Interrupts),
    case!("FUTURE-16", invoke_any_fails_if_all_do: Handles),
    case!("FUTURE-16", invoke_any_needs_a_task: Handles),
    case!("FUTURE-17", invoke_any_gives_up_at_its_limit: Handles, Interrupts, Clock),
];

/// One call's bodies must have one type.
type Body<T> = Box<dyn FnOnce() -> T + Send>;
type Attempt = Body<Result<u32, &'static str>>;

fn outcomes(handles: &[Handle<u32>]) -> Vec<Option<Result<u32, GetError>>> {
    handles.iter().map(Handle::try_get).collect()
}

/// Also PERTASK-06.
pub(super) fn invoke_all_waits_and_keeps_the_order(cx: &Context) -> Check {
    let (pool, gate) = (cx.pool(Setup::fixed(3))?, cx.gate());
    let bodies: [Body<u32>; 3] =
        [Box::new(gate.then(|| 1)), Box::new(|| panic_with("boom")), Box::new(|| 3)];
    let caller = Caller::start(pool.later(|pool| pool.invoke_all(bodies)));
    cx.still_waits("invoke_all", &caller)?;
    gate.open();
    let outcomes = outcomes(&caller.result()??);
    expect_match!(
        "the outcomes",
        outcomes[..],
        [Some(Ok(1)), Some(Err(GetError::Panicked(_))), Some(Ok(3))]
    )
}

fn invoke_all_of_nothing_is_empty(cx: &Context) -> Check {
    let handles = cx.pool(Setup::fixed(1))?.invoke_all(Vec::<Body<u32>>::new())?;
    expect("the number of handles", handles.len(), 0)
}

fn invoke_all_cancels_what_is_late(cx: &Context) -> Check {
    let (pool, gate) = (cx.pool(Setup::fixed(2))?, cx.gate());
    let bodies: [Body<u32>; 2] = [Box::new(gate.then(|| 1)), Box::new(|| 2)];
    let caller = Caller::start(pool.later(|pool| pool.invoke_all_timeout(bodies, SHORT)));
    cx.advance(SHORT - MOMENT)?;
    cx.still_waits("invoke_all_timeout", &caller)?;
    cx.advance(MOMENT)?;
    let outcomes = outcomes(&caller.result()??);
    expect("the outcomes", outcomes, [Some(Err(GetError::Cancelled)), Some(Ok(2))])?;
    expect("the number of tasks interrupted", gate.interrupted(), 1)
}

fn an_interrupted_invoke_all_cancels(cx: &Context) -> Check {
    let (pool, gate) = (cx.pool(Setup::fixed(2))?, cx.gate());
    let bodies = [gate.task(), gate.task()];
    let caller = Caller::start(pool.later(|pool| pool.invoke_all(bodies)));
    gate.await_arrivals(2);
    caller.interrupt();
    expect_match!("the answer", caller.result()?, Err(InvokeAllError::Interrupted))?;
    cx.at_rest("the number of tasks interrupted", || gate.interrupted(), 2)
}

fn a_rejected_invoke_all_cancels(cx: &Context) -> Check {
    let (pool, ran) = (cx.pool(Setup::fixed(1).queue(1))?, Log::new());
    let gate = cx.occupy(&pool, 1)?;
    let answer = pool.invoke_all([ran.task("queued"), ran.task("rejected")]);
    expect_match!("the answer", answer, Err(InvokeAllError::Rejected(_)))?;
    gate.open();
    cx.at_rest("the number of tasks that ran", || ran.len(), 0)
}

fn invoke_all_reports_a_rejection(cx: &Context) -> Check {
    let (pool, _) = cx.saturated(Setup::fixed(1))?;
    expect_match!("the answer", pool.invoke_all([nothing]), Err(InvokeAllError::Rejected(_)))
}

/// Also PERTASK-06.
pub(super) fn invoke_any_takes_the_first_success(cx: &Context) -> Check {
    let (pool, slow, fast) = (cx.pool(Setup::fixed(4))?, cx.gate(), cx.gate());
    let bodies: [Attempt; 4] = [
        Box::new(|| Err("down")),
        Box::new(|| panic_with("boom")),
        Box::new(slow.then(|| Ok(3))),
        Box::new(fast.then(|| Ok(4))),
    ];
    let caller = Caller::start(pool.later(|pool| pool.invoke_any(bodies)));
    slow.await_arrivals(1);
    cx.still_waits("invoke_any", &caller)?;
    fast.open();
    expect_match!("the answer", caller.result()?, Ok(4))?;
    cx.at_rest("the number of losers interrupted", || slow.interrupted(), 1)
}

fn invoke_any_fails_if_all_do(cx: &Context) -> Check {
    let (pool, gate) = (cx.pool(Setup::fixed(2))?, cx.gate());
    let bodies: [Attempt; 2] =
        [Box::new(gate.then(|| Err("last"))), Box::new(|| panic_with("first"))];
    let caller = Caller::start(pool.later(|pool| pool.invoke_any(bodies)));
    cx.still_waits("invoke_any", &caller)?;
    gate.open();
    expect_match!("the answer", caller.result()?, Err(InvokeAnyError::Failed("last")))
}

fn invoke_any_needs_a_task(cx: &Context) -> Check {
    let answer = cx.pool(Setup::fixed(1))?.invoke_any(Vec::<Attempt>::new());
    expect_match!("the answer", answer, Err(InvokeAnyError::NoTasks))
}

fn invoke_any_gives_up_at_its_limit(cx: &Context) -> Check {
    let (pool, gate) = (cx.pool(Setup::fixed(2))?, cx.gate());
    let bodies: [Attempt; 2] = [Box::new(gate.then(|| Ok(1))), Box::new(gate.then(|| Ok(2)))];
    let caller = Caller::start(pool.later(|pool| pool.invoke_any_timeout(bodies, SHORT)));
    cx.advance(SHORT - MOMENT)?;
    cx.still_waits("invoke_any_timeout", &caller)?;
    cx.advance(MOMENT)?;
    expect_match!("the answer", caller.result()?, Err(InvokeAnyError::TimedOut))?;
    expect("the number of tasks interrupted", gate.interrupted(), 2)
}
