//! One run of a task, from its definition to its status.

use std::panic::AssertUnwindSafe;
use std::sync::{Arc, OnceLock};

use ballista_core::error::BallistaError;
use ballista_core::execution_plans::ShuffleReaderExec;
use ballista_core::serde::protobuf::scheduler_grpc_client::SchedulerGrpcClient;
use ballista_core::serde::protobuf::task_status::Status as Outcome;
use ballista_core::serde::protobuf::{
    MultiTaskDefinition, ShuffleWritePartition, SuccessfulTask, TaskStatus, UpdateTaskStatusParams,
};
use datafusion::execution::TaskContext;
use datafusion_proto::physical_plan::AsExecutionPlan;
use datafusion_proto::protobuf::PhysicalPlanNode;
use futures::{FutureExt, StreamExt, TryStreamExt, stream};
use skep_base::{Error, Result};
use tokio_util::sync::CancellationToken;
use tonic::Status;

use super::service::Membership;
use super::{Assignment, Work, Worker};
use crate::network::cause;
use crate::protocol::{self, Report};
use crate::shuffle::{self, Destination, Loss, Rows, Source};
use crate::skeleton::{Codec, Plan, Role, Step};

pub struct Task {
    pub definition: MultiTaskDefinition,
    pub run: u32,
    pub folder: String,
    pub membership: Arc<Membership>,
    pub worker: Worker,
    pub cancelled: CancellationToken,
}

impl Task {
    pub async fn run(self) {
        let (job, stage) = (self.definition.job_id.clone(), self.definition.stage_id.saturating_sub(1));
        let (mut report, loss) = (Report { job, stage, ..Report::default() }, Loss::default());
        let written = AssertUnwindSafe(self.write(&mut report, &loss)).catch_unwind().await;
        let written = written.unwrap_or_else(|_| Err(Error::execution("a task panicked; see its executor's output")));
        let outcome = match (written, loss.get()) {
            (Ok(partitions), _) => {
                report.bytes = partitions.iter().map(|partition| partition.num_bytes).sum();
                let executor_id = self.membership.id.clone();
                Outcome::Successful(SuccessfulTask { executor_id, partitions, ..Default::default() })
            }
            (Err(_), _) if self.cancelled.is_cancelled() => Outcome::Failed(BallistaError::Cancelled.into()),
            (Err(error), Some(piece)) => {
                let (executor, id) = (piece.executor_meta.id.clone(), &piece.partition_id);
                let error = BallistaError::FetchFailed(executor, id.stage_id, id.partition_id, error.to_string());
                Outcome::Failed(error.into())
            }
            (Err(error), None) => {
                report.failure = Some((&error).into());
                Outcome::Failed(BallistaError::General(error.to_string()).into())
            }
        };
        // The scheduler would wait for the task for ever. Leaving makes it redo this executor's work.
        if let Err(status) = self.tell(report, outcome).await {
            tracing::warn!("cannot report a task: {}", cause(&status));
            self.membership.ended.cancel();
        }
    }

    async fn write(&self, report: &mut Report, loss: &Loss) -> Result<Vec<ShuffleWritePartition>> {
        let plan = PhysicalPlanNode::try_decode(&self.definition.plan)
            .and_then(|plan| plan.try_into_physical_plan(&TaskContext::default(), &Codec::default()))
            .map_err(Error::execution)?;
        let Some(Step { role: Role::Task(order), inputs, .. }) = Step::under(&plan) else {
            return Err(Error::execution("the plan is not skep's"));
        };
        report.task = order.task;
        let Work { schema, rows, keys, conclude } = (self.worker)(Assignment {
            program: order.stage.program.clone(),
            share: order.stage.shares.first().cloned().unwrap_or_default(),
            task: order.task as usize,
            inputs: inputs.iter().map(|input| self.source(input, loss)).collect::<Result<_>>()?,
            scratch: self.folder.clone().into(),
        })?;
        // The writer's threads can't be stopped, so their rows end instead: on a cancel, and when one thread fails.
        let stop = self.cancelled.child_token();
        let _stops_the_rest = stop.clone().drop_guard();
        // The writer turns an error into text.
        let failure = Arc::new(OnceLock::new());
        let watch = |rows| {
            let failure = Arc::clone(&failure);
            until(stop.clone(), rows).inspect_err(move |error| _ = failure.set(error.clone())).boxed()
        };
        let rows = rows.into_iter().map(watch).collect();
        let (job, stage_id) = (self.definition.job_id.as_str().into(), self.definition.stage_id as usize);
        let destination = Destination { folder: &self.folder, job, stage_id, order, run: self.run };
        let written = shuffle::write(rows, &schema, &keys, destination).await;
        report.remarks = conclude(written.is_ok()).filter(|_| written.is_ok()).unwrap_or_default();
        written.map_err(|error| failure.get().cloned().unwrap_or_else(|| Error::execution(error.find_root())))
    }

    fn source(&self, input: &Plan, loss: &Loss) -> Result<Source> {
        let reader =
            input.downcast_ref::<ShuffleReaderExec>().ok_or_else(|| Error::execution("an input is missing"))?;
        let listed = reader.partition.iter().flatten().cloned().map(TryInto::try_into);
        Source::new(listed.collect::<Result<_, _>>().map_err(Error::execution)?, &self.membership.fetcher, loss)
    }

    async fn tell(&self, report: Report, outcome: Outcome) -> Result<(), Status> {
        let Membership { id, scheduler, .. } = &*self.membership;
        if report.failure.is_some() || !report.remarks.is_empty() {
            protocol::call::<()>(scheduler, protocol::REPORT, &report).await?.try_collect::<()>().await?;
        }
        let status = TaskStatus {
            task_id: self.definition.task_ids[0].task_id,
            job_id: report.job,
            stage_id: self.definition.stage_id,
            stage_attempt_num: self.definition.stage_attempt_num,
            status: Some(outcome),
            ..Default::default()
        };
        let update = UpdateTaskStatusParams { executor_id: id.clone(), task_status: vec![status] };
        SchedulerGrpcClient::new(scheduler.clone()).update_task_status(update).await.map(drop)
    }
}

/// Drops the rows' operators as soon as `stop` is cancelled, and fails.
fn until(stop: CancellationToken, rows: Rows) -> Rows {
    let next = |(stop, mut rows): (CancellationToken, Rows)| async move {
        let batch = stop.run_until_cancelled(rows.try_next()).await;
        let batch = batch.ok_or_else(|| Error::execution("the statement was cancelled"))?;
        Ok(batch?.map(|batch| (batch, (stop, rows))))
    };
    stream::try_unfold((stop, rows), next).boxed()
}
