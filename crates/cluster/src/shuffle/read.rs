//! Reads what the tasks of a stage have written, task by task, from this executor's disk or from another's.

use std::collections::{BTreeMap, HashMap};
use std::fs::File;
use std::io::BufReader;
use std::sync::{Arc, OnceLock};

use arrow::array::RecordBatch;
use arrow::datatypes::SchemaRef;
use arrow::ipc::reader::StreamReader;
use ballista_core::client::BallistaClient;
use ballista_core::execution_plans::sort_shuffle::{get_index_path, stream_sort_shuffle_partition};
use ballista_core::extension::BallistaConfigGrpcEndpoint;
use ballista_core::serde::protobuf;
use ballista_core::serde::scheduler::PartitionLocation;
use futures::{StreamExt, TryStreamExt, stream};
use parking_lot::Mutex;
use skep_base::{Error, Result};

use super::{Rows, task_of, unpack};
use crate::network::{Dialer, MESSAGE_BYTES};

pub struct Fetcher {
    dialer: Dialer,
    /// The id and the folder of the executor that this is.
    own: Option<(String, String)>,
    /// By executor.
    clients: Mutex<HashMap<String, BallistaClient>>,
}

impl Fetcher {
    pub fn new(dialer: Dialer, own: Option<(String, String)>) -> Self {
        Self { dialer, own, clients: Mutex::default() }
    }

    async fn open(&self, piece: &PartitionLocation) -> Result<Rows> {
        let executor = &piece.executor_meta;
        if let Some((_, folder)) = self.own.as_ref().filter(|(id, _)| *id == executor.id) {
            return open_file(piece, folder);
        }
        let known = self.clients.lock().get(&executor.id).cloned();
        let mut client = match known {
            Some(client) => client,
            None => {
                let secure = Some(Arc::new(BallistaConfigGrpcEndpoint::new(self.dialer.clone().securing())));
                let client =
                    BallistaClient::try_new(&executor.host, executor.port, MESSAGE_BYTES, true, secure, 1, 0, 0, 0);
                let client = client.await.map_err(Error::execution)?;
                self.clients.lock().entry(executor.id.clone()).or_insert(client).clone()
            }
        };
        let rows = client.fetch_partition(&executor.id, &piece.partition_id, piece.file_id, piece.layout(), false);
        Ok(rows.await.map_err(Error::execution)?.map_err(Error::execution).boxed())
    }
}

fn open_file(piece: &PartitionLocation, folder: &str) -> Result<Rows> {
    let path = piece.path(folder).map_err(Error::execution)?;
    if piece.is_sort_shuffle {
        let rows = stream_sort_shuffle_partition(&path, &get_index_path(&path), piece.partition_id.partition_id);
        return Ok(rows.map_err(Error::execution)?.map_err(Error::execution).boxed());
    }
    let rows = StreamReader::try_new(BufReader::new(File::open(path)?), None).map_err(Error::execution)?;
    Ok(stream::iter(rows).map_err(Error::execution).boxed())
}

/// The first piece that could not be read.
pub type Loss = Arc<OnceLock<PartitionLocation>>;

/// Some of a stage's rows.
#[derive(Clone)]
pub struct Source {
    /// Each with its number of rows.
    pieces: Vec<(PartitionLocation, usize)>,
    fetcher: Arc<Fetcher>,
    loss: Loss,
}

impl Source {
    /// Of several runs of one task, only the one that is listed last counts.
    pub(crate) fn new(listed: Vec<protobuf::PartitionLocation>, fetcher: &Arc<Fetcher>, loss: &Loss) -> Result<Self> {
        let mut latest = BTreeMap::new();
        for piece in listed {
            let rows = piece.partition_stats.as_ref().map_or(0, |stats| stats.num_rows as usize);
            let piece: PartitionLocation = piece.try_into().map_err(Error::execution)?;
            latest.insert((piece.file_id.map(task_of), piece.partition_id.partition_id), (piece, rows));
        }
        let pieces = latest.into_values().filter(|(_, rows)| *rows > 0).collect();
        Ok(Self { pieces, fetcher: Arc::clone(fetcher), loss: Arc::clone(loss) })
    }

    /// The rows that one of several readers takes.
    pub fn share(mut self, reader: usize, readers: usize) -> Self {
        self.pieces.retain(|(piece, _)| piece.file_id.map_or(0, task_of) as usize % readers == reader);
        self
    }

    pub fn bytes(&self) -> u64 {
        self.pieces.iter().filter_map(|(piece, _)| piece.partition_stats.num_bytes()).sum()
    }

    /// Streams that take turns at the batches, which come in the order of the tasks that wrote them.
    pub fn read(&self, schema: &SchemaRef, threads: usize) -> Vec<Rows> {
        let shared = Arc::new(tokio::sync::Mutex::new(self.packed().fuse()));
        let thread = |_| {
            let take = |shared: Arc<tokio::sync::Mutex<stream::Fuse<Rows>>>| async move {
                let batch = shared.lock().await.next().await?;
                Some((batch, shared))
            };
            let schema = Arc::clone(schema);
            stream::unfold(Arc::clone(&shared), take).map(move |batch| unpack(&batch?, &schema)).boxed()
        };
        (0..threads).map(thread).collect()
    }

    pub(crate) fn packed(&self) -> Rows {
        let (fetcher, loss) = (Arc::clone(&self.fetcher), Arc::clone(&self.loss));
        let read = move |(piece, rows): (PartitionLocation, usize)| {
            let (fetcher, loss, wanted) = (Arc::clone(&fetcher), Arc::clone(&loss), piece.clone());
            let batches = stream::once(async move { fetcher.open(&wanted).await }).try_flatten().boxed();
            exactly(rows, batches).map_err(move |error| {
                let executor = &loss.get_or_init(|| piece.clone()).executor_meta;
                error.context(format_args!("Lost rows on the executor at {}:{}", executor.host, executor.port))
            })
        };
        stream::iter(self.pieces.clone()).flat_map(read).boxed()
    }
}

/// A file that was cut short must not pass for a whole one.
fn exactly(rows: usize, batches: Rows) -> Rows {
    let take = |(missing, mut batches): (usize, Rows)| async move {
        if missing == 0 {
            // Read to the end, since a peer takes many abandoned calls for abuse.
            batches.next().await;
            return Ok(None);
        }
        let batch: RecordBatch = batches.try_next().await?.ok_or_else(|| Error::execution("they end too soon"))?;
        let missing = missing.checked_sub(batch.num_rows()).ok_or_else(|| Error::execution("they are too many"))?;
        Ok(Some((batch, (missing, batches))))
    };
    stream::try_unfold((rows, batches), take).boxed()
}
