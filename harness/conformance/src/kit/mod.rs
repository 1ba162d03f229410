//! What cases are written with. All of it is on the sync facade, so they can be model-checked.

mod caller;
mod case;
mod check;
mod context;
mod factory;
mod gate;
mod log;
mod pool;
mod time;

pub(crate) use caller::Caller;
pub(crate) use case::{Case, case};
pub(crate) use check::{Check, Mismatch, expect, expect_match};
pub(crate) use context::{Context, run};
pub(crate) use factory::Factory;
pub(crate) use gate::Gate;
pub(crate) use log::{Log, OnDrop};
pub(crate) use pool::Pool;
