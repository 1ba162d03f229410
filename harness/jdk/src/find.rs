//! Looking for a JDK that is new enough.

use crate::process::Process;
use std::env::{self, consts::EXE_SUFFIX};
use std::ffi::OsStr;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::mpsc::RecvTimeoutError;
use std::time::Duration;

/// The oldest JDK release that poollab drives.
pub const OLDEST_SUPPORTED: u32 = 21;

/// The JDK release whose behaviour poollab follows.
pub const REFERENCE: u32 = 25;

const PROBE_LIMIT: Duration = Duration::from_secs(20);

/// An installed JDK that can launch a program from source.
#[derive(Clone, Debug)]
pub struct Jdk {
    java: PathBuf,
    version: String,
    release: u32,
}

/// Why there is no JDK to use: what was found in each place, and what is needed.
#[derive(Clone, Debug, thiserror::Error)]
#[error(
    "no usable JDK\n  JAVA_HOME: {java_home}\n  PATH: {path}\n\
     JDK {OLDEST_SUPPORTED} or later is needed ({REFERENCE} is the reference): \
     install one, then set JAVA_HOME or put its `java` first on PATH"
)]
pub struct NoJdk {
    java_home: String,
    path: String,
}

impl Jdk {
    /// The JDK in `JAVA_HOME` if it is usable, else the first `java` on `PATH` if that is.
    pub fn find() -> Result<Self, NoJdk> {
        Self::find_in(
            env::var_os("JAVA_HOME").as_deref(),
            env::var_os("PATH").as_deref(),
        )
    }

    /// Like [`find`](Self::find), given the values of the two variables.
    pub fn find_in(java_home: Option<&OsStr>, path: Option<&OsStr>) -> Result<Self, NoJdk> {
        let program = format!("java{EXE_SUFFIX}");
        let java_home = match java_home.filter(|home| !home.is_empty()) {
            None => "not set".to_owned(),
            Some(home) => match Self::probe(Path::new(home).join("bin").join(&program)) {
                Ok(jdk) => return Ok(jdk),
                Err(finding) => finding,
            },
        };
        env::split_paths(path.unwrap_or_default())
            .filter(|dir| !dir.as_os_str().is_empty())
            .map(|dir| dir.join(&program))
            .find(|java| java.is_file())
            .map_or_else(|| Err("has no `java`".to_owned()), Self::probe)
            .map_err(|path| NoJdk { java_home, path })
    }

    /// The JDK for a test that needs one. Without one it says so loudly and returns `None`.
    ///
    /// # Panics
    ///
    /// If there is none and `CI` is set: there, a skipped comparison must not look like a pass.
    pub fn for_test(test: &str) -> Option<Self> {
        Self::find()
            .inspect_err(|why| {
                assert!(env::var_os("CI").is_none(), "CI must have a JDK, but {why}");
                // Not `eprintln!`, which the test harness hides when a test passes.
                let _ = writeln!(io::stderr(), "\n*** NOT RUN: {test} ***\n{why}\n");
            })
            .ok()
    }

    /// The path of the `java` launcher.
    pub fn java(&self) -> &Path {
        &self.java
    }

    /// The full version, such as `25.0.2`.
    pub fn version(&self) -> &str {
        &self.version
    }

    /// The feature release, such as 25.
    pub fn release(&self) -> u32 {
        self.release
    }

    fn probe(java: PathBuf) -> Result<Self, String> {
        let finding = |what: String| format!("{} {what}", java.display());
        let banner = output(&java, "-version").map_err(finding)?;
        let Some((version, release)) = banner.iter().find_map(|line| parse_version(line)) else {
            let said = banner.join(" ");
            return Err(finding(format!(
                "did not give its version; it said {said:?}"
            )));
        };
        if release < OLDEST_SUPPORTED {
            return Err(finding(format!("is version {version}, which is too old")));
        }
        let modules = output(&java, "--list-modules").map_err(finding)?;
        let has = |module| modules.iter().any(|line| line.starts_with(module));
        if has("java.base") && !has("jdk.compiler") {
            let what = format!("is version {version}, but a JRE: it has no compiler");
            return Err(finding(what));
        }
        Ok(Self {
            version: version.to_owned(),
            release,
            java,
        })
    }
}

/// Everything that `java OPTION` prints, on both streams.
fn output(java: &Path, option: &str) -> Result<Vec<String>, String> {
    let mut command = Command::new(java);
    command.arg(option);
    let mut process = Process::spawn(command).map_err(|e| format!("could not be run: {e}"))?;
    let mut lines = Vec::new();
    loop {
        match process.read_line(PROBE_LIMIT) {
            Ok(line) if lines.len() < 1000 => lines.push(line),
            Err(RecvTimeoutError::Timeout) => {
                return Err(format!("did not answer `{option}` in {PROBE_LIMIT:?}"));
            }
            _ => break,
        }
    }
    lines.extend(process.end().1);
    Ok(lines)
}

/// Reads `openjdk version "25.0.2" ...`. Release 8 and older call themselves `1.8.0_402`.
fn parse_version(line: &str) -> Option<(&str, u32)> {
    let (version, _) = line.split_once(" version \"")?.1.split_once('"')?;
    let modern = version.strip_prefix("1.").unwrap_or(version);
    let release = modern.split(|c: char| !c.is_ascii_digit()).next()?;
    Some((version, release.parse().ok()?))
}

#[cfg(test)]
mod tests {
    use super::parse_version;

    #[test]
    fn reads_every_style_of_version() {
        for (line, expected) in [
            (r#"openjdk version "25.0.2" 2026"#, Some(("25.0.2", 25))),
            (r#"openjdk version "26-ea""#, Some(("26-ea", 26))),
            (r#"java version "1.8.0_402""#, Some(("1.8.0_402", 8))),
            ("Picked up JAVA_TOOL_OPTIONS: -Xmx1g", None),
        ] {
            assert_eq!(parse_version(line), expected);
        }
    }
}
