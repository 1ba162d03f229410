//! Reads the file, and replaces it in one step.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::{fmt, process};

use serde::de::Error as _;
use serde::{Deserialize, Serialize};

use crate::Results;

/// The name of the results file in an output directory.
pub const FILE_NAME: &str = "results.json";

/// The version of the format. It goes up when an older poollab would misread the file.
pub const FORMAT: u32 = 1;

const MEASURE: &str = "`poollab compare` (two minutes) or `just bench` (everything)";

/// Why a results file could not be read or written.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the messages describe the fields")]
pub enum Error {
    /// There is no file.
    #[error("there are no results at {path}; to measure some, run {MEASURE}")]
    Missing { path: PathBuf },
    /// The file is not a whole results file.
    #[error("the results in {path} are damaged ({cause}); to measure again, run {MEASURE}")]
    Damaged {
        path: PathBuf,
        cause: serde_json::Error,
    },
    /// A later version of poollab wrote the file.
    #[error(
        "the results in {path} are from a newer poollab (format {format}; this one reads \
         {FORMAT}); update poollab, or to measure again, run {MEASURE}"
    )]
    Newer { path: PathBuf, format: u32 },
    /// The system would not let us read the file.
    #[error("cannot read the results in {path}: {cause}")]
    Read { path: PathBuf, cause: io::Error },
    /// The file could not be written. Any earlier one is still whole.
    #[error("cannot write the results to {path}: {cause}")]
    Write { path: PathBuf, cause: io::Error },
}

/// Where [`Results::update`] moved a file that it could not add to. It displays as a notice.
#[derive(Debug)]
pub struct SetAside(pub PathBuf);

impl fmt::Display for SetAside {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let path = self.0.display();
        write!(
            f,
            "the earlier results were damaged or from a newer poollab; they are now in {path}"
        )
    }
}

#[derive(Deserialize)]
struct Header {
    format: u32,
}

#[derive(Serialize)]
struct Versioned<'a> {
    format: u32,
    #[serde(flatten)]
    results: &'a Results,
}

impl Results {
    /// Reads a results file.
    pub fn load(path: &Path) -> Result<Self, Error> {
        let path = path.to_owned();
        let bytes = match fs::read(&path) {
            Ok(bytes) => bytes,
            Err(e) if e.kind() == io::ErrorKind::NotFound => return Err(Error::Missing { path }),
            Err(cause) => return Err(Error::Read { path, cause }),
        };
        // The version is read alone first: a newer file need not have today's shape.
        match serde_json::from_slice(&bytes) {
            Ok(Header { format }) if format > FORMAT => Err(Error::Newer { path, format }),
            header => header
                .and_then(|_| Self::parse(&bytes))
                .map_err(|cause| Error::Damaged { path, cause }),
        }
    }

    /// Replaces the file at `path`, making its directory if need be. A reader, or a crash, sees
    /// either the old file or the new one.
    pub fn save(&self, path: &Path) -> Result<(), Error> {
        self.write(path).map_err(write_error(path))
    }

    /// Applies `change` to the results at `path`, or to empty ones if there are none, and saves.
    ///
    /// A damaged or newer file is renamed, so that measuring again works and destroys nothing.
    pub fn update(path: &Path, change: impl FnOnce(&mut Self)) -> Result<Option<SetAside>, Error> {
        let (mut results, set_aside) = match Self::load(path) {
            Ok(results) => (results, None),
            Err(Error::Missing { .. }) => (Self::default(), None),
            Err(Error::Damaged { .. } | Error::Newer { .. }) => {
                let moved = set_aside(path).map_err(write_error(path))?;
                (Self::default(), Some(moved))
            }
            Err(error) => return Err(error),
        };
        change(&mut results);
        results.save(path)?;
        Ok(set_aside)
    }

    fn parse(bytes: &[u8]) -> serde_json::Result<Self> {
        let results: Self = serde_json::from_slice(bytes)?;
        let unknown = results.runs_in_use().find(|&id| results.run(id).is_none());
        match unknown {
            Some(id) => Err(serde_json::Error::custom(format!("no run {}", id.0))),
            None => Ok(results),
        }
    }

    fn write(&self, path: &Path) -> io::Result<()> {
        let bytes = serde_json::to_vec(&Versioned {
            format: FORMAT,
            results: self,
        })?;
        // JSON has no NaN: one would be written as null, and make the whole file unreadable.
        Self::parse(&bytes)?;

        if let Some(directory) = path.parent() {
            fs::create_dir_all(directory)?;
        }
        let draft = path.with_added_extension(format!("{}.tmp", process::id()));
        let written = File::create(&draft)
            .and_then(|mut file| file.write_all(&bytes).and_then(|()| file.sync_all()))
            .and_then(|()| fs::rename(&draft, path));
        if written.is_err() {
            let _ = fs::remove_file(&draft);
        }
        written
    }
}

fn write_error(path: &Path) -> impl FnOnce(io::Error) -> Error {
    let path = path.to_owned();
    |cause| Error::Write { path, cause }
}

fn set_aside(path: &Path) -> io::Result<SetAside> {
    let mut names = (1u64..).map(|n| path.with_added_extension(format!("old{n}")));
    let free = names.find(|name| !name.exists()).expect("names never end");
    fs::rename(path, &free)?;
    Ok(SetAside(free))
}
