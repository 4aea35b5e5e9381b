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

use crate::explain::{explain, explain_logical};
use crate::memory::Memory;
use crate::operator::Plan;
use crate::planner::{Origins, Planner, Sequence, gather};
use crate::remote::{Cluster, Connections, Goal, Ticket};
use crate::scan::{Scans, Selection};
use crate::{JobContext, RunContext, from_datafusion};

/// A job's result. Dropping it, with its [`Job`], cancels the work and ends the job's scripts.
pub type Rows = BoxStream<'static, Result<RecordBatch>>;

/// Prepares jobs. Those of one engine, and of its clones, count against one memory limit.
#[derive(Clone, Default)]
pub struct Engine {
    used_memory: Arc<AtomicUsize>,
    connections: Arc<Connections>,
}

/// A query after the optimizer, with its files listed.
pub(crate) struct Optimized {
    pub logical: LogicalPlan,
    scans: Scans,
    /// Where it is to run, if not here.
    pub cluster: Option<Cluster>,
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
        self.job(self.optimize(plan, context)?, Goal::Rows(Sequence::Files), context, Ok)
    }

    /// Like [`Self::prepare`], for rows whose order doesn't matter.
    pub fn prepare_unordered(&self, plan: LogicalPlan, context: &JobContext) -> Result<Job> {
        self.job(self.optimize(plan, context)?, Goal::Rows(Sequence::Partitions), context, Ok)
    }

    pub(crate) fn optimize(&self, plan: LogicalPlan, context: &JobContext) -> Result<Optimized> {
        let scans = Scans::new(context);
        let logical = skep_optimizer::optimize(plan, &scans, &context.settings)?;
        let cluster = self.connections.cluster_for(&logical, &scans, context)?;
        Ok(Optimized { logical, scans, cluster })
    }

    /// The job's result is what the operator gives that `sink` puts on top of all partitions.
    pub(crate) fn job(
        &self,
        Optimized { logical, scans, cluster }: Optimized,
        goal: Goal,
        context: &JobContext,
        sink: impl FnOnce(Plan) -> Result<Plan>,
    ) -> Result<Job> {
        let (rows, place) = match cluster {
            Some(cluster) => {
                let ticket = cluster.ticket(&logical, goal, &scans, context)?;
                (Arc::clone(&ticket).into_plan(), Place::Cluster(ticket))
            }
            None => {
                let planner = Planner::new(context, &scans);
                let rows = planner.plan_all(&logical, goal.sequence()).map_err(from_datafusion)?;
                (rows, Place::Here(planner.into_origins()))
            }
        };
        Ok(Job { logical, physical: gather(sink(rows)?), place, scans, context: self.task_context(context) })
    }

    pub(crate) fn task_context(&self, context: &RunContext) -> Arc<TaskContext> {
        task_context(Memory::new(&context.settings, context.threads(), Arc::clone(&self.used_memory)))
    }
}

/// Functions are bound in the plan and operators count their own memory, so no registry or session is needed.
pub(crate) fn task_context(memory: Memory) -> Arc<TaskContext> {
    let config = SessionConfig::new().with_extension(Arc::new(memory));
    let (scalars, lambdas, aggregates, windows) = (HashMap::new(), HashMap::new(), HashMap::new(), HashMap::new());
    Arc::new(TaskContext::new(None, String::new(), config, scalars, lambdas, aggregates, windows, Arc::default()))
}

/// The rows of one partition of a plan.
pub(crate) fn rows_of(plan: &Plan, partition: usize, context: &Arc<TaskContext>) -> Rows {
    stream::iter([plan.execute(partition, Arc::clone(context))]).try_flatten().map_err(from_datafusion).boxed()
}

pub struct Job {
    logical: LogicalPlan,
    physical: Plan,
    place: Place,
    scans: Scans,
    context: Arc<TaskContext>,
}

enum Place {
    Here(Origins),
    Cluster(Arc<Ticket>),
}

impl Job {
    /// Runs the job on the current Tokio runtime. It can run once.
    pub fn stream(&self) -> Rows {
        rows_of(&self.physical, 0, &self.context)
    }

    /// Has every file that the job reads.
    pub fn selections(&self) -> Vec<Arc<Selection>> {
        self.scans.selections()
    }

    /// The optimized logical plan, as EXPLAIN LOGICAL shows it.
    pub fn explain_logical(&self) -> String {
        explain_logical(&self.logical)
    }

    /// The operators, one on each line. With `analyze`, which is for a job that has run, also their rows and time.
    pub fn explain(&self, analyze: bool) -> Result<String> {
        let origins = match &self.place {
            Place::Here(origins) => origins,
            Place::Cluster(ticket) => return ticket.explain(),
        };
        let estimator = Estimator::new(&self.scans);
        let address = |operator: &Plan| Arc::as_ptr(operator).addr();
        let origins: HashMap<_, _> = origins.iter().rev().map(|(planned, origin)| (address(planned), origin)).collect();
        let estimate = |operator: &Plan| Some(estimator.estimate(origins.get(&address(operator))?).ok()?.rows);
        Ok(explain(&self.physical, &estimate, analyze))
    }
}
