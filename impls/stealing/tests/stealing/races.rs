//! Real threads and real fences, which a model checker cannot have.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::thread;
use std::time::Duration;

use poollab_core::prelude::*;
use poollab_stealing::{Pool, join, managed_block, scope};

/// Counts the leaves of a binary tree, forking in another way at each level.
fn count_leaves(depth: u32, leaves: &AtomicUsize) {
    let below = || count_leaves(depth - 1, leaves);
    match depth % 4 {
        _ if depth == 0 => _ = leaves.fetch_add(1, SeqCst),
        1 => scope(|scope| _ = [scope.fork(below), scope.fork(below)].map(|fork| fork.join())),
        // The scope's fork lies on top of the join's.
        2 => scope(|scope| _ = join(|| _ = scope.fork(below), below)),
        _ => _ = join(below, below),
    }
}

fn leaves(depth: u32) -> usize {
    let leaves = AtomicUsize::new(0);
    count_leaves(depth, &leaves);
    leaves.into_inner()
}

#[test]
fn guests_and_workers_share_forks_while_workers_come_and_go() {
    for fences in crate::both_fences() {
        let builder = Pool::builder().parallelism(3).fences(fences);
        let pool = builder
            .keep_alive(Duration::from_micros(50))
            .build()
            .unwrap();
        thread::scope(|threads| {
            for _ in 0..3 {
                threads.spawn(|| {
                    for depth in (0..60).map(|round| round % 11) {
                        let submitted = pool.submit(move || leaves(depth)).unwrap();
                        assert_eq!(pool.install(|| leaves(depth)), 1 << depth);
                        assert_eq!(submitted.get(), Ok(1 << depth));
                    }
                });
            }
        });
    }
}

#[test]
fn a_long_loop_of_forks_runs_each_once() {
    let pool = Pool::builder().parallelism(2).build().unwrap();
    let mut runs = vec![0; 100_000];
    pool.scope(|scope| {
        runs.iter_mut()
            .for_each(|runs| _ = scope.fork(|| *runs += 1))
    });
    assert!(runs.iter().all(|&runs| runs == 1));
}

#[test]
fn a_scope_takes_forks_from_other_pools_and_plain_threads() {
    let [pool, other] = [(); 2].map(|()| Pool::builder().parallelism(1).build().unwrap());
    let leaves = AtomicUsize::new(0);
    pool.scope(|scope| {
        let fork = || _ = scope.fork(|| count_leaves(3, &leaves));
        other.join(fork, || pool.install(fork));
        thread::scope(|threads| _ = threads.spawn(fork));
    });
    assert_eq!(leaves.into_inner(), 3 << 3);
}

#[test]
fn tasks_that_wait_for_their_own_tasks_complete() {
    fn fibonacci(pool: &Arc<Pool>, n: u64) -> u64 {
        let submit = |n| {
            let own = Arc::clone(pool);
            pool.submit(move || fibonacci(&own, n)).unwrap()
        };
        if n < 2 {
            return n;
        }
        let (a, b) = (submit(n - 1), submit(n - 2));
        a.get().unwrap() + b.get().unwrap()
    }
    for (parallelism, spares) in [(1, 0), (1, 256), (2, 0), (3, 2), (4, 256)] {
        let builder = Pool::builder().parallelism(parallelism).max_spares(spares);
        assert_eq!(fibonacci(&Arc::new(builder.build().unwrap()), 18), 2584);
    }
}

#[test]
fn a_long_chain_of_waiting_tasks_spreads_over_spares() {
    fn length(pool: Arc<Pool>, links: u32) -> u32 {
        let own = Arc::clone(&pool);
        let rest = || pool.submit(move || length(own, links - 1)).unwrap();
        if links == 0 {
            0
        } else {
            1 + rest().get().unwrap()
        }
    }
    let builder = Pool::builder().parallelism(1).stack_size(512 << 10);
    assert_eq!(length(Arc::new(builder.build().unwrap()), 3_000), 3_000);
}

#[test]
fn stopping_in_mid_flight_gives_every_task_one_fate() {
    #[derive(Default)]
    struct Fates {
        accepted: AtomicUsize,
        ran: AtomicUsize,
    }
    fn spread(pool: &Arc<Pool>, fates: &Arc<Fates>, depth: u32) {
        let (own, shared) = (Arc::clone(pool), Arc::clone(fates));
        let task = move || {
            shared.ran.fetch_add(1, SeqCst);
            _ = (depth == 3).then(|| managed_block(thread::yield_now));
            (0..depth.min(2)).for_each(|_| spread(&own, &shared, depth - 1));
        };
        fates
            .accepted
            .fetch_add(pool.execute(task).is_ok().into(), SeqCst);
    }
    for (round, fences) in (0..60).zip(crate::both_fences().into_iter().cycle()) {
        let pool = Arc::new(
            Pool::builder()
                .parallelism(3)
                .fences(fences)
                .build()
                .unwrap(),
        );
        let fates = Arc::<Fates>::default();
        (0..300).for_each(|_| spread(&pool, &fates, round % 5));
        let returned = pool.shutdown_now().len();
        pool.close();
        let [accepted, ran] = [&fates.accepted, &fates.ran].map(|count| count.load(SeqCst));
        assert_eq!(
            (ran + returned, pool.stats().completed),
            (accepted, ran as u64)
        );
    }
}
