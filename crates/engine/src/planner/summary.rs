//! Planning `count(*)`, `min` and `max` over whole files, which their footers can answer.

use std::sync::Arc;

use datafusion::error::Result;
use datafusion::logical_expr::{self as df, Expr, LogicalPlan, TableScan};
use skep_analyzer::plan::build::{definitions, substitute, value_of};
use skep_analyzer::plan::{HiveTable, ScanRole};

use super::aggregate::{Grouping, call_on_rows, function_of};
use super::{Demand, Planner, filters_below, plain_column};
use crate::aggregate::{Call, Feed};
use crate::expr;
use crate::scan::{ScanRequest, has_exact_bounds};

/// A grouping right above a scan, by partition columns at most.
pub struct Summary<'a> {
    scan: &'a TableScan,
    keys: Vec<Expr>,
    calls: Vec<Expr>,
}

impl<'a> Summary<'a> {
    pub fn of(aggregate: &'a df::Aggregate) -> Option<Self> {
        let (input, renamed) = match aggregate.input.as_ref() {
            LogicalPlan::Projection(node) => (node.input.as_ref(), definitions(&node.expr)),
            input => (input, Default::default()),
        };
        let LogicalPlan::TableScan(scan) = input else { return None };
        let table = HiveTable::of(scan)?;
        let inline = |exprs: &[Expr]| Vec::from_iter(exprs.iter().map(|it| substitute(value_of(it).clone(), &renamed)));
        let (keys, calls) = (inline(&aggregate.group_expr), inline(&aggregate.aggr_expr));

        let is_in_footer = |id: &String| {
            table.column(id).is_some_and(|column| match column.role {
                ScanRole::Data(_) => has_exact_bounds(&column.ty),
                role => matches!(role, ScanRole::Partition(_)),
            })
        };
        let is_answered = |call: &Expr| {
            let Ok(function) = function_of(call) else { return false };
            match (function.func.name(), function.params.args.as_slice()) {
                _ if function.params.filter.is_some() => false,
                ("count", [Expr::Literal(value, _)]) => !value.is_null() && !function.params.distinct,
                ("min" | "max", [argument]) => plain_column(argument).is_some() || table.is_partition_filter(argument),
                _ => false,
            }
        };
        let applies = scan.filters.iter().chain(&keys).all(|expr| table.is_partition_filter(expr))
            && scan.projected_schema.fields().iter().all(|field| is_in_footer(field.name()))
            && calls.iter().all(is_answered);
        applies.then_some(Self { scan, keys, calls })
    }
}

impl Planner<'_> {
    pub(super) fn summary(&self, summary: &Summary, aggregate: &df::Aggregate, demand: &Demand) -> Result<Grouping> {
        let mut key_filters = filters_below(&demand.key_filters, &aggregate.group_expr);
        if let LogicalPlan::Projection(projection) = aggregate.input.as_ref() {
            key_filters = filters_below(&key_filters, &projection.expr);
        }
        let input = self.scan(summary.scan, ScanRequest { key_filters, in_file_order: false, summarizes: true })?;
        let schema = input.schema();
        let weights = schema.fields().len() - 1..schema.fields().len();
        let call = |call: &Expr| {
            let Call { function, feed } = call_on_rows(function_of(call)?, &schema)?;
            let feed = if function.fun().name() == "count" { Feed::States(weights.clone()) } else { feed };
            Ok(Call { function, feed })
        };
        let calls = summary.calls.iter().map(call).collect::<Result<_>>()?;
        Ok((Arc::clone(&input), expr::compile_all(&summary.keys, &schema)?, calls))
    }
}
