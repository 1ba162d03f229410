//! Model checks of the pools as they ship.
//!
//! A *model* is a small race, written once on the sync facade. It knows no checker: the `loom`
//! example explores every model, and the `guards` example shows that the models notice when a
//! guard is taken out. The book's page on model checking says how to run them and add one.
//!
//! The models exist only under `--cfg poollab_loom` or `--cfg poollab_shuttle`. An ordinary build
//! has just the [`report`] that a checker's process sends back, and the [`story`] in it.
//!
//! The `stress` module has the larger races, which the `shuttle` and `soak` examples play.

#[cfg(any(poollab_loom, poollab_shuttle))]
pub mod failure;
#[cfg(any(poollab_loom, poollab_shuttle))]
pub mod model;
#[cfg(any(poollab_loom, poollab_shuttle))]
pub mod models;
#[cfg(any(poollab_loom, poollab_shuttle))]
pub mod probe;
pub mod report;
pub mod story;
#[cfg(not(poollab_loom))]
pub mod stress;
#[cfg(any(poollab_loom, poollab_shuttle))]
pub mod subject;

use std::path::Path;

/// The root of the workspace that this was built from.
pub fn workspace_root() -> &'static Path {
    let package = Path::new(env!("CARGO_MANIFEST_DIR"));
    package.ancestors().nth(2).unwrap_or(package)
}
