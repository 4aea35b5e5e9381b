//! SerDes that keep a row in one run of bytes: a line of text, or the value of a SequenceFile record.

pub(crate) mod binary;
mod cells;
mod charset;
pub(crate) mod delimited;
mod opening;
pub(crate) mod regex;
mod rows;
mod values;

use std::ops::Range;

use arrow::array::{ArrayRef, RecordBatch};
use arrow::buffer::Buffer;
use skep_base::Result;
use skep_types::Field;

pub(crate) use cells::{CellSerDe, Cells, Span};
pub(crate) use charset::Charset;
pub(crate) use rows::{BatchEncoder, RecordSink, RecordSource, RowFormat};
pub use values::TextValues;

use crate::misfits::Findings;
use crate::scan::Selection;

pub trait RowSerDe: Send + Sync {
    /// A decoder for the `wanted` positions of rows that hold `stored`. Each is inside `stored`.
    fn decoder(&self, stored: &[Field], wanted: &[usize]) -> Result<Box<dyn RowDecoder>>;

    fn encoder(&self, columns: &[Field]) -> Result<Box<dyn RowEncoder>>;

    /// The columns as the SerDe delivers them, where that is not as they were declared.
    fn delivered(&self, stored: &[Field]) -> Vec<Field> {
        stored.to_vec()
    }

    /// All fields of a line, if the SerDe finds them by a separator.
    fn fields(&self, _line: &[u8]) -> Option<Vec<Vec<u8>>> {
        None
    }

    /// Tells from the start of a text file whether it holds JSON objects that aren't one to a line.
    fn document_test(&self) -> Option<fn(&[u8]) -> bool> {
        None
    }
}

pub trait RowDecoder: Send {
    /// Moves to new records. A decoder that can't take columns one by one does all of its work here.
    fn load(&mut self, records: &Records) -> Result<()>;

    /// What is amiss with the rows that were just loaded.
    fn flaws(&mut self, _records: &Records) -> Findings {
        Findings::default()
    }

    /// The selected rows of the column at `wanted[column]`, in its delivered type.
    fn column(&mut self, column: usize, records: &Records, rows: &Selection, bad: &mut BadCells) -> Result<ArrayRef>;
}

pub trait RowEncoder: Send {
    /// Appends each row's bytes to `out.data`, and calls [`EncodedRows::end_row`] after each.
    fn encode(&mut self, batch: &RecordBatch, out: &mut EncodedRows) -> Result<()>;
}

/// Serialized rows in one buffer, which string columns may point into.
#[derive(Clone, Debug, Default)]
pub struct Records {
    pub data: Buffer,
    /// Where each row lies in `data`, without its terminator.
    pub spans: Vec<Range<u32>>,
}

impl Records {
    pub fn len(&self) -> usize {
        self.spans.len()
    }

    pub fn is_empty(&self) -> bool {
        self.spans.is_empty()
    }

    #[inline]
    pub fn row(&self, row: usize) -> &[u8] {
        let span = &self.spans[row];
        &self.data[span.start as usize..span.end as usize]
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[u8]> {
        (0..self.len()).map(|row| self.row(row))
    }
}

/// The flaws of the cells of one column.
pub type BadCells = Findings;

/// Serialized rows on their way to a file.
#[derive(Clone, Debug, Default)]
pub struct EncodedRows {
    pub data: Vec<u8>,
    terminator: Vec<u8>,
    ends: Vec<usize>,
}

impl EncodedRows {
    /// Rows that each end in `terminator`, so that `data` is ready to be written as it is.
    pub fn lines(terminator: &[u8]) -> Self {
        Self { terminator: terminator.to_vec(), ..Self::default() }
    }

    #[inline]
    pub fn end_row(&mut self) {
        self.terminator.iter().for_each(|&byte| self.data.push(byte));
        self.ends.push(self.data.len());
    }

    /// Each row without its terminator.
    pub fn rows(&self) -> impl Iterator<Item = &[u8]> {
        let starts = std::iter::once(&0).chain(&self.ends);
        starts.zip(&self.ends).map(|(&start, &end)| &self.data[start..end - self.terminator.len()])
    }

    pub fn clear(&mut self) {
        self.data.clear();
        self.ends.clear();
    }
}

/// Whether a line has no value in it. Spreadsheets save an empty row as its separators.
#[inline]
pub fn is_blank(line: &[u8], separator: u8) -> bool {
    line.iter().all(|&byte| byte == b' ' || byte == separator && USUAL_SEPARATORS.contains(&byte))
}

/// Those that people and spreadsheets use.
pub const USUAL_SEPARATORS: &[u8] = b",;\t|";
