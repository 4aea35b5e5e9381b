//! From a logical plan to operators, in one walk from the top.
//!
//! Columns go by their names, which are unique. Each step is told what is needed of it, and may give more columns than
//! that, in any order. Partitions start at the scans and are kept for as long as an operator can work with them.

mod aggregate;
mod buckets;
mod grouping_sets;
mod join;
mod keys;
mod order;
mod rows;
mod summary;
mod window;

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use arrow::datatypes::{Schema, SchemaRef};
use datafusion::common::not_impl_err;
use datafusion::error::Result;
use datafusion::logical_expr::{Expr, LogicalPlan, TableScan};
use serde::{Deserialize, Serialize};
use skep_analyzer::plan::build::{column, used};
use skep_analyzer::plan::{self as logical, extension};

pub use self::aggregate::{function_of, minds_order};
pub use self::keys::HashedBy;
pub use self::window::first_call;
use crate::basic::{Gather, Project};
use crate::filter::KeyFilterSlot;
use crate::operator::{Operator, Plan, node, partitions};
use crate::remote::Received;
use crate::scan::{self, ScanRequest, Selection};
use crate::transform::Scripts;
use crate::{RunContext, expr, to_datafusion};

/// What the leaves of a plan read.
pub trait Sources {
    fn files(&self, scan: &TableScan) -> skep_base::Result<Arc<Selection>>;

    /// The rows from another stage, where there is a task to get them.
    fn received(&self, _received: &Received) -> Option<skep_cluster::Source> {
        None
    }
}

/// The files of each scan, by the mention of its table.
#[derive(Default)]
pub struct Files(pub HashMap<String, Arc<Selection>>);

impl Sources for Files {
    fn files(&self, scan: &TableScan) -> skep_base::Result<Arc<Selection>> {
        let unlisted = || skep_base::Error::execution(format_args!("{} was not listed", scan.table_name));
        self.0.get(scan::mention(scan)?).cloned().ok_or_else(unlisted)
    }
}

pub struct Planner<'a> {
    context: &'a RunContext,
    sources: &'a dyn Sources,
    orders: buckets::Orders,
    scripts: Scripts,
    origins: RefCell<Origins>,
    /// By id. A chain of WITH queries that each read the last one twice would otherwise double at every step.
    shared: RefCell<HashMap<usize, Plan>>,
}

/// The operators whose rows the optimizer has guessed, each with the logical node that it runs.
pub type Origins = Vec<(Plan, LogicalPlan)>;

/// What the operators above need of a step.
#[derive(Clone, Default)]
struct Demand {
    columns: HashSet<String>,
    /// Rows that fail one of these don't matter.
    key_filters: Vec<KeyFilterSlot>,
    sequence: Sequence,
}

/// How much of the rows' order somebody will see.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Sequence {
    /// The order within each partition, at most.
    #[default]
    Partitions,
    /// All rows in one stream, where a SORT BY should show.
    Sorted,
    /// All rows in one stream, and they are as many as were read, so nothing is lost by reading in file order.
    Files,
}

impl Demand {
    fn reading<'a>(exprs: impl IntoIterator<Item = &'a Expr>) -> Self {
        Self { columns: used(exprs), ..Self::default() }
    }

    fn and_reading<'a>(&self, exprs: impl IntoIterator<Item = &'a Expr>) -> Self {
        let mut demand = self.clone();
        demand.columns.extend(used(exprs));
        demand
    }

    /// The positions of the columns that are needed.
    fn positions(&self, schema: &Schema) -> Vec<usize> {
        (0..schema.fields().len()).filter(|position| self.columns.contains(schema.field(*position).name())).collect()
    }
}

impl<'a> Planner<'a> {
    pub fn new(context: &'a RunContext, sources: &'a dyn Sources) -> Self {
        Self {
            context,
            sources,
            orders: Default::default(),
            scripts: Scripts::new(context),
            origins: RefCell::default(),
            shared: RefCell::default(),
        }
    }

    pub fn after_scripts(self, count: usize) -> Self {
        self.scripts.skip(count);
        self
    }

    pub fn into_origins(self) -> Origins {
        self.origins.into_inner()
    }

    /// Operators that give exactly the plan's columns.
    pub fn plan_all(&self, plan: &LogicalPlan, sequence: Sequence) -> Result<Plan> {
        self.plan_exactly(plan, plan.schema().inner(), Demand { sequence, ..Demand::default() })
    }

