use std::path::Path;
use std::{fs, io};

use poollab_results::{Conformance, FILE_NAME, Results};
use tempfile::TempDir;

use crate::{finish, poollab};

fn save_results(dir: &Path) {
    let results = Results {
        conformance: Some(Conformance::default()),
        ..Results::default()
    };
    results.save(&dir.join(FILE_NAME)).unwrap();
}

#[test]
fn prints_the_path_of_the_page_that_it_wrote() {
    let dir = TempDir::new().unwrap();
    save_results(&dir.path().join("poollab-report"));
    let run = finish(poollab().arg("report").current_dir(&dir));
    assert_eq!(run.status, Some(0), "{run:?}");
    let page = Path::new(run.stdout.trim_end());
    assert!(page.is_absolute() && page.ends_with("poollab-report/index.html"));
    assert!(fs::read_to_string(page).unwrap().contains("</html>"));
}

#[test]
fn results_without_a_matrix_get_one() {
    let dir = TempDir::new().unwrap();
    let file = dir.path().join(FILE_NAME);
    Results::default().save(&file).unwrap();
    let run = finish(poollab().args(["report", "--out"]).arg(dir.path()));
    assert_eq!(run.status, Some(0), "{run:?}");
    assert!(
        fs::read_to_string(run.stdout.trim_end())
            .unwrap()
            .contains("STATE-01")
    );
    assert!(Results::load(&file).unwrap().conformance.is_some());
}

#[test]
fn unusable_results_get_the_cause_and_the_command_and_leave_the_page_alone() {
    for (contents, cause) in [
        (None, "there are no results"),
        (Some(""), "damaged"),
        (Some(r#"{"format": 1, "runs": ["#), "damaged"),
        (Some(r#"{"format": 999}"#), "newer poollab"),
    ] {
        let dir = TempDir::new().unwrap();
        let page = dir.path().join("index.html");
        fs::write(&page, "earlier").unwrap();
        if let Some(contents) = contents {
            fs::write(dir.path().join(FILE_NAME), contents).unwrap();
        }
        let run = finish(poollab().args(["report", "--out"]).arg(dir.path()));
        assert_eq!((run.status, run.stdout.as_str()), (Some(2), ""), "{run:?}");
        assert!(run.stderr.contains(cause), "{run:?}");
        assert!(run.stderr.contains("`poollab compare`"), "{run:?}");
        assert_eq!(fs::read_to_string(page).unwrap(), "earlier");
    }
}

#[test]
fn a_page_that_cannot_be_written_is_an_error_that_names_it() {
    let dir = TempDir::new().unwrap();
    save_results(dir.path());
    fs::create_dir(dir.path().join("index.html")).unwrap();
    let run = finish(poollab().args(["report", "--out"]).arg(dir.path()));
    assert_eq!(run.status, Some(1));
    assert!(run.stderr.starts_with("error: cannot write"), "{run:?}");
    assert!(run.stderr.contains("index.html: "), "{run:?}");
}

#[test]
fn a_closed_pipe_ends_it_quietly() {
    let dir = TempDir::new().unwrap();
    save_results(dir.path());
    let (_, writer) = io::pipe().unwrap();
    let run = finish(
        poollab()
            .args(["report", "--out"])
            .arg(dir.path())
            .stdout(writer),
    );
    assert_eq!((run.status, run.stderr.as_str()), (Some(0), ""));
}
