//! A checker's atomics, wrapped so that they report to the [trace](super::trace), and so that loom
//! models them as it should.
//!
//! Loom has two gaps:
//!
//! 1. It weakens `SeqCst` loads and stores to acquire and release. It models read-modify-writes
//!    exactly, so here such a store is a swap, and such a load is a compare-and-set that fails.
//! 2. It looks for races only against an atomic's latest access. A thread that loads and then writes
//!    so hides another thread's earlier load. Here each weak load first touches a decoy, on which
//!    any two accesses race. The decoy orders no memory, and the load can still be stale.

#![expect(missing_docs, reason = "these are the methods of `std`'s atomics")]

use std::ptr;

use super::backend::chosen::sync::atomic as raw;
use super::backend::trace;
use super::trace::Value;
use Ordering::{Relaxed, Release, SeqCst};
pub use raw::{Ordering, fence};

macro_rules! atomic {
    (
        $name:ident $(<$T:ident>)?: $value:ty,
        raw: $raw:ty, from: $from_raw:expr, rare: $rare:expr, shown: $shown:expr
    ) => {
        #[derive(Debug)]
        pub struct $name$(<$T>)? {
            raw: $raw,
            decoy: raw::AtomicBool,
        }

        impl$(<$T>)? Default for $name$(<$T>)? {
            fn default() -> Self {
                Self::new(Default::default())
            }
        }

        impl$(<$T>)? $name$(<$T>)? {
            pub fn new(value: $value) -> Self {
                Self {
                    raw: <$raw>::new(value.into()),
                    decoy: raw::AtomicBool::new(false),
                }
            }

            pub fn load(&self, order: Ordering) -> $value {
                let value = $from_raw(if cfg!(poollab_shuttle) {
                    self.raw.load(order)
                } else if order == SeqCst {
                    // Should the atomic hold the rare value after all, it is written back.
                    let (Ok(value) | Err(value)) =
                        self.raw.compare_exchange($rare, $rare, SeqCst, SeqCst);
                    value
                } else {
                    _ = self.decoy.compare_exchange(true, true, Relaxed, Relaxed);
                    self.raw.load(order)
                });
                trace!(Load($shown(value)));
                value
            }

            pub fn store(&self, value: $value, order: Ordering) {
                if cfg!(poollab_loom) && order == SeqCst {
                    self.raw.swap(value.into(), Release);
                } else {
                    self.raw.store(value.into(), order);
                }
                trace!(Store($shown(value)));
            }

            pub fn swap(&self, value: $value, order: Ordering) -> $value {
                let old = self.raw.swap(value.into(), order);
                trace!(Store($shown(value)));
                $from_raw(old)
            }

            pub fn compare_exchange(
                &self,
                seen: $value,
                new: $value,
                success: Ordering,
                failure: Ordering,
            ) -> Result<$value, $value> {
                let found = self.raw.compare_exchange(seen.into(), new.into(), success, failure);
                found
                    .map($from_raw)
                    .map_err($from_raw)
                    .inspect(|_| { trace!(Store($shown(new))); })
                    .inspect_err(|&found| { trace!(FailedExchange($shown(found))); })
            }
        }
    };
}

macro_rules! integers {
    ($($name:ident: $value:ty),*) => {$(
        atomic! {
            $name: $value,
            raw: raw::$name,
            from: |raw| raw,
            rare: <$value>::MAX - 40,
            shown: |value| Value::Number(value as i128)
        }

        integers! {
            @updates $name: $value,
            fetch_add <$value>::wrapping_add,
            fetch_sub <$value>::wrapping_sub,
            fetch_or std::ops::BitOr::bitor,
            fetch_and std::ops::BitAnd::bitand,
            fetch_max Ord::max
        }
    )*};
    (@updates $name:ident: $value:ty, $($update:ident $result:expr),*) => {
        impl $name {$(
            pub fn $update(&self, operand: $value, order: Ordering) -> $value {
                let old = self.raw.$update(operand, order);
                trace!(Store(Value::Number($result(old, operand) as i128)));
                old
            }
        )*}
    };
}

integers!(AtomicU8: u8, AtomicI32: i32, AtomicU32: u32, AtomicU64: u64);
integers!(AtomicIsize: isize, AtomicUsize: usize);

// It is kept in a byte, because a `bool` has no rare value.
atomic! {
    AtomicBool: bool,
    raw: raw::AtomicU8,
    from: |raw| raw != 0,
    rare: u8::MAX,
    shown: Value::Flag
}

atomic! {
    AtomicPtr<T>: *mut T,
    raw: raw::AtomicPtr<T>,
    from: |raw| raw,
    rare: ptr::without_provenance_mut(usize::MAX),
    shown: |_| Value::Pointer
}
