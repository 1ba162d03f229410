//! `rusty_pool`: core and max sizes over an unbounded channel.
//!
//! Its `shutdown` consumes the pool, so no call can follow it. The suite sees that as a drop.

use poollab_conformance::Capability::{
    Counts, Growth, MortalWorkers, Queue, Results, UnboundedQueue,
};
use poollab_conformance::Counter::{self, Active, PoolSize};
use poollab_conformance::{Adapter, Admission, Body, Pending, Rejected, Subject, Task};

pub(crate) fn subject() -> Subject {
    let capabilities = [
        Queue,
        UnboundedQueue,
        Growth,
        Results,
        MortalWorkers,
        Counts(PoolSize),
        Counts(Active),
    ];
    Subject::new("rusty_pool", &capabilities, |setup| {
        Ok(Rusty(rusty_pool::ThreadPool::new(
            setup.core,
            setup.max,
            setup.keep_alive,
        )))
    })
}

struct Rusty(rusty_pool::ThreadPool);

impl Adapter for Rusty {
    fn execute(&self, task: Task) -> Result<Admission, Rejected> {
        self.0.execute(|| task.run());
        Ok(Admission::Accepted)
    }

    fn evaluate(&self, body: Body) -> Result<Pending, Rejected> {
        let handle = self.0.evaluate(body);
        Ok(Box::new(|| handle.try_await_complete().ok()))
    }

    fn count(&self, counter: Counter) -> usize {
        let workers = self.0.get_current_worker_count();
        match counter {
            PoolSize => workers,
            _ => workers.saturating_sub(self.0.get_idle_worker_count()),
        }
    }
}
