use poollab_conformance::{Adapter, Admission, Capability, Rejected, Subject, Task};
use tiny_pool::TinyPool;

struct Tiny(TinyPool);

impl Adapter for Tiny {
    fn execute(&self, task: Task) -> Result<Admission, Rejected> {
        self.0.spawn(|| task.run());
        Ok(Admission::Accepted)
    }
}

fn tiny() -> Subject {
    Subject::new("tiny", &[Capability::Queue], |setup| {
        Ok(Tiny(TinyPool::new(setup.max)))
    })
}

poollab_conformance::conformance_tests!([tiny()], "tests/verdicts.txt");
