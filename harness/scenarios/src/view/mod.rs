//! Traces, shown to people.

mod svg;
mod table;
mod timeline;
mod words;

pub use table::Table;
pub use timeline::Timeline;
