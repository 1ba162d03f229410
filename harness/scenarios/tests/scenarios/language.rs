//! What the parser takes, and what it says about the rest.

use poollab_scenarios::script::{MAX_BYTES, Queue};
use poollab_scenarios::{Action, Answer, Reader, Script, Subject};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::play;

fn texts(script: &str) -> Vec<String> {
    let script: Script = script.parse().unwrap();
    script
        .steps()
        .iter()
        .map(|step| step.text.clone())
        .collect()
}

#[test]
fn a_script_means_the_same_however_it_was_typed_or_saved() {
    let clean =
        "pool core=1 max=2 queue=array:2\nsubmit Ab stubborn priority=-1\ncancel Ab interrupt\n";
    for messy in [
        "\u{feff}pool core=1 max=2 queue=array:2\r\nsubmit Ab stubborn priority=-1\r\ncancel Ab interrupt",
        "POOL Core=1 MAX=2 Queue=ARRAY:2\nSubmit Ab STUBBORN Priority=-1\nCANCEL Ab Interrupt\n",
        " pool\tcore = 1  max =2 queue= array : 2#x\nsubmit\u{a0}Ab stubborn priority=-1 # y\ncancel\u{3000}Ab interrupt \n\n#",
    ] {
        assert_eq!(
            messy.parse::<Script>(),
            clean.parse::<Script>(),
            "{messy:?}"
        );
    }
}

#[test]
fn any_word_is_a_name() {
    for name in [
        "<b>&\"",
        "订单",
        "stubborn",
        "priority=1",
        "a..z",
        "..",
        "A:",
        "7",
        "for",
    ] {
        let step = format!("execute {name}");
        assert_eq!(texts(&format!("pool max=1\n{step}"))[1], step);
    }
    assert_eq!(texts("pool max=1\nexecute a\nexecute A").len(), 3);
}

#[test]
fn a_range_stands_for_a_step_for_each_task() {
    for (range, names) in [
        ("t9..t11", "t9 t10 t11"),
        ("t1..2", "t1 t2"),
        ("t08..t10", "t08 t09 t10"),
        ("订单1..订单1", "订单1"),
        ("1..2", "1 2"),
    ] {
        let expected = names
            .split(' ')
            .map(|name| format!("submit {name} stubborn"));
        let script = format!("pool max=1\nsubmit {range} stubborn");
        assert_eq!(texts(&script)[1..], expected.collect::<Vec<_>>());
    }
}

#[test]
fn one_size_stands_for_both_and_the_queue_is_unbounded() {
    for pool in ["pool core=3", "pool max=3"] {
        let Action::Pool(it) = pool.parse::<Script>().unwrap().steps()[0].action else {
            panic!("not a pool");
        };
        assert_eq!((it.core(), it.max, it.queue()), (3, 3, Queue::Unbounded));
    }
}

