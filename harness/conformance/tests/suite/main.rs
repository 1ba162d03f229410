//! Tests of the suite itself.

mod broken;
mod capabilities;
mod isolation;
