//! Tasks in the order in which they will leave. The pool's mutex guards them.

use std::cmp::Reverse;
use std::collections::{BTreeMap, VecDeque};
use std::mem;

use poollab_core::Task;

/// Which waiting task leaves next.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Order {
    /// The one that came first.
    #[default]
    Fifo,
    /// The one with the highest [priority](Task::priority), and of those the one that came first.
    Priority,
}

/// A task's place in the order, before arrival time breaks the tie.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Rank(Reverse<i32>);

impl Order {
    /// Runs user code: a task of the user's own type works out its priority.
    pub(crate) fn rank(self, task: &Task) -> Rank {
        Rank(Reverse(match self {
            Self::Fifo => 0,
            Self::Priority => task.priority(),
        }))
    }
}

pub(crate) enum Queue {
    Fifo(VecDeque<Task>),
    Priority {
        tasks: BTreeMap<(Rank, u64), Task>,
        arrivals: u64,
    },
}

impl Queue {
    /// Slots that an idle pool keeps, so that a small burst does not allocate.
    const SPARE_SLOTS: usize = 1024;

    pub(crate) fn new(order: Order) -> Self {
        match order {
            Order::Fifo => Self::Fifo(VecDeque::new()),
            Order::Priority => Self::Priority {
                tasks: BTreeMap::new(),
                arrivals: 0,
            },
        }
    }

    pub(crate) fn len(&self) -> usize {
        match self {
            Self::Fifo(tasks) => tasks.len(),
            Self::Priority { tasks, .. } => tasks.len(),
        }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub(crate) fn push(&mut self, task: Task, rank: Rank) {
        match self {
            Self::Fifo(tasks) => tasks.push_back(task),
            Self::Priority { tasks, arrivals } => {
                *arrivals += 1;
                tasks.insert((rank, *arrivals), task);
            }
        }
    }

    pub(crate) fn pop(&mut self) -> Option<Task> {
        match self {
            Self::Fifo(tasks) => tasks.pop_front(),
            Self::Priority { tasks, .. } => tasks.pop_first().map(|(_, task)| task),
        }
    }

    pub(crate) fn iter(&self) -> Box<dyn Iterator<Item = &Task> + '_> {
        match self {
            Self::Fifo(tasks) => Box::new(tasks.iter()),
            Self::Priority { tasks, .. } => Box::new(tasks.values()),
        }
    }

    /// Takes out each task for which `pick`, called once for each in order, is true.
    pub(crate) fn take_where(&mut self, mut pick: impl FnMut() -> bool) -> Vec<Task> {
        match self {
            Self::Fifo(tasks) => {
                let mut kept = Vec::from(mem::take(tasks));
                let taken = kept.extract_if(.., |_| pick()).collect();
                *tasks = kept.into();
                taken
            }
            Self::Priority { tasks, .. } => {
                let taken = tasks.extract_if(.., |_, _| pick());
                taken.map(|(_, task)| task).collect()
            }
        }
    }

    pub(crate) fn take_all(&mut self) -> Vec<Task> {
        match self {
            Self::Fifo(tasks) => mem::take(tasks).into(),
            Self::Priority { tasks, .. } => mem::take(tasks).into_values().collect(),
        }
    }

    /// SAFE-15: gives back the memory of a burst. A tree does that by itself.
    pub(crate) fn shrink(&mut self) {
        if let Self::Fifo(tasks) = self {
            tasks.shrink_to(Self::SPARE_SLOTS);
        }
    }
}
