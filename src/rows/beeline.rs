//! Beeline's output formats.

use std::borrow::Cow;
use std::io::{self, IsTerminal};

use skep_server::Row;
use skep_types::{Field, HiveType};
use unicode_width::UnicodeWidthStr;

use super::{Format, PAGE, Style, visible};

/// A longer value sticks out of its column, and doesn't widen the other rows.
const WIDEST_COLUMN: usize = 50;

pub struct Formatter {
    format: Format,
    style: Style,
    columns: Vec<Field>,
    names: Vec<String>,
    for_terminal: bool,
    /// A table's rows, until their widths are known.
    page: Vec<Vec<String>>,
    /// Of the page that was printed last.
    widths: Option<Vec<usize>>,
    is_first: bool,
}

impl Formatter {
    pub fn new(format: Format, style: Style, columns: &[Field], out: &mut Vec<u8>) -> Self {
        let for_terminal = matches!(format, Format::Table | Format::Vertical) && io::stdout().is_terminal();
        let name = |column: &Field| if for_terminal { visible(&column.name) } else { column.name.clone() };
        let (names, columns) = (columns.iter().map(name).collect(), columns.to_vec());
        let new = Self { format, style, columns, names, for_terminal, page: Vec::new(), widths: None, is_first: true };
        match format {
            Format::Separated(separator) if new.has_header() => new.separated(&new.names, separator, out),
            Format::Quoted(between) if new.has_header() => quoted(&new.names, between, out),
            Format::Json => out.extend(b"{\"resultset\":["),
            _ => {}
        }
        new
    }

    pub fn push(&mut self, mut row: Row, out: &mut Vec<u8>) {
        for (cell, column) in row.iter_mut().zip(&self.columns) {
            // JDBC prints a timestamp with at least one digit of its fraction.
            if let (Some(text), HiveType::Timestamp) = (cell, &column.ty)
                && !text.contains('.')
            {
                *text += ".0";
            }
        }
        match self.format {
            Format::Table => {
                self.page.push(self.texts(row));
                if self.page.len() == PAGE {
                    self.table(out);
                }
            }
            Format::Vertical => {
                let width = self.names.iter().map(|name| name.width()).max().unwrap_or_default() + 2;
                for (name, text) in self.names.iter().zip(self.texts(row)) {
                    line(&(padded(name, 0, width) + &text), out);
                }
                line("", out);
            }
            Format::Separated(separator) => self.separated(&self.texts(row), separator, out),
            Format::Quoted(between) => quoted(&self.texts(row), between, out),
            Format::Json => {
                out.extend(if self.is_first { "\n" } else { ",\n" }.as_bytes());
                out.extend(self.object(row).as_bytes());
            }
            Format::JsonLines => line(&self.object(row), out),
        }
        self.is_first = false;
    }

    pub fn finish(&mut self, out: &mut Vec<u8>) {
        match self.format {
            Format::Table => {
                if self.is_first || !self.page.is_empty() {
                    self.table(out);
                }
                self.widths.iter().for_each(|widths| rule(widths, out));
            }
            Format::Json => line("\n]}", out),
            _ => {}
        }
    }

    fn has_header(&self) -> bool {
        self.style.header.unwrap_or(true)
    }

    fn texts(&self, row: Row) -> Vec<String> {
        let text = |cell: Option<String>| match cell {
            None if self.style.null_is_empty => String::new(),
            None => "NULL".to_owned(),
            Some(text) if self.for_terminal => visible(&text),
            Some(text) if self.style.escapes_breaks => text.replace('\r', "\\r").replace('\n', "\\n"),
            Some(text) => text,
        };
        row.into_iter().map(text).collect()
    }

    fn table(&mut self, out: &mut Vec<u8>) {
        let rows = std::mem::take(&mut self.page);
        let width = |index: usize| {
            let widest = rows.iter().chain([&self.names]).filter_map(|row| row.get(index)).map(|it| it.width()).max();
            WIDEST_COLUMN.min(widest.unwrap_or_default() + 1)
        };
        let widths: Vec<_> = (0..self.names.len()).map(width).collect();
        if self.has_header() || self.widths.is_none() {
            rule(&widths, out);
        }
        if self.has_header() {
            let centred =
                |(name, &width): (&String, &usize)| padded(name, width.saturating_sub(name.width()) / 2, width);
            boxed(self.names.iter().zip(&widths).map(centred), out);
            rule(&widths, out);
        }
        for row in &rows {
            boxed(row.iter().zip(&widths).map(|(text, &width)| padded(text, 0, width)), out);
        }
        self.widths = Some(widths);
    }

    /// Only a value that would be misread is quoted.
    fn separated(&self, texts: &[String], separator: Option<char>, out: &mut Vec<u8>) {
        let separator = separator.unwrap_or(self.style.delimiter);
        let needs_quotes = |text: &str| text.starts_with('"') || text.contains([separator, '\r', '\n']);
        let cells = texts.iter().map(|text| match self.style.quotes && needs_quotes(text) {
            true => Cow::Owned(format!("\"{}\"", text.replace('"', "\"\""))),
            false => Cow::Borrowed(text.as_str()),
        });
        line(&cells.collect::<Vec<_>>().join(separator.encode_utf8(&mut [0; 4])), out);
    }

    fn object(&self, row: Row) -> String {
        let quoted = |text: &str| serde_json::Value::from(text).to_string();
        let member = |(cell, Field { name, ty }): (Option<String>, &Field)| {
            let value = match cell {
                None => "null".to_owned(),
                Some(text) if *ty == HiveType::Boolean => text,
                // JSON has no number for NaN or Infinity.
                Some(text) if ty.is_numeric() && text.ends_with(|c: char| c.is_ascii_digit()) => text,
                Some(text) => quoted(&text),
            };
            format!("{}:{value}", quoted(name))
        };
        format!("{{{}}}", row.into_iter().zip(&self.columns).map(member).collect::<Vec<_>>().join(","))
    }
}

fn quoted(texts: &[String], between: &str, out: &mut Vec<u8>) {
    line(&format!("'{}'", texts.join(between)), out);
}

fn padded(text: &str, indent: usize, width: usize) -> String {
    format!("{}{text}{}", " ".repeat(indent), " ".repeat(width.saturating_sub(indent + text.width())))
}

fn rule(widths: &[usize], out: &mut Vec<u8>) {
    line(&format!("+-{}-+", widths.iter().map(|width| "-".repeat(*width)).collect::<Vec<_>>().join("-+-")), out);
}

fn boxed(cells: impl Iterator<Item = String>, out: &mut Vec<u8>) {
    line(&format!("| {} |", cells.collect::<Vec<_>>().join(" | ")), out);
}

fn line(text: &str, out: &mut Vec<u8>) {
    out.extend(text.as_bytes());
    out.push(b'\n');
}
