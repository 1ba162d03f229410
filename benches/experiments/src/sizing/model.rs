//! Predicts a run by playing it on paper, event by event.
//!
//! Queueing formulas cover a fixed pool under a steady load. This also covers growth, bursts, the
//! policies and tasks that compete for cores. It charges nothing for the pool itself.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};
use std::time::Duration;

use super::{Reject, Settings};
use crate::load::{Arrivals, Downstream, Load, Log, Record};

/// About how long a scheduler lets a thread compute while others want the core.
const TIME_SLICE: Duration = Duration::from_millis(3);

/// Long tasks get longer slices, which bounds the number of events.
const MOST_SLICES: u32 = 8;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Task {
    number: usize,
    to_compute: Duration,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Event {
    SliceEnds(Task),
    Answered(usize),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Submitter {
    Free,
    Running(usize),
    WaitingForRoom(usize),
}

struct Model {
    pool: Settings,
    compute: Duration,
    downstream: Downstream,
    now: Duration,
    events: BinaryHeap<Reverse<(Duration, Event)>>,
    records: Vec<Record>,
    submitter: Submitter,
    workers: usize,
    idle_workers: usize,
    queue: VecDeque<usize>,
    idle_cores: usize,
    runnable: VecDeque<Task>,
}

/// The log that the run should give, and the most workers that the pool should have.
pub(super) fn predict(
    pool: Settings,
    cores: usize,
    load: &Load,
    arrivals: &Arrivals,
) -> (Log, usize) {
    let mut model = Model {
        pool,
        compute: load.compute,
        downstream: load.downstream.clone(),
        now: Duration::ZERO,
        events: BinaryHeap::new(),
        records: Vec::new(),
        submitter: Submitter::Free,
        workers: 0,
        idle_workers: 0,
        queue: VecDeque::new(),
        idle_cores: cores,
        runnable: VecDeque::new(),
    };
    for &due in arrivals.times() {
        model.play_while(|model, next| next <= due || model.submitter != Submitter::Free);
        model.now = model.now.max(due);
        model.records.push(Record::sent(due, model.now));
        model.admit(model.records.len() - 1);
        model.dispatch();
    }
    model.play_while(|_, _| true);
    (Log::new(model.records, load.cutoff), model.workers)
}

impl Model {
    fn play_while(&mut self, go_on: impl Fn(&Self, Duration) -> bool) {
        while let Some(&Reverse((time, event))) = self.events.peek()
            && go_on(self, time)
        {
            self.events.pop();
            self.now = time;
            match event {
                Event::SliceEnds(task) => self.leave_core(task),
                Event::Answered(number) => self.finish(number),
            }
            self.dispatch();
        }
    }

    /// Core, the queue, max, and then the policy.
    fn admit(&mut self, number: usize) {
        let Settings { core, max, .. } = self.pool;
        let has_room = (self.pool.queue).is_none_or(|capacity| self.queue.len() < capacity);
        if self.workers < core.max(1) {
            self.workers += 1;
            self.start(number);
        } else if self.idle_workers > 0 {
            self.idle_workers -= 1;
            self.start(number);
        } else if has_room {
            self.queue.push_back(number);
        } else if self.workers < max {
            self.workers += 1;
            self.start(number);
        } else {
            self.refuse(number);
        }
    }

    fn refuse(&mut self, number: usize) {
        match self.pool.reject {
            Reject::Abort | Reject::Discard => {}
            Reject::DiscardOldest => {
                self.queue.push_back(number);
                self.queue.pop_front();
            }
            Reject::CallerRuns => {
                self.submitter = Submitter::Running(number);
                self.start(number);
            }
            Reject::Block => self.submitter = Submitter::WaitingForRoom(number),
        }
    }

    fn start(&mut self, number: usize) {
        let to_compute = self.compute;
        self.runnable.push_back(Task { number, to_compute });
    }

    /// Gives idle cores to the tasks that have waited longest for one.
    fn dispatch(&mut self) {
        while let Some(mut task) = self.runnable.pop_front_if(|_| self.idle_cores > 0) {
            let slice = (TIME_SLICE.max(self.compute / MOST_SLICES)).min(task.to_compute);
            task.to_compute -= slice;
            self.idle_cores -= 1;
            (self.events).push(Reverse((self.now + slice, Event::SliceEnds(task))));
        }
    }

    fn leave_core(&mut self, task: Task) {
        self.idle_cores += 1;
        if task.to_compute.is_zero() {
            let answered = self.downstream.call(self.now);
            (self.events).push(Reverse((answered, Event::Answered(task.number))));
        } else {
            self.runnable.push_back(task);
        }
    }

    fn finish(&mut self, number: usize) {
        self.records[number].ended = Some(self.now);
        if self.submitter == Submitter::Running(number) {
            self.submitter = Submitter::Free;
            return;
        }
        match self.queue.pop_front() {
            Some(next) => self.start(next),
            None => self.idle_workers += 1,
        }
        if let Submitter::WaitingForRoom(waiting) = self.submitter {
            self.submitter = Submitter::Free;
            self.admit(waiting);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const MS: fn(u64) -> Duration = Duration::from_millis;

    /// Each task's latency in milliseconds, for tasks that are due a millisecond apart.
    fn latencies<const N: usize>(pool: Settings, cores: usize, load: &Load) -> [Option<u64>; N] {
        let (log, _) = predict(pool, cores, load, &Arrivals::evenly(N, MS(1)));
        std::array::from_fn(|n| {
            let nanos = log.due_in(MS(n as u64)..MS(n as u64 + 1)).latency(1.0);
            nanos.is_finite().then_some(nanos as u64 / 1_000_000)
        })
    }

    fn pool(core: usize, max: usize, queue: usize, reject: Reject) -> Settings {
        let queue = Some(queue);
        Settings {
            core,
            max,
            queue,
            reject,
        }
    }

    #[test]
    fn a_task_that_finds_the_queue_full_overtakes_it() {
        let ends = latencies(pool(1, 2, 1, Reject::Abort), 1, &Load::waiting(MS(100)));
        assert_eq!(ends, [Some(100), Some(199), Some(100), None]);
    }

    #[test]
    fn each_policy_does_what_the_real_one_does() {
        let with = |reject| latencies::<4>(pool(1, 1, 1, reject), 1, &Load::waiting(MS(100)));
        assert_eq!(with(Reject::Discard), [Some(100), Some(199), None, None]);
        assert_eq!(
            with(Reject::DiscardOldest),
            [Some(100), None, None, Some(197)]
        );
        assert_eq!(with(Reject::CallerRuns), [100, 199, 100, 297].map(Some));
        assert_eq!(with(Reject::Block), [100, 199, 298, 397].map(Some));
    }

    #[test]
    fn tasks_share_the_cores() {
        let load = Load::new(MS(6), Downstream::new(Duration::ZERO));
        let on = |cores| latencies(pool(2, 2, 0, Reject::Abort), cores, &load);
        assert_eq!((on(2), on(1)), ([6, 6].map(Some), [9, 11].map(Some)));
    }

    /// A worker that is busy 70% of the time is idle for 30% of random arrivals.
    #[test]
    fn one_worker_is_found_idle_as_often_as_queueing_theory_says() {
        let arrivals = Arrivals::random(700.0, Duration::from_secs(20), 1);
        let single = pool(1, 1, usize::MAX, Reject::Abort);
        let (log, _) = predict(single, 1, &Load::waiting(MS(1)), &arrivals);
        assert_eq!(log.latency(0.28), 1e6);
        assert!(log.latency(0.32) > 1e6);
    }
}
