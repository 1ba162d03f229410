//! Plays one case under shuttle. The seeds are fixed, so a failure comes back on every run.

use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::mpsc::Sender;
use std::thread;

use poollab_conformance::Run;
use poollab_conformance::contract::Clause;
use shuttle::scheduler::{PctScheduler, RandomScheduler};
use shuttle::{Config, FailurePersistence, Runner};

use crate::checker::{News, unfinished};

/// How many schedules a case is played on: half of them random, and half by random priorities (PCT).
const SCHEDULES: usize = 100;
/// The clauses whose cases set threads racing. A narrow window shows on under 1% of schedules.
const RACES: [&str; 6] = [
    "ADMIT-08",
    "ADMIT-09",
    "SIZE-06",
    "INTERRUPT-02",
    "INTERRUPT-03",
    "INTERRUPT-05",
];
const SCHEDULES_FOR_A_RACE: usize = 1_000;
/// PCT changes the threads' priorities at one step fewer than this.
const DEPTH: usize = 4;
const SEED: u64 = 1;

pub(crate) fn explore(clause: &Clause, run: Run, news: Sender<News>) {
    let all = if RACES.contains(&clause.id) {
        SCHEDULES_FOR_A_RACE
    } else {
        SCHEDULES
    };
    let mut config = Config::new();
    config.stack_size = 256 << 10;
    config.silence_warnings = true;
    config.failure_persistence = FailurePersistence::None;

    let begun = Arc::new(AtomicUsize::new(0));
    let failed = move |begun: &AtomicUsize, detail: String| {
        let number = begun.load(SeqCst);
        News::Ended(Err(format!("{detail}\nschedule: {number} of {all}")))
    };
    let play = {
        let (run, begun, news) = (run.clone(), Arc::clone(&begun), news.clone());
        move || {
            begun.fetch_add(1, SeqCst);
            if let Err(failure) = run.check() {
                _ = news.send(failed(&begun, failure.to_string()));
                // Unwinding would run a broken pool's destructors inside shuttle, which can abort.
                loop {
                    thread::park();
                }
            }
            _ = news.send(News::Progress);
        }
    };
    // Shuttle itself panics at a deadlock, and at a loop that never ends.
    let outcome = panic::catch_unwind(AssertUnwindSafe(|| {
        let random = RandomScheduler::new_from_seed(SEED, all / 2);
        Runner::new(random, config.clone()).run(play.clone());
        Runner::new(PctScheduler::new_from_seed(SEED, DEPTH, all / 2), config).run(play);
    }));
    _ = news.send(match outcome {
        Ok(()) => News::Ended(Ok(())),
        Err(payload) => {
            let said = payload
                .downcast_ref::<String>()
                .map_or("a panic", String::as_str);
            failed(&begun, unfinished(&run, said))
        }
    });
}
