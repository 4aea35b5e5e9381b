//! The source of a `TableScan`: one mention of a table in a statement.

use std::collections::HashMap;
use std::sync::Arc;

use arrow::datatypes::{Field, Schema, SchemaRef};
use datafusion_expr::{Expr, TableScan, TableSource};
use serde::{Deserialize, Serialize};
use skep_base::Error;
use skep_catalog::Table;
use skep_types::HiveType;
pub use skep_types::VirtualColumn;

use super::JoinHints;

/// The table property by which a scan of a transactional table gives its deleted rows too.
pub const FETCH_DELETED_ROWS: &str = "acid.fetch.deleted.rows";

/// The table property by which a scan keeps quiet about the cells and files that it fails to read.
pub const CONCEALED: &str = "skep.concealed";

/// The scan's `projection` indexes [`Self::columns`], and its `projected_schema` has their ids as names.
///
/// A scan must apply its `filters` exactly. They may use columns that are not projected, and are in no useful order.
/// `fetch` is a hint that no more rows than that, after the filters, will be read.
#[derive(Clone, Debug)]
pub struct HiveTable {
    pub table: Arc<Table>,
    /// The data columns, then the partition columns, then the virtual ones.
    pub columns: Vec<ScanColumn>,
    pub sample: Option<Sample>,
    pub hints: JoinHints,
    schema: SchemaRef,
    positions: Arc<HashMap<String, usize>>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ScanColumn {
    /// The column's name in the plan.
    pub id: String,
    pub ty: HiveType,
    pub role: ScanRole,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum ScanRole {
    /// An index into the table's data columns.
    Data(usize),
    /// An index into the table's partition columns.
    Partition(usize),
    Virtual(VirtualColumn),
}

/// The part of TABLESAMPLE that chooses files or bytes. A sample by rows or by a hash is a limit or a filter above.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sample {
    /// Bucket `index` (from 1) out of `of`, on the table's own bucket columns: other buckets' files may be skipped.
    Bucket {
        index: u32,
        of: u32,
    },
    Percent(f64),
    Bytes(u64),
}

impl HiveTable {
    pub fn new(table: Arc<Table>, columns: Vec<ScanColumn>, sample: Option<Sample>) -> Self {
        let fields: Vec<_> = columns.iter().map(|column| Field::new(&column.id, column.ty.arrow(), true)).collect();
        let positions = Arc::new(columns.iter().map(|column| column.id.clone()).zip(0..).collect());
        Self { table, columns, sample, hints: JoinHints::default(), schema: Arc::new(Schema::new(fields)), positions }
    }

    pub fn hinted(self, hints: JoinHints) -> Self {
        Self { hints, ..self }
    }

    pub fn of(scan: &TableScan) -> Option<&Self> {
        (scan.source.as_ref() as &dyn std::any::Any).downcast_ref()
    }

    pub fn column(&self, id: &str) -> Option<&ScanColumn> {
        self.positions.get(id).map(|position| &self.columns[*position])
    }

    /// What the user is told of a failure to read, which may quote a row or name a partition that they may not see.
    pub fn disclosed(&self, error: Error) -> Error {
        if !self.table.flag(CONCEALED) {
            return error;
        }
        Error::execution("A table that is hidden in part could not be read").note("an admin's query will show why")
    }

    /// Whether `filter` can be decided for a whole partition at once.
    pub fn is_partition_filter(&self, filter: &Expr) -> bool {
        let is_partition = |id: &str| matches!(self.column(id), Some(ScanColumn { role: ScanRole::Partition(_), .. }));
        !filter.is_volatile() && filter.column_refs().iter().all(|column| is_partition(&column.name))
    }
}

impl TableSource for HiveTable {
    fn schema(&self) -> SchemaRef {
        self.schema.clone()
    }
}
