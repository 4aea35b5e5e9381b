//! Joins any row SerDe to any container of records.

use std::sync::Arc;

use arrow::array::{ArrayRef, RecordBatch};
use skep_base::{Result, Settings};
use skep_types::Field;
use skep_types::cast::CastOptions;

use super::charset::Charset;
use super::{BadCells, EncodedRows, Records, RowDecoder, RowEncoder, RowSerDe, opening};
use crate::column::Projection;
use crate::scan::{Chunks, Selection};
use crate::{Misfits, Properties, ReadRequest, Writer, classes};

/// A container that is being read.
pub trait RecordSource: Send {
    /// Replaces `records` with the next ones, or says `false` at the end.
    fn next(&mut self, records: &mut Records) -> Result<bool>;

    /// See [`Chunks::place`].
    fn place(&self, records: &Records, row: usize) -> (u64, u64);

    /// If the first records are those at the top of a text file: the last line that was skipped, or an empty one.
    fn header(&self) -> Option<&[u8]> {
        None
    }
}

/// A container that is being written.
pub trait RecordSink: Send {
    fn write(&mut self, rows: &EncodedRows) -> Result<()>;

    fn buffered_bytes(&self) -> usize {
        0
    }

    fn flush(&mut self) -> Result<()> {
        Ok(())
    }

    fn finish(self: Box<Self>) -> Result<()>;
}

/// A row SerDe with the options that all of them share.
pub struct RowFormat {
    serde: Arc<dyn RowSerDe>,
    /// Whether rows are Hadoop's `BytesWritable`, not its `Text`.
    pub binary: bool,
    charset: Option<Charset>,
    casts: CastOptions,
}

impl RowFormat {
    pub fn resolve(class: &str, properties: &Properties, settings: &Settings) -> Result<Self> {
        let serde = classes::row_serde(class, properties, settings)?;
        let binary = class == classes::LAZY_BINARY_SERDE;
        let charset = if binary { None } else { Charset::of(properties)? };
        Ok(Self { serde, binary, charset, casts: CastOptions::from_settings(settings)? })
    }

    /// See [`RowSerDe::document_test`].
    pub fn document_test(&self) -> Option<fn(&[u8]) -> bool> {
        self.serde.document_test()
    }

    pub fn chunks(
        &self,
        source: Box<dyn RecordSource>,
        name: &Arc<str>,
        request: &ReadRequest,
    ) -> Result<Box<dyn Chunks>> {
        let projection = Projection::new(name, &self.serde.delivered(&request.stored), request, &self.casts)?;
        Ok(Box::new(RowChunks {
            decoder: self.serde.decoder(&request.stored, projection.positions())?,
            source,
            projection,
            charset: self.charset,
            serde: self.serde.clone(),
            stored: request.stored.clone(),
            is_at_start: true,
            file_name: name.clone(),
            misfits: request.misfits.clone(),
            records: Records::default(),
            transcoded: None,
        }))
    }

    pub fn encoder(&self, rows: EncodedRows, columns: &[Field]) -> Result<BatchEncoder> {
        let transcoded = self.charset.map(|charset| (charset, rows.clone()));
        Ok(BatchEncoder { encoder: self.serde.encoder(columns)?, rows, transcoded })
    }

    pub fn writer(&self, sink: Box<dyn RecordSink>, rows: EncodedRows, columns: &[Field]) -> Result<Box<dyn Writer>> {
        Ok(Box::new(RowWriter { encoder: self.encoder(rows, columns)?, sink }))
    }
}

struct RowChunks {
    source: Box<dyn RecordSource>,
    decoder: Box<dyn RowDecoder>,
    projection: Projection,
    charset: Option<Charset>,
    records: Records,
    /// The records in UTF-8, if the file isn't.
    transcoded: Option<Records>,
    serde: Arc<dyn RowSerDe>,
    stored: Arc<[Field]>,
    is_at_start: bool,
    file_name: Arc<str>,
    misfits: Arc<Misfits>,
}

impl Chunks for RowChunks {
    fn advance(&mut self) -> Result<Option<usize>> {
        if !self.source.next(&mut self.records)? {
            return Ok(None);
        }
        self.transcoded = self.charset.map(|charset| charset.decode(&self.records));
        let records = self.transcoded.as_ref().unwrap_or(&self.records);
        let offset = |row| self.source.place(&self.records, row).0;
        if std::mem::take(&mut self.is_at_start)
            && let Some(header) = self.source.header()
        {
            opening::flaws(&*self.serde, &self.stored, header, records).report(&self.misfits, &self.file_name, offset);
        }
        self.decoder.load(records)?;
        self.decoder.flaws(records).report(&self.misfits, &self.file_name, offset);
        Ok(Some(self.records.len()))
    }

    fn column(&mut self, column: usize, rows: &Selection) -> Result<ArrayRef> {
        let records = self.transcoded.as_ref().unwrap_or(&self.records);
        let decode = |slot, bad: &mut BadCells| self.decoder.column(slot, records, rows, bad);
        self.projection.column(column, rows.len(), decode, |row| self.source.place(&self.records, row).0)
    }

    fn place(&self, row: usize) -> (u64, u64) {
        self.source.place(&self.records, row)
    }

    fn raw_size(&self, row: usize) -> Option<u64> {
        Some(self.records.row(row).len() as u64)
    }
}

pub struct BatchEncoder {
    encoder: Box<dyn RowEncoder>,
    rows: EncodedRows,
    transcoded: Option<(Charset, EncodedRows)>,
}

impl BatchEncoder {
    pub fn encode(&mut self, batch: &RecordBatch) -> Result<&EncodedRows> {
        self.rows.clear();
        self.encoder.encode(batch, &mut self.rows)?;
        let Some((charset, transcoded)) = &mut self.transcoded else { return Ok(&self.rows) };
        transcoded.clear();
        for row in self.rows.rows() {
            charset.encode(row, &mut transcoded.data);
            transcoded.end_row();
        }
        Ok(transcoded)
    }
}

struct RowWriter {
    encoder: BatchEncoder,
    sink: Box<dyn RecordSink>,
}

impl Writer for RowWriter {
    fn write(&mut self, batch: &RecordBatch) -> Result<()> {
        /// Keeps the encoder's buffer small, since a statement may have many files open.
        const ROWS: usize = 1024;
        (0..batch.num_rows()).step_by(ROWS).try_for_each(|start| {
            self.sink.write(self.encoder.encode(&batch.slice(start, ROWS.min(batch.num_rows() - start)))?)
        })
    }

    fn buffered_bytes(&self) -> usize {
        self.sink.buffered_bytes()
    }

    fn flush(&mut self) -> Result<()> {
        self.sink.flush()
    }

    fn finish(self: Box<Self>) -> Result<()> {
        self.sink.finish()
    }
}
