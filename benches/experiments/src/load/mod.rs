//! The load generator: tasks that compute and then wait for a downstream, sent to a real pool.
//!
//! Under an *open* load, tasks are due at set times whatever the pool does. Under a *closed* one,
//! each caller waits for its answer before it asks again.

mod arrivals;
mod downstream;
mod log;

use std::hint::black_box;
use std::sync::{Arc, Mutex, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use poollab::prelude::*;
use poollab_bench::measure::Work;

pub(crate) use arrivals::Arrivals;
pub(crate) use downstream::Downstream;
pub(crate) use log::{Log, Record};

/// A task computes in slices of at most this long, and between them sees whether time is up.
const SLICE: Duration = Duration::from_millis(10);

/// What each task does.
#[derive(Clone, Debug)]
pub(crate) struct Load {
    pub(crate) compute: Duration,
    /// What a task calls once it has computed.
    pub(crate) downstream: Downstream,
    /// The bytes that a task holds from its submission to its end.
    pub(crate) body: usize,
    /// When the run is called off. Tasks then give up, so no backlog can hold it up for long.
    pub(crate) cutoff: Duration,
}

impl Load {
    pub(crate) fn new(compute: Duration, downstream: Downstream) -> Self {
        Self {
            compute,
            downstream,
            body: 0,
            cutoff: Duration::from_secs(30),
        }
    }

    /// Tasks that only wait.
    pub(crate) fn waiting(wait: Duration) -> Self {
        Self::new(Duration::ZERO, Downstream::new(wait))
    }

    pub(crate) fn until(self, cutoff: Duration) -> Self {
        Self { cutoff, ..self }
    }

    // ANCHOR: open
    /// Sends each task when it is due, from this thread, and waits to see what became of them.
    pub(crate) fn open(&self, pool: &dyn Executor, arrivals: &Arrivals) -> Log {
        self.record(|run| {
            for &due in arrivals.times() {
                run.sleep_until(due);
                // The pool may have held us up. The task's latency still counts from `due`.
                let _ = pool.execute(run.task(due));
            }
        })
    }
    // ANCHOR_END: open

    /// Has each of `callers` threads send one task after another, until the cutoff.
    pub(crate) fn closed(&self, pool: &dyn Executor, callers: usize) -> Log {
        self.record(|run| {
            let call = || {
                while !run.is_over() {
                    let answer = pool.submit(run.task(run.now()));
                    if !answer.is_ok_and(|handle| handle.get().is_ok()) {
                        thread::sleep(SLICE);
                    }
                }
            };
            thread::scope(|scope| (0..callers).for_each(|_| _ = scope.spawn(call)));
        })
    }

    fn record(&self, send: impl FnOnce(&Arc<Run>)) -> Log {
        let (log, records) = mpsc::channel();
        let slices = self.compute.div_duration_f64(SLICE).ceil() as u32;
        send(&Arc::new(Run {
            slice: Work::lasting(self.compute / slices.max(1)),
            slices,
            downstream: Mutex::new(self.downstream.clone()),
            body: self.body,
            cutoff: self.cutoff,
            log,
            start: Instant::now(),
        }));
        // The channel closes when the last task has been run or dropped.
        Log::new(records.iter().collect(), self.cutoff)
    }
}

/// What the tasks of one run share.
struct Run {
    slice: Work,
    slices: u32,
    downstream: Mutex<Downstream>,
    body: usize,
    cutoff: Duration,
    log: mpsc::Sender<Record>,
    start: Instant,
}

impl Run {
    fn now(&self) -> Duration {
        self.start.elapsed()
    }

    fn is_over(&self) -> bool {
        self.now() >= self.cutoff
    }

    fn sleep_until(&self, time: Duration) {
        thread::sleep(time.min(self.cutoff).saturating_sub(self.now()));
    }

    fn task(self: &Arc<Self>, due: Duration) -> impl FnOnce() + Send + use<> {
        let request = Request {
            record: Record::sent(due, self.now()),
            // Not zeroes, for which the system would hand over no pages.
            body: vec![1; self.body],
            run: Arc::clone(self),
        };
        move || request.serve()
    }
}

/// A task. It logs itself when it is dropped, so one that a policy discards is counted too.
struct Request {
    record: Record,
    body: Vec<u8>,
    run: Arc<Run>,
}

impl Request {
    fn serve(mut self) {
        let run = &self.run;
        black_box(&self.body);
        for _ in (0..run.slices).take_while(|_| !run.is_over()) {
            run.slice.run();
        }
        let answered = (run.downstream.lock().expect("a call cannot panic")).call(run.now());
        run.sleep_until(answered);
        self.record.ended = Some(run.now());
    }
}

impl Drop for Request {
    fn drop(&mut self) {
        let _ = self.run.log.send(self.record);
    }
}

#[cfg(test)]
mod tests {
    use poollab::{DirectExecutor, Policy, presets};

    use super::*;

    const HOUR: Duration = Duration::from_secs(3600);

    #[test]
    fn tasks_that_a_policy_turns_away_are_logged_as_refused() {
        for policy in [Policy::Abort, Policy::Discard] {
            let pool = presets::single(1).policy(policy).build().unwrap();
            pool.shutdown();
            let log = Load::waiting(HOUR).open(&pool, &Arrivals::at_once(7));
            assert_eq!((log.refused(), log.done()), (7, 0));
        }
    }

    #[test]
    fn every_task_is_waited_for() {
        let pool = presets::fixed(2, 50).build().unwrap();
        let log = Load::waiting(Duration::from_micros(100)).open(&pool, &Arrivals::at_once(50));
        assert_eq!((log.refused(), log.done()), (0, 50));
    }

    #[test]
    fn the_cutoff_calls_off_both_computing_and_waiting() {
        let load = Load::new(HOUR, Downstream::new(HOUR)).until(Duration::from_millis(1));
        let log = load.open(&DirectExecutor, &Arrivals::at_once(3));
        assert_eq!((log.unfinished(), log.done()), (3, 0));
    }

    #[test]
    fn a_closed_load_has_one_task_out_for_each_caller() {
        let pool = presets::fixed(1, 100).build().unwrap();
        let load = Load::waiting(HOUR).until(Duration::from_millis(20));
        assert!(load.closed(&pool, 3).sent() <= 3);
    }
}
