//! The list of workloads: what each is called, what it does and what it is judged by.

use poollab_results::Metric::{self, Cpu, CpuShare, Efficiency, Memory, P50, P99, Time, TotalTime};

/// What the results file says of a workload.
pub(crate) struct About {
    pub(crate) name: &'static str,
    pub(crate) operation: &'static str,
    pub(crate) metrics: &'static [Metric],
    pub(crate) description: &'static str,
}

macro_rules! kinds {
    ($($kind:ident: $name:literal, $operation:literal, $metrics:expr, $description:literal;)*) => {
        /// A workload. The code of each is in `workloads`, and again in `java/Workloads.java`.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub(crate) enum Kind { $($kind),* }

        impl Kind {
            pub(crate) fn about(self) -> About {
                match self {
                    $(Self::$kind => About {
                        name: $name,
                        operation: $operation,
                        metrics: &$metrics,
                        description: $description,
                    }),*
                }
            }
        }
    };
}

kinds! {
    Flood: "flood", "task", [Time],
        "Producers execute near-empty tasks as fast as the pool takes them.";
    Batch: "batch", "task", [Time],
        "Submit 10,000 near-empty tasks, then get every result.";
    RoundTrip: "round-trip", "round trip", [P50, P99],
        "Submit one task and get its result, back to back.";
    WakeUp: "wake-up", "round trip", [P50, P99],
        "Submit one task and get its result, after the pool has been idle for 1 ms.";
    Nested: "nested", "task", [Time],
        "Each task executes two more on its own pool, down a binary tree.";
    Join: "join", "join", [Time],
        "Compute fib(30) with a fork and a join at every call.";
    Timers: "timers", "timer", [Time],
        "Schedule timers for scattered times an hour away, then cancel them all.";
    Chain: "chain", "stage", [Time],
        "Chain 1,000 stages onto a pending future, then complete it.";
    TaskSize: "task-size", "task", [Efficiency, Time],
        "One producer executes tasks that compute for a set time.";
    Blocking: "blocking", "task", [Efficiency, Time],
        "One producer executes tasks that sleep, on many more workers than cores.";
    Sleepers: "sleepers", "task", [TotalTime],
        "Tasks all sleep at once, each on a thread of its own.";
    Idle: "idle", "millisecond", [CpuShare],
        "A pool that has just been busy is given nothing to do. Measuring costs some 0.03% itself, so ratios near that mean nothing.";
    Sparse: "sparse", "task", [Cpu],
        "One near-empty task arrives every millisecond.";
    Backlog: "backlog", "task", [Memory],
        "Small tasks pile up in the queue while every worker is held.";
    Scale: "scale", "task", [Time],
        "A flood from one producer, of an exact number of tasks.";
    LargeCapture: "large-capture", "task", [Time],
        "A flood of tasks that each carry a payload.";
    LargeResult: "large-result", "task", [Time],
        "A batch of tasks that each return a payload.";
    InvokeAll: "invoke-all", "task", [Time],
        "Call invoke_all on groups of near-empty tasks.";
    InvokeAny: "invoke-any", "task", [Time],
        "Call invoke_any on groups of near-empty tasks, of which only the last succeeds.";
    Cancel: "cancel", "task", [Time],
        "Cancel every queued task, and let the pool clear them away.";
    Purge: "purge", "task", [Time],
        "Purge a queue in which every other task is cancelled.";
    ShutdownNow: "shutdown-now", "task", [Time],
        "Call shutdown_now on a pool with a long queue.";
    Abort: "abort", "task", [Time],
        "Execute on a saturated pool that rejects with an error.";
    CallerRuns: "caller-runs", "task", [Time],
        "Execute on a saturated pool that runs the task on the caller.";
    Discard: "discard", "task", [Time],
        "Execute on a saturated pool that drops the new task.";
    DiscardOldest: "discard-oldest", "task", [Time],
        "Execute on a saturated pool that drops its oldest task.";
    Block: "block", "task", [Time],
        "A flood through a queue of 64, so that the producer keeps having to wait.";
    HandOff: "hand-off", "task", [Time],
        "A flood with no queue: the producer hands each task to a worker.";
    Priority: "priority", "task", [Time],
        "Queue tasks with scattered priorities while every worker is held, then run them.";
    TraitObject: "trait-object", "task", [Time],
        "A flood through a trait object. In Java, every flood goes through an interface.";
    Hooks: "hooks", "task", [Time],
        "A flood with a hook before and after each task.";
    Lifecycle: "lifecycle", "pool", [Time],
        "Build a pool, run a task for each worker, shut it down and wait for it.";
}
