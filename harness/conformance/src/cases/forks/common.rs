//! The common pool. It is a static, so these cases run in real time and not under a checker.

use poollab_core::available_parallelism;
use poollab_stealing::common;

use super::*;

pub(in crate::cases) const CASES: &[Case] = if MODEL_CHECKED {
    &[]
} else {
    &[
        case!("FJ-02", an_outsiders_fork_goes_to_the_common_pool: TypesOf("stealing"))
            .in_real_time(),
        case!("FJ-15", nothing_stops_the_common_pool: TypesOf("stealing")).in_real_time(),
    ]
};

fn an_outsiders_fork_goes_to_the_common_pool(_: &Context) -> Check {
    let ((), thief) = join_stolen(nothing, std::thread::current);
    expect_match!("the thief's name", thief.name(), Some(name) if name.starts_with("common-"))
}

fn nothing_stops_the_common_pool(_: &Context) -> Check {
    let pool = common();
    expect("the parallelism", pool.parallelism(), (available_parallelism() - 1).max(1))?;
    pool.shutdown();
    expect("the number of tasks returned", pool.shutdown_now().len(), 0)?;
    pool.close();
    expect("the state", pool.shutdown_gracefully(LONG).stats.state, RunState::Running)?;
    expect("whether it terminated", pool.await_termination(LONG)?, false)?;
    expect("a later task's value", pool.submit(|| 7)?.get()?, 7)
}
