//! What one partition of an operator has to work with.

use std::future::{Future, poll_fn};
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use arrow::array::{ArrayRef, RecordBatch};
use arrow::datatypes::SchemaRef;
use datafusion::common::runtime::SpawnedTask;
use datafusion::error::{DataFusionError, Result};
use datafusion::execution::TaskContext;
use futures::stream::{FuturesUnordered, StreamExt, TryStreamExt};
use futures::{FutureExt, TryFutureExt, future, stream};
use tokio::sync::mpsc;

use super::{Batches, Plan, partitions};
use crate::batches::batch_of;
use crate::memory::Memory;

/// What EXPLAIN ANALYZE shows, summed over partitions. Times include those of the inputs.
#[derive(Default)]
pub struct Counters {
    pub rows: AtomicU64,
    pub polled_nanos: AtomicU64,
    pub spawned_nanos: AtomicU64,
    pub spilled_bytes: AtomicU64,
}

impl Counters {
    pub fn all(&self) -> [&AtomicU64; 4] {
        [&self.rows, &self.polled_nanos, &self.spawned_nanos, &self.spilled_bytes]
    }
}

pub fn timed<T>(nanos: &AtomicU64, work: impl FnOnce() -> T) -> T {
    let start = Instant::now();
    let result = work();
    nanos.fetch_add(start.elapsed().as_nanos() as u64, Relaxed);
    result
}

#[derive(Clone)]
pub struct Task {
    pub partition: usize,
    /// The operator's output columns.
    pub schema: SchemaRef,
    inputs: Arc<[Plan]>,
    context: Arc<TaskContext>,
    counters: Arc<Counters>,
}

impl Task {
    pub(super) fn new(
        partition: usize,
        inputs: Arc<[Plan]>,
        schema: SchemaRef,
        context: Arc<TaskContext>,
        counters: Arc<Counters>,
    ) -> Self {
        Self { partition, schema, inputs, context, counters }
    }

    pub fn inputs(&self) -> &[Plan] {
        &self.inputs
    }

    /// For an operator that does a part of this one's work.
    pub fn with_inputs(&self, inputs: Vec<Plan>) -> Self {
        Self { inputs: inputs.into(), ..self.clone() }
    }

    /// This task's partition of an input.
    pub fn input(&self, input: usize) -> Result<Batches> {
        self.input_partition(input, self.partition)
    }

    pub fn input_partition(&self, input: usize, partition: usize) -> Result<Batches> {
        Ok(self.inputs[input].execute(partition, Arc::clone(&self.context))?.boxed())
    }

    /// Consumes every partition of an input side by side. The first failure stops the others.
    pub async fn each_partition<T, F>(&self, input: usize, consume: impl Fn(Batches) -> F) -> Result<Vec<T>>
    where
        T: Send + 'static,
        F: Future<Output = Result<T>> + Send + 'static,
    {
        let running = FuturesUnordered::new();
        for partition in 0..partitions(&self.inputs[input]) {
            let work = consume(self.input_partition(input, partition)?);
            running.push(self.spawn(work).map_ok(move |result| (partition, result)));
        }
        let mut results: Vec<_> = running.try_collect().await?;
        results.sort_by_key(|(partition, _)| *partition);
        Ok(results.into_iter().map(|(_, result)| result).collect())
    }

    /// Starts every partition of an input on any free thread, each a batch or two ahead of its reader.
    pub fn start_partitions(&self, input: usize) -> Result<Vec<Batches>> {
        let start = |partition| {
            let (mut batches, (sender, mut receiver)) = (self.input_partition(input, partition)?, mpsc::channel(2));
            let running = self.spawn(async move {
                while let Some(batch) = batches.try_next().await?
                    && sender.send(batch).await.is_ok()
                {}
                Ok(())
            });
            let failure = running.into_stream().filter_map(|result| future::ready(result.err().map(Err)));
            Ok(stream::poll_fn(move |context| receiver.poll_recv(context)).map(Ok).chain(failure).boxed())
        };
        (0..partitions(&self.inputs[input])).map(start).collect()
    }

    /// Starts `work` on any free thread. Dropping the returned future stops it.
    pub fn spawn<T, F>(&self, work: F) -> impl Future<Output = Result<T>> + Send + use<T, F>
    where
        T: Send + 'static,
        F: Future<Output = Result<T>> + Send + 'static,
    {
        let (mut work, counters) = (Box::pin(work), Arc::clone(&self.counters));
        SpawnedTask::spawn(poll_fn(move |context| timed(&counters.spawned_nanos, || work.poll_unpin(context))))
            .map(|joined| joined.map_err(|error| DataFusionError::ExecutionJoin(Box::new(error)))?)
    }

    /// A batch of the operator's output columns.
    pub fn batch(&self, columns: Vec<ArrayRef>, rows: usize) -> Result<RecordBatch> {
        batch_of(&self.schema, columns, rows)
    }

    /// The memory limit that this job shares with the others of its engine.
    pub fn memory(&self) -> Arc<Memory> {
        self.context.session_config().get_extension().unwrap_or_default()
    }

    pub fn count_spill(&self, bytes: usize) {
        self.counters.spilled_bytes.fetch_add(bytes as u64, Relaxed);
    }
}
