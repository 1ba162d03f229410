use poollab_bench::{Plan, Pool, Subject, Suite};
use poollab_reports::Report;
use tiny_pool::TinyPool;

struct Tiny(TinyPool);

impl Pool for Tiny {
    fn execute(&self, task: impl FnOnce() + Send + 'static) {
        self.0.spawn(task);
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let tiny = Subject::new("tiny", |setup| Tiny(TinyPool::new(setup.workers)));
    let suite = Suite::new(Plan::Quick).with(tiny);
    let results = suite.run(&mut std::io::stdout())?;
    let page = Report::new(&results).write("tiny-report".as_ref())?;
    println!("{}", page.display());
    Ok(())
}
