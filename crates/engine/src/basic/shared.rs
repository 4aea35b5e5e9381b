//! A subplan that is computed once for several consumers.

use std::collections::HashMap;
use std::sync::Arc;

use datafusion::error::Result;
use futures::TryStreamExt;
use parking_lot::Mutex;

use crate::memory::{Run, Spool};
use crate::operator::{Batches, Once, Operator, Task, generate};

/// The rows of a subplan, a run for each partition.
type Recording = Arc<Once<Vec<Run>>>;

/// The shared subplans of a statement, by id. Their rows are kept until it ends.
#[derive(Clone, Default)]
pub struct SharedResults(Arc<Mutex<HashMap<usize, Recording>>>);

/// Gives the rows of a shared subplan. Only the first to run of those with one id reads its input.
pub struct Replay {
    id: usize,
    runs: Recording,
    /// The input's columns that this consumer wants.
    output: Vec<usize>,
    partitions: usize,
}

impl Replay {
    pub fn new(results: &SharedResults, id: usize, output: Vec<usize>, partitions: usize) -> Self {
        let mut results = results.0.lock();
        let runs = Arc::clone(results.entry(id).or_insert_with(|| Arc::new(Once::new(usize::MAX))));
        Self { id, runs, output, partitions }
    }
}

impl Operator for Replay {
    fn name(&self) -> &'static str {
        "Shared"
    }

    fn details(&self) -> String {
        self.id.to_string()
    }

    fn run(self: Arc<Self>, task: Task) -> Result<Batches> {
        Ok(generate(|mut out| async move {
            let runs = self.runs.get(record(task.clone())).await?;
            for chunk in runs.iter().skip(task.partition).step_by(self.partitions).flatten() {
                let batch = chunk.read()?.project(&self.output)?;
                out.send(task.batch(batch.columns().to_vec(), batch.num_rows())?).await;
            }
            Ok(())
        }))
    }
}

async fn record(task: Task) -> Result<Vec<Run>> {
    let runs = task.each_partition(0, |mut input| {
        let mut spool = Spool::new(&task, 1);
        async move {
            while let Some(batch) = input.try_next().await? {
                spool.push(0, batch)?;
            }
            spool.finish()
        }
    });
    Ok(runs.await?.into_iter().flatten().collect())
}
