//! A plan that is ready to run.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;

use arrow::array::RecordBatch;
use datafusion::execution::TaskContext;
use datafusion::execution::config::SessionConfig;
use datafusion::logical_expr::LogicalPlan;
use futures::stream::BoxStream;
use futures::{StreamExt, TryStreamExt, stream};
use skep_base::Result;
use skep_optimizer::Estimator;

use crate::basic::SharedResults;
use crate::explain::explain;
use crate::memory::Memory;
use crate::operator::Plan;
use crate::planner::{Origins, Planner, Sequence, gather};
use crate::scan::{Scans, Selection};
use crate::{JobContext, from_datafusion};

/// A job's result. Dropping it, with its [`Job`], cancels the work and ends the job's scripts.
pub type Rows = BoxStream<'static, Result<RecordBatch>>;

/// Prepares jobs. Those of one engine, and of its clones, count against one memory limit.
#[derive(Clone, Debug, Default)]
pub struct Engine {
    used_memory: Arc<AtomicUsize>,
}

impl Engine {
    pub fn new() -> Self {
        Self::default()
    }

    /// The bytes that its jobs hold now.
    pub fn used_memory(&self) -> usize {
        self.used_memory.load(std::sync::atomic::Ordering::Relaxed)
    }

    /// Optimizes and plans a query whose rows go to the user. It blocks while it lists the tables' files.
    pub fn prepare(&self, plan: LogicalPlan, context: &JobContext) -> Result<Job> {
        self.job(plan, context, Sequence::Files, Ok)
    }

    /// Like [`Self::prepare`], for rows that go to the operator that `sink` puts on top of all partitions.
    /// The job's result is what that operator gives.
    pub fn prepare_into(
        &self,
        plan: LogicalPlan,
        context: &JobContext,
        sink: impl FnOnce(Plan) -> Result<Plan>,
    ) -> Result<Job> {
        self.job(plan, context, Sequence::Partitions, sink)
    }

    fn job(
        &self,
        plan: LogicalPlan,
        context: &JobContext,
        sequence: Sequence,
        sink: impl FnOnce(Plan) -> Result<Plan>,
    ) -> Result<Job> {
        // A shared subplan owns its scans, so they must not own it, or a cancelled one would run on.
        let scans = Scans::new(&JobContext { shared: SharedResults::default(), ..context.clone() });
        let logical = skep_optimizer::optimize(plan, &scans, &context.settings)?;
        let planner = Planner::new(context, &scans);
        let physical = gather(sink(planner.plan_all(&logical, sequence).map_err(from_datafusion)?)?);
        let origins = planner.into_origins();
        let memory = Memory::new(&context.settings, context.threads(), Arc::clone(&self.used_memory));
        Ok(Job { logical, physical, origins, scans, context: task_context(memory) })
    }
}

/// Functions are bound in the plan and operators count their own memory, so no registry or session is needed.
pub(crate) fn task_context(memory: Memory) -> Arc<TaskContext> {
    let config = SessionConfig::new().with_extension(Arc::new(memory));
    let (scalars, lambdas, aggregates, windows) = (HashMap::new(), HashMap::new(), HashMap::new(), HashMap::new());
    Arc::new(TaskContext::new(None, String::new(), config, scalars, lambdas, aggregates, windows, Arc::default()))
}

pub struct Job {
    logical: LogicalPlan,
    physical: Plan,
    origins: Origins,
    scans: Scans,
    context: Arc<TaskContext>,
}

impl Job {
    /// Runs the job on the current Tokio runtime. It can run once.
    pub fn stream(&self) -> Rows {
        stream::iter([self.physical.execute(0, Arc::clone(&self.context))])
            .try_flatten()
            .map_err(from_datafusion)
            .boxed()
    }

    /// Has every file that the job reads.
    pub fn selections(&self) -> Vec<Arc<Selection>> {
        self.scans.selections()
    }

    /// The optimized logical plan, as EXPLAIN LOGICAL shows it.
    pub fn explain_logical(&self) -> String {
        self.logical.display_indent().to_string()
    }

    /// The operators, one on each line. With `analyze`, which is for a job that has run, also their rows and time.
    pub fn explain(&self, analyze: bool) -> String {
        let estimator = Estimator::new(&self.scans);
        let estimate = |operator: &Plan| {
            let (_, origin) = self.origins.iter().find(|(planned, _)| Arc::ptr_eq(planned, operator))?;
            Some(estimator.estimate(origin).ok()?.rows)
        };
        explain(&self.physical, &estimate, analyze)
    }
}
