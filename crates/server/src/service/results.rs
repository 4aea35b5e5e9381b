//! Rows on their way from a statement to its client.
//!
//! A statement runs only a little ahead of the fetches. Since it holds locks and memory until its last row, it stops
//! waiting for a slow client after a moment and writes to a file, up to a limit.

use std::collections::VecDeque;
use std::fs::File;
use std::io::Write;
use std::os::unix::fs::FileExt;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use arrow::array::RecordBatch;
use arrow::error::ArrowError;
use arrow::ipc::reader::StreamReader;
use arrow::ipc::writer::StreamWriter;
use skep_thrift::Struct;
use skep_types::Field;
use tokio::sync::{OwnedSemaphorePermit, Semaphore, mpsc};
use tokio::time::timeout;

use super::operation::LastUse;
use crate::options::Options;
use crate::protocol::{Failure, rows};

/// The bytes that may wait in memory.
const BUFFER: usize = 2 << 20;
const PATIENCE: Duration = Duration::from_secs(2);
/// A page has no more than about so many bytes and cells, whatever the client asks for.
const PAGE_BYTES: usize = 16 << 20;
const PAGE_CELLS: usize = 1 << 20;
/// All results together get as much disk as so many of the largest.
const FULL_SPOOLS: u64 = 8;

/// A file without a name, which counts towards the server's total for as long as it lasts.
struct Spool {
    file: File,
    length: AtomicU64,
    total: Arc<AtomicU64>,
}

impl Drop for Spool {
    fn drop(&mut self) {
        self.total.fetch_sub(*self.length.get_mut(), Relaxed);
    }
}

enum Piece {
    Memory { batch: RecordBatch, _room: OwnedSemaphorePermit },
    Disk { spool: Arc<Spool>, start: u64, length: usize },
}

pub(super) fn channel(options: &Options, folder: PathBuf, spooled: Arc<AtomicU64>) -> (Writer, Reader) {
    let (sender, receiver) = mpsc::unbounded_channel();
    let (room, disk_limit, stall) = (Arc::new(Semaphore::new(BUFFER)), options.spool_size, options.stall);
    let writer = Writer { sender, room, folder, spool: None, spooled, disk_limit, stall };
    (writer, Reader { receiver, ready: VecDeque::new(), offset: 0 })
}

pub(super) struct Writer {
    sender: mpsc::UnboundedSender<Piece>,
    room: Arc<Semaphore>,
    folder: PathBuf,
    spool: Option<Arc<Spool>>,
    /// By the whole server.
    spooled: Arc<AtomicU64>,
    disk_limit: u64,
    stall: Duration,
}

impl Writer {
    pub fn has_room_for(&self, batch: &RecordBatch) -> bool {
        self.room.available_permits() >= weight(batch)
    }

    /// Fails if the file is full too, and the client has stopped fetching.
    pub async fn write(&mut self, batch: RecordBatch, last_fetch: &LastUse) -> Result<(), Failure> {
        let may_spool = self.spool.as_ref().map_or(0, |spool| spool.length.load(Relaxed)) < self.disk_limit
            && self.spooled.load(Relaxed) / FULL_SPOOLS < self.disk_limit;
        let patience = if may_spool && self.spool.is_some() { Duration::ZERO } else { PATIENCE.min(self.stall) };
        let piece = loop {
            let room = self.room.clone().acquire_many_owned(weight(&batch) as u32);
            match timeout(patience, room).await {
                Ok(room) => break Piece::Memory { batch, _room: room.map_err(Failure::general)? },
                Err(_) if may_spool => break self.spool(&batch).map_err(|error| self.on_disk(error))?,
                Err(_) if last_fetch.elapsed() < self.stall => {}
                Err(_) => {
                    return Err(Failure::general(
                        "The query was stopped: its result exceeds skep.server.spool.size, \
                         and no rows were fetched for skep.server.stall.timeout",
                    ));
                }
            }
        };
        self.sender.send(piece).map_err(|_| Failure::general("The result is closed"))
    }

