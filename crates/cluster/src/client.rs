//! The driver's connection to a scheduler.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};

use arrow::array::RecordBatch;
use arrow::datatypes::SchemaRef;
use ballista_core::serde::protobuf::PartitionLocation;
use ballista_core::serde::protobuf::job_status::Status as State;
use bytes::Bytes;
use futures::{StreamExt, TryStreamExt, stream};
use parking_lot::Mutex;
use skep_base::{Error, Result};
use tokio::runtime::Runtime;
use tonic::Status;
use tonic::transport::Channel;

use crate::Certificates;
use crate::network::{Dialer, cause};
use crate::protocol::{self, Answers, Capacity, Event, Job, Progress, Report};
use crate::shuffle::{Fetcher, Loss, Rows, Source, unpack};
use crate::skeleton::stage_id;

/// Results up to this size are fetched before any row is shown, so that the job can be redone if they are lost.
const SMALL_RESULT: u64 = 16 << 20;
const MOST_RUNS: usize = 3;

/// Statements block their threads, and the connection must go on answering pings.
static BACKGROUND: LazyLock<std::io::Result<Runtime>> =
    LazyLock::new(|| tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build());

pub struct Client {
    address: String,
    scheduler: Channel,
    fetcher: Arc<Fetcher>,
    background: &'static Runtime,
}

/// Of a finished job. Dropping it removes the job's files from the executors.
pub struct Results {
    /// By stage.
    outputs: Vec<Output>,
    /// By stage and task.
    reports: BTreeMap<(u32, u32), Report>,
    _call: Mutex<Answers<Event>>,
}

enum Output {
    Fetched(Vec<RecordBatch>),
    Remote(Source),
}

impl Client {
    /// Connects when it is first used, and again if the connection has broken.
    pub fn new(address: &str, certificates: &Certificates) -> Result<Self> {
        let (dialer, background) = (Dialer::new(certificates)?, BACKGROUND.as_ref().map_err(Error::execution)?);
        let _entered = background.enter();
        let scheduler = dialer.endpoint(address)?.connect_lazy();
        Ok(Self { address: address.to_owned(), scheduler, fetcher: Arc::new(Fetcher::new(dialer, None)), background })
    }

    /// Blocks the thread.
    pub fn capacity(&self) -> Result<Capacity> {
        let (scheduler, (sender, receiver)) = (self.scheduler.clone(), std::sync::mpsc::channel());
        let ask = async move { protocol::next(&mut protocol::call(&scheduler, protocol::MEASURE, &()).await?).await };
        self.background.spawn(async move { _ = sender.send(ask.await) });
        receiver.recv().map_err(Error::execution)?.map_err(|status| self.error("Cannot use", &status))
    }

    /// Dropping the future cancels the job.
    pub async fn run(&self, job: &Job, watch: &mut (dyn FnMut(&[Progress]) + Send)) -> Result<Results> {
        let mut runs = 0;
        loop {
            let (listed, mut results) = self.finish(job, watch).await?;
            runs += 1;
            match self.outputs(job, &listed).await {
                Ok(outputs) => results.outputs = outputs,
                Err(_) if runs < MOST_RUNS => continue,
                Err(error) => return Err(error),
            }
            return Ok(results);
        }
    }

    async fn finish(
        &self,
        job: &Job,
        watch: &mut (dyn FnMut(&[Progress]) + Send),
    ) -> Result<(Vec<PartitionLocation>, Results)> {
        let lost = |status: Status| self.error("The job was lost with", &status);
        let mut events = protocol::call::<Event>(&self.scheduler, protocol::RUN, job).await.map_err(lost)?;
        let (mut reports, mut failure) = (BTreeMap::new(), None);
        let outcome = loop {
            match protocol::next(&mut events).await.map_err(lost)? {
                Event { outcome: Some(outcome), .. } => break outcome.status,
                Event { report: Some(Report { failure: Some(found), .. }), .. } => _ = failure.get_or_insert(found),
                Event { report: Some(report), .. } => _ = reports.insert((report.stage, report.task), report),
                Event { progress, .. } => watch(&progress),
            }
        };
        match (outcome, failure) {
            (Some(State::Successful(done)), _) => {
                Ok((done.partition_location, Results { outputs: Vec::new(), reports, _call: events.into() }))
            }
            (_, Some(failure)) => Err(failure.into()),
            (Some(State::Failed(failed)), _) => Err(self.error("The job failed at", &Status::aborted(failed.error))),
            _ => Err(lost(Status::aborted("it has forgotten the job"))),
        }
    }

    async fn outputs(&self, job: &Job, listed: &[PartitionLocation]) -> Result<Vec<Output>> {
        let mut outputs = Vec::new();
        for id in (0..job.stages.len() as u32).map(stage_id) {
            let is_its =
                |it: &&PartitionLocation| it.partition_id.as_ref().is_some_and(|it| it.stage_id as usize == id);
            let source = Source::new(listed.iter().filter(is_its).cloned().collect(), &self.fetcher, &Loss::default())?;
            outputs.push(match source.bytes() <= SMALL_RESULT {
                true => Output::Fetched(source.packed().try_collect().await?),
                false => Output::Remote(source),
            });
        }
        Ok(outputs)
    }

    fn error(&self, what: &str, status: &Status) -> Error {
        Error::execution(format_args!("{what} the scheduler at {}: {}", self.address, cause(status).trim_end()))
    }
}

impl Results {
    /// Those of a stage that no other reads, task after task.
    pub fn rows(self: Arc<Self>, stage: usize, schema: SchemaRef) -> Rows {
        let packed = match &self.outputs[stage] {
            Output::Fetched(batches) => stream::iter(batches.clone()).map(Ok).boxed(),
            Output::Remote(source) => source.packed(),
        };
        let unpack = move |batch: Result<RecordBatch>| {
            let _keeps_files = &self;
            unpack(&batch?, &schema)
        };
        packed.map(unpack).boxed()
    }

    /// For each task that had anything to say: its stage, its remarks and the bytes of its rows.
    pub fn remarks(&self) -> impl Iterator<Item = (usize, &Bytes, u64)> {
        self.reports.values().map(|report| (report.stage as usize, &report.remarks, report.bytes))
    }
}
