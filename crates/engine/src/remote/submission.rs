//! A statement's jobs on their way to the scheduler.
//!
//! The first job to start takes along all that have been prepared, so that rows which they share are computed once.

use std::collections::{BTreeMap, HashMap};
use std::fmt::Write;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock, Weak};
use std::time::{Duration, Instant};

use datafusion::common::human_readable_size;
use datafusion::logical_expr::LogicalPlan;
use futures::future::{BoxFuture, Shared};
use futures::{FutureExt, StreamExt, TryStreamExt};
use parking_lot::Mutex;
use skep_base::{Error, Result};
use skep_cluster::{Job, Progress, Results};
use skep_optimizer::Estimator;

use super::cut::{Cutter, Stages};
use super::stage::Output;
use super::worker::Remarks;
use super::{Cluster, Goal};
use crate::explain::{counters, explain};
use crate::operator::{Batches, Operator, Plan, Task, generate, node};
use crate::planner::Files;
use crate::scan::Scans;
use crate::write::manifest_schema;
use crate::{JobContext, to_datafusion};

const PROGRESS_INTERVAL: Duration = Duration::from_secs(1);

#[derive(Default)]
pub struct Submission {
    stages: Mutex<Stages>,
    waiting: Mutex<Vec<Weak<Ticket>>>,
    is_remote: OnceLock<bool>,
}

impl Submission {
    /// Jobs that share rows must run in one place, which the first of them chooses.
    pub fn agree(&self, is_remote: bool) -> bool {
        *self.is_remote.get_or_init(|| is_remote)
    }
}

/// One job's claim to its rows. The work stops, and its files go, when all tickets of a run have been dropped.
pub struct Ticket {
    /// The position of its last stage.
    stage: usize,
    cluster: Cluster,
    context: JobContext,
    run: OnceLock<Run>,
}

type Run = Shared<BoxFuture<'static, Result<Arc<Finished>>>>;

struct Finished {
    results: Arc<Results>,
    /// The stages in the order in which they were sent.
    order: Vec<usize>,
    /// By stage: what its tasks have said, and the bytes that each has written.
    remarks: HashMap<usize, Vec<(Remarks, u64)>>,
}

impl Cluster {
    pub fn ticket(self, plan: &LogicalPlan, goal: Goal, scans: &Scans, context: &JobContext) -> Result<Arc<Ticket>> {
        let (stages, estimator) = (&mut *context.submission.stages.lock(), Estimator::new(scans));
        let stage = Cutter {
            stages,
            cluster: &self,
            scans,
            files: Files::default(),
            sizes: HashMap::new(),
            estimator,
            context,
        }
        .job(plan, goal)?;
        let ticket = Arc::new(Ticket { stage, cluster: self, context: context.clone(), run: OnceLock::new() });
        context.submission.waiting.lock().push(Arc::downgrade(&ticket));
        Ok(ticket)
    }
}

impl Stages {
    /// The `last` stages and all that they read, each after its inputs.
    fn needed_by(&self, last: impl IntoIterator<Item = usize>) -> Vec<usize> {
        fn visit(stages: &Stages, stage: usize, order: &mut Vec<usize>) {
            if !order.contains(&stage) {
                stages.all[stage].inputs().into_iter().for_each(|(input, _)| visit(stages, input, order));
                order.push(stage);
            }
        }
        let mut order = Vec::new();
        last.into_iter().for_each(|stage| visit(self, stage, &mut order));
        order
    }
}

impl Ticket {
    pub fn into_plan(self: Arc<Self>) -> Plan {
        let last = self.context.submission.stages.lock().all[self.stage].clone();
        let schema = if let Output::Files(_) = last.layout.output {
            manifest_schema()
        } else {
            last.plan.schema().inner().clone()
        };
        node(Fetch(self), Vec::new(), schema, 1)
    }

    fn run(&self) -> Run {
        let mut waiting = self.context.submission.waiting.lock();
        let start = || {
            let tickets: Vec<_> = waiting.drain(..).filter_map(|ticket| ticket.upgrade()).collect();
            let run = match self.encode(&tickets) {
                Ok((job, order)) => follow(self.cluster.clone(), job, order, self.context.clone()).boxed().shared(),
                Err(error) => std::future::ready(Err(error)).boxed().shared(),
            };
            tickets.iter().filter(|other| other.stage != self.stage).for_each(|other| _ = other.run.set(run.clone()));
            run
        };
        self.run.get_or_init(start).clone()
    }

