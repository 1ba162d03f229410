//! CF: stages, and the SAFE clauses that bear on them.
//!
//! A stage can be completed or chained from any executor's tasks, so each case runs on every pool.

use poollab_completable::{Failure, Fallible, GetStageError, Stage, StageState, Timer};
use poollab_completable::{all_of, any_of, run_async, run_async_on, supply_async_on};
use poollab_core::sync::WaitError;

use super::*;

pub(super) const CASES: &[Case] = &[
    case!("CF-01", the_first_completion_wins: Service),
    case!("CF-02", async_calls_use_the_given_executor: Service, TaskHooks),
    case!("CF-02", async_calls_default_to_the_common_pool: TypesOf("stealing")).in_real_time(),
    case!("CF-03", a_plain_callback_runs_where_it_can_first: Service),
    case!("CF-04", every_callback_on_a_shared_stage_runs_once: Service),
    case!("CF-04", a_long_chain_completes_on_a_worker: Service),
    case!("CF-05", a_failure_skips_the_callbacks_after_it: Service),
    case!("CF-06", compose_takes_the_inner_outcome: Service),
    case!("CF-07", combining_waits_for_every_input: Service),
    case!("CF-07", all_of_gives_the_values_in_order: Service),
    case!("CF-08", any_of_takes_the_first_outcome: Service),
    case!("CF-09", handlers_supply_a_new_outcome: Service),
    case!("CF-10", when_complete_passes_the_outcome_on: Service),
    case!("CF-11", a_handler_sees_the_original_error: Service),
    case!("CF-12", a_waiter_sees_the_original_error: Service),
    case!("CF-12", get_can_give_up_and_join_cannot: Service, Clock),
    case!("CF-13", cancelling_does_not_interrupt_the_body: Service),
    case!("CF-13", cancelling_skips_a_queued_body: Service, Queue),
    case!("CF-14", cancellation_flows_only_downstream: Service),
    case!("CF-15", a_time_limit_fails_the_stage: Service, Clock),
    case!("CF-16", a_rejection_is_reported: Service),
    case!("SAFE-01", a_discarded_task_abandons_its_stages: Service, Policies),
    case!("SAFE-01", a_drained_task_abandons_its_stages: Service, Queue),
    case!("SAFE-01", a_dropped_completer_abandons_its_stages: Service),
    case!("SAFE-06", a_stages_panic_is_counted_unread: Service),
    case!("SAFE-12", a_time_limit_leaves_no_timer_behind: Service, Clock),
    case!("SAFE-12", a_blocked_callback_holds_up_no_time_limit: Service, Clock),
];

#[derive(Debug, PartialEq, thiserror::Error)]
#[error("out of stock")]
struct OutOfStock;

fn fails<T>() -> Fallible<T> {
    Err(OutOfStock.into())
}

fn out_of_stock() -> Failure {
    Failure::Error(std::sync::Arc::new(OutOfStock))
}

fn panicked() -> Failure {
    Failure::Panicked(Panic::catch(boom).expect_err("it panics"))
}

/// A stage whose body waits on `pool` at a new gate, and then gives `outcome`.
fn held(cx: &Context, pool: &Pool, outcome: Fallible<u32>) -> Check<(Stage<u32>, Gate)> {
    let gate = cx.gate();
    let stage = supply_async_on(pool, gate.then(|| outcome))?;
    cx.at_rest("the number of bodies started", || gate.arrivals(), 1)?;
    Ok((stage, gate))
}

#[track_caller]
fn is_pending<T: Send + 'static>(cx: &Context, stage: &Stage<T>) -> Check {
    cx.at_rest("the stage's state", || stage.state(), StageState::Pending)
}

#[track_caller]
fn gives<T>(stage: Stage<T>, expected: Result<T, Failure>) -> Check
where
    T: PartialEq + std::fmt::Debug + Send + 'static,
{
    expect("the stage's outcome", stage.join(), expected)
}

fn the_first_completion_wins(cx: &Context) -> Check {
    let pool = cx.pool(Setup::fixed(2))?;
    for _ in 0..ROUNDS {
        let (completer, stage) = Stage::pending();
        let race = |value| {
            let completer = completer.clone();
            pool.submit(move || completer.complete(value))
        };
        let (one, two) = (race(1)?, race(2)?);
        let won = (one.get()?, two.get()?);
        expect("the number of winners", u8::from(won.0) + u8::from(won.1), 1)?;
        let late = [completer.complete(3), completer.fail(OutOfStock), stage.cancel()];
        expect("the answers to late completions", late, [false; 3])?;
        gives(stage, Ok(if won.0 { 1 } else { 2 }))?;
        cx.settle()?;
    }
    Ok(())
}

