//! Planning window functions.

use std::sync::Arc;

use arrow::datatypes::{Schema, SchemaRef};
use datafusion::common::{DFSchema, ScalarValue, not_impl_err};
use datafusion::error::Result;
use datafusion::logical_expr::execution_props::ExecutionProps;
use datafusion::logical_expr::expr::{NullTreatment, WindowFunction, WindowFunctionParams};
use datafusion::logical_expr::physical_planning_context::PhysicalPlanningContext;
use datafusion::logical_expr::utils::split_conjunction;
use datafusion::logical_expr::{
    self as df, Expr, LogicalPlan, Operator, WindowFrameBound, WindowFrameUnits, WindowFunctionDefinition,
};
use datafusion::physical_expr::aggregate::AggregateFunctionExpr;
use datafusion::physical_planner::create_window_expr;
use skep_analyzer::plan::ByName;
use skep_analyzer::plan::build::{id_of, value_of};

use super::order::{arrange, keys_of, sort_partitions};
use super::{Demand, Planner, Sequence, above, filters_below, plain_column, through};
use crate::aggregate::bind;
use crate::expr;
use crate::operator::Plan;
use crate::sort::{Order, TopPerGroup};
use crate::window::{Call, Ranking, Shortcut, Window};

impl Planner<'_> {
    /// With `ranks`, only the rows up to that rank in each group matter.
    pub(super) fn window(&self, window: &df::Window, demand: &Demand, ranks: Option<usize>) -> Result<Plan> {
        let WindowFunctionParams { partition_by: groups, order_by: order, .. } = &first_call(window)?.params;
        let key_filters = filters_below(&demand.key_filters, groups);
        let mut below =
            Demand { key_filters, sequence: Sequence::Partitions, ..demand.and_reading(&window.window_expr) };
        window.window_expr.iter().for_each(|call| _ = below.columns.remove(id_of(call)));
        let mut input = self.plan(&window.input, &below)?;

        let from = input.schema();
        if let Some(count) = ranks.filter(|_| !order.is_empty()) {
            let groups = expr::compile_all(groups, &from)?;
            input = through(TopPerGroup { groups, order: Order::new(order, &from)?, count }, input);
        }
        let sort: Vec<_> =
            groups.iter().map(|key| key.clone().sort(true, false)).chain(order.iter().cloned()).collect();
        let input = match window.input.as_ref() {
            LogicalPlan::Window(inner) if first_call(inner)?.params.partition_by == *groups => {
                sort_partitions(input, if order.is_empty() { &[] } else { &sort }, None)?
            }
            _ => arrange(input, groups, &sort)?,
        };

        let output = demand.positions(&from);
        let results = &window.schema.fields()[window.schema.fields().len() - window.window_expr.len()..];
        let fields = output.iter().map(|column| &from.fields()[*column]).chain(results);
        let schema = Arc::new(Schema::new(fields.cloned().collect::<Vec<_>>()));
        let by_name = ByName::new(&from);
        let call = |output| call(value_of(output), &from, &by_name);
        let operator = Window {
            groups: expr::compile_all(groups, &from)?,
            order: expr::compile_all(keys_of(order), &from)?,
            calls: window.window_expr.iter().map(call).collect::<Result<_>>()?,
            output,
            details: expr::labels(&window.window_expr),
        };
        Ok(above(operator, input, schema))
    }
}

/// The greatest rank that can pass a filter right above a window, if the later rows have no bearing on earlier ones.
pub fn rank_limit(predicate: &Expr, window: &df::Window) -> Option<usize> {
    let ranking_of = |output: &Expr| Ranking::named(function_of(output).ok()?.fun.name());
    let rankings: Vec<_> = window.window_expr.iter().map(ranking_of).collect::<Option<_>>()?;
    let is_rank = |expr: &Expr| {
        let expr = if let Expr::Cast(widened) = expr { &widened.expr } else { expr };
        let position = window.window_expr.iter().position(|output| Some(id_of(output)) == plain_column(expr));
        position.is_some_and(|position| rankings[position] != Ranking::DenseRank)
    };
    let bound = |conjunct: &Expr| {
        let Expr::BinaryExpr(comparison) = conjunct else { return None };
        let (operator, value) = match (comparison.left.as_ref(), comparison.right.as_ref()) {
            (rank, Expr::Literal(value, _)) if is_rank(rank) => (comparison.op, value),
            (Expr::Literal(value, _), rank) if is_rank(rank) => (comparison.op.swap()?, value),
            _ => return None,
        };
        let value = match value {
            ScalarValue::Int32(value) => usize::try_from((*value)?).ok()?,
            ScalarValue::Int64(value) => usize::try_from((*value)?).ok()?,
            _ => return None,
        };
        match operator {
            Operator::Eq | Operator::LtEq => Some(value),
            Operator::Lt => value.checked_sub(1),
            _ => None,
        }
    };
    split_conjunction(predicate).into_iter().filter_map(bound).min()
}

