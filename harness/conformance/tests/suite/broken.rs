//! A check that cannot fail is no check. Each pool here is `condvar` with one fault, and the
//! clause that forbids the fault must catch it.

use std::sync::Arc;
use std::time::Duration;

use poollab_condvar::Pool;
use poollab_conformance::{
    Adapter, Admission, Capacity, Cell, Counter, Interrupted, Order, Panic, PoolError, Rejected,
    Resize, RunState, Setup, Subject, Task, Verdict, contract, subjects,
};
use poollab_core::sync::thread;
use poollab_core::{Policy, prelude::*};

/// One call, or the setup, done wrongly.
#[derive(Clone, Copy)]
enum Fault {
    Setup(fn(&mut Setup)),
    Execute(fn(&Pool, Task) -> Result<Admission, Rejected>),
    Shutdown(fn(&Pool)),
    ShutdownNow(fn(&Pool) -> Vec<Task>),
    AwaitTermination(fn(&Pool, Duration) -> Result<bool, Interrupted>),
    State(fn(RunState) -> RunState),
    Count(Counter, fn(&Pool) -> usize),
    Resize(fn(&Pool, Resize) -> Resize),
}

struct Broken(Pool, Fault);

impl Adapter for Broken {
    fn execute(&self, task: Task) -> Result<Admission, Rejected> {
        match self.1 {
            Fault::Execute(execute) => execute(&self.0, task),
            _ => self.0.execute(task),
        }
    }

    fn shutdown(&self) {
        match self.1 {
            Fault::Shutdown(shutdown) => shutdown(&self.0),
            _ => self.0.shutdown(),
        }
    }

    fn shutdown_now(&self) -> Vec<Task> {
        match self.1 {
            Fault::ShutdownNow(shutdown_now) => shutdown_now(&self.0),
            _ => self.0.shutdown_now(),
        }
    }

    fn await_termination(&self, limit: Duration) -> Result<bool, Interrupted> {
        match self.1 {
            Fault::AwaitTermination(wait) => wait(&self.0, limit),
            _ => self.0.await_termination(limit),
        }
    }

    fn state(&self) -> RunState {
        match self.1 {
            Fault::State(distort) => distort(self.0.state()),
            _ => self.0.state(),
        }
    }

    fn count(&self, counter: Counter) -> usize {
        let stats = self.0.stats();
        match (self.1, counter) {
            (Fault::Count(wrong, count), _) if wrong == counter => count(&self.0),
            (_, Counter::PoolSize) => stats.pool_size,
            (_, Counter::Active) => stats.active,
            (_, Counter::Queued) => stats.queued,
            (_, Counter::Completed) => stats.completed as usize,
        }
    }

    fn resize(&self, change: Resize) -> Result<(), PoolError> {
        Ok(self.0.change_sizes(match self.1 {
            Fault::Resize(distort) => distort(&self.0, change),
            _ => change,
        })?)
    }

    fn elastic(&self) -> Option<&dyn ElasticPool> {
        Some(&self.0)
    }
}

fn check(clause: &str, fault: Fault) -> Cell {
    let condvar = subjects().into_iter().find(|subject| subject.name() == "condvar").unwrap();
    let subject = Subject::new("broken", condvar.capabilities(), move |mut setup| {
        if let Fault::Setup(tamper) = fault {
            tamper(&mut setup);
        }
        let order = match setup.order {
            Order::Fifo => poollab_condvar::Order::Fifo,
            Order::Priority => poollab_condvar::Order::Priority,
        };
        let builder = Pool::builder().capacity(setup.capacity.unwrap_or_default()).order(order);
        Ok(Broken(setup.configure(setup.configure_sizes(builder)).build()?, fault))
    });
    subject.check(contract::clause(clause).unwrap())
}

/// Each clause must fail with the fault, and pass on the same wrapper without it.
macro_rules! faults {
    ($($name:ident breaks $($clause:literal)+: $fault:expr;)*) => {$(
        #[test]
        fn $name() {
            for clause in [$($clause),+] {
                assert_eq!(check(clause, $fault).verdict, Verdict::Fail, "{clause} missed it");
                assert_eq!(check(clause, Fault::Setup(|_| ())).verdict, Verdict::Pass, "{clause}");
            }
        }
    )*};
}

