//! The figures that can be read off a sample, and their units.

use serde::{Deserialize, Serialize};

use crate::Sample;

/// A figure that can be read off a [`Sample`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Metric {
    /// Elapsed time per operation.
    Time,
    /// Elapsed time of the whole sample.
    TotalTime,
    /// Processor time per operation.
    Cpu,
    /// Processor time as a share of one core.
    CpuShare,
    /// Memory gained per operation.
    Memory,
    /// The median latency.
    P50,
    /// The 99th percentile of latency.
    P99,
    /// The ideal time as a share of the elapsed time.
    Efficiency,
}

impl Metric {
    /// Its value in `sample`, if the sample has the readings for it.
    pub fn of(self, sample: &Sample) -> Option<f64> {
        let per_operation = |total: u64| total as f64 / sample.operations as f64;
        let share_of_wall = |ns: u64| 100.0 * ns as f64 / sample.wall_ns as f64;
        let value = match self {
            Self::Time => per_operation(sample.wall_ns),
            Self::TotalTime => sample.wall_ns as f64,
            Self::Cpu => per_operation(sample.cpu_ns?),
            Self::CpuShare => share_of_wall(sample.cpu_ns?),
            Self::Memory => per_operation(sample.memory_bytes?),
            Self::P50 => sample.latency?.p50_ns as f64,
            Self::P99 => sample.latency?.p99_ns as f64,
            Self::Efficiency => share_of_wall(sample.ideal_ns?),
        };
        value.is_finite().then_some(value)
    }

    /// The unit of its values.
    pub fn unit(self) -> Unit {
        match self {
            Self::Time | Self::TotalTime | Self::Cpu | Self::P50 | Self::P99 => Unit::Nanoseconds,
            Self::CpuShare | Self::Efficiency => Unit::Percent,
            Self::Memory => Unit::Bytes,
        }
    }

    /// Whether a larger value is the better one.
    pub fn higher_is_better(self) -> bool {
        self == Self::Efficiency
    }

    /// A heading for it, given the workload's [`operation`](crate::Workload::operation).
    pub fn label(self, operation: &str) -> String {
        match self {
            Self::Time => format!("time per {operation}"),
            Self::TotalTime => "total time".into(),
            Self::Cpu => format!("CPU per {operation}"),
            Self::CpuShare => "CPU use".into(),
            Self::Memory => format!("memory per {operation}"),
            Self::P50 => "latency p50".into(),
            Self::P99 => "latency p99".into(),
            Self::Efficiency => "efficiency".into(),
        }
    }
}

/// What a number measures.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Unit {
    /// A time.
    Nanoseconds,
    /// An amount of memory.
    Bytes,
    /// A share, out of 100.
    Percent,
    /// A rate.
    PerSecond,
    /// So many times something else.
    Ratio,
    /// A plain number.
    Count,
}

impl Unit {
    /// Writes a value to about three figures, in a multiple that suits its size.
    ///
    /// ```
    /// # use poollab_results::Unit;
    /// assert_eq!(Unit::Nanoseconds.format(24_310.0), "24.3 µs");
    /// assert_eq!(Unit::Bytes.format(2048.0), "2 KiB");
    /// assert_eq!(Unit::Ratio.format(0.5), "0.5×");
    /// ```
    pub fn format(self, value: f64) -> String {
        let (step, suffixes): (f64, &[&str]) = match self {
            Self::Nanoseconds => (1e3, &[" ns", " µs", " ms", " s"]),
            Self::Bytes => (1024.0, &[" B", " KiB", " MiB", " GiB"]),
            Self::PerSecond => (1e3, &["/s", "k/s", "M/s", "G/s"]),
            Self::Count => (1e3, &["", "k", "M", "G"]),
            Self::Percent => (1.0, &["%"]),
            Self::Ratio => (1.0, &["×"]),
        };
        let (mut value, mut multiple) = (value, 0);
        while value.abs().round() >= step && multiple + 1 < suffixes.len() {
            value /= step;
            multiple += 1;
        }
        let decimals = (2.0 - value.abs().log10().floor()).clamp(0.0, 4.0);
        let scale = 10f64.powf(decimals);
        format!("{}{}", (value * scale).round() / scale, suffixes[multiple])
    }
}
