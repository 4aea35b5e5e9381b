//! Planning joins, groupings and windows whose keys the tables are bucketed by, and perhaps sorted by.
//!
//! Such a subplan is planned once for each bucket, on one thread. No rows are exchanged, and only the buckets at hand
//! take memory.

use std::collections::HashMap;
use std::sync::Arc;

use datafusion::error::Result;
use datafusion::logical_expr::{Expr, LogicalPlan, TableScan};
use skep_analyzer::plan::build::id_of;
use skep_analyzer::plan::{HiveTable, ScanRole};

use super::{Demand, Files, HashedBy, Planner, first_call, plain_column};
use crate::basic::ByBucket;
use crate::operator::{Plan, node};
use crate::scan::{Clustering, Selection};
use crate::to_datafusion;

/// Beyond this many, buckets are taken several at a time.
const MOST_PARTS: u32 = 256;

/// The columns by which each bucket is in order, with whether they ascend.
pub type Orders = HashMap<String, bool>;

/// A subplan that gives the same rows when it is run bucket by bucket.
struct Bucketed<'p> {
    /// Divides the number of buckets of each table.
    buckets: u32,
    keys: HashedBy,
    scans: Vec<BucketedScan<'p>>,
}

struct BucketedScan<'p> {
    table: &'p HiveTable,
    selection: Arc<Selection>,
    clustering: Clustering,
    /// Of each file.
    buckets: Vec<u32>,
}

impl BucketedScan<'_> {
    fn column(&self, position: usize) -> Option<String> {
        Some(self.table.columns.iter().find(|column| column.role == ScanRole::Data(position))?.id.clone())
    }
}

impl Planner<'_> {
    pub(super) fn by_bucket(&self, plan: &LogicalPlan, demand: &Demand) -> Result<Option<Plan>> {
        let has_keys = matches!(plan, LogicalPlan::Join(_) | LogicalPlan::Aggregate(_) | LogicalPlan::Window(_));
        let bucketed = if has_keys && self.context.allotted.is_none() { self.bucketed(plan) } else { None };
        let Some(Bucketed { buckets, scans, .. }) = bucketed else { return Ok(None) };
        let count = buckets.min(MOST_PARTS) as usize;
        let (mut parts, mut orders) = (Vec::from_iter((0..count).map(|_| Files::default())), Orders::new());
        for scan in &scans {
            let selections = scan.selection.divide(count, |file| (scan.buckets[file] % buckets) as usize % count);
            if selections.iter().all(|selection| selection.files.len() <= 1)
                && let Some((position, ascending)) = scan.clustering.dependable_order(&scan.table.table)
            {
                orders.extend(scan.column(position).map(|id| (id, ascending)));
            }
            for (part, selection) in parts.iter_mut().zip(selections) {
                part.0.insert(scan.table.columns[0].id.clone(), Arc::new(selection));
            }
        }

        let sizes: Vec<u64> = parts.iter().map(|part| part.0.values().map(|files| files.bytes()).sum()).collect();
        let (total, threads) = (sizes.iter().sum(), self.context.threads());
        let leaves_threads_idle = sizes.iter().any(|size| size * threads as u64 > total + total / 4);
        if self.context.is_small(total) || leaves_threads_idle {
            return Ok(None);
        }
        let context = self.context.allotting(1);
        let plan_part =
            |part: &Files| Planner { orders: orders.clone(), ..Planner::new(&context, part) }.plan(plan, demand);
        let plans = parts.iter().map(plan_part).collect::<Result<Vec<_>>>()?;
        let schema = plans[0].schema();
        Ok(Some(node(ByBucket::new(count), plans, schema, threads.min(count))))
    }

    fn bucketed<'p>(&self, plan: &'p LogicalPlan) -> Option<Bucketed<'p>> {
        let gathering = |input: &'p LogicalPlan, keys: &[Expr]| self.bucketed(input).filter(|it| it.keys.gathers(keys));
        let among = |input: Bucketed<'p>, outputs: &[Expr]| Bucketed { keys: input.keys.among(outputs), ..input };
        match plan {
            LogicalPlan::TableScan(scan) => self.bucketed_scan(scan),
            LogicalPlan::Filter(filter) => self.bucketed(&filter.input),
            LogicalPlan::Projection(node) => Some(among(self.bucketed(&node.input)?, &node.expr)),
            LogicalPlan::Aggregate(node) => Some(among(gathering(&node.input, &node.group_expr)?, &node.group_expr)),
            LogicalPlan::Window(node) => gathering(&node.input, &first_call(node).ok()?.params.partition_by),
            LogicalPlan::Join(join) => {
                let (mut left, right) = (self.bucketed(&join.left)?, self.bucketed(&join.right)?);
                if !left.scans[0].clustering.hashes_like(&right.scans[0].clustering)
                    || !left.keys.meets(&right.keys, join)
                {
                    return None;
                }
                left.scans.extend(right.scans);
                let keys = left.keys.joined(right.keys, join.join_type);
                Some(Bucketed { buckets: common_divisor(left.buckets, right.buckets), keys, scans: left.scans })
            }
            _ => None,
        }
    }

    fn bucketed_scan<'p>(&self, scan: &'p TableScan) -> Option<Bucketed<'p>> {
        let table = HiveTable::of(scan)?;
        let clustering = Clustering::of(&table.table, &table.table.storage).filter(Clustering::follows_equality)?;
        let selection = self.sources.files(scan).map_err(to_datafusion).ok()?;
        let buckets = selection.files.iter().map(|selected| {
            selected.layout.clustering.as_ref().filter(|own| own.is_like(&clustering))?.bucket_of(&selected.file.entry)
        });
        let buckets = buckets.collect::<Option<_>>()?;
        let scan = BucketedScan { table, selection, clustering, buckets };
        let keys =
            scan.clustering.keys.iter().map(|(position, _)| scan.column(*position)).collect::<Option<Vec<_>>>()?;
        Some(Bucketed { buckets: scan.clustering.buckets, keys: HashedBy::columns(keys), scans: vec![scan] })
    }

    /// Whether `key` ascends or descends in the rows of `plan`, if it does either.
    pub(super) fn order_of(&self, key: &Expr, plan: &LogicalPlan) -> Option<bool> {
        let id = plain_column(key).filter(|_| !self.orders.is_empty())?;
        match plan {
            LogicalPlan::TableScan(_) => self.orders.get(id).copied(),
            LogicalPlan::Filter(filter) => self.order_of(key, &filter.input),
            LogicalPlan::Projection(node) => self.order_of(node.expr.iter().find(|it| id_of(it) == id)?, &node.input),
            _ => None,
        }
    }
}

fn common_divisor(a: u32, b: u32) -> u32 {
    if b == 0 { a } else { common_divisor(b, a % b) }
}
