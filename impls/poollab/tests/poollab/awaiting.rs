//! Handles and stages under an async runtime.

use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::task::{Context, Wake, Waker};
use std::time::Duration;

use poollab::completable::{Failure, Stage, supply_async, supply_async_on};
use poollab::ctl::scheduled::SeriesError;
use poollab::prelude::*;
use poollab::sync::ManualClock;
use poollab::sync::thread::sleep;
use poollab::{GetError, Task, presets};

use crate::{Rig, SECOND};

/// Awaits `future`, and calls `release` once it is pending. The runtime has one thread, so this
/// ends only if awaiting leaves that thread free and the future then wakes it.
async fn released_by<F>(future: F, release: impl FnOnce()) -> F::Output
where
    F: IntoFuture<IntoFuture: Send + 'static, Output: Send + 'static>,
{
    let awaiting = tokio::spawn(future.into_future());
    tokio::task::yield_now().await;
    assert!(!awaiting.is_finished());
    release();
    awaiting.await.unwrap()
}

#[tokio::test]
async fn a_handle_and_a_stage_give_their_values() {
    for rig in Rig::each(|options| options) {
        let handle = rig.submit(|| sleep(SECOND).map(|()| 1)).unwrap();
        assert_eq!(released_by(handle, || rig.pass(SECOND)).await, Ok(Ok(1)));

        let stage = supply_async_on(&*rig, || Ok(sleep(SECOND).map(|()| 1)?)).unwrap();
        let stage = stage.then_apply(|n| Ok(n + 1));
        assert_eq!(released_by(stage, || rig.pass(SECOND)).await, Ok(2));
    }
}

#[tokio::test]
async fn every_other_ending_wakes_the_runtime_too() {
    let (task, handle) = Task::with_handle(|| ());
    assert_eq!(
        released_by(handle, || drop(task)).await,
        Err(GetError::Abandoned)
    );

    let (_task, handle) = Task::with_handle(|| ());
    let cancelled = released_by(handle.clone(), || assert!(handle.cancel()));
    assert_eq!(cancelled.await, Err(GetError::Cancelled));

    let (task, handle) = Task::with_handle(|| std::panic::resume_unwind(Box::new("boom")));
    let panicked = released_by(handle, || task.run()).await;
    assert!(matches!(panicked, Err(GetError::Panicked(panic)) if panic.message() == "boom"));

    let (completer, stage) = Stage::<()>::pending();
    assert_eq!(
        released_by(stage, || drop(completer)).await,
        Err(Failure::Abandoned)
    );

    let (_completer, stage) = Stage::<()>::pending();
    assert_eq!(
        stage.or_timeout(Duration::from_millis(1)).await,
        Err(Failure::TimedOut)
    );
}

#[tokio::test]
async fn a_periodic_handle_gives_what_ended_its_series() -> anyhow::Result<()> {
    let clock = ManualClock::new();
    let timers = presets::scheduled(1, 1).clock(&clock).build()?;
    let series = timers.schedule_at_fixed_rate(SECOND, SECOND, || Err("out of fuel"))?;
    let ended = released_by(series, || clock.advance(SECOND)).await;
    assert_eq!(ended, Err(SeriesError::Failed("out of fuel")));
    Ok(())
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn no_wake_up_is_lost_when_completion_races_the_first_poll() -> anyhow::Result<()> {
    let pool = presets::fixed(2, 10).build()?;
    let timers = presets::scheduled(1, 10).build()?;
    for n in 0..500 {
        assert_eq!(
            tokio::spawn(pool.submit(move || n)?.into_future()).await??,
            n
        );
        assert_eq!(
            tokio::spawn(supply_async(move || Ok(n))?.into_future()).await??,
            n
        );
        assert_eq!(timers.schedule(Duration::ZERO, move || n)?.await?, n);
    }
    Ok(())
}

#[derive(Default)]
struct Woken(AtomicBool);

impl Wake for Woken {
    fn wake(self: Arc<Self>) {
        self.0.store(true, SeqCst);
    }
}

fn only_the_latest_waker_is_kept(future: impl IntoFuture, complete: impl FnOnce()) {
    let mut future = pin!(future.into_future());
    let [first, latest] = [(); 2].map(|()| Arc::<Woken>::default());
    for woken in [&first, &latest] {
        let waker = Waker::from(Arc::clone(woken));
        assert!(
            future
                .as_mut()
                .poll(&mut Context::from_waker(&waker))
                .is_pending()
        );
    }
    assert_eq!(Arc::strong_count(&first), 1);
    complete();
    assert_eq!((first.0.load(SeqCst), latest.0.load(SeqCst)), (false, true));
}

#[test]
fn a_future_can_move_between_async_tasks() {
    let (task, handle) = Task::with_handle(|| ());
    only_the_latest_waker_is_kept(handle, || task.run());
    let (completer, stage) = Stage::pending();
    only_the_latest_waker_is_kept(stage, || assert!(completer.complete(())));
}
