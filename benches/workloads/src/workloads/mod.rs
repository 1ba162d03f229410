//! The workloads. Each takes one sample, checks the result, and panics if it is wrong.
//!
//! `java/Workloads.java` has the same ones for the JDK. Change both together.

pub(crate) mod costs;
mod gate;
pub(crate) mod latency;
pub(crate) mod service;
pub(crate) mod special;
mod tally;
pub(crate) mod throughput;

pub(crate) use throughput::{CAPTURES, RESULT};
