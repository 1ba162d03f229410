//! What the benchmarks are running on.

use std::collections::BTreeMap;
use std::time::{SystemTime, UNIX_EPOCH};
use std::{env, fs};

use poollab_results::{Machine, Run, RunId};
use sysinfo::{CpuRefreshKind, MemoryRefreshKind, RefreshKind, System};

use crate::Plan;

/// The hardware threads that this process may use.
pub fn cores() -> usize {
    poollab_core::available_parallelism()
}

/// How many threads it is safe to have alive at once. Near the system's limit, starting a thread
/// can abort the process, so this stays well short of it.
pub fn thread_budget() -> u64 {
    let number = |path| fs::read_to_string(path).ok()?.trim().parse::<u64>().ok();
    let soft_process_limit = || {
        let limits = fs::read_to_string("/proc/self/limits").ok()?;
        let line = limits
            .lines()
            .find_map(|line| line.strip_prefix("Max processes"))?;
        line.split_whitespace().next()?.parse::<u64>().ok()
    };
    let group_limit = || {
        let groups = fs::read_to_string("/proc/self/cgroup").ok()?;
        let group = groups.lines().find_map(|line| line.strip_prefix("0::"))?;
        let group = std::path::PathBuf::from(format!("/sys/fs/cgroup{group}"));
        group
            .ancestors()
            .filter_map(|group| number(group.join("pids.max")))
            .min()
    };
    let limits = [
        // A Rust thread takes four mappings: two stacks, each with a guard page.
        number("/proc/sys/vm/max_map_count".into()).map(|maps| maps / 4),
        number("/proc/sys/kernel/threads-max".into()),
        soft_process_limit(),
        group_limit(),
    ];
    // Where the limits cannot be read, 1,000 is half of the least that macOS allows.
    limits
        .into_iter()
        .flatten()
        .min()
        .map_or(1000, |limit| limit * 2 / 3)
}

/// Describes a run that starts now, on this machine.
pub fn start_run(plan: Plan) -> Run {
    let now = SystemTime::now();
    let since_1970 = now.duration_since(UNIX_EPOCH).unwrap_or_default();
    let unoptimised = "This was a debug build, so the figures say little: use --release.";
    Run {
        id: RunId(since_1970.as_millis() as u64),
        started: humantime::format_rfc3339_seconds(UNIX_EPOCH + since_1970).to_string(),
        plan: plan.to_string(),
        machine: describe(),
        versions: versions(),
        notes: Vec::from_iter(cfg!(debug_assertions).then(|| unoptimised.into())),
    }
}

fn describe() -> Machine {
    let wanted = RefreshKind::nothing()
        .with_cpu(CpuRefreshKind::nothing())
        .with_memory(MemoryRefreshKind::nothing().with_ram());
    let system = System::new_with_specifics(wanted).ok();
    let cpu = system.as_ref().and_then(|system| system.cpus().first());
    Machine {
        cpu: cpu.map_or("unknown", |cpu| cpu.brand().trim()).into(),
        cores: cores(),
        memory_bytes: system.as_ref().map(System::total_memory),
        os: System::long_os_version().unwrap_or_else(|_| env::consts::OS.into()),
        arch: env::consts::ARCH.into(),
    }
}

fn versions() -> BTreeMap<String, String> {
    let pinned = include_str!("../Cargo.toml").lines().filter_map(|line| {
        let (name, requirement) = line.split_once(" = ")?;
        let (version, _) = requirement.split_once("\"=")?.1.split_once('"')?;
        Some((name, version))
    });
    let ours = [
        ("poollab", env!("CARGO_PKG_VERSION")),
        ("rustc", env!("RUSTC_VERSION")),
    ];
    pinned
        .chain(ours)
        .map(|(name, version)| (name.into(), version.into()))
        .collect()
}
