//! OpenCSVSerde: a line of quoted fields, all of them strings whatever the table declares.

use std::sync::Arc;

use arrow::array::{ArrayRef, BinaryViewBuilder, RecordBatch};
use skep_base::{Error, Result, Settings};
use skep_types::print::{self, Printer};
use skep_types::{Field, HiveType, Zone};

use crate::Properties;
use crate::column::{Cell, View};
use crate::misfits::{Findings, Flaw};
use crate::scan::Selection;
use crate::serde::{BadCells, EncodedRows, Records, RowDecoder, RowEncoder, RowSerDe, is_blank};

pub fn serde(properties: &Properties, settings: &Settings) -> Result<Arc<dyn RowSerDe>> {
    let character = |key: &str, default| properties.get(key).and_then(|value| value.chars().next()).unwrap_or(default);
    let (separator, quote, written_escape) =
        (character("separatorChar", ','), character("quoteChar", '"'), character("escapeChar", '"'));
    // The library's writer and its reader have different defaults.
    let escape = if written_escape == '"' { '\\' } else { written_escape };
    if separator == quote || separator == escape || quote == escape && quote != '\0' {
        return Err(Error::semantic("The separator, quote, and escape characters must be different"));
    }
    let bytes = |character: char| character.to_string().into_bytes();
    Ok(Arc::new(OpenCsv {
        separator: bytes(separator),
        quote: bytes(quote),
        escape: bytes(escape),
        quote_escape: bytes(if written_escape == '"' { quote } else { escape }),
        quote_all: properties.get("applyQuotesToAll").is_none_or(|flag| flag.eq_ignore_ascii_case("true")),
        zone: Zone::from_settings(settings)?,
    }))
}

#[derive(Clone)]
struct OpenCsv {
    separator: Vec<u8>,
    quote: Vec<u8>,
    escape: Vec<u8>,
    /// What is written before a quote inside a field.
    quote_escape: Vec<u8>,
    quote_all: bool,
    zone: Zone,
}

impl OpenCsv {
    /// Appends the text of up to `limit` fields, and where each ends. A field whose quote isn't closed is left out.
    fn split(&self, line: &[u8], limit: usize, text: &mut Vec<u8>, ends: &mut Vec<usize>) -> Option<Flaw> {
        let mut flaw = None;
        let (mut rest, mut start) = (line, text.len());
        let (mut in_quotes, mut in_field) = (false, false);
        while !rest.is_empty() && ends.len() < limit {
            let plain = memchr::memchr3(self.separator[0], self.quote[0], self.escape[0], rest).unwrap_or(rest.len());
            let escapable = in_quotes || in_field;
            if let Some(after) = rest.strip_prefix(&self.escape[..]) {
                let escaped = [&self.quote, &self.escape].into_iter().find(|mark| escapable && after.starts_with(mark));
                text.extend(escaped.into_iter().flatten());
                flaw = flaw.or(escaped.is_none().then_some(Flaw::LostEscape));
                rest = &after[escaped.map_or(0, Vec::len)..];
            } else if let Some(after) = rest.strip_prefix(&self.quote[..]) {
                let (before, doubled) = (&line[..line.len() - rest.len()], escapable && after.starts_with(&self.quote));
                let is_inner = before.len() > 2
                    && !before.ends_with(&self.separator)
                    && !after.is_empty()
                    && !after.starts_with(&self.separator);
                if !doubled && is_inner && text.len() > start && text[start..].trim_ascii().is_empty() {
                    text.truncate(start);
                } else if doubled || is_inner {
                    text.extend_from_slice(&self.quote);
                }
                (in_quotes, in_field) = (in_quotes == doubled, !in_field);
                rest = &after[if doubled { self.quote.len() } else { 0 }..];
            } else if let Some(after) = rest.strip_prefix(&self.separator[..]).filter(|_| !in_quotes) {
                ends.push(text.len());
                (rest, start, in_field) = (after, text.len(), false);
            } else {
                text.extend_from_slice(&rest[..plain.max(1)]);
                (rest, in_field) = (&rest[plain.max(1)..], true);
            }
        }
        if !line.is_empty() && !in_quotes && ends.len() < limit {
            ends.push(text.len());
        }
        in_quotes.then_some(Flaw::OpenQuote).or(flaw)
    }

    /// Unlike Hive, it also escapes the backslashes that a reader would drop.
    fn put_field(&self, mut text: &[u8], out: &mut Vec<u8>) {
        let has = |mark: &Vec<u8>| memchr::memmem::find(text, mark).is_some();
        let quoted = self.quote != b"\0"
            && (self.quote_all || [&self.separator, &self.quote, &self.escape].into_iter().any(has));
        let quote = if quoted { &self.quote[..] } else { &[] };
        out.extend_from_slice(quote);
        while let Some(place) = memchr::memchr2(self.quote[0], self.escape[0], text) {
            out.extend_from_slice(&text[..place]);
            if text[place..].starts_with(&self.quote) {
                out.extend_from_slice(&self.quote_escape);
            } else if text[place..].starts_with(&self.escape) {
                out.extend_from_slice(&self.escape);
            }
            out.push(text[place]);
            text = &text[place + 1..];
        }
        out.extend_from_slice(text);
        out.extend_from_slice(quote);
    }
}

