//! Work that is always there must not starve work that lies elsewhere.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, mpsc};

use poollab_core::prelude::*;
use poollab_stealing::{Order, Pool};

const FOR_EVER: usize = 100_000;

#[test]
fn a_task_that_keeps_resubmitting_lets_outsiders_in() {
    fn poll(pool: Arc<Pool>, stop: Arc<AtomicBool>, polls: usize, done: mpsc::Sender<usize>) {
        if stop.load(SeqCst) || polls == FOR_EVER {
            return done.send(polls).unwrap();
        }
        let own = Arc::clone(&pool);
        pool.execute(move || poll(own, stop, polls + 1, done))
            .unwrap();
    }
    for order in [Order::Lifo, Order::Fifo] {
        let pool = Arc::new(Pool::builder().parallelism(1).order(order).build().unwrap());
        let stop = Arc::new(AtomicBool::new(false));
        let ((open, gate), (done, polls)) = (mpsc::channel(), mpsc::channel());
        let (own, flag) = (Arc::clone(&pool), Arc::clone(&stop));
        pool.execute(move || poll(own, flag, gate.recv().unwrap(), done))
            .unwrap();
        pool.execute(move || stop.store(true, SeqCst)).unwrap();
        open.send(0).unwrap();
        assert!(polls.recv().unwrap() <= 1024);
    }
}

#[test]
fn a_full_queue_does_not_hide_what_waits_behind_a_long_task() {
    let pool = Pool::builder().parallelism(2).queue_capacity(FOR_EVER);
    let pool = Arc::new(pool.build().unwrap());
    let ((open, gate), (report, reports)) = (mpsc::channel::<()>(), mpsc::channel());
    let (ran, own) = (Arc::new(AtomicUsize::new(0)), Arc::clone(&pool));

    let started = report.clone();
    pool.execute(move || _ = (started.send(0), gate.recv()))
        .unwrap();
    reports.recv().unwrap();
    let (seen, (end_long_task, long_task)) = (Arc::clone(&ran), mpsc::channel::<()>());
    pool.execute(move || {
        let behind = report.clone();
        own.execute(move || behind.send(seen.load(SeqCst)).unwrap())
            .unwrap();
        _ = (report.send(0), long_task.recv());
    })
    .unwrap();
    reports.recv().unwrap();

    for ran in std::iter::repeat_n(ran, FOR_EVER) {
        pool.execute(move || _ = ran.fetch_add(1, SeqCst)).unwrap();
    }
    drop(open);
    let ran_first = reports.recv().unwrap();
    drop(end_long_task);
    assert!(ran_first < FOR_EVER / 10, "{ran_first}");
}

#[test]
fn a_task_deep_in_the_waiters_own_deque_is_left_to_a_spare_if_there_can_be_one() {
    for spares in [0, 1] {
        let pool = Pool::builder().parallelism(1).max_spares(spares);
        let pool = Arc::new(pool.build().unwrap());
        let (own, thread) = (Arc::clone(&pool), || std::thread::current().id());
        let waiter = pool.submit(move || {
            let handles = Vec::from_iter((0..200).map(|_| own.submit(thread).unwrap()));
            handles[100].get().unwrap() == thread()
        });
        assert_eq!(waiter.unwrap().get(), Ok(spares == 0), "{spares} spares");
    }
}