fn async_calls_use_the_given_executor(cx: &Context) -> Check {
    let (workers, callers) = (Log::new(), Log::new());
    let log = workers.clone();
    let pool = cx.pool(Setup::fixed(6).before_task(move |_| log.push(thread::current())))?;
    let note = || {
        let record = callers.record(thread::current);
        || {
            record();
            Ok(())
        }
    };
    let (apply, accept, handle) = (note(), note(), note());
    let stage = run_async_on(&pool, note())?
        .then_apply_async_on(pool.clone(), |()| apply())
        .then_accept_async_on(pool.clone(), |()| accept())
        .then_run_async_on(pool.clone(), note())
        .handle_async_on(pool.clone(), |_| handle());
    gives(stage, Ok(()))?;
    expect("the number of tasks", workers.len(), 5)?;
    expect("the callbacks' threads", callers.entries(), workers.entries())
}

fn async_calls_default_to_the_common_pool(_: &Context) -> Check {
    fn is_on_it() -> Fallible<()> {
        match std::thread::current().name() {
            Some(name) if name.starts_with(poollab_stealing::common().name()) => Ok(()),
            other => Err(format!("it ran on {other:?}").into()),
        }
    }
    let done = || Stage::completed(());
    gives(run_async(is_on_it)?, Ok(()))?;
    gives(done().then_apply_async(|()| is_on_it()), Ok(()))?;
    gives(done().then_accept_async(|()| is_on_it()), Ok(()))?;
    gives(done().then_run_async(is_on_it), Ok(()))?;
    gives(done().handle_async(|_| is_on_it()), Ok(()))
}

fn a_plain_callback_runs_where_it_can_first(cx: &Context) -> Check {
    let pool = cx.pool(Setup::fixed(1))?;
    let (completer, stage) = Stage::pending();
    let before = stage.then_apply(|()| Ok(thread::current()));
    let worker = pool.submit(move || (completer.complete(()), thread::current()))?.get()?.1;
    let after = before.then_apply(|earlier| Ok([earlier, thread::current()]));
    expect("the callbacks' threads", after.try_get(), Some(Ok([worker, thread::current()])))
}

fn every_callback_on_a_shared_stage_runs_once(cx: &Context) -> Check {
    let (stage, gate) = held(cx, &cx.pool(Setup::fixed(1))?, Ok(10))?;
    let (shared, seen) = (stage.shared(), Log::new());
    let add = |offset| {
        let seen = seen.clone();
        shared.branch().when_complete(move |value| seen.push(value.ok().map(|n| n + offset)));
    };
    add(1);
    add(2);
    gate.open();
    add(3);
    cx.at_rest("what the callbacks saw", || seen.sorted(), [11, 12, 13].map(Some))
}

fn a_long_chain_completes_on_a_worker(cx: &Context) -> Check {
    let length = if MODEL_CHECKED { 2 } else { 50_000 };
    let (first, gate) = held(cx, &cx.pool(Setup::fixed(1))?, Ok(0))?;
    let last = (0..length).fold(first, |stage, _| {
        stage.then_apply(|n| Ok(n + 1)).then_compose(|n| Ok(Stage::completed(n + 1)))
    });
    gate.open();
    gives(last, Ok(2 * length))
}

fn a_failure_skips_the_callbacks_after_it(cx: &Context) -> Check {
    let pool = cx.pool(Setup::fixed(4))?;
    let ran = Log::new();
    let rest = |stage: Stage<u32>| {
        let [apply, accept, run, on_pool] = ["apply", "accept", "run", "async"].map(|name| {
            let note = ran.task(name);
            || {
                note();
                Ok(())
            }
        });
        let stage = stage.then_apply(|_| apply()).then_accept(|()| accept()).then_run(run);
        stage.then_run_async_on(pool.clone(), on_pool)
    };
    gives(rest(supply_async_on(&pool, fails)?), Err(out_of_stock()))?;
    gives(rest(Stage::completed(1).then_apply(|_| fails())), Err(out_of_stock()))?;
    gives(rest(Stage::completed(1).then_apply(|_| panic_with("boom"))), Err(panicked()))?;
    expect("the number of callbacks run after failures", ran.len(), 0)?;
    gives(rest(Stage::completed(1)), Ok(()))?;
    expect("the callbacks run after a value", ran.entries(), ["apply", "accept", "run", "async"])
}

