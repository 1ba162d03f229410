//! Thread pools modelled on `java.util.concurrent`.

#![forbid(unsafe_code)]

#[doc(inline)]
pub use poollab_condvar as condvar;
pub use poollab_core::*;
#[doc(inline)]
pub use poollab_ctl as ctl;
#[doc(inline)]
pub use poollab_per_task as per_task;
#[doc(inline)]
pub use poollab_stealing as stealing;