    /// Operators that give just the columns of `schema`, in its order.
    fn plan_exactly(&self, plan: &LogicalPlan, schema: &SchemaRef, demand: Demand) -> Result<Plan> {
        let names = || schema.fields().iter().map(|field| field.name());
        let planned = self.plan(plan, &Demand { columns: names().cloned().collect(), ..demand })?;
        if planned.schema().fields().iter().map(|field| field.name()).eq(names()) {
            return Ok(planned);
        }
        let outputs = expr::compile_all(&names().map(column).collect::<Vec<_>>(), &planned.schema())?;
        Ok(above(Project { outputs, details: String::new() }, planned, Arc::clone(schema)))
    }

    fn plan(&self, plan: &LogicalPlan, demand: &Demand) -> Result<Plan> {
        use LogicalPlan::{Aggregate, Filter, Join, TableScan};
        let planned = self.by_bucket(plan, demand)?.map_or_else(|| self.operators(plan, demand), Ok)?;
        if matches!(plan, TableScan(_) | Filter(_) | Join(_) | Aggregate(_)) {
            self.origins.borrow_mut().push((Arc::clone(&planned), plan.clone()));
        }
        Ok(planned)
    }

    fn operators(&self, plan: &LogicalPlan, demand: &Demand) -> Result<Plan> {
        match plan {
            LogicalPlan::TableScan(scan) => {
                let in_file_order = demand.sequence == Sequence::Files && scan.filters.is_empty();
                self.scan(
                    scan,
                    ScanRequest { key_filters: demand.key_filters.clone(), in_file_order, summarizes: false },
                )
            }
            LogicalPlan::EmptyRelation(empty) => rows::empty(empty),
            LogicalPlan::Values(values) => rows::values(values),
            LogicalPlan::Projection(projection) => self.projection(projection, demand),
            LogicalPlan::Filter(filter) => self.filter(filter, demand),
            LogicalPlan::Union(union) => self.union(union, demand),
            LogicalPlan::Unnest(unnest) => self.unnest(unnest, demand),
            LogicalPlan::Join(join) => self.join(join, demand),
            LogicalPlan::Aggregate(aggregate) => self.aggregate(aggregate, demand),
            LogicalPlan::Window(window) => self.window(window, demand, None),
            LogicalPlan::Sort(sort) => self.sort(sort, demand),
            LogicalPlan::Limit(limit) => self.limit(limit, demand),
            _ if let Some(barrier) = extension::<logical::Barrier>(plan) => self.plan(&barrier.input, demand),
            _ if let Some(distribute) = extension::<logical::Distribute>(plan) => self.distribute(distribute, demand),
            _ if let Some(shared) = extension::<logical::Shared>(plan) => self.shared(shared, demand),
            _ if let Some(transform) = extension::<logical::Transform>(plan) => self.transform(transform, demand),
            _ if let Some(received) = extension::<Received>(plan) => self.received(received, demand),
            _ => not_impl_err!("no operator runs {}", plan.display()),
        }
    }

    fn scan(&self, scan: &TableScan, request: ScanRequest) -> Result<Plan> {
        self.sources.files(scan).and_then(|files| scan::plan(scan, files, request, self.context)).map_err(to_datafusion)
    }
}

/// An operator that works on each partition of its input.
fn above(operator: impl Operator, input: Plan, schema: SchemaRef) -> Plan {
    let partitions = partitions(&input);
    node(operator, vec![input], schema, partitions)
}

/// Like [`above`], for an operator that keeps the columns.
fn through(operator: impl Operator, input: Plan) -> Plan {
    let schema = input.schema();
    above(operator, input, schema)
}

/// All partitions as one, in no particular order.
pub fn gather(input: Plan) -> Plan {
    let schema = input.schema();
    if partitions(&input) == 1 { input } else { node(Gather, vec![input], schema, 1) }
}

/// The name of the column that an expression merely passes on.
pub fn plain_column(expr: &Expr) -> Option<&str> {
    match expr {
        Expr::Column(column) => Some(&column.name),
        Expr::Alias(alias) => plain_column(&alias.expr),
        _ => None,
    }
}

/// The filters on those of `outputs` that are plain columns, as filters on these columns.
fn filters_below(filters: &[KeyFilterSlot], outputs: &[Expr]) -> Vec<KeyFilterSlot> {
    let below = |slot: &KeyFilterSlot| {
        let is_named = |output: &&Expr| match output {
            Expr::Alias(alias) => alias.name == slot.column(),
            other => plain_column(other) == Some(slot.column()),
        };
        Some(slot.renamed(plain_column(outputs.iter().find(is_named)?)?))
    };
    filters.iter().filter_map(below).collect()
}
