//! A group that doesn't fit in memory. It is read back once for each call, and once more for its own columns.

use std::sync::Arc;

use arrow::array::{Array, ArrayRef, RecordBatch, UInt32Array};
use arrow::compute::{concat, concat_batches};
use arrow::datatypes::SchemaRef;
use datafusion::common::internal_datafusion_err;
use datafusion::error::Result;
use datafusion::logical_expr::EmitTo;
use datafusion::physical_expr::aggregate::AggregateFunctionExpr;
use datafusion::physical_plan::windows::BoundedWindowAggExec;
use datafusion::physical_plan::{ExecutionPlan, InputOrderMode, WindowExpr};
use futures::stream::BoxStream;
use futures::{StreamExt, TryStreamExt, stream};

use super::columns::{Column, send_columns};
use super::ranking::{Ranker, Ranking};
use super::{Call, Window};
use crate::aggregate::groups_accumulator;
use crate::expr::evaluate_all;
use crate::memory::Run;
use crate::operator::{Batches, Operator, Output, Task, node};

enum Results {
    Ranking(Ranking),
    /// The one result of all rows.
    Total(ArrayRef),
    Framed(Pieces),
}

/// A result for each row, in pieces of any size.
struct Pieces {
    pieces: BoxStream<'static, Result<ArrayRef>>,
    rest: Option<ArrayRef>,
}

impl Window {
    pub(super) async fn send_heavy(&self, run: Run, task: &Task, out: &mut Output) -> Result<()> {
        let (run, schema) = (Arc::new(run), task.inputs()[0].schema());
        let mut results = Vec::new();
        for call in &self.calls {
            results.push(match call {
                Call::Ranking(ranking) => Results::Ranking(*ranking),
                Call::Total(function) => Results::Total(total(function, &run)?),
                Call::Framed { function, columns, .. } => {
                    let source = Source { run: Arc::clone(&run), columns: columns.clone() };
                    let pieces = framed(function, source, Arc::new(schema.project(columns)?)).await?;
                    Results::Framed(Pieces { pieces, rest: None })
                }
            });
        }
        let mut ranker = Ranker::default();
        for chunk in run.iter() {
            let batch = chunk.read()?;
            let (ranks, mut columns) = (self.ranks(&batch, &mut ranker)?, self.passed_columns(&batch));
            let rows = batch.num_rows();
            for results in &mut results {
                columns.push(match results {
                    Results::Ranking(ranking) => Column::Rows(ranking.column(&ranks)),
                    Results::Total(total) => {
                        Column::Groups { results: Arc::clone(total), numbers: UInt32Array::from_value(0, rows) }
                    }
                    Results::Framed(pieces) => Column::Rows(pieces.next(rows).await?),
                });
            }
            send_columns(&columns, rows, task, out).await?;
        }
        Ok(())
    }
}

fn total(function: &Arc<AggregateFunctionExpr>, run: &Run) -> Result<ArrayRef> {
    let mut accumulator = groups_accumulator(function)?;
    for chunk in run {
        let batch = chunk.read()?;
        accumulator.update_batch(
            &evaluate_all(&function.expressions(), &batch)?,
            &vec![0; batch.num_rows()],
            None,
            1,
        )?;
    }
    accumulator.evaluate(EmitTo::All)
}

/// Most functions need only the rows of the current frame. The others get their own columns of the whole group.
async fn framed(
    function: &Arc<dyn WindowExpr>,
    source: Source,
    schema: SchemaRef,
) -> Result<BoxStream<'static, Result<ArrayRef>>> {
    if !function.uses_bounded_memory() {
        let batches: Vec<_> = source.batches().try_collect().await?;
        return Ok(stream::iter([function.evaluate(&concat_batches(&schema, &batches)?)]).boxed());
    }
    let (result, source) = (schema.fields().len(), node(source, Vec::new(), schema, 1));
    let window = BoundedWindowAggExec::try_new(vec![Arc::clone(function)], source, InputOrderMode::Sorted, false)?;
    Ok(window.execute(0, Arc::default())?.map_ok(move |batch| Arc::clone(batch.column(result))).boxed())
}

impl Pieces {
    async fn next(&mut self, mut rows: usize) -> Result<ArrayRef> {
        let mut taken = Vec::new();
        while rows > 0 {
            let piece = match self.rest.take() {
                Some(rest) => rest,
                None => self.pieces.try_next().await?.ok_or_else(|| internal_datafusion_err!("a window lost rows"))?,
            };
            let length = rows.min(piece.len());
            self.rest = (length < piece.len()).then(|| piece.slice(length, piece.len() - length));
            taken.push(piece.slice(0, length));
            rows -= length;
        }
        Ok(concat(&taken.iter().map(AsRef::as_ref).collect::<Vec<&dyn Array>>())?)
    }
}

/// Some columns of the group.
struct Source {
    run: Arc<Run>,
    columns: Vec<usize>,
}

impl Source {
    fn batches(&self) -> Batches {
        let (run, columns) = (Arc::clone(&self.run), self.columns.clone());
        let read = move |chunk: usize| -> Result<RecordBatch> { Ok(run[chunk].read()?.project(&columns)?) };
        stream::iter(0..self.run.len()).map(read).boxed()
    }
}

impl Operator for Source {
    fn name(&self) -> &'static str {
        "Group"
    }

    fn run(self: Arc<Self>, _: Task) -> Result<Batches> {
        Ok(self.batches())
    }
}
