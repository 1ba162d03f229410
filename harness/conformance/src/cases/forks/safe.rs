//! What borrowing forks and helping joiners are promised.

use std::cell::Cell;
use std::mem;

use poollab_core::sync::{Deadline, VolatileBool, VolatileUsize, WaitList, thread_local};

use super::*;

pub(in crate::cases) const CASES: &[Case] = &[
    case!("SAFE-13", stop_returns_a_workers_own_tasks_and_leaves_its_forks: TypesOf("stealing")),
    case!("SAFE-13", stop_returns_the_rest_of_a_batch: TypesOf("stealing")),
    case!("SAFE-13", forks_are_never_refused: TypesOf("stealing")),
    case!("SAFE-13", a_scope_outwaits_its_handles_and_its_panic: TypesOf("stealing")),
    case!("SAFE-13", a_scope_drops_everything_before_it_ends: TypesOf("stealing")),
    case!("SAFE-14", a_joiner_takes_on_no_other_root: TypesOf("stealing")),
    case!("SAFE-14", a_joiner_stops_helping_before_its_stack_is_deep: TypesOf("stealing")),
];

fn stop_returns_a_workers_own_tasks_and_leaves_its_forks(cx: &Context) -> Check {
    let (pool, gate, ran) = (built(cx, workers(cx, 1))?, cx.gate(), Log::new());
    let (own, fork, hold) = (ran.task("own"), ran.task("fork"), gate.task());
    let late = pool.submit(with(&pool, |pool| {
        _ = pool.execute(own);
        join(hold, fork);
        told(pool.execute(nothing))
    }))?;
    cx.settle()?;
    pool.execute(ran.task("outside"))?;
    let unstarted = pool.shutdown_now();
    gate.open();
    expect("the answer to the running task", late.get()?, Told::ShutDown)?;
    cx.at_rest("the state", || pool.state(), RunState::Terminated)?;
    expect("what the pool ran", ran.entries(), ["fork"])?;
    unstarted.into_iter().for_each(Task::run);
    expect("that and what it returned", ran.entries(), ["fork", "own", "outside"])
}

fn stop_returns_the_rest_of_a_batch(cx: &Context) -> Check {
    let half = if MODEL_CHECKED { 2 } else { 100 };
    let (pool, midway, ran) = (built(cx, workers(cx, 1))?, cx.gate(), Log::new());
    let start = cx.occupy(&pool, 1)?;
    for number in 0..2 * half {
        if number == half {
            pool.execute(midway.task())?;
        }
        pool.execute(ran.task(number))?;
    }
    start.open();
    cx.at_rest("the number of tasks queued", || pool.stats().queued, half)?;
    pool.shutdown_now().into_iter().for_each(Task::run);
    expect("the tasks run and then returned", ran.entries(), Vec::from_iter(0..2 * half))
}

fn forks_are_never_refused(cx: &Context) -> Check {
    let factory = Factory::default();
    let hook = factory.hook();
    let threadless =
        built(cx, workers(cx, 1).thread_factory(move |thread| hook().map(|()| thread)))?;
    factory.fail();
    let full = built(cx, workers(cx, 1).queue_capacity(1).policy(Policy::Discard))?;
    full.execute(cx.occupy(&full, 1)?.task())?;
    let closed = built(cx, workers(cx, 1))?;
    closed.close();
    for (pool, name) in [(threadless, "no thread"), (full, "full"), (closed, "closed")] {
        let count = pool.scope(|scope| scope.fork(|| leaves(DEPTH)).join());
        expect("the count", count, 1 << DEPTH).map_err(|mismatch| mismatch.on(name))?;
    }
    expect("the attempts to start a thread", factory.attempts(), 1)
}

