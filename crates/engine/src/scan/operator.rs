//! The operator that reads a table's splits.

use std::collections::VecDeque;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock};

use arrow::array::Int64Array;
use arrow::datatypes::SchemaRef;
use datafusion::error::Result;
use futures::StreamExt;
use skep_formats::Predicate;
use tokio::sync::mpsc;

use super::reader::Reader;
use super::splits::{Split, Splits};
use super::summary::weigh;
use crate::batches::coalesce;
use crate::operator::{Batches, Operator, Output, Task, generate};
use crate::{RunContext, to_datafusion};

/// How many batches a thread may read ahead of a consumer that wants them in order.
const READ_AHEAD: usize = 16;

/// How much of their files a statement's scans have read.
#[derive(Debug, Default)]
pub struct Progress {
    planned: AtomicU64,
    done: AtomicU64,
}

impl Progress {
    /// For work that is not counted in bytes.
    pub(crate) fn set(&self, done: u64, planned: u64) {
        self.planned.store(planned, Relaxed);
        self.done.store(done, Relaxed);
    }

    pub fn fraction(&self) -> Option<f64> {
        let planned = self.planned.load(Relaxed);
        (planned > 0).then(|| self.done.load(Relaxed) as f64 / planned as f64)
    }
}

pub struct Scan {
    reader: Arc<Reader>,
    threads: usize,
    in_file_order: bool,
    /// Whether to gather small batches into full ones, which delays the first rows.
    coalesce: bool,
    /// The output's columns, if its rows have weights.
    weighted: Option<SchemaRef>,
    split_size: u64,
    progress: Arc<Progress>,
    work: OnceLock<skep_base::Result<Work>>,
}

/// What is settled when the scan first runs.
struct Work {
    splits: Splits,
    predicate: Option<Predicate>,
}

impl Scan {
    pub fn new(reader: Reader, threads: usize, in_file_order: bool, coalesce: bool, context: &RunContext) -> Self {
        let progress = context.progress.clone();
        progress.planned.fetch_add(reader.selection.bytes(), Relaxed);
        let split_size = context.settings.size("skep.split.size");
        Self {
            reader: Arc::new(reader),
            threads,
            in_file_order,
            coalesce,
            weighted: None,
            split_size,
            progress,
            work: OnceLock::new(),
        }
    }

    pub fn summarizing(self, weighted: Option<SchemaRef>) -> Self {
        Self { weighted, ..self }
    }

    fn work(&self) -> Result<&Work> {
        let work = self.work.get_or_init(|| {
            let splits =
                Splits::new(&self.reader.selection, self.reader.wanted_files()?, self.threads, self.split_size);
            Ok(Work { splits, predicate: self.reader.predicate() })
        });
        work.as_ref().map_err(|error| to_datafusion(error.clone()))
    }

    /// The rows of the splits that `next` hands out. They are decoded by whoever polls the stream.
    fn read(self: Arc<Self>, mut next: impl FnMut(&Work) -> Option<Split> + Send + 'static) -> Batches {
        let coalesces = self.coalesce;
        let batches = generate(|mut out| async move {
            let work = self.work()?;
            while let Some(split) = next(work) {
                let bytes = split.range.end - split.range.start;
                self.send_split(split, work, &mut out).await?;
                self.progress.done.fetch_add(bytes, Relaxed);
                // A filter that drops every row must not keep the job from being cancelled.
                tokio::task::yield_now().await;
            }
            Ok(())
        });
        if coalesces { coalesce(batches) } else { batches }
    }

    async fn send_split(&self, split: Split, work: &Work, out: &mut Output) -> Result<()> {
        let failed = |error| to_datafusion(self.reader.disclosed(error));
        if let Some(schema) = &self.weighted
            && let Some((extremes, rows)) = self.reader.summary(&split).map_err(failed)?
        {
            if rows > 0 {
                out.send(weigh(&extremes, vec![rows as i64, 0].into(), schema)?).await;
            }
            return Ok(());
        }
        for batch in self.reader.open(split, work.predicate.as_ref()).map_err(failed)? {
            let mut batch = batch.map_err(failed)?;
            if let Some(schema) = &self.weighted {
                batch = weigh(&batch, Int64Array::from_value(1, batch.num_rows()), schema)?;
            }
            out.send(batch).await;
        }
        Ok(())
    }

    /// Reads several splits at a time, and gives their rows one split after the other.
    fn read_ahead(self: Arc<Self>, task: Task) -> Batches {
        generate(|mut out| async move {
            let mut running = VecDeque::new();
            loop {
                while running.len() < self.threads * 2
                    && let Some(split) = self.work()?.splits.next()
                {
                    let (sender, receiver) = mpsc::channel(READ_AHEAD);
                    let mut split = Some(split);
                    let mut batches = Arc::clone(&self).read(move |_| split.take());
                    let reading = task.spawn(async move {
                        while let Some(batch) = batches.next().await
                            && sender.send(batch?).await.is_ok()
                        {}
                        Ok(())
                    });
                    running.push_back((receiver, reading));
                }
                let Some((mut receiver, reading)) = running.pop_front() else { return Ok(()) };
                while let Some(batch) = receiver.recv().await {
                    out.send(batch).await;
                }
                reading.await?;
            }
        })
    }
}

impl Operator for Scan {
    fn name(&self) -> &'static str {
        if self.weighted.is_some() { "ScanFooters" } else { "Scan" }
    }

    fn details(&self) -> String {
        self.reader.to_string()
    }

    fn run(self: Arc<Self>, task: Task) -> Result<Batches> {
        if self.in_file_order && self.threads > 1 && self.coalesce {
            return Ok(self.read_ahead(task));
        }
        Ok(self.read(|work| work.splits.next()))
    }
}
