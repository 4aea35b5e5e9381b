//! Planning GROUP BY.

use std::ops::Range;
use std::sync::Arc;

use arrow::compute::SortOptions;
use arrow::datatypes::SchemaRef;
use datafusion::common::not_impl_err;
use datafusion::error::Result;
use datafusion::logical_expr::expr::AggregateFunction;
use datafusion::logical_expr::{self as df, Expr};
use datafusion::physical_expr::expressions::Column;
use skep_analyzer::plan::ByName;
use skep_analyzer::plan::build::value_of;

use super::grouping_sets::GroupingSets;
use super::summary::Summary;
use super::{Demand, Planner, above, filters_below, plain_column};
use crate::aggregate::{Aggregation, Call, Feed, HashAggregate, bind};
use crate::basic::InRanges;
use crate::expr::{self, Compiled};
use crate::operator::{Plan, node, partitions};

impl Planner<'_> {
    pub(super) fn aggregate(&self, aggregate: &df::Aggregate, demand: &Demand) -> Result<Plan> {
        let (input, keys, calls) = match (GroupingSets::of(aggregate), Summary::of(aggregate)) {
            (Some(sets), _) => self.grouping_sets(&sets)?,
            (_, Some(summary)) => self.summary(&summary, aggregate, demand)?,
            _ => self.grouping(aggregate, demand)?,
        };
        let order = SortOptions::new(false, !self.context.settings.flag("hive.default.nulls.last"));
        let mut aggregation = Aggregation::new(keys, calls, &input.schema())?;
        let details = match (expr::labels(&aggregate.aggr_expr), expr::labels(&aggregate.group_expr)) {
            (calls, keys) if keys.is_empty() => calls,
            (calls, keys) => format!("{calls} by {keys}").trim_start().to_owned(),
        };
        let schema = Arc::clone(aggregate.schema.inner());
        let sorted = |key: &Expr| {
            let ascending = self.order_of(key, &aggregate.input)?;
            Some((input.schema().index_of(plain_column(key)?).ok()?, ascending))
        };
        let Some((key, ascending)) = aggregate.group_expr.iter().find_map(sorted) else {
            aggregation.key_order = Some(order);
            return Ok(hash_aggregate(aggregation, input, schema, details));
        };
        let aggregation = Arc::new(aggregation);
        let step = Box::new(move || Arc::new(HashAggregate::new(Arc::clone(&aggregation), 1, String::new())) as _);
        Ok(above(InRanges { name: "SortedAggregate", details, keys: vec![key], ascending, step }, input, schema))
    }

    fn grouping(&self, aggregate: &df::Aggregate, demand: &Demand) -> Result<Grouping> {
        let exprs = aggregate.group_expr.iter().chain(&aggregate.aggr_expr);
        let key_filters = filters_below(&demand.key_filters, &aggregate.group_expr);
        let input = self.plan(&aggregate.input, &Demand { key_filters, ..Demand::reading(exprs) })?;
        let keys = expr::compile_all(aggregate.group_expr.iter().map(value_of), &input.schema())?;
        let functions = functions_of(&aggregate.aggr_expr)?;
        if let Some(arguments) = distinct_arguments(&functions).filter(|_| partitions(&input) > 1) {
            return deduplicate(input, keys, &functions, arguments, &aggregate.group_expr);
        }
        let calls = calls_on_rows(functions, &input.schema())?;
        Ok((input, keys, calls))
    }
}

/// The input of an aggregation, its keys and its calls.
pub type Grouping = (Plan, Vec<Compiled>, Vec<Call>);

pub fn function_of(call: &Expr) -> Result<&AggregateFunction> {
    match value_of(call) {
        Expr::AggregateFunction(function) if function.params.order_by.is_empty() => Ok(function),
        other => not_impl_err!("the aggregate {other}"),
    }
}

/// Whether grouping in two steps would change the result, by changing the order in which it sees rows.
pub fn minds_order(function: &AggregateFunction) -> bool {
    function.func.name().starts_with("hive_collect")
}

/// The arguments of the DISTINCT calls, if all have the same and the other calls don't care for the order of rows.
fn distinct_arguments<'a>(functions: &[&'a AggregateFunction]) -> Option<&'a [Expr]> {
    let arguments = &functions.iter().find(|function| function.params.distinct)?.params.args;
    let agrees = |function: &&AggregateFunction| match &function.params {
        params if params.distinct => params.args == *arguments && params.filter.is_none(),
        _ => !minds_order(function),
    };
    functions.iter().all(agrees).then_some(arguments)
}

/// Groups by the keys and the DISTINCT arguments first, which runs in parallel and spills as a set in each group can't.
/// Returns that step, and the keys and calls of the one above it.
fn deduplicate(
    input: Plan,
    mut keys: Vec<Compiled>,
    functions: &[&AggregateFunction],
    arguments: &[Expr],
    labelled_keys: &[Expr],
) -> Result<Grouping> {
    let (schema, key_count) = (input.schema(), keys.len());
    keys.extend(expr::compile_all(arguments, &schema)?);
    let plain = calls_on_rows(functions.iter().copied().filter(|function| !function.params.distinct), &schema)?;
    let first = Aggregation { gives_states: true, ..Aggregation::new(keys, plain, &schema)? };

    let states = Arc::clone(&first.state_schema);
    let columns = |range: Range<usize>| range.map(|at| Arc::new(Column::new(states.field(at).name(), at)) as Compiled);
    let mut carried = first.calls.iter().zip(&first.state_columns);
    let mut calls = Vec::new();
    for function in functions {
        calls.push(match (!function.params.distinct).then(|| carried.next()).flatten() {
            Some((call, columns)) => Call { function: Arc::clone(&call.function), feed: Feed::States(columns.clone()) },
            None => {
                let arguments: Vec<_> = columns(key_count..first.keys.len()).collect();
                let function = bind(&function.func, arguments.clone(), false, &states)?;
                Call { function, feed: Feed::Rows { arguments, filter: None } }
            }
        });
    }
    let keys = columns(0..key_count).collect();
    let details = format!("by {}", expr::labels(labelled_keys.iter().chain(arguments)));
    Ok((hash_aggregate(first, input, states, details), keys, calls))
}

pub fn functions_of(calls: &[Expr]) -> Result<Vec<&AggregateFunction>> {
    calls.iter().map(function_of).collect()
}

pub fn calls_on_rows<'f>(
    functions: impl IntoIterator<Item = &'f AggregateFunction>,
    schema: &SchemaRef,
) -> Result<Vec<Call>> {
    let input = ByName::new(schema);
    let compile = |expr| expr::compile(expr, &input);
    let call = |AggregateFunction { func, params }: &'f AggregateFunction| {
        let arguments = params.args.iter().map(compile).collect::<Result<Vec<_>>>()?;
        let function = bind(func, arguments.clone(), params.distinct, schema)?;
        Ok(Call {
            function,
            feed: Feed::Rows { arguments, filter: params.filter.as_deref().map(compile).transpose()? },
        })
    };
    functions.into_iter().map(call).collect()
}

pub fn hash_aggregate(aggregation: Aggregation, input: Plan, schema: SchemaRef, details: String) -> Plan {
    let partitions = if aggregation.keys.is_empty() { 1 } else { partitions(&input) };
    node(HashAggregate::new(aggregation, partitions, details), vec![input], schema, partitions)
}