fn a_scope_outwaits_its_handles_and_its_panic(cx: &Context) -> Check {
    for ending in ["cancel", "forget", "panic"] {
        let (pool, gate) = (built(cx, workers(cx, 1))?, cx.gate());
        let held = gate.clone();
        let owner = Caller::start(with(&pool, move |pool| {
            let mut borrowed = 0;
            let panic = panic_of(|| {
                pool.scope(|scope| {
                    let fork = scope.fork(held.then(|| borrowed = 7));
                    held.await_arrivals(1);
                    match ending {
                        "cancel" => _ = fork.cancel(),
                        "forget" => mem::forget(fork),
                        _ => boom(),
                    }
                });
            });
            (borrowed, panic.is_some())
        }));
        cx.still_waits("the scope", &owner).map_err(|mismatch| mismatch.on(ending))?;
        gate.open();
        expect("the write, and whether it panicked", owner.result()?, (7, ending == "panic"))?;
    }
    Ok(())
}

fn a_scope_drops_everything_before_it_ends(cx: &Context) -> Check {
    let (pool, dropped) = (built(cx, workers(cx, 1))?, Log::new());
    cx.occupy(&pool, 1)?;
    let [capture, value, nested] = ["capture", "value", "nested"].map(|name| dropped.task(name));
    pool.scope(|scope| {
        scope.fork(OnDrop::new(capture).task()).cancel();
        scope.fork(|| OnDrop::new(value));
        scope.fork(|| _ = scope.fork(OnDrop::new(nested).task()));
    });
    expect("what was dropped", dropped.sorted(), ["capture", "nested", "value"])
}

thread_local! {
    #[allow(clippy::missing_const_for_thread_local, reason = "loom's macro has no const form")]
    static ON_THIS_STACK: Cell<usize> = Cell::new(0);
}

/// Runs `body`, and keeps in `deepest` how many such calls one stack has held at once.
fn measured(deepest: &VolatileUsize, body: impl FnOnce()) {
    ON_THIS_STACK.with(|depth| depth.set(depth.get() + 1));
    deepest.fetch_max(ON_THIS_STACK.with(Cell::get));
    body();
    ON_THIS_STACK.with(|depth| depth.set(depth.get() - 1));
}

fn a_joiner_takes_on_no_other_root(cx: &Context) -> Check {
    let roots = if MODEL_CHECKED { 2 } else { 5_000 };
    let (pool, gate) = (built(cx, workers(cx, 2))?, cx.gate());
    let deepest = Arc::new(VolatileUsize::new(0));
    let root = |body: Box<dyn FnOnce() + Send>| {
        let deepest = Arc::clone(&deepest);
        pool.execute(move || measured(&deepest, body))
    };
    let stolen = gate.task();
    root(Box::new(|| _ = join_stolen(nothing, stolen)))?;
    cx.settle()?;
    for _ in 0..roots {
        root(Box::new(|| _ = leaves(2)))?;
    }
    cx.settle()?;
    gate.open();
    cx.at_rest("the tasks completed", || pool.stats().completed, roots + 1)?;
    expect("the most roots on one stack", deepest.load(), 1)
}

/// Two workers take turns to steal the next link of a chain, each on top of its own last one.
fn a_joiner_stops_helping_before_its_stack_is_deep(cx: &Context) -> Check {
    /// The chain ends when a link is not stolen by the time that the clock moves.
    fn link(left: usize, deepest: &VolatileUsize) {
        let (is_settled, forker) = (VolatileBool::new(left == 0), WaitList::new());
        let await_thief = || {
            _ = forker.wait_for(Deadline::after(MOMENT), || is_settled.load().then_some(()));
            is_settled.store(true);
        };
        join(await_thief, || {
            if !is_settled.swap(true) {
                forker.notify_all();
                measured(deepest, || link(left - 1, deepest));
            }
        });
    }
    let links = if MODEL_CHECKED { 3 } else { 1_000 };
    let deepest = built(cx, workers(cx, 2))?.submit(move || {
        let deepest = VolatileUsize::new(0);
        link(links, &deepest);
        deepest.load()
    })?;
    cx.advance(MOMENT)?;
    expect_match!("the most links on one stack", deepest.get()?, 2..=40)
}
