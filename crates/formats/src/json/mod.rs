//! The JSON SerDes: Hive's own, which HCatalog's name stands for too, and OpenX's more forgiving one.

mod document;
mod read;
mod tape;
#[cfg(test)]
mod tests;
mod write;

use std::collections::HashMap;

use arrow::array::{ArrayRef, RecordBatch};
use skep_base::{Error, Result, Settings};
use skep_types::{Field, HiveType};

pub(crate) use self::document::find_objects;
pub(crate) use self::read::{Layout, Reader};
pub(crate) use self::tape::Tape;
use self::tape::{Kind, Value};
pub(crate) use self::write::write_value;
use crate::Properties;
use crate::column::{Builder, View};
use crate::misfits::{Findings, Flaw};
use crate::scan::Selection;
use crate::serde::{BadCells, EncodedRows, Records, RowDecoder, RowEncoder, RowSerDe, TextValues};

#[derive(Clone)]
pub(crate) struct Dialect {
    openx: bool,
    values: TextValues,
    /// Whether a line that isn't JSON is a row of NULLs.
    ignore_malformed: bool,
    ignore_extra_fields: bool,
    /// Whether a STRING takes an object or an array, as its text.
    stringify_complex: bool,
    /// Whether the keys of maps are turned to lower case.
    lower_case_keys: bool,
    /// Whether a dot in a key matches an underscore in a name.
    dots_in_keys: bool,
    write_nulls: bool,
    /// Whether a STRING gets a number with a fraction or an exponent as Java prints it, not as the file has it.
    respell_numbers: bool,
    /// The key of each field whose name is not its key.
    mappings: HashMap<String, String>,
}

impl Dialect {
    pub fn new(openx: bool, properties: &Properties, settings: &Settings) -> Result<Self> {
        let flag =
            |key: &str, default| properties.get(key).map_or(default, |value| value.trim().eq_ignore_ascii_case("true"));
        let mut values = TextValues::new(properties, settings)?;
        values.base64 = match properties.get("json.binary.format").map(|format| format.to_ascii_lowercase()).as_deref()
        {
            None | Some("base64") => true,
            Some("rawstring") => false,
            Some(other) => {
                return Err(Error::semantic(format_args!(
                    "json.binary.format is '{other}', but must be base64 or rawstring"
                )));
            }
        };
        let mapping =
            |(key, value): (&String, &String)| Some((key.strip_prefix("mapping.")?.to_lowercase(), value.clone()));
        Ok(Self {
            openx,
            values,
            ignore_malformed: openx && flag("ignore.malformed.json", false),
            ignore_extra_fields: openx || flag("text.ignore.extra.fields", true),
            stringify_complex: openx || flag("json.stringify.complex.fields", true),
            lower_case_keys: openx && flag("case.insensitive", true),
            dots_in_keys: openx && flag("dots.in.keys", false),
            write_nulls: !openx || flag("explicit.null", false),
            respell_numbers: !openx && settings.hive_version() >= 4,
            mappings: properties.iter().filter(|_| openx).filter_map(mapping).collect(),
        })
    }

    fn key_of<'a>(&'a self, field: &'a Field) -> &'a str {
        self.mappings.get(&field.name).unwrap_or(&field.name)
    }
}

impl RowSerDe for Dialect {
    fn decoder(&self, stored: &[Field], wanted: &[usize]) -> Result<Box<dyn RowDecoder>> {
        Ok(Box::new(JsonDecoder {
            reader: Reader::new(self.clone()),
            layout: Layout::new(&HiveType::structure(stored.iter().cloned()), self),
            stored: stored.to_vec(),
            wanted: wanted.to_vec(),
            tape: Tape::new(self.openx),
            cells: Vec::new(),
            flaws: Findings::default(),
        }))
    }

    fn encoder(&self, columns: &[Field]) -> Result<Box<dyn RowEncoder>> {
        Ok(Box::new(JsonEncoder { dialect: self.clone(), columns: columns.to_vec() }))
    }

