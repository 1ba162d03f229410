//! Instruments: clocks, memory, the distance between cores, and work of a known length.

mod cross_core;
mod memory;
mod stopwatch;
mod work;

pub use cross_core::cross_core_latency;
pub use memory::Footprint;
pub use stopwatch::Stopwatch;
pub(crate) use stopwatch::cpu_time_of;
pub use work::Work;

use std::time::Duration;

pub(crate) fn nanos(duration: Duration) -> u64 {
    duration.as_nanos() as u64
}
