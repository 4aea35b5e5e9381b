//! What all of skep's operators share: one `ExecutionPlan` around the small [`Operator`] trait.
//!
//! The planner decides partitioning and order by itself, so an operator declares neither. Partitions never wait for
//! each other, and nothing starts before a stream is first polled. Dropping a stream stops all work below it.

mod once;
mod output;
mod queue;
mod shell;
mod task;

use std::sync::Arc;

use arrow::array::RecordBatch;
use datafusion::error::Result;
use datafusion::physical_plan::ExecutionPlan;
use futures::stream::BoxStream;

pub(crate) use once::Once;
pub use output::{Output, generate};
pub(crate) use queue::Queue;
pub(crate) use shell::Node;
pub use shell::{node, partitions};
pub(crate) use task::Counters;
pub use task::Task;

/// The number of rows that operators aim to put in a batch.
pub const BATCH_ROWS: usize = 8192;

pub type Plan = Arc<dyn ExecutionPlan>;
pub type Batches = BoxStream<'static, Result<RecordBatch>>;

/// A step of a physical plan. [`node`] makes it an `ExecutionPlan` that counts its rows and time and can be cancelled.
pub trait Operator: Send + Sync + 'static {
    fn name(&self) -> &'static str;

    /// What EXPLAIN shows after the name.
    fn details(&self) -> String {
        String::new()
    }

    /// The rows of one partition. It is called once for each, when its first batch is wanted.
    fn run(self: Arc<Self>, task: Task) -> Result<Batches>;
}
