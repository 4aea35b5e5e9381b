//! Planning `count(*)`, `min` and `max` over whole files, which their footers can answer.

use std::sync::Arc;

use datafusion::error::Result;
use datafusion::logical_expr::{self as df, Expr, LogicalPlan, TableScan};
use skep_analyzer::plan::build::inlined;
use skep_analyzer::plan::{HiveTable, ScanRole};

use super::aggregate::{Grouping, calls_on_rows, function_of, functions_of};
use super::{Demand, Planner, filters_below, plain_column};
use crate::aggregate::Feed;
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
        let (LogicalPlan::TableScan(scan), keys, calls) = inlined(aggregate) else { return None };
        let table = HiveTable::of(scan)?;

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
        let mut calls = calls_on_rows(functions_of(&summary.calls)?, &schema)?;
        for count in calls.iter_mut().filter(|call| call.function.fun().name() == "count") {
            count.feed = Feed::States(weights.clone());
        }
        Ok((Arc::clone(&input), expr::compile_all(&summary.keys, &schema)?, calls))
    }
}
