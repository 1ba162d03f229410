//! ADMIT: where a task goes.

use super::state::stop_returns_the_queue_in_order;
use super::*;

pub(super) const CASES: &[Case] = &[
    case!("ADMIT-01", below_core_each_task_starts_a_worker: Growth, Counts(PoolSize)),
    case!("ADMIT-02", at_core_a_task_waits_in_the_queue: Queue),
    case!("ADMIT-02", queueing_comes_before_growing: Queue, Growth),
    case!("ADMIT-03", overflow_starts_a_worker_and_overtakes: Queue, Growth, Saturation),
    case!("ADMIT-04", a_full_pool_rejects: Saturation),
    case!("ADMIT-04", a_fixed_pool_holds_its_size_plus_capacity: Queue, Saturation),
    case!("ADMIT-04", a_growing_pool_holds_max_plus_capacity: Queue, Growth, Saturation),
    case!("ADMIT-05", an_unbounded_queue_keeps_the_pool_at_core: Growth, UnboundedQueue),
    case!("ADMIT-06", core_zero_still_runs_a_task: Growth),
    case!("ADMIT-07", a_hand_off_needs_a_worker: Growth, HandOff, Counts(PoolSize)),
    case!("ADMIT-08", execute_races_with_shutdown: Shutdown),
    case!("ADMIT-08", queueing_races_with_shutdown: Shutdown, Growth),
    case!("ADMIT-08", shutdown_comes_while_a_worker_starts: Shutdown, ThreadFactory),
    case!("ADMIT-09", racing_submitters_lose_no_task),
    case!("ADMIT-09", racing_submitters_stay_within_max),
    case!("ADMIT-09", racing_growth_stays_within_max: Growth, Saturation),
    case!("ADMIT-09", shutdown_gives_each_task_one_fate: Shutdown),
    case!("ADMIT-09", stop_returns_the_queue_in_order: Shutdown, ShutdownNow, Queue),
    case!("ADMIT-09", stop_gives_each_task_one_fate: Shutdown, ShutdownNow, Queue),
    case!("ADMIT-10", one_worker_runs_the_whole_queue: Queue, Saturation, ThreadFactory),
    case!("ADMIT-11", a_failing_factory_leaves_no_trace: Service, ThreadFactory),
    case!("ADMIT-11", a_panicking_factory_leaves_no_trace: Service, ThreadFactory),
    case!("ADMIT-12", prestart_fills_the_core: Growth, Prestart, Counts(PoolSize)),
    case!("ADMIT-12", a_terminated_pool_prestarts_nothing: Prestart, Shutdown),
    case!("ADMIT-12", prestart_all_says_how_many: Elastic),
    case!("ADMIT-14", remove_takes_a_task_out: Elastic),
    case!("ADMIT-14", remove_frees_its_place: Elastic, Saturation),
];

fn below_core_each_task_starts_a_worker(cx: &Context) -> Check {
    let pool = cx.pool(Setup::growing(3, 4))?;
    for workers in [1, 2, 3, 3] {
        pool.execute(nothing)?;
        cx.has_workers(&pool, workers)?;
    }
    Ok(())
}

/// With one worker busy, later tasks wait, and then run in order.
fn tasks_wait_their_turn(cx: &Context, setup: Setup) -> Check {
    let (pool, ran) = (cx.pool(setup)?, Log::new());
    let gate = cx.occupy(&pool, 1)?;
    for name in ["a", "b", "c"] {
        submitter_is_told(&pool, ran.task(name), Told::Accepted)?;
    }
    cx.at_rest("the number of tasks that ran past the busy worker", || ran.len(), 0)?;
    gate.open();
    cx.at_rest("the tasks that ran", || ran.entries(), ["a", "b", "c"])
}

fn at_core_a_task_waits_in_the_queue(cx: &Context) -> Check {
    tasks_wait_their_turn(cx, Setup::fixed(1))
}

