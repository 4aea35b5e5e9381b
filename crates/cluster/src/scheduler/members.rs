//! The executors. Each keeps a call open, so the death of its process is known at once.

use std::collections::HashMap;
use std::time::Duration;

use ballista_core::BALLISTA_PROTOCOL_VERSION;
use ballista_core::serde::protobuf::executor_resource::Resource;
use ballista_core::serde::protobuf::scheduler_grpc_server::SchedulerGrpc;
use ballista_core::serde::protobuf::{
    ExecutorRegistration, ExecutorResource, ExecutorSpecification, ExecutorStoppedParams, RegisterExecutorParams,
};
use tokio::sync::watch;
use tokio::time::timeout;
use tonic::{Request, Status};

use super::Ballista;
use super::desk::Caller;
use crate::protocol::{Candidate, Capacity};

/// How long a statement waits for a first executor, which may be starting.
const WAIT_FOR_EXECUTOR: Duration = Duration::from_secs(10);
const CHECK_INTERVAL: Duration = Duration::from_secs(1);

pub struct Members {
    ballista: Ballista,
    /// By id.
    cores: watch::Sender<HashMap<String, u32>>,
}

impl Members {
    pub fn new(ballista: Ballista) -> Self {
        Self { ballista, cores: watch::Sender::default() }
    }

    pub async fn capacity(&self) -> Result<Capacity, Status> {
        let mut cores = self.cores.subscribe();
        let Ok(Ok(cores)) = timeout(WAIT_FOR_EXECUTOR, cores.wait_for(|cores| !cores.is_empty())).await else {
            return Err(Status::unavailable("it has no executors"));
        };
        Ok(Capacity { executors: cores.len() as u32, cores: cores.values().copied().min().unwrap_or(1) })
    }

    pub async fn attend(&self, Candidate { id, host, port, cores }: Candidate, caller: &Caller) -> Result<(), Status> {
        // A task uses all of an executor's cores. A second one fills the gaps that it leaves.
        let slots = ExecutorResource { resource: Some(Resource::Vcores(cores.min(2))) };
        let registration = ExecutorRegistration {
            id: id.clone(),
            host: Some(host.clone()),
            port,
            grpc_port: port,
            specification: Some(ExecutorSpecification { resources: vec![slots] }),
            os_info: Some(Default::default()),
            ballista_protocol_version: BALLISTA_PROTOCOL_VERSION,
        };
        self.ballista.register_executor(Request::new(RegisterExecutorParams { metadata: Some(registration) })).await?;
        self.cores.send_modify(|all| _ = all.insert(id.clone(), cores));
        caller.tell(&());
        tracing::info!("the executor at {host}:{port} has joined");

        // Ballista drops an executor that it can't reach. Hanging up then makes that one join anew.
        let executors = &self.ballista.state.executor_manager;
        while timeout(CHECK_INTERVAL, caller.hangs_up()).await.is_err()
            && executors.get_executor_metadata(&id).await.is_ok()
        {}
        tracing::warn!("the executor at {host}:{port} is lost");
        self.cores.send_modify(|all| _ = all.remove(&id));
        let stopped = ExecutorStoppedParams { executor_id: id, reason: "its connection ended".to_owned() };
        self.ballista.executor_stopped(Request::new(stopped)).await.map(drop)
    }
}
