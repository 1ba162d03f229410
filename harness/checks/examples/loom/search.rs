//! The process that searches one model.

use std::collections::BTreeSet;
use std::process::{self, ExitCode};
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Instant;

use anyhow::Context;
use poollab_checks::report::{Report, Search, Verdict};
use poollab_checks::story::Recording;
use poollab_checks::{failure, models};

/// An execution with more operations than this is taken to be spinning for ever, and fails.
const MAX_OPERATIONS: usize = 5_000;

static EXECUTIONS: AtomicU64 = AtomicU64::new(0);
static OUTCOMES: Mutex<BTreeSet<&str>> = Mutex::new(BTreeSet::new());

pub(crate) fn run(search: Search) -> anyhow::Result<ExitCode> {
    let model = models::all()
        .into_iter()
        .find(|model| model.name() == search.model);
    let model = model.with_context(|| format!("there is no model {:?}", search.model))?;
    let expected = model.outcomes().to_vec();
    let (recorded, focus) = search.record.unzip();
    failure::exit_at_first_panic(focus.unwrap_or_default(), |failure| {
        report(Verdict::Failed(failure));
        0
    });

    let mut loom = loom::model::Builder::new();
    loom.preemption_bound = Some(search.preemptions);
    loom.max_branches = MAX_OPERATIONS;
    // The environment can set these, and loom would then skip schedules and still pass.
    (
        loom.max_duration,
        loom.max_permutations,
        loom.checkpoint_file,
    ) = (None, None, None);
    let began = Instant::now();
    loom.check(move || {
        if began.elapsed() > search.time_limit {
            report(Verdict::Unfinished);
            process::exit(0);
        }
        if recorded == Some(EXECUTIONS.fetch_add(1, Relaxed) + 1) {
            Recording::start();
        }
        let outcome = model.run();
        OUTCOMES.lock().expect("nothing unwinds").insert(outcome);
    });

    let reached = OUTCOMES.lock().expect("nothing unwinds");
    let missed = expected
        .into_iter()
        .filter(|outcome| !reached.contains(outcome));
    let missed: Vec<_> = missed.map(String::from).collect();
    report(if missed.is_empty() {
        Verdict::Passed
    } else {
        Verdict::Missed(missed)
    });
    Ok(ExitCode::SUCCESS)
}

fn report(verdict: Verdict) {
    let executions = EXECUTIONS.load(Relaxed);
    let json = serde_json::to_string(&Report {
        executions,
        verdict,
    });
    println!("{}", json.expect("a report is plain data"));
}
