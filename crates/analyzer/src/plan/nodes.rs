//! The logical nodes that DataFusion lacks.

use std::cmp::Ordering;
use std::fmt;
use std::sync::Arc;

use datafusion_common::{DFSchemaRef, Result};
use datafusion_expr::{Expr, LogicalPlan, SortExpr, UserDefinedLogicalNodeCore};
use serde::{Deserialize, Serialize};
use skep_catalog::Properties;
use skep_types::HiveType;

use super::JoinHints;

/// The node of type `T` that `plan` is, if it is one.
pub fn extension<T: 'static>(plan: &LogicalPlan) -> Option<&T> {
    match plan {
        LogicalPlan::Extension(extension) => extension.node.as_any().downcast_ref(),
        _ => None,
    }
}

/// The rows of `input`, below which lie rows that the user may not see. No expression that can fail may move past it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Barrier {
    pub input: LogicalPlan,
}

/// DISTRIBUTE BY and SORT BY: rows with equal `keys` meet in one partition, and each partition is in `order`.
///
/// One partition in total order always satisfies it. The order must reach the writer, script or aggregate above.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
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
    /// Whether the input names columns of a query around it. No finished plan has such a node.
    pub correlated: bool,
    /// What this reader's query says about joining the rows.
    pub hints: JoinHints,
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

impl Distribute {
    fn exprs(&self) -> Vec<Expr> {
        self.keys.iter().chain(self.order.iter().map(|key| &key.expr)).cloned().collect()
    }

    fn with_exprs(self, mut keys: Vec<Expr>) -> Self {
        let order = keys.split_off(self.keys.len());
        let order = self.order.iter().zip(order).map(|(key, expr)| key.with_expr(expr)).collect();
        Self { keys, order, ..self }
    }
}

/// Makes a struct with an `input` a node, from its schema, what EXPLAIN shows after its name and, if it has
/// expressions, the methods that get and set them.
macro_rules! logical_node {
    ($name:ident, |$node:ident| $schema:expr, ($($details:tt)+) $(, $get:ident, $set:ident)?) => {
        impl UserDefinedLogicalNodeCore for $name {
            fn name(&self) -> &str {
                stringify!($name)
            }

            fn inputs(&self) -> Vec<&LogicalPlan> {
                vec![&self.input]
            }

            fn schema(&self) -> &DFSchemaRef {
                let $node = self;
                $schema
            }

            fn expressions(&self) -> Vec<Expr> {
                [$(self.$get())?].into_iter().next().unwrap_or_default()
            }

            #[allow(unused_variables)]
            fn fmt_for_explain(&self, f: &mut fmt::Formatter) -> fmt::Result {
                let $node = self;
                write!(f, "{}{}", stringify!($name), format_args!($($details)+))
            }

            #[allow(unused_variables)]
            fn with_exprs_and_inputs(&self, exprs: Vec<Expr>, mut inputs: Vec<LogicalPlan>) -> Result<Self> {
                let mut node = self.clone();
                node.input = inputs.swap_remove(0).into();
                Ok(node$(.$set(exprs))?)
            }
        }

        // DataFusion asks for an order, which nothing here uses.
        impl PartialOrd for $name {
            fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
                (self == other).then_some(Ordering::Equal)
            }
        }
    };
}

logical_node!(Barrier, |it| it.input.schema(), (""));
logical_node!(Shared, |it| &it.schema, (": {}", it.id));
logical_node!(Transform, |it| &it.schema, (": {}", it.command));
logical_node!(
    Distribute,
    |it| it.input.schema(),
    (": by=[{}], order=[{}]", list(&it.keys), list(&it.order)),
    exprs,
    with_exprs
);

fn list(items: &[impl ToString]) -> String {
    items.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ")
}
