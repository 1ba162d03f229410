//! How finely to split fork/join work, and what blocking does to its pool.

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::Duration;

use poollab::prelude::*;
use poollab::{Capacity, ctl, presets, stealing};
use poollab_bench::measure::Work;
use poollab_results::{Difference, Estimate, Unit};

use super::{Design, Findings};
use crate::Lab;
use crate::chart::{chart, line, linear, log};
use crate::evidence::{compare, count, nanos, show, versus};
use crate::rig::{self, ACCEPTED, VALID, timed};

pub(super) const DESIGN: Design = Design {
    name: "fork-join",
    question: "How finely should fork/join work be split, and may it block?",
    threads: 512,
    mebibytes: 128,
    method: "A million items of about 20 ns are split until a piece is within a threshold: in \
             halves, or skewed one to seven. `stealing` joins the parts, and `ctl` puts them on \
             its one queue. Speed-up is against a plain loop. Then `stealing` gets tasks that \
             compute for 0.25 ms, of which a share also sleep for 5 ms.",
    measure,
};

const ITEM: Duration = Duration::from_nanos(20);
const THRESHOLDS: [usize; 8] = [1, 8, 64, 512, 1 << 12, 1 << 15, 1 << 18, 1 << 20];
const TREES: [&str; 4] = [
    "Stealing, in halves",
    "Stealing, skewed",
    "One queue, in halves",
    "One queue, skewed",
];

const COMPUTE: Duration = Duration::from_micros(250);
const SLEEP: Duration = Duration::from_millis(5);
const PERCENT_BLOCKING: [usize; 4] = [0, 10, 25, 50];

fn measure(lab: &mut Lab) -> Findings {
    let workers = lab.threads(lab.cores);
    let spares = lab.threads(DESIGN.threads) - workers;
    let speed_ups = lab.sweep(THRESHOLDS, |threshold, _| {
        speed_ups(workers, lab.count(1 << 20), threshold)
    });
    let blocking = lab.sweep(PERCENT_BLOCKING, |percent, _| {
        let run = |sleep| blocking(workers, spares, lab.count(100 * workers), percent, sleep);
        let [plain, plain_threads] = run(plain_sleep);
        let [managed, managed_threads] = run(managed_sleep);
        [plain, managed, plain_threads, managed_threads]
    });

    let trees = [0, 1, 2, 3].map(|k| speed_ups.map(|at| at[k]));
    let mut verdict: Vec<_> = TREES.into_iter().zip(trees).map(best_pieces).collect();
    let [[unblocked, ..], .., [plain, managed, _, threads]] = blocking;
    verdict.push(format!(
        "When half of the tasks block, throughput is {} that with none. With managed_block it is \
         {} that with none, on {} threads.",
        versus(plain, unblocked),
        versus(managed, unblocked),
        count(threads)
    ));

    let by_share = |title, y, first: usize| {
        let shares = PERCENT_BLOCKING.map(|percent| percent as f64);
        let of = |name, k: usize| line(name, shares.into_iter().zip(blocking.map(|b| b[k])));
        let lines = [of("plain sleep", first), of("managed_block", first + 1)];
        chart(title, (linear("tasks that block", Unit::Percent), y), lines)
    };
    let pieces = THRESHOLDS.map(piece_nanos);
    let charts = vec![
        chart(
            "Speed-up, by the size of the largest piece",
            (
                log("work in a piece", Unit::Nanoseconds),
                linear("speed-up", Unit::Ratio),
            ),
            (TREES.into_iter().zip(trees)).map(|(name, y)| line(name, pieces.into_iter().zip(y))),
        ),
        by_share(
            "Throughput when tasks block",
            linear("throughput", Unit::PerSecond),
            0,
        ),
        by_share(
            "Threads when tasks block",
            linear("most threads", Unit::Count),
            2,
        ),
    ];
    Findings { charts, verdict }
}

fn piece_nanos(threshold: usize) -> f64 {
    nanos(ITEM) * threshold as f64
}

#[derive(Clone, Copy)]
struct Tree {
    item: Work,
    threshold: usize,
    /// The smaller part of a split is one in this many.
    one_in: usize,
}

impl Tree {
    fn split(self, items: usize) -> Option<(usize, usize)> {
        let part = items.div_ceil(self.one_in);
        (items > self.threshold).then_some((part, items - part))
    }

    /// Says how many items it did. It is never inlined, so that every way runs the same loop.
    #[inline(never)]
    fn in_a_loop(self, items: usize) -> usize {
        (0..items).for_each(|_| self.item.run());
        items
    }

