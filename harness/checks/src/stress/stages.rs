//! Chains of stages on any executor, among the [`mixed`] faults.

use std::sync::Arc;
use std::time::Duration;

use fastrand::Rng;
use poollab_completable::{
    Failure, Fallible, GetStageError, Stage, Timer, all_of, any_of, supply_async_on,
};
use poollab_core::{ExecutorService, Policy, Task};

use super::Tally;
use super::ledger::{Entry, Role, Value, crash};
use super::mixed;
use super::pools::Kind;
use super::round::{Plan, Round, check_planned, pick};
use super::time::{TICK, Time};

type AnyRound = Arc<Round<dyn ExecutorService>>;

pub(super) fn play(mut plan: Plan) -> Result<Tally, String> {
    if let Policy::Block { .. } = plan.policy {
        // Workers submit the async callbacks. If they all waited for room, nobody would make any.
        plan.policy = Policy::Abort;
    }
    let kind = pick(
        &mut plan.dice,
        [Kind::Ctl, Kind::Condvar, Kind::PerTask, Kind::Stealing],
    );
    let kind = plan.noted("pool", kind);
    let pool = plan.pool(kind);
    let timer = match &plan.time {
        Time::Manual(clock) => Some(Timer::on(clock)),
        Time::Real => None,
    };
    plan.play(pool, move |round, dice| match dice.u8(..4) {
        0 => mixed::step(round, dice),
        _ => Chain::new(round, dice).play(timer.as_ref()),
    })
}

/// A chain under construction. Each callback adds one to the value that it is given.
struct Chain<'a> {
    round: &'a AnyRound,
    dice: &'a mut Rng,
    /// If the chain succeeds, each of these ran.
    callbacks: Vec<Arc<Entry>>,
    may_fail: bool,
    may_be_cancelled: bool,
    may_time_out: bool,
}

impl<'a> Chain<'a> {
    fn new(round: &'a AnyRound, dice: &'a mut Rng) -> Self {
        let callbacks = Vec::new();
        Self {
            round,
            dice,
            callbacks,
            may_fail: false,
            may_be_cancelled: false,
            may_time_out: false,
        }
    }

    fn play(mut self, timer: Option<&Timer>) {
        let mut stage = self.source();
        for _ in 0..self.dice.u8(1..=3) {
            stage = self.link(stage, timer);
        }
        let Self {
            round,
            dice,
            callbacks,
            may_fail,
            may_be_cancelled,
            may_time_out,
        } = self;
        let outcome = dice.bool().then(|| stage.get());
        let pool = Arc::clone(&round.pool);
        round.ledger.at_the_end(move |ledger| {
            let outcome = outcome.unwrap_or_else(|| stage.get_timeout(Duration::ZERO));
            let outcome = outcome.map(|value| value.0);
            let (stats, was_stopped) = (pool.stats(), ledger.is_stopping.get());
            let fits = match &outcome {
                Ok(sum) => {
                    *sum == callbacks.len() as u64 && callbacks.iter().all(|it| it.runs() == 1)
                }
                Err(GetStageError::Pending(_)) => false,
                Err(GetStageError::Failed(failure)) => match failure {
                    Failure::Error(_) => may_fail,
                    Failure::Panicked(panic) => {
                        check_planned(ledger, panic);
                        may_fail
                    }
                    Failure::Cancelled => may_be_cancelled,
                    Failure::TimedOut => may_time_out,
                    Failure::Rejected(_) => stats.rejected.total() > 0,
                    Failure::Abandoned => {
                        was_stopped
                            || stats.abandoned + stats.discarded + stats.rejected.total() > 0
                    }
                    _ => false,
                },
            };
            let length = callbacks.len();
            ledger.check(
                fits,
                format_args!("a chain of {length} callbacks gave {outcome:?}"),
            );
        });
    }

    /// A stage that the pool, or a task in it, completes with zero.
    fn source(&mut self) -> Stage<Value> {
        let Round { pool, ledger, .. } = &**self.round;
        let zero = ledger.value(0);
        if self.dice.bool() {
            let (part, _) = ledger.enter(Role::Part);
            let supplied = supply_async_on(pool, move || Ok(part.run(|| zero)));
            return supplied.unwrap_or_else(|_| Stage::pending().1);
        }
        let (completer, stage) = Stage::pending();
        self.in_the_pool(move || _ = completer.complete(zero));
        stage
    }

    fn link(&mut self, stage: Stage<Value>, timer: Option<&Timer>) -> Stage<Value> {
        let pool = Arc::clone(&self.round.pool);
        match self.dice.u8(..8) {
            0 => stage.then_apply(self.callback()),
            1 => stage.then_apply_async_on(pool, self.callback()),
            2 => {
                let callback = self.callback();
                stage.then_compose(move |value| {
                    let inner = supply_async_on(&pool, move || callback(value));
                    Ok(inner.unwrap_or_else(|_| Stage::pending().1))
                })
            }
            3 => {
                let callback = self.callback();
                stage.then_combine(self.source(), move |value, _zero| callback(value))
            }
            // Two branches of one stage, which meet again.
            4 | 5 => {
                let shared = stage.then_apply(|value| Ok(value.0)).shared();
                let (part, entry) = self.round.ledger.enter(Role::Part);
                entry.is_target.set();
                let there = shared
                    .branch()
                    .then_apply_async_on(pool, move |n| Ok(part.run(|| n)));
                let branches = [there, shared.branch()];
                let met = match self.dice.bool() {
                    true => any_of(branches),
                    false => all_of(branches).then_apply(|both| Ok(both[0].min(both[1]))),
                };
                let ledger = Arc::clone(&self.round.ledger);
                met.then_apply(move |number| Ok(ledger.value(number)))
            }
            6 => {
                self.may_be_cancelled = true;
                let canceller = stage.canceller();
                self.in_the_pool(move || _ = canceller.cancel());
                stage
            }
            _ => {
                self.may_time_out = true;
                let limited = match timer {
                    Some(timer) => stage.or_timeout_on(timer, TICK),
                    None => stage.or_timeout(TICK),
                };
                self.round.time.tick();
                limited
            }
        }
    }

    /// Adds one, or fails. It may run inside any task, so an interrupt proves nothing.
    fn callback(&mut self) -> impl FnOnce(Value) -> Fallible<Value> + Send + use<> {
        let (part, entry) = self.round.ledger.enter(Role::Part);
        let whim = self.dice.u8(..10);
        entry.is_target.set();
        self.callbacks.push(entry);
        self.may_fail |= whim < 2;
        move |value| match part.run(|| whim) {
            0 => crash(),
            1 => Err("a planned error".into()),
            _ => Ok(part.ledger.value(value.0 + 1)),
        }
    }

    fn in_the_pool(&self, action: impl FnOnce() + Send + 'static) {
        let (capture, entry) = self.round.ledger.enter(Role::Task);
        self.round
            .execute(&entry, Task::from(move || capture.run(action)));
    }
}
