//! Sorting a scan's filters by how early they can be decided, and ordering those that are left for the rows.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use arrow::array::{BooleanArray, RecordBatch, RecordBatchOptions};
use arrow::datatypes::{Schema, SchemaRef};
use datafusion::common::ScalarValue;
use datafusion::logical_expr::{BinaryExpr, Expr, Operator};
use skep_analyzer::plan::{HiveTable, ScanRole, VirtualColumn};
use skep_base::{Error, Result};

use crate::filter::{KeyFilterSlot, RowFilter};
use crate::from_datafusion;

/// The most rows for which an expression is sure to have one value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Scope {
    Partition,
    File,
    Row,
    /// It may differ even for equal rows, as `rand() < 0.5` does.
    Call,
}

impl Scope {
    pub fn of(expr: &Expr, table: &HiveTable) -> Self {
        if expr.is_volatile() {
            return Self::Call;
        }
        let scopes = expr.column_refs().into_iter().map(|column| Self::of_column(&column.name, table));
        scopes.max().unwrap_or(Self::Partition)
    }

    pub fn of_column(id: &str, table: &HiveTable) -> Self {
        match table.column(id).map(|column| column.role) {
            Some(ScanRole::Partition(_)) => Self::Partition,
            Some(ScanRole::Virtual(VirtualColumn::FileName)) => Self::File,
            _ => Self::Row,
        }
    }
}

/// A condition that follows from `filter` and has only `usable` parts: `p = 1 OR p = 2` from
/// `p = 1 AND x OR p = 2 AND y`.
pub fn implied(filter: &Expr, usable: &dyn Fn(&Expr) -> bool) -> Option<Expr> {
    match filter {
        _ if usable(filter) => Some(filter.clone()),
        Expr::BinaryExpr(BinaryExpr { left, op: Operator::And, right }) => {
            [left, right].into_iter().filter_map(|side| implied(side, usable)).reduce(Expr::and)
        }
        Expr::BinaryExpr(BinaryExpr { left, op: Operator::Or, right }) => {
            Some(implied(left, usable)?.or(implied(right, usable)?))
        }
        _ => None,
    }
}

/// Which rows of `batch` pass all the filters.
pub fn passing(filters: &[Expr], batch: &RecordBatch) -> Result<BooleanArray> {
    select(&RowFilter::new(filters, &[], &batch.schema()).map_err(from_datafusion)?, batch)
}

/// Applies a filter to a batch of the schema that it was made for.
pub fn select(filter: &RowFilter, batch: &RecordBatch) -> Result<BooleanArray> {
    filter.select(&batch.project(filter.columns()).map_err(Error::execution)?).map_err(from_datafusion)
}

/// The filters that read the same columns. A format decodes those columns only for the rows that earlier stages left.
pub struct Stage {
    filter: RowFilter,
    /// Their positions among the scan's columns, ascending.
    columns: Vec<usize>,
    schema: SchemaRef,
    /// What decoding its columns costs, in arbitrary units.
    cost: u64,
    seen: AtomicU64,
    passed: AtomicU64,
}

impl Stage {
    /// The `filters` and `keys` read just these `columns` of the scan's `schema`.
    pub fn new(filters: &[Expr], keys: &[KeyFilterSlot], columns: Vec<usize>, schema: &Schema) -> Result<Self> {
        let schema = Arc::new(schema.project(&columns).map_err(Error::execution)?);
        let filter = RowFilter::new(filters, keys, &schema).map_err(from_datafusion)?;
        let cost = schema.fields().iter().map(|field| if field.data_type().is_primitive() { 1 } else { 3 }).sum();
        Ok(Self { filter, columns, schema, cost, seen: AtomicU64::new(0), passed: AtomicU64::new(0) })
    }

    /// The cost of each row that it drops, by what it has seen so far. Stages run in this order.
    pub fn rank(&self) -> u64 {
        let (seen, passed) = (self.seen.load(Relaxed), self.passed.load(Relaxed));
        self.cost * 1000 * (seen + 2) / (seen.saturating_sub(passed) + 1)
    }

    /// The stage for one file. Its columns below `in_file` come from the file, and the rest are `constants`.
    pub fn bind(self: &Arc<Self>, in_file: usize, constants: &[ScalarValue]) -> skep_formats::RowFilter {
        let (read, constant) = self.columns.split_at(self.columns.partition_point(|column| *column < in_file));
        let constants: Vec<_> = constant.iter().map(|column| constants[column - in_file].clone()).collect();
        let stage = Arc::clone(self);
        skep_formats::RowFilter { columns: read.to_vec(), test: Arc::new(move |batch| stage.test(batch, &constants)) }
    }

    fn test(&self, read: &RecordBatch, constants: &[ScalarValue]) -> Result<BooleanArray> {
        let rows = read.num_rows();
        let mut columns = read.columns().to_vec();
        for value in constants {
            columns.push(value.to_array_of_size(rows).map_err(from_datafusion)?);
        }
        let options = RecordBatchOptions::new().with_row_count(Some(rows));
        let batch =
            RecordBatch::try_new_with_options(self.schema.clone(), columns, &options).map_err(Error::execution)?;
        let kept = self.filter.select(&batch).map_err(from_datafusion)?;
        self.seen.fetch_add(rows as u64, Relaxed);
        self.passed.fetch_add(kept.true_count() as u64, Relaxed);
        Ok(kept)
    }
}
