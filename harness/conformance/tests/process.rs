//! The parts of SAFE-06 and SAFE-15 that concern the whole process, and so need one to themselves.

use std::alloc::System;
use std::panic;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex, mpsc};

use cap::Cap;
use poollab_core::sync::ManualClock;
use poollab_core::{Capacity, DEFAULT_QUEUE_CAPACITY, Policy, prelude::*};

#[global_allocator]
static HEAP: Cap<System> = Cap::new(System, usize::MAX);

/// Each test has the process while it holds this.
static PROCESS: Mutex<()> = Mutex::new(());

#[test]
fn task_panics_reach_the_processs_own_hook() {
    static SEEN: AtomicUsize = AtomicUsize::new(0);
    let _alone = PROCESS.lock();
    let default_hook = panic::take_hook();
    panic::set_hook(Box::new(|_| _ = SEEN.fetch_add(1, SeqCst)));
    let pools: [Box<dyn ExecutorService>; _] = [
        Box::new(poollab_ctl::Pool::builder().build().unwrap()),
        Box::new(poollab_condvar::Pool::builder().build().unwrap()),
        Box::new(poollab_per_task::Pool::builder().build().unwrap()),
        Box::new(poollab_stealing::Pool::builder().build().unwrap()),
    ];
    let seen = pools.map(|pool| {
        pool.execute(|| panic!("executed")).unwrap();
        drop(pool.submit(|| panic!("submitted and never read")));
        pool.close();
        SEEN.swap(0, SeqCst)
    });
    panic::set_hook(default_hook);
    assert_eq!(seen, [2; _]);
}

/// Sends a burst through a pool of one, and gives how many more bytes are in use once it is idle.
/// The first `backlog` tasks pile up behind a busy worker.
fn bytes_kept<P: ExecutorService>(backlog: usize, build: impl Fn(&ManualClock) -> P) -> usize {
    let _alone = PROCESS.lock();
    let clock = ManualClock::new();
    let pool = build(&clock);
    pool.set_policy(Policy::BLOCK);
    let before = HEAP.allocated();
    let (open, gate) = mpsc::channel::<()>();
    pool.execute(move || _ = gate.recv()).unwrap();
    let submit = |tasks| (0..tasks).for_each(|_| _ = pool.execute(|| ()).unwrap());
    submit(backlog);
    drop(open);
    submit(BURST - backlog);
    clock.settle().unwrap();
    assert_eq!(pool.stats().completed, 1 + BURST as u64);
    HEAP.allocated().saturating_sub(before)
}

const BURST: usize = 1_000_000;
/// A backlog of the whole burst takes about fifty times this.
const NEAR: usize = 1 << 20;
/// What a ring of the default capacity keeps once it has been full.
const RING: usize = 64 * DEFAULT_QUEUE_CAPACITY;

#[test]
fn ctl_gives_its_memory_back() {
    let builder = || poollab_ctl::Pool::builder().core(1).queue_capacity(Capacity::Unbounded);
    let kept = bytes_kept(BURST, |clock| builder().clock(clock).build().unwrap());
    assert!(kept < NEAR, "{kept} bytes");
}

#[test]
fn ctl_on_the_ring_keeps_only_its_slots() {
    let builder = || poollab_ctl::Pool::builder().core(1);
    let kept =
        bytes_kept(DEFAULT_QUEUE_CAPACITY - 1, |clock| builder().clock(clock).build().unwrap());
    assert!(kept < RING + NEAR, "{kept} bytes");
}

#[test]
fn condvar_gives_its_memory_back() {
    let builder = || poollab_condvar::Pool::builder().core(1).capacity(Capacity::Unbounded);
    let kept = bytes_kept(BURST, |clock| builder().clock(clock).build().unwrap());
    assert!(kept < NEAR, "{kept} bytes");
}

#[test]
fn stealing_keeps_only_the_slots_of_its_ring() {
    let builder = || poollab_stealing::Pool::builder().parallelism(1);
    let kept =
        bytes_kept(DEFAULT_QUEUE_CAPACITY - 1, |clock| builder().clock(clock).build().unwrap());
    assert!(kept < RING + NEAR, "{kept} bytes");
}

#[test]
fn stealing_gives_back_the_memory_of_its_deques() {
    let _alone = PROCESS.lock();
    let clock = ManualClock::new();
    let pool = poollab_stealing::Pool::builder().parallelism(1).clock(&clock).build().unwrap();
    let (pool, before) = (Arc::new(pool), HEAP.allocated());
    let own = Arc::clone(&pool);
    let burst = move || {
        (0..BURST).for_each(|_| _ = own.execute(|| ()).unwrap());
        poollab_stealing::scope(|scope| (0..BURST).for_each(|_| _ = scope.fork(|| ())));
    };
    pool.execute(burst).unwrap();
    clock.settle().unwrap();
    assert_eq!(pool.stats().completed, 1 + BURST as u64);
    let kept = HEAP.allocated().saturating_sub(before);
    assert!(kept < NEAR, "{kept} bytes");
}
