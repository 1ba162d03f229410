//! Takes each guard out of a scratch copy of the pools, and has loom find what then goes wrong.
//! `just guards` builds and runs it.

#[cfg(not(any(poollab_loom, poollab_shuttle)))]
fn main() -> anyhow::Result<std::process::ExitCode> {
    run::run(&clap::Parser::parse())
}

#[cfg(any(poollab_loom, poollab_shuttle))]
fn main() -> anyhow::Result<()> {
    anyhow::bail!("this builds its own checker, and needs no `--cfg`: run `just guards`")
}

#[cfg(not(any(poollab_loom, poollab_shuttle)))]
mod exhibit;
#[cfg(not(any(poollab_loom, poollab_shuttle)))]
mod guard;
#[cfg(not(any(poollab_loom, poollab_shuttle)))]
mod patch;
#[cfg(not(any(poollab_loom, poollab_shuttle)))]
mod run;
#[cfg(not(any(poollab_loom, poollab_shuttle)))]
mod scratch;
