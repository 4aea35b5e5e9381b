//! A part of a plan whose tasks need nothing from each other.

use std::collections::HashMap;

use datafusion::logical_expr::{Expr, LogicalPlan, TableScan};
use serde::{Deserialize, Serialize};
use skep_analyzer::plan::walk::nodes;
use skep_analyzer::plan::{Transform, build, extension};
use skep_base::{Error, Result};
use skep_cluster::Input;

use super::received::{Portion, Received};
use super::{codec, resources};
use crate::operator::Plan;
use crate::planner::{Files, Planner, Sequence, Sources, function_of, gather, minds_order};
use crate::scan::{Share, mention};
use crate::write::WriteSpec;
use crate::{RunContext, from_datafusion};

/// What all tasks of a stage have in common.
#[derive(Clone)]
pub struct Stage {
    pub plan: LogicalPlan,
    pub layout: Layout,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Layout {
    pub tasks: usize,
    pub threads: usize,
    pub sequence: Sequence,
    pub output: Output,
    /// Those of the stages before it, so that each TRANSFORM of a statement has a number of its own.
    pub earlier_scripts: usize,
}

#[derive(Clone, Serialize, Deserialize)]
pub enum Output {
    /// Each task's rows stay together.
    Rows,
    /// By the columns at these positions.
    Hashed {
        keys: Vec<usize>,
        partitions: usize,
    },
    /// By the partition and the bucket that they are to be written to.
    Bucketed {
        spec: WriteSpec,
        partitions: usize,
    },
    Files(WriteSpec),
}

impl Stage {
    pub fn scans(&self) -> impl Iterator<Item = &TableScan> {
        nodes(&self.plan).filter_map(|node| if let LogicalPlan::TableScan(scan) = node { Some(scan) } else { None })
    }

    pub fn scripts(&self) -> usize {
        nodes(&self.plan).filter_map(extension::<Transform>).count()
    }

    /// Each stage that it reads, once for each way of reading it, with whether that is whole.
    pub fn inputs(&self) -> Vec<(usize, bool)> {
        let mut inputs: Vec<_> = nodes(&self.plan).filter_map(extension::<Received>).map(Received::input).collect();
        inputs.sort_unstable();
        inputs.dedup();
        inputs
    }

    /// The operators of one task. The driver makes them too, to explain them.
    pub fn operators(&self, sources: &dyn Sources, context: &RunContext) -> Result<Plan> {
        let Layout { threads, sequence, earlier_scripts, .. } = self.layout;
        let context = context.allotting(threads);
        let plan = Planner::new(&context, sources)
            .after_scripts(earlier_scripts)
            .plan_all(&self.plan, sequence)
            .map_err(from_datafusion)?;
        Ok(if sequence == Sequence::Partitions { plan } else { gather(plan) })
    }

    /// `position` gives a stage's place in the job.
    pub fn encode(
        &self,
        files: &Files,
        position: &dyn Fn(usize) -> usize,
        context: &RunContext,
    ) -> Result<skep_cluster::Stage> {
        let mut shares = Vec::from_iter((0..self.layout.tasks).map(|_| HashMap::new()));
        for scan in self.scans() {
            for (task, share) in shares.iter_mut().zip(Share::all(&*files.files(scan)?, self.layout.tasks)) {
                task.insert(mention(scan)?, share);
            }
        }
        let shares =
            shares.into_iter().map(|share| serde_json::to_vec(&share).map(Into::into).map_err(Error::execution));
        let resources = if self.scripts() > 0 { resources::pack(&context.resources)? } else { Vec::new() };
        let input = |(stage, whole)| Input { stage: position(stage) as u32, whole };
        Ok(skep_cluster::Stage {
            program: codec::encode(self, &context.settings, resources)?,
            shares: shares.collect::<Result<_>>()?,
            inputs: self.inputs().into_iter().map(input).collect(),
            partitions: match self.layout.output {
                Output::Hashed { partitions, .. } | Output::Bucketed { partitions, .. } => Some(partitions as u32),
                Output::Rows | Output::Files(_) => None,
            },
            repeatable: nodes(&self.plan).all(is_repeatable),
            compression: context.settings.text("skep.cluster.compression").to_lowercase(),
        })
    }

    /// Where its rows go, for EXPLAIN.
    pub fn destination(&self) -> String {
        match &self.layout.output {
            Output::Rows => String::new(),
            Output::Hashed { keys, partitions } => {
                let names: Vec<_> = keys.iter().map(|key| self.plan.schema().field(*key).name().as_str()).collect();
                format!(": into {partitions} partition(s) by {}", names.join(", "))
            }
            Output::Bucketed { partitions, .. } => format!(": into {partitions} partition(s) by bucket"),
            Output::Files(_) => ": into files".to_owned(),
        }
    }
}

impl Received {
    pub(super) fn input(&self) -> (usize, bool) {
        (self.stage, self.portion != Portion::Own)
    }
}

/// Whether the node's rows are the same however its threads take turns. If not, some of its readers must not get
/// those of one run, and some those of another.
fn is_repeatable(node: &LogicalPlan) -> bool {
    let is_steady = |output: &Expr| {
        function_of(output).is_ok_and(|call| {
            let is_inexact = || {
                build::type_of(build::value_of(output), node.inputs()[0])
                    .is_ok_and(|ty| ty.is_floating() || ty.is_nested())
            };
            !minds_order(call) && (skep_functions::gives_states(call) || !is_inexact())
        })
    };
    match node {
        _ if node.expressions().iter().any(Expr::is_volatile) => false,
        LogicalPlan::Aggregate(aggregate) => aggregate.aggr_expr.iter().all(is_steady),
        LogicalPlan::Sort(sort) => sort.fetch.is_none(),
        LogicalPlan::Limit(_) | LogicalPlan::Window(_) => false,
        _ => extension::<Transform>(node).is_none(),
    }
}
