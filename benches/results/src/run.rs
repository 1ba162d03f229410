//! Where and when something was measured.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// Tells runs apart: the start, in milliseconds since 1970.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct RunId(pub u64);

/// One sitting on one machine. Times drift between runs, so only ratios within one count.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Run {
    /// What measurements refer to it by.
    pub id: RunId,
    /// When it started, as RFC 3339 in UTC.
    pub started: String,
    /// How thorough it was: `quick`, `short` or `full`.
    pub plan: String,
    /// What it ran on.
    pub machine: Machine,
    /// The versions of poollab, rustc, the JDK and each peer crate.
    pub versions: BTreeMap<String, String>,
    /// What a reader should know about the whole run: no JDK found, an unoptimised build.
    pub notes: Vec<String>,
}

/// The hardware and the operating system.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Machine {
    /// The processor's model name.
    pub cpu: String,
    /// The hardware threads that the process may use.
    pub cores: usize,
    /// Physical memory, where it could be read.
    pub memory_bytes: Option<u64>,
    /// The system's name and version.
    pub os: String,
    /// The instruction set, such as `x86_64`.
    pub arch: String,
}
