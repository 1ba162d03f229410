//! One-shot and periodic tasks on the scheduled pool, among the [`mixed`] faults.

use std::sync::Arc;
use std::time::Duration;

use fastrand::Rng;
use poollab_core::{Admission, Capacity, GetError, HandleState};
use poollab_ctl::ScheduledPool;
use poollab_ctl::scheduled::{AfterShutdown, SeriesError};

use super::Tally;
use super::ledger::{Role, crash};
use super::mixed::{self, ANSWER};
use super::pools::VALID;
use super::round::{Plan, Round, pick};
use super::time::{NEVER, TICK};

/// The most runs of a series, and the longest delay and period in ticks.
const LONGEST: u32 = 3;

pub(super) fn play(mut plan: Plan) -> Result<Tally, String> {
    plan.ticks = (LONGEST * (LONGEST + 1)) as usize;
    let room = plan.capacity().into();
    let (capacity, core) = (
        pick(&mut plan.dice, [room, Capacity::Unbounded]),
        plan.max(),
    );
    let core = pick(&mut plan.dice, [0, core]);
    let [delayed, periodic] =
        [(); 2].map(|()| pick(&mut plan.dice, [AfterShutdown::Run, AfterShutdown::Cancel]));
    let [core_timeout, remove_on_cancel] = [(); 2].map(|()| plan.dice.bool());
    let builder = ScheduledPool::builder()
        .core(core)
        .queue_capacity(capacity)
        .keep_alive(plan.keep_alive())
        .core_timeout(plan.noted("core time-out", core_timeout))
        .remove_on_cancel(plan.noted("remove on cancel", remove_on_cancel))
        .delayed_after_shutdown(plan.noted("delayed", delayed))
        .periodic_after_shutdown(plan.noted("periodic", periodic));
    let pool = Arc::new(plan.configure(builder).build().expect(VALID));
    plan.play(pool, move |round, dice| match dice.u8(..10) {
        0..3 => one_shot(round, dice, delayed),
        3 => distant(round),
        4..7 => series(round, dice),
        7 => {
            let core = dice.usize(..=round.scale.workers);
            round.ledger.allow_workers(core);
            round.pool.set_core(core);
        }
        _ => mixed::step(round, dice),
    })
}

fn one_shot(round: &Arc<Round<ScheduledPool>>, dice: &mut Rng, after_shutdown: AfterShutdown) {
    let Round {
        pool, ledger, time, ..
    } = &**round;
    let (capture, entry) = ledger.enter(Role::Task);
    let (delay, crashes) = (TICK * dice.u32(..=LONGEST), dice.u8(..5) == 0);
    let (due, time) = (time.now() + delay, time.clone());
    let scheduled = pool.schedule(delay, move || {
        capture.run(|| capture.ledger.check(time.now() >= due, "a timer ran early"));
        if crashes {
            crash()
        } else {
            capture.ledger.value(ANSWER)
        }
    });
    ledger.admitted(&entry, scheduled.as_ref().ok().map(|_| Admission::Accepted));
    let Ok(handle) = scheduled else {
        return;
    };
    let mut outcome = None;
    match dice.u8(..5) {
        0 => outcome = Some(handle.get()),
        1 if handle.cancel() => entry.is_cancelled.set(),
        2 => round.time.tick(),
        _ => {}
    }
    ledger.at_the_end(move |ledger| {
        if after_shutdown == AfterShutdown::Cancel && handle.state() == HandleState::Cancelled {
            entry.is_cancelled.set();
        }
        mixed::check_outcome(ledger, &entry, outcome.or_else(|| handle.try_get()));
    });
}

/// A time-out that is set and then cancelled. If it stayed, the pool would never terminate.
fn distant(round: &Round<ScheduledPool>) {
    let (capture, entry) = round.ledger.enter(Role::Task);
    let scheduled = round.pool.schedule(NEVER, move || {
        capture.run(|| capture.ledger.check(false, "a timer ran early"))
    });
    round
        .ledger
        .admitted(&entry, scheduled.as_ref().ok().map(|_| Admission::Accepted));
    if let Ok(handle) = scheduled {
        handle.cancel();
        if handle.state() == HandleState::Cancelled {
            entry.is_cancelled.set();
        }
        round.pool.purge();
    }
}

/// A series that ends by an error or a panic within a few runs, unless it is cancelled first.
fn series(round: &Round<ScheduledPool>, dice: &mut Rng) {
    let Round {
        pool, ledger, time, ..
    } = round;
    let (capture, entry) = ledger.enter(Role::Series);
    let (delay, period) = (TICK * dice.u32(..LONGEST), TICK * dice.u32(1..=LONGEST));
    let (last_run, crashes) = (dice.usize(1..=LONGEST as usize), dice.bool());
    let (mut due, time) = (time.now() + delay, time.clone());
    let body = move || {
        capture.run(|| {
            capture
                .ledger
                .check(time.now() >= due, "a series ran early")
        });
        due = due + period;
        match capture.entry.runs() {
            runs if runs < last_run => Ok(()),
            _ if crashes => crash(),
            runs => Err(runs),
        }
    };
    let scheduled = match dice.bool() {
        true => pool.schedule_at_fixed_rate(delay, period, body),
        false => pool.schedule_with_fixed_delay(delay, period, body),
    };
    ledger.admitted(&entry, scheduled.as_ref().ok().map(|_| Admission::Accepted));
    let Ok(handle) = scheduled else {
        return;
    };
    round.time.tick();
    let mut was_cancelled = false;
    if dice.bool() {
        entry.is_target.set();
        was_cancelled = if dice.bool() {
            handle.cancel()
        } else {
            handle.cancel_and_interrupt()
        };
    }
    ledger.at_the_end(move |ledger| {
        let (Err(end), runs) = (handle.get_timeout(Duration::ZERO), entry.runs());
        let fits = match &end {
            // A shutdown cancels a series too.
            SeriesError::Get(GetError::Cancelled) => {
                entry.is_cancelled.set();
                runs <= last_run
            }
            _ if was_cancelled => false,
            SeriesError::Failed(failed_run) => [*failed_run, runs] == [last_run; 2] && !crashes,
            SeriesError::Get(GetError::Panicked(_)) => runs == last_run && crashes,
            SeriesError::Get(error) => *error == GetError::Abandoned && runs < last_run,
        };
        ledger.check(
            fits,
            format_args!("a series of {last_run} ran {runs} times, and gave {end:?}"),
        );
    });
}
