//! Explores every model under loom. `just loom` builds and runs it.

#[cfg(poollab_loom)]
fn main() -> anyhow::Result<std::process::ExitCode> {
    match std::env::var(poollab_checks::report::SEARCH_VARIABLE) {
        Ok(search) => search::run(serde_json::from_str(&search)?),
        Err(_) => suite::run(clap::Parser::parse()),
    }
}

#[cfg(not(poollab_loom))]
fn main() -> anyhow::Result<()> {
    anyhow::bail!("this needs `--cfg poollab_loom`: run `just loom`")
}

#[cfg(poollab_loom)]
mod search;
#[cfg(poollab_loom)]
mod suite;
