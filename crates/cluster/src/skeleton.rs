//! A job as the plan that Ballista schedules. It has the stages and what each reads, and no columns.

use std::fmt;
use std::sync::Arc;

use arrow::datatypes::Schema;
use ballista_core::execution_plans::UnresolvedShuffleExec;
use ballista_core::serde::BallistaPhysicalExtensionCodec;
use datafusion::common::internal_datafusion_err;
use datafusion::common::tree_node::TreeNodeRecursion;
use datafusion::error::Result;
use datafusion::execution::{SendableRecordBatchStream, TaskContext};
use datafusion::physical_expr::{EquivalenceProperties, PhysicalExpr};
use datafusion::physical_plan::coalesce_partitions::CoalescePartitionsExec;
use datafusion::physical_plan::execution_plan::{Boundedness, EmissionType};
use datafusion::physical_plan::{DisplayAs, DisplayFormatType, ExecutionPlan, Partitioning, PlanProperties};
use datafusion_proto::physical_plan::{PhysicalExtensionCodec, PhysicalProtoConverterExtension};
use prost::Message;

use crate::protocol::{Input, Job, Stage};

pub type Plan = Arc<dyn ExecutionPlan>;

/// Ballista numbers stages from 1, in the order in which it cuts them off.
pub fn stage_id(position: u32) -> usize {
    position as usize + 1
}

/// Ballista cuts a tree at each coalescing. A job is a graph, so its stages stand side by side and name their inputs.
pub fn plan(job: &Job) -> Result<Plan, &'static str> {
    let step = |(position, stage): (usize, &Stage)| {
        let input = |input: &Input| {
            let source = job.stages[..position].get(input.stage as usize).ok_or("a stage reads no earlier one")?;
            let (id, schema) = (stage_id(input.stage), Arc::new(Schema::empty()));
            let partitions = source.partitions.map_or(source.shares.len(), |count| count as usize);
            Ok(Arc::new(match input.whole {
                true => UnresolvedShuffleExec::new_broadcast(id, schema, partitions),
                false => UnresolvedShuffleExec::new(id, schema, Partitioning::UnknownPartitioning(stage.shares.len())),
            }) as Plan)
        };
        let inputs = stage.inputs.iter().map(input).collect::<Result<_, &str>>()?;
        let readers = job.stages.iter().filter(|it| it.inputs.iter().any(|it| it.stage as usize == position)).count();
        // Ballista can redo a finished stage only while all its readers wait for it.
        let repeatable = readers == 0 || (readers == 1 && stage.repeatable);
        Ok(Step::plan(Role::Stage(Arc::new(Stage { repeatable, ..stage.clone() })), inputs))
    };
    let mut steps = job.stages.iter().enumerate().map(step).collect::<Result<Vec<_>, &str>>()?;
    let last = steps.pop().ok_or("the job has no stages")?;
    if steps.is_empty() {
        return Ok(last);
    }
    let cut = steps.into_iter().map(|step| Arc::new(CoalescePartitionsExec::new(step)) as Plan);
    Ok(Step::plan(Role::Job, cut.chain([last]).collect()))
}

#[derive(Clone)]
pub enum Role {
    /// Gives way to its last input once the others have been cut off.
    Job,
    Stage(Arc<Stage>),
    Task(Arc<Order>),
}

/// A stage with the share of one task.
#[derive(Clone, Message)]
pub struct Order {
    #[prost(message, required)]
    pub stage: Stage,
    #[prost(uint32)]
    pub task: u32,
}

pub struct Step {
    pub role: Role,
    pub inputs: Vec<Plan>,
    properties: Arc<PlanProperties>,
}

impl Step {
    pub fn plan(role: Role, inputs: Vec<Plan>) -> Plan {
        let tasks = if let Role::Stage(stage) = &role { stage.shares.len() } else { 1 };
        let properties = PlanProperties::new(
            EquivalenceProperties::new(Arc::new(Schema::empty())),
            Partitioning::UnknownPartitioning(tasks),
            EmissionType::Both,
            Boundedness::Bounded,
        );
        Arc::new(Self { role, inputs, properties: Arc::new(properties) })
    }

    /// The step under the writer that Ballista puts on top of each stage.
    pub fn under(writer: &Plan) -> Option<&Self> {
        writer.children().pop()?.downcast_ref()
    }
}

impl ExecutionPlan for Step {
    fn name(&self) -> &str {
        "Step"
    }

    fn properties(&self) -> &Arc<PlanProperties> {
        &self.properties
    }

    fn children(&self) -> Vec<&Plan> {
        self.inputs.iter().collect()
    }

    fn benefits_from_input_partitioning(&self) -> Vec<bool> {
        vec![false; self.inputs.len()]
    }

    fn apply_expressions(
        &self,
        _: &mut dyn FnMut(&Arc<dyn PhysicalExpr>) -> Result<TreeNodeRecursion>,
    ) -> Result<TreeNodeRecursion> {
        Ok(TreeNodeRecursion::Continue)
    }

    fn with_new_children(self: Arc<Self>, mut inputs: Vec<Plan>) -> Result<Plan> {
        match &self.role {
            Role::Job => inputs.pop().ok_or_else(|| internal_datafusion_err!("a job lost its stages")),
            role => Ok(Self::plan(role.clone(), inputs)),
        }
    }

    fn execute(&self, _: usize, _: Arc<TaskContext>) -> Result<SendableRecordBatchStream> {
        Err(internal_datafusion_err!("only a worker can run a step"))
    }
}

impl DisplayAs for Step {
    fn fmt_as(&self, _: DisplayFormatType, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// A program holds the session's secrets, and must stay out of the log.
impl fmt::Debug for Step {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// Ballista's codec, and a task's step behind a byte that begins no protobuf message.
#[derive(Debug, Default)]
pub struct Codec(BallistaPhysicalExtensionCodec);

const STEP_TAG: u8 = 0;

impl PhysicalExtensionCodec for Codec {
    fn try_decode(
        &self,
        bytes: &[u8],
        inputs: &[Plan],
        context: &TaskContext,
        converter: &dyn PhysicalProtoConverterExtension,
    ) -> Result<Plan> {
        let [STEP_TAG, order @ ..] = bytes else { return self.0.try_decode(bytes, inputs, context, converter) };
        let order = Order::decode(order).map_err(|error| internal_datafusion_err!("{error}"))?;
        Ok(Step::plan(Role::Task(Arc::new(order)), inputs.to_vec()))
    }

    fn try_encode(
        &self,
        node: Plan,
        bytes: &mut Vec<u8>,
        converter: &dyn PhysicalProtoConverterExtension,
    ) -> Result<()> {
        let Some(Step { role: Role::Task(order), .. }) = node.downcast_ref() else {
            return self.0.try_encode(node, bytes, converter);
        };
        bytes.push(STEP_TAG);
        order.encode(bytes).map_err(|error| internal_datafusion_err!("{error}"))
    }
}
