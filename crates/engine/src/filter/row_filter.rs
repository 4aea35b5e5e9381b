//! The conjuncts of a predicate and the key filters of joins, applied together.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use arrow::array::{Array, AsArray, BooleanArray, BooleanBufferBuilder, RecordBatch};
use arrow::buffer::BooleanBuffer;
use arrow::compute::filter_record_batch;
use arrow::datatypes::Schema;
use datafusion::error::Result;
use datafusion::logical_expr::Expr;
use datafusion::logical_expr::utils::split_conjunction;
use datafusion::physical_expr::PhysicalExpr;
use skep_analyzer::plan::ByName;

use super::KeyFilterSlot;
use crate::expr;

/// A key filter is judged after this many rows, and dropped if nearly all of them passed.
const TRIAL_ROWS: u64 = 50_000;

/// Decides which rows go on. Later tests see only what earlier ones left, and the order adapts to what they cost.
#[derive(Default)]
pub struct RowFilter {
    columns: Vec<usize>,
    tests: Vec<Test>,
    /// Whether a test such as `rand() < 0.1` makes the order matter.
    keep_order: bool,
}

struct Test {
    check: Check,
    /// What it reads, as positions in [`RowFilter::columns`].
    columns: Vec<usize>,
    label: String,
    seen: AtomicU64,
    passed: AtomicU64,
    nanos: AtomicU64,
}

enum Check {
    Predicate(Arc<dyn PhysicalExpr>),
    Keys(KeyFilterSlot),
}

impl RowFilter {
    /// Keeps the rows of `schema` for which all `predicates` are true and that pass all `keys`.
    pub fn new(predicates: &[Expr], keys: &[KeyFilterSlot], schema: &Schema) -> Result<Self> {
        let input = ByName::new(schema);
        let key_columns = keys.iter().map(|slot| input.position(slot.column())).collect::<Result<Vec<_>>>()?;
        let mut columns = expr::columns_of(predicates, &input)?;
        columns.extend(&key_columns);
        columns.sort_unstable();
        columns.dedup();
        let test = |check, read: &[usize], label| Test {
            check,
            columns: read.iter().map(|column| columns.partition_point(|other| other < column)).collect(),
            label,
            seen: AtomicU64::new(0),
            passed: AtomicU64::new(0),
            nanos: AtomicU64::new(0),
        };
        let mut tests = Vec::new();
        for conjunct in predicates.iter().flat_map(split_conjunction) {
            let read = expr::columns_of([conjunct], &input)?;
            let compiled = expr::compile(conjunct, &ByName::new(&schema.project(&read)?))?;
            tests.push(test(Check::Predicate(compiled), &read, expr::label(conjunct)));
        }
        for (column, slot) in key_columns.iter().zip(keys) {
            let label = format!("{} in join keys", slot.column());
            tests.push(test(Check::Keys(slot.clone()), &[*column], label));
        }
        Ok(Self { columns, tests, keep_order: predicates.iter().any(Expr::is_volatile) })
    }

    /// Whether it keeps every row.
    pub fn is_empty(&self) -> bool {
        self.tests.is_empty()
    }

    /// The columns that [`Self::select`] needs, in ascending order.
    pub fn columns(&self) -> &[usize] {
        &self.columns
    }

    /// The rows to keep, without NULLs. `batch` has exactly the columns of [`Self::columns`].
    pub fn select(&self, batch: &RecordBatch) -> Result<BooleanArray> {
        let mut tests: Vec<_> = self.tests.iter().filter(|test| test.is_useful()).collect();
        if !self.keep_order {
            tests.sort_by_cached_key(|test| test.cost_of_dropping());
        }
        let mut kept = BooleanBuffer::new_set(batch.num_rows());
        for test in tests {
            let (count, input) = (kept.count_set_bits(), batch.project(&test.columns)?);
            if count == 0 {
                break;
            }
            let narrow = count < kept.len() && (self.keep_order || test.gains_from(count, kept.len()));
            kept = if narrow {
                let survivors = filter_record_batch(&input, &BooleanArray::new(kept.clone(), None))?;
                spread(&test.run(&survivors)?, &kept)
            } else {
                &kept & &test.run(&input)?
            };
        }
        Ok(BooleanArray::new(kept, None))
    }
}

impl Test {
    fn run(&self, batch: &RecordBatch) -> Result<BooleanBuffer> {
        let start = Instant::now();
        let passed = match &self.check {
            Check::Predicate(predicate) => true_rows(&expr::evaluate(predicate, batch)?),
            Check::Keys(slot) => match slot.get() {
                Some(filter) => filter.test(batch.column(0))?,
                None => BooleanBuffer::new_set(batch.num_rows()),
            },
        };
        self.seen.fetch_add(passed.len() as u64, Relaxed);
        self.passed.fetch_add(passed.count_set_bits() as u64, Relaxed);
        self.nanos.fetch_add(start.elapsed().as_nanos() as u64, Relaxed);
        Ok(passed)
    }

    fn is_useful(&self) -> bool {
        let Check::Keys(slot) = &self.check else { return true };
        let (seen, passed) = (self.seen.load(Relaxed), self.passed.load(Relaxed));
        slot.get().is_some() && (seen < TRIAL_ROWS || passed < seen / 10 * 9)
    }

    /// Picoseconds spent for each row dropped. Until a test has seen many rows, it stays where it was written.
    fn cost_of_dropping(&self) -> u64 {
        match self.seen.load(Relaxed) {
            ..TRIAL_ROWS => 0,
            seen => self.nanos.load(Relaxed) * 1000 / seen.saturating_sub(self.passed.load(Relaxed)).max(1),
        }
    }

    /// Whether copying out the `count` rows that are left is cheaper than testing all `rows`.
    fn gains_from(&self, count: usize, rows: usize) -> bool {
        const NANOS_TO_COPY: u64 = 4;
        let (seen, nanos) = (self.seen.load(Relaxed), self.nanos.load(Relaxed));
        seen < TRIAL_ROWS || (rows - count) as u64 * nanos / seen > count as u64 * NANOS_TO_COPY
    }
}

/// The rows where a predicate's result is true, and not false or NULL.
pub fn true_rows(result: &dyn Array) -> BooleanBuffer {
    match (result.as_boolean_opt(), result.nulls()) {
        (Some(booleans), Some(nulls)) => booleans.values() & nulls.inner(),
        (Some(booleans), None) => booleans.values().clone(),
        (None, _) => BooleanBuffer::new_unset(result.len()),
    }
}

/// Puts the bits of `dense` at the positions that are set in `sparse`.
fn spread(dense: &BooleanBuffer, sparse: &BooleanBuffer) -> BooleanBuffer {
    let mut result = BooleanBufferBuilder::new(sparse.len());
    result.append_n(sparse.len(), false);
    let bytes = result.as_slice_mut();
    for (row, passed) in sparse.set_indices().zip(dense) {
        bytes[row / 8] |= u8::from(passed) << (row % 8);
    }
    result.finish()
}

impl fmt::Display for RowFilter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.tests.iter().map(|test| test.label.as_str()).collect::<Vec<_>>().join(" and "))
    }
}
