//! Reads a cell as its column's type, with none of the liberties that Hive takes with text tables.

use skep_types::text::{char_count, strip_padding};
use skep_types::{HiveType, parse};

use super::Csv;
use crate::column::Builder;
use crate::json::{Layout, Reader, Tape};

pub struct CellReader<'a> {
    csv: &'a Csv,
    ty: &'a HiveType,
    /// A complex value is written in JSON.
    json: Option<(Reader, Layout, Tape)>,
}

impl<'a> CellReader<'a> {
    pub fn new(csv: &'a Csv, ty: &'a HiveType) -> Self {
        let json =
            ty.is_complex().then(|| (Reader::new(csv.json.clone()), Layout::new(ty, &csv.json), Tape::new(false)));
        Self { csv, ty, json }
    }

    /// Tells whether the cell fits. If not, the column is of no further use.
    #[inline]
    pub fn push(&mut self, text: &[u8], quoted: bool, column: &mut Builder) -> bool {
        let is_text = self.ty.is_string() || *self.ty == HiveType::Binary;
        let trimmed = if is_text { text } else { text.trim_ascii() };
        if !quoted && text == self.csv.null || trimmed.is_empty() && !(quoted && is_text) {
            column.push_null();
            return true;
        }
        let Some((reader, layout, tape)) = &mut self.json else { return self.push_primitive(trimmed, column) };
        tape.clear();
        let mut fits = true;
        let value = tape.parse(trimmed, 0..trimmed.len() as u32);
        value.and_then(|value| reader.push(value, layout, column, &mut |_, _| fits = false)).is_ok() && fits
    }

    fn push_primitive(&self, text: &[u8], column: &mut Builder) -> bool {
        let loses_nothing = match self.ty {
            HiveType::Boolean => return parse::extended_boolean(text).map(|flag| column.push_int(flag)).is_some(),
            HiveType::Varchar(length) => char_count(text) <= *length as usize,
            HiveType::Char(length) => char_count(strip_padding(text)) <= *length as usize,
            HiveType::Date => {
                text.len() <= 10
                    || parse::timestamp(text).is_some_and(|time| time % skep_types::calendar::NANOS_PER_DAY == 0)
            }

            _ => true,
        };
        loses_nothing && self.csv.values.push(text, column).is_ok()
    }
}
