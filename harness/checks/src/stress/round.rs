//! One pool's life: draw its faults, let the clients loose, end it, and audit the ledger.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::{fmt, io, mem};

use fastrand::Rng;
use poollab_core::kit::Options;
use poollab_core::prelude::*;
use poollab_core::sync::{MODEL_CHECKED, ManualClock};
use poollab_core::{Panic, Policy, Task};

use super::ledger::{Ledger, PLANNED, crash};
use super::time::Time;
use super::{Scale, Tally};

/// What a round has drawn so far.
pub(super) struct Plan {
    pub(super) dice: Rng,
    pub(super) scale: Scale,
    pub(super) time: Time,
    pub(super) ledger: Arc<Ledger>,
    pub(super) policy: Policy,
    pub(super) starts: Starts,
    /// How far the clock may have to move before a client or a task can end.
    pub(super) ticks: usize,
    hooks: Hooks,
    /// For a failure's message.
    settings: String,
}

/// Which of a pool's threads start.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Starts {
    All,
    FirstOnly,
    /// Those whose bit is set, round and round.
    Some(u64),
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Hooks {
    None,
    /// A wrapper and a stopwatch around each task.
    Layers,
    /// Every third call of a task hook panics.
    Panicking,
}

#[derive(Clone, Copy, Debug)]
enum Shutdown {
    Orderly,
    Now,
}

impl Plan {
    pub(super) fn new(mut dice: Rng, scale: Scale) -> Self {
        let is_manual = MODEL_CHECKED || dice.u8(..4) == 0;
        let policies = [
            Policy::CallerRuns,
            Policy::Discard,
            Policy::DiscardOldest,
            Policy::BLOCK,
        ];
        let starts = [Starts::FirstOnly, Starts::Some(dice.u64(..))];
        Self {
            scale,
            time: if is_manual {
                Time::Manual(ManualClock::new())
            } else {
                Time::Real
            },
            ledger: Arc::default(),
            policy: policies
                .get(dice.usize(..5))
                .cloned()
                .unwrap_or(Policy::Abort),
            starts: starts.get(dice.usize(..5)).copied().unwrap_or(Starts::All),
            ticks: 0,
            hooks: pick(
                &mut dice,
                [Hooks::None, Hooks::None, Hooks::Layers, Hooks::Panicking],
            ),
            settings: String::new(),
            dice,
        }
    }

    /// Keeps a setting for a failure's message, and passes it on.
    pub(super) fn noted<T: fmt::Debug>(&mut self, name: &str, setting: T) -> T {
        self.settings += &format!("{name} {setting:?}, ");
        setting
    }

    /// Gives a builder the round's faults, policy, hooks and clock.
    pub(super) fn configure<B: Configure>(&mut self, mut builder: B) -> B {
        let (starts, hooks) = (
            self.noted("starts", self.starts),
            self.noted("hooks", self.hooks),
        );
        let ledger = Arc::clone(&self.ledger);
        let options = Options::default()
            .name("worker")
            .policy(self.noted("policy", self.policy.clone()))
            .on_terminated(move |_| ledger.terminated())
            .thread_factory(move |thread| match starts.admits(thread.number) {
                true => Ok(thread),
                false => Err(io::Error::other("a planned failure")),
            });
        let ledger = Arc::clone(&self.ledger);
        let options = options.on_uncaught_panic(move |panic| check_planned(&ledger, panic));
        let options = match hooks {
            Hooks::None => options,
            Hooks::Layers => options.wrap_tasks(|| Task::run).time_tasks(),
            Hooks::Panicking => options.before_task(flaky_hook()).after_task(flaky_hook()),
        };
        *builder.options() = match &self.time {
            Time::Manual(clock) => options.clock(clock),
            Time::Real => options,
        };
        builder
    }

