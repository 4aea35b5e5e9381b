//! Constructors and small tools for plans, shared with the optimizer.
//!
//! DataFusion's own builders look columns up by searching, qualify names and track functional dependencies. With a
//! unique name for each column none of that is needed.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use arrow::datatypes::{DataType, Field, FieldRef, Schema};
use datafusion_common::tree_node::{Transformed, TreeNode, TreeNodeRecursion};
use datafusion_common::{
    Column, DFSchema, DFSchemaRef, DataFusionError, ExprSchema, NullEquality, NullHandling, ScalarValue, UnnestOptions,
};
use datafusion_expr::expr::AggregateFunction;
use datafusion_expr::{
    Aggregate, BinaryExpr, EmptyRelation, Expr, ExprSchemable, Extension, Filter, Join, JoinConstraint, JoinType,
    Limit, LogicalPlan, Operator, Projection, Sort, SortExpr, TableScan, Union, Unnest, UserDefinedLogicalNodeCore,
    Window, lit,
};
use skep_base::{Error, Result};

use super::{ByName, HiveTable, JoinHints, Shared};

/// Makes the names of columns. Clones count together.
#[derive(Clone, Debug, Default)]
pub struct Ids {
    next: Arc<AtomicUsize>,
    separator: &'static str,
}

impl Ids {
    /// Counters with different separators never give the same name.
    pub fn new(separator: &'static str) -> Self {
        Self { next: Arc::default(), separator }
    }

    pub fn number(&self) -> usize {
        self.next.fetch_add(1, Ordering::Relaxed)
    }

    /// A new name that recalls `like` to a reader of the plan.
    pub fn fresh(&self, like: &str) -> String {
        let stem = like.split('#').next().unwrap_or_default();
        format!("{stem}{}{}", self.separator, self.number())
    }
}

pub fn planning_error(error: DataFusionError) -> Error {
    Error::recover(&error)
}

pub fn column(id: impl Into<String>) -> Expr {
    Expr::Column(Column::new_unqualified(id))
}

/// The name that an output expression gives its column.
pub fn id_of(output: &Expr) -> &str {
    match output {
        Expr::Alias(alias) => &alias.name,
        Expr::Column(column) => &column.name,
        _ => unreachable!("an output is a column or has an alias"),
    }
}

/// An output expression without its name.
pub fn value_of(output: &Expr) -> &Expr {
    match output {
        Expr::Alias(alias) => &alias.expr,
        other => other,
    }
}

/// `value` as an output called `id`.
pub fn named(value: Expr, id: &str) -> Expr {
    if matches!(&value, Expr::Column(column) if column.name == id) { value } else { value.alias(id) }
}

pub fn ids(plan: &LogicalPlan) -> impl Iterator<Item = &str> {
    plan.schema().fields().iter().map(|field| field.name().as_str())
}

pub fn columns(plan: &LogicalPlan) -> Vec<Expr> {
    ids(plan).map(column).collect()
}

/// The columns that these outputs make.
pub fn columns_named(outputs: &[Expr]) -> Vec<Expr> {
    outputs.iter().map(id_of).map(column).collect()
}

/// The names of the columns that `exprs` read.
pub fn used<'a>(exprs: impl IntoIterator<Item = &'a Expr>) -> HashSet<String> {
    let mut found = HashSet::new();
    for expr in exprs {
        walk(expr, &mut |expr| {
            if let Expr::Column(column) = expr {
                found.insert(column.name.clone());
            }
        });
    }
    found
}

pub fn walk<'a>(expr: &'a Expr, visit: &mut dyn FnMut(&'a Expr)) {
    let _ = expr.apply(|expr| {
        visit(expr);
        Ok(TreeNodeRecursion::Continue)
    });
}

/// The number of its parts.
pub fn size(expr: &Expr) -> usize {
    let mut parts = 0;
    walk(expr, &mut |_| parts += 1);
    parts
}

/// Replaces the outermost parts for which `replacement` has something.
pub fn replace(expr: Expr, replacement: &mut dyn FnMut(&Expr) -> Option<Expr>) -> Expr {
    let replaced = expr.transform_down(|expr| {
        Ok(match replacement(&expr) {
            Some(new) => Transformed::new(new, true, TreeNodeRecursion::Jump),
            None => Transformed::no(expr),
        })
    });
    replaced.expect("the callback can't fail").data
}

