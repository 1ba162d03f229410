use std::path::Path;
use std::process::Command;

use poollab_jdk::Jdk;
use poollab_reports::Report;
use poollab_results::{Experiment, FILE_NAME, Results};

use crate::{finish, poollab};

fn smoke(dir: &Path, names: &[&str], prepare: fn(&mut Command) -> &mut Command) -> Results {
    let mut command = poollab();
    command.args(["experiment", "--smoke", "--out"]).arg(dir);
    let run = finish(prepare(command.args(names)));
    assert_eq!(run.status, Some(0), "{run:?}");
    Results::load(&dir.join(FILE_NAME)).unwrap()
}

fn without_jdk(command: &mut Command) -> &mut Command {
    command.env_remove("JAVA_HOME").env("PATH", "")
}

fn draws_the_jdk(experiment: &Experiment) -> bool {
    let mut series = experiment.charts.iter().flat_map(|chart| &chart.series);
    series.any(|series| series.name.starts_with("jdk"))
}

#[test]
fn all_seven_run_without_a_jdk_and_are_drawn() {
    let dir = tempfile::tempdir().unwrap();
    let results = smoke(dir.path(), &[], without_jdk);
    assert_eq!(results.experiments.len(), 7);
    let report = Report::new(&results);
    for experiment in &results.experiments {
        let chart = format!("charts/experiment-{}-1.svg", experiment.id);
        assert!(report.files().contains_key(Path::new(&chart)), "{chart}");
        assert!(
            !experiment.verdict.contains("NaN") && !draws_the_jdk(experiment),
            "{experiment:?}"
        );
    }
    let notes = &results.experiments[6].notes;
    assert!(
        notes
            .iter()
            .any(|note| note.contains("JDK's figures are unavailable"))
    );
}

#[test]
fn one_experiment_leaves_the_others_results_alone() {
    let dir = tempfile::tempdir().unwrap();
    let first = smoke(dir.path(), &["separate-pools"], without_jdk);
    let both = smoke(dir.path(), &["fork-join"], without_jdk);
    assert_eq!(
        (both.experiments.len(), &both.experiments[0]),
        (2, &first.experiments[0])
    );
}

#[test]
fn an_unknown_name_is_bad_input() {
    let run = finish(poollab().args(["experiment", "outrage"]));
    assert_eq!(run.status, Some(2));
    assert!(run.stderr.contains("outage"), "{run:?}");
}

#[test]
#[ignore = "needs a JDK"]
fn live_jdk_answers_every_request() {
    if Jdk::for_test("the JDK's part in the experiments").is_none() {
        return;
    }
    let dir = tempfile::tempdir().unwrap();
    let results = smoke(dir.path(), &["thread-cost", "virtual-threads"], |command| {
        command
    });
    for experiment in &results.experiments {
        let failed = experiment.notes.iter().any(|note| note.contains("JDK"));
        assert!(draws_the_jdk(experiment) && !failed, "{experiment:?}");
    }
}
