//! Looks in the first lines of a text file for signs that it isn't laid out as its table says.

use skep_types::{Field, parse};

use super::{Records, RowSerDe, USUAL_SEPARATORS};
use crate::misfits::{Findings, Flaw};

/// How far down a header is looked for.
const LINES: usize = 8;

const SIGNATURES: [(&[u8], &str); 6] = [
    (b"\xFF\xFE", "UTF-16"),
    (b"\xFE\xFF", "UTF-16"),
    (b"\x1F\x8B", "gzip, without the extension .gz"),
    (b"\x28\xB5\x2F\xFD", "zstd, without the extension .zst"),
    (b"PK\x03\x04", "a zip archive or a workbook"),
    (b"PAR1\x15", "Parquet"),
];

/// `header` is the last line that was skipped, or else empty, and `records` are the lines after it.
pub fn flaws(serde: &dyn RowSerDe, columns: &[Field], header: &[u8], records: &Records) -> Findings {
    let mut found = Findings::default();
    let first = records.iter().next().filter(|_| header.is_empty()).unwrap_or(header);
    if let Some((_, format)) = SIGNATURES.iter().find(|(signature, _)| first.starts_with(signature)) {
        found.add(Flaw::NoText, 0, format.as_bytes());
        return found;
    }
    if let Some(flaw) = serde.fields(header).and_then(|fields| of_header(&fields, columns)) {
        found.add(flaw, 0, header);
    }
    // Lines with Hive's own separator were written by a program.
    let lines = records.iter().take(LINES).enumerate().filter(|(_, line)| !line.contains(&1));
    let rows: Vec<_> = lines.filter_map(|(row, line)| Some((row, line, serde.fields(line)?))).collect();
    for flaw in [Flaw::OtherSeparator, Flaw::Quotes, Flaw::Padding, Flaw::HeaderAsRow] {
        if let Some((row, line, _)) = rows.iter().find(|(_, line, fields)| shows(flaw, line, fields, columns)) {
            found.add(flaw, *row, line);
        }
    }
    found
}

fn shows(flaw: Flaw, line: &[u8], fields: &[Vec<u8>], columns: &[Field]) -> bool {
    let pairs = || fields.iter().zip(columns);
    match flaw {
        Flaw::OtherSeparator => {
            let cuts = |separator: &u8| fields.iter().flatten().filter(|byte| *byte == separator).count();
            fields.len() < columns.len() && USUAL_SEPARATORS.iter().any(|other| cuts(other) + 1 >= columns.len())
        }
        Flaw::Quotes => {
            let is_quoted = |field: &Vec<u8>| matches!(field[..], [b'"', .., b'"']);
            // A SerDe that knows quotes has taken some off, so that its fields are shorter than the line.
            let keeps_quotes = memchr::memchr_iter(b'"', line).count()
                == fields.iter().flatten().filter(|byte| **byte == b'"').count();
            columns.len() > 1 && keeps_quotes && fields.iter().any(is_quoted)
        }
        Flaw::Padding => {
            fields.len() > 2
                && fields[1..].iter().all(|field| field.starts_with(b" "))
                && pairs().skip(1).any(|(_, column)| column.ty.is_string())
        }
        _ => pairs().filter(|(field, column)| names(field, column)).count() > 1.max(columns.len() / 2),
    }
}

fn of_header(fields: &[Vec<u8>], columns: &[Field]) -> Option<Flaw> {
    let is_in_place =
        |(place, field): &(usize, &Vec<u8>)| columns.get(*place).is_some_and(|column| names(field, column));
    let strangers: Vec<_> = fields.iter().enumerate().filter(|field| !is_in_place(field)).collect();
    let is_number = |(field, column): (&Vec<u8>, &Field)| column.ty.is_numeric() && parse::double(field).is_some();
    if strangers.iter().any(|(_, field)| columns.iter().any(|column| names(field, column))) {
        Some(Flaw::ColumnOrder)
    } else {
        (strangers.len() == fields.len() && fields.iter().zip(columns).any(is_number)).then_some(Flaw::RowAsHeader)
    }
}

/// `Unit Price ($)` names `unit_price`.
fn names(field: &[u8], column: &Field) -> bool {
    fn letters(text: &[u8]) -> impl Iterator<Item = u8> {
        text.iter().filter(|byte| !byte.is_ascii() || byte.is_ascii_alphanumeric()).map(u8::to_ascii_lowercase)
    }
    letters(field).eq(letters(column.name.as_bytes()))
}