    /// Has each client call `step` a few times. Some also shut the pool down on their way.
    pub(super) fn play<P: ExecutorService + ?Sized + 'static>(
        mut self,
        pool: Arc<P>,
        step: impl Fn(&Arc<Round<P>>, &mut Rng) + Send + Sync + 'static,
    ) -> Result<Tally, String> {
        let (ledger, time) = (Arc::clone(&self.ledger), self.time.clone());
        let round = Arc::new(Round {
            pool,
            ledger,
            time,
            scale: self.scale,
        });
        self.live(&round, Arc::new(step)).map_err(|fault| {
            // A broken invariant often ends in a hang, and is the better clue.
            let fault = self.ledger.first_fault().err().unwrap_or(fault);
            let report = format!(
                "{fault}\npool:     {}\nsettings: {}",
                round.pool.stats(),
                self.settings
            );
            // Dropping a pool that hangs would hang too.
            mem::forget(round);
            report.trim_end_matches(", ").to_owned()
        })
    }

    fn live<P: ExecutorService + ?Sized + 'static>(
        &mut self,
        round: &Arc<Round<P>>,
        step: Arc<impl Fn(&Arc<Round<P>>, &mut Rng) + Send + Sync + 'static>,
    ) -> Result<Tally, String> {
        let Round {
            pool,
            ledger,
            time,
            scale,
        } = &**round;
        let clients = self.dice.usize(2..=scale.clients);
        // Starting and ending have the most races, so short rounds are the likelier.
        let most_steps = scale.steps.min(pick(&mut self.dice, [3, 30, usize::MAX]));
        let steps = self.dice.usize(1..=most_steps);
        let ends_early = self.dice.bool();
        let finished = Arc::new(AtomicUsize::new(0));
        let mut threads = Vec::new();
        for client in 1..=clients {
            let ending = (ends_early && self.dice.bool()).then(|| {
                let how = pick(&mut self.dice, [Shutdown::Orderly, Shutdown::Now]);
                let turn = self.dice.usize(..=steps);
                self.noted("shutdown", (how, turn))
            });
            let (round, step, finished) =
                (Arc::clone(round), Arc::clone(&step), Arc::clone(&finished));
            let mut dice = self.dice.fork();
            threads.push(time.spawn(format!("client-{client}"), move || {
                for turn in 0..=steps {
                    if let Some((how, _)) = ending.filter(|&(_, at)| at == turn) {
                        round.shut_down(how);
                    }
                    if turn < steps {
                        step(&round, &mut dice);
                    }
                }
                finished.fetch_add(1, Relaxed);
            }));
        }
        let ticks = self.ticks * clients * steps;
        let wait = |goal: &str, is_there: &dyn Fn() -> bool| {
            let hang = || format!("it hung, waiting for {goal}");
            time.reaches(ticks, is_there).then_some(()).ok_or_else(hang)
        };
        wait("the clients to finish", &|| {
            finished.load(Relaxed) == clients
        })?;
        for thread in threads {
            thread.join().map_err(|panic| format!("a client {panic}"))?;
        }
        if !ledger.is_shut_down.get() {
            // A shutdown wakes everyone, so it would hide a task that was stranded.
            wait("the accepted tasks to end", &|| ledger.all_tasks_are_gone())?;
            pool.shutdown();
        }
        wait("the pool to terminate", &|| {
            ledger.observe(|| pool.state()).is_terminated()
        })?;
        pool.close();
        time.run_out();
        wait("every task's captures to be dropped", &|| {
            ledger.all_tasks_are_gone()
        })?;
        let stats = pool.stats();
        ledger.check(
            stats.pool_size + stats.queued == 0,
            "a terminated pool is not empty",
        );
        ledger.audit(
            &stats,
            self.starts != Starts::All || self.hooks == Hooks::Panicking,
        )
    }
}

impl Starts {
    fn admits(self, thread: u64) -> bool {
        match self {
            Self::All => true,
            Self::FirstOnly => thread == 1,
            Self::Some(bits) => bits >> (thread % 64) & 1 == 1,
        }
    }
}

/// What the clients of a round share.
pub(super) struct Round<P: ?Sized> {
    pub(super) pool: Arc<P>,
    pub(super) ledger: Arc<Ledger>,
    pub(super) time: Time,
    pub(super) scale: Scale,
}

impl<P: ExecutorService + ?Sized> Round<P> {
    fn shut_down(&self, how: Shutdown) {
        let Self { pool, ledger, .. } = self;
        match how {
            Shutdown::Orderly => pool.shutdown(),
            Shutdown::Now => {
                ledger.is_stopping.set();
                ledger.returned(pool.shutdown_now());
            }
        }
        ledger.is_shut_down.set();
        let state = ledger.observe(|| pool.state());
        ledger.check(state.is_shutdown(), "the pool is running after a shutdown");
    }
}

fn flaky_hook<T>() -> impl Fn(&T) + Send + Sync + 'static {
    let calls = AtomicUsize::new(0);
    move |_| {
        if calls.fetch_add(1, Relaxed) % 3 == 1 {
            crash();
        }
    }
}

/// Any panic but those from [`crash`] is a fault, in the pool or in the workload.
pub(super) fn check_planned(ledger: &Ledger, panic: &Panic) {
    ledger.check(
        panic.message() == PLANNED,
        format_args!("something {panic}"),
    );
}

pub(super) fn pick<T, const N: usize>(dice: &mut Rng, choices: [T; N]) -> T {
    dice.choice(choices).expect("there is a choice")
}
