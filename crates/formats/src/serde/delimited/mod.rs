//! Delimited text: LazySimpleSerDe, and MultiDelimitSerDe and ColumnarSerDe, which spell their cells alike.

mod digits;
mod fields;
mod nested;
mod parse;
mod write;

use std::sync::Arc;

use arrow::array::ArrayRef;
use bstr::ByteSlice;
use skep_base::{Error, Result, Settings};
use skep_types::{Field, HiveType};

use self::fields::Fields;
use super::{BadCells, CellSerDe, Cells, Records, RowDecoder, RowEncoder, RowSerDe, Span, TextValues, is_blank};
use crate::Properties;
use crate::column::View;
use crate::misfits::{Findings, Flaw};
use crate::scan::Selection;

#[derive(Clone)]
pub struct Delimited {
    field_separator: Vec<u8>,
    /// A separator for each level of nesting. The first is that of the row.
    separators: Vec<u8>,
    null: Vec<u8>,
    escape: Option<u8>,
    /// The bytes that are written with the escape before them.
    escaped: Arc<[bool; 256]>,
    last_takes_rest: bool,
    /// Whether complex columns are written as JSON, as for a TRANSFORM script.
    json: bool,
    values: TextValues,
}

/// Hive takes a number for the byte of that value, and otherwise the low byte of the first character.
pub fn separator(property: Option<&String>, default: u8) -> u8 {
    let Some(text) = property else { return default };
    text.parse::<i8>().map(|byte| byte as u8).ok().or(text.chars().next().map(|first| first as u8)).unwrap_or(default)
}

impl Delimited {
    pub fn new(properties: &Properties, settings: &Settings) -> Result<Self> {
        let flag = |key: &str| properties.get(key).is_some_and(|flag| flag.eq_ignore_ascii_case("true"));
        let either = |key: &str, older: &str| properties.get(key).or(properties.get(older));
        let chosen = [
            separator(either("field.delim", "serialization.format"), 1),
            // Hive 2 misspelled it, and its tables still say so.
            separator(either("collection.delim", "colelction.delim"), 2),
            separator(properties.get("mapkey.delim"), 3),
        ];
        let levels = match () {
            () if flag("hive.serialization.extend.additional.nesting.levels") => usize::MAX,
            () if flag("hive.serialization.extend.nesting.levels") => 24,
            () => 8,
        };
        let deeper = (4..32).filter(|byte| !b"\t\n\x0C\r\x1B".contains(byte)).chain(128..=255);
        let separators: Vec<u8> = chosen.into_iter().chain(deeper).take(levels).collect();

        let escape = properties.get("escape.delim").map(|text| separator(Some(text), b'\\'));
        let line_breaks: &[u8] = if flag("serialization.escape.crlf") { b"\r\n" } else { b"" };
        let mut escaped = [false; 256];
        separators.iter().chain(line_breaks).chain(&escape).for_each(|&byte| escaped[usize::from(byte)] = true);
        Ok(Self {
            field_separator: vec![chosen[0]],
            separators,
            null: properties.get("serialization.null.format").map_or(r"\N", String::as_str).into(),
            escape,
            escaped: Arc::new(escaped),
            last_takes_rest: flag("serialization.last.column.takes.rest"),
            json: flag("serialization.use.json.object"),
            values: TextValues::new(properties, settings)?,
        })
    }

    /// DelimitedJSONSerDe: complex values are written as JSON.
    pub fn with_json(properties: &Properties, settings: &Settings) -> Result<Self> {
        Ok(Self { json: true, ..Self::new(properties, settings)? })
    }

    /// MultiDelimitSerDe: all of `field.delim` separates the fields.
    pub fn with_long_separator(properties: &Properties, settings: &Settings) -> Result<Self> {
        let separator = properties.get("field.delim").filter(|separator| !separator.is_empty());
        let separator = separator.ok_or_else(|| Error::semantic("MultiDelimitSerDe needs the property field.delim"))?;
        let mut serde = Self { field_separator: separator.as_bytes().to_vec(), ..Self::new(properties, settings)? };
        serde.values.base64 = false;
        Ok(serde)
    }
}

