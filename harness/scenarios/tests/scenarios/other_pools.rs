//! Scenarios on the two pools that are not shaped like `ThreadPoolExecutor`.

use poollab_scenarios::{Answer, Frame, Subject};

use crate::play;

fn results(frames: &[Frame]) -> Vec<&str> {
    frames
        .iter()
        .map(|frame| frame.row.result.as_str())
        .collect()
}

/// What each frame says has no meaning.
fn meaningless(frames: &[Frame], subject: Subject) -> Vec<&str> {
    let ending = format!("` has no meaning on {subject}: ");
    let warnings = frames.iter().flat_map(|frame| &frame.warnings);
    warnings
        .map(|text| &text.split_once(&ending).unwrap().0[1..])
        .collect()
}

#[test]
fn what_has_no_meaning_is_said_and_the_rest_is_played() {
    let script = "pool core=1 max=2 queue=priority core-timeout=on\nexecute t1..t2 priority=1\n\
                  prestart\npurge\nresize max=3\nexpire";
    let both = [
        "core",
        "queue=priority",
        "core-timeout",
        "priority",
        "prestart",
        "purge",
        "resize",
    ];
    for (subject, expire) in [
        (Subject::PerTask, Some("expire")),
        (Subject::PerTask, Some("expire")),
    ] {
        let frames = play(subject, script);
        let expected: Vec<_> = both.into_iter().chain(expire).collect();
        assert_eq!(meaningless(&frames, subject), expected);
        assert_eq!(frames[3].answer, Answer::Unsupported);
        assert_eq!(frames[6].row.running.len(), 2);
    }
}

#[test]
fn per_task_starts_a_thread_for_each_task_up_to_max() {
    let frames = play(
        Subject::PerTask,
        "pool max=2\nexecute t1..t3\nfinish t1\nexecute t4",
    );
    assert_eq!(
        results(&frames),
        ["ok", "accepted", "accepted", "rejected", "ok", "accepted"]
    );
    let row = &frames[5].row;
    assert_eq!((row.pool_size, row.threads_started), (2, 3));
    assert!(frames.iter().all(|frame| frame.warnings.is_empty()));
}
