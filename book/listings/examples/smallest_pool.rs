//! Times the same tasks on a thread each and on the smallest pool that works.

use std::sync::atomic::{AtomicU32, Ordering::SeqCst};
use std::sync::{Arc, Mutex, mpsc};
use std::thread::{self, JoinHandle};
use std::time::Instant;

// ANCHOR: pool
type Task = Box<dyn FnOnce() + Send>;

struct Pool {
    queue: mpsc::Sender<Task>,
    workers: Vec<JoinHandle<()>>,
}

impl Pool {
    fn new(size: usize) -> Self {
        let (queue, tasks) = mpsc::channel();
        let tasks = Arc::new(Mutex::new(tasks));
        let start = |_| {
            let tasks = Arc::clone(&tasks);
            thread::spawn(move || work(&tasks))
        };
        let workers = (0..size).map(start).collect();
        Self { queue, workers }
    }

    fn execute(&self, task: impl FnOnce() + Send + 'static) {
        self.queue.send(Box::new(task)).expect("no worker is left");
    }

    fn close(self) {
        // With the sender gone, `recv` fails once the queue is empty.
        drop(self.queue);
        for worker in self.workers {
            worker.join().expect("a task panicked");
        }
    }
}

fn work(tasks: &Mutex<mpsc::Receiver<Task>>) {
    loop {
        // Its own statement, so that the lock is released before the task runs.
        let next = tasks.lock().unwrap().recv();
        let Ok(task) = next else { return };
        task();
    }
}
// ANCHOR_END: pool

const TASKS: u32 = 2_000;
static DONE: AtomicU32 = AtomicU32::new(0);

fn tiny_task() {
    DONE.fetch_add(1, SeqCst);
}

// ANCHOR: two-ways
fn on_a_thread_each() {
    // Two at a time, like the pool below.
    for _ in 0..TASKS / 2 {
        let pair = [thread::spawn(tiny_task), thread::spawn(tiny_task)];
        for thread in pair {
            thread.join().unwrap();
        }
    }
}

fn on_a_pool() {
    let pool = Pool::new(2);
    for _ in 0..TASKS {
        pool.execute(tiny_task);
    }
    pool.close();
}
// ANCHOR_END: two-ways

fn time(name: &str, run: fn()) {
    let start = Instant::now();
    run();
    println!("{name}: {:.1?} per task", start.elapsed() / TASKS);
    assert_eq!(DONE.swap(0, SeqCst), TASKS);
}

fn main() {
    time("a thread each", on_a_thread_each);
    time("a pool of two", on_a_pool);
}

#[test]
fn both_ways_run_every_task() {
    main();
}