/// Replaces columns by name.
pub fn substitute(expr: Expr, values: &HashMap<String, Expr>) -> Expr {
    replace(expr, &mut |expr| match expr {
        Expr::Column(column) => values.get(&column.name).cloned(),
        _ => None,
    })
}

pub fn binary(left: Expr, op: Operator, right: Expr) -> Expr {
    Expr::BinaryExpr(BinaryExpr::new(Box::new(left), op, Box::new(right)))
}

/// The operands of a chain of `op`, from left to right.
pub fn split(expr: Expr, op: Operator) -> Vec<Expr> {
    let (mut pending, mut operands) = (vec![expr], Vec::new());
    while let Some(expr) = pending.pop() {
        match expr {
            Expr::BinaryExpr(chain) if chain.op == op => pending.extend([*chain.right, *chain.left]),
            operand => operands.push(operand),
        }
    }
    operands
}

pub fn conjuncts(expr: Expr) -> Vec<Expr> {
    split(expr, Operator::And)
}

/// Joins `operands` as a balanced tree, so that ten thousand of them don't nest ten thousand deep.
pub fn chain(mut operands: Vec<Expr>, op: Operator) -> Option<Expr> {
    if operands.len() < 2 {
        return operands.pop();
    }
    let right = operands.split_off(operands.len().div_ceil(2));
    Some(binary(chain(operands, op)?, op, chain(right, op)?))
}

pub fn all_of(conditions: Vec<Expr>) -> Option<Expr> {
    chain(conditions, Operator::And)
}

pub fn null_of(ty: &DataType) -> Result<Expr> {
    Ok(Expr::Literal(ScalarValue::try_new_null(ty).map_err(planning_error)?, None))
}

pub fn field(id: &str, ty: DataType) -> FieldRef {
    Arc::new(Field::new(id, ty, true))
}

pub fn schema(fields: impl IntoIterator<Item = FieldRef>) -> Result<DFSchemaRef> {
    let schema = Schema::new(fields.into_iter().collect::<Vec<_>>());
    Ok(Arc::new(DFSchema::try_from(schema).map_err(planning_error)?))
}

pub fn fields(plan: &LogicalPlan) -> impl Iterator<Item = FieldRef> {
    plan.schema().fields().iter().cloned()
}

pub fn type_of(expr: &Expr, input: &LogicalPlan) -> Result<DataType> {
    type_in(expr, input.schema().as_ref())
}

/// Looks no deeper than it must. DataFusion works out the type of every part.
fn type_in(expr: &Expr, input: &dyn ExprSchema) -> Result<DataType> {
    match expr {
        Expr::ScalarFunction(call) if call.name().starts_with("hive_") => call.func.return_type(&[]),
        Expr::BinaryExpr(test) if test.op.is_logic_operator() || test.op.negate().is_some() => Ok(DataType::Boolean),
        other => other.get_type(input),
    }
    .map_err(planning_error)
}

fn output_fields(outputs: &[Expr], input: &LogicalPlan) -> Result<Vec<FieldRef>> {
    let input = ByName::new(input.schema().as_arrow());
    let output_field = |output: &Expr| match output {
        Expr::Column(column) => input.field_from_column(column).cloned().map_err(planning_error),
        named => Ok(field(id_of(named), type_in(value_of(named), &input)?)),
    };
    outputs.iter().map(output_field).collect()
}

/// One row without columns.
pub fn one_row() -> LogicalPlan {
    LogicalPlan::EmptyRelation(EmptyRelation { produce_one_row: true, schema: Arc::new(DFSchema::empty()) })
}

pub fn no_rows(schema: DFSchemaRef) -> LogicalPlan {
    LogicalPlan::EmptyRelation(EmptyRelation { produce_one_row: false, schema })
}

