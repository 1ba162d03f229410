//! How many workers there are, and which of them runs what, in what order.

use poollab_core::{BuildError, available_parallelism};
use poollab_stealing::Order;

use super::*;

pub(in crate::cases) const CASES: &[Case] = &[
    case!("FJ-01", parallelism_has_a_range_and_a_default: TypesOf("stealing")),
    case!("FJ-01", workers_start_on_demand_and_all_retire: TypesOf("stealing")),
    case!("FJ-01", a_burst_that_meets_one_idle_worker_starts_the_rest: TypesOf("stealing")),
    case!("FJ-02", what_a_worker_submits_bypasses_the_queue: TypesOf("stealing")),
    case!("FJ-02", every_fork_can_be_stolen_at_any_depth: TypesOf("stealing")),
    case!("FJ-04", own_tasks_run_newest_first_or_oldest_first: TypesOf("stealing")),
    case!("FJ-04", own_forks_run_newest_first: TypesOf("stealing")),
    case!("FJ-05", a_thief_takes_the_oldest_task: TypesOf("stealing")),
    case!("FJ-05", a_thief_takes_the_oldest_fork: TypesOf("stealing")),
    case!("FJ-05", one_worker_takes_submissions_in_order: TypesOf("stealing")),
];

fn parallelism_has_a_range_and_a_default(cx: &Context) -> Check {
    let build = |parallelism| workers(cx, parallelism).build().map(|pool| pool.parallelism());
    for refused in [0, 32_768] {
        expect_match!("the outcome", build(refused), Err(BuildError::OutOfRange { .. }))?;
    }
    expect("the least and the most", (build(1)?, build(32_767)?), (1, 32_767))?;
    expect("the default", Stealing::builder().build()?.parallelism(), available_parallelism())
}

fn workers_start_on_demand_and_all_retire(cx: &Context) -> Check {
    let pool = built(cx, workers(cx, 2).keep_alive(SHORT))?;
    let has_workers = |count| cx.at_rest("the pool size", || pool.stats().pool_size, count);
    has_workers(0)?;
    let gate = cx.occupy(&pool, 1)?;
    has_workers(1)?;
    pool.execute(gate.task())?;
    pool.execute(gate.task())?;
    has_workers(2)?;
    gate.open();
    cx.advance(SHORT - MOMENT)?;
    has_workers(2)?;
    cx.advance(MOMENT)?;
    has_workers(0)?;
    expect("a later task's value", pool.submit(|| 7)?.get()?, 7)
}

fn a_burst_that_meets_one_idle_worker_starts_the_rest(cx: &Context) -> Check {
    let parallelism = if MODEL_CHECKED { 3 } else { 16 };
    for _ in 0..ROUNDS {
        let (pool, gate) = (built(cx, workers(cx, parallelism))?, cx.gate());
        pool.execute(nothing)?;
        cx.settle()?;
        for _ in 0..parallelism {
            pool.execute(gate.task())?;
        }
        cx.at_rest("the number of tasks started", || gate.arrivals(), parallelism)?;
        gate.open();
    }
    Ok(())
}

fn what_a_worker_submits_bypasses_the_queue(cx: &Context) -> Check {
    let (pool, gate) = (built(cx, workers(cx, 1).queue_capacity(1))?, cx.gate());
    let submit_three = with(&pool, |pool| [(); 3].map(|()| told(pool.execute(nothing))));
    let answers = pool.submit(gate.then(submit_three))?;
    cx.settle()?;
    submitter_is_told(&pool, nothing, Told::Accepted)?;
    submitter_is_told(&pool, nothing, Told::Saturated)?;
    gate.open();
    expect("the answers to the worker", answers.get()?, [Told::Accepted; 3])
}

fn every_fork_can_be_stolen_at_any_depth(cx: &Context) -> Check {
    fn descend(depth: u32) -> bool {
        if depth > 0 {
            return join(|| descend(depth - 1), nothing).0;
        }
        let (a, b) = join_stolen(std::thread::current, std::thread::current);
        MODEL_CHECKED || a.id() != b.id()
    }
    let pool = built(cx, workers(cx, 2))?;
    for depth in [0, 1, DEPTH * DEPTH] {
        // The other worker has not started the first time, and is asleep after that.
        cx.settle()?;
        expect("whether two threads shared it", pool.submit(move || descend(depth))?.get()?, true)?;
    }
    Ok(())
}

/// A task that submits three more, which log their numbers.
fn submit_three(pool: &Arc<Stealing>, ran: &Log<u32>) -> impl FnOnce() + Send + use<> {
    let tasks = [1, 2, 3].map(|number| ran.task(number));
    with(pool, |pool| tasks.into_iter().for_each(|task| _ = pool.execute(task)))
}

fn own_tasks_run_newest_first_or_oldest_first(cx: &Context) -> Check {
    let fifo = workers(cx, 1).order(Order::Fifo);
    for (builder, expected) in [(workers(cx, 1), [3, 2, 1]), (fifo, [1, 2, 3])] {
        let (pool, ran) = (built(cx, builder)?, Log::new());
        pool.execute(submit_three(&pool, &ran))?;
        cx.at_rest("the order of the tasks", || ran.entries(), expected)?;
    }
    Ok(())
}

fn own_forks_run_newest_first(cx: &Context) -> Check {
    for order in [Order::Lifo, Order::Fifo] {
        let (pool, ran) = (built(cx, workers(cx, 1).order(order))?, Log::new());
        let forks = [1, 2, 3].map(|number| ran.task(number));
        pool.execute(|| scope(|scope| _ = forks.map(|fork| scope.fork(fork))))?;
        cx.at_rest("the order of the forks", || ran.entries(), [3, 2, 1])?;
    }
    Ok(())
}

/// Has `owner` log 1, 2 and 3 by way of its deque while the only thief is held, then frees that.
fn thief_runs_oldest_first(
    cx: &Context,
    owner: impl FnOnce(&Arc<Stealing>, &Log<u32>, Gate) -> Task,
) -> Check {
    let (pool, ran) = (built(cx, workers(cx, 2))?, Log::new());
    let thief = cx.occupy(&pool, 1)?;
    pool.execute(owner(&pool, &ran, cx.gate()))?;
    cx.at_rest("the number that have run", || ran.len(), 0)?;
    thief.open();
    cx.at_rest("the order of the thief's work", || ran.entries(), [1, 2, 3])?;
    expect("the steal count", pool.steals(), 3)
}

fn a_thief_takes_the_oldest_task(cx: &Context) -> Check {
    thief_runs_oldest_first(cx, |pool, ran, hold| {
        let submit = submit_three(pool, ran);
        Task::from(move || {
            submit();
            hold.pass();
        })
    })
}

fn a_thief_takes_the_oldest_fork(cx: &Context) -> Check {
    thief_runs_oldest_first(cx, |_, ran, hold| {
        let [one, two, three] = [1, 2, 3].map(|number| ran.task(number));
        Task::from(move || _ = join(|| join(|| join(hold.task(), three), two), one))
    })
}

fn one_worker_takes_submissions_in_order(cx: &Context) -> Check {
    let tasks = if MODEL_CHECKED { 4 } else { 5_000 };
    let (pool, ran) = (built(cx, workers(cx, 1))?, Log::new());
    let gate = cx.occupy(&pool, 1)?;
    for number in 0..tasks {
        pool.execute(ran.task(number))?;
    }
    gate.open();
    cx.at_rest("the number of tasks run", || ran.len(), tasks)?;
    expect("whether they ran in order", ran.entries().is_sorted(), true)
}
