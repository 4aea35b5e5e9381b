//! Ballista's scheduler behind TLS, with a desk for drivers and executors.

mod desk;
mod jobs;
mod members;
mod placement;

use std::net::SocketAddr;
use std::sync::Arc;

use arrow_flight::flight_service_server::FlightServiceServer;
use ballista_core::config::TaskSchedulingPolicy;
use ballista_core::extension::SessionConfigExt;
use ballista_core::serde::protobuf::scheduler_grpc_server::SchedulerGrpcServer;
use ballista_scheduler::cluster::BallistaCluster;
use ballista_scheduler::config::{SchedulerConfig, TaskDistributionPolicy};
use ballista_scheduler::scheduler_process::create_scheduler;
use ballista_scheduler::scheduler_server::SchedulerServer;
use datafusion::execution::SessionStateBuilder;
use datafusion::prelude::{SessionConfig, SessionContext};
use datafusion_proto::protobuf::{LogicalPlanNode, PhysicalPlanNode};
use skep_base::{Error, Result};
use tokio::net::TcpListener;
use tonic::service::Routes;

use self::desk::Desk;
use self::jobs::Jobs;
use self::members::Members;
use self::placement::Placement;
use crate::Certificates;
use crate::network::{self, Dialer, MESSAGE_BYTES};
use crate::skeleton::Codec;

type Ballista = SchedulerServer<LogicalPlanNode, PhysicalPlanNode>;

/// How long jobs wait when the last executor has gone.
const SECONDS_WITHOUT_EXECUTORS: u64 = 60;

pub struct Scheduler {
    pub address: SocketAddr,
    listener: TcpListener,
    certificates: Certificates,
}

impl Scheduler {
    /// Makes the certificates first, if there are none, so that whoever finds the port open finds them too.
    pub async fn listen(host: &str, port: u16, certificates: Certificates) -> Result<Self> {
        certificates.found()?;
        let (listener, address) = network::listen(host, port).await?;
        Ok(Self { address, listener, certificates })
    }

    pub async fn serve(self) -> Result<()> {
        let config = SchedulerConfig {
            scheduling_policy: TaskSchedulingPolicy::PushStaged,
            task_distribution: TaskDistributionPolicy::Custom(Arc::new(Placement)),
            override_physical_codec: Some(Arc::new(Codec::default())),
            override_create_grpc_client_endpoint: Some(Dialer::new(&self.certificates)?.securing()),
            grpc_client_max_message_size: u32::MAX,
            // An executor lives as long as its connection, and a job's rows as long as its driver's.
            executor_timeout_seconds: u64::MAX,
            finished_job_data_clean_up_interval_seconds: 0,
            finished_job_state_clean_up_interval_seconds: 1,
            no_executors_grace_period_seconds: SECONDS_WITHOUT_EXECUTORS,
            ..SchedulerConfig::default()
        };
        let cluster = BallistaCluster::new_from_config(&config).await.map_err(Error::execution)?;
        let ballista: Ballista = create_scheduler(cluster, Arc::new(config)).await.map_err(Error::execution)?;
        let session = SessionStateBuilder::new().with_config(SessionConfig::new_with_ballista()).build();
        let desk = Desk {
            jobs: Arc::new(Jobs::new(ballista.clone(), SessionContext::new_with_state(session))),
            members: Arc::new(Members::new(ballista.clone())),
        };
        let routes = Routes::new(SchedulerGrpcServer::new(ballista).max_decoding_message_size(MESSAGE_BYTES))
            .add_service(FlightServiceServer::new(desk).max_decoding_message_size(MESSAGE_BYTES));
        network::serve(self.listener, &self.certificates, routes).await
    }
}
