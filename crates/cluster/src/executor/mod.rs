//! An executor: one port on which it takes the scheduler's tasks and serves their rows.
//!
//! Ballista's own executor process opens a port without TLS, and leaves a cancelled task's threads running. So its
//! parts are put together here.

mod folder;
mod service;
mod task;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use arrow::datatypes::SchemaRef;
use arrow_flight::flight_service_server::FlightServiceServer;
use ballista_core::serde::protobuf::executor_grpc_server::ExecutorGrpcServer;
use ballista_executor::flight_service::BallistaFlightService;
use bytes::Bytes;
use skep_base::{Error, Result};
use tokio::net::TcpStream;
use tokio::runtime::Handle;
use tonic::service::Routes;
use tonic::{Code, Status};

use self::folder::Folder;
use self::service::{Membership, Service};
use crate::Certificates;
use crate::network::{self, Dialer, MESSAGE_BYTES, cause};
use crate::protocol::{self, Candidate};
use crate::shuffle::{Rows, Source};

const RETRY_INTERVAL: Duration = Duration::from_millis(500);

pub struct ExecutorOptions {
    /// `HOST:PORT`
    pub scheduler: String,
    /// Where the others reach this executor. By default, the address from which it reaches the scheduler.
    pub host: Option<String>,
    pub port: u16,
    pub cores: usize,
    /// Gets a folder for the executor's files.
    pub scratch: PathBuf,
    pub certificates: Certificates,
    /// Runs the tasks, apart from the threads that answer calls.
    pub threads: Handle,
}

/// Turns a task's program into rows. It may block.
pub type Worker = Arc<dyn Fn(Assignment) -> Result<Work> + Send + Sync>;

pub struct Assignment {
    pub program: Bytes,
    pub share: Bytes,
    /// Its number in the stage.
    pub task: usize,
    pub inputs: Vec<Source>,
    /// For files that need not outlive the task.
    pub scratch: PathBuf,
}

pub struct Work {
    pub schema: SchemaRef,
    /// One for each thread.
    pub rows: Vec<Rows>,
    /// The columns to hash, if the stage has partitions.
    pub keys: Vec<usize>,
    /// Is told at the end whether the task has succeeded, and gives its remarks for the driver.
    pub conclude: Box<dyn FnOnce(bool) -> Option<Bytes> + Send>,
}

/// Serves until the scheduler refuses it, and outlives a scheduler that is restarted. `tell` gets lines for the user.
pub async fn run_executor(options: ExecutorOptions, worker: Worker, tell: &dyn Fn(&str)) -> Result<()> {
    let folder = Folder::claim(&options.scratch)?;
    let own_address = wait_for_scheduler(&options.scheduler, tell).await?;
    let host = options.host.clone().unwrap_or(own_address);
    let (listener, address) = network::listen(&host, options.port).await?;
    let host = if host.contains(':') { format!("[{host}]") } else { host };
    let dialer = Dialer::new(&options.certificates)?;
    let endpoint = dialer.endpoint(&options.scheduler)?;

    let service = Arc::new(Service::new(worker, options.threads.clone(), folder.path()));
    let routes =
        Routes::new(ExecutorGrpcServer::from_arc(Arc::clone(&service)).max_decoding_message_size(MESSAGE_BYTES))
            .add_service(FlightServiceServer::new(BallistaFlightService::new(folder.path())));
    let attend = async {
        loop {
            // The scheduler has written off all that was done under an earlier id.
            let (id, port) = (uuid::Uuid::new_v4().to_string(), address.port().into());
            let membership = service.begin(Membership::new(&id, endpoint.connect_lazy(), &dialer, folder.path()));
            let candidate = Candidate { id, host: host.clone(), port, cores: options.cores as u32 };
            let joined = || tell(&format!("The executor at {host}:{port} has joined {}", options.scheduler));
            let ended = attend(&membership, &candidate, joined).await;
            membership.ended.cancel();
            folder.empty();
            match ended {
                Ok(status) => tell(&format!("Lost the scheduler: {}", cause(&status))),
                Err(status) if is_refusal(&status) => {
                    let scheduler = &options.scheduler;
                    return Err(Error::execution(format_args!("Cannot join {scheduler}: {}", cause(&status))));
                }
                Err(status) => tracing::warn!("cannot join the scheduler: {}", cause(&status)),
            }
            tokio::time::sleep(RETRY_INTERVAL).await;
        }
    };
    tokio::select! {
        served = network::serve(listener, &options.certificates, routes) => served,
        refused = attend => refused,
    }
}

/// Gives the address that this machine has on the way there.
async fn wait_for_scheduler(scheduler: &str, tell: &dyn Fn(&str)) -> Result<String> {
    let mut has_told = false;
    loop {
        match TcpStream::connect(scheduler).await {
            Ok(connection) => return Ok(connection.local_addr()?.ip().to_string()),
            Err(error) if error.kind() == std::io::ErrorKind::InvalidInput => {
                return Err(Error::execution(format_args!("'{scheduler}' is not HOST:PORT")));
            }
            Err(error) if !has_told => tell(&format!("Waiting for the scheduler at {scheduler}: {error}")),
            Err(_) => {}
        }
        has_told = true;
        tokio::time::sleep(RETRY_INTERVAL).await;
    }
}

/// Gives what ended the membership, or fails if it never began.
async fn attend(membership: &Membership, candidate: &Candidate, joined: impl FnOnce()) -> Result<Status, Status> {
    let mut call = protocol::call::<()>(&membership.scheduler, protocol::ATTEND, candidate).await?;
    protocol::next(&mut call).await?;
    joined();
    let end = membership.ended.run_until_cancelled(protocol::next(&mut call)).await;
    Ok(end.and_then(Result::err).unwrap_or_else(|| Status::unavailable("it could not be told of a task")))
}

/// Another version, an address that the scheduler can't reach, or another cluster's certificates.
fn is_refusal(status: &Status) -> bool {
    matches!(status.code(), Code::FailedPrecondition)
        || ["certificate", "Failed to register"].iter().any(|word| cause(status).contains(word))
}
