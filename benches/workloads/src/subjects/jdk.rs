//! The JDK's executors. `java/Pools.java` builds them by these names.

use poollab_results::Family;

use crate::Subject;
use crate::kind::Kind::{self, *};
use crate::subject::Runner;

const COMMON: &[Kind] = &[
    Flood, Batch, RoundTrip, WakeUp, Nested, TaskSize, Blocking, Idle, Sparse, Backlog,
];
const DETAILS: &[Kind] = &[
    Scale,
    LargeCapture,
    LargeResult,
    InvokeAll,
    InvokeAny,
    Cancel,
    TraitObject,
    Lifecycle,
];
const SATURATED: &[Kind] = &[Abort, CallerRuns, Discard, DiscardOldest, Block];

pub(crate) fn subjects() -> Vec<Subject> {
    let subject = |name, description, kinds: &[&[Kind]]| Subject {
        runners: kinds
            .concat()
            .into_iter()
            .map(|kind| (kind, Runner::Jvm))
            .collect(),
        ..Subject::empty(Family::Jdk, name, description)
    };
    vec![
        subject(
            "jdk/array",
            "ThreadPoolExecutor on an ArrayBlockingQueue. When it is full the producer waits.",
            &[COMMON, DETAILS, SATURATED, &[ShutdownNow, Hooks]],
        )
        .bounded(),
        // Only this one purges: on the array queue each removal shifts the rest along, and a
        // million take minutes.
        subject(
            "jdk/linked",
            "ThreadPoolExecutor on a LinkedBlockingQueue. When it is full the producer waits.",
            &[COMMON, &[Purge, ShutdownNow]],
        )
        .bounded(),
        subject(
            "jdk/hand-off",
            "ThreadPoolExecutor on a SynchronousQueue. The producer waits for a free worker.",
            &[&[HandOff]],
        )
        .without_queue(),
        subject(
            "jdk/priority",
            "ThreadPoolExecutor on a PriorityBlockingQueue.",
            &[&[Priority]],
        ),
        subject(
            "jdk/fork-join",
            "ForkJoinPool. Nested tasks and joins use fork.",
            &[COMMON, DETAILS, &[Join]],
        ),
        subject(
            "jdk/platform",
            "Executors.newThreadPerTaskExecutor with platform threads.",
            &[COMMON, &[Sleepers]],
        )
        .without_queue(),
        subject(
            "jdk/virtual",
            "Executors.newVirtualThreadPerTaskExecutor. It has a carrier thread for each core.",
            &[COMMON, &[Sleepers]],
        )
        .without_queue(),
        subject(
            "jdk/scheduled",
            "ScheduledThreadPoolExecutor, set to remove a task when it is cancelled.",
            &[&[Timers]],
        ),
        subject(
            "jdk/completable",
            "CompletableFuture, through thenApply.",
            &[&[Chain]],
        ),
    ]
}