pub fn scan(table: HiveTable) -> Result<LogicalPlan> {
    let source = Arc::new(table);
    Ok(LogicalPlan::TableScan(TableScan {
        table_name: datafusion_common::TableReference::bare(source.table.name.to_string()),
        projected_schema: schema(datafusion_expr::TableSource::schema(source.as_ref()).fields().iter().cloned())?,
        projection: Some((0..source.columns.len()).collect()),
        source,
        filters: Vec::new(),
        fetch: None,
        statistics_requests: Default::default(),
    }))
}

/// Each output is a column or has an alias.
pub fn project(input: LogicalPlan, outputs: Vec<Expr>) -> Result<LogicalPlan> {
    let passes = |(output, id): (&Expr, &str)| matches!(output, Expr::Column(column) if column.name == id);
    if outputs.len() == input.schema().fields().len() && outputs.iter().zip(ids(&input)).all(passes) {
        return Ok(input);
    }
    let schema = schema(output_fields(&outputs, &input)?)?;
    Projection::try_new_with_schema(outputs, Arc::new(input), schema)
        .map(LogicalPlan::Projection)
        .map_err(planning_error)
}

/// The input's columns and `outputs` after them.
pub fn extend(input: LogicalPlan, outputs: Vec<Expr>) -> Result<LogicalPlan> {
    let all = columns(&input).into_iter().chain(outputs).collect();
    project(input, all)
}

pub fn filter(input: LogicalPlan, conditions: Vec<Expr>) -> Result<LogicalPlan> {
    match all_of(conditions) {
        Some(condition) => Ok(LogicalPlan::Filter(Filter::new(condition, Arc::new(input)))),
        None => Ok(input),
    }
}

/// A join of any kind but a mark join. The optimizer finds the keys among the conditions.
pub fn join(left: LogicalPlan, right: LogicalPlan, kind: JoinType, conditions: Vec<Expr>) -> Result<LogicalPlan> {
    join_marking(left, right, kind, conditions, None)
}

/// `mark` names the column that a mark join adds.
pub fn join_marking(
    left: LogicalPlan,
    right: LogicalPlan,
    kind: JoinType,
    conditions: Vec<Expr>,
    mark: Option<&str>,
) -> Result<LogicalPlan> {
    let (from_left, from_right) = visible_sides(kind);
    let sides = [from_left.then_some(&left), from_right.then_some(&right)];
    let schema =
        schema(sides.into_iter().flatten().flat_map(fields).chain(mark.map(|id| field(id, DataType::Boolean))))?;
    Ok(LogicalPlan::Join(Join {
        left: Arc::new(left),
        right: Arc::new(right),
        on: Vec::new(),
        filter: all_of(conditions),
        join_type: kind,
        join_constraint: JoinConstraint::On,
        schema,
        null_equality: NullEquality::NullEqualsNothing,
        null_aware: false,
    }))
}

/// Whether a join's output has the left input's columns, and the right input's.
pub fn visible_sides(kind: JoinType) -> (bool, bool) {
    match kind {
        JoinType::Inner | JoinType::Left | JoinType::Right | JoinType::Full => (true, true),
        JoinType::LeftSemi | JoinType::LeftAnti | JoinType::LeftMark => (true, false),
        JoinType::RightSemi | JoinType::RightAnti | JoinType::RightMark => (false, true),
    }
}

pub fn mark_of(join: &Join) -> Option<&str> {
    let marks = matches!(join.join_type, JoinType::LeftMark | JoinType::RightMark);
    join.schema.fields().last().filter(|_| marks).map(|field| field.name().as_str())
}

/// The keys are columns of the input, and each call has an alias.
pub fn aggregate(input: LogicalPlan, keys: Vec<Expr>, calls: Vec<Expr>) -> Result<LogicalPlan> {
    if keys.is_empty() && calls.is_empty() {
        return Ok(one_row());
    }
    let schema = schema(output_fields(&keys, &input)?.into_iter().chain(output_fields(&calls, &input)?))?;
    Aggregate::try_new_with_schema(Arc::new(input), keys, calls, schema)
        .map(LogicalPlan::Aggregate)
        .map_err(planning_error)
}

