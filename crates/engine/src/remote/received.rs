//! The leaf of a stage that stands for the rows of another.

use std::cmp::Ordering;
use std::fmt;
use std::sync::Arc;

use datafusion::common::{DFSchemaRef, internal_datafusion_err};
use datafusion::error::Result;
use datafusion::logical_expr::{Expr, LogicalPlan, UserDefinedLogicalNodeCore};
use futures::{StreamExt, TryStreamExt};
use serde::{Deserialize, Serialize};
use skep_cluster::{Rows, Source};

use crate::batches::coalesce;
use crate::operator::{Batches, Operator, Plan, Queue, Task, node};
use crate::to_datafusion;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Received {
    /// A position among the statement's stages.
    pub stage: usize,
    pub portion: Portion,
    /// Whether one thread must get the rows, in the order in which they were written.
    pub in_order: bool,
    /// The other stage's columns, perhaps under other names.
    pub schema: DFSchemaRef,
}

/// How much of them a task gets.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Portion {
    /// The partition with the task's own number.
    Own,
    Whole,
    /// The rows of some of the other stage's tasks, so that all are read once.
    Some,
}

impl Received {
    pub fn plan(&self, source: Option<Source>, threads: usize) -> Plan {
        let schema = Arc::clone(self.schema.inner());
        let streams = source.into_iter().flat_map(|source| source.read(&schema, threads)).collect();
        node(Receive { received: self.clone(), streams }, Vec::new(), schema, threads)
    }
}

struct Receive {
    received: Received,
    streams: Queue<Rows>,
}

impl Operator for Receive {
    fn name(&self) -> &'static str {
        "Receive"
    }

    fn details(&self) -> String {
        let portion = match self.received.portion {
            Portion::Own => "a partition",
            Portion::Whole => "all",
            Portion::Some => "a share",
        };
        format!("{portion} of stage {}", self.received.stage + 1)
    }

    fn run(self: Arc<Self>, _: Task) -> Result<Batches> {
        let rows = self.streams.pop().ok_or_else(|| internal_datafusion_err!("only a task can receive rows"))?;
        Ok(coalesce(rows.map_err(to_datafusion).boxed()))
    }
}

impl UserDefinedLogicalNodeCore for Received {
    fn name(&self) -> &str {
        "Received"
    }

    fn inputs(&self) -> Vec<&LogicalPlan> {
        Vec::new()
    }

    fn schema(&self) -> &DFSchemaRef {
        &self.schema
    }

    fn expressions(&self) -> Vec<Expr> {
        Vec::new()
    }

    fn fmt_for_explain(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Received: {}", self.stage)
    }

    fn with_exprs_and_inputs(&self, _: Vec<Expr>, _: Vec<LogicalPlan>) -> Result<Self> {
        Ok(self.clone())
    }
}

// DataFusion asks for an order, which schemas don't have and nothing here uses.
impl PartialOrd for Received {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        (self == other).then_some(Ordering::Equal)
    }
}