fn compose_takes_the_inner_outcome(cx: &Context) -> Check {
    let pool = cx.pool(Setup::fixed(2))?;
    for (inner, expected) in [(Ok(7), Ok(7)), (fails(), Err(out_of_stock()))] {
        let (inner, gate) = held(cx, &pool, inner)?;
        let composed = Stage::completed(()).then_compose(|()| Ok(inner));
        is_pending(cx, &composed)?;
        gate.open();
        gives(composed, expected)?;
    }
    let panics = |()| -> Fallible<Stage<u32>> { panic_with("boom") };
    gives(Stage::completed(()).then_compose(panics), Err(panicked()))?;
    gives(Stage::failed(OutOfStock).then_compose(panics), Err(out_of_stock()))
}

fn combining_waits_for_every_input(cx: &Context) -> Check {
    let (slow, gate) = held(cx, &cx.pool(Setup::fixed(1))?, Ok(2))?;
    let slow = slow.shared();
    let subtract = |first: Stage<u32>| first.then_combine(slow.branch(), |a, b| Ok(a - b));
    let (sum, no_sum) = (subtract(Stage::completed(5)), subtract(Stage::failed(OutOfStock)));
    let all = all_of([Stage::failed(OutOfStock), slow.branch()]);
    is_pending(cx, &no_sum)?;
    is_pending(cx, &all)?;
    gate.open();
    gives(sum, Ok(3))?;
    gives(no_sum, Err(out_of_stock()))?;
    gives(all, Err(out_of_stock()))
}

fn all_of_gives_the_values_in_order(cx: &Context) -> Check {
    let pool = cx.pool(Setup::fixed(2))?;
    let (slow, gate) = held(cx, &pool, Ok(1))?;
    let all = all_of([slow, supply_async_on(&pool, || Ok(2))?, Stage::completed(3)]);
    is_pending(cx, &all)?;
    gate.open();
    gives(all, Ok(vec![1, 2, 3]))?;
    expect("`all_of` nothing", all_of::<u32>([]).try_get(), Some(Ok(vec![])))
}

fn any_of_takes_the_first_outcome(cx: &Context) -> Check {
    let pool = cx.pool(Setup::fixed(3))?;
    let (slow, gate) = held(cx, &pool, Ok(1))?;
    let slow = slow.shared();
    for (quick, expected) in [(Ok(2), Ok(2)), (fails(), Err(out_of_stock()))] {
        gives(any_of([slow.branch(), supply_async_on(&pool, || quick)?]), expected)?;
    }
    gate.open();
    expect("the loser's outcome", slow.join(), Ok(1))?;
    expect("`any_of` nothing", any_of::<u32>([]).try_get(), Some(Err(Failure::Abandoned)))
}

fn handlers_supply_a_new_outcome(cx: &Context) -> Check {
    let pool = cx.pool(Setup::fixed(4))?;
    let (good, bad) = (|| supply_async_on(&pool, || Ok(1)), || supply_async_on(&pool, fails));
    gives(good()?.exceptionally(|_| Ok(9)), Ok(1))?;
    gives(bad()?.exceptionally(|_| Ok(9)), Ok(9))?;
    gives(good()?.handle(|outcome| Ok(outcome.ok())), Ok(Some(1)))?;
    gives(bad()?.handle(|outcome| Ok(outcome.ok())), Ok(None))?;
    gives(Stage::completed(1).handle(|_| fails::<u32>()), Err(out_of_stock()))
}

fn when_complete_passes_the_outcome_on(cx: &Context) -> Check {
    let pool = cx.pool(Setup::fixed(2))?;
    for (body, outcome) in [(Ok(1), Ok(1)), (fails(), Err(out_of_stock()))] {
        let seen = Log::new();
        let log = seen.clone();
        let watched = supply_async_on(&pool, || body)?
            .when_complete(move |outcome| log.push(outcome.copied().map_err(Failure::clone)));
        gives(watched, outcome.clone())?;
        expect("what the action saw", seen.entries(), [outcome])?;
    }
    gives(Stage::completed(1).when_complete(|_| boom()), Err(panicked()))?;
    gives(Stage::<u32>::failed(OutOfStock).when_complete(|_| boom()), Err(out_of_stock()))
}

