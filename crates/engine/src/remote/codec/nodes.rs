//! A plan as a list of nodes, each after its inputs.

use std::sync::Arc;

use datafusion::common::{DFSchemaRef, JoinType, NullEquality};
use datafusion::logical_expr::{EmptyRelation, Expr, LogicalPlan, SortExpr, TableScan, Values, lit};
use serde::{Deserialize, Serialize};
use skep_analyzer::plan::{Distribute, HiveTable, JoinHints, ScanColumn, ScriptFormat, Transform, build, extension};
use skep_base::{Error, Result};
use skep_catalog::Table;

use crate::remote::joins::with_keys;
use crate::remote::received::{Portion, Received};
use crate::scan::table_of;

#[derive(Default)]
pub struct Flat {
    pub nodes: Vec<Node>,
    pub exprs: Vec<Expr>,
    /// Of the nodes whose columns don't follow from their inputs and expressions.
    pub schemas: Vec<DFSchemaRef>,
}

#[derive(Serialize, Deserialize)]
pub struct Node {
    kind: Kind,
    inputs: usize,
    exprs: usize,
}

/// A number says how many of the node's expressions are keys. Those come first.
#[derive(Serialize, Deserialize)]
enum Kind {
    Scan {
        table: Arc<Table>,
        columns: Vec<ScanColumn>,
        hints: JoinHints,
        projection: Option<Vec<usize>>,
        fetch: Option<usize>,
    },
    Received {
        stage: usize,
        portion: Portion,
        in_order: bool,
    },
    Empty {
        has_row: bool,
    },
    Values {
        rows: usize,
    },
    Projection,
    Filter,
    Join {
        kind: String,
        keys: usize,
        null_equals_null: bool,
        mark: Option<String>,
    },
    Aggregate {
        keys: usize,
    },
    Window,
    Sort {
        directions: Directions,
        fetch: Option<usize>,
    },
    Limit {
        skip: usize,
        fetch: Option<usize>,
    },
    Union,
    Unnest {
        column: String,
        outer: bool,
    },
    Distribute {
        keys: usize,
        directions: Directions,
    },
    Transform {
        command: String,
        to_script: ScriptFormat,
        from_script: ScriptFormat,
    },
}

/// For each sort key, whether it ascends and whether NULL comes first.
type Directions = Vec<(bool, bool)>;

impl Flat {
    pub fn of(plan: &LogicalPlan) -> Result<Self> {
        let mut flat = Self::default();
        flat.push(plan)?;
        Ok(flat)
    }

    fn push(&mut self, plan: &LogicalPlan) -> Result<()> {
        plan.inputs().into_iter().try_for_each(|input| self.push(input))?;
        let directions = |order: &[SortExpr]| order.iter().map(|key| (key.asc, key.nulls_first)).collect();
        let (kind, exprs) = match plan {
            LogicalPlan::TableScan(scan @ TableScan { projection, fetch, filters, .. }) => {
                let HiveTable { table, columns, hints, .. } = table_of(scan)?.clone();
                (Kind::Scan { table, columns, hints, projection: projection.clone(), fetch: *fetch }, filters.clone())
            }
            LogicalPlan::EmptyRelation(node) => (Kind::Empty { has_row: node.produce_one_row }, Vec::new()),
            LogicalPlan::Values(node) => (Kind::Values { rows: node.values.len() }, node.values.concat()),
            LogicalPlan::Projection(node) => (Kind::Projection, node.expr.clone()),
            LogicalPlan::Filter(node) => (Kind::Filter, vec![node.predicate.clone()]),
            LogicalPlan::Join(node) => {
                let (kind, mark) = (node.join_type.to_string(), build::mark_of(node).map(str::to_owned));
                let null_equals_null = node.null_equality == NullEquality::NullEqualsNull;
                let exprs = node.on.iter().cloned().flat_map(<[Expr; 2]>::from).chain(node.filter.clone());
                (Kind::Join { kind, keys: node.on.len(), null_equals_null, mark }, exprs.collect())
            }
            LogicalPlan::Aggregate(node) => (Kind::Aggregate { keys: node.group_expr.len() }, plan.expressions()),
            LogicalPlan::Window(node) => (Kind::Window, node.window_expr.clone()),
            LogicalPlan::Sort(node) => {
                (Kind::Sort { directions: directions(&node.expr), fetch: node.fetch }, plan.expressions())
            }
            LogicalPlan::Limit(node) => {
                let (skip, fetch) = build::bounds(node);
                (Kind::Limit { skip, fetch }, Vec::new())
            }
            LogicalPlan::Union(_) => (Kind::Union, Vec::new()),
            LogicalPlan::Unnest(node) => {
                let (column, outer) = (node.exec_columns[0].name.clone(), node.options.expand_empty_as_null());
                (Kind::Unnest { column, outer }, Vec::new())
            }
            _ if let Some(&Received { stage, portion, in_order, .. }) = extension(plan) => {
                (Kind::Received { stage, portion, in_order }, Vec::new())
            }
            _ if let Some(Distribute { keys, order, .. }) = extension(plan) => {
                (Kind::Distribute { keys: keys.len(), directions: directions(order) }, plan.expressions())
            }
            _ if let Some(Transform { command, to_script, from_script, .. }) = extension(plan) => {
                let (to_script, from_script) = (to_script.clone(), from_script.clone());
                (Kind::Transform { command: command.clone(), to_script, from_script }, Vec::new())
            }
            _ => return Err(Error::execution(format_args!("{} can't be sent to a cluster", plan.display()))),
        };
        if plan.inputs().is_empty() || matches!(kind, Kind::Transform { .. }) {
            self.schemas.push(plan.schema().clone());
        }
        self.nodes.push(Node { kind, inputs: plan.inputs().len(), exprs: exprs.len() });
        self.exprs.extend(exprs);
        Ok(())
    }

