//! The join of every kind: one table of the left input's rows, which all partitions of the right input probe.
//!
//! Without keys, every pair is a candidate. A build side that doesn't fit in memory is joined bucket by bucket.

mod index;
mod kind;
mod pairs;
mod probe;
mod spilled;
mod table;
#[cfg(test)]
mod tests;

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use arrow::array::RecordBatch;
use arrow::datatypes::SchemaRef;
use datafusion::error::Result;
use futures::TryStreamExt;

pub use kind::{Kind, Singles};
use probe::Prober;
use spilled::Buckets;
use table::{Gathered, Table};

use crate::batches::coalesce;
use crate::expr::Compiled;
use crate::filter::KeyFilterSlot;
use crate::memory::Spool;
use crate::operator::{Batches, Once, Operator, Task, generate};

const BUILD: usize = 0;
const PROBE: usize = 1;

pub struct Join {
    pub kind: Kind,
    pub build_keys: Vec<Compiled>,
    pub probe_keys: Vec<Compiled>,
    pub null_equals_null: bool,
    pub residual: Option<Residual>,
    pub output: Vec<Source>,
    /// Who wants to know the values of which key.
    pub key_filters: Vec<(usize, KeyFilterSlot)>,
    /// Whether to join bucket by bucket even if the build side fits in memory.
    pub partitioned: bool,
}

/// What a pair of rows must satisfy besides having equal keys.
pub struct Residual {
    pub predicate: Compiled,
    pub columns: Vec<Source>,
    pub schema: SchemaRef,
}

/// Where a column of a joined row comes from.
#[derive(Clone, Copy)]
pub enum Source {
    Build(usize),
    Probe(usize),
    Mark,
}

pub struct HashJoin {
    join: Arc<Join>,
    built: Once<Built>,
    probing: AtomicUsize,
    details: String,
}

enum Built {
    Whole(Table),
    Spilled(Buckets),
}

impl HashJoin {
    /// `partitions` are those of the probe side.
    pub fn new(join: impl Into<Arc<Join>>, partitions: usize, details: String) -> Self {
        Self { join: join.into(), built: Once::new(partitions), probing: AtomicUsize::new(partitions), details }
    }
}

impl Operator for HashJoin {
    fn name(&self) -> &'static str {
        match self.join.as_ref() {
            Join { partitioned: true, .. } => "PartitionedJoin",
            Join { build_keys, .. } if build_keys.is_empty() => "NestedLoopJoin",
            _ => "HashJoin",
        }
    }

    fn details(&self) -> String {
        self.details.clone()
    }

    fn run(self: Arc<Self>, task: Task) -> Result<Batches> {
        Ok(generate(|mut out| async move {
            let built = self.built.get(build(Arc::clone(&self.join), task.clone())).await?;
            let table = match built.as_ref() {
                Built::Whole(table) => table,
                Built::Spilled(buckets) => return buckets.join(&self.join, &task, &mut out).await,
            };
            if table.is_empty() && self.join.kind.ignores_unmatched_probes() {
                return Ok(());
            }
            let prober = Prober { join: &self.join, table, task: &task };
            let mut input = coalesce(task.input(PROBE)?);
            while let Some(batch) = input.try_next().await? {
                prober.join_batch(&batch, &mut out).await?;
            }
            if self.probing.fetch_sub(1, Ordering::AcqRel) == 1 {
                prober.send_build_rows(&mut out).await?;
            }
            Ok(())
        }))
    }
}

/// One partition of the build side.
enum Part {
    Held(Gathered),
    Spooled(Spool),
}

async fn build(join: Arc<Join>, task: Task) -> Result<Built> {
    let parts = task.each_partition(BUILD, |input| gather(Arc::clone(&join), task.clone(), input)).await?;
    let (mut held, mut spools) = (Vec::new(), Vec::new());
    for part in parts {
        match part {
            Part::Held(gathered) => held.push(gathered),
            Part::Spooled(spool) => spools.push(spool),
        }
    }
    if spools.is_empty() {
        let table = Table::new(&join, &task, held, &join.key_filters)?;
        return Ok(Built::Whole(table));
    }
    for gathered in held {
        spools.push(spool_of(&join, &task, gathered.into_batches())?);
    }
    Ok(Built::Spilled(Buckets::new(&join, &task, spools).await?))
}

async fn gather(join: Arc<Join>, task: Task, input: Batches) -> Result<Part> {
    let (mut input, mut gathered) = (coalesce(input), Gathered::new(&task));
    while let Some(batch) = input.try_next().await? {
        if !gathered.push(&batch)? || join.partitioned {
            let spool = spool_of(&join, &task, gathered.into_batches())?;
            return spilled::scatter(spool, &join.build_keys, input).await.map(Part::Spooled);
        }
    }
    Ok(Part::Held(gathered))
}

fn spool_of(join: &Join, task: &Task, batches: Vec<RecordBatch>) -> Result<Spool> {
    let mut spool = spilled::spool(task);
    batches.into_iter().try_for_each(|batch| spilled::scatter_batch(&mut spool, &join.build_keys, &batch))?;
    Ok(spool)
}
