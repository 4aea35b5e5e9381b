//! Guesses at how many rows a plan gives.
//!
//! Most tables have never been analyzed, so the guesses lean on what any file tells: its rows, and perhaps the range
//! of a number. A join is taken to follow a foreign key into the smaller table.

mod join;
mod selectivity;

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use datafusion_expr::{Expr, LogicalPlan, TableScan};
use skep_analyzer::plan::{HiveTable, Shared, build, extension};
use skep_base::Result;

use crate::{below_projections, inputs};

/// What the files and the metastore tell about a table.
pub trait Estimates {
    fn scan(&self, scan: &TableScan) -> Result<ScanEstimate>;
}

#[derive(Clone, Debug, Default)]
pub struct ScanEstimate {
    /// The rows of the partitions that the scan's filters leave, before its other filters.
    pub rows: f64,
    /// By the columns' names in the plan.
    pub columns: HashMap<String, ColumnEstimate>,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct ColumnEstimate {
    /// Of a number, or of a date in days.
    pub min: Option<f64>,
    pub max: Option<f64>,
    pub distinct: Option<f64>,
}

/// The guess for a plan.
#[derive(Clone, Debug, Default)]
pub struct Estimate {
    pub rows: f64,
    columns: HashMap<String, Origin>,
}

/// A column as it is in its table, before any filter.
#[derive(Clone, Copy, Debug)]
struct Origin {
    values: ColumnEstimate,
    table_rows: f64,
    /// The share of its values that the filters on it alone have left.
    kept: f64,
}

impl Origin {
    fn distinct(self) -> f64 {
        self.values.distinct.unwrap_or(self.table_rows).max(1.0)
    }
}

impl Estimate {
    /// A computed value is taken to vary as much as the most varied column in it.
    fn origin(&self, expr: &Expr) -> Origin {
        let unknown = Origin { values: ColumnEstimate::default(), table_rows: self.rows, kept: 1.0 };
        match expr {
            Expr::Column(column) => self.columns.get(&column.name).copied().unwrap_or(unknown),
            Expr::Cast(cast) => self.origin(&cast.expr),
            Expr::Literal(..) => Origin { values: ColumnEstimate { distinct: Some(1.0), ..unknown.values }, ..unknown },
            _ => {
                let origins = expr.column_refs().into_iter().filter_map(|column| self.columns.get(&column.name));
                let widest = origins
                    .max_by(|a, b| a.distinct().total_cmp(&b.distinct()).then(a.table_rows.total_cmp(&b.table_rows)));
                widest.map_or(unknown, |it| Origin {
                    values: ColumnEstimate { min: None, max: None, ..it.values },
                    ..*it
                })
            }
        }
    }

    pub(crate) fn filtered<'e>(mut self, conditions: impl IntoIterator<Item = &'e Expr>) -> Self {
        let (by_column, share) = selectivity::shares(&Vec::from_iter(conditions), &self);
        for (id, share) in by_column {
            self.columns.entry(id.to_owned()).and_modify(|origin| origin.kept *= share);
        }
        self.rows = (self.rows * share).max(1.0);
        self
    }

    /// How many different values the keys have together.
    pub fn groups(&self, keys: &[Expr]) -> f64 {
        let values = keys.iter().map(|key| self.origin(key)).map(|origin| (origin.distinct() * origin.kept).max(1.0));
        values.product::<f64>().min(self.rows).max(1.0)
    }

    fn projected(&self, outputs: &[Expr]) -> Self {
        let column = |output| (build::id_of(output).to_owned(), self.origin(build::value_of(output)));
        Self { rows: self.rows, columns: outputs.iter().map(column).collect() }
    }

    fn grouped(&self, keys: &[Expr]) -> Self {
        let mut groups = self.projected(keys);
        groups.rows = self.groups(keys);
        for origin in groups.columns.values_mut() {
            origin.table_rows = origin.table_rows.min(origin.distinct().max(groups.rows));
        }
        groups
    }
}

pub struct Estimator<'e> {
    estimates: &'e dyn Estimates,
    /// Scans by their first column, and shared plans by their id: each is worked out once.
    known: RefCell<HashMap<String, Rc<Estimate>>>,
}