/// Stages that failed by hand, in a body, upstream, and in a handler that passed the failure on.
fn failed_in_every_way(pool: &Pool) -> Check<[Stage<u32>; 4]> {
    let by_hand = || Stage::failed(OutOfStock);
    let passed_on = by_hand().handle(|outcome| Ok(outcome?));
    Ok([by_hand(), supply_async_on(pool, fails)?, by_hand().then_apply(Ok), passed_on])
}

fn a_handler_sees_the_original_error(cx: &Context) -> Check {
    for stage in failed_in_every_way(&cx.pool(Setup::fixed(1))?)? {
        let is_original = |failure: Failure| failure.downcast_ref() == Some(&OutOfStock);
        gives(stage.handle(move |outcome| Ok(outcome.is_err_and(is_original))), Ok(true))?;
    }
    Ok(())
}

fn a_waiter_sees_the_original_error(cx: &Context) -> Check {
    for stage in failed_in_every_way(&cx.pool(Setup::fixed(1))?)? {
        expect_match!("the answer to `get`", stage.get(),
            Err(GetStageError::Failed(failure)) if failure.downcast_ref() == Some(&OutOfStock))?;
        expect_match!("the answer to `join`", stage.join(),
            Err(failure) if failure.downcast_ref() == Some(&OutOfStock))?;
    }
    Ok(())
}

fn get_can_give_up_and_join_cannot(cx: &Context) -> Check {
    let (stage, gate) = held(cx, &cx.pool(Setup::fixed(1))?, Ok(1))?;
    let caller = Caller::start(|| {
        let gave_up = [stage.get_timeout(SHORT), stage.get()];
        (gave_up, stage.join(), thread::is_interrupted())
    });
    cx.advance(SHORT)?;
    for call in ["`get`", "`join`"] {
        cx.still_waits(call, &caller)?;
        caller.interrupt();
    }
    cx.still_waits("an interrupted `join`", &caller)?;
    gate.open();
    let gave_up = [WaitError::TimedOut, WaitError::Interrupted].map(|why| Err(why.into()));
    expect("the answers, and the flag", caller.result()?, (gave_up, Ok(1), true))
}

fn cancelling_does_not_interrupt_the_body(cx: &Context) -> Check {
    let (stage, gate) = held(cx, &cx.pool(Setup::fixed(1))?, Ok(1))?;
    expect("the answers to `cancel`", [stage.cancel(), stage.cancel()], [true, false])?;
    cx.at_rest("the number of interrupts", || gate.interrupted(), 0)?;
    gate.open();
    cx.at_rest("the stage's state", || stage.state(), StageState::Cancelled)?;
    gives(stage, Err(Failure::Cancelled))
}

fn cancelling_skips_a_queued_body(cx: &Context) -> Check {
    let pool = cx.pool(Setup::fixed(1))?;
    let (gate, ran) = (cx.occupy(&pool, 1)?, Log::new());
    let [kept, cancelled] = ["kept", "cancelled"].map(|name| {
        let note = ran.task(name);
        run_async_on(&pool, || {
            note();
            Ok(())
        })
    });
    cancelled?.cancel();
    gate.open();
    gives(kept?, Ok(()))?;
    cx.at_rest("the bodies that ran", || ran.entries(), ["kept"])
}

fn cancellation_flows_only_downstream(cx: &Context) -> Check {
    let (first, gate) = held(cx, &cx.pool(Setup::fixed(1))?, Ok(1))?;
    let seen = Log::new();
    let log = seen.clone();
    let middle = first.when_complete(move |value| log.push(value.ok().copied())).then_apply(Ok);
    let canceller = middle.canceller();
    let last = middle.then_apply(Ok);
    canceller.cancel();
    expect("the dependent's state", last.state(), StageState::Failed)?;
    gives(last, Err(Failure::Cancelled))?;
    gate.open();
    cx.at_rest("what the stage before it gave", || seen.entries(), [Some(1)])
}

fn a_time_limit_fails_the_stage(cx: &Context) -> Check {
    let (pool, timer) = (cx.pool(Setup::fixed(2))?, Timer::on(cx.clock()));
    let (slow, gate) = held(cx, &pool, Ok(1))?;
    let slow = slow.or_timeout_on(&timer, LONG);
    let quick = supply_async_on(&pool, || Ok(2))?.or_timeout_on(&timer, LONG);
    cx.advance(LONG - MOMENT)?;
    is_pending(cx, &slow)?;
    cx.advance(MOMENT)?;
    gives(slow, Err(Failure::TimedOut))?;
    gives(quick, Ok(2))?;
    expect("the bodies running, and interrupted", (pool.stats().active, gate.interrupted()), (1, 0))
}

