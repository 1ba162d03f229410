//! Pools with sizes and queues drawn by the dice.

use std::sync::Arc;
use std::time::Duration;

use poollab_core::prelude::*;
use poollab_core::{Capacity, Growth};
use poollab_ctl::{Fairness, Queue};
use poollab_stealing::Order;
use poollab_stealing::deque::Fences;

use super::round::{Plan, pick};
use super::time::{NEVER, TICK};

pub(super) const VALID: &str = "a round's settings are valid";

#[derive(Clone, Copy, Debug)]
pub(super) enum Kind {
    Ctl,
    Condvar,
    PerTask,
    Stealing,
}

impl Plan {
    pub(super) fn pool(&mut self, kind: Kind) -> Arc<dyn ExecutorService> {
        match kind {
            Kind::Ctl | Kind::Condvar => self.elastic(kind),
            Kind::Stealing => Arc::new(self.stealing(0)),
            Kind::PerTask => {
                let builder = poollab_per_task::Pool::builder().max(self.max());
                Arc::new(self.configure(builder).build().expect(VALID))
            }
        }
    }

    /// `condvar`, or else `ctl` on any of its queues.
    pub(super) fn elastic(&mut self, kind: Kind) -> Arc<dyn ElasticPool> {
        let room = self.capacity();
        let any_room = pick(
            &mut self.dice,
            [room.into(), room.into(), Capacity::Unbounded],
        );
        if let Kind::Condvar = kind {
            use poollab_condvar::Order::{Fifo, Priority};
            let (capacity, order) = pick(
                &mut self.dice,
                [(any_room, Fifo), (any_room, Priority), (0.into(), Fifo)],
            );
            let builder = poollab_condvar::Pool::builder().capacity(capacity);
            let builder = builder.order(self.noted("order", order));
            return Arc::new(self.sized(builder, capacity).build().expect(VALID));
        }
        let fairness = pick(&mut self.dice, [Fairness::Fair, Fairness::Unfair]);
        let (queue, capacity) = match self.dice.u8(..6) {
            0 => (Queue::Array(room), room.into()),
            1 => (Queue::Linked(any_room), any_room),
            2 => (Queue::Priority(any_room), any_room),
            3 => (Queue::HandOff(fairness), 0.into()),
            _ => (Queue::Ring(room), room.into()),
        };
        let builder = poollab_ctl::Pool::builder().queue(self.noted("queue", queue));
        Arc::new(self.sized(builder, capacity).build().expect(VALID))
    }

    pub(super) fn stealing(&mut self, spares: usize) -> poollab_stealing::Pool {
        // Workers take tasks in batches only from a queue that is this deep.
        let (shallow, deep) = (self.capacity(), 128 * self.scale.queue);
        let order = pick(&mut self.dice, [Order::Lifo, Order::Fifo]);
        let fences = pick(&mut self.dice, [Fences::fastest(), Fences::portable()]);
        let builder = poollab_stealing::Pool::builder()
            .parallelism(self.max())
            .max_spares(self.noted("spares", spares))
            .queue_capacity(pick(&mut self.dice, [shallow, deep]))
            .keep_alive(self.keep_alive())
            .order(self.noted("order", order))
            .fences(self.noted("fences", fences));
        self.configure(builder).build().expect(VALID)
    }

    fn sized<B: Configure + ConfigureSizes>(&mut self, builder: B, capacity: Capacity) -> B {
        let max = self.max();
        let core = self.dice.usize(..=max);
        let mut growth = pick(&mut self.dice, [Growth::QueueFirst, Growth::ThreadsFirst]);
        if capacity == Capacity::Unbounded && core < max {
            // Or the pool could never reach max.
            growth = Growth::ThreadsFirst;
        }
        let core_timeout = self.dice.u8(..4) == 0;
        (self.configure(builder).core(core).max(max))
            .keep_alive(self.keep_alive())
            .core_timeout(self.noted("core time-out", core_timeout))
            .growth(self.noted("growth", growth))
    }

    pub(super) fn max(&mut self) -> usize {
        let max = self.dice.usize(1..=self.scale.workers);
        self.ledger.allow_workers(max);
        max
    }

    /// Small capacities are the likelier, since only a full queue reaches the policy.
    pub(super) fn capacity(&mut self) -> usize {
        let most = pick(&mut self.dice, [2, self.scale.queue]);
        self.dice.usize(1..=most)
    }

    pub(super) fn keep_alive(&mut self) -> Duration {
        let keep_alive = pick(&mut self.dice, [TICK, TICK, NEVER]);
        self.noted("keep-alive", keep_alive)
    }
}
