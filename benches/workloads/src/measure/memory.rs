//! Resident memory. Counting allocations instead would slow the pools that allocate most.

use std::fs;

/// The process's resident memory at some moment, against which growth is measured.
#[derive(Debug)]
pub struct Footprint {
    baseline: u64,
}

impl Footprint {
    /// Takes the baseline. It needs Linux and glibc, and gives `None` elsewhere.
    pub fn start() -> Option<Self> {
        // Otherwise new allocations would reuse freed pages, and seem to cost nothing.
        release_free_memory()?;
        // This resets the high-water mark: see proc_pid_clear_refs(5).
        fs::write("/proc/self/clear_refs", "5").ok()?;
        Some(Self {
            baseline: status("VmRSS:")?,
        })
    }

    /// The bytes gained by now.
    pub fn gain(&self) -> Option<u64> {
        Some(status("VmRSS:")?.saturating_sub(self.baseline))
    }

    /// The most bytes gained at any moment so far.
    pub fn peak_gain(&self) -> Option<u64> {
        Some(status("VmHWM:")?.saturating_sub(self.baseline))
    }
}

fn status(field: &str) -> Option<u64> {
    let status = fs::read_to_string("/proc/self/status").ok()?;
    let value = status.lines().find_map(|line| line.strip_prefix(field))?;
    let kibibytes: u64 = value.trim().strip_suffix(" kB")?.parse().ok()?;
    Some(kibibytes * 1024)
}

#[cfg(all(target_os = "linux", target_env = "gnu"))]
fn release_free_memory() -> Option<()> {
    // SAFETY: `malloc_trim` is thread-safe, and touches only memory that is free.
    unsafe { libc::malloc_trim(0) };
    Some(())
}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
fn release_free_memory() -> Option<()> {
    None
}
