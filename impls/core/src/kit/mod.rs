//! Parts for building a pool.
//!
//! Write an [`Engine`], which decides where tasks wait and who runs them. Embed a [`Chassis`] in
//! it for threads, hooks and counters. Wrap it in an [`Owner`], which adds the rejection policies,
//! `close` and `Drop`, and let [`executor_service!`](crate::executor_service) write the traits.

mod block;
mod chassis;
mod engine;
pub(crate) mod helper;
pub(crate) mod hooks;
pub(crate) mod host;
mod idle;
mod owner;
mod refused;
mod ring;
mod threads;
mod timing;

pub use chassis::Chassis;
pub(crate) use chassis::Wrapper;
pub use engine::{Census, Engine, Refusal};
pub use helper::{Helper, block, set_helper};
use hooks::EndedTask;
pub(crate) use hooks::Hooks;
pub use host::NewThread;
pub(crate) use host::{Host, ThreadOptions};
pub use idle::Idle;
pub use owner::Owner;
pub use ring::{Ring, Ticket};

pub use crate::configure::Options;
pub use crate::handle::Promise;
pub use crate::sizes::SizeOptions;
