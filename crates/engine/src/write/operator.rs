//! The operator that takes all partitions of its input to the targets.

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use arrow::array::{Array, AsArray, BinaryViewArray, RecordBatch};
use arrow::datatypes::{DataType, Schema, SchemaRef};
use datafusion::error::Result;
use datafusion::logical_expr::LogicalPlan;
use futures::TryStreamExt;
use futures::future::try_join_all;
use parking_lot::Mutex;
use skep_analyzer::plan::{Distribute, build, extension};
use skep_base::Error;

use super::router::Router;
use super::targets::Targets;
use crate::operator::{Batches, Operator, Plan, Task, generate, node};
use crate::{RunContext, to_datafusion};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Whole,
    /// One of a cluster's tasks. Its result is a row for each partition, which lists the files.
    Task,
    /// Takes the rows of the tasks, and completes their work.
    Collector,
}

pub fn manifest_schema() -> SchemaRef {
    Arc::new(Schema::new([build::field("written", DataType::BinaryView)]))
}

pub struct Write {
    targets: Arc<Targets>,
    role: Role,
    keeps_threads_apart: bool,
    threads: usize,
}

impl Write {
    pub fn new(targets: Arc<Targets>, role: Role, rows: &LogicalPlan, context: &RunContext) -> Self {
        let keeps_threads_apart = targets.files.clustering.is_none() && is_distributed(rows);
        Self { targets, role, keeps_threads_apart, threads: context.threads() }
    }

    pub fn above(self, input: Plan) -> Plan {
        node(self, vec![input], manifest_schema(), 1)
    }

    async fn collect(&self, task: &Task) -> Result<()> {
        let mut manifests = task.input(0)?;
        while let Some(batch) = manifests.try_next().await? {
            for written in batch.column(0).as_binary_view().iter().flatten() {
                let written = serde_json::from_slice(written).map_err(Error::execution);
                written.and_then(|written| self.targets.adopt(written)).map_err(to_datafusion)?;
            }
        }
        Ok(())
    }

    fn manifest(&self, task: &Task) -> Result<RecordBatch> {
        let rows = self.targets.manifest().iter().map(serde_json::to_vec).collect::<Result<Vec<_>, _>>();
        let rows = BinaryViewArray::from_iter_values(rows.map_err(|error| to_datafusion(Error::execution(error)))?);
        task.batch(vec![Arc::new(rows.clone())], rows.len())
    }

    async fn distribute(&self, task: &Task) -> Result<()> {
        let lanes = AtomicUsize::new(0);
        let consume = |mut batches: Batches| {
            let lane = if self.keeps_threads_apart { lanes.fetch_add(1, Relaxed) } else { 0 };
            let router = Router::new(self.targets.clone(), lane, self.threads, task);
            async move {
                let mut router = router.map_err(to_datafusion)?;
                while let Some(batch) = batches.try_next().await? {
                    router.push(batch).map_err(to_datafusion)?;
                }
                router.flush().map_err(to_datafusion)
            }
        };
        task.each_partition(0, consume).await.map(drop)
    }

    async fn finish(&self, task: &Task) -> Result<()> {
        let remaining = self.targets.remaining();
        let workers = self.threads.min(remaining.len());
        let queue = Arc::new(Mutex::new(remaining.into_iter()));
        let worker = |_| {
            let (targets, queue) = (self.targets.clone(), queue.clone());
            let next = move || queue.lock().next();
            task.spawn(async move {
                while let Some(rest) = next() {
                    targets.finish(rest).map_err(to_datafusion)?;
                    tokio::task::yield_now().await;
                }
                Ok(())
            })
        };
        try_join_all((0..workers).map(worker)).await.map(drop)
    }
}

impl Operator for Write {
    fn name(&self) -> &'static str {
        "Write"
    }

    fn details(&self) -> String {
        format!("{:?}", self.targets.files.format)
    }

    fn run(self: Arc<Self>, task: Task) -> Result<Batches> {
        Ok(generate(|mut out| async move {
            match self.role {
                Role::Whole | Role::Task => self.distribute(&task).await?,
                Role::Collector => self.collect(&task).await?,
            }
            if self.role != Role::Task {
                self.targets.add_empty_buckets();
            }
            self.finish(&task).await?;
            if self.role == Role::Task {
                out.send(self.manifest(&task)?).await;
            }
            Ok(())
        }))
    }
}

/// Whether DISTRIBUTE BY or SORT BY has arranged the rows, so that each thread's must stay a file of their own.
fn is_distributed(plan: &LogicalPlan) -> bool {
    match plan {
        LogicalPlan::Projection(node) => is_distributed(&node.input),
        LogicalPlan::Filter(node) => is_distributed(&node.input),
        plan => extension::<Distribute>(plan).is_some(),
    }
}
