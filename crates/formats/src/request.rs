//! What a reader is asked for.

use std::ops::Range;
use std::sync::Arc;

use arrow::array::{BooleanArray, RecordBatch};
use skep_base::Result;
use skep_types::{Field, HiveType, VirtualColumn};

use crate::orc::events::RowIdentity;
use crate::{Misfits, Predicate};

/// The usual number of rows in a batch.
pub const BATCH_ROWS: usize = 8192;

pub type Batches = Box<dyn Iterator<Item = Result<RecordBatch>> + Send>;

/// One split of one file.
///
/// Predicates, filters and `output` number the columns alike: first `columns`, then `virtual_columns`.
#[derive(Clone)]
pub struct ReadRequest {
    /// Ranges that tile a file give each of its rows once. Of a file that can't be split, the range at 0 gets all.
    pub range: Range<u64>,
    /// The columns that the file's partition (or table) declares.
    pub stored: Arc<[Field]>,
    pub columns: Vec<Wanted>,
    pub virtual_columns: Vec<VirtualColumn>,
    /// Lets the reader skip parts of the file. Rows that fail it may still come back.
    pub predicate: Option<Predicate>,
    /// Applied exactly and in order, in every format. Each sees only the rows that passed the earlier ones.
    pub filters: Vec<RowFilter>,
    /// The columns of the batches. `None` is all; leave out those that only the filters need.
    pub output: Option<Vec<usize>>,
    /// Vouches that the file is sorted, so that the predicate's range can be found by bisection.
    pub sorted: Option<SortOrder>,
    /// For a transactional table whose rows may be deleted, or whose ids are wanted.
    pub identity: Option<RowIdentity>,
    pub batch_rows: usize,
    pub misfits: Arc<Misfits>,
}

impl ReadRequest {
    /// Every row and column of a file.
    pub fn all(stored: impl Into<Arc<[Field]>>) -> Self {
        let stored = stored.into();
        let wanted =
            |(position, field): (usize, &Field)| Wanted { position, name: field.name.clone(), ty: field.ty.clone() };
        Self {
            range: 0..u64::MAX,
            columns: stored.iter().enumerate().map(wanted).collect(),
            stored,
            virtual_columns: Vec::new(),
            predicate: None,
            filters: Vec::new(),
            output: None,
            sorted: None,
            identity: None,
            batch_rows: BATCH_ROWS,
            misfits: Arc::default(),
        }
    }
}

/// A column of the table. It comes back as `ty` whatever the file holds, and as NULL if the file lacks it.
#[derive(Clone, Debug, PartialEq)]
pub struct Wanted {
    /// Its place among the table's data columns.
    pub position: usize,
    pub name: String,
    pub ty: HiveType,
}

/// A deterministic test of rows. It may also be shown values that no row holds, such as those of a dictionary.
#[derive(Clone)]
pub struct RowFilter {
    /// The columns of the batch that `test` gets, in this order.
    pub columns: Vec<usize>,
    /// Rows for which it gives false or NULL are dropped.
    pub test: Arc<RowTest>,
}

type RowTest = dyn Fn(&RecordBatch) -> Result<BooleanArray> + Send + Sync;

/// The first sort key of a file. NULLs may be at either end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SortOrder {
    pub column: usize,
    pub ascending: bool,
}
