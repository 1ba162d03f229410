//! A memory fence in two halves, so that the side that runs seldom can bear the whole cost.

use std::sync::atomic::compiler_fence;

use poollab_core::sync::MODEL_CHECKED;
use poollab_core::sync::atomic::{Ordering::SeqCst, fence};

/// How a deque's owner and its thieves make sure that one of them sees the other.
///
/// Each side writes, fences and then reads what the other writes. The owner does that at every
/// fork and a thief only at a steal, so it pays to make the owner's half free.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fences {
    asymmetric: bool,
}

impl Fences {
    /// Asymmetric fences where the system has them, and [`portable`](Self::portable) ones elsewhere.
    ///
    /// On Linux the owner pays nothing, and a thief spends microseconds in `membarrier`, which
    /// interrupts each core that is running this process. The first call in a process that already
    /// has several threads can take some milliseconds.
    pub fn fastest() -> Self {
        Self {
            asymmetric: !MODEL_CHECKED && system::register(),
        }
    }

    /// An ordinary fence on both sides: a few nanoseconds each, and no system call.
    pub fn portable() -> Self {
        Self { asymmetric: false }
    }

    /// Whether the thief pays for both sides.
    pub fn is_asymmetric(self) -> bool {
        self.asymmetric
    }

    // ANCHOR: fences
    /// The frequent half. It counts as a `SeqCst` fence, but only against [`heavy`](Self::heavy).
    #[inline]
    pub(crate) fn light(self) {
        if self.asymmetric {
            // The processor may still reorder. `heavy` has the kernel fence it when that matters.
            compiler_fence(SeqCst);
        } else {
            std::hint::cold_path();
            fence(SeqCst);
        }
    }

    /// The rare half.
    pub(crate) fn heavy(self) {
        fence(SeqCst);
        if self.asymmetric {
            system::fence_every_thread();
        }
    }
    // ANCHOR_END: fences
}

#[cfg(all(target_os = "linux", not(miri)))]
mod system {
    use rustix::thread::{MembarrierCommand, membarrier};

    pub(super) fn register() -> bool {
        membarrier(MembarrierCommand::RegisterPrivateExpedited).is_ok()
    }

    pub(super) fn fence_every_thread() {
        if let Err(error) = membarrier(MembarrierCommand::PrivateExpedited) {
            // Going on could run a task twice, and unwinding could free a fork that is in use.
            eprintln!("poollab: membarrier stopped working ({error}); use Fences::portable");
            std::process::abort();
        }
    }
}

#[cfg(not(all(target_os = "linux", not(miri))))]
mod system {
    pub(super) fn register() -> bool {
        false
    }

    pub(super) fn fence_every_thread() {
        unreachable!("asymmetric fences were never registered");
    }
}
