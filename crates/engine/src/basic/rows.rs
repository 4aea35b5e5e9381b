//! Operators that look at one batch at a time.

use std::sync::Arc;

use arrow::array::{Array, AsArray, ListArray, RecordBatch};
use arrow::compute::filter_record_batch;
use arrow::datatypes::DataType;
use datafusion::error::Result;
use datafusion::physical_expr::expressions::Column;
use futures::{StreamExt, TryStreamExt};

use crate::expr::{Compiled, evaluate_all};
use crate::filter::RowFilter;
use crate::operator::{BATCH_ROWS, Batches, Operator, Task, generate};

/// The elements that the new lists of a batch should have, and the rows to try before any have been seen.
const BATCH_ELEMENTS: usize = 1 << 18;
const FIRST_ROWS: usize = 16;

/// Rows that the statement spells out.
pub struct Values(pub RecordBatch);

impl Operator for Values {
    fn name(&self) -> &'static str {
        "Values"
    }

    fn details(&self) -> String {
        format!("{} row(s)", self.0.num_rows())
    }

    fn run(self: Arc<Self>, _: Task) -> Result<Batches> {
        Ok(generate(|mut out| async move {
            out.send_sliced(self.0.clone()).await;
            Ok(())
        }))
    }
}

pub struct Project {
    pub outputs: Vec<Compiled>,
    pub details: String,
}

impl Operator for Project {
    fn name(&self) -> &'static str {
        "Project"
    }

    fn details(&self) -> String {
        self.details.clone()
    }

    fn run(self: Arc<Self>, task: Task) -> Result<Batches> {
        let mut input = task.input(0)?;
        let is_made_list = |at: &usize| {
            matches!(task.schema.field(*at).data_type(), DataType::List(_)) && !self.outputs[*at].is::<Column>()
        };
        let lists: Vec<_> = (0..self.outputs.len()).filter(is_made_list).collect();
        let project = move |batch: RecordBatch| task.batch(evaluate_all(&self.outputs, &batch)?, batch.num_rows());
        if lists.is_empty() {
            return Ok(input.map(move |batch| project(batch?)).boxed());
        }
        // One row may make a long list, as for a LATERAL VIEW, so the last rows' lists tell how many to take next.
        Ok(generate(|mut out| async move {
            let mut step = FIRST_ROWS;
            while let Some(batch) = input.try_next().await? {
                let mut start = 0;
                while start < batch.num_rows() {
                    let rows = step.min(batch.num_rows() - start);
                    let made = project(batch.slice(start, rows))?;
                    let elements: usize = lists.iter().map(|at| elements(made.column(*at).as_list())).sum();
                    step = (BATCH_ELEMENTS * rows / elements.max(1)).clamp(1, BATCH_ROWS.min(8 * step));
                    start += rows;
                    out.send(made).await;
                }
            }
            Ok(())
        }))
    }
}

fn elements(lists: &ListArray) -> usize {
    (lists.value_offsets()[lists.len()] - lists.value_offsets()[0]) as usize
}

pub struct Filter {
    pub filter: RowFilter,
    /// The input's columns that go on.
    pub output: Vec<usize>,
}

impl Operator for Filter {
    fn name(&self) -> &'static str {
        "Filter"
    }

    fn details(&self) -> String {
        self.filter.to_string()
    }

    fn run(self: Arc<Self>, task: Task) -> Result<Batches> {
        let mut input = task.input(0)?;
        Ok(generate(|mut out| async move {
            while let Some(batch) = input.try_next().await? {
                let kept = self.filter.select(&batch.project(self.filter.columns())?)?;
                out.send(filter_record_batch(&batch.project(&self.output)?, &kept)?).await;
            }
            Ok(())
        }))
    }
}

/// Takes some of the rows of each partition, and stops its input when it has them.
pub struct Limit {
    pub skip: usize,
    pub fetch: Option<usize>,
}

impl Operator for Limit {
    fn name(&self) -> &'static str {
        "Limit"
    }

    fn details(&self) -> String {
        let fetch = self.fetch.map_or("all".to_owned(), |fetch| fetch.to_string());
        if self.skip == 0 { fetch } else { format!("{fetch} after {}", self.skip) }
    }

    fn run(self: Arc<Self>, task: Task) -> Result<Batches> {
        let mut input = task.input(0)?;
        Ok(generate(|mut out| async move {
            let (mut skip, mut fetch) = (self.skip, self.fetch.unwrap_or(usize::MAX));
            while fetch > 0
                && let Some(batch) = input.try_next().await?
            {
                let skipped = skip.min(batch.num_rows());
                let taken = fetch.min(batch.num_rows() - skipped);
                (skip, fetch) = (skip - skipped, fetch - taken);
                out.send(batch.slice(skipped, taken)).await;
            }
            Ok(())
        }))
    }
}
