//! The directory that `compare`, `bench` and `report` share.

use std::path::PathBuf;

/// The `--out` option, for `#[command(flatten)]`.
#[derive(Debug, clap::Args)]
pub(crate) struct OutDir {
    /// The directory of the results and the report
    #[arg(long = "out", value_name = "DIR", default_value = "poollab-report")]
    pub(crate) path: PathBuf,
}

impl OutDir {
    pub(crate) fn results_file(&self) -> PathBuf {
        self.path.join(poollab_results::FILE_NAME)
    }
}
