//! What every poollab executor shares.

mod panic;
pub mod sync;

pub use panic::Panic;
