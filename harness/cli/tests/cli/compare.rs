use std::fs;
use std::path::Path;

use poollab_results::{FILE_NAME, Family, Results};
use tempfile::TempDir;

use crate::{finish, poollab};

#[test]
fn in_an_empty_folder_with_no_jdk_it_checks_times_and_prints_the_page() {
    let dir = TempDir::new().unwrap();
    let mut command = poollab();
    command
        .args(["compare", "--smoke", "--out", "my report"])
        .current_dir(&dir);
    let run = finish(command.env_remove("JAVA_HOME").env("PATH", dir.path()));
    assert_eq!(run.status, Some(0), "{run:?}");

    let page = Path::new(run.stdout.trim_end());
    assert!(page.ends_with("my report/index.html"), "{run:?}");
    let html = fs::read_to_string(page).unwrap();
    for expected in ["STATE-01", "round-trip", "<svg", "The JDK was not timed"] {
        assert!(html.contains(expected), "no {expected}");
    }

    let results = Results::load(&page.with_file_name(FILE_NAME)).unwrap();
    let checked = results.conformance.unwrap().subjects;
    let timed = &results.benchmarks[0].measurements;
    for (name, family) in [("ctl", Family::Ours), ("rayon", Family::RustPeer)] {
        assert!(checked.iter().any(|s| s.name == name && s.family == family));
        assert!(
            timed
                .iter()
                .any(|m| m.subject.name == name && !m.samples().is_empty())
        );
    }
}

#[test]
fn an_unusable_directory_is_refused_before_anything_runs() {
    let dir = TempDir::new().unwrap();
    let taken = dir.path().join("taken");
    fs::write(&taken, "a file").unwrap();
    let run = finish(poollab().args(["compare", "--out"]).arg(&taken));
    assert_eq!(run.status, Some(1));
    assert!(
        run.stderr.starts_with("error: ") && run.stderr.contains("taken"),
        "{run:?}"
    );
    assert_eq!(fs::read_to_string(taken).unwrap(), "a file");
}