fn call(call: &Expr, schema: &SchemaRef, input: &ByName) -> Result<Call> {
    let WindowFunction { fun, params } = function_of(call)?;
    if let Some(ranking) = Ranking::named(fun.name()) {
        return Ok(Call::Ranking(ranking));
    }
    let shortcut = match fun {
        _ if params.filter.is_some() || params.null_treatment == Some(NullTreatment::IgnoreNulls) => None,
        WindowFunctionDefinition::AggregateUDF(aggregate) => {
            let arguments = params.args.iter().map(|argument| expr::compile(argument, input));
            let function = bind(aggregate, arguments.collect::<Result<_>>()?, params.distinct, schema)?;
            if spans_the_group(params) {
                return Ok(Call::Total(function));
            }
            running(function, params, input)?
        }
        WindowFunctionDefinition::WindowUDF(_) => shift(fun.name(), &params.args, input)?,
    };
    // The operator hands it one group at a time.
    let params = WindowFunctionParams { partition_by: Vec::new(), ..params.clone() };
    let call = &Expr::from(WindowFunction { fun: fun.clone(), params });
    let columns = expr::columns_of([call], input)?;
    let schema = DFSchema::try_from(schema.project(&columns)?)?;
    let function = create_window_expr(call, &schema, &ExecutionProps::new(), &PhysicalPlanningContext::default())?;
    Ok(Call::Framed { function, columns, shortcut })
}

fn running(
    function: Arc<AggregateFunctionExpr>,
    params: &WindowFunctionParams,
    input: &ByName,
) -> Result<Option<Shortcut>> {
    let frame = &params.window_frame;
    let is_running = frame.start_bound.is_unbounded() && frame.end_bound == WindowFrameBound::CurrentRow;
    let is_small = function.state_fields()?.iter().all(|state| !state.data_type().is_nested());
    if !is_running || !is_small || params.distinct {
        return Ok(None);
    }
    let ties = match frame.units {
        WindowFrameUnits::Rows => None,
        _ => Some(keys_of(&params.order_by).map(|key| expr::compile(key, input)).collect::<Result<_>>()?),
    };
    Ok(Some(Shortcut::Running { function, ties }))
}

fn shift(name: &str, arguments: &[Expr], input: &ByName) -> Result<Option<Shortcut>> {
    let (name @ ("lag" | "lead"), [value, Expr::Literal(ScalarValue::Int64(Some(distance)), _), default]) =
        (name.trim_start_matches("hive_"), arguments)
    else {
        return Ok(None);
    };
    let offset = if name == "lag" { -distance } else { *distance } as isize;
    Ok(Some(Shortcut::Shift { value: expr::compile(value, input)?, offset, default: expr::compile(default, input)? }))
}

fn spans_the_group(params: &WindowFunctionParams) -> bool {
    let frame = &params.window_frame;
    let all_tie = params.order_by.is_empty() && frame.units == WindowFrameUnits::Range;
    all_tie || (frame.start_bound.is_unbounded() && frame.end_bound.is_unbounded())
}

/// All calls of a window share their partitioning and order.
pub fn first_call(window: &df::Window) -> Result<&WindowFunction> {
    window.window_expr.first().map_or_else(|| not_impl_err!("a window without functions"), function_of)
}

fn function_of(output: &Expr) -> Result<&WindowFunction> {
    match value_of(output) {
        Expr::WindowFunction(function) => Ok(function),
        other => not_impl_err!("the window function {other}"),
    }
}