fn queueing_comes_before_growing(cx: &Context) -> Check {
    tasks_wait_their_turn(cx, Setup::growing(1, 4))
}

fn overflow_starts_a_worker_and_overtakes(cx: &Context) -> Check {
    let (pool, ran) = (cx.pool(Setup::growing(1, 2).queue(2))?, Log::new());
    cx.occupy(&pool, 1)?;
    for name in ["a", "b", "overflow"] {
        pool.execute(ran.task(name))?;
    }
    cx.at_rest("the order of the tasks", || ran.entries(), ["overflow", "a", "b"])
}

fn a_full_pool_rejects(cx: &Context) -> Check {
    let (pool, _) = cx.saturated(Setup::fixed(2))?;
    submitter_is_told(&pool, nothing, Told::Saturated)
}

/// Submits blocked tasks until one is rejected.
fn holds_exactly(cx: &Context, setup: Setup, expected: usize) -> Check {
    let (pool, gate) = (cx.pool(setup)?, cx.gate());
    let mut held = 0;
    while held <= expected && pool.execute(gate.task()).is_ok() {
        held += 1;
        cx.settle()?;
    }
    expect("the number of tasks accepted", held, expected)?;
    gate.open();
    cx.at_rest("the number that ran", || gate.arrivals(), expected)
}

fn a_fixed_pool_holds_its_size_plus_capacity(cx: &Context) -> Check {
    holds_exactly(cx, Setup::fixed(2).queue(3), 2 + 3)
}

fn a_growing_pool_holds_max_plus_capacity(cx: &Context) -> Check {
    holds_exactly(cx, Setup::growing(1, 3).queue(5), 3 + 5)
}

fn an_unbounded_queue_keeps_the_pool_at_core(cx: &Context) -> Check {
    for (core, workers) in [(2, 2), (0, 1)] {
        let pool = cx.pool(Setup::growing(core, 8).queue(Capacity::Unbounded))?;
        let gate = cx.gate();
        for _ in 0..6 {
            pool.execute(gate.task())?;
        }
        cx.at_rest("the number of tasks running", || gate.arrivals(), workers)?;
    }
    Ok(())
}

fn core_zero_still_runs_a_task(cx: &Context) -> Check {
    let (pool, ran) = (cx.pool(Setup::growing(0, 1))?, Log::new());
    pool.execute(ran.task("a"))?;
    cx.at_rest("the tasks that ran", || ran.entries(), ["a"])
}

fn a_hand_off_needs_a_worker(cx: &Context) -> Check {
    let pool = cx.pool(Setup::growing(0, 2).hand_off())?;
    pool.execute(nothing)?;
    cx.has_workers(&pool, 1)?;
    cx.occupy(&pool, 1)?; // The waiting worker takes this one.
    cx.has_workers(&pool, 1)?;
    cx.occupy(&pool, 1)?; // Nobody is waiting now.
    cx.has_workers(&pool, 2)?;
    submitter_is_told(&pool, nothing, Told::Saturated)
}

/// The task runs if it is accepted and not otherwise, and the pool terminates.
fn ends_fairly(cx: &Context, pool: &Pool, submitter: Caller<Told>, ran: &Log) -> Check {
    let accepted = submitter.result()? == Told::Accepted;
    cx.terminates(pool)?;
    expect("the number of runs", ran.len(), usize::from(accepted))
}

fn start_submitter(pool: &Pool, ran: &Log) -> Caller<Told> {
    let task = ran.task("racer");
    Caller::start(pool.later(|pool| told(pool.execute(task))))
}

fn one_task_races_with_shutdown(cx: &Context, setup: &Setup) -> Check {
    for _ in 0..ROUNDS {
        let (pool, ran) = (cx.pool(setup.clone())?, Log::new());
        let submitter = start_submitter(&pool, &ran);
        Caller::start(pool.later(Pool::shutdown)).result()?;
        ends_fairly(cx, &pool, submitter, &ran)?;
    }
    Ok(())
}

