//! Tests of the parts that no pool shows on its own. The conformance suite covers the rest.

mod bulk;
mod handle;
mod idle;
mod messages;
mod ring;
mod sync;
mod task;
