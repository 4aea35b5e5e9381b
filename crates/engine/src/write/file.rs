//! The files of one write.

use std::io::{self, BufWriter, Write};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU32, AtomicU64};

use arrow::array::RecordBatch;
use arrow::compute::concat_batches;
use arrow::datatypes::SchemaRef;
use parking_lot::{Mutex, RwLock};
use skep_base::{Error, Result, Settings};
use skep_formats::orc::events::{MAX_BUCKET, RowId};
use skep_formats::{Format, Writer};
use skep_storage::{FileSystems, Location, WriteFile};
use skep_types::Field;

use super::{WriteSpec, Written};
use crate::RunContext;
use crate::operator::BATCH_ROWS;
use crate::scan::{Clustering, resolve_format};

const SINK_BUFFER: usize = 64 << 10;

/// The numbers that a writer may give its files, so that they differ from those of the other tasks.
#[derive(Clone, Copy)]
pub struct Numbering {
    pub first: u32,
    pub step: u32,
}

impl Numbering {
    pub const ALL: Self = Self { first: 0, step: 1 };
}

pub struct Files {
    pub spec: WriteSpec,
    pub format: Format,
    pub columns: Vec<Field>,
    pub clustering: Option<Clustering>,
    numbering: Numbering,
    pub schema: SchemaRef,
    pub settings: Settings,
    file_systems: Arc<FileSystems>,
    full_size: u64,
    /// A cancelled job's threads run on for a moment, and must not make the staging folder again.
    closed: RwLock<bool>,
}

/// Where one partition's files are staged.
pub struct Folder {
    location: Location,
    next_number: AtomicU32,
    written: Mutex<Written>,
}

pub struct OpenFile {
    location: Location,
    folder: Arc<Folder>,
    bucket: Option<u32>,
    writer: Box<dyn Writer>,
    sink: Sink,
    rows: u64,
}

/// A format's writer drops its sink without closing it, so we keep a handle too.
#[derive(Clone)]
pub struct Sink {
    file: Arc<Mutex<Box<dyn WriteFile>>>,
    bytes: Arc<AtomicU64>,
}

impl Files {
    pub fn new(spec: WriteSpec, numbering: Numbering, context: &RunContext) -> Result<Self> {
        let columns = spec.layout.fields();
        Ok(Self {
            schema: skep_types::layout::schema(&columns),
            format: resolve_format(&spec.table, &spec.layout, context)?,
            columns,
            clustering: spec.clustering(),
            numbering,
            spec,
            settings: context.settings.clone(),
            file_systems: context.file_systems.clone(),
            full_size: context.settings.size("skep.write.file.size"),
            closed: false.into(),
        })
    }

    pub fn close(&self) {
        *self.closed.write() = true;
    }

    pub fn folder(&self, number: usize) -> Folder {
        Folder {
            location: self.spec.staging.join(&number.to_string()),
            next_number: self.numbering.first.into(),
            written: Mutex::default(),
        }
    }

    pub fn create(&self, folder: &Arc<Folder>, bucket: Option<u32>) -> Result<OpenFile> {
        let closed = self.closed.read();
        if *closed {
            return Err(Error::execution("the statement was cancelled"));
        }
        let number = bucket.unwrap_or_else(|| folder.next_number.fetch_add(self.numbering.step, Relaxed));
        let Self { format, columns, spec: WriteSpec { events, .. }, .. } = self;
        let location = folder.location.join(&match events {
            None => format!("{number:06}_0{}", format.extension()),
            Some(_) if number <= MAX_BUCKET => format!("bucket_{number:05}"),
            Some(_) => return Err(Error::execution(format_args!("A row id has no room for bucket {number}"))),
        });
        let sink = Sink::create(&self.file_systems, &location)?;
        let buffered = Box::new(BufWriter::with_capacity(SINK_BUFFER, sink.clone()));
        let writer = match events.map(|it| RowId::first(it.last, number, it.statement.unwrap_or(0))) {
            None => format.create(buffered, columns)?,
            Some(first) => Box::new(format.create_events(buffered, columns, first)?),
        };
        Ok(OpenFile { location, folder: folder.clone(), bucket, writer, sink, rows: 0 })
    }

    /// Writes to `file`, which is made when it is needed and finished when it is full. A bucket's is never full.
    pub fn write(
        &self,
        file: &mut Option<OpenFile>,
        folder: &Arc<Folder>,
        bucket: Option<u32>,
        batches: Vec<RecordBatch>,
    ) -> Result<()> {
        let mut rows = 0;
        for run in batches.split_inclusive(|batch| fills_batch(&mut rows, batch)) {
            let batch = match run {
                [only] => only.clone(),
                small => concat_batches(&self.schema, small).map_err(Error::execution)?,
            };
            let mut open = file.take().map_or_else(|| self.create(folder, bucket), Ok)?;
            open.writer.write(&batch).map_err(|error| unwritable(&open.location, error))?;
            open.rows += batch.num_rows() as u64;
            if bucket.is_none() && open.sink.bytes.load(Relaxed) >= self.full_size {
                self.finish(open)?;
            } else {
                *file = Some(open);
            }
        }
        Ok(())
    }

    pub fn finish(&self, OpenFile { location, folder, bucket, writer, sink, rows }: OpenFile) -> Result<()> {
        writer.finish().and_then(|()| sink.close()).map_err(|error| unwritable(&location, error))?;
        let bytes = sink.bytes.load(Relaxed);
        if let Some((clustering, bucket)) = self.clustering.as_ref().zip(bucket) {
            self.file_systems.seal(&location, bytes, &clustering.claim(bucket))?;
        }
        folder.add(vec![location], rows, bytes);
        Ok(())
    }
}

/// Counts a batch's rows, and says when enough have come together to be worth a call of the writer.
fn fills_batch(rows: &mut usize, batch: &RecordBatch) -> bool {
    *rows += batch.num_rows();
    let full = *rows >= BATCH_ROWS / 8;
    if full {
        *rows = 0;
    }
    full
}

fn unwritable(file: &Location, error: Error) -> Error {
    error.context(format_args!("cannot write {file}"))
}

impl Folder {
    pub fn add(&self, files: Vec<Location>, rows: u64, bytes: u64) {
        let mut written = self.written.lock();
        written.files.extend(files);
        written.rows += rows;
        written.bytes += bytes;
    }

    pub fn written(&self, values: Vec<String>) -> Written {
        let mut written = Written { values, ..self.written.lock().clone() };
        written.files.sort_by(|a, b| a.name().cmp(b.name()));
        written
    }
}

impl OpenFile {
    pub fn buffered_bytes(&self) -> usize {
        self.writer.buffered_bytes()
    }

    pub fn flush(&mut self) -> Result<()> {
        self.writer.flush().map_err(|error| unwritable(&self.location, error))
    }
}

impl Sink {
    pub fn create(file_systems: &FileSystems, location: &Location) -> Result<Self> {
        Ok(Self { file: Arc::new(file_systems.create(location)?.into()), bytes: Arc::default() })
    }

    pub fn close(&self) -> Result<()> {
        Ok(self.file.lock().close()?)
    }
}

impl Write for Sink {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = self.file.lock().write(bytes)?;
        self.bytes.fetch_add(written as u64, Relaxed);
        Ok(written)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.lock().flush()
    }
}
