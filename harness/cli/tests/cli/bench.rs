use poollab_results::Results;

use crate::{finish, poollab};

#[test]
fn it_prints_ratios_and_saves_what_it_timed() {
    let dir = tempfile::tempdir().unwrap();
    let run = finish(
        poollab()
            .args(["bench", "sparse", "--on", "rayon,tokio"])
            .current_dir(&dir),
    );
    assert_eq!(run.status, Some(0), "{run:?}");
    assert!(
        run.stdout.contains("vs best peer") && run.stdout.contains("1×"),
        "{run:?}"
    );
    let saved = Results::load(&dir.path().join("poollab-report/results.json")).unwrap();
    assert_eq!(saved.benchmarks[0].measurements.len(), 2);
}

#[test]
fn a_quick_run_saves_nothing() {
    let dir = tempfile::tempdir().unwrap();
    let run = finish(
        poollab()
            .args(["bench", "--quick", "sparse", "--on", "rayon"])
            .current_dir(&dir),
    );
    assert_eq!(run.status, Some(0), "{run:?}");
    assert_eq!(dir.path().read_dir().unwrap().count(), 0);
}

#[test]
fn an_unknown_name_is_bad_input() {
    let run = finish(poollab().args(["bench", "--on", "rayn"]));
    assert_eq!(run.status, Some(2));
    assert!(
        run.stderr.contains("`rayn`") && run.stderr.contains("rayon"),
        "{run:?}"
    );
}

#[test]
fn a_missing_jdk_is_a_note_unless_it_was_asked_for() {
    let without_jdk = |args: &[&str]| {
        let mut command = poollab();
        command.args(["bench", "--smoke", "timers"]).args(args);
        finish(command.env_remove("JAVA_HOME").env("PATH", ""))
    };
    let (unasked, asked) = (without_jdk(&[]), without_jdk(&["--on", "jdk"]));
    assert_eq!((unasked.status, asked.status), (Some(0), Some(1)));
    assert!(
        unasked.stderr.contains("The JDK was not timed"),
        "{unasked:?}"
    );
    assert!(asked.stderr.contains("no usable JDK"), "{asked:?}");
}
