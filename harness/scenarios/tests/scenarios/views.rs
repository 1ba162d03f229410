//! The table and the timeline.

use poollab_scenarios::{Example, Frame, Subject, Table, Timeline};

use crate::play;

/// Each step's frames, from the frames of each subject.
fn by_step(traces: &[Vec<Frame>]) -> impl Iterator<Item = Vec<Frame>> {
    (0..traces[0].len()).map(|at| traces.iter().map(|trace| trace[at].clone()).collect())
}

fn table(subjects: &[Subject], script: &str) -> String {
    let traces: Vec<_> = subjects
        .iter()
        .map(|&subject| play(subject, script))
        .collect();
    let mut table = Table::new(subjects);
    by_step(&traces).for_each(|frames| table.push(frames));
    let mut out = Vec::new();
    table.write(&mut out).unwrap();
    String::from_utf8(out).unwrap() + &table.verdicts().join("\n")
}

fn timeline(subject: Subject, script: &str) -> String {
    let mut timeline = Timeline::new(&[subject]);
    by_step(&[play(subject, script)]).for_each(|frames| timeline.push(&frames));
    timeline.to_string()
}

fn texts(svg: &str, tag: &str) -> Vec<String> {
    let document = roxmltree::Document::parse(svg).unwrap();
    let nodes = document.descendants().filter(|node| node.has_tag_name(tag));
    nodes
        .filter_map(|node| Some(node.text()?.to_owned()))
        .collect()
}

#[test]
fn a_range_folds_into_a_row_for_each_way_that_it_went() {
    let script = "pool core=2 max=4 queue=array:50\nexecute t1..t200 stubborn\nshutdown-now";
    insta::assert_snapshot!(table(&[Subject::Ctl], script), @r#"
    step                              result            state    threads  completed  running        queued   what happened
    pool core=2 max=4 queue=array:50  ok                RUNNING  0        0          -              -
    execute t1..t2 stubborn           accepted          RUNNING  2        0          t1 t2          -        +2 threads, t1 t2 started
    execute t3..t52 stubborn          accepted          RUNNING  2        0          t1 t2          t3..t52
    execute t53..t54 stubborn         accepted          RUNNING  4        0          t1 t2 t53 t54  t3..t52  +2 threads, t53 t54 started
    execute t55..t200 stubborn        rejected          RUNNING  4        0          t1 t2 t53 t54  t3..t52  t55..t200 rejected
    shutdown-now                      returned t3..t52  STOP     4        0          t1 t2 t53 t54  -        t3..t52 returned
    "#);
}

#[test]
fn the_table_says_what_java_does_and_lines_up_wide_names() {
    let script = "pool max=1 queue=handoff reject=discard\nsubmit 订单\nsubmit <b>&\"\nget <b>&\"";
    insta::assert_snapshot!(table(&[Subject::Ctl], script), @r#"
    step          result     state    threads  completed  running  queued  what happened
    pool max=1 queue=handoff reject=discard
                  ok         RUNNING  0        0          -        -
    submit 订单   accepted   RUNNING  1        0          订单     -       +1 thread, 订单 started
    submit <b>&"  discarded  RUNNING  1        0          订单     -       <b>&" discarded
    get <b>&"     abandoned  RUNNING  1        0          订单     -
      SAFE-01: in Java the future stays pending for ever, and `get` hangs
    "#);
}

#[test]
fn only_the_first_difference_is_marked() {
    let script = "pool max=1\nexecute a\nexecute b\nfinish a";
    let subjects = [Subject::Ctl, Subject::Condvar, Subject::PerTask];
    insta::assert_snapshot!(table(&subjects, script), @r#"
    step        on        result    state    threads  completed  running  queued  what happened
    pool max=1  all       ok        RUNNING  0        0          -        -
    execute a   all       accepted  RUNNING  1        0          a        -       +1 thread, a started
    execute b   ctl       accepted  RUNNING  1        0          a        b
                per-task  rejected  RUNNING  1        0          a        -       b rejected
      ^^^ first difference: result is "accepted" on ctl, "rejected" on per-task; queued is ["b"] on ctl, [] on per-task
    finish a    ctl       ok        RUNNING  1        1          b        -       a finished, b started
                per-task  ok        RUNNING  0        1          -        -       a finished, -1 thread
    ctl and condvar agree at every step
    ctl and per-task first differ at line 3
    "#);
}

#[test]
fn the_timeline_has_a_lane_for_each_worker_and_the_fate_of_each_task() {
    let script = "pool core=1 max=2 queue=array:1\nexecute <b>&\"\nsubmit 订单\nexecute c\n\
                  execute d\npanic c\ncancel 订单 interrupt\nexecute e stubborn\nexecute f\nshutdown-now";
    let texts = texts(&timeline(Subject::Ctl, script), "text");
    let after = |label: &str| &texts[texts.iter().rposition(|text| text == label).unwrap() + 1];
    for (task, fate) in [
        ("<b>&\"", "interrupted"),
        ("订单", "interrupted, cancelled"),
        ("c", "panicked, uncaught"),
        ("d", "rejected"),
        ("e", "still running"),
        ("f", "returned"),
    ] {
        assert_eq!(after(task), fate, "{task}");
    }
    let lanes = texts.iter().filter(|text| text.starts_with("worker "));
    assert_eq!(lanes.count(), 3);
    for label in ["run state", "RUNNING", "STOP", "queue", "1 at most"] {
        assert!(texts.iter().any(|text| text == label), "{label}");
    }
}

#[test]
fn every_example_draws_on_each_of_our_pools() {
    for example in Example::ALL {
        for subject in [
            Subject::Ctl,
            Subject::Condvar,
            Subject::PerTask,
            Subject::Stealing,
        ] {
            let svg = timeline(subject, example.text);
            assert_eq!(texts(&svg, "text")[0], example.script().steps()[0].text);
        }
    }
}