    fn by_joining(self, items: usize) -> usize {
        let Some((a, b)) = self.split(items) else {
            return self.in_a_loop(items);
        };
        let (a, b) = stealing::join(|| self.by_joining(a), || self.by_joining(b));
        a + b
    }

    /// A task of an ordinary pool must not wait for its parts, so they count themselves off.
    fn by_queueing(self, mut items: usize, job: &Arc<QueuedJob>) {
        while let Some((kept, given)) = self.split(items) {
            let theirs = Arc::clone(job);
            let part = move || self.by_queueing(given, &theirs);
            job.pool.execute(part).expect(ACCEPTED);
            items = kept;
        }
        if job.left.fetch_sub(self.in_a_loop(items), SeqCst) == items {
            let _ = job.done.send(());
        }
    }
}

struct QueuedJob {
    pool: ctl::Pool,
    left: AtomicUsize,
    done: mpsc::Sender<()>,
}

/// For each of the [`TREES`].
fn speed_ups(workers: usize, items: usize, threshold: usize) -> [f64; 4] {
    let item = Work::lasting(ITEM);
    let [halves, skewed] = [2, 8].map(|one_in| Tree {
        item,
        threshold,
        one_in,
    });
    let joined = |tree: Tree| {
        let pool = stealing::Pool::builder().parallelism(workers);
        let pool = pool.build().expect(VALID);
        let run = || {
            let done = pool.submit(move || tree.by_joining(items)).expect(ACCEPTED);
            assert_eq!(done.get().ok(), Some(items), "items were lost");
        };
        // The first run starts the workers, and pays to tidy the heap that the last trial left.
        run();
        timed(run)
    };
    let queued = |tree: Tree| {
        let pool = rig::started(presets::fixed(workers, Capacity::Unbounded));
        let (left, (done, finished)) = (AtomicUsize::new(items), mpsc::channel());
        let job = Arc::new(QueuedJob { pool, left, done });
        let theirs = Arc::clone(&job);
        let time = timed(|| {
            let root = move || tree.by_queueing(items, &theirs);
            job.pool.execute(root).expect(ACCEPTED);
            finished.recv().expect("the job holds the sender");
        });
        job.pool.close();
        time
    };
    let alone = timed(|| _ = halves.in_a_loop(items));
    [
        joined(halves),
        joined(skewed),
        queued(halves),
        queued(skewed),
    ]
    .map(|time| alone / time)
}

/// The best speed-up, and the smallest and the largest pieces that are not clearly worse.
fn best_pieces((tree, speed_ups): (&str, [Estimate; THRESHOLDS.len()])) -> String {
    let better = |a: Estimate, b: Estimate| if b.value > a.value { b } else { a };
    let best = speed_ups.into_iter().fold(speed_ups[0], better);
    let good = |&speed_up: &Estimate| compare(speed_up, best) != Difference::Below;
    let ends = [
        speed_ups.iter().position(good),
        speed_ups.iter().rposition(good),
    ];
    let [finest, coarsest] = ends.map(|end| {
        let threshold = THRESHOLDS[end.expect("the best is good")];
        Unit::Nanoseconds.format(piece_nanos(threshold))
    });
    format!(
        "{tree}: the best speed-up is {}, and pieces from {finest} to {coarsest} come close.",
        show(Unit::Ratio, best)
    )
}

fn plain_sleep() {
    thread::sleep(SLEEP);
}

fn managed_sleep() {
    stealing::managed_block(plain_sleep).unwrap_or_else(|_no_spare| plain_sleep());
}

/// Tasks a second, and the most threads.
fn blocking(workers: usize, spares: usize, tasks: usize, percent: usize, sleep: fn()) -> [f64; 2] {
    let pool = stealing::Pool::builder().parallelism(workers);
    let pool = pool.max_spares(spares).build().expect(VALID);
    let work = Work::lasting(COMPUTE);
    let time = rig::batch(&pool, tasks, move |number| {
        work.run();
        if number * percent % 100 < percent {
            sleep();
        }
    });
    [1e9 * tasks as f64 / time, pool.stats().largest as f64]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_good_pieces_are_those_not_clearly_below_the_best() {
        let speed_ups = [0.3, 1.5, 1.95, 2.0, 1.99, 1.98, 1.6, 1.0];
        assert_eq!(
            best_pieces(("x", speed_ups.map(Estimate::exact))),
            "x: the best speed-up is 2×, and pieces from 1.28 µs to 655 µs come close."
        );
    }
}
