//! A CSV file as chunks of rows.

use std::sync::Arc;

use arrow::array::ArrayRef;
use skep_base::{Error, Result};
use skep_types::{Field, HiveType};

use super::Csv;
use super::cells::CellReader;
use super::header::{match_names, other_separator, wrong_separator};
use super::records::{Fields, Place, RecordReader};
use crate::column::{Builder, Conversion};
use crate::misfits::{Findings, Flaw};
use crate::scan::{Chunks, Selection};
use crate::serde::is_blank;
use crate::{InputFile, Misfits, ReadRequest, Wanted, codec};

/// A chunk ends early once it holds this many bytes.
const CHUNK_BYTES: usize = 8 << 20;

pub struct CsvChunks {
    csv: Csv,
    reader: RecordReader,
    columns: Vec<Origin>,
    /// The number of fields in every record.
    width: usize,
    batch_rows: usize,
    fields: Fields,
    places: Vec<Place>,
    file_name: Arc<str>,
    misfits: Arc<Misfits>,
}

enum Origin {
    Field { number: usize, stored: Field, conversion: Conversion },
    Missing(HiveType),
}

impl CsvChunks {
    pub fn open(csv: Csv, file: &InputFile, request: &ReadRequest) -> Result<Self> {
        let mut reader = RecordReader::new(codec::content(file)?, csv.charset, csv.separator, csv.quote)?;
        for _ in 0..csv.title_lines {
            if !reader.next_line()? {
                break;
            }
        }
        let header = if csv.has_header { read_header(&mut reader, csv.separator)? } else { None };
        let (width, numbers) = match header {
            Some((header, line)) => {
                reader.padded =
                    header.len() > 1 && (1..header.len()).all(|field| matches!(header.get(field), ([b' ', ..], false)));
                let explain = |error| other_separator(reader.line(), line, csv.separator).unwrap_or(error);
                (header.len(), match_names(&header, &request.stored).map_err(explain)?)
            }
            None => (request.stored.len(), (0..request.stored.len()).map(Some).collect()),
        };
        let origin = |wanted: &Wanted| {
            let Some(&Some(number)) = numbers.get(wanted.position) else {
                return Ok(Origin::Missing(wanted.ty.clone()));
            };
            let stored = request.stored[wanted.position].clone();
            Ok(Origin::Field { number, conversion: Conversion::new(&stored.ty, &wanted.ty, &csv.casts)?, stored })
        };
        let columns = request.columns.iter().map(origin).collect::<Result<_>>()?;
        Ok(Self {
            csv,
            reader,
            columns,
            width,
            batch_rows: request.batch_rows,
            fields: Fields::default(),
            places: Vec::new(),
            file_name: file.name.clone(),
            misfits: request.misfits.clone(),
        })
    }
}

/// The header and its line. Before it may come empty lines, and Excel's `sep=;`.
fn read_header(reader: &mut RecordReader, separator: u8) -> Result<Option<(Fields, u64)>> {
    let mut header = Fields::default();
    while let Some(Place { line, .. }) = reader.read(&mut header)? {
        match reader.line() {
            [b's', b'e', b'p', b'=', found] if *found != separator => {
                return Err(wrong_separator(line, *found, separator));
            }
            [] | [b's', b'e', b'p', b'=', _] | b"sep=" => header.clear(),
            _ => return Ok(Some((header, line))),
        }
    }
    Ok(None)
}

impl Chunks for CsvChunks {
    fn advance(&mut self) -> Result<Option<usize>> {
        self.fields.clear();
        self.places.clear();
        let mut blank = Findings::default();
        while self.places.len() < self.batch_rows.max(1) && self.fields.bytes() < CHUNK_BYTES {
            let before = self.fields.len();
            let Some(place) = self.reader.read(&mut self.fields)? else { break };
            match self.fields.len() - before {
                found if found == self.width => {
                    // A row of NULLs is written so, but more often it is what a spreadsheet leaves of an empty row.
                    if found > 1
                        && self.fields.get(before).0.is_empty()
                        && is_blank(self.reader.line(), self.csv.separator)
                    {
                        blank.add(Flaw::Blank, self.places.len(), self.reader.line());
                    }
                    self.places.push(place);
                }
                1 if matches!(self.fields.get(before), (text, false) if text.trim_ascii().is_empty()) => {
                    self.fields.pop()
                }
                found => {
                    let (line, width) = (place.line, self.width);
                    let separator =
                        other_separator(self.reader.line(), line, self.csv.separator).filter(|_| found == 1);
                    let count =
                        || Error::execution(format_args!("line {line}: expected {width} fields, and found {found}"));
                    return Err(separator.unwrap_or_else(count));
                }
            }
        }
        blank.report(&self.misfits, &self.file_name, |row| self.places[row].offset);
        Ok((!self.places.is_empty()).then_some(self.places.len()))
    }

    fn column(&mut self, column: usize, rows: &Selection) -> Result<ArrayRef> {
        let (number, Field { name, ty }, conversion) = match &self.columns[column] {
            Origin::Field { number, stored, conversion } => (number, stored, conversion),
            Origin::Missing(ty) => return Ok(ty.null_array(rows.len())),
        };
        let (mut cells, mut builder) = (CellReader::new(&self.csv, ty), Builder::new(ty));
        for row in rows.iter() {
            let (text, quoted) = self.fields.get(row * self.width + number);
            if !cells.push(text, quoted, &mut builder) {
                let (line, text) = (self.places[row].line, String::from_utf8_lossy(&text[..text.len().min(80)]));
                return Err(Error::execution(format_args!(
                    "line {line}, column {name}: {text:?} doesn't fit the type {ty}"
                )));
            }
        }
        conversion.apply(&builder.finish())
    }

    fn place(&self, row: usize) -> (u64, u64) {
        (self.places[row].offset, 0)
    }

    fn raw_size(&self, row: usize) -> Option<u64> {
        let lengths = (0..self.width).map(|field| self.fields.get(row * self.width + field).0.len() as u64 + 1);
        Some(lengths.sum::<u64>() - 1)
    }
}
