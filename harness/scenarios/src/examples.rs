//! The scripts that ship with the program.

use crate::Script;

/// A script that ships with the program. It opens with a comment that says what to look for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Example {
    /// The file's name, without `.pool`.
    pub name: &'static str,
    /// The file's text.
    pub text: &'static str,
}

macro_rules! examples {
    ($($name:literal,)+) => {
        &[$(Example {
            name: $name,
            text: include_str!(concat!("../scripts/", $name, ".pool")),
        }),+]
    };
}

impl Example {
    /// Every example, in an order that suits a first reading.
    pub const ALL: &[Self] = examples![
        "admission-order",
        "unbounded-queue-hides-max",
        "core-before-idle",
        "core-zero",
        "cached-pool",
        "burst",
        "prestart",
        "caller-runs",
        "discard-oldest",
        "priority-and-core-timeout",
        "raising-max",
        "shrinking",
        "resize-both",
        "execute-versus-submit",
        "dying-workers",
        "cancellation",
        "interrupted-wait",
        "shutdown-then-stop",
        "shutdown-twice",
        "one-worker-is-enough",
        "factory-throws",
        "trap-discarded-future",
        "trap-submit-after-shutdown",
        "trap-drained-future",
        "trap-evicted-while-awaited",
        "trap-no-thread",
        "trap-threw-but-queued",
        "trap-lost-worker",
        "trap-own-pool",
        "trap-close-own-pool",
        "trap-nothing-to-discard",
        "trap-cancelled-clutter",
        "trap-unread-panic",
    ];

    /// The example with this name.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL
            .iter()
            .copied()
            .find(|example| example.name == name)
    }

    /// The lines of the opening comment.
    pub fn comment(&self) -> impl Iterator<Item = &'static str> {
        self.text.lines().map_while(|line| line.strip_prefix("# "))
    }

    /// The ids of the clauses that it shows.
    pub fn clauses(&self) -> impl Iterator<Item = &'static str> {
        let lists = self
            .comment()
            .filter_map(|line| line.strip_prefix("Shows: "));
        lists.flat_map(str::split_whitespace)
    }

    /// The parsed script.
    pub fn script(&self) -> Script {
        self.text.parse().expect("the tests parse every example")
    }
}
