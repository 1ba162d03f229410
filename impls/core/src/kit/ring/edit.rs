//! Taking entries out of the middle of a ring, while its consumers wait.

use super::{EDITING, Place, Ring, Ticket};
use crate::Panic;
use crate::sync::thread;

impl<T> Ring<T> {
    /// Takes back the entry that `ticket` names, unless it has left. It takes linear time.
    pub fn remove(&self, ticket: Ticket) -> Option<T> {
        self.edit(|issued, _| issued == ticket).pop()
    }

    /// Takes out, in order, the entries that `unwanted` picks. Consumers wait meanwhile.
    pub fn remove_where(&self, mut unwanted: impl FnMut(&T) -> bool) -> Vec<T> {
        self.edit(|_, value| unwanted(value))
    }

    /// Takes out every entry, in order.
    pub fn drain(&self) -> Vec<T> {
        self.edit(|_, _| true)
    }

    fn edit(&self, mut unwanted: impl FnMut(Ticket, &T) -> bool) -> Vec<T> {
        let editor = self.editor.lock();
        let head = self.head.fetch_or(EDITING);
        let positions = head..self.tail.next.load();
        // SAFETY: the place is full, and this thread set `EDITING` (I3).
        let pick = |position| unsafe { self.wait_until_full(position).look(&mut unwanted) };
        // All the asking comes first, so that a panic leaves the ring whole.
        let picked = Panic::catch(|| positions.map(pick).collect::<Vec<_>>());
        // SAFETY: the same.
        let removed = picked.map(|picked| unsafe { self.take_picked(head, &picked) });
        self.head
            .store(head + removed.as_ref().map_or(0, Vec::len) as u64);
        drop(editor);
        removed.unwrap_or_else(|panic| panic.resume())
    }

    /// Waits out a producer that is between its claim and its stamp.
    fn wait_until_full(&self, position: u64) -> Place<'_, T> {
        loop {
            match self.full_place(position) {
                Some(place) => return place,
                None => thread::yield_now(),
            }
        }
    }

    /// Moves the picked entries out, slides the rest to the back, and frees the places in front.
    ///
    /// # Safety
    ///
    /// From `head` on, there is a full place for each of `picked`, and the caller has claimed it.
    unsafe fn take_picked(&self, head: u64, picked: &[bool]) -> Vec<T> {
        let place = |index| self.slots.get_or_allocate(head + index as u64);
        let indices = |wanted| (0..picked.len()).filter(move |&index| picked[index] == wanted);
        let mut removed = Vec::with_capacity(indices(true).count());
        // SAFETY: the caller's promise.
        removed.extend(indices(true).map(|index| unsafe { place(index).move_out() }));
        let targets = (0..picked.len()).rev();
        for (from, to) in indices(false)
            .rev()
            .zip(targets)
            .filter(|(from, to)| from != to)
        {
            let (from, to) = (place(from), place(to));
            // SAFETY: the caller's promise. What was in `to` has been picked, or has moved on.
            unsafe { to.write(from.look(|ticket, _| ticket), from.move_out()) };
        }
        (0..removed.len()).for_each(|index| place(index).stamp_free());
        removed
    }
}