fn a_rejection_is_reported(cx: &Context) -> Check {
    let pool = cx.pool(Setup::fixed(1))?;
    pool.shutdown();
    let is_shut_down = |rejected: &Rejected| matches!(rejected.reason(), Reason::ShutDown);
    expect_match!("the answer to `run_async_on`", run_async_on(&pool, || Ok(())),
        Err(rejected) if is_shut_down(rejected))?;
    let stage = Stage::completed(1).then_apply_async_on(pool, Ok).then_apply(Ok);
    expect_match!("the stage's outcome", stage.join(),
        Err(Failure::Rejected(rejected)) if is_shut_down(rejected))
}

#[track_caller]
fn is_abandoned(stage: &Stage<u32>) -> Check {
    expect("the dependent's outcome", stage.try_get(), Some(Err(Failure::Abandoned)))
}

fn a_discarded_task_abandons_its_stages(cx: &Context) -> Check {
    let pool = cx.pool(Setup::fixed(1).policy(Policy::Discard))?;
    pool.shutdown();
    is_abandoned(&supply_async_on(&pool, || Ok(1))?.then_apply(Ok))?;
    is_abandoned(&Stage::completed(1).then_apply_async_on(pool, Ok).then_apply(Ok))
}

fn a_drained_task_abandons_its_stages(cx: &Context) -> Check {
    let pool = cx.pool(Setup::fixed(1))?;
    cx.occupy(&pool, 1)?;
    let stage = supply_async_on(&pool, || Ok(1))?.then_apply(Ok);
    let unstarted = pool.shutdown_now();
    is_pending(cx, &stage)?;
    drop(unstarted);
    is_abandoned(&stage)
}

fn a_dropped_completer_abandons_its_stages(cx: &Context) -> Check {
    let pool = cx.pool(Setup::fixed(1))?;
    let (completer, stage) = Stage::pending();
    let (stage, clone) = (stage.then_apply(Ok), completer.clone());
    drop(completer);
    is_pending(cx, &stage)?;
    pool.submit(|| drop(clone))?.get()?;
    is_abandoned(&stage)
}

fn a_stages_panic_is_counted_unread(cx: &Context) -> Check {
    let (pool, gate) = (cx.pool(Setup::fixed(1))?, cx.gate());
    run_async_on(&pool, gate.then(|| panic_with("in the body")))?
        .exceptionally(|_| panic_with("in a callback"));
    gate.open();
    cx.at_rest("the number of panics", || pool.stats().panics, 2)
}

fn a_time_limit_leaves_no_timer_behind(cx: &Context) -> Check {
    let (pool, timer) = (cx.pool(Setup::fixed(1))?, Timer::on(cx.clock()));
    let ends: [fn(poollab_completable::Completer<u32>); 4] = [
        |completer| _ = completer.complete(1),
        |completer| _ = completer.fail(OutOfStock),
        |completer| _ = completer.cancel(),
        drop,
    ];
    for end in ends {
        let (completer, stage) = Stage::pending();
        let stage = stage.or_timeout_on(&timer, LONG).or_timeout_on(&timer, 2 * LONG);
        cx.at_rest("the number of timers", || timer.pending(), 2)?;
        pool.submit(move || end(completer))?.get()?;
        stage.or_timeout_on(&timer, LONG);
        expect("the number of timers", timer.pending(), 0)?;
    }
    let (_completer, stage) = Stage::<u32>::pending();
    stage.or_timeout_on(&timer, SHORT).or_timeout_on(&timer, LONG);
    cx.advance(SHORT)?;
    expect("the number of timers after one has fired", timer.pending(), 0)
}

fn a_blocked_callback_holds_up_no_time_limit(cx: &Context) -> Check {
    let (pool, timer) = (cx.pool(Setup::fixed(1))?, Timer::on(cx.clock()));
    let (slow, gate) = (held(cx, &pool, Ok(1))?.0.shared(), cx.gate());
    let blocks = gate.task();
    slow.branch().or_timeout_on(&timer, SHORT).when_complete(|_| blocks());
    let other = slow.branch().or_timeout_on(&timer, 2 * SHORT).exceptionally(|_| Ok(0));
    cx.advance(SHORT)?;
    expect("the number of callbacks blocked", gate.arrivals(), 1)?;
    cx.advance(SHORT)?;
    expect("the other stage's outcome", other.try_get(), Some(Ok(0)))
}
