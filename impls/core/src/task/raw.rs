//! Type-erased storage that keeps a small task inline, so that queueing it allocates nothing.
//!
//! **I1.** `vtable` is `VTable::of::<R>()` for some `R`, and `storage` holds an `R` if that
//! [`fits`], or else a `Box<R>`. It is moved out or dropped exactly once.

use std::any::Any;
use std::cell::{Cell, UnsafeCell};
use std::mem::{ManuallyDrop, MaybeUninit};

use super::Runnable;

// ANCHOR: layout
/// Five words: with the vtable and a queue's two, a task fills one cache line.
type Storage = MaybeUninit<[usize; 5]>;

/// A task is copied several times on its way to a worker. If one copy is cut into other pieces
/// than the copy before, the processor stalls, which costs more than the queue does. The alignment
/// and the `Cell` (which keeps `Option` from looking inside) make every copy three equal pieces.
#[repr(C, align(16))]
pub(super) struct RawTask {
    /// A cell, because the task may have cells of its own.
    storage: UnsafeCell<Storage>,
    vtable: Cell<&'static VTable>,
}
// ANCHOR_END: layout

struct VTable {
    run: unsafe fn(*mut Storage),
    drop: unsafe fn(*mut Storage),
    view: unsafe fn(*mut Storage) -> *const dyn Runnable,
}

const fn fits<R>() -> bool {
    size_of::<R>() <= size_of::<Storage>() && align_of::<R>() <= align_of::<Storage>()
}

/// # Safety
///
/// `storage` holds an `R` as I1 describes, and is not used again.
#[inline]
unsafe fn move_out<R>(storage: *mut Storage) -> R {
    // SAFETY: the caller's promise.
    unsafe {
        if fits::<R>() {
            storage.cast::<R>().read()
        } else {
            *storage.cast::<Box<R>>().read()
        }
    }
}

impl VTable {
    fn of<R: Runnable>() -> &'static Self {
        &Self {
            // SAFETY: by I1 `storage` holds an `R`, and `RawTask::run` forgets it.
            run: |storage| unsafe { move_out::<R>(storage) }.run(),
            // SAFETY: by I1 `storage` holds an `R`, and its owner is being dropped.
            drop: |storage| drop(unsafe { move_out::<R>(storage) }),
            view: |storage| {
                if fits::<R>() {
                    storage.cast::<R>()
                } else {
                    // SAFETY: by I1 `storage` holds a `Box<R>`.
                    unsafe { &raw const **storage.cast::<Box<R>>() }
                }
            },
        }
    }
}

impl RawTask {
    #[inline]
    pub(super) fn new<R: Runnable>(runnable: R) -> Self {
        let mut storage = Storage::uninit();
        // SAFETY: `fits` has checked size and alignment, and a box is one word.
        unsafe {
            if fits::<R>() {
                storage.as_mut_ptr().cast::<R>().write(runnable);
            } else {
                let boxed = Box::new(runnable);
                storage.as_mut_ptr().cast::<Box<R>>().write(boxed);
            }
        }
        Self {
            vtable: Cell::new(VTable::of::<R>()),
            storage: UnsafeCell::new(storage),
        }
    }

    #[inline]
    pub(super) fn run(self) {
        let this = ManuallyDrop::new(self);
        // SAFETY: I1. `this` is never dropped, so the task moves out once.
        unsafe { (this.vtable.get().run)(this.storage.get()) }
    }

    /// # Safety
    ///
    /// As for [`Task::run_in_place`](super::Task::run_in_place).
    #[inline]
    pub(super) unsafe fn run_in_place(this: *mut Self) {
        // SAFETY: I1 and the caller's promise. `run` moves the task out before it starts it.
        unsafe { ((*this).vtable.get().run)(UnsafeCell::raw_get(&raw const (*this).storage)) }
    }

    pub(super) fn view(&self) -> &dyn Runnable {
        // SAFETY: I1. The task stays where it is for as long as `self` is borrowed.
        unsafe { &*(self.vtable.get().view)(self.storage.get()) }
    }

    pub(super) fn downcast<R: Runnable>(self) -> Result<R, Self> {
        if !(self.view() as &dyn Any).is::<R>() {
            return Err(self);
        }
        let this = ManuallyDrop::new(self);
        // SAFETY: the check above shows that this `R` is I1's, and `this` is never dropped.
        Ok(unsafe { move_out(this.storage.get()) })
    }
}

impl Drop for RawTask {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: I1. Whatever moves the task out skips this destructor.
        unsafe { (self.vtable.get().drop)(self.storage.get()) }
    }
}
