//! What a statement gives back.

use std::sync::Arc;

use arrow::array::{ArrayRef, BinaryViewArray, RecordBatch};
use futures::stream::{self, BoxStream, StreamExt};
use skep_base::{Error, Result};
use skep_types::{Field, HiveType};

/// The result of a statement. A query runs as its batches are pulled, and stops when they are dropped.
pub struct Outcome {
    /// The header. A statement without rows may have one, as an INSERT does in Hive.
    pub columns: Vec<Field>,
    pub batches: BoxStream<'static, Result<RecordBatch>>,
    /// How many rows the statement has inserted, updated or deleted.
    pub modified_rows: Option<u64>,
}

impl Outcome {
    /// No header and no rows.
    pub fn none() -> Self {
        Self::header(Vec::new())
    }

    /// A header and no rows.
    pub fn header(columns: Vec<Field>) -> Self {
        Self { columns, batches: stream::empty().boxed(), modified_rows: None }
    }

    #[must_use]
    pub(crate) fn modified(self, rows: u64) -> Self {
        Self { modified_rows: Some(rows), ..self }
    }

    /// One column of strings.
    pub fn lines(header: &str, lines: impl IntoIterator<Item = String>) -> Self {
        Self::text(&[header], lines.into_iter().map(|line| vec![Some(line)]).collect())
    }

    /// Columns of strings. `None`, like a cell missing from a short row, is NULL.
    pub fn text(header: &[&str], rows: Vec<Vec<Option<String>>>) -> Self {
        let arrays = header.iter().enumerate().map(|(index, name)| {
            let cells = rows.iter().map(|row| row.get(index).and_then(Option::as_deref));
            (name, Arc::new(cells.collect::<BinaryViewArray>()) as ArrayRef)
        });
        let batch = RecordBatch::try_from_iter(arrays).map_err(Error::execution);
        Self {
            columns: header.iter().map(|name| Field { name: name.to_string(), ty: HiveType::String }).collect(),
            batches: stream::iter([batch]).boxed(),
            modified_rows: None,
        }
    }
}
