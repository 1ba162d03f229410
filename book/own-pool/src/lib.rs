//! A first attempt at a pool, from `std` alone. A panic costs it a worker for good.

use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};

type Job = Box<dyn FnOnce() + Send>;

/// A fixed number of workers behind a channel.
pub struct TinyPool {
    jobs: Option<Sender<Job>>,
    workers: Vec<JoinHandle<()>>,
}

impl TinyPool {
    /// Starts `size` workers.
    pub fn new(size: usize) -> Self {
        assert!(size > 0, "a pool needs a worker");
        let (jobs, queue) = mpsc::channel();
        let queue = Arc::new(Mutex::new(queue));
        let start = |queue: Arc<_>| thread::spawn(move || work(&queue));
        Self {
            jobs: Some(jobs),
            workers: (0..size).map(|_| start(queue.clone())).collect(),
        }
    }

    /// Has a worker run `job`.
    pub fn spawn(&self, job: impl FnOnce() + Send + 'static) {
        if let Some(jobs) = &self.jobs {
            _ = jobs.send(Box::new(job));
        }
    }
}

fn work(queue: &Mutex<Receiver<Job>>) {
    let next = || queue.lock().unwrap().recv();
    while let Ok(job) = next() {
        job();
    }
}

impl Drop for TinyPool {
    fn drop(&mut self) {
        self.jobs = None;
        let others = self
            .workers
            .drain(..)
            .filter(|w| w.thread().id() != thread::current().id());
        others.for_each(|worker| _ = worker.join());
    }
}
