//! Changing the sizes of a live pool, and starting workers ahead of need.

use std::sync::Arc;
use std::time::Duration;

use poollab_core::kit::Refusal;
use poollab_core::sync::{Mutex, VolatileBool, VolatileU64, VolatileUsize};
use poollab_core::{InvalidSizes, Resize, Sizes};

use super::shutdown::Wake;
use super::{Bound, ThreadPoolExecutor};
use crate::queue::Ticket;

/// The sizes, as the volatile fields that workers and submitters read without a lock.
pub(super) struct VolatileSizes {
    core: VolatileUsize,
    max: VolatileUsize,
    keep_alive_nanos: VolatileU64,
    core_timeout: VolatileBool,
    /// SAFE-11: changes are checked and made under this lock. Java's setters can race each other
    /// into a core size above max.
    whole: Mutex<Sizes>,
}

impl VolatileSizes {
    pub(super) fn new(sizes: Sizes) -> Self {
        Self {
            core: VolatileUsize::new(sizes.core),
            max: VolatileUsize::new(sizes.max),
            keep_alive_nanos: VolatileU64::new(nanos(sizes.keep_alive)),
            core_timeout: VolatileBool::new(sizes.core_timeout),
            whole: Mutex::new(sizes),
        }
    }

    #[inline]
    pub(super) fn core(&self) -> usize {
        self.core.load()
    }

    #[inline]
    pub(super) fn max(&self) -> usize {
        self.max.load()
    }

    pub(super) fn keep_alive(&self) -> Duration {
        Duration::from_nanos(self.keep_alive_nanos.load())
    }

    #[inline]
    pub(super) fn core_timeout(&self) -> bool {
        self.core_timeout.load()
    }

    /// Returns the sizes before and after.
    fn change(&self, change: Resize) -> Result<(Sizes, Sizes), InvalidSizes> {
        let mut whole = self.whole.lock();
        let (old, new) = (*whole, whole.after(change)?);
        *whole = new;
        // Core never passes max, even between these stores.
        self.max.store(new.max.max(old.max));
        self.core.store(new.core);
        self.max.store(new.max);
        self.keep_alive_nanos.store(nanos(new.keep_alive));
        self.core_timeout.store(new.core_timeout);
        Ok((old, new))
    }
}

fn nanos(duration: Duration) -> u64 {
    u64::try_from(duration.as_nanos()).unwrap_or(u64::MAX)
}

impl ThreadPoolExecutor {
    pub(crate) fn sizes(&self) -> Sizes {
        *self.sizes.whole.lock()
    }

    // ANCHOR: change_sizes
    /// Java's `setCorePoolSize`, `setMaximumPoolSize`, `setKeepAliveTime` and
    /// `allowCoreThreadTimeOut`.
    pub(crate) fn change_sizes(self: &Arc<Self>, change: Resize) -> Result<(), InvalidSizes> {
        let (old, new) = self.sizes.change(change)?;
        let workers = self.ctl.get().workers();
        // An idle worker chose how long to wait from the old sizes.
        if (new.core != old.core && workers > new.core)
            || workers > new.max
            || new.keep_alive < old.keep_alive
            || (new.core_timeout && !old.core_timeout)
        {
            self.interrupt_idle_workers(Wake::All);
        }
        // SIZE-08: one new worker for each queued task, up to the increase.
        let wanted = new.core.saturating_sub(old.core).min(self.work_queue.len());
        for _ in 0..wanted {
            if self.add_idle_worker(Bound::Core).is_err() || self.work_queue.is_empty() {
                break;
            }
        }
        self.grow_if_outnumbered();
        self.chassis.much_room_made();
        Ok(())
    }
    // ANCHOR_END: change_sizes

    pub(crate) fn prestart_core_thread(self: &Arc<Self>) -> bool {
        self.add_idle_worker(Bound::Core).is_ok()
    }

    /// Sees that a task that was put straight into the queue has a worker, or else refuses it.
    #[inline]
    pub(crate) fn ensure_prestart(self: &Arc<Self>, ticket: Ticket) -> Result<(), Refusal> {
        match self.ctl.get().workers() {
            // Java asks this second. If the core size then drops to zero, no worker starts.
            0 => self.add_worker_for_queued(ticket, Bound::Max),
            workers if workers < self.sizes.core() => {
                self.add_worker_for_queued(ticket, Bound::Core)
            }
            _ => Ok(()),
        }
    }
}