faults! {
    shutdown_drops_the_queue breaks "STATE-04" "ADMIT-14" "REJECT-07" "FAIL-02":
        Fault::Shutdown(|pool| { pool.shutdown(); pool.remove_where(&mut |_| true); });
    shutdown_is_a_stop breaks "STATE-02" "INTERRUPT-02":
        Fault::Shutdown(|pool| _ = pool.shutdown_now());
    shutdown_waits breaks "STATE-04" "STATE-06":
        Fault::Shutdown(Pool::close);
    shutdown_does_nothing breaks "STATE-07" "STATE-10" "ADMIT-08" "REJECT-02" "REJECT-04" "INTERRUPT-03" "SAFE-08":
        Fault::Shutdown(|_| ());
    stop_returns_nothing breaks "STATE-05" "SAFE-13":
        Fault::ShutdownNow(|pool| { pool.shutdown_now(); Vec::new() });
    stop_reverses_the_queue breaks "STATE-05":
        Fault::ShutdownNow(|pool| pool.shutdown_now().into_iter().rev().collect());
    stop_interrupts_nobody breaks "INTERRUPT-04" "INTERRUPT-05":
        Fault::ShutdownNow(|pool| { pool.shutdown(); pool.remove_where(&mut |_| true) });
    stop_leaks_its_tasks breaks "SAFE-01":
        Fault::ShutdownNow(|pool| { std::mem::forget(pool.shutdown_now()); Vec::new() });
    termination_comes_early breaks "STATE-08" "STATE-12":
        Fault::AwaitTermination(|pool, _| Ok(pool.state().is_shutdown()));
    awaiting_shuts_down breaks "STATE-12":
        Fault::AwaitTermination(|pool, limit| { pool.shutdown(); pool.await_termination(limit) });
    awaiting_checks_the_flag_first breaks "STATE-13":
        Fault::AwaitTermination(|pool, limit| thread::check_interrupt().and_then(|()| pool.await_termination(limit)));
    there_is_no_stop_state breaks "STATE-03" "STATE-15":
        Fault::State(|state| if state == RunState::Stop { RunState::Shutdown } else { state });
    there_is_no_tidying_state breaks "STATE-02" "STATE-07":
        Fault::State(|state| if state == RunState::Tidying { RunState::Terminated } else { state });
    the_terminated_hook_runs_twice breaks "STATE-09":
        Fault::Setup(|setup| setup.on_terminated = setup.on_terminated.take().map(|hook| Arc::new(move |stats: &_| { hook(stats); hook(stats) }) as _));
    the_terminated_hook_is_forgotten breaks "STATE-10" "STATE-11":
        Fault::Setup(|setup| setup.on_terminated = None);

    it_grows_before_it_queues breaks "ADMIT-01" "ADMIT-02" "ADMIT-03" "ADMIT-05" "ADMIT-12":
        Fault::Setup(|setup| setup.core = setup.max);
    it_never_grows breaks "ADMIT-03" "ADMIT-04" "ADMIT-07":
        Fault::Setup(|setup| setup.max = setup.core.max(1));
    it_has_one_worker_too_many breaks "ADMIT-04" "ADMIT-09" "SIZE-01":
        Fault::Setup(|setup| setup.max += 1);
    its_queue_has_one_place_too_many breaks "ADMIT-04" "ADMIT-07" "ADMIT-10" "REJECT-06" "REJECT-09" "FUTURE-07" "FUTURE-14" "SAFE-04":
        Fault::Setup(|setup| if let Some(Capacity::Bounded(places)) = &mut setup.capacity { *places += 1 });
    it_loses_tasks breaks "ADMIT-06" "ADMIT-09" "FUTURE-02" "FUTURE-12" "EXEC-02":
        Fault::Execute(|_, task| { std::mem::forget(task); Ok(Admission::Accepted) });
    it_hides_rejections breaks "ADMIT-04" "ADMIT-11" "REJECT-02" "STATS-07" "SAFE-02" "SAFE-16":
        Fault::Execute(|pool, task| pool.execute(task).or(Ok(Admission::Accepted)));
    it_ignores_the_thread_factory breaks "ADMIT-10" "ADMIT-11" "FAIL-03" "SAFE-03":
        Fault::Setup(|setup| setup.thread_factory = None);
    it_ignores_priorities breaks "REJECT-08" "SAFE-10":
        Fault::Setup(|setup| setup.order = Order::Fifo);

    it_ignores_its_policy breaks "REJECT-01" "REJECT-03" "REJECT-04" "REJECT-05" "REJECT-06" "REJECT-07" "REJECT-10" "FAIL-10" "SAFE-08":
        Fault::Setup(|setup| setup.policy = None);
    its_default_is_caller_runs breaks "REJECT-02":
        Fault::Setup(|setup| _ = setup.policy.get_or_insert(Policy::CallerRuns));

    its_keep_alive_is_too_short breaks "SIZE-02" "SIZE-09":
        Fault::Setup(|setup| setup.keep_alive /= 2);
    its_keep_alive_is_too_long breaks "SIZE-03" "SIZE-04" "SIZE-09" "STATS-03" "SAFE-15":
        Fault::Setup(|setup| setup.keep_alive *= 100);
    its_core_workers_retire breaks "SIZE-04":
        Fault::Setup(|setup| setup.core_timeout = true);
    it_ignores_resizing breaks "SIZE-05" "SIZE-07" "SIZE-08" "SIZE-09" "SIZE-10" "SIZE-11" "SIZE-12":
        Fault::Resize(|pool, _| Resize::Max(pool.sizes().max));

    it_swallows_panics breaks "FAIL-01" "FAIL-06" "SAFE-06":
        Fault::Execute(|pool, task| pool.execute(task.around(|task| _ = Panic::catch(|| task.run()))));
    it_has_no_panic_handler breaks "FAIL-01" "FAIL-07" "FAIL-08" "FAIL-09" "EXEC-03":
        Fault::Setup(|setup| setup.on_uncaught_panic = None);
    it_skips_the_before_hook breaks "FAIL-05" "FAIL-07" "SAFE-01":
        Fault::Setup(|setup| setup.before_task = None);
    it_skips_the_after_hook breaks "FAIL-05" "FAIL-06" "FAIL-08":
        Fault::Setup(|setup| setup.after_task = None);
    tasks_start_interrupted breaks "FUTURE-08" "FUTURE-11" "INTERRUPT-06":
        Fault::Execute(|pool, task| pool.execute(task.around(|task| { thread::current().interrupt(); task.run() })));

    its_size_leaves_out_idle_workers breaks "STATS-01":
        Fault::Count(Counter::PoolSize, |pool| pool.stats().active);
    its_active_count_has_idle_workers breaks "STATS-02":
        Fault::Count(Counter::Active, |pool| pool.stats().pool_size);
    its_completed_count_leaves_out_panics breaks "STATS-04" "STATS-05":
        Fault::Count(Counter::Completed, |pool| pool.stats().completed.saturating_sub(pool.stats().panics) as usize);
    its_completed_count_runs_ahead breaks "STATS-08":
        Fault::Count(Counter::Completed, |pool| pool.stats().task_count() as usize);
    drop_does_not_wait breaks "SAFE-05":
        Fault::Execute(|pool, task| { pool.detach(); pool.execute(task) });
}

#[test]
fn a_failure_says_what_was_expected_what_happened_and_how_the_pool_stood() {
    let detail = check("STATE-03", Fault::State(|_| RunState::Running)).detail.unwrap();
    let lines: Vec<_> = detail.lines().filter(|line| !line.starts_with("at: ")).collect();
    let expected = [
        "expected: the state to be Stop",
        "happened: it was Running",
        "pool:     STOP (core 1, max 1, queue capacity 65536): 1 workers, 1 active, 0 queued, \
         0 completed, 0 panics, 0 rejected, 0 discarded, 0 abandoned",
        "case:     STATE-03 shutdown_does_not_undo_a_stop",
    ];
    assert_eq!(lines, expected);
    assert!(detail.contains("state.rs:"), "{detail}");
}

#[test]
fn a_hang_names_the_clause_and_the_pools_state() {
    let detail = check("STATE-04", Fault::Shutdown(Pool::close)).detail.unwrap();
    for part in ["it hung, with every thread parked", "SHUTDOWN", "1 active", "STATE-04"] {
        assert!(detail.contains(part), "{detail}");
    }
}
