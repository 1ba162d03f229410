//! Threads that use a pool which is not theirs.

use std::sync::mpsc::channel;

use poollab_core::prelude::*;
use poollab_core::sync::thread;
use poollab_stealing::Pool;

#[test]
fn a_guest_that_helps_after_an_orderly_end_is_not_interrupted() {
    let [closed, other] = [(); 2].map(|()| Pool::builder().parallelism(1).build().unwrap());
    closed.close();
    let [(started, has_started), (helped, was_helped), (end, may_end)] =
        [(); 3].map(|()| channel());
    let (_, was_interrupted) = std::thread::scope(|threads| {
        // The closed pool has no workers, so only the guest below can take the second closure.
        let joiner = threads.spawn(|| {
            closed.join(
                move || was_helped.recv().unwrap(),
                move || {
                    helped.send(()).unwrap();
                    end.send(()).unwrap();
                    thread::is_interrupted()
                },
            )
        });
        // This guest helps while it waits for a fork that the other pool's worker has taken.
        let other = &other;
        closed.scope(move |scope| {
            other.install(move || {
                scope.fork(move || started.send(()).map(|()| may_end.recv()));
                has_started.recv().unwrap();
            });
        });
        joiner.join().unwrap()
    });
    assert!(!was_interrupted);
}

#[test]
fn a_task_from_another_pools_worker_or_from_a_guest_goes_to_the_pools_own() {
    let pool = |name| Pool::builder().parallelism(1).name(name).build().unwrap();
    let thread_name = || std::thread::current().name().map(String::from);
    let (here, there) = (pool("here"), pool("there"));
    let from_guest = here.install(|| here.submit(thread_name).unwrap());
    assert_eq!(from_guest.get().unwrap().unwrap(), "here-1");
    let from_worker = here.submit(move || there.submit(thread_name).unwrap().get());
    let ran_on = from_worker.unwrap().get().unwrap();
    assert_eq!(ran_on.unwrap().unwrap(), "there-1");
}
