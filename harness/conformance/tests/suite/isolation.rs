//! A pool that takes its process down costs one cell.

use poollab_conformance::{Adapter, Admission, Rejected, Subject, Suite, Task, Verdict, contract};

struct Exits;

impl Adapter for Exits {
    fn execute(&self, _: Task) -> Result<Admission, Rejected> {
        eprintln!("giving up");
        std::process::exit(3)
    }
}

#[test]
fn a_pool_that_ends_its_process() {
    let subject = Subject::new("exits", &[], |_| Ok(Exits));
    let this_test = &["isolation::a_pool_that_ends_its_process", "--exact", "--nocapture"];
    let suite = Suite::start(vec![subject.clone()], this_test);
    let clauses = ["FAIL-02", "SIZE-01"].map(|id| contract::clause(id).unwrap());
    let cells = suite.matrix(&clauses, &[&subject], || ()).unwrap();

    let details: Vec<_> = cells.iter().map(|cell| cell.detail.as_deref().unwrap()).collect();
    assert_eq!(cells[0].verdict, Verdict::Fail);
    assert!(details[0].contains("its process ended") && details[0].ends_with("giving up"));
    // The next cell has a process of its own, which lives to give its answer.
    assert!(details[1].contains("size 0 can be built"), "{}", details[1]);
}