    fn encode(&self, tickets: &[Arc<Self>]) -> Result<(Job, Vec<usize>)> {
        let stages = self.context.submission.stages.lock();
        let order = stages.needed_by(tickets.iter().map(|ticket| ticket.stage));
        let positions: HashMap<_, _> = order.iter().copied().zip(0..).collect();
        let encode =
            |stage: &usize| stages.all[*stage].encode(&stages.files[*stage], &|input| positions[&input], &self.context);
        Ok((Job { stages: order.iter().map(encode).collect::<Result<_>>()? }, order))
    }

    /// Each stage above those that it reads. If the job has run, the operators have the figures of all tasks.
    pub fn explain(&self) -> Result<String> {
        let finished = self.run.get().and_then(Shared::peek).and_then(|run| run.as_ref().ok());
        let (stages, mut text) = (self.context.submission.stages.lock(), String::new());
        for position in stages.needed_by([self.stage]).into_iter().rev() {
            let stage = &stages.all[position];
            let operators = stage.operators(&*stages.files[position], &self.context)?;
            let _ = write!(text, "Stage {}{} (tasks={}", position + 1, stage.destination(), stage.layout.tasks);
            if let Some(remarks) = finished.and_then(|finished| finished.remarks.get(&position)) {
                let counts =
                    remarks.iter().flat_map(|(said, _)| counters(&operators).flat_map(|it| it.all()).zip(&said.counts));
                counts.for_each(|(total, count)| _ = total.fetch_add(*count, Relaxed));
                let bytes: u64 = remarks.iter().map(|(_, bytes)| bytes).sum();
                let _ = write!(text, ", written={}", human_readable_size(bytes as usize));
            }
            text += ")\n";
            explain(&operators, &|_| None, finished.is_some()).lines().for_each(|line| _ = writeln!(text, "  {line}"));
        }
        Ok(text)
    }
}

async fn follow(cluster: Cluster, job: Job, order: Vec<usize>, context: JobContext) -> Result<Arc<Finished>> {
    tracing::debug!(stages = job.stages.len(), bytes = prost::Message::encoded_len(&job), "submitting a job");
    let (mut shown, mut since) = (Vec::new(), Instant::now());
    let mut watch = |stages: &[Progress]| {
        let count = |tasks: fn(&Progress) -> u32| stages.iter().map(tasks).map(u64::from).sum();
        context.progress.set(count(|it| it.done), count(|it| it.total));
        if shown != stages && since.elapsed() >= PROGRESS_INTERVAL {
            (shown, since) = (stages.to_vec(), Instant::now());
            (context.tell)(&progress_line(stages, &order));
        }
    };
    let results = Arc::new(cluster.client.run(&job, &mut watch).await?);
    let mut remarks = HashMap::<_, Vec<_>>::new();
    for (position, said, bytes) in results.remarks() {
        let mut said: Remarks = serde_json::from_slice(said).map_err(Error::execution)?;
        said.misfits.drain(..).for_each(|misfit| context.misfits.add(misfit));
        remarks.entry(order[position]).or_default().push((said, bytes));
    }
    Ok(Arc::new(Finished { results, order, remarks }))
}

/// The tasks that are done, running and planned, as Hive on Tez shows them: `Stage 1: 4/4  Stage 2: 1(+2)/4`.
fn progress_line(stages: &[Progress], order: &[usize]) -> String {
    let tasks = |(stage, &Progress { done, running, total }): (&usize, &Progress)| match running {
        0 => format!("Stage {}: {done}/{total}", stage + 1),
        _ => format!("Stage {}: {done}(+{running})/{total}", stage + 1),
    };
    BTreeMap::from_iter(order.iter().zip(stages)).into_iter().map(tasks).collect::<Vec<_>>().join("  ")
}

/// Waits for the job, and gives its rows.
struct Fetch(Arc<Ticket>);

impl Operator for Fetch {
    fn name(&self) -> &'static str {
        "Fetch"
    }

    fn run(self: Arc<Self>, task: Task) -> datafusion::error::Result<Batches> {
        Ok(generate(|mut out| async move {
            let finished = self.0.run().await.map_err(to_datafusion)?;
            let position = finished.order.iter().position(|stage| *stage == self.0.stage).unwrap_or_default();
            out.send_all(Arc::clone(&finished.results).rows(position, task.schema).map_err(to_datafusion).boxed()).await
        }))
    }
}
