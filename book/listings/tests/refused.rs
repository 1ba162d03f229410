//! The programs in `refused` do not compile, each for the reason on its first line.

use std::fs;
use std::path::Path;
use std::process::Command;

#[test]
fn the_compiler_refuses_each_for_its_reason() {
    let dir = Path::new(env!("CARGO_MANIFEST_DIR")).join("refused");
    for file in fs::read_dir(dir).unwrap() {
        let path = file.unwrap().path();
        let text = fs::read_to_string(&path).unwrap();
        let reason = text.lines().next().unwrap().trim_start_matches("// ");
        let rustc = Command::new("rustc")
            .args(["--edition=2024", "--emit=metadata", "--color=never"])
            .args(["--out-dir", env!("CARGO_TARGET_TMPDIR")])
            .arg(&path)
            .output();
        let errors = String::from_utf8(rustc.unwrap().stderr).unwrap();
        assert!(errors.starts_with(reason), "{}: {errors}", path.display());
    }
}
