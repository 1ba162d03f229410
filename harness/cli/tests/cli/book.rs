//! The scripts, step tables and timelines in `book/src/played` are what the command gives today.
//!
//! A file's name says how it is made: `EXAMPLE.steps`, or `EXAMPLE[.POOL...]` and `.txt` or `.svg`.

use std::path::{Path, PathBuf};
use std::{env, fs};

use poollab_jdk::Jdk;
use tempfile::TempDir;

use crate::{finish, poollab};

fn stdout(dir: &Path, args: &str) -> String {
    let run = finish(poollab().current_dir(dir).args(args.split(' ')));
    assert_eq!(run.status, Some(0), "{args}: {run:?}");
    run.stdout
}

fn generate(file_name: &str) -> String {
    let dir = TempDir::new().unwrap();
    let (stem, kind) = file_name.rsplit_once('.').unwrap();
    let args = format!("run --example {}", stem.replace('.', " --on "));
    match kind {
        "steps" => uncommented(&stdout(dir.path(), &format!("{args} --print"))),
        "txt" => {
            let table = uncommented(&stdout(dir.path(), &args));
            format!("$ poollab {args}\n{table}")
        }
        "svg" => {
            stdout(dir.path(), &format!("{args} --svg timeline.svg"));
            fs::read_to_string(dir.path().join("timeline.svg")).unwrap()
        }
        _ => panic!("{file_name} is not a .steps, .txt or .svg file"),
    }
}

fn uncommented(text: &str) -> String {
    let lines = text.split_inclusive('\n');
    lines.filter(|line| !line.starts_with('#')).collect()
}

/// The lines, less what says which idle worker took a task or retired, since that can vary.
fn settled(text: &str) -> Vec<String> {
    let without_lane = |line: &str| {
        let words = line.split(' ').filter(|word| !word.starts_with("y=\""));
        words.collect::<Vec<_>>().join(" ")
    };
    let lines = text.lines().filter(|line| !line.contains("class=\"idle\""));
    lines.map(without_lane).collect()
}

fn check(on_jdk: bool) {
    let dir = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../book/src/played");
    let name = |path: &PathBuf| path.file_name().unwrap().to_str().unwrap().to_owned();
    let files = fs::read_dir(dir).unwrap().map(|file| file.unwrap().path());
    let files: Vec<_> = files
        .filter(|path| name(path).contains(".jdk.") == on_jdk)
        .collect();
    assert!(!files.is_empty());
    for path in files {
        let (old, new) = (fs::read_to_string(&path).unwrap(), generate(&name(&path)));
        if settled(&old) != settled(&new) {
            let may_rewrite = env::var_os("POOLLAB_BLESS").is_some();
            assert!(may_rewrite, "{} is stale: run `just replay`", name(&path));
            fs::write(path, new).unwrap();
        }
    }
}

#[test]
fn the_book_shows_what_our_pools_do() {
    check(false);
}

#[test]
#[ignore = "needs a JDK"]
fn live_jdk_does_what_the_book_shows() {
    if Jdk::for_test("the book's tables from the JDK").is_some() {
        check(true);
    }
}
