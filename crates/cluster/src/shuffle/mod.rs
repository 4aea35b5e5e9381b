//! The rows between stages, in Ballista's shuffle files.

mod packing;
mod read;
mod write;

use arrow::array::RecordBatch;
use futures::stream::BoxStream;
use skep_base::Result;

pub use packing::unpack;
pub use read::{Fetcher, Loss, Source};
pub use write::{Destination, write};

pub type Rows = BoxStream<'static, Result<RecordBatch>>;

/// Names the files of one run of a task. When Ballista rolls a stage back, it still lists the files of the tasks that
/// had finished, so readers must know which are from the same task.
fn file_id(task: u32, run: u32) -> u64 {
    u64::from(task) << 32 | u64::from(run)
}

fn task_of(file_id: u64) -> u32 {
    (file_id >> 32) as u32
}
