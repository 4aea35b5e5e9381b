//! Hands a task's rows to one of Ballista's shuffle writers.

use std::fmt;
use std::sync::Arc;

use arrow::datatypes::SchemaRef;
use ballista_core::JobId;
use ballista_core::config::{BALLISTA_SHUFFLE_COMPRESSION_CODEC, BallistaConfig};
use ballista_core::execution_plans::sort_shuffle::SortShuffleConfig;
use ballista_core::execution_plans::{ShuffleWriterExec, SortShuffleWriterExec};
use ballista_core::serde::protobuf::ShuffleWritePartition;
use ballista_executor::execution_engine::{DefaultExecutionEngine, ExecutionEngine};
use datafusion::error::{DataFusionError, Result};
use datafusion::execution::{SendableRecordBatchStream, TaskContext};
use datafusion::physical_expr::expressions::Column;
use datafusion::physical_plan::Partitioning;
use datafusion::physical_plan::coalesce_partitions::CoalescePartitionsExec;
use datafusion::physical_plan::stream::RecordBatchStreamAdapter;
use datafusion::physical_plan::streaming::{PartitionStream, StreamingTableExec};
use datafusion::prelude::SessionConfig;
use futures::{StreamExt, stream};
use parking_lot::Mutex;

use super::packing::{pack, packed_schema};
use super::{Rows, file_id};
use crate::skeleton::{Order, Plan};

const BATCH_ROWS: usize = 8192;

pub struct Destination<'a> {
    pub folder: &'a str,
    pub job: JobId,
    pub stage_id: usize,
    pub order: &'a Order,
    /// Tells apart the runs of one task on this executor.
    pub run: u32,
}

/// Gives an entry for every partition, empty ones too, so that this run replaces all that an earlier one left.
pub async fn write(
    threads: Vec<Rows>,
    schema: &SchemaRef,
    keys: &[usize],
    Destination { folder, job, stage_id, order, run }: Destination<'_>,
) -> Result<Vec<ShuffleWritePartition>> {
    let (schema, is_parallel) = (packed_schema(schema), threads.len() > 1);
    let thread = |rows| Arc::new(Packed { schema: Arc::clone(&schema), rows: Mutex::new(Some(rows)) }) as _;
    let threads = threads.into_iter().map(thread).collect();
    let rows: Plan = Arc::new(StreamingTableExec::try_new(Arc::clone(&schema), threads, None, [], false, None)?);
    let (writer, partitions): (Plan, Vec<_>) = match order.stage.partitions {
        Some(count) => {
            let keys = keys.iter().map(|key| Arc::new(Column::new("", *key)) as _).collect();
            let (by, config) = (Partitioning::Hash(keys, count as usize), SortShuffleConfig::new(true, BATCH_ROWS));
            let writer = SortShuffleWriterExec::try_new(job.clone(), stage_id, rows, String::new(), by, config)?;
            (Arc::new(writer), (0..count as usize).collect())
        }
        None => {
            let rows = if is_parallel { Arc::new(CoalescePartitionsExec::new(rows)) } else { rows };
            (
                Arc::new(ShuffleWriterExec::try_new(job.clone(), stage_id, rows, String::new())?),
                vec![order.task as usize],
            )
        }
    };

    let mut config = SessionConfig::new().with_option_extension(BallistaConfig::default());
    config.options_mut().set(BALLISTA_SHUFFLE_COMPRESSION_CODEC, &order.stage.compression)?;
    let (file, engine) = (file_id(order.task, run), DefaultExecutionEngine::new());
    let stage =
        engine.create_query_stage_exec(job, stage_id, file as usize, partitions.clone(), writer, folder, &config)?;
    let context = Arc::new(TaskContext::default().with_session_config(config));
    let written = stage.execute_query_stage(file as usize, context).await?;

    let empty =
        |id: &usize| ShuffleWritePartition { partition_id: *id as u64, file_id: Some(file), ..Default::default() };
    let mut entries: Vec<_> = partitions.iter().map(empty).collect();
    for entry in written {
        let position = entry.partition_id as usize - partitions[0];
        entries[position] = entry;
    }
    Ok(entries)
}

struct Packed {
    schema: SchemaRef,
    rows: Mutex<Option<Rows>>,
}

impl PartitionStream for Packed {
    fn schema(&self) -> &SchemaRef {
        &self.schema
    }

    fn execute(&self, _: Arc<TaskContext>) -> SendableRecordBatchStream {
        let schema = Arc::clone(&self.schema);
        let packed = stream::iter(self.rows.lock().take())
            .flatten()
            .map(move |batch| Ok(pack(&batch.map_err(|error| DataFusionError::External(Box::new(error)))?, &schema)?));
        Box::pin(RecordBatchStreamAdapter::new(Arc::clone(&self.schema), packed))
    }
}

impl fmt::Debug for Packed {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("Packed")
    }
}
