//! Shell scripts stand in for JDKs that are old, incomplete, dying or hanging.
#![cfg(unix)]

use poollab_jdk::{Jdk, Jvm, JvmError, Program};
use std::path::Path;
use std::process::Command;
use std::time::Duration;
use tempfile::TempDir;

const PATIENT: Duration = Duration::from_secs(60);

fn home(version: &str, modules: &str, body: &str) -> TempDir {
    let dir = TempDir::new().unwrap();
    let script = format!(
        "#!/bin/sh\ncase $1 in\n-version) echo 'openjdk version \"{version}\"' >&2;;\n\
         --list-modules) printf '%s\\n' {modules};;\n*) {body};;\nesac\n"
    );
    // Written by a child: a file that we held open while another test forked could not be run.
    let install = r#"mkdir bin && printf %s "$0" > bin/java && chmod +x bin/java"#;
    let mut shell = Command::new("sh");
    shell.args(["-c", install, &script]).current_dir(&dir);
    assert!(shell.status().unwrap().success());
    dir
}

fn jdk(version: &str, body: &str) -> TempDir {
    home(version, "java.base@1 jdk.compiler@1", body)
}

fn find(java_home: &Path, on_path: &Path) -> Result<Jdk, String> {
    let path = on_path.join("bin");
    Jdk::find_in(Some(java_home.as_os_str()), Some(path.as_os_str())).map_err(|e| e.to_string())
}

fn launch(home: &TempDir) -> Jvm {
    let jdk = find(home.path(), home.path()).unwrap();
    jdk.launch(&Program::new("A.java", ""), &[], &[]).unwrap()
}

/// A killed grandchild may linger as a zombie until init collects it.
fn assert_ends(pid: &str) {
    for _ in 0..6000 {
        let ps = Command::new("ps").args(["-o", "stat=", "-p", pid]).output();
        if matches!(ps.unwrap().stdout.trim_ascii().first(), None | Some(b'Z')) {
            return;
        }
        std::thread::sleep(Duration::from_millis(10));
    }
    panic!("process {pid} was left behind");
}

#[test]
fn java_home_comes_first_and_path_is_the_fallback() {
    let (old, supported, newest) = (jdk("17.0.1", ":"), jdk("21.0.4", ":"), jdk("25", ":"));
    assert_eq!(find(supported.path(), newest.path()).unwrap().release(), 21);
    assert_eq!(find(old.path(), newest.path()).unwrap().release(), 25);
}

#[test]
fn the_error_says_what_was_found_and_what_is_needed() {
    let (old, jre) = (jdk("17.0.1", ":"), home("25", "java.base@25", ":"));
    let message = find(old.path(), jre.path()).unwrap_err();
    for part in ["17.0.1, which is too old", "no compiler", "JDK 21 or later"] {
        assert!(message.contains(part), "{message}");
    }
    let message = Jdk::find_in(None, None).unwrap_err().to_string();
    assert!(message.contains("JAVA_HOME: not set\n  PATH: has no `java`"));
}

#[test]
fn a_dying_jvm_is_quoted() {
    let home = jdk("25", "echo 'out of memory' >&2; exit 3");
    let message = launch(&home).ask("hello", PATIENT).unwrap_err().to_string();
    assert_eq!(message, "the JVM died (exit status: 3)\n  out of memory");
}

#[test]
fn a_hanging_jvm_is_killed_even_behind_a_wrapper() {
    let home = jdk("25", "sleep 600 & echo $!; wait");
    let mut jvm = launch(&home);
    let pid = jvm.receive(PATIENT).unwrap();
    let error = jvm.receive(Duration::from_millis(10)).unwrap_err();
    assert!(matches!(error, JvmError::Hung { .. }), "{error}");
    assert_ends(&pid);
}

#[test]
fn a_jvm_outlives_the_thread_that_launched_it_but_not_its_owner() {
    let home = jdk("25", "echo $$; exec cat");
    let mut jvm = std::thread::scope(|s| s.spawn(|| launch(&home)).join().unwrap());
    let pid = jvm.receive(PATIENT).unwrap();
    assert_eq!(jvm.ask("订单", PATIENT).unwrap(), "订单");
    drop(jvm);
    assert_ends(&pid);
}
