//! The ORC files of a transactional table. Each row is an event: the insert or the delete of the row with some id.

mod read;
mod write;

use std::collections::BTreeMap;
use std::sync::Arc;

use arrow::array::{ArrayRef, AsArray, Int32Array, Int64Array};
use arrow::datatypes::{Int32Type, Int64Type};
use skep_types::{HiveType, VirtualColumn, layout};

pub(super) use read::{Identities, is_event_schema, row_of};
pub use read::{holds_events, read_deletes};
pub use write::EventWriter;

/// The highest number that a bucket or a statement can have.
pub const MAX_BUCKET: u32 = 4095;

/// The columns before `row`.
const HEADER: [(&str, HiveType); 5] = [
    ("operation", HiveType::Int),
    ("originalTransaction", HiveType::BigInt),
    ("bucket", HiveType::Int),
    ("rowId", HiveType::BigInt),
    ("currentTransaction", HiveType::BigInt),
];

const INSERT: i32 = 0;
const DELETE: i32 = 2;

/// `ROW__ID`, which is unique within a partition.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct RowId {
    pub write: i64,
    /// Hive's bucket property: a version, the bucket's number and the statement's, in 3, 13 and 16 bits.
    pub bucket: i32,
    pub row: i64,
}

impl RowId {
    /// The id of the first row that a statement writes to a bucket.
    pub fn first(write: i64, bucket: u32, statement: u32) -> Self {
        Self { write, bucket: (1 << 29 | (bucket & MAX_BUCKET) << 16 | statement & MAX_BUCKET) as i32, row: 0 }
    }

    /// Version 0 of the property is the bare number.
    fn bucket_number(bucket: i32) -> u32 {
        if bucket >> 29 == 0 { bucket as u32 } else { (bucket as u32 >> 16) & MAX_BUCKET }
    }
}

/// The ids of a batch of rows.
#[derive(Clone)]
pub struct RowIds {
    writes: Int64Array,
    buckets: Int32Array,
    rows: Int64Array,
}

impl RowIds {
    /// From an array of `ROW__ID`.
    pub fn of(ids: &ArrayRef) -> Self {
        Self::of_columns(ids.as_struct().columns())
    }

    fn of_columns(columns: &[ArrayRef]) -> Self {
        Self {
            writes: columns[0].as_primitive::<Int64Type>().clone(),
            buckets: columns[1].as_primitive::<Int32Type>().clone(),
            rows: columns[2].as_primitive::<Int64Type>().clone(),
        }
    }

    pub fn counting_from(first: RowId, count: usize) -> Self {
        Self {
            writes: Int64Array::from_value(first.write, count),
            buckets: Int32Array::from_value(first.bucket, count),
            rows: (0..count as i64).map(|row| first.row.wrapping_add(row)).collect::<Vec<_>>().into(),
        }
    }

    pub fn get(&self, index: usize) -> RowId {
        RowId { write: self.writes.value(index), bucket: self.buckets.value(index), row: self.rows.value(index) }
    }

    fn len(&self) -> usize {
        self.rows.len()
    }

    fn columns(&self) -> [ArrayRef; 3] {
        [Arc::new(self.writes.clone()), Arc::new(self.buckets.clone()), Arc::new(self.rows.clone())]
    }

    fn into_array(self) -> ArrayRef {
        layout::structure(&VirtualColumn::row_id_fields(), self.columns().into(), None, self.len())
    }
}

/// The deleted rows of a partition.
#[derive(Debug, Default)]
pub struct Deletes {
    /// By the write and the bucket property of the rows.
    groups: BTreeMap<(i64, i32), Vec<Delete>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Delete {
    row: i64,
    /// The write that deleted it.
    by: i64,
}

impl Deletes {
    /// [`Self::sort`] must follow, before they are used.
    pub fn add(&mut self, id: RowId, by: i64) {
        self.groups.entry((id.write, id.bucket)).or_default().push(Delete { row: id.row, by });
    }

    pub fn sort(&mut self) {
        for group in self.groups.values_mut() {
            // It is made of sorted runs, which the stable sort merges.
            group.sort();
            group.dedup_by_key(|delete| delete.row);
        }
    }

    /// The numbers of the buckets that have any.
    pub fn buckets(&self) -> std::collections::BTreeSet<u32> {
        self.groups.keys().map(|(_, bucket)| RowId::bucket_number(*bucket)).collect()
    }

    /// Those of `first`'s write and bucket, from its row on.
    fn starting_at(&self, first: RowId) -> &[Delete] {
        let group = self.groups.get(&(first.write, first.bucket)).map_or(&[][..], Vec::as_slice);
        &group[group.partition_point(|delete| delete.row < first.row)..]
    }
}

/// What a reader needs to tell the ids of a file's rows, and which are gone.
#[derive(Clone, Debug, Default)]
pub struct RowIdentity {
    /// The id of the first row, if the file holds plain rows and not events.
    pub first: RowId,
    pub deletes: Arc<Deletes>,
    /// Deleted rows are read too. As in Hive, their id then shows the write that deleted them.
    pub keeps_deleted: bool,
}
