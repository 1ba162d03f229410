//! SAFE-03: threads that will not start.

use std::io;

use crate::cases::*;

pub(in crate::cases) const CASES: &[Case] = &[
    case!("SAFE-03", with_no_worker_the_task_is_rejected_for_good: ThreadFactory),
    case!("SAFE-03", a_task_already_queued_is_taken_back: ThreadFactory, Growth),
    case!("SAFE-03", attempts_are_bounded_and_growth_resumes: ThreadFactory, Queue, Clock),
    case!("SAFE-03", tasks_that_counted_on_a_failed_start_are_abandoned: ThreadFactory, Service),
    case!("SAFE-03", a_dying_worker_rejoins_if_it_has_no_heir: ThreadFactory, Queue, Shutdown),
];

fn is_rejected_for_good(cx: &Context, setup: Setup) -> Check {
    let (factory, ran) = (Factory::default(), Log::new());
    let pool = cx.pool(setup.thread_factory(factory.hook()))?;
    factory.fail();
    let answer = pool.execute(ran.task("rejected"));
    let reason = answer.as_ref().map_err(Rejected::reason);
    expect_match!("the answer", reason, Err(Reason::NoThread(cause)) if cause.to_string() == Factory::CAUSE)?;
    factory.mend();
    pool.execute(ran.task("later"))?;
    cx.at_rest("the tasks that ran", || ran.entries(), ["later"])
}

fn with_no_worker_the_task_is_rejected_for_good(cx: &Context) -> Check {
    is_rejected_for_good(cx, Setup::fixed(1))
}

fn a_task_already_queued_is_taken_back(cx: &Context) -> Check {
    is_rejected_for_good(cx, Setup::growing(0, 1))
}

fn attempts_are_bounded_and_growth_resumes(cx: &Context) -> Check {
    let (factory, ran) = (Factory::default(), Log::new());
    let pool = cx.pool(Setup::fixed(2).thread_factory(factory.hook()))?;
    let gate = cx.occupy(&pool, 1)?;
    factory.fail();
    for _ in 0..4 {
        pool.execute(ran.task(()))?;
    }
    cx.advance(LONG)?;
    gate.open();
    cx.at_rest("the number of tasks that ran", || ran.len(), 4)?;
    // One attempt worked. Each task may cost one when it is queued and one when it is taken.
    expect_match!("the number of attempts", factory.attempts(), 0..=9)?;
    factory.mend();
    cx.occupy(&pool, 2).map(drop)
}

fn tasks_that_counted_on_a_failed_start_are_abandoned(cx: &Context) -> Check {
    let factory = cx.gate();
    let held = factory.clone();
    let pool = cx.pool(Setup::fixed(1).thread_factory(move || {
        held.pass();
        Err(io::Error::other(Factory::CAUSE))
    }))?;
    let first = Caller::start(pool.later(|pool| told(pool.execute(nothing))));
    factory.await_arrivals(1);
    let meanwhile = Caller::start(pool.later(|pool| pool.submit(nothing).ok()));
    cx.settle()?;
    factory.open();
    expect("the first answer", first.result()?, Told::NoThread)?;
    // The pool may have rejected the second task instead. It must not keep it.
    if let Some(accepted) = meanwhile.result()? {
        expect("the second task's outcome", accepted.get(), Err(GetError::Abandoned))?;
        cx.at_rest("the abandoned count", || pool.stats().abandoned, 1)?;
    }
    pool.shutdown();
    cx.terminates(&pool)
}

fn a_dying_worker_rejoins_if_it_has_no_heir(cx: &Context) -> Check {
    let (factory, gate, ran) = (Factory::default(), cx.gate(), Log::new());
    let pool = cx.pool(Setup::fixed(1).thread_factory(factory.hook()))?;
    pool.execute(gate.then(boom))?;
    pool.execute(ran.task("behind"))?;
    gate.await_arrivals(1);
    factory.fail();
    gate.open();
    cx.at_rest("the tasks that ran", || ran.entries(), ["behind"])?;
    pool.shutdown();
    cx.terminates(&pool)
}