/// An aggregate call over `input` as two outputs: a state, and the merge of such states under the name `id`.
pub fn in_steps(call: &AggregateFunction, id: &str, input: &LogicalPlan, ids: &Ids) -> Result<[Expr; 2]> {
    let (types, name) = (call.params.args.iter().map(|argument| type_of(argument, input)), ids.fresh("state"));
    let [state, merge] = skep_functions::split_aggregate(call, types.collect::<Result<_>>()?, column(&name))?;
    Ok([state.alias(name), merge.alias(id)])
}

pub fn distinct(input: LogicalPlan) -> Result<LogicalPlan> {
    let keys = columns(&input);
    if keys.is_empty() { Ok(limit(input, 0, Some(1))) } else { aggregate(input, keys, Vec::new()) }
}

/// The calls have aliases, and share their partitioning and order.
pub fn window(input: LogicalPlan, calls: Vec<Expr>) -> Result<LogicalPlan> {
    if calls.is_empty() {
        return Ok(input);
    }
    let schema = schema(fields(&input).chain(output_fields(&calls, &input)?))?;
    Ok(LogicalPlan::Window(Window { input: Arc::new(input), window_expr: calls, schema }))
}

pub fn sort(input: LogicalPlan, order: Vec<SortExpr>, fetch: Option<usize>) -> LogicalPlan {
    if order.is_empty() {
        return limit(input, 0, fetch);
    }
    LogicalPlan::Sort(Sort { expr: order, input: Arc::new(input), fetch })
}

pub fn limit(input: LogicalPlan, skip: usize, fetch: Option<usize>) -> LogicalPlan {
    if skip == 0 && fetch.is_none() {
        return input;
    }
    let count = |rows: usize| Box::new(lit(i64::try_from(rows).unwrap_or(i64::MAX)));
    LogicalPlan::Limit(Limit { skip: (skip > 0).then(|| count(skip)), fetch: fetch.map(count), input: Arc::new(input) })
}

/// The rows that a limit skips, and the rows that it gives.
pub fn bounds(limit: &Limit) -> (usize, Option<usize>) {
    let count = |rows: &Option<Box<Expr>>| match rows.as_deref() {
        Some(Expr::Literal(ScalarValue::Int64(Some(rows)), _)) => usize::try_from(*rows).ok(),
        _ => None,
    };
    (count(&limit.skip).unwrap_or(0), count(&limit.fetch))
}

/// There is at least one branch, and all have the same columns.
pub fn union(mut branches: Vec<LogicalPlan>) -> LogicalPlan {
    if branches.len() == 1 {
        return branches.swap_remove(0);
    }
    let schema = branches[0].schema().clone();
    LogicalPlan::Union(Union { inputs: branches.into_iter().map(Arc::new).collect(), schema })
}

/// A row for each element of the list in column `id`, which the element replaces.
pub fn unnest(input: LogicalPlan, id: &str, outer: bool) -> Result<LogicalPlan> {
    let nulls = if outer { NullHandling::PreserveAndExpandEmpty } else { NullHandling::Drop };
    let options = UnnestOptions::new().with_null_handling(nulls);
    let unnest = Unnest::try_new(Arc::new(input), vec![Column::new_unqualified(id)], options);
    unnest.map(LogicalPlan::Unnest).map_err(planning_error)
}

pub fn node(node: impl UserDefinedLogicalNodeCore) -> LogicalPlan {
    LogicalPlan::Extension(Extension { node: Arc::new(node) })
}

/// `input` as a new [`Shared`] node, with the same names for its columns.
pub fn shared(input: LogicalPlan, ids: &Ids, pinned: bool) -> LogicalPlan {
    let (correlated, schema) = (super::walk::is_correlated(&input), input.schema().clone());
    node(Shared { id: ids.number(), pinned, correlated, hints: JoinHints::default(), schema, input: Arc::new(input) })
}

pub fn owned(plan: Arc<LogicalPlan>) -> LogicalPlan {
    Arc::unwrap_or_clone(plan)
}