    fn document_test(&self) -> Option<fn(&[u8]) -> bool> {
        match (self.ignore_malformed, self.openx) {
            // Only a line break tells where a malformed row ends.
            (true, _) => None,
            // An array on one line is a row there.
            (_, true) => Some(document::first_line_is_open),
            _ => Some(|head| document::is_array(head) || document::first_line_is_open(head)),
        }
    }
}

struct JsonDecoder {
    reader: Reader,
    layout: Layout,
    stored: Vec<Field>,
    wanted: Vec<usize>,
    /// Of the whole chunk.
    tape: Tape,
    /// For each row and wanted column, where its value is on the tape.
    cells: Vec<Option<u32>>,
    flaws: Findings,
}

impl JsonDecoder {
    fn load_row(&mut self, records: &Records, row: usize, found: &mut [Option<u32>]) -> Result<Option<Flaw>> {
        found.fill(None);
        if records.row(row).trim_ascii().is_empty() {
            return Ok(Some(Flaw::Blank));
        }
        let root = self.tape.parse(&records.data, records.spans[row].clone())?;
        if root.kind() == Kind::Null {
            return Ok(None);
        }
        self.reader.find_fields(root, &self.layout, found)?;
        let rest = &records.data[root.end()..records.spans[row].end as usize];
        Ok(if !matches!(rest.trim_ascii(), b"" | b",") {
            Some(Flaw::AfterJson)
        } else {
            (found.iter().all(Option::is_none) && root.children().next().is_some()).then_some(Flaw::UnknownKeys)
        })
    }
}

impl RowDecoder for JsonDecoder {
    fn load(&mut self, records: &Records) -> Result<()> {
        self.tape.clear();
        self.cells.clear();
        let mut found = vec![None; self.stored.len()];
        for row in 0..records.len() {
            match self.load_row(records, row, &mut found) {
                Ok(None) => {}
                Ok(Some(flaw)) => self.flaws.add(flaw, row, records.row(row)),
                Err(_) if self.reader.dialect.ignore_malformed => {
                    found.fill(None);
                    self.flaws.add(Flaw::NoJson, row, records.row(row));
                }
                Err(error) => return Err(in_row(error, records.row(row))),
            }
            self.cells.extend(self.wanted.iter().map(|&position| found[position]));
        }
        Ok(())
    }

    fn flaws(&mut self, _records: &Records) -> Findings {
        std::mem::take(&mut self.flaws)
    }

    fn column(&mut self, column: usize, records: &Records, rows: &Selection, bad: &mut BadCells) -> Result<ArrayRef> {
        let position = self.wanted[column];
        let (field, layout) = (&self.stored[position], self.layout.child(position));
        let mut builder = Builder::new(&field.ty);
        for row in rows.iter() {
            let Some(place) = self.cells[row * self.wanted.len() + column] else {
                builder.push_null();
                continue;
            };
            let value = Value::new(&self.tape, &records.data, place);
            let pushed = self.reader.push(value, layout, &mut builder, &mut |flaw, text| bad.add(flaw, row, text));
            pushed.map_err(|error| in_row(error.context(format_args!("column {}", field.name)), records.row(row)))?;
        }
        Ok(builder.finish())
    }
}

fn in_row(error: Error, row: &[u8]) -> Error {
    const SHOWN_BYTES: usize = 200;
    let (shown, more) = if row.len() > SHOWN_BYTES { (&row[..SHOWN_BYTES], "...") } else { (row, "") };
    Error::execution(format_args!("{error}, in the line {}{more}", String::from_utf8_lossy(shown)))
}

struct JsonEncoder {
    dialect: Dialect,
    columns: Vec<Field>,
}

impl RowEncoder for JsonEncoder {
    fn encode(&mut self, batch: &RecordBatch, out: &mut EncodedRows) -> Result<()> {
        let views = View::of_batch(batch, &self.columns);
        for row in 0..batch.num_rows() {
            write::write_fields(&self.dialect, &self.columns, &views, row, &mut out.data);
            out.end_row();
        }
        Ok(())
    }
}
