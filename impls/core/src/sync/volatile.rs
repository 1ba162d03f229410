//! Atomics that behave like Java's `volatile` fields: every access is sequentially consistent.

use super::backend::atomic::{
    self,
    Ordering::{Release, SeqCst},
};

macro_rules! volatile {
    ($name:ident $(<$T:ident>)?, $atomic:ident, $value:ty) => {
        #[doc = concat!("A `", stringify!($value), "` that all threads see change in one order.")]
        #[derive(Debug)]
        pub struct $name$(<$T>)?(atomic::$atomic$(<$T>)?);

        impl$(<$T>)? Default for $name$(<$T>)? {
            fn default() -> Self {
                Self::new(Default::default())
            }
        }

        impl$(<$T>)? $name$(<$T>)? {
            /// Starts at `value`.
            #[inline]
            pub fn new(value: $value) -> Self {
                Self(atomic::$atomic::new(value))
            }

            /// Reads the value.
            #[inline]
            pub fn load(&self) -> $value {
                self.0.load(SeqCst)
            }

            /// Writes the value.
            #[inline]
            pub fn store(&self, value: $value) {
                self.0.store(value, SeqCst);
            }

            /// Writes the value after all earlier accesses, but lets later ones overtake it.
            #[doc(alias = "setRelease", alias = "lazySet")]
            #[inline]
            pub fn store_release(&self, value: $value) {
                // ORDERING: each caller gives its reason.
                if cfg!(poollab_loom) {
                    // Loom would let a later volatile access miss a plain store.
                    self.0.swap(value, Release);
                } else {
                    self.0.store(value, Release);
                }
            }

            /// Writes the value and returns the old one.
            #[inline]
            pub fn swap(&self, value: $value) -> $value {
                self.0.swap(value, SeqCst)
            }

            /// Writes `new` if the value is still `seen`. `Err` holds the fresh reading.
            #[doc(alias = "compareAndSet")]
            #[inline]
            pub fn compare_exchange(&self, seen: $value, new: $value) -> Result<(), $value> {
                self.0.compare_exchange(seen, new, SeqCst, SeqCst).map(drop)
            }
        }
    };
}

macro_rules! volatile_integer {
    ($name:ident, $atomic:ident, $value:ty) => {
        volatile!($name, $atomic, $value);
        volatile_integer!($name, $value: fetch_add "Adds, wrapping,", fetch_sub "Subtracts, wrapping,",
            fetch_or "Sets the given bits", fetch_and "Keeps only the given bits",
            fetch_max "Raises the value to at least `operand`");
    };
    ($name:ident, $value:ty: $($operation:ident $does:literal),*) => {
        impl $name {$(
            #[doc = concat!($does, " and returns the old value.")]
            #[inline]
            pub fn $operation(&self, operand: $value) -> $value {
                self.0.$operation(operand, SeqCst)
            }
        )*}
    };
}

volatile!(VolatileBool, AtomicBool, bool);
volatile!(VolatilePtr<T>, AtomicPtr, *mut T);
volatile_integer!(VolatileU8, AtomicU8, u8);
volatile_integer!(VolatileI32, AtomicI32, i32);
volatile_integer!(VolatileU32, AtomicU32, u32);
volatile_integer!(VolatileU64, AtomicU64, u64);
volatile_integer!(VolatileUsize, AtomicUsize, usize);
