//! Drives `ThreadPoolExecutor` through `java/ScenarioDriver.java`, which gives the protocol.
//!
//! Tasks cross as numbers, so no name ever meets the JVM's idea of text.

use std::collections::HashMap;
use std::sync::LazyLock;
use std::time::Duration;

use poollab_jdk::{Jdk, Jvm, Program};
use serde::Deserialize;

use super::{Driver, PlayError, Report};
use crate::script::NewTask;
use crate::{Action, Answer, Ending, Event, Name, State};

/// JDK 21 launches only a single file from source, so the classes are joined, imports first.
static SOURCE: LazyLock<String> = LazyLock::new(|| {
    let files = [
        include_str!("../../java/ScenarioDriver.java"),
        include_str!("../../java/Run.java"),
        include_str!("../../java/Worker.java"),
        include_str!("../../java/Job.java"),
        include_str!("../../java/WatchedQueue.java"),
    ];
    let mut lines: Vec<_> = files.into_iter().flat_map(str::lines).collect();
    lines.sort_by_key(|line| !line.starts_with("import "));
    lines.join("\n")
});

const OPTIONS: [&str; 4] = [
    // No public method tells SHUTDOWN from STOP, so the driver reads the `ctl` field.
    "--add-opens=java.base/java.util.concurrent=ALL-UNNAMED",
    // Most of a short run is spent starting up.
    "-XX:TieredStopAtLevel=1",
    "-XX:+UseSerialGC",
    "-Xmx512m",
];

/// How long the JVM may take to start, and then over any one step.
const LIMIT: Duration = Duration::from_secs(30);

pub(super) struct JdkDriver {
    jvm: Jvm,
    names: Vec<Name>,
    numbers: HashMap<Name, usize>,
}

#[derive(Deserialize)]
struct Reply {
    answer: Answer,
    returned: Vec<usize>,
    state: State,
    pool_size: usize,
    largest: usize,
    completed: u64,
    queued: Vec<usize>,
    events: Vec<(Happened, usize, usize)>,
}

/// The kind of an event. The numbers after it are a task and a worker, or 0 where none applies.
#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Happened {
    WorkerStarted,
    WorkerExited,
    StartFailed,
    Started,
    Waits,
    Resumed,
    CallerRan,
    Uncaught,
    #[serde(untagged)]
    Ended(Ending),
}

impl JdkDriver {
    pub(super) fn launch() -> Result<Self, PlayError> {
        let driver = Program::new("ScenarioDriver.java", &SOURCE);
        let mut jvm = Jdk::find()?.launch(&driver, &OPTIONS, &[])?;
        // An agent or a wrapper script may speak first.
        let mut chatter = 0..1000;
        loop {
            match jvm.receive(LIMIT)? {
                line if line == "ready" => break,
                line if chatter.next().is_none() => return Err(PlayError::Garbled(line)),
                _ => {}
            }
        }
        Ok(Self {
            jvm,
            names: Vec::new(),
            numbers: HashMap::new(),
        })
    }

    fn command(&mut self, action: &Action) -> String {
        let target = action.target().map_or(0, |name| self.numbers[name]);
        let size = |size: &Option<i32>| size.map_or("same".to_owned(), |n| n.to_string());
        match action {
            Action::Pool(pool) => format!(
                "pool {} {} {} {} {}",
                pool.core(),
                pool.max,
                pool.queue(),
                pool.reject,
                pool.core_timeout
            ),
            Action::Execute(task) => format!("execute {}", self.introduce(task)),
            Action::Submit(task) => format!("submit {}", self.introduce(task)),
            Action::Wait(_, task) => format!("wait {} {target}", self.introduce(task)),
            Action::CloseFrom(_) => format!("close-from {target}"),
            Action::Finish(_) => format!("finish {target}"),
            Action::Panic(_) => format!("panic {target}"),
            Action::Cancel { interrupt, .. } => format!("cancel {target} {interrupt}"),
            Action::Get(_) => format!("get {target}"),
            Action::Resize { core, max } => format!("resize {} {}", size(core), size(max)),
            Action::ThreadStart(mode) => format!("thread-start {mode}"),
            Action::Expire => "expire".to_owned(),
            Action::Prestart => "prestart".to_owned(),
            Action::Purge => "purge".to_owned(),
            Action::Shutdown => "shutdown".to_owned(),
            Action::ShutdownNow => "shutdown-now".to_owned(),
        }
    }

    /// Both sides number tasks from 0 as they are introduced.
    fn introduce(&mut self, task: &NewTask) -> String {
        self.numbers.insert(task.name.clone(), self.names.len());
        self.names.push(task.name.clone());
        format!("{} {}", task.stubborn, task.priority)
    }

    fn decode(&self, line: &str) -> Option<Report> {
        let reply: Reply = serde_json::from_str(line).ok()?;
        let name = |task: usize| self.names.get(task).cloned();
        let event = |(happened, task, worker)| {
            Some(match happened {
                Happened::WorkerStarted => Event::WorkerStarted(worker),
                Happened::WorkerExited => Event::WorkerExited(worker),
                Happened::StartFailed => Event::StartFailed,
                Happened::Started => Event::Started(name(task)?, worker),
                Happened::Waits => Event::Waits(name(task)?),
                Happened::Resumed => Event::Resumed(name(task)?),
                Happened::CallerRan => Event::CallerRan(name(task)?),
                Happened::Uncaught => Event::Uncaught(name(task)?),
                Happened::Ended(how) => Event::Ended(name(task)?, how),
            })
        };
        Some(Report {
            answer: reply.answer,
            returned: reply
                .returned
                .into_iter()
                .map(name)
                .collect::<Option<_>>()?,
            state: reply.state,
            pool_size: reply.pool_size,
            largest: reply.largest,
            completed: reply.completed,
            queued: reply.queued.into_iter().map(name).collect::<Option<_>>()?,
            events: reply.events.into_iter().map(event).collect::<Option<_>>()?,
        })
    }
}

impl Driver for JdkDriver {
    fn carry_out(&mut self, action: &Action) -> Result<Report, PlayError> {
        let command = self.command(action);
        let line = self.jvm.ask(&command, LIMIT)?;
        self.decode(&line).ok_or(PlayError::Garbled(line))
    }

    fn end(&mut self) -> Result<(), PlayError> {
        self.names.clear();
        self.numbers.clear();
        match self.jvm.ask("end", LIMIT)? {
            line if line == "ready" => Ok(()),
            line => Err(PlayError::Garbled(line)),
        }
    }
}
