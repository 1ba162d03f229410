//! The subjects that are built in.

mod jdk;
mod ours;
mod peers;

pub(crate) use jdk::subjects as jdk;

use crate::Subject;

pub(crate) fn rust() -> Vec<Subject> {
    [ours::subjects(), peers::subjects()].concat()
}
