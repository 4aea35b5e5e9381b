//! `STORED AS CSV`, which has typed columns and takes a file as a spreadsheet saves it, and Hive's OpenCSVSerde.

mod cells;
mod header;
mod open_csv;
mod read;
mod records;
#[cfg(test)]
mod tests;
mod write;

use std::sync::Arc;

use skep_base::{Error, Result, Settings};
use skep_types::Field;
use skep_types::cast::CastOptions;

pub use self::open_csv::serde as open_csv_serde;
use crate::codec::Codec;
use crate::json::Dialect;
use crate::scan::Chunks;
use crate::serde::{Charset, TextValues};
use crate::text::line_count;
use crate::{FileFormat, InputFile, Properties, ReadRequest, Sink, Writer};

pub fn format(properties: &Properties, settings: &Settings) -> Result<Arc<dyn FileFormat>> {
    let byte = |keys: &[&str], default| match keys.iter().find_map(|&key| Some((key, properties.get(key)?))) {
        None => Ok(default),
        Some((_, value)) if value.len() == 1 && !value.contains(['\r', '\n']) => Ok(value.as_bytes()[0]),
        Some((key, value)) => {
            Err(Error::semantic(format_args!("{key} is {value:?}, but must be one ASCII character in CSV")))
        }
    };
    let (separator, quote) =
        (byte(&["field.delim", "separatorChar"], b',')?, byte(&["quote.delim", "quoteChar"], b'"')?);
    if separator == quote {
        return Err(Error::semantic("the separator and the quote of a CSV table must differ"));
    }
    if let Some(key) = UNSUPPORTED.into_iter().find(|&key| properties.get(key).is_some_and(|value| value != "0")) {
        return Err(Error::semantic(format_args!("a CSV table can't have {key}")));
    }
    let has_header = match properties.get("csv.header").map(|flag| flag.to_ascii_lowercase().parse()) {
        Some(flag) => flag.map_err(|_| Error::semantic("csv.header must be true or false"))?,
        None => true,
    };
    // As in a text table, the count includes the header.
    let title_lines = line_count(properties, "skip.header.line.count")?.checked_sub(has_header.into());
    if title_lines.is_none() && properties.contains_key("skip.header.line.count") {
        return Err(Error::semantic("a CSV table has a header line, unless it has 'csv.header'='false'"));
    }
    Ok(Arc::new(Csv {
        separator,
        quote,
        has_header,
        title_lines: title_lines.unwrap_or(0),
        null: properties.get("serialization.null.format").cloned().unwrap_or_default().into_bytes(),
        charset: Charset::of(properties)?,
        values: TextValues::new(properties, settings)?,
        json: Dialect::new(false, properties, settings)?,
        casts: CastOptions::from_settings(settings)?,
        codec: Codec::for_output(settings)?,
    }))
}

/// What ROW FORMAT DELIMITED and text tables have, and CSV has no use for.
const UNSUPPORTED: [&str; 4] = ["escape.delim", "collection.delim", "mapkey.delim", "skip.footer.line.count"];

#[derive(Clone)]
struct Csv {
    separator: u8,
    quote: u8,
    has_header: bool,
    /// The lines above the header.
    title_lines: usize,
    /// Without quotes, this text is NULL, and so is none at all.
    null: Vec<u8>,
    charset: Option<Charset>,
    values: TextValues,
    /// For the cells of complex types.
    json: Dialect,
    casts: CastOptions,
    codec: Option<Codec>,
}

impl FileFormat for Csv {
    /// Only by reading from the start can one tell whether a line break is inside quotes.
    fn splittable(&self, _file_name: &str) -> bool {
        false
    }

    fn open(&self, file: &InputFile, request: &ReadRequest) -> Result<Box<dyn Chunks>> {
        Ok(Box::new(read::CsvChunks::open(self.clone(), file, request)?))
    }

    fn create(&self, sink: Sink, columns: &[Field]) -> Result<Box<dyn Writer>> {
        Ok(Box::new(write::CsvWriter::new(self.clone(), sink, columns)?))
    }

    fn extension(&self) -> &str {
        self.codec.map_or("", Codec::extension)
    }
}
