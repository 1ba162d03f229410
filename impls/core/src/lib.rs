//! What every poollab executor shares.
//!
//! - To **use** an executor: [`ExecutorExt`] and [`ExecutorService`], [`Task`], [`Handle`],
//!   [`Policy`] and [`Stats`]. The [`prelude`] brings the traits into scope.
//! - To **write** one: the [`kit`], on the [`sync`] facade.
//!
//! The behaviour follows `java.util.concurrent`, by Doug Lea and the JSR-166 expert group.

mod bulk;
mod configure;
mod direct;
mod elastic;
mod executor;
mod handle;
pub mod kit;
mod limits;
mod panic;
mod policy;
mod rejection;
mod serial;
mod sizes;
mod state;
mod stats;
pub mod sync;
mod task;

pub use bulk::{InvokeAllError, InvokeAnyError};
pub use configure::{BuildError, Configure};
pub use direct::DirectExecutor;
pub use elastic::ElasticPool;
pub use executor::{Executor, ExecutorExt, ExecutorService, ShutdownReport};
pub use handle::{GetError, Handle, HandleFuture, HandleState, Status};
pub use kit::hooks::EndedTask;
pub use kit::host::ThreadSpec;
pub use limits::{
    Capacity, DEFAULT_QUEUE_CAPACITY, DEFAULT_THREAD_LIMIT, Limits, available_parallelism,
};
pub use panic::Panic;
pub use policy::Policy;
pub use rejection::{Admission, Reason, Rejected};
pub use serial::SerialExecutor;
pub use sizes::{ConfigureSizes, Growth, InvalidSizes, Resize, Sizes};
pub use state::RunState;
pub use stats::{Rejections, RunningTask, Stats, Timing};
pub use task::{Runnable, Task};

/// The traits whose methods you call on pools and builders.
pub mod prelude {
    pub use crate::{
        Configure, ConfigureSizes, ElasticPool, Executor, ExecutorExt, ExecutorService,
    };
}