fn execute_races_with_shutdown(cx: &Context) -> Check {
    one_task_races_with_shutdown(cx, &Setup::fixed(1))
}

fn queueing_races_with_shutdown(cx: &Context) -> Check {
    one_task_races_with_shutdown(cx, &Setup::growing(0, 1))
}

fn shutdown_comes_while_a_worker_starts(cx: &Context) -> Check {
    let (factory, ran) = (cx.gate(), Log::new());
    let held = factory.clone();
    let pool = cx.pool(Setup::fixed(1).thread_factory(move || {
        held.pass();
        Ok(())
    }))?;
    let submitter = start_submitter(&pool, &ran);
    factory.await_arrivals(1);
    pool.shutdown();
    factory.open();
    ends_fairly(cx, &pool, submitter, &ran)
}

const SUBMITTERS: usize = if MODEL_CHECKED { 2 } else { 4 };
const TASKS_EACH: usize = if MODEL_CHECKED { 2 } else { 25 };

/// Has several threads make `submit` at once, each with numbers of its own, beside `rival`.
fn race(
    cx: &Context,
    submit: impl Fn(usize) + Clone + Send + 'static,
    rival: impl FnOnce() + Send + 'static,
) -> Check {
    let start = cx.gate();
    let mut racers = Vec::new();
    for first in (0..SUBMITTERS).map(|submitter| submitter * TASKS_EACH) {
        let submit = submit.clone();
        racers
            .push(Caller::start(start.then(move || (first..first + TASKS_EACH).for_each(submit))));
    }
    racers.insert(SUBMITTERS / 2, Caller::start(start.then(rival)));
    start.await_arrivals(racers.len());
    start.open();
    racers.into_iter().try_for_each(Caller::result)
}

/// Each task's number is logged when it runs or is rejected. `end` runs what it gets back.
fn each_task_has_one_fate(cx: &Context, end: fn(&Pool)) -> Check<Pool> {
    let (pool, fates) = (cx.pool(Setup::fixed(2))?, Log::new());
    let (racing, log) = (pool.clone(), fates.clone());
    let submit = move |number| {
        if racing.execute(log.task(number)).is_err() {
            log.push(number);
        }
    };
    race(cx, submit, pool.later(end))?;
    let fates_of = |number| fates.entries().into_iter().filter(|&n| n == number).count();
    let amiss = || (0..SUBMITTERS * TASKS_EACH).filter(|&number| fates_of(number) != 1).count();
    cx.at_rest("the number of tasks not run, rejected or returned exactly once", amiss, 0)?;
    Ok(pool)
}

fn racing_submitters_lose_no_task(cx: &Context) -> Check {
    each_task_has_one_fate(cx, |_| ()).map(drop)
}

fn shutdown_gives_each_task_one_fate(cx: &Context) -> Check {
    (0..ROUNDS).try_for_each(|_| cx.terminates(&each_task_has_one_fate(cx, Pool::shutdown)?))
}

fn stop_gives_each_task_one_fate(cx: &Context) -> Check {
    let stop = |pool: &Pool| pool.shutdown_now().into_iter().for_each(Task::run);
    (0..ROUNDS).try_for_each(|_| cx.terminates(&each_task_has_one_fate(cx, stop)?))
}

fn stays_within_max(cx: &Context, setup: Setup) -> Check {
    let max = setup.max;
    let (pool, gate) = (cx.pool(setup)?, cx.gate());
    let held = gate.clone();
    race(cx, move |_| _ = pool.execute(held.task()), nothing)?;
    cx.at_rest("the number of tasks running", || gate.arrivals(), max)
}

fn racing_submitters_stay_within_max(cx: &Context) -> Check {
    stays_within_max(cx, Setup::fixed(2))
}

fn racing_growth_stays_within_max(cx: &Context) -> Check {
    stays_within_max(cx, Setup::growing(1, 2).queue(1))
}

