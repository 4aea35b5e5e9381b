//! Joining batches of the probe side to a table.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use arrow::array::{ArrayRef, BooleanArray, RecordBatch, UInt32Array, new_null_array};
use arrow::buffer::BooleanBuffer;
use arrow::compute::take;
use arrow::datatypes::{DataType, SchemaRef};
use datafusion::error::Result;
use tokio::task::coop::consume_budget;

use super::index::{NO_ROW, Rows};
use super::kind::Singles;
use super::pairs::{Cursor, Pairs, unique_pairs};
use super::table::Table;
use super::{Join, Source};
use crate::batches::batch_of;
use crate::expr::{evaluate, evaluate_all};
use crate::filter::true_rows;
use crate::operator::{BATCH_ROWS, Output, Task};

/// So many rows with one key cost less to test than to choose among.
const FEW_CANDIDATES: usize = 16;

pub struct Prober<'a> {
    pub join: &'a Join,
    pub table: &'a Table,
    pub task: &'a Task,
}

/// The rows that one side gives to a batch of joined rows.
#[derive(Clone, Copy)]
enum Side<'a> {
    Nulls,
    All(&'a RecordBatch),
    Some(&'a RecordBatch, &'a UInt32Array),
}

impl Prober<'_> {
    /// Sends all that comes of a batch, where the table holds the whole build side.
    pub async fn join_batch(&self, batch: &RecordBatch, out: &mut Output) -> Result<()> {
        let kind = self.join.kind;
        if let (Rows::Unique(rows), true, Singles::Unmatched) = (self.table.index.rows(), kind.pairs, kind.probe) {
            out.send(self.look_up(batch, rows)?).await;
            return Ok(());
        }
        let mut matched = self.no_matches(batch);
        self.send_pairs(batch, &mut matched, out).await?;
        self.send_probe_rows(batch, &matched, out).await
    }

    /// A cleared flag for each row, if the join needs to know which probe rows matched.
    pub fn no_matches(&self, batch: &RecordBatch) -> Vec<bool> {
        vec![false; if self.join.kind.probe == Singles::None { 0 } else { batch.num_rows() }]
    }

    /// Finds the matches of a batch, flags them on both sides, and sends them if the join gives pairs.
    pub async fn send_pairs(&self, batch: &RecordBatch, matched: &mut [bool], out: &mut Output) -> Result<()> {
        let (numbers, rows) = (self.numbers(batch)?, self.table.index.rows());
        if !self.join.kind.pairs {
            match (&self.join.residual, self.join.kind.build) {
                (None, _) => self.flag_by_keys(&numbers, matched),
                (Some(_), Singles::None) => self.search_for_probe_rows(batch, &numbers, matched).await?,
                (Some(_), _) => self.search_for_build_rows(batch, &numbers).await?,
            }
            return Ok(());
        }
        let mut cursor = Cursor::default();
        while cursor.row < numbers.len() {
            let pairs = self.satisfying(cursor.next_pairs(&numbers, rows, |_, all| 0..all.len()), batch)?;
            self.flag_build_rows(pairs.build.values());
            if !matched.is_empty() {
                pairs.probe.values().iter().for_each(|row| matched[*row as usize] = true);
            }
            out.send(self.joined(&self.task.schema, &self.join.output, &pairs, batch)?).await;
            consume_budget().await;
        }
        Ok(())
    }

    /// One match is enough for a probe row, so it tries a few of its candidates, and more only while it has none.
    async fn search_for_probe_rows(&self, batch: &RecordBatch, numbers: &[u32], matched: &mut [bool]) -> Result<()> {
        let (rows, mut tried) = (self.table.index.rows(), 0..FEW_CANDIDATES);
        while numbers.iter().zip(&*matched).any(|(number, matched)| !matched && rows.of(*number).len() > tried.start) {
            let mut cursor = Cursor::default();
            while cursor.row < numbers.len() {
                let pairs = cursor.next_pairs(numbers, rows, |row, _| if matched[row] { 0..0 } else { tried.clone() });
                self.satisfying(pairs, batch)?.probe.values().iter().for_each(|row| matched[*row as usize] = true);
                consume_budget().await;
            }
            tried = tried.end..tried.end.saturating_mul(2);
        }
        Ok(())
    }

    /// One match is enough for a build row, so the leading rows of a heavy key that have one are passed over.
    async fn search_for_build_rows(&self, batch: &RecordBatch, numbers: &[u32]) -> Result<()> {
        let (mut cursor, mut settled) = (Cursor::default(), HashMap::<u32, usize>::new());
        let has_match = |row: &&u32| self.table.matched[**row as usize].load(Relaxed);
        while cursor.row < numbers.len() {
            let pairs = cursor.next_pairs(numbers, self.table.index.rows(), |row, all| {
                if all.len() <= FEW_CANDIDATES {
                    return 0..all.len();
                }
                let settled = settled.entry(numbers[row]).or_default();
                *settled += all[*settled..].iter().take_while(has_match).count();
                *settled..all.len()
            });
            self.flag_build_rows(self.satisfying(pairs, batch)?.build.values());
            consume_budget().await;
        }
        Ok(())
    }

    /// Sends the probe rows that go out by themselves, once all their matches are known.
    pub async fn send_probe_rows(&self, batch: &RecordBatch, matched: &[bool], out: &mut Output) -> Result<()> {
        if self.join.kind.probe != Singles::None {
            let matched = BooleanBuffer::collect_bool(matched.len(), |row| matched[row]);
            out.send(self.singles(self.join.kind.probe, batch, matched, |side| (Side::Nulls, side))?).await;
        }
        Ok(())
    }

    /// Sends the build rows that go out by themselves, once the whole probe side is through.
    pub async fn send_build_rows(&self, out: &mut Output) -> Result<()> {
        for (flags, start) in self.table.matched.chunks(BATCH_ROWS).zip((0..).step_by(BATCH_ROWS)) {
            let matched = BooleanBuffer::collect_bool(flags.len(), |row| flags[row].load(Relaxed));
            let rows = self.table.rows.slice(start, flags.len());
            out.send(self.singles(self.join.kind.build, &rows, matched, |side| (side, Side::Nulls))?).await;
        }
        Ok(())
    }

    fn numbers(&self, batch: &RecordBatch) -> Result<Vec<u32>> {
        self.table.index.numbers(&evaluate_all(&self.join.probe_keys, batch)?, batch.num_rows())
    }

    /// An outer join to unique keys gives each probe row once, so its columns pass as they are.
    fn look_up(&self, batch: &RecordBatch, rows: &[u32]) -> Result<RecordBatch> {
        let pairs = self.satisfying(unique_pairs(&self.numbers(batch)?, rows), batch)?;
        self.flag_build_rows(pairs.build.values());
        let mut found = vec![NO_ROW; batch.num_rows()];
        for (probe, build) in pairs.probe.values().iter().zip(pairs.build.values()) {
            found[*probe as usize] = *build;
        }
        let valid = BooleanBuffer::collect_bool(found.len(), |row| found[row] != NO_ROW);
        let found = found.into_iter().map(|row| if row == NO_ROW { 0 } else { row }).collect();
        let found = UInt32Array::new(found, (pairs.build.len() < valid.len()).then(|| valid.into()));
        let build = if pairs.build.is_empty() { Side::Nulls } else { Side::Some(&self.table.rows, &found) };
        assemble(&self.task.schema, &self.join.output, (build, Side::All(batch)), None, batch.num_rows())
    }

    /// Where equal keys are all it takes, nobody needs the pairs, which may be very many.
    fn flag_by_keys(&self, numbers: &[u32], matched: &mut [bool]) {
        let rows = self.table.index.rows();
        for (flag, number) in matched.iter_mut().zip(numbers) {
            *flag |= !rows.of(*number).is_empty();
        }
        if self.join.kind.build != Singles::None {
            let is_new =
                |rows: &&[u32]| rows.first().is_some_and(|row| !self.table.matched[*row as usize].load(Relaxed));
            numbers.iter().map(|number| rows.of(*number)).filter(is_new).for_each(|rows| self.flag_build_rows(rows));
        }
    }

    fn flag_build_rows(&self, rows: &[u32]) {
        if self.join.kind.build != Singles::None {
            // A load first, so that threads don't take the cache line from each other.
            let flags = rows.iter().map(|row| &self.table.matched[*row as usize]);
            flags.filter(|flag| !flag.load(Relaxed)).for_each(|flag| flag.store(true, Relaxed));
        }
    }

    fn satisfying(&self, pairs: Pairs, batch: &RecordBatch) -> Result<Pairs> {
        let Some(residual) = self.join.residual.as_ref().filter(|_| !pairs.build.is_empty()) else { return Ok(pairs) };
        let candidates = self.joined(&residual.schema, &residual.columns, &pairs, batch)?;
        let passed: Vec<_> = true_rows(&evaluate(&residual.predicate, &candidates)?).set_indices_u32().collect();
        let keep = |rows: &UInt32Array| UInt32Array::from_iter_values(passed.iter().map(|at| rows.value(*at as usize)));
        Ok(Pairs { build: keep(&pairs.build), probe: keep(&pairs.probe) })
    }

    fn joined(
        &self,
        schema: &SchemaRef,
        columns: &[Source],
        pairs: &Pairs,
        batch: &RecordBatch,
    ) -> Result<RecordBatch> {
        let each_once = matches!(self.table.index.rows(), Rows::Unique(_)) && pairs.probe.len() == batch.num_rows();
        let probe = if each_once { Side::All(batch) } else { Side::Some(batch, &pairs.probe) };
        assemble(schema, columns, (Side::Some(&self.table.rows, &pairs.build), probe), None, pairs.probe.len())
    }

    /// `place` says which side `rows` are from.
    fn singles(
        &self,
        singles: Singles,
        rows: &RecordBatch,
        matched: BooleanBuffer,
        place: for<'s> fn(Side<'s>) -> (Side<'s>, Side<'s>),
    ) -> Result<RecordBatch> {
        let (schema, columns) = (&self.task.schema, &self.join.output);
        if singles == Singles::Marked {
            return assemble(schema, columns, place(Side::All(rows)), Some(matched), rows.num_rows());
        }
        let wanted = if singles == Singles::Matched { matched } else { !&matched };
        let wanted = UInt32Array::from_iter_values(wanted.set_indices_u32());
        let side = if wanted.len() == rows.num_rows() { Side::All(rows) } else { Side::Some(rows, &wanted) };
        assemble(schema, columns, place(side), None, wanted.len())
    }
}

fn assemble(
    schema: &SchemaRef,
    sources: &[Source],
    (build, probe): (Side, Side),
    marks: Option<BooleanBuffer>,
    rows: usize,
) -> Result<RecordBatch> {
    let column_of = |side, column, data_type: &DataType| -> Result<ArrayRef> {
        Ok(match side {
            Side::Nulls => new_null_array(data_type, rows),
            Side::All(batch) => Arc::clone(batch.column(column)),
            Side::Some(batch, rows) => take(batch.column(column), rows, None)?,
        })
    };
    let columns = sources.iter().zip(schema.fields()).map(|(source, field)| match (*source, &marks) {
        (Source::Build(column), _) => column_of(build, column, field.data_type()),
        (Source::Probe(column), _) => column_of(probe, column, field.data_type()),
        (Source::Mark, Some(marks)) => Ok(Arc::new(BooleanArray::new(marks.clone(), None)) as ArrayRef),
        (Source::Mark, None) => column_of(Side::Nulls, 0, field.data_type()),
    });
    batch_of(schema, columns.collect::<Result<_>>()?, rows)
}
