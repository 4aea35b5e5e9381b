//! GROUP BY.
//!
//! Each input partition groups its own rows. If the groups are few, one thread merges them. Otherwise their states
//! are cut into buckets by key, which spill if need be, and each output partition merges whole buckets. A group's
//! states are merged in the order in which they were made, so the order of a partition's rows reaches `collect_list`.

mod aggregation;
mod groups;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use arrow::array::RecordBatch;
use datafusion::error::Result;
use futures::TryStreamExt;
use tokio::task::coop::consume_budget;

pub use aggregation::{Aggregation, Call, Feed, bind};
use groups::Groups;
pub use groups::groups_accumulator;

use crate::batches::{coalesce, take_rows};
use crate::memory::{Run, Spool, combine};
use crate::operator::{BATCH_ROWS, Batches, Once, Operator, Output, Queue, Task, generate, partitions};
use crate::sort::sorted_rows;

const BUCKETS: usize = 32;
/// Up to this many groups of a partition are not worth cutting into buckets.
const FEW_GROUPS: usize = 16_384;
/// A table with more groups than this falls out of the processor's cache.
const CACHED_GROUPS: usize = 65_536;
/// How often a bucket that doesn't fit is cut again.
const MOST_LEVELS: u64 = 3;
const SEED: u64 = 0x67_726f_7570;

pub struct HashAggregate {
    aggregation: Arc<Aggregation>,
    work: Once<Queue<Work>>,
    details: String,
}

enum Work {
    /// The whole result.
    Finished(RecordBatch),
    Bucket(Run),
}

/// What an input partition comes to.
enum Partial {
    Held(Box<Groups>),
    Spooled(Vec<Run>),
}

impl HashAggregate {
    pub fn new(aggregation: impl Into<Arc<Aggregation>>, partitions: usize, details: String) -> Self {
        Self { aggregation: aggregation.into(), work: Once::new(partitions), details }
    }
}

impl Operator for HashAggregate {
    fn name(&self) -> &'static str {
        "Aggregate"
    }

    fn details(&self) -> String {
        self.details.clone()
    }

    fn run(self: Arc<Self>, task: Task) -> Result<Batches> {
        Ok(generate(|mut out| async move {
            let queue = self.work.get(consume(Arc::clone(&self.aggregation), task.clone())).await?;
            while let Some(work) = queue.pop() {
                match work {
                    Work::Finished(batch) => out.send_sliced(batch).await,
                    Work::Bucket(run) => merge_bucket(&self.aggregation, &task, run, &mut out).await?,
                }
            }
            Ok(())
        }))
    }
}

async fn consume(aggregation: Arc<Aggregation>, task: Task) -> Result<Queue<Work>> {
    let partials = task.each_partition(0, |input| group(Arc::clone(&aggregation), task.clone(), input)).await?;
    let (mut held, mut spooled) = (Vec::new(), Vec::new());
    for partial in partials {
        match partial {
            Partial::Held(groups) => held.extend(Some(*groups).filter(|groups| groups.len() > 0)),
            Partial::Spooled(runs) => spooled.push(runs),
        }
    }
    if spooled.is_empty() {
        return Ok(finish(&aggregation, &task, held)?.map(Work::Finished).into_iter().collect());
    }
    for groups in held {
        let mut spool = Spool::new(&task, BUCKETS);
        flush(&aggregation, groups, &mut spool, 0)?;
        spooled.push(spool.finish()?);
    }
    Ok(combine(spooled).into_iter().map(Work::Bucket).collect())
}

async fn group(aggregation: Arc<Aggregation>, task: Task, input: Batches) -> Result<Partial> {
    let is_alone = partitions(&task.inputs()[0]) == 1;
    let (mut input, mut groups, mut spool) = (coalesce(input), Groups::new(&aggregation, &task)?, None);
    while let Some(batch) = input.try_next().await? {
        let old = groups.len();
        groups.update(&batch)?;
        // Where rows hardly ever return to old groups, a large table is slow and saves nothing.
        let is_stale = !is_alone && old >= CACHED_GROUPS && groups.hits_below(old) < batch.num_rows() / 20;
        if is_stale || !groups.fits() {
            let full = std::mem::replace(&mut groups, Groups::new(&aggregation, &task)?);
            flush(&aggregation, full, spool.get_or_insert_with(|| Spool::new(&task, BUCKETS)), 0)?;
        }
    }
    if spool.is_none() && (is_alone || groups.len() <= FEW_GROUPS) {
        return Ok(Partial::Held(Box::new(groups)));
    }
    let mut spool = spool.unwrap_or_else(|| Spool::new(&task, BUCKETS));
    flush(&aggregation, groups, &mut spool, 0)?;
    spool.finish().map(Partial::Spooled)
}

fn finish(aggregation: &Aggregation, task: &Task, held: Vec<Groups>) -> Result<Option<RecordBatch>> {
    let mut held = held.into_iter();
    let Some(mut groups) = held.next() else { return Ok(None) };
    held.try_for_each(|other| groups.merge(&other.into_states()?))?;
    let batch = groups.into_results(task)?;
    let Some(order) = aggregation.key_order.filter(|_| (2..=FEW_GROUPS).contains(&batch.num_rows())) else {
        return Ok(Some(batch));
    };
    let keys = aggregation.keys_of(&batch);
    take_rows(&batch, &sorted_rows(keys, &vec![order; keys.len()], None)?).map(Some)
}

async fn merge_bucket(aggregation: &Arc<Aggregation>, task: &Task, run: Run, out: &mut Output) -> Result<()> {
    let mut pending = vec![(run, 1)];
    while let Some((run, level)) = pending.pop() {
        let (mut groups, mut spool) = (Groups::new(aggregation, task)?, None);
        for chunk in run {
            groups.merge(&chunk.read()?)?;
            if !groups.fits() && level < MOST_LEVELS {
                let full = std::mem::replace(&mut groups, Groups::new(aggregation, task)?);
                flush(aggregation, full, spool.get_or_insert_with(|| Spool::new(task, BUCKETS)), level)?;
            }
            consume_budget().await;
        }
        match spool {
            Some(mut spool) => {
                flush(aggregation, groups, &mut spool, level)?;
                pending.extend(spool.finish()?.into_iter().map(|run| (run, level + 1)));
            }
            None if groups.len() > 0 => out.send_sliced(groups.into_results(task)?).await,
            None => {}
        }
    }
    Ok(())
}

fn flush(aggregation: &Aggregation, groups: Groups, spool: &mut Spool, level: u64) -> Result<()> {
    const STEP: usize = BUCKETS * BATCH_ROWS / 2;
    if groups.len() == 0 {
        return Ok(());
    }
    let states = groups.into_states()?;
    for start in (0..states.num_rows()).step_by(STEP) {
        let step = states.slice(start, STEP.min(states.num_rows() - start));
        spool.scatter(&step, aggregation.keys_of(&step), SEED + level)?;
    }
    Ok(())
}
