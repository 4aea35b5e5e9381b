//! The logical nodes that DataFusion lacks.

use std::cmp::Ordering;
use std::fmt;
use std::sync::Arc;

use datafusion_common::{DFSchemaRef, Result};
use datafusion_expr::{Expr, LogicalPlan, SortExpr, UserDefinedLogicalNodeCore};
use serde::{Deserialize, Serialize};
use skep_catalog::Properties;
use skep_types::HiveType;

/// The node of type `T` that `plan` is, if it is one.
pub fn extension<T: 'static>(plan: &LogicalPlan) -> Option<&T> {
    match plan {
        LogicalPlan::Extension(extension) => extension.node.as_any().downcast_ref(),
        _ => None,
    }
}

/// The rows of `input`, below which lie rows that the user may not see. No expression that can fail may move past it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Hash)]
pub struct Barrier {
    pub input: LogicalPlan,
}

/// DISTRIBUTE BY and SORT BY: rows with equal `keys` meet in one partition, and each partition is in `order`.
///
/// One partition in total order always satisfies it. The order must reach the writer, script or aggregate above.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Hash)]
pub struct Distribute {
    pub input: LogicalPlan,
    pub keys: Vec<Expr>,
    pub order: Vec<SortExpr>,
}

/// Rows that are computed once for all the nodes with the same `id`, in all the plans of a statement.
///
/// Each of them holds the same `input`, and gives its columns names of its own. The optimizer may put the input in
/// the node's place, or drop columns from it, unless it is `pinned` because other plans read it too.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Shared {
    pub id: usize,
    pub pinned: bool,
    pub input: Arc<LogicalPlan>,
    pub schema: DFSchemaRef,
}

/// TRANSFORM: every column of the input goes through a program, whose output is the node's.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Transform {
    pub input: LogicalPlan,
    pub command: String,
    pub to_script: ScriptFormat,
    pub from_script: ScriptFormat,
    pub schema: DFSchemaRef,
}

/// How rows are spelt on one of a script's pipes.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ScriptFormat {
    pub types: Vec<HiveType>,
    /// The class of a `ROW FORMAT SERDE`; otherwise rows are delimited text.
    pub serde: Option<String>,
    /// The SerDe's properties, with the defaults of TRANSFORM (tabs between fields) filled in.
    pub properties: Properties,
    /// The class of a RECORDWRITER or RECORDREADER clause.
    pub record_class: Option<String>,
}

impl UserDefinedLogicalNodeCore for Barrier {
    fn name(&self) -> &str {
        "Barrier"
    }

    fn inputs(&self) -> Vec<&LogicalPlan> {
        vec![&self.input]
    }

    fn schema(&self) -> &DFSchemaRef {
        self.input.schema()
    }

    fn expressions(&self) -> Vec<Expr> {
        Vec::new()
    }

    fn fmt_for_explain(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("Barrier")
    }

    fn with_exprs_and_inputs(&self, _: Vec<Expr>, mut inputs: Vec<LogicalPlan>) -> Result<Self> {
        Ok(Self { input: inputs.swap_remove(0) })
    }
}

impl UserDefinedLogicalNodeCore for Distribute {
    fn name(&self) -> &str {
        "Distribute"
    }

    fn inputs(&self) -> Vec<&LogicalPlan> {
        vec![&self.input]
    }

    fn schema(&self) -> &DFSchemaRef {
        self.input.schema()
    }

    fn expressions(&self) -> Vec<Expr> {
        self.keys.iter().chain(self.order.iter().map(|key| &key.expr)).cloned().collect()
    }

    fn fmt_for_explain(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Distribute: by=[{}], order=[{}]", list(&self.keys), list(&self.order))
    }

    fn with_exprs_and_inputs(&self, mut keys: Vec<Expr>, mut inputs: Vec<LogicalPlan>) -> Result<Self> {
        let order = keys.split_off(self.keys.len());
        let order = self.order.iter().zip(order).map(|(key, expr)| key.with_expr(expr)).collect();
        Ok(Self { input: inputs.swap_remove(0), keys, order })
    }
}

impl UserDefinedLogicalNodeCore for Shared {
    fn name(&self) -> &str {
        "Shared"
    }

    fn inputs(&self) -> Vec<&LogicalPlan> {
        vec![&self.input]
    }

    fn schema(&self) -> &DFSchemaRef {
        &self.schema
    }

    fn expressions(&self) -> Vec<Expr> {
        Vec::new()
    }

    fn fmt_for_explain(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Shared: {}", self.id)
    }

    fn with_exprs_and_inputs(&self, _: Vec<Expr>, mut inputs: Vec<LogicalPlan>) -> Result<Self> {
        Ok(Self { input: Arc::new(inputs.swap_remove(0)), ..self.clone() })
    }
}

impl UserDefinedLogicalNodeCore for Transform {
    fn name(&self) -> &str {
        "Transform"
    }

    fn inputs(&self) -> Vec<&LogicalPlan> {
        vec![&self.input]
    }

    fn schema(&self) -> &DFSchemaRef {
        &self.schema
    }

    fn expressions(&self) -> Vec<Expr> {
        Vec::new()
    }

    fn fmt_for_explain(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Transform: {}", self.command)
    }

    fn with_exprs_and_inputs(&self, _: Vec<Expr>, mut inputs: Vec<LogicalPlan>) -> Result<Self> {
        Ok(Self { input: inputs.swap_remove(0), ..self.clone() })
    }
}

// DataFusion asks for an order, which schemas don't have and nothing here uses.
impl PartialOrd for Shared {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        (self == other).then_some(Ordering::Equal)
    }
}

impl PartialOrd for Transform {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        (self == other).then_some(Ordering::Equal)
    }
}

fn list(items: &[impl ToString]) -> String {
    items.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ")
}
