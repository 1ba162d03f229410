//! Other people's thread pools, as subjects of the conformance suite.
//!
//! None of them promised our contract, so a clause that one does not keep is a difference and not
//! a defect. Each adapter only passes calls on: it adds no behaviour that its pool lacks.

#![forbid(unsafe_code)]

mod qubit;
mod rayon;
mod rusty_pool;
mod threadpool;

use poollab_conformance::Subject;

/// `rayon`, `threadpool`, `rusty_pool` and `qubit-thread-pool`.
pub fn subjects() -> Vec<Subject> {
    vec![
        rayon::subject(),
        threadpool::subject(),
        rusty_pool::subject(),
        qubit::subject(),
    ]
}
