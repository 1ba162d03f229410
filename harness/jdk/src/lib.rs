//! Finds a JDK and talks, by lines, to a Java program launched from source.
//!
//! ```no_run
//! use poollab_jdk::{Jdk, Program};
//! use std::time::Duration;
//!
//! const HELLO: Program = Program::new(
//!     "Hello.java",
//!     r#"class Hello { public static void main(String[] a) { System.out.println("hi"); } }"#,
//! );
//!
//! let mut jvm = Jdk::find()?.launch(&HELLO, &["-Xmx64m"], &[])?;
//! assert_eq!(jvm.receive(Duration::from_secs(60))?, "hi");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod find;
mod jvm;
mod process;

pub use find::{Jdk, NoJdk, OLDEST_SUPPORTED, REFERENCE};
pub use jvm::{Jvm, JvmError, Program};