/// The number of separators that a value of this type uses.
fn depth(ty: &HiveType) -> usize {
    let own = if matches!(ty, HiveType::Map(..)) { 2 } else { usize::from(ty.is_complex()) };
    own + ty.children().into_iter().map(depth).max().unwrap_or(0)
}

impl CellSerDe for Delimited {
    fn check(&self, columns: &[Field]) -> Result<()> {
        let Some(column) = columns.iter().find(|column| depth(&column.ty) >= self.separators.len()) else {
            return Ok(());
        };
        let levels = self.separators.len() - 1;
        let error =
            Error::semantic(format_args!("column {} nests deeper than the {levels} levels of text", column.name));
        Err(error.note("the SerDe property hive.serialization.extend.additional.nesting.levels=true allows 154"))
    }

    fn decode(&self, ty: &HiveType, cells: &Cells, bad: &mut BadCells) -> Result<ArrayRef> {
        Ok(self.parse(ty, cells, bad))
    }

    fn encode(&self, column: &View, row: usize, out: &mut Vec<u8>) {
        self.write(column, row, 1, out);
    }
}

impl RowSerDe for Delimited {
    fn decoder(&self, stored: &[Field], wanted: &[usize]) -> Result<Box<dyn RowDecoder>> {
        self.check(stored)?;
        let count = wanted.iter().max().map_or(0, |last| last + 1);
        let last_takes_rest = self.last_takes_rest && count == stored.len();
        Ok(Box::new(Decoder {
            fields: Fields::new(count, self.field_separator.clone(), self.escape, last_takes_rest),
            columns: wanted.iter().map(|&position| (position, stored[position].ty.clone())).collect(),
            spans: Vec::new(),
            is_wide: stored.len() > 1,
            reads_last: count == stored.len() && count > 0,
            saw_whole_row: false,
            serde: self.clone(),
        }))
    }

    fn encoder(&self, columns: &[Field]) -> Result<Box<dyn RowEncoder>> {
        if !self.json {
            self.check(columns)?;
        }
        Ok(Box::new(write::Encoder { serde: self.clone(), columns: columns.to_vec() }))
    }

    fn fields(&self, line: &[u8]) -> Option<Vec<Vec<u8>>> {
        Some(line.split_str(&self.field_separator).map(<[u8]>::to_vec).collect())
    }
}

struct Decoder {
    serde: Delimited,
    fields: Fields,
    columns: Vec<(usize, HiveType)>,
    spans: Vec<Span>,
    /// With one column, a blank line is a value.
    is_wide: bool,
    reads_last: bool,
    /// A file whose rows are all short is one from before columns were added.
    saw_whole_row: bool,
}

impl RowDecoder for Decoder {
    fn load(&mut self, records: &Records) -> Result<()> {
        self.fields.find(records);
        Ok(())
    }

    fn flaws(&mut self, records: &Records) -> Findings {
        let (mut found, separator) = (Findings::default(), &self.serde.field_separator);
        self.saw_whole_row = self.saw_whole_row || (0..records.len()).any(|row| self.fields.reach(row));
        for (row, line) in records.iter().enumerate() {
            if self.is_wide && is_blank(line, separator[0]) {
                found.add(Flaw::Blank, row, line);
            } else if self.saw_whole_row && !self.fields.reach(row) {
                found.add(Flaw::FewFields, row, line);
            } else if self.reads_last && self.fields.rest(records, row).iter().any(|byte| !separator.contains(byte)) {
                found.add(Flaw::ManyFields, row, line);
            }
        }
        found
    }

    fn column(&mut self, column: usize, records: &Records, rows: &Selection, bad: &mut BadCells) -> Result<ArrayRef> {
        let (position, ty) = &self.columns[column];
        self.fields.column(*position, rows, &mut self.spans);
        Ok(self.serde.parse(ty, &Cells { data: &records.data, spans: &self.spans, rows }, bad))
    }
}
