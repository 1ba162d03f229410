//! A port of Java's `ThreadPoolExecutor`.

pub mod locks;
pub mod queue;