fn one_worker_runs_the_whole_queue(cx: &Context) -> Check {
    let (factory, ran) = (Factory::default(), Log::new());
    let pool = cx.pool(Setup::fixed(3).queue(2).thread_factory(factory.hook()))?;
    let gate = cx.occupy(&pool, 1)?;
    factory.fail();
    submitter_is_told(&pool, ran.task("a"), Told::Accepted)?;
    submitter_is_told(&pool, ran.task("b"), Told::Accepted)?;
    let no_room = told(pool.execute(ran.task("c")));
    expect_match!("the answer with no room", no_room, Told::Saturated | Told::NoThread)?;
    gate.open();
    cx.at_rest("the tasks that ran", || ran.sorted(), ["a", "b"])
}

fn no_thread_leaves_no_trace(cx: &Context, setup: Setup) -> Check {
    let pool = cx.pool(setup)?;
    submitter_is_told(&pool, nothing, Told::NoThread)?;
    cx.has_workers(&pool, 0)?;
    expect("the largest size", pool.stats().largest, 0)?;
    expect("the task count", pool.stats().task_count(), 0)?;
    pool.shutdown();
    cx.terminates(&pool)
}

/// Also PERTASK-03.
pub(super) fn a_failing_factory_leaves_no_trace(cx: &Context) -> Check {
    let factory = Factory::default();
    factory.fail();
    no_thread_leaves_no_trace(cx, Setup::fixed(1).thread_factory(factory.hook()))
}

/// Also PERTASK-03.
pub(super) fn a_panicking_factory_leaves_no_trace(cx: &Context) -> Check {
    no_thread_leaves_no_trace(cx, Setup::fixed(1).thread_factory(|| panic_with("no threads")))
}

fn prestart_fills_the_core(cx: &Context) -> Check {
    let pool = cx.pool(Setup::growing(2, 4))?;
    expect("three answers", [(); 3].map(|()| pool.prestart()), [true, true, false])?;
    cx.has_workers(&pool, 2)?;
    cx.occupy(&pool, 2)?;
    cx.has_workers(&pool, 2)
}

fn a_terminated_pool_prestarts_nothing(cx: &Context) -> Check {
    let pool = cx.pool(Setup::fixed(1))?;
    pool.shutdown();
    cx.terminates(&pool)?;
    expect("the answer", pool.prestart(), false)
}

fn prestart_all_says_how_many(cx: &Context) -> Check {
    let pool = cx.pool(Setup::growing(3, 4))?;
    pool.execute(nothing)?;
    expect("the number started", pool.elastic().prestart_all_core_threads(), 2)?;
    cx.has_workers(&pool, 3)
}

fn remove_takes_a_task_out(cx: &Context) -> Check {
    let (pool, ran) = (cx.pool(Setup::fixed(1))?, Log::new());
    let gate = cx.occupy(&pool, 1)?;
    pool.execute(ran.task("a"))?;
    let unwanted = pool.submit(ran.task("b"))?;
    pool.execute(ran.task("c"))?;
    pool.shutdown();
    let finds_it = || pool.elastic().remove(&unwanted).is_some();
    expect("whether each of two calls finds it", [finds_it(), finds_it()], [true, false])?;
    gate.open();
    cx.terminates(&pool)?;
    expect("the tasks that ran", ran.entries(), ["a", "c"])
}

fn remove_frees_its_place(cx: &Context) -> Check {
    let (pool, ran) = (cx.pool(Setup::fixed(1).queue(2))?, Log::new());
    let gate = cx.occupy(&pool, 1)?;
    pool.execute(ran.task("first"))?;
    // More often than the queue has places, so that whatever a removal leaves behind adds up.
    for _ in 0..5 {
        let unwanted = pool.submit(ran.task("removed"))?;
        pool.elastic().remove(&unwanted);
    }
    submitter_is_told(&pool, ran.task("last"), Told::Accepted)?;
    submitter_is_told(&pool, nothing, Told::Saturated)?;
    gate.open();
    cx.at_rest("the tasks that ran", || ran.entries(), ["first", "last"])
}
