//! Carrying context across threads with `wrap_tasks`.

use std::cell::Cell;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use poollab::completable::supply_async_on;
use poollab::prelude::*;
use poollab::{GetError, Panic, Policy, SerialExecutor, Task, presets};

use crate::{Rig, SECOND, takes};

thread_local!(static REQUEST: Cell<Option<u32>> = const { Cell::new(None) });

// ANCHOR: carry
fn carrying_the_request<B: Configure>(builder: B) -> B {
    builder.wrap_tasks(|| {
        let request = REQUEST.get(); // On the submitter.
        move |task: Task| {
            let own = REQUEST.replace(request); // On the worker.
            let outcome = Panic::catch(|| task.run());
            REQUEST.set(own);
            outcome.unwrap_or_else(|panic| panic.resume());
        }
    })
}
// ANCHOR_END: carry

#[test]
fn each_task_sees_its_own_submitters_context() {
    for rig in Rig::each(carrying_the_request) {
        for request in [Some(1), None, Some(2)] {
            REQUEST.set(request);
            assert_eq!(rig.submit(|| REQUEST.get()).unwrap().get(), Ok(request));
            rig.pass(Duration::ZERO);
            let bulk = rig.invoke_any([|| Ok::<_, ()>(REQUEST.get())]);
            assert_eq!(bulk.unwrap(), request);
            rig.pass(Duration::ZERO);
        }
    }
}

#[test]
fn context_follows_a_chain_of_async_stages() {
    for rig in Rig::each(carrying_the_request) {
        REQUEST.set(Some(1));
        let stage = supply_async_on(&*rig, || Ok(poollab::sync::thread::sleep(SECOND)?)).unwrap();
        REQUEST.set(Some(2));
        let stage = stage.then_apply_async_on(Arc::clone(&rig.pool), |()| Ok(REQUEST.get()));
        rig.pass(SECOND);
        assert_eq!(stage.join(), Ok(Some(1)));
    }
}

#[test]
fn a_serial_executors_tasks_each_see_their_own_context() {
    for rig in Rig::each(carrying_the_request) {
        let serial = SerialExecutor::new(Arc::clone(&rig.pool));
        let requests = [Some(1), None, Some(2)];
        let seen = requests.map(|request| {
            REQUEST.set(request);
            let slow = || {
                takes(SECOND)();
                REQUEST.get()
            };
            serial.submit(slow).unwrap()
        });
        for (request, seen) in requests.into_iter().zip(seen) {
            rig.pass(SECOND);
            assert_eq!(seen.get(), Ok(request));
        }
    }
}

#[test]
fn context_reaches_a_timer() {
    let timers = carrying_the_request(presets::scheduled(1, 1))
        .build()
        .unwrap();
    REQUEST.set(Some(1));
    let timer = timers.schedule(Duration::ZERO, || REQUEST.get()).unwrap();
    assert_eq!(timer.get(), Ok(Some(1)));
}

#[test]
fn wrappers_nest_once_each_however_often_the_task_was_offered() {
    let calls = Arc::new(Mutex::new(Vec::new()));
    let noting = |name| {
        let calls = Arc::clone(&calls);
        move || {
            let calls = Arc::clone(&calls);
            move |task: Task| {
                calls
                    .lock()
                    .unwrap()
                    .extend(task.label().map(|label| format!("{name} {label}")));
                task.run();
            }
        }
    };
    let clock = poollab::sync::ManualClock::new();
    let pool = presets::single(1)
        .clock(&clock)
        .policy(Policy::DiscardOldest);
    let pool = pool
        .wrap_tasks(noting("inner"))
        .wrap_tasks(noting("outer"))
        .build()
        .unwrap();
    pool.execute(takes(SECOND)).unwrap();
    for label in ["dropped", "offered twice"] {
        pool.execute(Task::from(|| ()).with_label(label)).unwrap();
    }
    clock.settle().unwrap();
    clock.advance(SECOND);
    pool.close();
    assert_eq!(
        *calls.lock().unwrap(),
        ["outer offered twice", "inner offered twice"]
    );
}

#[test]
fn a_wrapper_that_does_not_run_the_task_abandons_it() {
    for rig in Rig::each(|options| options.wrap_tasks(|| drop)) {
        assert_eq!(rig.submit(|| ()).unwrap().get(), Err(GetError::Abandoned));
    }
}
