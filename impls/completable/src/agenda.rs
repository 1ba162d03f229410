//! Running what a completion sets off, in a loop and not by recursion.
//!
//! Completing a stage runs its dependent, which completes another stage, and so on for as long as
//! the chain is. So a dependent does not run the next one: it leaves it for [`later`], and the
//! loop in the nearest [`now`] picks it up when the dependent has returned.
//!
//! A callback may complete stages too, and expects their callbacks to have run when that returns.
//! It gets a loop of its own, until [`MAX_DEPTH`] loops are open on the thread.

use std::cell::RefCell;
use std::mem;

use poollab_core::Panic;
use poollab_core::sync::thread_local;

pub(crate) type Job = Box<dyn FnOnce() + Send>;

/// Deeper than programs nest on purpose, and shallow enough for a small stack.
const MAX_DEPTH: usize = 16;

#[derive(Default)]
struct Agenda {
    /// How many loops are open.
    depth: usize,
    /// What the job that is running has left for later.
    fresh: Vec<Job>,
}

thread_local! {
    #[allow(clippy::missing_const_for_thread_local, reason = "loom's macro has no const form")]
    static AGENDA: RefCell<Agenda> = RefCell::default();
}

/// The default stands in once the thread is so near its end that the agenda is gone.
fn with_agenda<R: Default>(edit: impl FnOnce(&mut Agenda) -> R) -> R {
    let edited = AGENDA.try_with(|agenda| edit(&mut agenda.borrow_mut()));
    edited.unwrap_or_default()
}

// ANCHOR: agenda
/// Runs `job`, and all that it leaves for later, before returning.
pub(crate) fn now(job: Job) {
    run_unless_within(MAX_DEPTH, job);
}

/// Runs `job` when the job that is running has returned.
pub(crate) fn later(job: Job) {
    run_unless_within(1, job);
}

fn run_unless_within(loops: usize, job: Job) {
    if with_agenda(|agenda| agenda.depth) >= loops {
        with_agenda(|agenda| agenda.fresh.push(job));
    } else {
        work_through(vec![job]);
    }
}

fn work_through(mut jobs: Vec<Job>) {
    let outer = with_agenda(|agenda| {
        agenda.depth += 1;
        mem::take(&mut agenda.fresh)
    });
    while let Some(job) = jobs.pop() {
        // Callbacks are caught where they are called, so this is some value's destructor. The
        // process's hook has shown it, and the other jobs must still run.
        _ = Panic::catch_counted(job);
        with_agenda(|agenda| jobs.extend(agenda.fresh.drain(..).rev()));
    }
    with_agenda(|agenda| {
        agenda.depth -= 1;
        agenda.fresh = outer;
    });
}
// ANCHOR_END: agenda

/// Runs what the caller has left for later. A thread that is about to wait may be waiting for it.
pub(crate) fn catch_up() {
    let mut jobs = with_agenda(|agenda| mem::take(&mut agenda.fresh));
    if !jobs.is_empty() {
        jobs.reverse();
        work_through(jobs);
    }
}
