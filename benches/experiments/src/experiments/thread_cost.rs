//! What a thread costs, against queueing a task.

use std::hint::black_box;
use std::sync::{Barrier, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use poollab::prelude::*;
use poollab::presets;
use poollab_bench::measure::Work;
use poollab_results::{Chart, Difference, Estimate, Unit};

use super::{Design, Findings};
use crate::Lab;
use crate::chart::{chart, dots, line, linear, log, rows};
use crate::evidence::{UNAVAILABLE, bytes, compare, estimate, nanos, percent, time, versus};
use crate::rig::{self, ACCEPTED, VALID, timed};

pub(super) const DESIGN: Design = Design {
    name: "thread-cost",
    question: "What does a thread cost, and when does a pool stop mattering?",
    threads: 1000,
    mebibytes: 768,
    method: "Each operation is timed in a loop, on `ctl`, on `std`'s threads and on the JDK's \
             platform threads. Efficiency is the time that the tasks' arithmetic should take on \
             all the cores, over the time that the batch took. Memory is the process's gain with \
             1,000 threads waiting, and leaves out what the kernel keeps for each.",
    measure,
};

const TASK_MICROS: [u64; 6] = [1, 10, 100, 1_000, 10_000, 100_000];
const STACKS: [usize; 3] = [256 << 10, 1 << 20, 8 << 20];
const PRODUCERS: usize = 4;

/// Long enough for an idle worker to stop spinning and sleep.
const LULL: Duration = Duration::from_millis(1);

fn measure(lab: &mut Lab) -> Findings {
    let many = lab.count(50_000);
    let few = lab.count(200);
    let crowd = lab.threads(lab.count(1000));

    let [allocate] = lab.repeat(|| [allocation(many)]);
    let [[queue], [contended]] = lab.sweep([1, PRODUCERS], |threads, _| [queueing(threads, many)]);
    let [switch] = lab.repeat(|| [context_switch(many / 10).unwrap_or(UNAVAILABLE)]);
    let [wake, warm, cold, own] = lab.repeat(|| first_instruction(few / 4));
    let rust @ [_, _, thread] = lab.repeat(|| thread_life(few));
    let jdk @ [_, _, jdk_thread] =
        lab.with_java(|lab, java| lab.repeat(|| java.ask(&format!("start {few}"))));
    let efficiency = lab.sweep(TASK_MICROS, |micros, _| efficiency(lab, micros, crowd));
    let total = lab.length(2) * crowd as u32;
    let [uncrowded, crowded] = lab
        .trials(3, [lab.cores, crowd], |threads, _| {
            shared_out(total, threads)
        })
        .map(estimate);
    let memory = lab.sweep(STACKS, |stack, _| rig::parked_thread(crowd, stack));

    let operations = [
        ("start a thread: the call", rust[0]),
        ("until it runs", rust[1]),
        ("until it is joined", thread),
        ("switch threads on one core", switch),
        ("execute, waking a worker", wake),
        ("execute, 4 submitters", contended),
        ("execute, workers busy", queue),
        ("allocate and free 64 bytes", allocate),
    ];
    let [_, [resident, addresses], _] = memory;
    let [_, _, _, [_, at_a_millisecond], ..] = efficiency;
    Findings {
        verdict: vec![
            format!(
                "Starting and joining a thread takes {} in Rust and {} in the JDK.",
                time(thread),
                time(jdk_thread)
            ),
            format!(
                "The Rust figure is {} that of queueing a task for busy workers, {} that of an \
                 execute that wakes one, and {} that of a small allocation.",
                versus(thread, queue),
                versus(thread, wake),
                versus(thread, allocate)
            ),
            format!(
                "A task starts after {} on an idle worker, and after {} on a thread of its own.",
                time(warm),
                time(own)
            ),
            break_even(efficiency),
            format!(
                "With 1 ms tasks, a thread for each has an efficiency of {}.",
                percent(at_a_millisecond)
            ),
            format!(
                "Waking {crowd} threads to compute for 2 ms each takes a time {} that of the same \
                 work on a thread for each core.",
                versus(crowded, uncrowded)
            ),
            format!(
                "A waiting thread with a 1 MiB stack takes {} of addresses and {} of memory.",
                bytes(addresses),
                bytes(resident)
            ),
        ],
        charts: vec![
            chart(
                "What one operation costs",
                (
                    rows(operations.map(|o| o.0)),
                    log("time", Unit::Nanoseconds),
                ),
                [
                    dots("Rust", operations.map(|o| o.1)),
                    dots("jdk/platform", jdk),
                ],
            ),
            chart(
                "From submitting a task to its first instruction",
                (
                    rows(["an idle worker", "a new pool", "a thread per task"]),
                    linear("time", Unit::Nanoseconds),
                ),
                [dots("Rust", [warm, cold, own])],
            ),
            efficiency_chart(efficiency),
            chart(
                "What a waiting thread takes",
                (
                    rows(STACKS.map(|size| format!("{} stack", Unit::Bytes.format(size as f64)))),
                    log("size", Unit::Bytes),
                ),
                [
                    dots("memory", memory.map(|[resident, _]| resident)),
                    dots("addresses", memory.map(|[_, addresses]| addresses)),
                ],
            ),
        ],
    }
}

fn allocation(times: usize) -> f64 {
    timed(|| (0..times).for_each(|_| drop(black_box(Box::new([0u8; 64]))))) / times as f64
}

/// The time of one `execute` that has nobody to wake.
fn queueing(submitters: usize, tasks: usize) -> f64 {
    let (pool, each) = (rig::fixed(1), tasks.div_ceil(submitters));
    let submit = || timed(|| (0..each).for_each(|_| _ = pool.execute(|| ()).expect(ACCEPTED)));
    let total: f64 = rig::while_held(&pool, 1, || {
        thread::scope(|scope| {
            let threads: Vec<_> = (0..submitters).map(|_| scope.spawn(submit)).collect();
            threads.into_iter().map(|t| t.join().expect(ACCEPTED)).sum()
        })
    });
    total / (each * submitters) as f64
}

/// Half a round trip between two threads that share a core, if threads can be tied to one.
fn context_switch(trips: usize) -> Option<f64> {
    let core = *core_affinity::get_core_ids()?.first()?;
    let (ping, pinged) = mpsc::channel();
    let (pong, ponged) = mpsc::channel();
    thread::scope(|scope| {
        scope.spawn(move || {
            core_affinity::set_for_current(core);
            pinged.iter().try_for_each(|()| pong.send(()))
        });
        let server = scope.spawn(move || {
            let trip = |_| _ = (ping.send(()), ponged.recv());
            core_affinity::set_for_current(core).then(|| timed(|| (0..trips).for_each(trip)))
        });
        Some(server.join().ok()?? / (2 * trips) as f64)
    })
}

/// The time of a submission that wakes a worker. Then the time until a task starts: on that worker,
/// on a new pool, and on a thread of its own.
fn first_instruction(times: usize) -> [f64; 4] {
    let submit = |pool: &dyn Executor| {
        thread::sleep(LULL);
        let before = Instant::now();
        let started = pool.submit(move || before.elapsed()).expect(ACCEPTED);
        [
            before.elapsed(),
            started.get().expect("it only reads the clock"),
        ]
        .map(nanos)
    };
    let (warm, own) = (rig::fixed(1), rig::per_task(2).build().expect(VALID));
    let trial = |_| {
        let cold = presets::single(1).build().expect(VALID);
        let [call, start] = submit(&warm);
        [call, start, submit(&cold)[1], submit(&own)[1]]
    };
    let trials: Vec<_> = (0..times.max(1)).map(trial).collect();
    [0, 1, 2, 3].map(|k| estimate(trials.iter().map(|trial| trial[k])).value)
}

/// The mean time until `spawn` returns, until the thread runs, and until it is joined.
fn thread_life(threads: usize) -> [f64; 3] {
    let mut totals = [Duration::ZERO; 3];
    for _ in 0..threads {
        let before = Instant::now();
        let thread = thread::spawn(move || before.elapsed());
        totals[0] += before.elapsed();
        totals[1] += thread.join().expect("it only reads the clock");
        totals[2] += before.elapsed();
    }
    totals.map(|total| nanos(total) / threads as f64)
}

/// Of a pool, and of a thread per task.
fn efficiency(lab: &Lab, micros: u64, max_threads: usize) -> [f64; 2] {
    let task = Duration::from_micros(micros).min(lab.length(100));
    let each = (lab.length(100).div_duration_f64(task) as usize).min(lab.count(1000));
    let work = Work::lasting(task);
    let of = |pool: &dyn Executor| {
        100.0 * nanos(task) * each as f64 / rig::batch(pool, each * lab.cores, move |_| work.run())
    };
    let per_task = rig::per_task(max_threads).build().expect(VALID);
    [of(&rig::fixed(lab.cores)), of(&per_task)]
}

/// The time for `threads` that all want a core at once to do `total` between them.
fn shared_out(total: Duration, threads: usize) -> f64 {
    let work = Work::lasting(total / threads as u32);
    let everyone = Barrier::new(threads);
    rig::batch(&rig::fixed(threads), threads, move |_| {
        everyone.wait();
        work.run();
    })
}

fn efficiency_chart(efficiency: [[Estimate; 2]; 6]) -> Chart {
    let lengths = TASK_MICROS.map(|micros| micros as f64 * 1e3);
    let of = |name, k: usize| line(name, lengths.into_iter().zip(efficiency.map(|e| e[k])));
    chart(
        "A pool against a thread per task, by the length of a task",
        (
            log("task length", Unit::Nanoseconds),
            linear("efficiency", Unit::Percent),
        ),
        [of("ctl", 0), of("per-task", 1)],
    )
}

/// The length from which the pool is never again clearly ahead.
fn break_even(efficiency: [[Estimate; 2]; 6]) -> String {
    let ahead = |&[pool, own]: &[Estimate; 2]| compare(pool, own) == Difference::Above;
    let from = efficiency
        .iter()
        .rposition(ahead)
        .map_or(0, |last| last + 1);
    match TASK_MICROS.get(from) {
        Some(&micros) => format!(
            "From tasks of {} up, the pool has no clear lead.",
            Unit::Nanoseconds.format(micros as f64 * 1e3)
        ),
        None => "The pool is ahead even with the longest tasks.".into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::evidence::about;

    #[test]
    fn the_pool_stops_mattering_after_its_last_clear_lead() {
        let verdict = |own: [f64; 6]| break_even(own.map(|own| [about(98.0), about(own)]));
        assert!(verdict([3.0, 20.0, 70.0, 96.0, 98.0, 98.0]).contains("of 1 ms up"));
        assert!(verdict([3.0, 98.0, 70.0, 80.0, 98.0, 98.0]).contains("of 10 ms up"));
        assert!(verdict([98.0; 6]).contains("of 1 µs up"));
        assert!(verdict([50.0; 6]).contains("ahead even"));
    }
}
