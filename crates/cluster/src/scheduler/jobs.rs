//! Follows each job on behalf of its driver.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use ballista_core::JobId;
use ballista_core::serde::protobuf::JobStatus;
use ballista_core::serde::protobuf::job_status::Status as State;
use ballista_scheduler::state::execution_stage::ExecutionStage;
use datafusion::prelude::SessionContext;
use tokio::sync::{Mutex, mpsc};
use tokio::time::timeout;
use tonic::Status;

use super::Ballista;
use super::desk::Caller;
use super::placement::needs_new_start;
use crate::protocol::{Event, Job, Progress, Report};
use crate::skeleton::{self, stage_id};

const MOST_STARTS: usize = 4;
const LOOK_INTERVAL: Duration = Duration::from_millis(250);
/// Ballista drops the news for which there is no room.
const NEWS_BUFFER: usize = 1 << 16;

pub struct Jobs {
    ballista: Ballista,
    session: Arc<SessionContext>,
    drivers: Mutex<HashMap<JobId, Caller>>,
}

/// One start of a job.
struct Start {
    id: JobId,
    news: mpsc::Receiver<JobStatus>,
    has_ended: bool,
}

impl Start {
    /// `None` if the job doesn't end within a moment.
    async fn outcome(&mut self) -> Option<JobStatus> {
        let is_final = |status: &JobStatus| matches!(status.status, Some(State::Successful(_) | State::Failed(_)));
        let end = async {
            loop {
                match self.news.recv().await {
                    Some(status) if !is_final(&status) => {}
                    last => return last.unwrap_or_default(),
                }
            }
        };
        let outcome = timeout(LOOK_INTERVAL, end).await.ok();
        self.has_ended |= outcome.is_some();
        outcome
    }
}

impl Jobs {
    pub fn new(ballista: Ballista, session: SessionContext) -> Self {
        Self { ballista, session: Arc::new(session), drivers: Mutex::default() }
    }

    pub async fn run(&self, job: Job, driver: &Caller) -> Result<(), Status> {
        for _ in 0..MOST_STARTS {
            let mut start = self.start(&job, driver).await?;
            let is_over = tokio::select! {
                () = self.follow(&job, &mut start, driver) => false,
                () = driver.hangs_up() => true,
            };
            self.discard(start).await;
            if is_over {
                return Ok(());
            }
        }
        Err(Status::aborted(format!("it lost an executor in each of {MOST_STARTS} starts of the job")))
    }

    pub async fn forward(&self, report: Report) {
        if let Some(driver) = self.drivers.lock().await.get(report.job.as_str()) {
            driver.tell(&Event { report: Some(report), ..Event::default() });
        }
    }

    async fn start(&self, job: &Job, driver: &Caller) -> Result<Start, Status> {
        let plan = skeleton::plan(job).map_err(Status::invalid_argument)?;
        let (subscriber, news) = mpsc::channel(NEWS_BUFFER);
        // Locked first, since a task may report before the job's id is known here.
        let mut drivers = self.drivers.lock().await;
        let id = self.ballista.submit_physical_plan("", Arc::clone(&self.session), plan, Some(subscriber)).await;
        let id = id.map_err(|error| Status::internal(error.to_string()))?;
        drivers.insert(id.clone(), driver.clone());
        Ok(Start { id, news, has_ended: false })
    }

    /// Returns only if the job has to start anew. After its outcome, the driver reads its rows.
    async fn follow(&self, job: &Job, start: &mut Start, driver: &Caller) {
        loop {
            if let Some(outcome) = start.outcome().await {
                driver.tell(&Event { outcome: Some(outcome), ..Event::default() });
                return std::future::pending().await;
            }
            let Some(running) = self.ballista.state.task_manager.get_running_job_cache().get(&start.id).cloned() else {
                continue;
            };
            let graph = running.execution_graph.read().await;
            let mut progress = Vec::new();
            for (position, stage) in (0..).zip(&job.stages) {
                let total = stage.shares.len();
                let (done, running) = match graph.stages().get(&stage_id(position)) {
                    Some(ExecutionStage::Running(stage)) if needs_new_start(stage) => return,
                    Some(ExecutionStage::Running(stage)) => (stage.successful_tasks(), stage.running_tasks().len()),
                    Some(ExecutionStage::Successful(_)) => (total, 0),
                    _ => (0, 0),
                };
                progress.push(Progress { done: done as u32, running: running as u32, total: total as u32 });
            }
            driver.tell(&Event { progress, ..Event::default() });
        }
    }

    /// Stops the job's tasks and removes their rows.
    async fn discard(&self, mut start: Start) {
        self.drivers.lock().await.remove(&start.id);
        // A job that is still being planned misses the call.
        while !start.has_ended && self.ballista.cancel_job(start.id.clone()).await.is_ok() {
            start.outcome().await;
        }
        self.ballista.state.executor_manager.clean_up_job_data(start.id);
    }
}
