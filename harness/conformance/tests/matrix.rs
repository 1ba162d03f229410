//! A test for each of our executors on each clause.

poollab_conformance::conformance_tests!(poollab_conformance::subjects(), "tests/verdicts.txt");
