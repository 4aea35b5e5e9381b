//! RegexSerDe: each group of a regular expression is a column.

use std::fmt::Display;

use arrow::array::{ArrayRef, RecordBatch};
use fancy_regex::Regex;
use skep_base::{Error, Result, Settings};
use skep_types::{Field, java_regex};

use super::{BadCells, EncodedRows, Records, RowDecoder, RowEncoder, RowSerDe, TextValues};
use crate::Properties;
use crate::column::{Builder, View};
use crate::misfits::{Findings, Flaw};
use crate::scan::Selection;

#[derive(Clone)]
pub struct RegexSerDe {
    regex: Regex,
    /// How the contrib SerDe writes a row: `%1$s %2$s`.
    output_format: Option<String>,
    values: TextValues,
}

impl RegexSerDe {
    pub fn new(properties: &Properties, settings: &Settings) -> Result<Self> {
        let pattern = properties.get("input.regex");
        let pattern = pattern.ok_or_else(|| Error::semantic("RegexSerDe needs the property input.regex"))?;
        let ignore_case = properties.get("input.regex.case.insensitive");
        let flags = if ignore_case.is_some_and(|flag| flag.eq_ignore_ascii_case("true")) { "si" } else { "s" };
        let invalid =
            |error: &dyn Display| Error::semantic(format_args!("input.regex is no regular expression: {error}"));
        let whole_line = format!(r"(?{flags})\A(?:{pattern})\z");
        let translated = java_regex::translate(&whole_line, true).map_err(|error| invalid(&error))?;
        let regex = Regex::new(&translated.pattern).map_err(|error| invalid(&error))?;
        let output_format = properties.get("output.format.string").cloned();
        Ok(Self { regex, output_format, values: TextValues::new(properties, settings)? })
    }
}

impl RowSerDe for RegexSerDe {
    fn decoder(&self, stored: &[Field], wanted: &[usize]) -> Result<Box<dyn RowDecoder>> {
        let (groups, columns) = (self.regex.captures_len() - 1, stored.len());
        if groups != columns {
            return Err(Error::semantic(format_args!(
                "input.regex has {groups} groups, but there are {columns} columns"
            )));
        }
        if let Some(Field { name, ty }) = stored.iter().find(|column| column.ty.is_complex()) {
            return Err(Error::semantic(format_args!("RegexSerDe can't read the column {name} of type {ty}")));
        }
        let column = |&position: &usize| Column {
            group: position + 1,
            builder: Builder::new(&stored[position].ty),
            array: stored[position].ty.empty_array(),
            bad: BadCells::default(),
        };
        Ok(Box::new(Decoder {
            serde: self.clone(),
            columns: wanted.iter().map(column).collect(),
            found: Findings::default(),
        }))
    }

    fn encoder(&self, columns: &[Field]) -> Result<Box<dyn RowEncoder>> {
        let format = self.output_format.as_ref();
        let format = format.ok_or_else(|| Error::semantic("RegexSerDe can't write without output.format.string"))?;
        let pieces = pieces(format, columns.len()).ok_or_else(|| {
            Error::semantic(format_args!("output.format.string may name columns only as %s or %1$s: '{format}'"))
        })?;
        Ok(Box::new(Encoder { pieces, columns: columns.to_vec(), values: self.values.clone() }))
    }
}

struct Decoder {
    serde: RegexSerDe,
    columns: Vec<Column>,
    found: Findings,
}

struct Column {
    group: usize,
    builder: Builder,
    array: ArrayRef,
    bad: BadCells,
}

impl RowDecoder for Decoder {
    /// A line that doesn't match is a row of NULLs.
    fn load(&mut self, records: &Records) -> Result<()> {
        if self.columns.is_empty() {
            return Ok(());
        }
        self.columns.iter_mut().for_each(|column| column.bad = BadCells::default());
        for (row, line) in records.iter().enumerate() {
            let text = String::from_utf8_lossy(line);
            let groups = self.serde.regex.captures(&*text).map_err(Error::execution)?;
            if groups.is_none() {
                self.found.add(Flaw::Unmatched, row, line);
            }
            for Column { group, builder, bad, .. } in &mut self.columns {
                match groups.as_ref().and_then(|groups| groups.get(*group)).map(|cell| cell.as_str().as_bytes()) {
                    None => builder.push_null(),
                    Some(cell) => match self.serde.values.push(cell, builder) {
                        Err(flaw) if !cell.is_empty() => bad.add(flaw, row, cell),
                        _ => {}
                    },
                }
            }
        }
        self.columns.iter_mut().for_each(|column| column.array = column.builder.finish());
        Ok(())
    }

    fn flaws(&mut self, _records: &Records) -> Findings {
        std::mem::take(&mut self.found)
    }

    fn column(&mut self, column: usize, _records: &Records, rows: &Selection, bad: &mut BadCells) -> Result<ArrayRef> {
        *bad = std::mem::take(&mut self.columns[column].bad);
        rows.take(&self.columns[column].array)
    }
}

enum Piece {
    Text(String),
    Column(usize),
}

fn pieces(mut format: &str, columns: usize) -> Option<Vec<Piece>> {
    let (mut pieces, mut unnumbered) = (Vec::new(), 0..);
    while let Some((text, rest)) = format.split_once('%') {
        pieces.push(Piece::Text(text.into()));
        let (piece, rest) = match rest.strip_prefix('%') {
            Some(rest) => (Piece::Text("%".into()), rest),
            None => {
                let (number, rest) = rest.split_once('s')?;
                let column = match number {
                    "" => unnumbered.next()?,
                    _ => number.strip_suffix('$')?.parse::<usize>().ok()?.checked_sub(1)?,
                };
                (Piece::Column(Some(column).filter(|&column| column < columns)?), rest)
            }
        };
        pieces.push(piece);
        format = rest;
    }
    pieces.push(Piece::Text(format.into()));
    Some(pieces)
}

struct Encoder {
    pieces: Vec<Piece>,
    columns: Vec<Field>,
    values: TextValues,
}

impl RowEncoder for Encoder {
    fn encode(&mut self, batch: &RecordBatch, out: &mut EncodedRows) -> Result<()> {
        let views = View::of_batch(batch, &self.columns);
        for row in 0..batch.num_rows() {
            for piece in &self.pieces {
                match *piece {
                    Piece::Text(ref text) => out.data.extend_from_slice(text.as_bytes()),
                    Piece::Column(at) if views[at].is_null(row) => out.data.extend_from_slice(b"null"),
                    Piece::Column(at) => self.values.write(&views[at].get(row), views[at].ty, &mut out.data),
                }
            }
            out.end_row();
        }
        Ok(())
    }
}
