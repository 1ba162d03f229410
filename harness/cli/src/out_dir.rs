//! The directory that `compare`, `bench`, `experiment` and `report` share.

use std::fs;
use std::path::PathBuf;

use anyhow::Context;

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

    /// Makes the directory, so that a bad path fails before anything is timed.
    pub(crate) fn create(&self) -> anyhow::Result<()> {
        fs::create_dir_all(&self.path)
            .with_context(|| format!("cannot make the directory {}", self.path.display()))
    }

    /// The last words of a command that saved results.
    pub(crate) fn saved(&self) -> String {
        let file = self.results_file();
        format!(
            "Saved in {}. `poollab report` draws the charts.",
            file.display()
        )
    }
}