/// The same node with its inputs and expressions changed, and its columns worked out anew.
pub fn rebuild(
    plan: &LogicalPlan,
    mut inputs: Vec<LogicalPlan>,
    change: &mut dyn FnMut(Expr) -> Expr,
) -> Result<LogicalPlan> {
    let mut outputs = |outputs: &[Expr]| -> Vec<Expr> {
        outputs.iter().map(|output| named(change(value_of(output).clone()), id_of(output))).collect()
    };
    match plan {
        LogicalPlan::Projection(node) => project(inputs.remove(0), outputs(&node.expr)),
        LogicalPlan::Aggregate(node) => {
            aggregate(inputs.remove(0), outputs(&node.group_expr), outputs(&node.aggr_expr))
        }
        LogicalPlan::Window(node) => window(inputs.remove(0), outputs(&node.window_expr)),
        LogicalPlan::Filter(node) => filter(inputs.remove(0), vec![change(node.predicate.clone())]),
        LogicalPlan::Sort(node) => {
            let order = node.expr.iter().map(|key| key.with_expr(change(key.expr.clone()))).collect();
            Ok(sort(inputs.remove(0), order, node.fetch))
        }
        LogicalPlan::Limit(node) => {
            let (skip, fetch) = bounds(node);
            Ok(limit(inputs.remove(0), skip, fetch))
        }
        LogicalPlan::Join(node) => {
            let conditions = join_conditions(node).into_iter().map(change).collect();
            join_marking(inputs.remove(0), inputs.remove(0), node.join_type, conditions, mark_of(node))
        }
        LogicalPlan::Union(_) => Ok(union(inputs)),
        LogicalPlan::Unnest(node) => {
            unnest(inputs.remove(0), &node.exec_columns[0].name, node.options.expand_empty_as_null())
        }
        LogicalPlan::Extension(Extension { node }) => {
            let node = node.with_exprs_and_inputs(node.expressions().into_iter().map(change).collect(), inputs);
            Ok(LogicalPlan::Extension(Extension { node: node.map_err(planning_error)? }))
        }
        leaf => Ok(leaf.clone()),
    }
}

/// The same node over what `change` makes of each input.
pub fn map_inputs(
    plan: &LogicalPlan,
    change: &mut dyn FnMut(&LogicalPlan) -> Result<LogicalPlan>,
) -> Result<LogicalPlan> {
    let inputs = plan.inputs().into_iter().map(change).collect::<Result<_>>()?;
    rebuild(plan, inputs, &mut |expr| expr)
}

/// Everything that a pair of rows must satisfy, keys included.
pub fn join_conditions(join: &Join) -> Vec<Expr> {
    let equal = match join.null_equality {
        NullEquality::NullEqualsNothing => Operator::Eq,
        NullEquality::NullEqualsNull => Operator::IsNotDistinctFrom,
    };
    let keys = join.on.iter().map(|(left, right)| binary(left.clone(), equal, right.clone()));
    keys.chain(join.filter.clone().into_iter().flat_map(conjuncts)).collect()
}

/// `then` where `condition` is true, and `otherwise` where it is false or NULL.
pub fn choose(condition: Expr, then: Expr, otherwise: Expr) -> Expr {
    let branch = (Box::new(condition), Box::new(then));
    Expr::Case(datafusion_expr::Case::new(None, vec![branch], Some(Box::new(otherwise))))
}

/// Equal, or both NULL.
pub fn same(left: Expr, right: Expr) -> Expr {
    binary(left, Operator::IsNotDistinctFrom, right)
}

/// A grouping with the projection below it, if there is one, spelt out in its keys and calls. These lose their names.
pub fn inlined(node: &Aggregate) -> (&LogicalPlan, Vec<Expr>, Vec<Expr>) {
    let (input, definitions) = match node.input.as_ref() {
        LogicalPlan::Projection(below) => (below.input.as_ref(), definitions(&below.expr)),
        input => (input, HashMap::new()),
    };
    let inline = |outputs: &[Expr]| outputs.iter().map(|it| substitute(value_of(it).clone(), &definitions)).collect();
    (input, inline(&node.group_expr), inline(&node.aggr_expr))
}

/// What each computed or renamed column among `outputs` stands for.
pub fn definitions(outputs: &[Expr]) -> HashMap<String, Expr> {
    let aliased = outputs.iter().filter(|output| matches!(output, Expr::Alias(_)));
    aliased.map(|output| (id_of(output).to_owned(), value_of(output).clone())).collect()
}
