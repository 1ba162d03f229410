//! Undoes the diffs in `steps/` one by one, so that the tests can run the pool as it stands after
//! each stage. It starts from the solution because learners edit the starter.

use std::path::Path;
use std::{env, fs};

use diffy::Patch;

fn main() {
    println!("cargo::rerun-if-changed=src");
    println!("cargo::rerun-if-changed=steps");
    let out = env::var_os("OUT_DIR").expect("cargo sets it");
    let write = |name, text: &str| fs::write(Path::new(&out).join(name), text).expect(name);
    let module = |name: &str, source: &str| format!("pub(crate) mod {name} {{\n{source}}}\n");

    let mut source = read("src/lib.rs");
    let mut modules = module(
        "with_race",
        &patched(&source, "race", |patch| patch.clone()),
    );
    for stage in (2..=6).rev() {
        source = patched(&source, &stage.to_string(), |patch| patch.reverse());
        modules += &module(&format!("after_{}", stage - 1), &source);
    }
    write("steps.rs", &modules);
    write("starter.rs", &source);
}

fn read(path: &str) -> String {
    fs::read_to_string(path).expect(path)
}

fn patched(
    source: &str,
    step: &str,
    direction: for<'a> fn(&'a Patch<'a, str>) -> Patch<'a, str>,
) -> String {
    let path = format!("steps/{step}.diff");
    let diff = read(&path);
    let patch = Patch::from_str(&diff).expect(&path);
    diffy::apply(source, &direction(&patch))
        .unwrap_or_else(|error| panic!("{path} no longer fits src/lib.rs: {error}"))
}
