//! The headline cases under criterion, for its statistics and saved baselines.
//!
//! An iteration is one operation: a task, a join or a round trip. The defaults are brief. To look
//! closely, try `cargo bench -p poollab-bench -- flood --measurement-time 5 --sample-size 50`.

use std::time::Duration;

use criterion::{Criterion, SamplingMode};
use poollab_bench::{Plan, Subject};

fn main() {
    let mut criterion = Criterion::default()
        .warm_up_time(Duration::from_millis(100))
        .measurement_time(Duration::from_millis(400))
        .sample_size(10)
        .nresamples(2000)
        .configure_from_args();

    let subjects = Subject::built_in();
    for case in Plan::Quick.cases() {
        let mut group = criterion.benchmark_group(case.id());
        group.sampling_mode(SamplingMode::Flat);
        for subject in &subjects {
            let Some(timer) = subject.timer(&case) else {
                continue;
            };
            group.bench_function(subject.name(), |bencher| {
                bencher.iter_custom(|iterations| {
                    // A workload may round the count, as `join` does to whole trees.
                    let sample = timer(iterations);
                    let scale = iterations as f64 / sample.operations as f64;
                    Duration::from_nanos(sample.wall_ns).mul_f64(scale)
                });
            });
        }
        group.finish();
    }
    criterion.final_summary();
}
