//! Text files: a row on each line, perhaps compressed as a whole.

mod lines;

use std::io::Write;

use skep_base::{Error, Result, Settings};
use skep_types::Field;

pub use lines::{BYTE_ORDER_MARK, Ending, Input, Lines};

use crate::codec::{self, Codec, Compressor};
use crate::scan::Chunks;
use crate::serde::delimited::separator;
use crate::serde::{EncodedRows, RecordSink, RowFormat};
use crate::{FileFormat, InputFile, Properties, ReadRequest, Sink, Writer};

pub struct TextFile {
    rows: RowFormat,
    terminator: Option<Vec<u8>>,
    written_terminator: Vec<u8>,
    header_lines: usize,
    footer_lines: usize,
    /// A codec that doesn't exist is an error only for those who write.
    output_codec: Result<Option<Codec>>,
    extension: String,
}

impl TextFile {
    pub fn new(rows: RowFormat, properties: &Properties, settings: &Settings) -> Result<Self> {
        const TERMINATOR: &str = "textinputformat.record.delimiter";
        let terminator = properties.get(TERMINATOR).map_or(settings.text(TERMINATOR), String::as_str);
        let line_break = [separator(properties.get("line.delim"), b'\n')];
        let output_codec = Codec::for_output(settings);
        let extension = match (settings.text("hive.output.file.extension"), &output_codec) {
            ("", Ok(Some(codec))) => codec.extension().to_owned(),
            // Readers know a codec by its extension alone.
            (own, Ok(Some(codec))) if !own.ends_with(codec.extension()) => format!("{own}{}", codec.extension()),
            (own, _) => own.to_owned(),
        };
        Ok(Self {
            rows,
            terminator: Some(terminator.as_bytes().to_vec()).filter(|bytes| !bytes.is_empty()),
            written_terminator: if terminator.is_empty() { &line_break } else { terminator.as_bytes() }.to_vec(),
            header_lines: line_count(properties, "skip.header.line.count")?,
            footer_lines: line_count(properties, "skip.footer.line.count")?,
            output_codec,
            extension,
        })
    }
}

/// The number of lines in a header or a footer.
pub fn line_count(properties: &Properties, key: &str) -> Result<usize> {
    let Some(count) = properties.get(key) else { return Ok(0) };
    match count.trim().parse::<i32>() {
        Ok(count) => Ok(count.max(0) as usize),
        Err(_) => Err(Error::semantic(format_args!("{key} must be a number of lines, not '{count}'"))),
    }
}

impl FileFormat for TextFile {
    /// A terminator of several bytes may overlap itself, so only a reading from the start is sure to find it.
    fn splittable(&self, file_name: &str) -> bool {
        Codec::of_file(file_name).is_none()
            && self.footer_lines == 0
            && self.terminator.as_ref().is_none_or(|terminator| terminator.len() == 1)
    }

    fn bisection_grain(&self) -> Option<u64> {
        Some(16 << 10)
    }

    fn open(&self, file: &InputFile, request: &ReadRequest) -> Result<Box<dyn Chunks>> {
        let (input, mut range) = match Codec::of_file(&file.name) {
            Some(codec) => (Input::Stream(codec.reader(file.stream(0))?), 0..u64::MAX),
            None => (Input::File(file.clone()), request.range.clone()),
        };
        let ending = self.terminator.clone().map_or(Ending::LineBreak, Ending::Terminator);
        let mut lines = Lines::new(input, ending, request.batch_rows);
        lines.trim(self.header_lines, self.footer_lines)?;
        let is_first = range.start == 0;
        if let Some(is_document) =
            self.rows.document_test().filter(|_| self.terminator.is_none() && self.footer_lines == 0)
            && is_document(lines.peek(if is_first { request.batch_rows } else { 0 })?)
        {
            // Only a reading from the start can tell where its rows are.
            lines.ending = Ending::JsonObject;
            range = 0..if is_first { u64::MAX } else { 0 };
        }
        lines.restrict(range)?;
        self.rows.chunks(Box::new(lines), &file.name, request)
    }

    fn create(&self, sink: Sink, columns: &[Field]) -> Result<Box<dyn Writer>> {
        let sink = LineSink(codec::output(sink, self.output_codec.clone()?)?);
        self.rows.writer(Box::new(sink), EncodedRows::lines(&self.written_terminator), columns)
    }

    fn extension(&self) -> &str {
        &self.extension
    }
}

struct LineSink(Box<dyn Compressor<Sink>>);

impl RecordSink for LineSink {
    fn write(&mut self, rows: &EncodedRows) -> Result<()> {
        Ok(self.0.write_all(&rows.data)?)
    }

    fn finish(self: Box<Self>) -> Result<()> {
        Ok(self.0.finish()?.flush()?)
    }
}
