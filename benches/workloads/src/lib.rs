//! Times thread pools side by side: ours, other people's Rust pools, and the JDK's.
//!
//! A *workload* is written once against the [`Pool`] adapter and checks its own result. A
//! [`Case`] is a workload with its parameters, and a [`Subject`] is a pool that can run some
//! workloads. A [`Suite`] interleaves the subjects on each case of a [`Plan`], prints tables and
//! writes the results file that the report is drawn from.
//!
//! Any pool can join in:
//!
//! ```
//! use poollab_bench::{Plan, Pool, Subject, Suite};
//!
//! struct Mine(threadpool::ThreadPool);
//!
//! impl Pool for Mine {
//!     fn execute(&self, task: impl FnOnce() + Send + 'static) {
//!         self.0.execute(task);
//!     }
//! }
//!
//! let mine = Subject::new("mine", |setup| Mine(threadpool::ThreadPool::new(setup.workers)));
//! let results = Suite::new(Plan::Smoke)
//!     .with(mine)
//!     .only_workloads(["batch"])
//!     .only_subjects(["mine", "rayon"])
//!     .run(&mut std::io::stdout())?;
//! assert_eq!(results.benchmarks[0].measurements.len(), 2);
//! # Ok::<(), poollab_bench::Error>(())
//! ```

mod calibration;
mod case;
mod filter;
mod jvm;
mod kind;
pub mod machine;
pub mod measure;
mod plan;
mod pool;
mod sampler;
mod subject;
mod subjects;
mod suite;
mod table;
mod workloads;

pub use case::Case;
pub use filter::FilterError;
pub use plan::Plan;
pub use pool::{Pool, Setup};
pub use subject::Subject;
pub use suite::{Error, Suite};
