//! The subjects that are built in.

mod jdk;
mod peers;

pub(crate) use jdk::subjects as jdk;

use crate::Subject;

pub(crate) fn rust() -> Vec<Subject> {
    peers::subjects()
}