impl<'e> Estimator<'e> {
    pub fn new(estimates: &'e dyn Estimates) -> Self {
        Self { estimates, known: RefCell::default() }
    }

    pub fn estimate(&self, plan: &LogicalPlan) -> Result<Estimate> {
        self.above(plan, inputs(plan).into_iter().map(|input| self.estimate(input)).collect::<Result<_>>()?)
    }

    /// The guess for a node, given those for its inputs.
    pub(crate) fn above(&self, plan: &LogicalPlan, mut inputs: Vec<Estimate>) -> Result<Estimate> {
        if let Some(shared) = extension::<Shared>(plan) {
            let input = self.once(shared.id.to_string(), || self.estimate(&shared.input))?;
            let outputs: Vec<_> =
                build::columns(&shared.input).into_iter().zip(build::ids(plan)).map(|(it, id)| it.alias(id)).collect();
            return Ok(input.projected(&outputs));
        }
        let rows = |rows: usize| Estimate { rows: rows as f64, columns: HashMap::new() };
        Ok(match (plan, inputs.as_slice()) {
            (LogicalPlan::TableScan(scan), _) if let Some(table) = HiveTable::of(scan) => {
                (*self.once(table.columns[0].id.clone(), || self.scan(scan, table))?).clone()
            }
            (LogicalPlan::Values(node), _) => rows(node.values.len()),
            (LogicalPlan::Projection(node), [input]) => input.projected(&node.expr),
            (LogicalPlan::Aggregate(node), [input]) => input.grouped(&node.group_expr),
            (LogicalPlan::Filter(node), [input])
                if matches!(below_projections(&node.input), LogicalPlan::Aggregate(_)) =>
            {
                Estimate { rows: (input.rows * HAVING).max(1.0), ..inputs.remove(0) }
            }
            (LogicalPlan::Filter(node), _) => inputs.remove(0).filtered(&build::conjuncts(node.predicate.clone())),
            (LogicalPlan::Join(node), _) => {
                inputs.remove(0).joined(inputs.remove(0), node.join_type, &build::join_conditions(node))
            }
            (LogicalPlan::Limit(node), [input]) => {
                let fetch = build::bounds(node).1.map_or(f64::MAX, |fetch| fetch as f64);
                Estimate { rows: input.rows.min(fetch), ..inputs.remove(0) }
            }
            (LogicalPlan::Unnest(_), [input]) => Estimate { rows: input.rows * ELEMENTS, ..inputs.remove(0) },
            (LogicalPlan::Union(_), _) => {
                let total = inputs.iter().map(|branch| branch.rows).sum();
                Estimate {
                    rows: total,
                    ..inputs.into_iter().max_by(|a, b| a.rows.total_cmp(&b.rows)).unwrap_or_default()
                }
            }
            _ => inputs.pop().unwrap_or_else(|| rows(1)),
        })
    }

    fn once(&self, key: String, work_out: impl FnOnce() -> Result<Estimate>) -> Result<Rc<Estimate>> {
        if let Some(known) = self.known.borrow().get(&key) {
            return Ok(known.clone());
        }
        let estimate = Rc::new(work_out()?);
        self.known.borrow_mut().insert(key, estimate.clone());
        Ok(estimate)
    }

    fn scan(&self, scan: &TableScan, table: &HiveTable) -> Result<Estimate> {
        let ScanEstimate { rows, columns: known } = self.estimates.scan(scan)?;
        let mut columns = HashMap::new();
        for column in &table.columns {
            let mut values = known.get(&column.id).copied().unwrap_or_default();
            let discrete = column.ty.is_integer() || column.ty == skep_types::HiveType::Date;
            let range = values.min.zip(values.max).filter(|_| discrete).map(|(min, max)| max - min + 1.0);
            values.distinct = values.distinct.or(range).map(|distinct| distinct.min(rows));
            columns.insert(column.id.clone(), Origin { values, table_rows: rows, kept: 1.0 });
        }
        Ok(Estimate { rows, columns }.filtered(scan.filters.iter().filter(|filter| !table.is_partition_filter(filter))))
    }
}

/// The share of groups that a condition on their aggregates keeps. It usually looks for the exceptions.
const HAVING: f64 = 0.05;

/// The elements that a list is taken to have.
const ELEMENTS: f64 = 4.0;
