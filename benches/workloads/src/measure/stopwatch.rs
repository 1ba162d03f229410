//! Elapsed and processor time.

use std::time::{Duration, Instant};

use cpu_time::ProcessTime;
use poollab_results::Sample;

use super::nanos;

/// Measures elapsed time, and the processor time of the whole process.
#[derive(Debug)]
pub struct Stopwatch {
    cpu: Option<ProcessTime>,
    wall: Instant,
}

impl Stopwatch {
    /// Starts it.
    pub fn start() -> Self {
        Self {
            cpu: ProcessTime::try_now().ok(),
            wall: Instant::now(),
        }
    }

    /// Stops it, and gives a sample of so many operations.
    pub fn stop(self, operations: u64) -> Sample {
        Sample {
            operations,
            wall_ns: nanos(self.wall.elapsed()),
            cpu_ns: self.cpu.and_then(|cpu| cpu.try_elapsed().ok()).map(nanos),
            ..Sample::default()
        }
    }
}

/// The processor time of another process. A JVM can read its own only in steps of 10 ms.
#[cfg(target_os = "linux")]
pub(crate) fn cpu_time_of(pid: i32) -> Option<Duration> {
    let mut clock = 0;
    let mut time = libc::timespec {
        tv_sec: 0,
        tv_nsec: 0,
    };
    // SAFETY: each call writes only through its pointer, to a local of the right type.
    let read = unsafe {
        libc::clock_getcpuclockid(pid, &mut clock) == 0
            && libc::clock_gettime(clock, &mut time) == 0
    };
    read.then(|| Duration::new(time.tv_sec as u64, time.tv_nsec as u32))
}

#[cfg(not(target_os = "linux"))]
pub(crate) fn cpu_time_of(_pid: i32) -> Option<Duration> {
    None
}
