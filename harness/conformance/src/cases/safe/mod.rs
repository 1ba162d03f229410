//! SAFE: where the contract asks for more than the JDK gives.

pub(super) mod blocking;
pub(super) mod ending;
pub(super) mod fates;
pub(super) mod resources;
pub(super) mod threads;
