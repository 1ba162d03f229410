//! Scenarios on the two pools that are not shaped like `ThreadPoolExecutor`.

use poollab_scenarios::{Answer, Event, Frame, Subject};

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
        (Subject::Stealing, None),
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

#[test]
fn stealing_bounds_its_outside_queue_and_keeps_a_worker_that_panics() {
    let script = "pool max=1 queue=array:2\nexecute t1..t4\npanic t1\nshutdown-now";
    let frames = play(Subject::Stealing, script);
    assert_eq!(frames[3].row.queued, ["t2".into(), "t3".into()]);
    assert_eq!(results(&frames)[4..], ["rejected", "ok", "returned t3"]);
    assert_eq!(frames[6].row.threads_started, 1);
    assert_eq!(frames[6].row.uncaught, ["t1".into()].into());
}

#[test]
fn idle_stealing_workers_retire() {
    let frames = play(
        Subject::Stealing,
        "pool max=3\nexecute t1..t3\nfinish t1..t3\nexpire",
    );
    assert_eq!((frames[6].row.pool_size, frames[7].row.pool_size), (3, 0));
}

#[test]
fn a_stealing_worker_runs_the_task_that_it_waits_for() {
    let steps = "execute parent\nwait parent for child\nfinish child\nfinish parent";
    let frames = play(Subject::Stealing, &format!("pool max=1\n{steps}"));
    assert!(
        frames[2]
            .events
            .contains(&Event::Started("child".into(), 1))
    );
    assert_eq!(frames[4].row.ended.len(), 2);
    assert!(frames[2].warnings.is_empty());

    let frames = play(Subject::Stealing, &format!("pool max=2\n{steps}"));
    assert!(frames[2].warnings.concat().contains("timing"));
    assert_eq!(frames[4].row.ended.len(), 2);
}
