//! Telling, from how long its yields take, that a thread had better park than yield.
//!
//! Two threads that only ever yield to each other stay on one core, even beside an idle one, and
//! the system picks a core afresh when it wakes a thread. Worse, a yield to a thread that computes
//! costs a whole time slice, where a thread that is woken usually gets the core at once.

use std::cell::RefCell;
use std::mem;
use std::time::Duration;

use super::{Clock, Instant, thread};

/// A yield with nobody to yield to is quicker than this.
const SWITCH: Duration = Duration::from_micros(2);

/// After so many switches in a row, the thread parks once.
const PATIENCE: u8 = 8;

/// A yield that takes longer than this has lost a time slice.
const SLICE: Duration = Duration::from_micros(500);

/// A lost slice adds this much suspicion, and any other yield takes one away.
const SUSPICION_PER_SLICE: u8 = 16;

/// Above this much, the machine is taken to be busy. That needs three slices close together.
const CERTAINTY: u8 = 2 * SUSPICION_PER_SLICE;

/// How long a thread then goes without yielding.
const BUSY_SPELL: Duration = Duration::from_millis(100);

/// What a wait can least afford.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Concern {
    /// Answering late.
    #[default]
    Latency,
    /// Slowing the awaited thread, which would have to wake it. A lost slice is no loss then.
    Throughput,
}

/// What a thread has learnt from its yields.
#[derive(Default)]
struct Crowding {
    switches_in_a_row: u8,
    suspicion: u8,
    busy_until: Instant,
}

impl Crowding {
    fn allows_yield(&mut self, concern: Concern, now: Instant) -> bool {
        let is_patient = self.switches_in_a_row < PATIENCE;
        if !is_patient {
            self.switches_in_a_row = 0;
        }
        is_patient && (concern == Concern::Throughput || now >= self.busy_until)
    }

    fn record(&mut self, start: Instant, took: Duration) {
        let switches = mem::take(&mut self.switches_in_a_row);
        if took > SWITCH {
            self.switches_in_a_row = switches + 1;
        }
        if took <= SLICE {
            self.suspicion = self.suspicion.saturating_sub(1);
            return;
        }
        self.suspicion = self.suspicion.min(CERTAINTY) + SUSPICION_PER_SLICE;
        if self.suspicion > CERTAINTY {
            self.busy_until = start + BUSY_SPELL;
        }
    }
}

/// Yields, or returns `false` if it is time to park.
pub(super) fn yield_unless_crowded(concern: Concern) -> bool {
    std::thread_local!(static CROWDING: RefCell<Crowding> = RefCell::default());
    CROWDING.with_borrow_mut(|crowding| {
        let start = Clock::System.now();
        let yields = crowding.allows_yield(concern, start);
        if yields {
            thread::yield_now();
            crowding.record(start, Clock::System.now().since(start));
        }
        yields
    })
}

#[cfg(test)]
mod tests {
    use super::Concern::{Latency, Throughput};
    use super::*;

    const QUICK: Duration = SWITCH;
    const SWITCHED: Duration = SLICE;
    const LOST: Duration = Duration::from_millis(3);

    fn after(yields: &[Duration]) -> Crowding {
        let mut crowding = Crowding::default();
        for &took in yields {
            assert!(crowding.allows_yield(Latency, Instant::default()));
            crowding.record(Instant::default(), took);
        }
        crowding
    }

    #[test]
    fn a_run_of_switches_makes_a_thread_park_once() {
        let now = Instant::default();
        let mut crowding = after(&[SWITCHED; PATIENCE as usize]);
        assert!(!crowding.allows_yield(Latency, now) && crowding.allows_yield(Latency, now));
        assert!(after(&[SWITCHED, QUICK].repeat(100)).allows_yield(Latency, now));
    }

    #[test]
    fn three_lost_slices_close_together_stop_the_yields_for_a_spell() {
        let mut crowding = after(&[LOST, QUICK, LOST, QUICK, LOST]);
        let end = Instant::default() + BUSY_SPELL;
        assert!(!crowding.allows_yield(Latency, Instant::default() + BUSY_SPELL / 2));
        assert!(crowding.allows_yield(Latency, end));
        crowding.record(end, LOST);
        assert!(
            !crowding.allows_yield(Latency, end),
            "one more renews the spell"
        );
        assert!(crowding.allows_yield(Throughput, end));
    }

    #[test]
    fn a_lost_slice_now_and_then_changes_nothing() {
        let round = [&[LOST, LOST][..], &[QUICK; CERTAINTY as usize]].concat();
        assert!(after(&round.repeat(10)).allows_yield(Latency, Instant::default()));
    }
}
