//! Has a JVM take samples. `java/Main.java` describes the conversation.

use std::fs;
use std::time::Duration;

use poollab_jdk::{Jdk, Jvm, JvmError, Program};
use poollab_results::{Latency, Sample};
use tempfile::TempDir;

use crate::case::Job;
use crate::measure::{cpu_time_of, nanos};
use crate::subject::PATIENCE;

macro_rules! sources {
    ($($file:literal),*) => { [$(($file, include_str!(concat!("../java/", $file)))),*] };
}

const SOURCES: &[(&str, &str)] = &sources![
    "Main.java",
    "Job.java",
    "Pools.java",
    "Service.java",
    "Special.java",
    "Stopwatch.java",
    "Tally.java",
    "Workloads.java"
];

const COMPILER: Program = Program::new("Compile.java", include_str!("../java/Compile.java"));

/// The JVM at its best: a fixed heap, touched in advance, and the collector with the cheapest
/// barriers. The young generation is large enough that most samples see no collection.
const OPTIONS: &[&str] = &[
    "-Xms1g",
    "-Xmx1g",
    "-Xmn640m",
    "-XX:+AlwaysPreTouch",
    "-XX:+UseParallelGC",
    #[cfg(target_os = "linux")]
    "-XX:+UseTransparentHugePages",
];

/// A JDK, and at most one JVM of it, launched when first needed.
pub(crate) struct Java {
    jdk: Jdk,
    classes: TempDir,
    jvm: Option<Jvm>,
}

impl Java {
    /// Compiles the workloads once. Launching from source would cost every JVM a second or two.
    pub(crate) fn new(jdk: Jdk) -> Result<Self, JvmError> {
        let classes = tempfile::Builder::new().prefix("poollab-").tempdir()?;
        for (name, source) in SOURCES {
            fs::write(classes.path().join(name), source)?;
        }
        jdk.launch(&COMPILER, &[], &[&classes.path().to_string_lossy()])?
            .receive(PATIENCE)?;
        Ok(Self {
            jdk,
            classes,
            jvm: None,
        })
    }

    /// Ends the JVM, so that the next sample gets a new one.
    pub(crate) fn retire(&mut self) {
        self.jvm = None;
    }

    pub(crate) fn sample(&mut self, subject: &str, job: &Job) -> Result<Sample, String> {
        // It is put back only after a success: a failure may leave threads running.
        let mut jvm = match self.jvm.take() {
            Some(jvm) => jvm,
            None => self.launch().map_err(|error| error.to_string())?,
        };
        let sample = converse(&mut jvm, subject, job)?;
        self.jvm = Some(jvm);
        Ok(sample)
    }

    fn launch(&self) -> Result<Jvm, JvmError> {
        let classes = self.classes.path().to_string_lossy();
        self.jdk
            .start(&[OPTIONS, &["-cp", &classes, "Main"]].concat())
    }
}

fn converse(jvm: &mut Jvm, subject: &str, job: &Job) -> Result<Sample, String> {
    let numbers = [
        job.setup.workers as u64,
        job.setup.capacity as u64,
        job.producers,
        nanos(job.task_time),
        job.group,
        job.bytes,
        job.operations,
        job.warm_up().operations,
    ];
    let numbers = numbers.map(|number| number.to_string()).join(" ");
    let mut request = format!("{subject} {} {numbers}", job.kind.about().name);
    let mut marks: [Option<Duration>; 2] = [None; 2];
    loop {
        let reply = jvm
            .ask(&request, job.patience)
            .map_err(|error| error.to_string())?;
        match reply.split_once(' ') {
            Some(("mark", pid)) => marks = [marks[1], pid.parse().ok().and_then(cpu_time_of)],
            Some(("failed", why)) => return Err(why.into()),
            Some(("sample", numbers)) if let Some(sample) = parse(numbers) => {
                let cpu = marks[1]
                    .zip(marks[0])
                    .and_then(|(stop, start)| stop.checked_sub(start));
                return Ok(Sample {
                    cpu_ns: cpu.map(nanos),
                    ..sample
                });
            }
            _ => return Err(format!("the JVM said {reply:?}")),
        }
        request = "go".into();
    }
}

fn parse(numbers: &str) -> Option<Sample> {
    let numbers: Vec<i64> = numbers
        .split(' ')
        .map(|n| n.parse().ok())
        .collect::<Option<_>>()?;
    let (&[operations, wall, memory, ideal], latencies) = numbers.split_first_chunk()?;
    let reading = |number: i64| u64::try_from(number).ok();
    Some(Sample {
        operations: reading(operations)?,
        wall_ns: reading(wall)?,
        memory_bytes: reading(memory),
        ideal_ns: reading(ideal),
        latency: Latency::of(latencies.iter().copied().filter_map(reading)),
        ..Sample::default()
    })
}
