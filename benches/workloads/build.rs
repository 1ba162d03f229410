//! Records the compiler's version, for the results file.

use std::env;
use std::process::Command;

fn main() {
    let rustc = env::var_os("RUSTC").expect("cargo sets RUSTC");
    let output = Command::new(rustc)
        .arg("--version")
        .output()
        .expect("rustc runs");
    let version = String::from_utf8_lossy(&output.stdout);
    println!(
        "cargo::rustc-env=RUSTC_VERSION={}",
        version.trim().trim_start_matches("rustc ")
    );
    println!("cargo::rerun-if-changed=build.rs");
}
