//! `cargo test --test stage -- N` checks the pool up to stage N.

fn main() -> std::process::ExitCode {
    poollab_exercise_stages::main(poollab_exercise::Pool::new, env!("CARGO_TARGET_TMPDIR"))
}
