//! Drives one of our own pools, on a manual clock.

use std::collections::HashMap;
use std::sync::Arc;

use poollab_core::{BuildError, HandleState, Resize, RunState, Task, kit::Options};

use super::pools::{KEEP_ALIVE, Pool};
use super::stage::{Job, Order, Stage};
use super::{Driver, PlayError, Report};
use crate::script::{NewTask, Settings, ThreadStart};
use crate::{Action, Answer, Name, State};

type Build = fn(&Settings, Options) -> Result<Pool, BuildError>;

pub(super) struct OurDriver {
    build: Build,
    run: Option<Run>,
}

/// One pool and its tasks.
struct Run {
    pool: Pool,
    stage: Arc<Stage>,
    jobs: HashMap<Name, Arc<Job>>,
}

impl OurDriver {
    pub(super) fn new(build: Build) -> Self {
        Self { build, run: None }
    }
}

impl Driver for OurDriver {
    fn carry_out(&mut self, action: &Action) -> Result<Report, PlayError> {
        if let Action::Pool(settings) = action {
            let stage = Arc::<Stage>::default();
            let pool = (self.build)(settings, stage.options())?;
            // A pool that is stuck must give an error, not hang us when it is dropped.
            pool.service().detach();
            let jobs = HashMap::new();
            self.run = Some(Run { pool, stage, jobs });
        }
        let run = self.run.as_mut().ok_or(PlayError::NoPool)?;
        let mut returned = Vec::new();
        let answer = run.carry_out(action, &mut returned);
        run.stage.clock.settle()?;
        run.report(answer, returned)
    }

    fn end(&mut self) -> Result<(), PlayError> {
        let Some(Run { pool, stage, jobs }) = self.run.take() else {
            return Ok(());
        };
        stage.ending.store(true);
        drop(pool.service().shutdown_now());
        jobs.values().for_each(|job| job.tell(Order::Finish));
        stage.clock.settle()?;
        let terminated = pool.service().state().is_terminated();
        terminated.then_some(()).ok_or(PlayError::Unterminated)
    }
}

impl Drop for OurDriver {
    fn drop(&mut self) {
        // Whoever wanted to hear of a failure has called `end`.
        let _ = self.end();
    }
}

impl Run {
    fn carry_out(&mut self, action: &Action, returned: &mut Vec<Name>) -> Answer {
        let pool = self.pool.service();
        match action {
            Action::Pool(_) => {}
            Action::Execute(task) => self.introduce(task).execute_on(&*pool),
            Action::Submit(task) => _ = self.introduce(task).submit_to(&*pool),
            Action::Wait(waiter, task) => {
                let order = Order::SubmitAndWait(pool, self.introduce(task));
                self.jobs[waiter].tell(order);
            }
            Action::CloseFrom(task) => self.jobs[task].tell(Order::Close(pool)),
            Action::Finish(task) => self.jobs[task].tell(Order::Finish),
            Action::Panic(task) => self.jobs[task].tell(Order::Panic),
            Action::Cancel { task, interrupt } => return self.cancel(task, *interrupt),
            Action::Get(task) => return self.get(task),
            Action::Expire => self.stage.clock.advance(KEEP_ALIVE),
            Action::ThreadStart(mode) => self.stage.refuse_threads(*mode != ThreadStart::Ok),
            Action::Shutdown => pool.shutdown(),
            Action::ShutdownNow => {
                returned.extend(pool.shutdown_now().iter().map(name_of));
                return Answer::Returned;
            }
            Action::Prestart | Action::Purge | Action::Resize { .. } => return self.manage(action),
        }
        Answer::Ok
    }

    fn manage(&self, action: &Action) -> Answer {
        let Pool::Elastic(pool) = &self.pool else {
            return Answer::Unsupported;
        };
        match *action {
            Action::Prestart => _ = pool.prestart_all_core_threads(),
            Action::Resize { core, max } => {
                let resized = resize(core, max).map(|change| pool.change_sizes(change));
                if resized != Some(Ok(())) {
                    return Answer::Invalid;
                }
            }
            _ => _ = pool.purge(),
        }
        Answer::Ok
    }

    fn introduce(&mut self, task: &NewTask) -> Arc<Job> {
        let job = Job::new(task, &self.stage);
        self.jobs.insert(task.name.clone(), Arc::clone(&job));
        job
    }

    fn cancel(&self, task: &Name, interrupt: bool) -> Answer {
        let cancelled = self.jobs[task].handle.get().map(|handle| match interrupt {
            true => handle.cancel_and_interrupt(),
            false => handle.cancel(),
        });
        match cancelled {
            Some(true) => Answer::Cancelled,
            Some(false) => Answer::TooLate,
            None => Answer::NoHandle,
        }
    }

    fn get(&self, task: &Name) -> Answer {
        match self.jobs[task].handle.get().map(|handle| handle.state()) {
            Some(HandleState::Pending) => Answer::Pending,
            Some(HandleState::Succeeded) => Answer::Value,
            Some(HandleState::Panicked) => Answer::Panicked,
            Some(HandleState::Cancelled) => Answer::Cancelled,
            Some(HandleState::Abandoned) => Answer::Abandoned,
            None => Answer::NoHandle,
        }
    }

    fn report(&self, answer: Answer, returned: Vec<Name>) -> Result<Report, PlayError> {
        let stats = self.pool.service().stats();
        if stats.threads_started != self.stage.workers() as u64 {
            return Err(PlayError::ThreadLimit);
        }
        let mut queued = Vec::new();
        match &self.pool {
            Pool::Elastic(pool) => pool.inspect_queue(&mut |task| queued.push(name_of(task))),
            Pool::Fixed(_) => queued = self.stage.held(),
        }
        let (events, admission) = self.stage.take_news();
        Ok(Report {
            answer: admission.unwrap_or(answer),
            returned,
            state: match stats.state {
                RunState::Running => State::Running,
                RunState::Shutdown => State::Shutdown,
                RunState::Stop => State::Stop,
                RunState::Tidying => State::Tidying,
                RunState::Terminated => State::Terminated,
            },
            pool_size: stats.pool_size,
            largest: stats.largest,
            completed: stats.completed,
            queued,
            events,
        })
    }
}

/// The change that a `resize` step asks for. A negative size cannot even be put to our pools.
fn resize(core: Option<i32>, max: Option<i32>) -> Option<Resize> {
    let size = |size: Option<i32>| size.map(usize::try_from).transpose().ok();
    match (size(core)?, size(max)?) {
        (Some(core), Some(max)) => Some(Resize::Both { core, max }),
        (core, max) => core.map(Resize::Core).or(max.map(Resize::Max)),
    }
}

fn name_of(task: &Task) -> Name {
    task.label().unwrap_or_default().into()
}
