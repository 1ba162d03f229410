//! Memory, read from outside. A counting allocator would slow the pools that allocate most.

use std::fs;

const RESIDENT: &str = "RssAnon:";
const ADDRESSES: &str = "VmSize:";

/// The process's memory at some moment, against which growth is measured.
#[derive(Debug)]
pub struct Footprint {
    resident: u64,
    addresses: u64,
    heap: u32,
}

impl Footprint {
    /// Takes the baseline. It needs Linux and glibc, and gives `None` elsewhere.
    pub fn start() -> Option<Self> {
        allocator::release_free_memory();
        Some(Self {
            heap: allocator::in_use()?,
            resident: status(RESIDENT)?,
            addresses: status(ADDRESSES)?,
        })
    }

    /// The bytes gained by now: of heap in use or of resident memory, whichever is more. The first
    /// misses threads' stacks, and the second misses pages that the allocator had kept.
    ///
    /// It holds up other threads' allocations, so do not call it while timing.
    pub fn gain(&self) -> Option<u64> {
        let heap = allocator::in_use()?.wrapping_sub(self.heap).cast_signed();
        let resident = status(RESIDENT)?.saturating_sub(self.resident);
        Some(resident.max(heap.try_into().unwrap_or(0)))
    }

    /// The address space gained by now, whether or not it has been touched.
    pub fn addresses_gained(&self) -> Option<u64> {
        Some(status(ADDRESSES)?.saturating_sub(self.addresses))
    }
}

fn status(field: &str) -> Option<u64> {
    let status = fs::read_to_string("/proc/self/status").ok()?;
    let value = status.lines().find_map(|line| line.strip_prefix(field))?;
    let kibibytes: u64 = value.trim().strip_suffix(" kB")?.parse().ok()?;
    Some(kibibytes * 1024)
}

#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod allocator {
    pub(super) fn release_free_memory() {
        // SAFETY: `malloc_trim` is thread-safe, and touches only memory that is free.
        unsafe { libc::malloc_trim(0) };
    }

    /// Modulo 4 GiB. `mallinfo2` has wider fields, but would not link before glibc 2.33.
    pub(super) fn in_use() -> Option<u32> {
        // SAFETY: `mallinfo` takes no arguments, and reads each arena under its lock.
        let info = unsafe { libc::mallinfo() };
        Some(info.uordblks.wrapping_add(info.hblkhd).cast_unsigned())
    }
}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
mod allocator {
    pub(super) fn release_free_memory() {}

    pub(super) fn in_use() -> Option<u32> {
        None
    }
}
