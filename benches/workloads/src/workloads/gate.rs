//! Keeps a pool's workers busy, so that tasks queue up.

use crossbeam_channel::Sender;

use super::tally::Tally;
use crate::Pool;
use crate::case::Job;

/// Holds every worker until it is dropped, which a failed check also does.
pub(crate) struct Gate {
    _open_on_drop: Sender<()>,
}

impl Gate {
    pub(crate) fn hold(pool: &impl Pool, job: &Job) -> Self {
        let (sender, receiver) = crossbeam_channel::bounded::<()>(0);
        let arrived = Tally::new();
        let workers = job.setup.workers as u64;
        for worker in 0..workers {
            let receiver = receiver.clone();
            pool.execute(move || {
                arrived.record(worker);
                let _ = receiver.recv();
            });
        }
        arrived.wait_for(workers, job.patience);
        Self {
            _open_on_drop: sender,
        }
    }
}
