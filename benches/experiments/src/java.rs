//! Has a JVM take readings. `java/Threads.java` describes the requests.

use std::time::Duration;

use poollab_jdk::{Jdk, Jvm, Program};

use crate::evidence::UNAVAILABLE;

const PROGRAM: Program = Program::new("Threads.java", include_str!("../java/Threads.java"));

/// The heap is most of the JVM's share of an experiment's budget.
const OPTIONS: &[&str] = &["-Xms512m", "-Xmx512m", "-XX:+UseParallelGC"];

const PATIENCE: Duration = Duration::from_secs(60);

/// A JVM and its version, or why there is none.
pub(crate) struct Java(Result<(Jvm, String), String>);

impl Java {
    pub(crate) fn launch() -> Self {
        let jdk = Jdk::find().map_err(|why| why.to_string());
        Self(
            jdk.and_then(|jdk| match jdk.launch(&PROGRAM, OPTIONS, &[]) {
                Ok(jvm) => Ok((jvm, jdk.version().to_owned())),
                Err(why) => Err(why.to_string()),
            }),
        )
    }

    /// The readings that `request` gives. After one failure, all are unavailable.
    pub(crate) fn ask<const K: usize>(&mut self, request: &str) -> [f64; K] {
        let Ok((jvm, _)) = &mut self.0 else {
            return [UNAVAILABLE; K];
        };
        let reply = jvm.ask(request, PATIENCE).map_err(|why| why.to_string());
        let readings = reply.and_then(|reply| parse(&reply).ok_or(format!("it said {reply:?}")));
        readings.unwrap_or_else(|why| {
            self.0 = Err(why);
            [UNAVAILABLE; K]
        })
    }

    /// Ends the JVM, and gives its version or what went wrong.
    pub(crate) fn finish(self) -> Result<String, String> {
        self.0.map(|(_, version)| version)
    }
}

fn parse<const K: usize>(reply: &str) -> Option<[f64; K]> {
    let numbers: Result<Vec<f64>, _> = reply.split(' ').map(str::parse).collect();
    numbers.ok()?.try_into().ok()
}
