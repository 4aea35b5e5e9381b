//! A window's output. A group's result is repeated for few rows at a time if it is large, as a `collect_set` can be.

use arrow::array::{ArrayRef, UInt32Array};
use arrow::compute::take;
use datafusion::error::Result;

use crate::batches::size_of_columns;
use crate::operator::{BATCH_ROWS, Output, Task};

/// About how much one column's repeated results may take in a batch.
const REPEATED_BYTES: usize = 4 << 20;

pub enum Column {
    Rows(ArrayRef),
    /// A result for each group, and the group of each row.
    Groups {
        results: ArrayRef,
        numbers: UInt32Array,
    },
}

impl Column {
    /// The rows that a batch has room for. Several groups never have more than a batch of rows between them.
    fn room(&self) -> usize {
        match self {
            Self::Groups { results, .. } if results.data_type().is_nested() => {
                let average = size_of_columns(std::slice::from_ref(results)) / results.len();
                (REPEATED_BYTES / average.max(1)).clamp(1, BATCH_ROWS)
            }
            _ => BATCH_ROWS,
        }
    }

    fn slice(&self, start: usize, length: usize) -> Result<ArrayRef> {
        match self {
            Self::Rows(values) => Ok(values.slice(start, length)),
            Self::Groups { results, numbers } => Ok(take(results, &numbers.slice(start, length), None)?),
        }
    }
}

pub async fn send_columns(columns: &[Column], rows: usize, task: &Task, out: &mut Output) -> Result<()> {
    let step = columns.iter().map(Column::room).min().unwrap_or(BATCH_ROWS);
    for start in (0..rows).step_by(step) {
        let length = step.min(rows - start);
        let slices = columns.iter().map(|column| column.slice(start, length)).collect::<Result<_>>()?;
        out.send(task.batch(slices, length)?).await;
    }
    Ok(())
}
