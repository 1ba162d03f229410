//! One target, one scheduler and one seed. Those three fix every execution.

use std::cell::RefCell;
use std::panic;
use std::sync::{Arc, Mutex};

use poollab_checks::failure;
use poollab_checks::story::{Focus, Recording};
use poollab_checks::stress::Tally;
use shuttle::scheduler::{PctScheduler, RandomScheduler};
use shuttle::{Config, FailurePersistence, MaxSteps, Runner};

use crate::targets::Target;

/// PCT changes priorities at one step fewer than this.
const DEPTH: usize = 4;
/// An execution with more steps than this is taken to be spinning for ever, and fails.
const MAX_STEPS: usize = 1_000_000;

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
pub(crate) enum Scheduler {
    /// Runs threads by random priorities, and changes those at a few random steps
    Pct,
    /// Picks any thread at every step
    Random,
}

pub(crate) struct Search<'a> {
    pub(crate) target: &'a Target,
    pub(crate) scheduler: Scheduler,
    pub(crate) seed: u64,
    pub(crate) executions: usize,
    /// Whether to record the last execution, to tell its story if it fails.
    pub(crate) records: bool,
}

thread_local! {
    /// The start of the command that replays this OS thread's search, and its current execution.
    static CURRENT: RefCell<(String, usize)> = RefCell::default();
}

/// Has the first panic end the process, with its story and the command that replays it.
pub(crate) fn exit_at_first_failure(focus: Focus) {
    // Shuttle wraps the hook on its first run, to print a schedule that we have no use for.
    shuttle::check_random(|| (), 1);
    static REPLAY: Mutex<String> = Mutex::new(String::new());
    failure::exit_at_first_panic(focus, |failure| {
        let replay = REPLAY.lock().expect("nothing unwinds");
        eprintln!(
            "\n{}FAILED: {}\nreplay:   {replay}",
            failure.story, failure.message
        );
        1
    });
    let (report, one_at_a_time) = (panic::take_hook(), Mutex::new(()));
    panic::set_hook(Box::new(move |panic| {
        let _turn = one_at_a_time.lock();
        *REPLAY.lock().expect("nothing unwinds") =
            CURRENT.with_borrow(|(command, execution)| format!("{command} --replay {execution}"));
        report(panic);
    }));
}

impl Search<'_> {
    /// Returns only if every execution was sound.
    pub(crate) fn run(&self) -> Tally {
        let &Self {
            target,
            scheduler,
            seed,
            executions,
            records,
        } = self;
        let flag = format!("{scheduler:?}").to_lowercase();
        CURRENT.set((
            format!(
                "just shuttle {} --scheduler {flag} --seed {seed}",
                target.name
            ),
            0,
        ));

        let mut config = Config::new();
        config.stack_size = 256 << 10;
        config.max_steps = MaxSteps::FailAfter(MAX_STEPS);
        // It warns that it treats every ordering as SeqCst. The book says so.
        config.silence_warnings = true;
        config.failure_persistence = FailurePersistence::None;
        let tally = Arc::new(Mutex::new(Tally::default()));
        let (play, sum) = (Arc::clone(&target.play), Arc::clone(&tally));
        let execute = move || {
            let execution = CURRENT.with_borrow_mut(|(_, execution)| {
                *execution += 1;
                *execution
            });
            if records && execution == executions {
                Recording::start();
            }
            let played = play();
            sum.lock().expect("nothing unwinds").add(&played);
        };
        // Or every target would meet the same few priorities.
        let seed = target
            .name
            .bytes()
            .fold(seed, |seed, byte| seed.wrapping_mul(31) ^ u64::from(byte));
        match scheduler {
            Scheduler::Pct => {
                Runner::new(PctScheduler::new_from_seed(seed, DEPTH, executions), config)
                    .run(execute)
            }
            Scheduler::Random => {
                Runner::new(RandomScheduler::new_from_seed(seed, executions), config).run(execute)
            }
        };
        tally.lock().expect("nothing unwinds").clone()
    }
}
