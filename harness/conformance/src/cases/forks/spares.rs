//! Workers that block, and the spares that stand in for them.

use poollab_stealing::{NoSpare, managed_block};

use super::*;

pub(in crate::cases) const CASES: &[Case] = &[
    case!("FJ-11", ordinary_blocking_adds_no_worker: TypesOf("stealing")),
    case!("FJ-11", a_spare_stands_in_steps_down_and_is_used_again: TypesOf("stealing")),
    case!("FJ-11", a_panic_ends_a_managed_block: TypesOf("stealing")),
    case!("FJ-11", waiting_for_a_handle_is_managed: TypesOf("stealing")),
    case!("FJ-12", the_last_free_thread_may_not_block: TypesOf("stealing")),
    case!("FJ-12", a_spare_that_does_not_start_is_an_error: TypesOf("stealing")),
];

fn blocks_at(gate: &Gate) -> impl FnOnce() -> Result<(), NoSpare> + Send + use<> {
    let wait = gate.task();
    || managed_block(wait)
}

fn ordinary_blocking_adds_no_worker(cx: &Context) -> Check {
    let pool = built(cx, workers(cx, 1))?;
    cx.occupy(&pool, 1)?;
    let next = pool.submit(nothing)?;
    cx.at_rest("whether the next task has run", || next.is_done(), false)?;
    expect("the pool size", pool.stats().pool_size, 1)
}

fn a_spare_stands_in_steps_down_and_is_used_again(cx: &Context) -> Check {
    let pool = built(cx, workers(cx, 1).keep_alive(SHORT))?;
    for _ in 0..2 {
        let gate = cx.gate();
        let blocked = pool.submit(blocks_at(&gate))?;
        expect("the next task's value", pool.submit(|| 7)?.get()?, 7)?;
        gate.open();
        blocked.get()??;
        cx.settle()?;

        let gate = cx.occupy(&pool, 1)?;
        pool.execute(gate.task())?;
        cx.at_rest("the number of tasks running afterwards", || gate.arrivals(), 1)?;
        gate.open();
        expect("the threads started", pool.stats().threads_started, 2)?;
    }
    cx.advance(SHORT)?;
    expect("the pool size after the keep-alive", pool.stats().pool_size, 0)
}

fn a_panic_ends_a_managed_block(cx: &Context) -> Check {
    let pool = built(cx, workers(cx, 1).max_spares(1))?;
    expect_match!(
        "the outcome",
        pool.submit(|| managed_block(boom))?.get(),
        Err(GetError::Panicked(_))
    )?;
    let nested = pool.submit(|| managed_block(|| managed_block(|| 7)))?;
    expect("the value of a later block within a block", nested.get()?, Ok(Ok(7)))
}

fn waiting_for_a_handle_is_managed(cx: &Context) -> Check {
    let pool = built(cx, workers(cx, 1))?;
    let (later, value) = Task::with_handle(|| 7);
    let waiter = pool.submit(move || value.get())?;
    pool.execute(later)?;
    expect("the value of a task that was queued behind", waiter.get()?, Ok(7))?;
    let any = pool.submit(with(&pool, |pool| pool.invoke_any([|| Ok::<_, ()>(8)]).ok()))?;
    expect("the value of `invoke_any` on a worker", any.get()?, Some(8))
}

fn the_last_free_thread_may_not_block(cx: &Context) -> Check {
    let (pool, gate) = (built(cx, workers(cx, 1).max_spares(1))?, cx.gate());
    let first = pool.submit(blocks_at(&gate))?;
    let second = pool.submit(blocks_at(&gate))?;
    expect("the second block", second.get()?, Err(NoSpare::AtLimit(2)))?;
    cx.at_rest("the number of blocks entered", || gate.arrivals(), 1)?;
    gate.open();
    expect("the first block", first.get()?, Ok(()))?;
    expect("the largest pool size", pool.stats().largest, 2)
}

fn a_spare_that_does_not_start_is_an_error(cx: &Context) -> Check {
    let (factory, gate) = (Factory::default(), cx.gate());
    let hook = factory.hook();
    let pool = built(cx, workers(cx, 1).thread_factory(move |thread| hook().map(|()| thread)))?;
    let blocked = pool.submit(gate.then(blocks_at(&cx.gate())))?;
    let next = pool.submit(|| 7)?;
    factory.fail();
    gate.open();
    expect("the block", blocked.get()?, Err(NoSpare::NoThread))?;
    expect("the next task's value", next.get()?, 7)
}
