use std::ops::ControlFlow::{Break, Continue};
use std::panic::resume_unwind;
use std::pin::pin;
use std::sync::{Arc, mpsc};
use std::task::{Context, Poll, Wake, Waker};
use std::time::Duration;

use poollab_core::kit::Promise;
use poollab_core::sync::{ManualClock, thread};
use poollab_core::{GetError, HandleState, Panic, Task};

struct PanicsOnDrop;

impl Drop for PanicsOnDrop {
    fn drop(&mut self) {
        resume_unwind(Box::new("in a destructor"));
    }
}

struct Bell(mpsc::Sender<&'static str>, &'static str);

impl Wake for Bell {
    fn wake(self: Arc<Self>) {
        self.0.send(self.1).unwrap();
    }
}

#[test]
fn a_handle_is_abandoned_even_if_the_captures_panic_as_they_are_dropped() {
    let capture = PanicsOnDrop;
    let (task, handle) = Task::with_handle(move || drop(capture));
    assert_eq!(
        Panic::catch(|| drop(task)).unwrap_err().message(),
        "in a destructor"
    );
    assert_eq!(handle.get(), Err(GetError::Abandoned));
}

#[test]
fn a_panic_whose_payload_panics_can_be_dropped() {
    let panic = Panic::catch(|| resume_unwind(Box::new(PanicsOnDrop))).unwrap_err();
    assert_eq!(Panic::catch(|| drop(panic)), Ok(()));
}

#[test]
fn the_first_clone_of_a_panic_gets_the_payload_and_the_rest_its_message() {
    let first = Panic::catch(|| resume_unwind(Box::new(7_u8))).unwrap_err();
    let second = first.clone();
    assert_eq!(first.into_payload().downcast_ref(), Some(&7_u8));
    assert_eq!(
        *second.into_payload().downcast::<String>().unwrap(),
        "a value that is not text"
    );
}

#[test]
fn a_listener_that_panics_does_not_silence_the_others() {
    let (task, handle) = Task::with_handle(|| 1);
    let (sender, heard) = mpsc::channel();
    handle.when_done(|| resume_unwind(Box::new("listener")));
    handle.when_done(move || sender.send(()).unwrap());
    assert_eq!(
        Panic::catch(|| task.run()).unwrap_err().message(),
        "listener"
    );
    assert_eq!((heard.try_recv(), handle.get()), (Ok(()), Ok(1)));
}

#[test]
fn waits_that_time_out_leave_nothing_behind() {
    let (_task, handle) = Task::with_handle(|| ());
    let clock = ManualClock::new();
    let waiter = clock.spawn(move || {
        let time_out = || {
            assert_eq!(
                handle.get_timeout(Duration::from_secs(1)),
                Err(GetError::TimedOut)
            )
        };
        time_out();
        allocation_counter::measure(|| (0..20).for_each(|_| time_out())).count_current
    });
    for _ in 0..21 {
        clock.settle().unwrap();
        clock.advance(Duration::from_secs(1));
    }
    // The clock's own alarms are allocated here and freed by `advance`: one node a wait.
    assert!(waiter.join().unwrap() <= 20);
}

#[test]
fn only_the_latest_waker_is_woken_and_none_outlives_the_future() {
    let (sender, rung) = mpsc::channel();
    let bells = ["old", "new", "dropped"].map(|name| Arc::new(Bell(sender.clone(), name)));
    let [old, new, dropped] = bells.clone().map(Waker::from);
    let (task, handle) = Task::with_handle(|| 1);

    let given_up = pin!(handle.clone().into_future()).poll(&mut Context::from_waker(&dropped));
    assert!(given_up.is_pending());
    let mut future = pin!(handle.into_future());
    assert!(
        future
            .as_mut()
            .poll(&mut Context::from_waker(&old))
            .is_pending()
    );
    assert!(
        future
            .as_mut()
            .poll(&mut Context::from_waker(&new))
            .is_pending()
    );
    task.run();

    assert_eq!(rung.try_iter().collect::<Vec<_>>(), ["new"]);
    assert_eq!(
        future.poll(&mut Context::from_waker(&new)),
        Poll::Ready(Ok(1))
    );
}

#[test]
fn a_promise_stays_pending_between_steps() {
    let (promise, handle) = Promise::new();
    let promise = promise.run_step(|| Continue(())).unwrap();
    assert_eq!(handle.state(), HandleState::Pending);
    assert!(promise.run_step(|| Break(7)).is_none());
    assert_eq!(handle.get(), Ok(7));
}

#[test]
fn a_promise_that_is_cancelled_during_a_step_does_not_come_back() {
    let (promise, handle) = Promise::<()>::new();
    let step = || {
        assert!(handle.cancel_and_interrupt());
        Continue(())
    };
    assert!(promise.run_step(step).is_none());
    assert!(thread::check_interrupt().is_err());
    assert_eq!(handle.get(), Err(GetError::Cancelled));
}