    pub fn into_plan(self) -> Result<LogicalPlan> {
        let cut_short = || Error::execution("a program is cut short");
        let (mut exprs, mut schemas, mut plans) = (self.exprs.into_iter(), self.schemas.into_iter(), Vec::new());
        for Node { kind, inputs, exprs: count } in self.nodes {
            let inputs = plans.split_off(plans.len().checked_sub(inputs).ok_or_else(cut_short)?);
            plans.push(
                kind.plan(inputs, exprs.by_ref().take(count).collect(), &mut || schemas.next().ok_or_else(cut_short))?,
            );
        }
        plans.pop().ok_or_else(cut_short)
    }
}

impl Kind {
    fn plan(
        self,
        mut inputs: Vec<LogicalPlan>,
        mut exprs: Vec<Expr>,
        schema: &mut dyn FnMut() -> Result<DFSchemaRef>,
    ) -> Result<LogicalPlan> {
        let order = |keys: Vec<Expr>, directions: Directions| {
            keys.into_iter()
                .zip(directions)
                .map(|(key, (ascending, nulls_first))| key.sort(ascending, nulls_first))
                .collect()
        };
        Ok(match self {
            Self::Scan { table, columns, hints, projection, fetch } => {
                match build::scan(HiveTable::new(table, columns, None).hinted(hints))? {
                    LogicalPlan::TableScan(whole) => LogicalPlan::TableScan(TableScan {
                        projection,
                        projected_schema: schema()?,
                        filters: exprs,
                        fetch,
                        ..whole
                    }),
                    other => other,
                }
            }
            Self::Received { stage, portion, in_order } => {
                build::node(Received { stage, portion, in_order, schema: schema()? })
            }
            Self::Empty { has_row } => {
                LogicalPlan::EmptyRelation(EmptyRelation { produce_one_row: has_row, schema: schema()? })
            }
            Self::Values { rows } => {
                let (schema, mut cells) = (schema()?, exprs.into_iter());
                let values = (0..rows).map(|_| cells.by_ref().take(schema.fields().len()).collect()).collect();
                LogicalPlan::Values(Values { schema, values })
            }
            Self::Projection => build::project(inputs.remove(0), exprs)?,
            Self::Filter => build::filter(inputs.remove(0), exprs)?,
            Self::Join { kind, keys, null_equals_null, mark } => {
                let kind: JoinType = kind.parse().map_err(Error::execution)?;
                let filter = exprs.split_off(2 * keys).pop();
                let on = exprs.chunks(2).map(|pair| (pair[0].clone(), pair[1].clone())).collect();
                let equality =
                    if null_equals_null { NullEquality::NullEqualsNull } else { NullEquality::NullEqualsNothing };
                with_keys(
                    build::join_marking(inputs.remove(0), inputs.remove(0), kind, Vec::new(), mark.as_deref())?,
                    on,
                    filter,
                    equality,
                )
            }
            Self::Aggregate { keys } => {
                let calls = exprs.split_off(keys);
                build::aggregate(inputs.remove(0), exprs, calls)?
            }
            Self::Window => build::window(inputs.remove(0), exprs.into_iter().map(without_added_order).collect())?,
            Self::Sort { directions, fetch } => build::sort(inputs.remove(0), order(exprs, directions), fetch),
            Self::Limit { skip, fetch } => build::limit(inputs.remove(0), skip, fetch),
            Self::Union => build::union(inputs),
            Self::Unnest { column, outer } => build::unnest(inputs.remove(0), &column, outer)?,
            Self::Distribute { keys, directions } => {
                let order = order(exprs.split_off(keys), directions);
                build::node(Distribute { input: inputs.remove(0), keys: exprs, order })
            }
            Self::Transform { command, to_script, from_script } => {
                build::node(Transform { input: inputs.remove(0), command, to_script, from_script, schema: schema()? })
            }
        })
    }
}

/// DataFusion's decoder gives a constant sort key to a RANGE frame that has none.
fn without_added_order(mut output: Expr) -> Expr {
    if let Expr::Alias(alias) = &mut output
        && let Expr::WindowFunction(call) = alias.expr.as_mut()
    {
        call.params.order_by.retain(|key| key.expr != lit(1_u64));
    }
    output
}