impl RowSerDe for OpenCsv {
    fn decoder(&self, stored: &[Field], wanted: &[usize]) -> Result<Box<dyn RowDecoder>> {
        let (text, cells, found) = Default::default();
        let (width, wanted) = (stored.len(), wanted.to_vec());
        Ok(Box::new(Decoder { serde: self.clone(), width, wanted, text, cells, found, saw_whole_row: false }))
    }

    fn fields(&self, line: &[u8]) -> Option<Vec<Vec<u8>>> {
        let (mut text, mut ends) = (Vec::new(), vec![0]);
        self.split(line, usize::MAX, &mut text, &mut ends);
        Some(ends.windows(2).map(|ends| text[ends[0]..ends[1]].to_vec()).collect())
    }

    fn encoder(&self, columns: &[Field]) -> Result<Box<dyn RowEncoder>> {
        Ok(Box::new(Encoder { serde: self.clone(), columns: columns.to_vec() }))
    }

    fn delivered(&self, stored: &[Field]) -> Vec<Field> {
        stored.iter().map(|column| Field::new(&column.name, HiveType::String)).collect()
    }
}

struct Decoder {
    serde: OpenCsv,
    /// The number of columns.
    width: usize,
    wanted: Vec<usize>,
    text: Vec<u8>,
    /// For each row and wanted column, where it lies in `text`.
    cells: Vec<Option<(usize, usize)>>,
    found: Findings,
    /// A file whose rows are all short is one from before columns were added.
    saw_whole_row: bool,
}

impl RowDecoder for Decoder {
    fn load(&mut self, records: &Records) -> Result<()> {
        self.text.clear();
        self.cells.clear();
        let count = self.wanted.iter().max().map_or(0, |last| last + 1);
        // One more field shows whether a row has too many.
        let limit = count + usize::from(count == self.width);
        let (mut ends, mut short) = (Vec::new(), Vec::new());
        for (row, line) in records.iter().enumerate() {
            let start = self.text.len();
            ends.clear();
            match self.serde.split(line, limit, &mut self.text, &mut ends) {
                _ if self.width > 1 && is_blank(line, self.serde.separator[0]) => {
                    self.found.add(Flaw::Blank, row, line)
                }
                Some(flaw) => self.found.add(flaw, row, line),
                None if ends.len() < count => short.push(row),
                None if matches!(ends[count.saturating_sub(1)..], [last, more] if last < more) => {
                    self.found.add(Flaw::ManyFields, row, line)
                }
                None => {}
            }
            self.saw_whole_row |= ends.len() >= count;
            let span = |&field: &usize| {
                ends.get(field).map(|&end| (field.checked_sub(1).map_or(start, |before| ends[before]), end))
            };
            self.cells.extend(self.wanted.iter().map(span));
        }
        for row in short.into_iter().filter(|_| self.saw_whole_row && self.width > 1) {
            self.found.add(Flaw::FewFields, row, records.row(row));
        }
        Ok(())
    }

    fn flaws(&mut self, _records: &Records) -> Findings {
        std::mem::take(&mut self.found)
    }

    fn column(&mut self, column: usize, _: &Records, rows: &Selection, _: &mut BadCells) -> Result<ArrayRef> {
        let mut strings = BinaryViewBuilder::with_capacity(rows.len());
        for row in rows.iter() {
            strings
                .append_option(self.cells[row * self.wanted.len() + column].map(|(start, end)| &self.text[start..end]));
        }
        Ok(Arc::new(strings.finish()))
    }
}

struct Encoder {
    serde: OpenCsv,
    columns: Vec<Field>,
}

impl RowEncoder for Encoder {
    fn encode(&mut self, batch: &RecordBatch, out: &mut EncodedRows) -> Result<()> {
        let views = View::of_batch(batch, &self.columns);
        let printers: Vec<_> = batch
            .columns()
            .iter()
            .zip(&views)
            .map(|(array, view)| Printer::new(array, view.ty, &self.serde.zone))
            .collect();
        let mut text = Vec::new();
        for row in 0..batch.num_rows() {
            for (place, (view, printer)) in views.iter().zip(&printers).enumerate() {
                out.data.extend(self.serde.separator.iter().filter(|_| place > 0));
                text.clear();
                match (view.get(row), view.ty) {
                    (Cell::Null, _) => continue,
                    (Cell::Wide(digits), HiveType::Decimal { scale, .. }) => {
                        print::decimal_trimmed(digits, *scale, &mut text)
                    }
                    _ => printer.write_value(row, &mut text),
                }
                self.serde.put_field(&text, &mut out.data);
            }
            out.end_row();
        }
        Ok(())
    }
}
