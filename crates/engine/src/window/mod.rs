//! Window functions over rows that are sorted by the window's partition and order.
//!
//! Here a window's partition is called a group, to tell it from the partitions of a plan.

mod columns;
mod heavy;
mod ranking;
mod shortcut;

use std::ops::Range;
use std::sync::Arc;

use arrow::array::{ArrayRef, RecordBatch, UInt32Array};
use arrow::compute::{concat, concat_batches};
use datafusion::error::Result;
use datafusion::logical_expr::EmitTo;
use datafusion::physical_expr::aggregate::AggregateFunctionExpr;
use datafusion::physical_plan::WindowExpr;
use futures::TryStreamExt;

use columns::{Column, send_columns};
pub use ranking::Ranking;
use ranking::{Counter, Ranker, Starts};
pub use shortcut::Shortcut;

use crate::aggregate::groups_accumulator;
use crate::batches::{compact, size_of_columns};
use crate::expr::{Compiled, evaluate_all};
use crate::memory::{Reservation, Spool};
use crate::operator::{Batches, Operator, Output, Task, generate};

/// A [`Shortcut`] pays from this many groups in a batch.
const MANY_GROUPS: usize = 8;

pub struct Window {
    pub groups: Vec<Compiled>,
    pub order: Vec<Compiled>,
    pub calls: Vec<Call>,
    /// The input's columns that go on, before the results of the calls.
    pub output: Vec<usize>,
    pub details: String,
}

pub enum Call {
    Ranking(Ranking),
    /// An aggregate whose frame is the whole group.
    Total(Arc<AggregateFunctionExpr>),
    /// Any other, which sees only `columns` of the input.
    Framed {
        function: Arc<dyn WindowExpr>,
        columns: Vec<usize>,
        shortcut: Option<Shortcut>,
    },
}

impl Operator for Window {
    fn name(&self) -> &'static str {
        "Window"
    }

    fn details(&self) -> String {
        self.details.clone()
    }

    fn run(self: Arc<Self>, task: Task) -> Result<Batches> {
        let mut input = task.input(0)?;
        Ok(generate(|mut out| async move {
            if !self.calls.iter().all(|call| matches!(call, Call::Ranking(_))) {
                return self.send_groups(input, &task, &mut out).await;
            }
            let mut ranker = Ranker::default();
            while let Some(batch) = input.try_next().await? {
                self.send(&batch, &mut ranker, &task, &mut out).await?;
            }
            Ok(())
        }))
    }
}

/// The rows of the group whose end is not yet in sight.
enum Open {
    Held(Vec<RecordBatch>, Reservation),
    Spooled(Spool),
}

impl Open {
    fn new(task: &Task) -> Self {
        Self::Held(Vec::new(), task.memory().reserve())
    }

    fn push(&mut self, batch: RecordBatch, task: &Task) -> Result<()> {
        match self {
            Self::Spooled(spool) => spool.push(0, batch)?,
            Self::Held(batches, reservation) => {
                let batch = compact(&batch)?;
                let fits = reservation.fits(reservation.size() + 3 * size_of_columns(batch.columns()));
                batches.push(batch);
                if !fits {
                    let mut spool = Spool::new(task, 1);
                    batches.drain(..).try_for_each(|batch| spool.push(0, batch))?;
                    *self = Self::Spooled(spool);
                }
            }
        }
        Ok(())
    }
}

impl Window {
    async fn send_groups(&self, mut input: Batches, task: &Task, out: &mut Output) -> Result<()> {
        let (mut starts, mut open) = (Starts::default(), Open::new(task));
        while let Some(batch) = input.try_next().await? {
            let starts = starts.of(&self.groups, &batch)?;
            let (Some(first), Some(last)) = (starts.set_indices().next(), starts.set_indices().last()) else {
                open.push(batch, task)?;
                continue;
            };
            if first > 0 {
                open.push(batch.slice(0, first), task)?;
            }
            self.close(std::mem::replace(&mut open, Open::new(task)), task, out).await?;
            self.send(&batch.slice(first, last - first), &mut Ranker::default(), task, out).await?;
            open.push(batch.slice(last, batch.num_rows() - last), task)?;
        }
        self.close(open, task, out).await
    }

    async fn close(&self, open: Open, task: &Task, out: &mut Output) -> Result<()> {
        match open {
            Open::Spooled(spool) => self.send_heavy(spool.finish()?.remove(0), task, out).await,
            Open::Held(batches, _counted) => {
                let group = concat_batches(&task.inputs()[0].schema(), &batches)?;
                drop(batches);
                self.send(&group, &mut Ranker::default(), task, out).await
            }
        }
    }

    /// Unless all calls are rankings, the batch holds whole groups.
    async fn send(&self, batch: &RecordBatch, ranker: &mut Ranker, task: &Task, out: &mut Output) -> Result<()> {
        if batch.num_rows() == 0 {
            return Ok(());
        }
        let (ranks, mut columns) = (self.ranks(batch, ranker)?, self.passed_columns(batch));
        let groups = match self.calls.iter().all(|call| matches!(call, Call::Ranking(_))) {
            true => Vec::new(),
            false => {
                let starts = Starts::default().of(&self.groups, batch)?;
                let ends = starts.set_indices().skip(1).chain([batch.num_rows()]);
                starts.set_indices().zip(ends).map(|(start, end)| start..end).collect()
            }
        };
        for call in &self.calls {
            columns.push(match call {
                Call::Ranking(ranking) => Column::Rows(ranking.column(&ranks)),
                Call::Total(function) => totals(function, batch, &groups)?,
                Call::Framed { shortcut: Some(shortcut), .. } if groups.len() >= MANY_GROUPS => {
                    Column::Rows(shortcut.evaluate(batch, &groups)?)
                }
                Call::Framed { function, columns, .. } => {
                    Column::Rows(framed(function.as_ref(), &batch.project(columns)?, &groups)?)
                }
            });
        }
        send_columns(&columns, batch.num_rows(), task, out).await
    }

    fn ranks(&self, batch: &RecordBatch, ranker: &mut Ranker) -> Result<Vec<Counter>> {
        let is_wanted = self.calls.iter().any(|call| matches!(call, Call::Ranking(_)));
        if is_wanted { ranker.count(&self.groups, &self.order, batch) } else { Ok(Vec::new()) }
    }

    fn passed_columns(&self, batch: &RecordBatch) -> Vec<Column> {
        self.output.iter().map(|column| Column::Rows(Arc::clone(batch.column(*column)))).collect()
    }
}

fn totals(function: &Arc<AggregateFunctionExpr>, batch: &RecordBatch, groups: &[Range<usize>]) -> Result<Column> {
    let mut numbers = Vec::with_capacity(batch.num_rows());
    groups.iter().enumerate().for_each(|(number, group)| numbers.resize(group.end, number));
    let mut accumulator = groups_accumulator(function)?;
    accumulator.update_batch(&evaluate_all(&function.expressions(), batch)?, &numbers, None, groups.len())?;
    let numbers = UInt32Array::from_iter_values(numbers.into_iter().map(|number| number as u32));
    Ok(Column::Groups { results: accumulator.evaluate(EmitTo::All)?, numbers })
}

fn framed(function: &dyn WindowExpr, batch: &RecordBatch, groups: &[Range<usize>]) -> Result<ArrayRef> {
    let results = groups.iter().map(|group| function.evaluate(&batch.slice(group.start, group.len())));
    let results = results.collect::<Result<Vec<_>>>()?;
    Ok(concat(&results.iter().map(AsRef::as_ref).collect::<Vec<_>>())?)
}
