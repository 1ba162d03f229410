//! `threadpool`: a fixed number of workers around a channel.

use poollab_conformance::Capability::{Counts, MortalWorkers, Queue, UnboundedQueue};
use poollab_conformance::Counter::{self, Active, Queued};
use poollab_conformance::{Adapter, Admission, Rejected, Subject, Task};

pub(crate) fn subject() -> Subject {
    let capabilities = [
        Queue,
        UnboundedQueue,
        MortalWorkers,
        Counts(Active),
        Counts(Queued),
    ];
    Subject::new("threadpool", &capabilities, |setup| {
        Ok(Threadpool(threadpool::ThreadPool::new(setup.max)))
    })
}

struct Threadpool(threadpool::ThreadPool);

impl Adapter for Threadpool {
    fn execute(&self, task: Task) -> Result<Admission, Rejected> {
        self.0.execute(|| task.run());
        Ok(Admission::Accepted)
    }

    fn count(&self, counter: Counter) -> usize {
        match counter {
            Active => self.0.active_count(),
            _ => self.0.queued_count(),
        }
    }
}
