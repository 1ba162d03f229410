//! The program at the top of the documentation, and what it relies on.

use std::error::Error;
use std::time::Duration;

use poollab::completable::{Completer, Failure, GetStageError, Shared, Stage, Timer};
use poollab::prelude::*;

fn first_program(pool: impl ExecutorService + Send + Sync) -> anyhow::Result<()> {
    struct NotClone(u32);

    pool.execute(|| println!("no result, no handle"))?;
    let answer = pool.submit(|| NotClone(6 * 7))?;
    assert_eq!(answer.get()?.0, 42);
    pool.shutdown();
    assert!(pool.await_termination(Duration::from_secs(60))?);
    Ok(())
}

#[test]
fn runs_on_all_four() -> anyhow::Result<()> {
    first_program(
        poollab::ctl::Pool::builder()
            .core(2)
            .max(4)
            .name("orders")
            .build()?,
    )?;
    first_program(poollab::condvar::Pool::builder().core(2).max(4).build()?)?;
    first_program(poollab::per_task::Pool::builder().build()?)?;
    first_program(poollab::stealing::Pool::builder().parallelism(2).build()?)
}

const _: () = {
    const fn is_error<E: Error + Send + Sync + 'static>() {}
    const fn is_shareable<T: Send + Sync>() {}

    is_error::<Failure>();
    is_error::<GetStageError>();
    is_shareable::<(Stage<std::cell::Cell<u8>>, Completer<std::cell::Cell<u8>>)>();
    is_shareable::<(Shared<u8>, Timer)>();
};
