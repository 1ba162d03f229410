//! Plays the races, the models and the conformance cases under shuttle. `just shuttle` builds and
//! runs it.

#[cfg(poollab_shuttle)]
fn main() -> anyhow::Result<()> {
    suite::run(clap::Parser::parse())
}

#[cfg(not(poollab_shuttle))]
fn main() -> anyhow::Result<()> {
    anyhow::bail!("this needs `--cfg poollab_shuttle`: run `just shuttle`")
}

#[cfg(poollab_shuttle)]
mod search;
#[cfg(poollab_shuttle)]
mod suite;
#[cfg(poollab_shuttle)]
mod targets;
