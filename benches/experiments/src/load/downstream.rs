//! What tasks wait for: a stand-in for a database or a remote service.

use std::collections::VecDeque;
use std::ops::Range;
use std::time::Duration;

/// It reads no clock and never blocks: it only says when a call will be answered. So a real task
/// and the sizing model can both use it.
#[derive(Clone, Debug)]
pub(crate) struct Downstream {
    wait: Duration,
    connections: Option<usize>,
    /// When each connection that has been used comes free, soonest first.
    free_at: VecDeque<Duration>,
    slow_during: Range<Duration>,
    slow_wait: Duration,
}

impl Downstream {
    /// Answers any number of calls at once, each after `wait`.
    pub(crate) fn new(wait: Duration) -> Self {
        Self {
            wait,
            connections: None,
            free_at: VecDeque::new(),
            slow_during: Range::default(),
            slow_wait: wait,
        }
    }

    /// With a limit, further calls wait their turn.
    pub(crate) fn with_connections(self, connections: Option<usize>) -> Self {
        Self {
            connections,
            ..self
        }
    }

    /// For a while, a call takes `slow_wait`, or until the downstream has recovered.
    pub(crate) fn slowing(self, slow_during: Range<Duration>, slow_wait: Duration) -> Self {
        Self {
            slow_during,
            slow_wait,
            ..self
        }
    }

    /// When a call made `now` is answered. Calls are answered in the order in which they are made.
    pub(crate) fn call(&mut self, now: Duration) -> Duration {
        let Some(connections) = self.connections else {
            return self.answer(now);
        };
        let all_used = self.free_at.len() == connections;
        let free = self.free_at.pop_front_if(|_| all_used).unwrap_or(now);
        let answered = self.answer(free.max(now));
        self.free_at.push_back(answered);
        answered
    }

    fn answer(&self, start: Duration) -> Duration {
        if self.slow_during.contains(&start) {
            (start + self.slow_wait).min(self.slow_during.end + self.wait)
        } else {
            start + self.wait
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const S: fn(u64) -> Duration = Duration::from_secs;

    fn answers<const N: usize>(mut downstream: Downstream, calls: [u64; N]) -> [u64; N] {
        calls.map(|now| downstream.call(S(now)).as_secs())
    }

    #[test]
    fn calls_beyond_the_connections_wait_their_turn() {
        let downstream = Downstream::new(S(10));
        let limited = downstream.clone().with_connections(Some(2));
        assert_eq!(answers(downstream, [0, 1, 2, 3, 50]), [10, 11, 12, 13, 60]);
        assert_eq!(answers(limited, [0, 1, 2, 3, 50]), [10, 11, 20, 21, 60]);
    }

    #[test]
    fn a_slow_call_ends_soon_after_the_recovery() {
        let downstream = Downstream::new(S(1)).slowing(S(10)..S(30), S(15));
        assert_eq!(answers(downstream, [9, 10, 25, 30]), [10, 25, 31, 31]);
    }
}
