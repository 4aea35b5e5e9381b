//! The calls that Ballista's scheduler makes of an executor.

use std::collections::{HashMap, VecDeque};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use ballista_core::serde::protobuf::executor_grpc_server::ExecutorGrpc;
use ballista_core::serde::protobuf::{
    CancelTasksParams, CancelTasksResult, LaunchMultiTaskParams, LaunchMultiTaskResult, LaunchTaskParams,
    LaunchTaskResult, RemoveJobDataParams, RemoveJobDataResult, RunningTaskInfo, StopExecutorParams,
    StopExecutorResult,
};
use parking_lot::Mutex;
use tokio::runtime::Handle;
use tokio_util::sync::CancellationToken;
use tonic::transport::Channel;
use tonic::{Request, Response, Status};

use super::Worker;
use super::task::Task;
use crate::network::Dialer;
use crate::shuffle::Fetcher;

/// A job's last task may arrive after the order to remove its files, but not this many jobs later.
const REMEMBERED_JOBS: usize = 1024;

/// The time from joining a scheduler to losing it.
pub struct Membership {
    pub id: String,
    pub scheduler: Channel,
    pub fetcher: Arc<Fetcher>,
    pub ended: CancellationToken,
}

impl Membership {
    pub fn new(id: &str, scheduler: Channel, dialer: &Dialer, folder: String) -> Self {
        let fetcher = Arc::new(Fetcher::new(dialer.clone(), Some((id.to_owned(), folder))));
        Self { id: id.to_owned(), scheduler, fetcher, ended: CancellationToken::new() }
    }
}

pub struct Service {
    worker: Worker,
    threads: Handle,
    folder: String,
    runs: AtomicU32,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
struct State {
    membership: Option<Arc<Membership>>,
    /// By the number of the run.
    running: HashMap<u32, (RunningTaskInfo, CancellationToken)>,
    ended_jobs: VecDeque<String>,
}

impl Service {
    pub fn new(worker: Worker, threads: Handle, folder: String) -> Self {
        Self { worker, threads, folder, runs: AtomicU32::new(0), state: Arc::default() }
    }

    pub fn begin(&self, membership: Membership) -> Arc<Membership> {
        let mut state = self.state.lock();
        state.ended_jobs.clear();
        Arc::clone(state.membership.insert(Arc::new(membership)))
    }

    fn cancel(&self, is_meant: impl Fn(&RunningTaskInfo) -> bool) {
        self.state.lock().running.values().filter(|(task, _)| is_meant(task)).for_each(|(_, token)| token.cancel());
    }

    fn job_folder(&self, job: &str) -> Result<PathBuf, Status> {
        match !job.is_empty() && job.chars().all(char::is_alphanumeric) {
            true => Ok(PathBuf::from(&self.folder).join(job)),
            false => Err(Status::invalid_argument(format!("'{job}' is no job"))),
        }
    }
}

type Reply<T> = Result<Response<T>, Status>;

#[async_trait::async_trait]
impl ExecutorGrpc for Service {
    async fn launch_multi_task(&self, request: Request<LaunchMultiTaskParams>) -> Reply<LaunchMultiTaskResult> {
        let mut state = self.state.lock();
        let membership = state.membership.clone().ok_or_else(|| Status::unavailable("no scheduler has been joined"))?;
        for definition in request.into_inner().multi_tasks {
            let [id] = &definition.task_ids[..] else { return Err(Status::invalid_argument("a plan is for one task")) };
            let (job, run) = (definition.job_id.clone(), self.runs.fetch_add(1, Relaxed));
            let (job_folder, cancelled) = (self.job_folder(&job)?, membership.ended.child_token());
            if state.ended_jobs.contains(&job) {
                cancelled.cancel();
            }
            let info = RunningTaskInfo { task_id: id.task_id, job_id: job.clone(), stage_id: definition.stage_id };
            state.running.insert(run, (info, cancelled.clone()));
            let (membership, worker, state) =
                (Arc::clone(&membership), Arc::clone(&self.worker), Arc::clone(&self.state));
            let ended = membership.ended.clone();
            let task = Task { definition, run, folder: self.folder.clone(), membership, worker, cancelled };
            self.threads.spawn(async move {
                task.run().await;
                state.lock().running.remove(&run);
                if ended.is_cancelled() || state.lock().ended_jobs.contains(&job) {
                    let _ = tokio::fs::remove_dir_all(job_folder).await;
                }
            });
        }
        Ok(Response::new(LaunchMultiTaskResult::default()))
    }

    async fn cancel_tasks(&self, request: Request<CancelTasksParams>) -> Reply<CancelTasksResult> {
        self.cancel(|task| request.get_ref().task_infos.contains(task));
        Ok(Response::new(CancelTasksResult { cancelled: true }))
    }

    async fn remove_job_data(&self, request: Request<RemoveJobDataParams>) -> Reply<RemoveJobDataResult> {
        let RemoveJobDataParams { job_id, remove_stage_ids } = request.into_inner();
        let job = self.job_folder(&job_id)?;
        let mut folders: Vec<_> = remove_stage_ids.iter().map(|stage| job.join(stage.to_string())).collect();
        if folders.is_empty() {
            folders.push(job);
            let mut state = self.state.lock();
            state.ended_jobs.push_front(job_id.clone());
            state.ended_jobs.truncate(REMEMBERED_JOBS);
            drop(state);
            self.cancel(|task| task.job_id == job_id);
        }
        for folder in folders {
            let _ = tokio::fs::remove_dir_all(folder).await;
        }
        Ok(Response::new(RemoveJobDataResult {}))
    }

    async fn launch_task(&self, _: Request<LaunchTaskParams>) -> Reply<LaunchTaskResult> {
        Err(Status::unimplemented("tasks come by launch_multi_task"))
    }

    async fn stop_executor(&self, _: Request<StopExecutorParams>) -> Reply<StopExecutorResult> {
        Err(Status::unimplemented("an executor stops on a signal"))
    }
}
