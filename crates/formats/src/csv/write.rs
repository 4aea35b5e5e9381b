//! Writes a CSV file, with quotes only where they are needed.

use std::io::Write;

use arrow::array::RecordBatch;
use skep_base::Result;
use skep_types::Field;

use super::Csv;
use crate::codec::{self, Compressor};
use crate::column::{Cell, View};
use crate::{Sink, Writer, json};

pub struct CsvWriter {
    csv: Csv,
    columns: Vec<Field>,
    out: Box<dyn Compressor<Sink>>,
}

impl CsvWriter {
    pub fn new(csv: Csv, sink: Sink, columns: &[Field]) -> Result<Self> {
        let mut writer = Self { out: codec::output(sink, csv.codec)?, csv, columns: columns.to_vec() };
        writer.put(&b"\n".repeat(writer.csv.title_lines))?;
        if writer.csv.has_header {
            let mut line = Vec::new();
            for column in columns {
                writer.put_field(column.name.as_bytes(), &mut line);
                line.push(writer.csv.separator);
            }
            end_line(&mut line);
            writer.put(&line)?;
        }
        Ok(writer)
    }

    fn put_field(&self, text: &[u8], line: &mut Vec<u8>) {
        let Csv { separator, quote, ref null, .. } = self.csv;
        let is_special = |byte: &u8| [separator, quote, b'\n', b'\r'].contains(byte);
        // A byte order mark would be dropped from the start of a file.
        if !(text.is_empty() || text == null || text.starts_with("\u{feff}".as_bytes()) || text.iter().any(is_special))
        {
            return line.extend_from_slice(text);
        }
        line.push(quote);
        for piece in text.split_inclusive(|&byte| byte == quote) {
            line.extend_from_slice(piece);
            line.extend(piece.ends_with(&[quote]).then_some(quote));
        }
        line.push(quote);
    }

    fn put(&mut self, lines: &[u8]) -> Result<()> {
        let Some(charset) = self.csv.charset else { return Ok(self.out.write_all(lines)?) };
        let mut encoded = Vec::with_capacity(lines.len());
        charset.encode(lines, &mut encoded);
        Ok(self.out.write_all(&encoded)?)
    }
}

/// Replaces the separator after the last field.
fn end_line(lines: &mut Vec<u8>) {
    lines.pop();
    lines.push(b'\n');
}

impl Writer for CsvWriter {
    fn write(&mut self, batch: &RecordBatch) -> Result<()> {
        let views = View::of_batch(batch, &self.columns);
        let (mut lines, mut text) = (Vec::new(), Vec::new());
        for row in 0..batch.num_rows() {
            for view in &views {
                match view.get(row) {
                    Cell::Null => lines.extend_from_slice(&self.csv.null),
                    Cell::Bytes(text) if view.ty.is_string() => self.put_field(text, &mut lines),
                    cell => {
                        text.clear();
                        match view.ty.is_complex() {
                            true => json::write_value(&self.csv.json, view, row, &mut text),
                            false => self.csv.values.write(&cell, view.ty, &mut text),
                        }
                        self.put_field(&text, &mut lines);
                    }
                }
                lines.push(self.csv.separator);
            }
            end_line(&mut lines);
        }
        self.put(&lines)
    }

    fn buffered_bytes(&self) -> usize {
        0
    }

    fn flush(&mut self) -> Result<()> {
        Ok(())
    }

    fn finish(self: Box<Self>) -> Result<()> {
        Ok(self.out.finish()?.flush()?)
    }
}
