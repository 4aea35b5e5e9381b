//! Rows as lines over a pipe, to and from a TRANSFORM script.

use std::io::Read;

use arrow::array::RecordBatch;
use skep_base::{Error, Result, Settings};
use skep_types::Field;

use crate::scan::Scan;
use crate::serde::delimited::separator;
use crate::serde::{BatchEncoder, EncodedRows, RecordSource, Records, RowFormat};
use crate::text::{Ending, Input, Lines};
use crate::{BATCH_ROWS, Batches, Properties, ReadRequest, classes};

/// Makes tabs, line breaks and backslashes inside fields travel as `\t`, `\n`, `\r` and `\\`.
const ESCAPE_SETTING: &str = "hive.transform.escape.input";
const ESCAPES: [(u8, u8); 4] = [(b'\t', b't'), (b'\n', b'n'), (b'\r', b'r'), (b'\\', b'\\')];
/// Stands for the separator while the fields are not escaped. UTF-8 has no such byte.
const STAND_IN: u8 = 0xFF;

/// If the setting asks for escapes, gives the SerDe the stand-in and returns the true separator.
fn swap_separator(serde: &str, properties: &mut Properties, settings: &Settings) -> Option<u8> {
    (settings.flag(ESCAPE_SETTING) && serde == classes::LAZY_SIMPLE_SERDE).then(|| {
        let own = properties.insert("field.delim".into(), (STAND_IN as i8).to_string());
        separator(own.as_ref().or(properties.get("serialization.format")), 1)
    })
}

fn row_format(serde: &str, properties: &Properties, settings: &Settings) -> Result<RowFormat> {
    match RowFormat::resolve(serde, properties, settings)? {
        format if format.binary => Err(Error::unsupported(format_args!("{serde} over a pipe"))),
        format => Ok(format),
    }
}

pub struct PipeEncoder {
    encoder: BatchEncoder,
    /// The separator, if the setting asks for escapes, and a buffer for them.
    escaping: Option<(u8, Vec<u8>)>,
}

impl PipeEncoder {
    pub fn new(serde: &str, properties: &Properties, settings: &Settings, columns: &[Field]) -> Result<Self> {
        let mut properties = properties.clone();
        let escaping = swap_separator(serde, &mut properties, settings).map(|separator| (separator, Vec::new()));
        let encoder = row_format(serde, &properties, settings)?.encoder(EncodedRows::lines(b"\n"), columns)?;
        Ok(Self { encoder, escaping })
    }

    /// The batch as whole lines.
    pub fn encode(&mut self, batch: &RecordBatch) -> Result<&[u8]> {
        let rows = self.encoder.encode(batch)?;
        let Some((separator, out)) = &mut self.escaping else { return Ok(&rows.data) };
        out.clear();
        for row in rows.rows() {
            for &byte in row {
                match ESCAPES.iter().find(|(plain, _)| *plain == byte) {
                    Some(&(_, letter)) => out.extend([b'\\', letter]),
                    None => out.push(if byte == STAND_IN { *separator } else { byte }),
                }
            }
            out.push(b'\n');
        }
        Ok(out)
    }
}

/// The lines of a stream as batches of `columns`.
pub fn decode(
    stream: Box<dyn Read + Send>,
    serde: &str,
    properties: &Properties,
    settings: &Settings,
    columns: &[Field],
) -> Result<Batches> {
    let lines = Lines::new(Input::Stream(stream), Ending::LineBreak, BATCH_ROWS);
    let mut properties = properties.clone();
    let source: Box<dyn RecordSource> = match swap_separator(serde, &mut properties, settings) {
        Some(separator) => Box::new(Unescaped { lines, separator }),
        None => Box::new(lines),
    };
    let (name, request) = ("the script's output".into(), ReadRequest::all(columns));
    let chunks = row_format(serde, &properties, settings)?.chunks(source, &name, &request)?;
    Ok(Box::new(Scan::new(name, chunks, request)))
}

struct Unescaped {
    lines: Lines,
    separator: u8,
}

impl RecordSource for Unescaped {
    fn next(&mut self, records: &mut Records) -> Result<bool> {
        if !self.lines.next(records)? {
            return Ok(false);
        }
        let mut data = Vec::with_capacity(records.data.len());
        let unescape = |mut line: &[u8]| {
            let start = data.len() as u32;
            while let Some(&byte) = line.split_off_first() {
                match ESCAPES.iter().find(|(_, letter)| byte == b'\\' && line.first() == Some(letter)) {
                    Some(&(plain, _)) => data.extend(line.split_off_first().map(|_| plain)),
                    None => data.push(if byte == self.separator { STAND_IN } else { byte }),
                }
            }
            start..data.len() as u32
        };
        let spans = records.iter().map(unescape).collect();
        *records = Records { data: data.into(), spans };
        Ok(true)
    }

    fn place(&self, records: &Records, row: usize) -> (u64, u64) {
        self.lines.place(records, row)
    }
}