#[test]
fn a_mistake_is_reported_with_its_line_and_what_was_expected() {
    let long_name = format!("pool max=1\nexecute {}", "n".repeat(201));
    for (script, line, expected) in [
        ("", 1, "a first step such as `pool"),
        ("# nothing\n\n", 2, "found no steps"),
        ("\nexecute a", 2, "a first step such as `pool"),
        ("pool max=1\npool max=1", 2, "one `pool` step"),
        ("pool core=3 max=2", 1, "`core` to be at most `max`"),
        ("pool core=0 max=0", 1, "from 1 to 2000, found `0`"),
        ("pool core=-1 max=1", 1, "from 0 to 2000, found `-1`"),
        ("pool max=2001", 1, "from 1 to 2000"),
        ("pool max=1.5", 1, "a whole number"),
        ("pool core=0", 1, "found no `max`"),
        ("pool mux=1", 1, "an extra `mux=1`"),
        ("pool max=1 max=2", 1, "an extra `max=2`"),
        ("pool max=1 queue=array", 1, "a queue (array:N,"),
        (
            "pool max=1 queue=array:0",
            1,
            "capacity to be a whole number",
        ),
        ("pool max=1 queue=linked:1000001", 1, "from 1 to 1000000"),
        ("pool max=1 reject=block", 1, "(abort, caller-runs,"),
        ("pool max=1 core-timeout=", 1, "(off, on), found nothing"),
        ("pool max=1\nexceute a", 2, "a step (pool, execute,"),
        ("pool max=1\nexecute", 2, "`execute NAME [stubborn]"),
        ("pool max=1\nexecute a b", 2, "an extra `b`"),
        ("pool max=1\nexecute a priority=high", 2, "a whole number"),
        (
            "pool max=1\nexecute a\n\nsubmit a",
            4,
            "already used on line 2",
        ),
        ("pool max=1\nexecute t2\nexecute t1..t3", 3, "found `t2`"),
        ("pool max=1\nexecute a\nwait a for a", 3, "a new task name"),
        ("pool max=1\nwait a on b", 2, "`wait NAME for NEW-NAME"),
        ("pool max=1\nwait a for t1..t2", 2, "one task's name"),
        ("pool max=1\nexecute t3..t1", 2, "a range that counts up"),
        ("pool max=1\nexecute t1..u3", 2, "under one prefix"),
        ("pool max=1\nexecute t1..t10000", 2, "at most 10000 steps"),
        (
            "pool max=1\nget 1..9999999999999999999999999999999999999999",
            2,
            "10000 steps",
        ),
        ("pool max=1\nresize", 2, "`resize [core=N] [max=N]`"),
        ("pool max=1\nresize max=2001", 2, "at most 2000"),
        ("pool max=1\nshutdown now", 2, "an extra `now`"),
        ("pool max=1\nthread-start off", 2, "(ok, fail, throw)"),
        (
            "pool max=1\nexecute \u{1b}[2J",
            2,
            "control character U+001B",
        ),
        ("# old Mac\rpool max=1\r", 1, "a lone CR"),
        (&long_name, 2, "at most 200 characters"),
    ] {
        let error = script.parse::<Script>().unwrap_err();
        assert_eq!(error.line, line, "{script:?}: {error}");
        assert!(error.message.starts_with("expected "), "{error}");
        assert!(error.message.contains(expected), "{script:?}: {error}");
    }
}

#[test]
fn bytes_that_are_no_script_are_refused() {
    let error = Script::read(&b"pool max=1\nexecute caf\xe9"[..]).unwrap_err();
    assert_eq!(
        error.to_string(),
        "line 2: expected UTF-8 text; save the file with that encoding"
    );
    let endless = std::io::BufReader::new(std::io::repeat(b' '));
    let limit = format!("at most {} MiB", MAX_BYTES >> 20);
    assert!(Script::read(endless).unwrap_err().message.contains(&limit));
}

#[test]
fn a_mistaken_line_counts_for_nothing() {
    let typed = "pool max=0\npool max=1\nexecute t2\nexecute t1..t2\nexecute t1";
    let lines: Vec<_> = Reader::new(typed.as_bytes())
        .map(|line| line.is_ok())
        .collect();
    assert_eq!(lines, [false, true, true, false, true]);
}

#[test]
fn a_name_that_no_task_has_is_answered_and_pointed_out() {
    let frames = play(
        Subject::Ctl,
        "pool max=1\nexecute a\nfinish A\nget b\nget a",
    );
    let seen: Vec<_> = frames[2..]
        .iter()
        .map(|it| (it.answer, it.warnings.concat()))
        .collect();
    let warning = |name| format!("no task so far is called `{name}`");
    let expected = [
        (Answer::NotRunning, warning("A")),
        (Answer::NoHandle, warning("b")),
        (Answer::NoHandle, String::new()),
    ];
    assert_eq!(seen, expected);
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::with_cases(2000)
    })]

    #[test]
    fn the_text_of_a_step_parses_back_to_that_step(
        line in "(execute|CANCEL|resize|wait)( +(t[0-9]\\.\\.t?[0-9]|for|é|=|:|-?[0-9]|Stubborn|interrupt|core|priority|#)){0,4}",
    ) {
        if let Ok(script) = format!("pool max=1\n{line}").parse::<Script>() {
            for step in &script.steps()[1..] {
                let again: Script = format!("pool max=1\n{}", step.text).parse().unwrap();
                prop_assert_eq!(&again.steps()[1], step);
            }
        }
    }
}
