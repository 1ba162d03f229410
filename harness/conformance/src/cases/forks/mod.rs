//! FJ, SAFE-13 and SAFE-14: what only `stealing` has, checked on its own types.

pub(super) mod common;
pub(super) mod joining;
pub(super) mod safe;
pub(super) mod spares;
pub(super) mod workers;

use std::sync::Arc;

use poollab_stealing::{Builder, Pool as Stealing, join, scope};

use super::*;

/// A builder for so many workers, on the case's clock.
fn workers(cx: &Context, parallelism: usize) -> Builder {
    Stealing::builder().parallelism(parallelism).clock(cx.clock())
}

#[track_caller]
fn built(cx: &Context, builder: Builder) -> Check<Arc<Stealing>> {
    Ok(cx.keep(builder.build()?))
}

/// A closure that makes `call` on the pool, for one of its tasks to run.
fn with<T, F>(pool: &Arc<Stealing>, call: F) -> impl FnOnce() -> T + Send + use<T, F>
where
    F: FnOnce(&Arc<Stealing>) -> T + Send,
{
    let pool = Arc::clone(pool);
    move || call(&pool)
}

/// Counts the leaves of a complete binary tree, with a `join` at every other node.
fn leaves(depth: u32) -> u32 {
    if depth == 0 {
        return 1;
    }
    let (left, right) = join(|| leaves(depth - 1), || leaves(depth - 1));
    left + right
}

const DEPTH: u32 = if MODEL_CHECKED { 2 } else { 12 };

/// A `join` whose second closure is certain to be stolen: the first waits until it has started.
fn join_stolen<A: Send, B: Send>(
    a: impl FnOnce() -> A + Send,
    b: impl FnOnce() -> B + Send,
) -> (A, B) {
    let stolen = Gate::default();
    join(stolen.then(a), || {
        stolen.open();
        b()
    })
}
