//! Operators that work on one part of a table at a time, where its buckets or its order keep equal keys together.

use std::collections::VecDeque;
use std::sync::Arc;

use arrow::array::{ArrayRef, RecordBatch, make_comparator};
use arrow::compute::SortOptions;
use datafusion::error::Result;
use futures::TryStreamExt;
use tokio::sync::Mutex;

use crate::operator::{BATCH_ROWS, Batches, Operator, Queue, Task, generate, node};

/// The rows of a range: enough to be worth a hash table, which then stays in the processor's cache.
const RANGE_ROWS: usize = 2 * BATCH_ROWS;

/// Has an input for each bucket. A thread runs whichever is next.
pub struct ByBucket {
    buckets: usize,
    waiting: Queue<usize>,
}

impl ByBucket {
    pub const NAME: &str = "ByBucket";

    pub fn new(buckets: usize) -> Self {
        Self { buckets, waiting: (0..buckets).collect() }
    }
}

impl Operator for ByBucket {
    fn name(&self) -> &'static str {
        Self::NAME
    }

    fn details(&self) -> String {
        format!("{} buckets", self.buckets)
    }

    fn run(self: Arc<Self>, task: Task) -> Result<Batches> {
        Ok(generate(|mut out| async move {
            while let Some(bucket) = self.waiting.pop() {
                out.send_all(task.input_partition(bucket, 0)?).await?;
            }
            Ok(())
        }))
    }
}

/// Cuts inputs that are sorted alike into ranges of keys, and runs a new operator on each range.
///
/// A range is not read ahead beyond its usual size, so one very heavy key is for that operator to spill.
pub struct InRanges {
    pub name: &'static str,
    pub details: String,
    /// The sorted column of each input.
    pub keys: Vec<usize>,
    pub ascending: bool,
    pub step: Box<dyn Fn() -> Arc<dyn Operator> + Send + Sync>,
}

impl Operator for InRanges {
    fn name(&self) -> &'static str {
        self.name
    }

    fn details(&self) -> String {
        self.details.clone()
    }

    fn run(self: Arc<Self>, task: Task) -> Result<Batches> {
        // Hive's sorted tables have NULL as their lowest value.
        let options = SortOptions::new(!self.ascending, self.ascending);
        let cursor = |(input, &key): (usize, &usize)| {
            Ok(Arc::new(Mutex::new(Cursor { input: Some(task.input(input)?), ahead: VecDeque::new(), key, options })))
        };
        let cursors = self.keys.iter().enumerate().map(cursor).collect::<Result<Vec<_>>>()?;
        Ok(generate(|mut out| async move {
            loop {
                let last = cursors[0].lock().await.look_ahead().await?;
                let range = |cursor: &Arc<_>| Range { cursor: Arc::clone(cursor), last: last.clone() };
                let inputs =
                    cursors.iter().zip(task.inputs()).map(|(it, of)| node(range(it), Vec::new(), of.schema(), 1));
                out.send_all((self.step)().run(task.with_inputs(inputs.collect()))?).await?;
                if last.is_none() {
                    return Ok(());
                }
                // A join may not have read all of its probe side.
                for cursor in &cursors {
                    while cursor.lock().await.next_up_to(last.as_ref()).await?.is_some() {}
                }
            }
        }))
    }
}

struct Cursor {
    /// `None` once it has ended.
    input: Option<Batches>,
    /// None of them is empty.
    ahead: VecDeque<RecordBatch>,
    key: usize,
    options: SortOptions,
}

impl Cursor {
    async fn read_more(&mut self) -> Result<bool> {
        while let Some(input) = &mut self.input {
            match input.try_next().await? {
                Some(batch) if batch.num_rows() == 0 => {}
                Some(batch) => {
                    self.ahead.push_back(batch);
                    return Ok(true);
                }
                None => self.input = None,
            }
        }
        Ok(false)
    }

    /// The last key of the next range, unless that is the last range.
    async fn look_ahead(&mut self) -> Result<Option<ArrayRef>> {
        while self.ahead.iter().map(RecordBatch::num_rows).sum::<usize>() < RANGE_ROWS {
            if !self.read_more().await? {
                return Ok(None);
            }
        }
        Ok(self.ahead.back().map(|batch| batch.column(self.key).slice(batch.num_rows() - 1, 1)))
    }

    async fn next_up_to(&mut self, last: Option<&ArrayRef>) -> Result<Option<RecordBatch>> {
        if self.ahead.is_empty() {
            self.read_more().await?;
        }
        let (Some(batch), Some(last)) = (self.ahead.front_mut(), last) else { return Ok(self.ahead.pop_front()) };
        let (compare, rows) = (make_comparator(batch.column(self.key), last, self.options)?, batch.num_rows());
        if compare(rows - 1, 0).is_le() {
            return Ok(self.ahead.pop_front());
        }
        let within = Vec::from_iter(0..rows).partition_point(|row| compare(*row, 0).is_le());
        let head = batch.slice(0, within);
        *batch = batch.slice(within, rows - within);
        Ok((within > 0).then_some(head))
    }
}

struct Range {
    cursor: Arc<Mutex<Cursor>>,
    last: Option<ArrayRef>,
}

impl Operator for Range {
    fn name(&self) -> &'static str {
        "Range"
    }

    fn run(self: Arc<Self>, _: Task) -> Result<Batches> {
        Ok(generate(|mut out| async move {
            while let Some(batch) = self.cursor.lock().await.next_up_to(self.last.as_ref()).await? {
                out.send(batch).await;
            }
            Ok(())
        }))
    }
}
