//! Times a pool of your own beside all the others, and saves the results for `poollab report`.

// ANCHOR: all
use poollab_bench::{Plan, Pool, Subject, Suite};

struct MyPool(threadpool::ThreadPool);

impl Pool for MyPool {
    fn execute(&self, task: impl FnOnce() + Send + 'static) {
        self.0.execute(task);
    }
}

fn main() -> Result<(), poollab_bench::Error> {
    let mine = Subject::new("my-pool", |setup| {
        MyPool(threadpool::ThreadPool::new(setup.workers))
    });
    let suite = Suite::new(Plan::Short)
        .with(mine)
        .save_to("poollab-report/results.json");
    suite.run(&mut std::io::stdout())?;
    Ok(())
}
// ANCHOR_END: all