    fn spool(&mut self, batch: &RecordBatch) -> Result<Piece, ArrowError> {
        let spool = match &self.spool {
            Some(spool) => spool.clone(),
            None => {
                let (file, total) = (tempfile::tempfile_in(&self.folder)?, self.spooled.clone());
                self.spool.insert(Arc::new(Spool { file, length: AtomicU64::new(0), total })).clone()
            }
        };
        let mut encoder = StreamWriter::try_new(Vec::new(), batch.schema_ref())?;
        encoder.write(batch)?;
        let bytes = encoder.into_inner()?;
        (&spool.file).write_all(&bytes)?;
        self.spooled.fetch_add(bytes.len() as u64, Relaxed);
        let start = spool.length.fetch_add(bytes.len() as u64, Relaxed);
        Ok(Piece::Disk { spool, start, length: bytes.len() })
    }

    fn on_disk(&self, error: ArrowError) -> Failure {
        Failure::general(format_args!("Cannot keep the result in {}: {error}", self.folder.display()))
    }
}

fn weight(batch: &RecordBatch) -> usize {
    batch.get_array_memory_size().min(BUFFER)
}

pub(super) struct Reader {
    receiver: mpsc::UnboundedReceiver<Piece>,
    /// Rows stay here until their page is whole, so a fetch that is dropped loses none.
    ready: VecDeque<RecordBatch>,
    offset: u64,
}

impl Reader {
    pub fn has_begun(&self) -> bool {
        self.offset > 0
    }

    pub fn discard(&mut self) {
        self.ready.clear();
        while self.receiver.try_recv().is_ok() {}
    }

    pub async fn page(&mut self, columns: Arc<[Field]>, most: usize) -> Result<Page, Failure> {
        let mut wanted = most.min(PAGE_CELLS / columns.len().max(1)).max(1);
        let mut rows: usize = self.ready.iter().map(RecordBatch::num_rows).sum();
        let (mut bytes, mut is_last) = (self.ready.iter().map(size).sum::<usize>(), false);
        while rows < wanted && bytes < PAGE_BYTES {
            let Some(piece) = self.receiver.recv().await else {
                is_last = true;
                break;
            };
            let batch =
                load(piece).map_err(|error| Failure::general(format_args!("Cannot read the result: {error}")))?;
            (rows, bytes) = (rows + batch.num_rows(), bytes + size(&batch));
            self.ready.push_back(batch);
        }
        let mut page = Page { columns, batches: Vec::new(), offset: self.offset, has_more: !is_last };
        let mut room = PAGE_BYTES;
        while wanted > 0
            && room > 0
            && let Some(batch) = self.ready.pop_front()
        {
            let row_size = size(&batch).div_ceil(batch.num_rows()).max(1);
            let taken = wanted.min(batch.num_rows()).min(room.div_ceil(row_size));
            if taken < batch.num_rows() {
                self.ready.push_front(batch.slice(taken, batch.num_rows() - taken));
            }
            page.batches.push(batch.slice(0, taken));
            (wanted, room) = (wanted - taken, room.saturating_sub(taken * row_size));
        }
        page.has_more |= !self.ready.is_empty();
        self.offset += page.rows() as u64;
        Ok(page)
    }
}

/// Of the rows in a slice, and not of the batch that it was cut from.
fn size(batch: &RecordBatch) -> usize {
    batch.columns().iter().filter_map(|array| array.to_data().get_slice_memory_size().ok()).sum()
}

fn load(piece: Piece) -> Result<RecordBatch, ArrowError> {
    match piece {
        Piece::Memory { batch, .. } => Ok(batch),
        Piece::Disk { spool, start, length } => {
            let mut bytes = vec![0; length];
            spool.file.read_exact_at(&mut bytes, start)?;
            let batch = StreamReader::try_new(bytes.as_slice(), None)?.next();
            batch.unwrap_or_else(|| Err(ArrowError::IpcError("a batch is missing".into())))
        }
    }
}

/// What one fetch gives.
pub(super) struct Page {
    pub columns: Arc<[Field]>,
    pub batches: Vec<RecordBatch>,
    pub offset: u64,
    pub has_more: bool,
}

impl Page {
    pub fn rows(&self) -> usize {
        self.batches.iter().map(RecordBatch::num_rows).sum()
    }

    pub fn encode(&self, version: i32) -> Struct {
        rows::encode(&self.batches, &self.columns, self.offset, version)
    }
}
