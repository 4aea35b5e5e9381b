//! Gives each task to the executor that has the least to do.
//!
//! Ballista's own policies keep a count of free slots, which loses those of a stage that is rolled back. This one
//! counts the running tasks each time.

use std::collections::HashMap;
use std::sync::Arc;

use ballista_core::JobId;
use ballista_core::serde::protobuf::AvailableVcores;
use ballista_core::serde::scheduler::TaskKey;
use ballista_scheduler::cluster::{BoundTask, DistributionPolicy};
use ballista_scheduler::state::execution_graph::{TaskDescription, create_task_info};
use ballista_scheduler::state::execution_stage::RunningStage;
use ballista_scheduler::state::task_manager::JobInfoCache;
use datafusion::common::internal_err;
use datafusion::error::Result;
use datafusion::physical_plan::replace_children_if_necessary;

use crate::protocol::Stage;
use crate::skeleton::{Order, Role, Step};

#[derive(Debug)]
pub struct Placement;

#[async_trait::async_trait]
impl DistributionPolicy for Placement {
    fn name(&self) -> &str {
        "least busy"
    }

    async fn bind_tasks(
        &self,
        executors: Vec<&mut AvailableVcores>,
        jobs: Arc<HashMap<JobId, JobInfoCache>>,
    ) -> Result<Vec<BoundTask>> {
        let (mut busy, mut queue) = (HashMap::<String, u32>::new(), Vec::new());
        for (id, job) in jobs.iter() {
            let running = job.execution_graph.read().await.running_tasks();
            queue.push((running.len(), id, job));
            running.into_iter().for_each(|task| *busy.entry(task.executor_id).or_default() += 1);
        }
        // The job with the fewest running tasks goes first, so that a large one can't starve the others.
        queue.sort_by_key(|(running, id, _)| (*running, id.as_str()));

        let mut bound = Vec::new();
        for (_, id, job) in queue {
            let (mut graph, mut stuck) = (job.execution_graph.write().await, Vec::new());
            while let Some(stage) = graph.fetch_running_stage(&stuck) {
                if needs_new_start(stage) {
                    stuck.push(stage.stage_id);
                    continue;
                }
                let load = |executor: &AvailableVcores| busy.get(&executor.executor_id).copied().unwrap_or(0);
                let free = executors.iter().filter(|executor| load(executor) < executor.vcores);
                let Some(executor) = free.min_by_key(|executor| load(executor)) else { return Ok(bound) };
                *busy.entry(executor.executor_id.clone()).or_default() += 1;
                bound.push(bind(id, stage, &executor.executor_id)?);
            }
        }
        Ok(bound)
    }
}

/// Whether the stage would have to be redone, and can't be without the rest of its job.
pub fn needs_new_start(stage: &RunningStage) -> bool {
    let step = Step::under(&stage.plan);
    stage.stage_attempt_num > 0 && matches!(step, Some(Step { role: Role::Stage(it), .. }) if !it.repeatable)
}

fn bind(job: &JobId, running: &mut RunningStage, executor: &str) -> Result<BoundTask> {
    let partitions = running.pending.next_slice(1);
    let (Some(Step { role: Role::Stage(stage), inputs, .. }), &[task]) = (Step::under(&running.plan), &partitions[..])
    else {
        return internal_err!("stage {} has no task to bind", running.stage_id);
    };
    let stage = Stage {
        program: stage.program.clone(),
        shares: vec![stage.shares[task].clone()],
        partitions: stage.partitions,
        compression: stage.compression.clone(),
        ..Stage::default()
    };
    let step = Step::plan(Role::Task(Arc::new(Order { stage, task: task as u32 })), inputs.clone());
    let description = TaskDescription {
        session_id: String::new(),
        key: TaskKey { job_id: job.clone(), stage_id: running.stage_id, task_id: running.task_infos.len() },
        stage_attempt_num: running.stage_attempt_num,
        task_attempt: running.task_failure_numbers[task],
        global_input_partition_ids: partitions.clone(),
        vcores_consumed: 0,
        plan: replace_children_if_necessary(Arc::clone(&running.plan), vec![step])?,
        session_config: Arc::clone(&running.session_config),
    };
    let mut info = create_task_info(executor.to_owned(), description.key.task_id);
    info.global_input_partition_ids = partitions;
    running.task_infos.push(info);
    Ok((executor.to_owned(), description))
}
