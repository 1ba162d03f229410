use std::cell::RefCell;
use std::sync::{Arc, mpsc};
use std::time::Duration;

use poollab_core::sync::thread::{self, Unstarted};
use poollab_core::sync::{Clock, Deadline, Instant, ManualClock, VolatileBool, WaitList};

const SECOND: Duration = Duration::from_secs(1);

#[test]
fn a_sleeper_wakes_at_its_deadline_and_not_before() {
    let clock = ManualClock::new();
    let (sender, woke) = mpsc::channel();
    clock.spawn(move || {
        // The child inherits the clock.
        thread::spawn(move || sender.send((thread::sleep(2 * SECOND), Instant::now())));
    });
    clock.settle().unwrap();
    assert_eq!(clock.next_alarm(), Some(clock.now() + 2 * SECOND));
    for expected in [None, Some((Ok(()), clock.now() + 2 * SECOND))] {
        clock.advance(SECOND);
        clock.settle().unwrap();
        assert_eq!(woke.try_recv().ok(), expected);
    }
    assert_eq!(clock.next_alarm(), None);
}

#[test]
fn a_thread_on_the_clock_can_settle_the_others() {
    let clock = ManualClock::new();
    let inner = clock.clone();
    assert_eq!(clock.spawn(move || inner.settle()).join(), Ok(Ok(())));
}

#[test]
fn a_thread_that_fails_to_start_does_not_keep_the_clock_unsettled() {
    let clock = ManualClock::new();
    let unstartable = Unstarted::new(Clock::Manual(clock.clone())).stack_size(usize::MAX / 4);
    assert!(unstartable.start(|| ()).is_err());
    assert_eq!(clock.settle(), Ok(()));
}

#[test]
fn a_real_deadline_passes() {
    let deadline = Deadline::after(Duration::from_millis(1));
    assert!(WaitList::new().wait_for(deadline, || None::<()>).is_err());
    assert!(deadline.has_passed());
    assert!(!Deadline::after(Duration::MAX).has_passed());
}

#[test]
fn an_uninterruptible_wait_goes_on_and_keeps_the_flag() {
    let clock = ManualClock::new();
    let gate = Arc::new((VolatileBool::new(false), WaitList::new()));
    let waiter = clock.spawn({
        let gate = Arc::clone(&gate);
        move || {
            gate.1.wait_uninterruptibly(|| gate.0.load());
            (gate.0.load(), thread::is_interrupted())
        }
    });
    waiter.thread().interrupt();
    clock.settle().unwrap();
    gate.0.store(true);
    gate.1.notify_all();
    assert_eq!(waiter.join(), Ok((true, true)));
}

#[test]
fn a_destructor_that_runs_after_the_facades_own_can_still_be_unparked() {
    struct ParksOnDrop(mpsc::Sender<bool>);

    impl Drop for ParksOnDrop {
        fn drop(&mut self) {
            thread::current().unpark();
            thread::park();
            self.0.send(thread::current() == thread::current()).unwrap();
        }
    }

    thread_local!(static LATE: RefCell<Option<ParksOnDrop>> = const { RefCell::new(None) });
    let (sender, same_thread) = mpsc::channel();
    std::thread::spawn(|| {
        LATE.set(Some(ParksOnDrop(sender)));
        thread::current();
    });
    assert_eq!(same_thread.recv_timeout(60 * SECOND), Ok(true));
}

#[test]
fn a_wake_up_survives_a_condition_that_parks() {
    let wake_ups: [fn(&WaitList); 2] = [WaitList::notify_one, |_| thread::current().interrupt()];
    for wake in wake_ups {
        let clock = ManualClock::new();
        let (returned, has_returned) = mpsc::channel();
        clock.spawn(move || {
            let (list, mut looks) = (WaitList::new(), 0);
            let outcome = list.wait_for(Deadline::Never, || {
                looks += 1;
                // The second look is the one made from the list.
                if looks == 2 {
                    wake(&list);
                    thread::park();
                }
                (looks == 3).then_some(())
            });
            returned.send(outcome)
        });
        clock.settle().unwrap();
        assert_eq!(has_returned.try_recv(), Ok(Ok(())));
    }
}
