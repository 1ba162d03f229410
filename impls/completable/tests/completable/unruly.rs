//! User code that panics or calls back, in the places where a stage runs it in passing.

use std::cell::RefCell;
use std::pin::pin;
use std::sync::{Arc, mpsc};
use std::task::{Context, Wake, Waker};
use std::thread;

use poollab_completable::{Completer, Failure, Stage, any_of};
use poollab_core::{Panic, Policy, Task};

use crate::boom;

struct OnDrop<F: FnMut()>(F);

impl<F: FnMut()> Drop for OnDrop<F> {
    fn drop(&mut self) {
        self.0();
    }
}

#[test]
fn a_losing_values_destructor_can_use_the_stage() {
    let (completer, stage) = Stage::<Box<dyn Send>>::pending();
    let again = completer.clone();
    completer.complete(Box::new(()));
    assert!(!completer.complete(Box::new(OnDrop(move || assert!(again.is_done())))));
    assert!(stage.join().is_ok());
}

#[test]
fn a_destructor_that_panics_strands_no_other_stage() {
    let (completer, source) = Stage::pending();
    let source = source.shared();
    let explosive = || source.branch().then_apply(|_| Ok(OnDrop(|| boom())));
    drop(explosive());
    let last = source.branch().then_apply(|n: u32| Ok(n + 1));
    drop(any_of([explosive(), Stage::failed("first")]));
    completer.complete(1);
    assert_eq!(last.try_get(), Some(Ok(2)));
}

#[test]
fn a_clone_that_panics_fails_only_its_own_branch() {
    #[derive(Debug)]
    struct Fragile(crate::Tally);

    impl Clone for Fragile {
        fn clone(&self) -> Self {
            self.0.add();
            if self.0.get() == 1 {
                boom()
            } else {
                Self(self.0.clone())
            }
        }
    }

    let (completer, source) = Stage::pending();
    let source = source.shared();
    let branches = [source.branch(), source.branch()];
    completer.complete(Fragile(crate::Tally::default()));
    let outcomes = branches.map(Stage::join);
    assert!(
        matches!(outcomes, [Err(Failure::Panicked(_)), Ok(_)]),
        "{outcomes:?}"
    );
}

#[test]
fn a_waker_that_panics_does_not_reach_the_completer() {
    struct Explosive;

    impl Wake for Explosive {
        fn wake(self: Arc<Self>) {
            boom()
        }
    }

    let (completer, stage) = Stage::pending();
    let mut future = pin!(stage.into_future());
    let waker = Waker::from(Arc::new(Explosive));
    let mut poll = || future.as_mut().poll(&mut Context::from_waker(&waker));
    assert!(poll().is_pending());
    assert!(completer.complete(1));
    assert_eq!(poll(), Ok(1).into());
}

#[test]
fn a_completer_dropped_by_a_panic_abandons_its_stage() {
    let (completer, stage) = Stage::<u32>::pending();
    let stage = stage.when_complete(|_| boom());
    let unwound = Panic::catch(move || {
        let _held = completer;
        boom()
    });
    assert!(unwound.is_err());
    assert_eq!(stage.try_get(), Some(Err(Failure::Abandoned)));
}

#[test]
fn a_completer_left_in_a_thread_local_abandons_its_stage() {
    thread_local!(static KEPT: RefCell<Option<Completer<u32>>> = const { RefCell::new(None) });
    let (completer, stage) = Stage::pending();
    let stage = stage
        .then_apply(Ok)
        .then_compose(|n| Ok(Stage::completed(n)));
    let keeper = thread::spawn(|| {
        KEPT.set(Some(completer));
        // The crate's own thread-local is younger, and so is destroyed first.
        Stage::completed(0).then_apply(Ok);
    });
    keeper.join().unwrap();
    assert_eq!(stage.try_get(), Some(Err(Failure::Abandoned)));
}

#[test]
fn a_handles_outcome_becomes_the_stages() {
    let ends = |body: fn() -> u32, end: fn(Task)| {
        let (task, handle) = Task::with_handle(body);
        let stage = Stage::from(handle);
        assert!(!stage.is_done());
        end(task);
        stage.try_get().unwrap()
    };
    assert_eq!(ends(|| 1, Task::run), Ok(1));
    assert_eq!(ends(|| 1, drop), Err(Failure::Abandoned));
    assert!(matches!(
        ends(|| boom(), Task::run),
        Err(Failure::Panicked(_))
    ));
}

#[test]
fn handing_a_callback_to_a_full_pool_does_not_swallow_an_interrupt() {
    use poollab_core::prelude::*;
    use poollab_core::sync::thread;

    let pool = poollab_ctl::Pool::builder().core(1).queue_capacity(0);
    let pool = Arc::new(pool.policy(Policy::BLOCK).build().unwrap());
    let (_release, released) = mpsc::channel::<()>();
    pool.execute(move || _ = released.recv()).unwrap();
    thread::current().interrupt();
    let stage = Stage::completed(1).then_apply_async_on(pool.clone(), Ok);
    assert!(thread::check_interrupt().is_err());
    assert!(matches!(stage.try_get(), Some(Err(Failure::Rejected(_)))));
}
