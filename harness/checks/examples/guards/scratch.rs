//! A copy of the workspace in which the guards are taken out. The real source is never written.

use std::collections::BTreeSet;
use std::env::{self, consts::EXE_SUFFIX};
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, ensure};
use poollab_checks::workspace_root;
use walkdir::WalkDir;

/// It stays under `target/guards` between runs, so that each build is incremental.
pub(crate) struct Scratch {
    home: PathBuf,
    /// Keeps a second run from patching the same copy.
    _lock: File,
}

impl Scratch {
    pub(crate) fn open() -> anyhow::Result<Self> {
        let home = workspace_root().join("target/guards");
        fs::create_dir_all(&home).with_context(|| format!("cannot create {}", home.display()))?;
        let lock = File::create(home.join("lock"))?;
        if lock.try_lock().is_err() {
            eprintln!("waiting for another run of the guards to end");
            lock.lock()?;
        }
        Ok(Self { home, _lock: lock })
    }

    /// Builds the checker from the source as it is, and keeps it out of the way of later builds.
    pub(crate) fn build_unpatched(&self) -> anyhow::Result<PathBuf> {
        let kept = self.home.join(format!("unpatched{EXE_SUFFIX}"));
        fs::copy(self.build(None)?, &kept)?;
        Ok(kept)
    }

    /// Builds the checker with `text` in place of `file`. The next build replaces it.
    pub(crate) fn build_patched(&self, file: &str, text: &str) -> anyhow::Result<PathBuf> {
        self.build(Some((Path::new(file), text)))
            .context("the patched source does not compile")
    }

    fn build(&self, patched: Option<(&Path, &str)>) -> anyhow::Result<PathBuf> {
        let (tree, target) = (self.home.join("tree"), self.home.join("target"));
        mirror(workspace_root(), &tree, patched)?;
        let output = Command::new(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()))
            .args(["build", "--quiet", "--profile", "guards"])
            .args(["--package", "poollab-checks", "--example", "loom"])
            .current_dir(&tree)
            .env("CARGO_TARGET_DIR", &target)
            .env("CARGO_INCREMENTAL", "1")
            // Unlike RUSTFLAGS, nothing overrides this. A patch may well leave code unused.
            .env(
                "CARGO_ENCODED_RUSTFLAGS",
                "--cfg=poollab_loom\x1f-Awarnings",
            )
            .output()
            .context("cannot run cargo")?;
        ensure!(
            output.status.success(),
            "{}",
            String::from_utf8_lossy(&output.stderr).trim()
        );
        Ok(target.join(format!("guards/examples/loom{EXE_SUFFIX}")))
    }
}

/// Makes `to` a copy of `from`. A file that is the same is left alone, so cargo does not rebuild it.
fn mirror(from: &Path, to: &Path, patched: Option<(&Path, &str)>) -> anyhow::Result<()> {
    let wanted = files_under(from)?;
    for file in &wanted {
        let content = match patched {
            Some((patched, text)) if patched == file => text.into(),
            _ => fs::read(from.join(file)).with_context(|| file.display().to_string())?,
        };
        let copy = to.join(file);
        if fs::read(&copy).ok().as_ref() != Some(&content) {
            fs::create_dir_all(copy.parent().unwrap_or(to))?;
            fs::write(&copy, content).with_context(|| copy.display().to_string())?;
        }
    }
    for stale in files_under(to)?.difference(&wanted) {
        fs::remove_file(to.join(stale))?;
        // An empty directory would still count as a member of the workspace.
        _ = stale
            .ancestors()
            .skip(1)
            .try_for_each(|directory| fs::remove_dir(to.join(directory)));
    }
    Ok(())
}

fn files_under(root: &Path) -> anyhow::Result<BTreeSet<PathBuf>> {
    let is_source = |entry: &walkdir::DirEntry| {
        let is_hidden = entry.file_name().as_encoded_bytes().starts_with(b".");
        // Cargo marks every target directory, whatever it is called.
        let is_built = entry.file_name() == "target" || entry.path().join("CACHEDIR.TAG").exists();
        !is_hidden && !is_built
    };
    let mut files = BTreeSet::new();
    for entry in WalkDir::new(root)
        .min_depth(1)
        .into_iter()
        .filter_entry(is_source)
    {
        let entry = entry?;
        if entry.file_type().is_file() {
            files.insert(entry.path().strip_prefix(root)?.to_owned());
        }
    }
    Ok(files)
}
