//! From a table's class names to something that reads and writes its files.

use std::collections::BTreeMap;
use std::fmt;
use std::io::Write;
use std::sync::Arc;

use arrow::array::RecordBatch;
use skep_base::{Error, Result, Settings};
use skep_types::Field;

use crate::classes::{self, Container};

use crate::orc::events::{EventWriter, RowId};

use crate::scan::{Chunks, Scan, bisect};

use crate::{Batches, Bounds, InputFile, ReadRequest};

/// A table's properties together with its SerDe's.
pub type Properties = BTreeMap<String, String>;

pub type Sink = Box<dyn Write + Send>;

/// Writes one file.
pub trait Writer: Send {
    fn write(&mut self, batch: &RecordBatch) -> Result<()>;

    /// The memory held by rows that haven't reached the sink.
    fn buffered_bytes(&self) -> usize;

    /// Gives that memory back, at the price of a short row group or stripe.
    fn flush(&mut self) -> Result<()>;

    /// Completes the file, then flushes and drops the sink.
    fn finish(self: Box<Self>) -> Result<()>;
}

/// What a file's footer tells the planner.
#[derive(Clone, Debug, PartialEq)]
pub struct FileStatistics {
    /// Exact.
    pub rows: u64,
    /// One for each of the request's `columns`.
    pub columns: Vec<Bounds>,
}

/// What each format implements. It never sees an empty file, and its errors get the file's name from [`Format`].
pub(crate) trait FileFormat: Send + Sync {
    fn splittable(&self, _file_name: &str) -> bool {
        true
    }

    /// If a sorted file can be searched by bisection, the number of bytes that aren't worth halving.
    fn bisection_grain(&self) -> Option<u64> {
        None
    }

    /// The chunks of the request's range, less those that its predicate rules out.
    fn open(&self, file: &InputFile, request: &ReadRequest) -> Result<Box<dyn Chunks>>;

    fn statistics(&self, _file: &InputFile, _request: &ReadRequest) -> Result<Option<FileStatistics>> {
        Ok(None)
    }

    /// The columns that a self-describing file declares.
    fn columns(&self, _file: &InputFile) -> Result<Vec<Field>> {
        Err(Error::semantic("files of this format don't name their columns"))
    }

    fn create(&self, sink: Sink, columns: &[Field]) -> Result<Box<dyn Writer>>;

    fn create_events(&self, _sink: Sink, _columns: &[Field], _first: RowId) -> Result<EventWriter> {
        Err(crate::scan::no_row_ids())
    }

    /// What the names of new files end in, such as `.gz`.
    fn extension(&self) -> &str {
        ""
    }
}

/// A file format with its SerDe and options. Cheap to clone.
#[derive(Clone)]
pub struct Format {
    input_format: Arc<str>,
    output_format: Arc<str>,
    container: Container,
    inner: Arc<dyn FileFormat>,
}

impl Format {
    pub fn resolve(
        input_format: &str,
        output_format: &str,
        serde: &str,
        properties: &Properties,
        settings: &Settings,
    ) -> Result<Self> {
        let (container, inner) = classes::file_format(input_format, serde, properties, settings)?;
        Ok(Self { input_format: input_format.into(), output_format: output_format.into(), container, inner })
    }

    pub fn container(&self) -> Container {
        self.container
    }

    /// Whether several ranges of the file can be read side by side.
    pub fn splittable(&self, file_name: &str) -> bool {
        self.inner.splittable(file_name)
    }

    /// The rows of one split, in the file's order. No batch is empty, but selective filters make them small.
    pub fn open(&self, file: &InputFile, mut request: ReadRequest) -> Result<Batches> {
        if file.name.ends_with(".lzo.index") {
            // hadoop-lzo keeps these beside the data; they hold no rows.
            request.range = 0..0;
        } else if !self.splittable(&file.name) {
            request.range = if request.range.start == 0 && request.range.end > 0 { 0..u64::MAX } else { 0..0 };
        }
        request.range.end = request.range.end.min(file.size());
        if let Some(grain) = self.inner.bisection_grain().filter(|_| self.splittable(&file.name)) {
            let narrowed = bisect(&*self.inner, file, &request, grain);
            request.range = narrowed.map_err(|error| unreadable(&file.name, error))?;
        }
        if request.range.is_empty() {
            return Ok(Box::new(std::iter::empty()));
        }
        let chunks = self.inner.open(file, &request).map_err(|error| unreadable(&file.name, error))?;
        Ok(Box::new(Scan::new(file.name.clone(), chunks, request)))
    }

    /// The row count and column bounds of a whole file, where its footer has them.
    pub fn statistics(&self, file: &InputFile, request: &ReadRequest) -> Result<Option<FileStatistics>> {
        if file.size() == 0 {
            return Ok(Some(FileStatistics { rows: 0, columns: vec![Bounds::union([]); request.columns.len()] }));
        }
        self.inner.statistics(file, request).map_err(|error| unreadable(&file.name, error))
    }

    pub fn row_count(&self, file: &InputFile) -> Result<Option<u64>> {
        Ok(self.statistics(file, &ReadRequest::all([]))?.map(|statistics| statistics.rows))
    }

    /// The columns that a file declares, for `CREATE TABLE LIKE FILE`.
    pub fn columns(&self, file: &InputFile) -> Result<Vec<Field>> {
        self.inner.columns(file).map_err(|error| unreadable(&file.name, error))
    }

    /// Starts a file. Batches must hold exactly the Arrow types of `columns`.
    pub fn create(&self, sink: Sink, columns: &[Field]) -> Result<Box<dyn Writer>> {
        let Self { input_format, output_format, .. } = self;
        match Container::of(output_format) {
            None => Err(missing_class("output format", output_format)),
            Some(container) if container == self.container => self.inner.create(sink, columns),
            Some(_) => Err(Error::semantic(format_args!("{input_format} can't read what {output_format} writes"))),
        }
    }

    /// Starts a file of a transactional table. New rows get the ids from `first` on.
    pub fn create_events(&self, sink: Sink, columns: &[Field], first: RowId) -> Result<EventWriter> {
        self.inner.create_events(sink, columns, first)
    }

    /// What the names of new files end in, such as `.gz`.
    pub fn extension(&self) -> &str {
        self.inner.extension()
    }
}

impl fmt::Debug for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.container.fmt(f)
    }
}

pub(crate) fn missing_class(kind: &str, class: &str) -> Error {
    Error::semantic(format_args!("Cannot find class '{class}': skep has no such {kind}, and runs no Java"))
}

pub(crate) fn unreadable(file_name: &str, error: Error) -> Error {
    error.context(format_args!("cannot read {file_name}"))
}
