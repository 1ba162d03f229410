//! rayon's `ThreadPool`: fixed in size, work-stealing, and ended only by dropping it.

use poollab_conformance::Capability::{Counts, Deques, PanicHandler, Queue, UnboundedQueue};
use poollab_conformance::{Adapter, Admission, Counter, Panic, Rejected, Subject, Task};

pub(crate) fn subject() -> Subject {
    let capabilities = [
        Queue,
        UnboundedQueue,
        Deques,
        PanicHandler,
        Counts(Counter::PoolSize),
    ];
    Subject::new("rayon", &capabilities, |setup| {
        // With no handler, a task's panic aborts the process. rayon's users set one, so we do too.
        let on_panic = move |payload| {
            if let Some(handler) = &setup.on_uncaught_panic {
                handler(&Panic::from(payload));
            }
        };
        let builder = rayon::ThreadPoolBuilder::new().num_threads(setup.max);
        Ok(Rayon(builder.panic_handler(on_panic).build()?))
    })
}

struct Rayon(rayon::ThreadPool);

impl Adapter for Rayon {
    fn execute(&self, task: Task) -> Result<Admission, Rejected> {
        self.0.spawn(|| task.run());
        Ok(Admission::Accepted)
    }

    fn count(&self, _pool_size: Counter) -> usize {
        self.0.current_num_threads()
    }
}
