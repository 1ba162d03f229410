//! Making sure that work in a deque is noticed, at almost no cost when everyone is busy.
//!
//! The failure to avoid: a worker finds every deque empty, an owner pushes and sees nobody idle,
//! and the worker goes to sleep. The fork then waits behind a long leaf.
//!
//! 1. An owner pushes, makes a light fence, and reads `hungry`.
//! 2. A thread that runs out of work raises `hungry`. Before it sleeps, blocks or leaves, it makes
//!    a heavy fence and looks at every deque.
//!
//! So either the thread sees the work, or the owner sees the hunger. In that case the owner makes
//! a full fence, and from there [`Idle`]'s own rules apply.

use std::cell::Cell;
use std::sync::Arc;

use poollab_core::kit::Idle;
use poollab_core::sync::atomic::Ordering::{Relaxed, SeqCst};
use poollab_core::sync::atomic::fence;
use poollab_core::sync::{Deadline, WaitError};

use super::{Desk, Seat, Shared};

impl Shared {
    // ANCHOR: signal
    /// Whether anyone wants what the caller has just pushed. If so, call [`signal`](Self::signal).
    #[inline]
    pub(crate) fn is_anyone_hungry(&self) -> bool {
        self.settings.fences.light();
        // ORDERING: the fence pairs with the heavy one of whoever raised it (rule 2).
        self.hungry.load(Relaxed) > 0
    }

    /// Has an idle worker or a new one look for work, and a joiner too. It never unwinds.
    #[cold]
    pub(crate) fn signal(self: &Arc<Self>) {
        // If all the hungry are awake, rule 2 will show them the work. They may be waiting for a core.
        if !(self.idle.has_sleepers() || self.joiners.has_sleepers() || self.has_vacancy()) {
            return;
        }
        // ORDERING: a push is only a release store, and `notify` needs a volatile one.
        fence(SeqCst);
        if self.joiners.count() > 0 && self.has_forks() {
            self.joiners.notify();
        }
        if !self.idle.notify() && self.has_vacancy() && !self.start_failed.load() {
            self.recruit();
        }
    }

    /// Waits among `group` until `find` gives something. `ready` says whether it would.
    pub(crate) fn wait_among<T>(
        self: &Arc<Self>,
        group: &Idle,
        desk: &Desk,
        deadline: Deadline,
        mut find: impl FnMut() -> Option<T>,
        ready: impl Fn() -> bool,
    ) -> Result<T, WaitError> {
        let found_nothing = Cell::new(false);
        let find = || {
            let found = find();
            found_nothing.set(found.is_none());
            found
        };
        let last_look = || {
            desk.shrink();
            // Rule 2. Without it, a push that saw no hunger may not be visible yet.
            self.settings.fences.heavy();
            ready()
        };
        // `Idle` asks before each sleep, and also once `find` has succeeded.
        let ready = || ready() || found_nothing.get() && last_look();
        self.add_hunger(1);
        let outcome = group.wait(deadline, find, ready);
        self.add_hunger(-1);
        outcome
    }

    /// For a thread that has just found work. Any number of submitters may have counted on it, or
    /// on whoever recruited it, and so recruited nobody.
    #[inline]
    pub(crate) fn recruit_if_work_remains(self: &Arc<Self>) {
        if self.has_vacancy() {
            self.pass_on();
        }
    }
    // ANCHOR_END: signal

    /// Signals if there is work, for a caller that will not do it.
    pub(crate) fn pass_on(self: &Arc<Self>) {
        if self.has_work() {
            self.signal();
        }
    }

    pub(super) fn add_hunger(&self, change: isize) {
        self.hungry.fetch_add(change, SeqCst);
    }

    pub(crate) fn has_work(&self) -> bool {
        self.outside.has_ready() || self.any_seat(|seat| seat.queued() + seat.forks.len() > 0)
    }

    pub(crate) fn has_forks(&self) -> bool {
        self.any_seat(|seat| !seat.forks.is_empty())
    }

    fn any_seat(&self, test: impl Fn(&Seat) -> bool) -> bool {
        // ORDERING: a deque's length is read relaxed. This pairs with the fence in `signal`.
        fence(SeqCst);
        self.seats.iter().any(test)
    }
}
