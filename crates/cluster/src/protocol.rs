//! What drivers and executors say to the scheduler besides Ballista's own calls. They are actions of Arrow Flight.

use arrow_flight::Action;
use arrow_flight::flight_service_client::FlightServiceClient;
use ballista_core::serde::protobuf::JobStatus;
use bytes::Bytes;
use futures::StreamExt;
use futures::stream::BoxStream;
use prost::Message;
use skep_base::{Code, Error, ErrorKind};
use tonic::Status;
use tonic::transport::Channel;

use crate::network::MESSAGE_BYTES;

/// Answered with a [`Capacity`].
pub const MEASURE: &str = "measure";
/// Takes a [`Job`], and gives its [`Event`]s. Hanging up cancels the job and removes its rows.
pub const RUN: &str = "run";
/// Takes a [`Candidate`], who is a member for as long as the call lasts.
pub const ATTEND: &str = "attend";
/// Takes a [`Report`].
pub const REPORT: &str = "report";

#[derive(Clone, Copy, Message)]
pub struct Capacity {
    #[prost(uint32)]
    pub executors: u32,
    /// Of the executor that has the fewest.
    #[prost(uint32)]
    pub cores: u32,
}

/// A stage reads only earlier ones. The rows of those that none reads are the job's results.
#[derive(Clone, Message)]
pub struct Job {
    #[prost(message, repeated)]
    pub stages: Vec<Stage>,
}

#[derive(Clone, Message)]
pub struct Stage {
    /// What all its tasks get.
    #[prost(bytes = "bytes")]
    pub program: Bytes,
    /// What each task gets alone.
    #[prost(bytes = "bytes", repeated)]
    pub shares: Vec<Bytes>,
    #[prost(message, repeated)]
    pub inputs: Vec<Input>,
    /// How many partitions its rows are hashed into. Otherwise each task's rows are a partition.
    #[prost(uint32, optional)]
    pub partitions: Option<u32>,
    /// Whether a task gives the same rows each time.
    #[prost(bool)]
    pub repeatable: bool,
    /// `none`, `lz4` or `zstd`.
    #[prost(string)]
    pub compression: String,
}

#[derive(Clone, Copy, PartialEq, Eq, Message)]
pub struct Input {
    /// A position in the job.
    #[prost(uint32)]
    pub stage: u32,
    /// Whether each task reads all partitions, or just the one of its own number.
    #[prost(bool)]
    pub whole: bool,
}

#[derive(Clone, Message)]
pub struct Event {
    /// One for each stage.
    #[prost(message, repeated)]
    pub progress: Vec<Progress>,
    #[prost(message, optional)]
    pub report: Option<Report>,
    #[prost(message, optional)]
    pub outcome: Option<JobStatus>,
}

/// The tasks of a stage.
#[derive(Clone, Copy, PartialEq, Eq, Message)]
pub struct Progress {
    #[prost(uint32)]
    pub done: u32,
    #[prost(uint32)]
    pub running: u32,
    #[prost(uint32)]
    pub total: u32,
}

/// What a task tells the driver besides its rows.
#[derive(Clone, Message)]
pub struct Report {
    #[prost(string)]
    pub job: String,
    #[prost(uint32)]
    pub stage: u32,
    #[prost(uint32)]
    pub task: u32,
    #[prost(bytes = "bytes")]
    pub remarks: Bytes,
    /// The size of its rows on disk.
    #[prost(uint64)]
    pub bytes: u64,
    #[prost(message, optional)]
    pub failure: Option<Failure>,
}

#[derive(Clone, Message)]
pub struct Failure {
    #[prost(bool)]
    semantic: bool,
    #[prost(uint32, optional)]
    code: Option<u32>,
    #[prost(string)]
    message: String,
    #[prost(string, repeated)]
    notes: Vec<String>,
}

impl From<&Error> for Failure {
    fn from(error: &Error) -> Self {
        Self {
            semantic: error.kind() == ErrorKind::Semantic,
            code: error.code().map(|code| code.number),
            message: error.message().to_owned(),
            notes: error.notes().to_vec(),
        }
    }
}

impl From<Failure> for Error {
    fn from(Failure { semantic, code, message, notes }: Failure) -> Self {
        let error = code.map_or_else(|| Self::execution(&message), |code| Self::coded(Code::new(code, ""), &message));
        let kind = if semantic { ErrorKind::Semantic } else { ErrorKind::Execution };
        notes.into_iter().fold(error.with_kind(kind), Self::note)
    }
}

/// An executor that asks to join.
#[derive(Clone, Message)]
pub struct Candidate {
    #[prost(string)]
    pub id: String,
    #[prost(string)]
    pub host: String,
    #[prost(uint32)]
    pub port: u32,
    #[prost(uint32)]
    pub cores: u32,
}

pub type Answers<T> = BoxStream<'static, Result<T, Status>>;

pub async fn call<T: Message + Default>(
    scheduler: &Channel,
    action: &str,
    message: &impl Message,
) -> Result<Answers<T>, Status> {
    let mut client = FlightServiceClient::new(scheduler.clone()).max_decoding_message_size(MESSAGE_BYTES);
    let answers = client.do_action(Action::new(action, message.encode_to_vec())).await?;
    Ok(answers.into_inner().map(|answer| decode(answer?.body)).boxed())
}

pub async fn next<T>(answers: &mut Answers<T>) -> Result<T, Status> {
    answers.next().await.unwrap_or_else(|| Err(Status::unavailable("it hung up")))
}

pub fn decode<T: Message + Default>(bytes: Bytes) -> Result<T, Status> {
    T::decode(bytes).map_err(|error| Status::invalid_argument(error.to_string()))
}
