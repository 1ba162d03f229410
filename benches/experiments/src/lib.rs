//! Measurements in place of rules of thumb.
//!
//! [`EXPERIMENTS`] each put a question to real pools, and compute a verdict from what they measure.
//! [`sizing`] works out a pool for a load, and checks the answer by running it. Both drive their
//! pools with the same load generator.

#![forbid(unsafe_code)]

mod chart;
mod evidence;
mod experiments;
mod java;
mod lab;
mod load;
mod rig;
pub mod sizing;

pub use experiments::{Design, EXPERIMENTS};
pub use lab::Lab;
