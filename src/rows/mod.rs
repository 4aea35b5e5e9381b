//! Results on standard output: Hive's tab-separated lines, a table for a person, or one of beeline's formats.

mod beeline;
mod style;

use std::io::{self, Write};

use arrow::array::RecordBatch;
use comfy_table::{CellAlignment, Table};
use skep_base::{Result, Settings};
use skep_server::Row;
use skep_types::print::Printer;
use skep_types::{Field, Zone};

use beeline::Formatter;
pub use style::{Format, Style, switch};

/// A table is printed in pages of this many rows, so that a long result neither waits nor piles up.
const PAGE: usize = 1000;

pub struct RowWriter {
    columns: Vec<Field>,
    zone: Zone,
    layout: Layout,
    /// Text that is ready to be printed.
    pending: Vec<u8>,
    pub count: usize,
}

enum Layout {
    Lines { escape_breaks: bool },
    Table { page: Vec<Vec<String>> },
    Beeline(Formatter),
}

impl RowWriter {
    pub fn new(columns: Vec<Field>, settings: &Settings, style: Style, as_table: bool) -> Result<Self> {
        let mut pending = Vec::new();
        let layout = if let Some(format) = style.format {
            Layout::Beeline(Formatter::new(format, style, &columns, &mut pending))
        } else if as_table {
            Layout::Table { page: Vec::new() }
        } else {
            if style.header.unwrap_or(settings.flag("hive.cli.print.header")) && !columns.is_empty() {
                let names: Vec<&str> = columns.iter().map(|column| column.name.as_str()).collect();
                pending = (names.join("\t") + "\n").into_bytes();
            }
            Layout::Lines { escape_breaks: style.escapes_breaks || settings.flag("hive.cli.print.escape.crlf") }
        };
        let needs_zone = columns.iter().any(|column| column.ty.to_string().contains("time zone"));
        let zone = if needs_zone { Zone::from_settings(settings)? } else { Zone::utc() };
        Ok(Self { columns, zone, layout, pending, count: 0 })
    }

    /// For rows that a server has printed.
    pub fn for_text(columns: &[Field], style: Style) -> Self {
        let mut pending = Vec::new();
        let formatter = Formatter::new(style.format.unwrap_or(Format::Table), style, columns, &mut pending);
        Self { columns: Vec::new(), zone: Zone::utc(), layout: Layout::Beeline(formatter), pending, count: 0 }
    }

    pub fn write_text(&mut self, rows: Vec<Row>) -> io::Result<()> {
        self.count += rows.len();
        if let Layout::Beeline(formatter) = &mut self.layout {
            rows.into_iter().for_each(|row| formatter.push(row, &mut self.pending));
        }
        self.flush()
    }

    pub fn write(&mut self, batch: &RecordBatch) -> io::Result<()> {
        let columns = batch.columns().iter().zip(&self.columns);
        let printers: Vec<_> = columns.map(|(array, column)| Printer::new(array, &column.ty, &self.zone)).collect();
        for row in 0..batch.num_rows() {
            match &mut self.layout {
                Layout::Lines { escape_breaks } => push_line(&printers, row, *escape_breaks, &mut self.pending),
                Layout::Table { page } => {
                    page.push(printers.iter().map(|printer| visible(&printer.text(row))).collect());
                    if page.len() == PAGE {
                        push_table(&self.columns, page, &mut self.pending);
                    }
                }
                Layout::Beeline(formatter) => {
                    let cells = printers.iter().map(|printer| (!printer.is_null(row)).then(|| printer.text(row)));
                    formatter.push(cells.collect(), &mut self.pending);
                }
            }
        }
        self.count += batch.num_rows();
        self.flush()
    }

    pub fn finish(&mut self) -> io::Result<()> {
        match &mut self.layout {
            Layout::Table { page } if !page.is_empty() || self.count == 0 => {
                push_table(&self.columns, page, &mut self.pending)
            }
            Layout::Beeline(formatter) => formatter.finish(&mut self.pending),
            _ => {}
        }
        self.flush()
    }

    fn flush(&mut self) -> io::Result<()> {
        let mut out = io::stdout().lock();
        out.write_all(&self.pending)?;
        self.pending.clear();
        out.flush()
    }
}

fn push_line(printers: &[Printer], row: usize, escape_breaks: bool, out: &mut Vec<u8>) {
    let start = out.len();
    for (index, printer) in printers.iter().enumerate() {
        if index > 0 {
            out.push(b'\t');
        }
        printer.write(row, out);
    }
    if escape_breaks && out[start..].iter().any(|byte| matches!(byte, b'\r' | b'\n')) {
        let line = String::from_utf8_lossy(&out[start..]).replace('\r', "\\r").replace('\n', "\\n");
        out.splice(start.., line.into_bytes());
    }
    out.push(b'\n');
}

fn push_table(columns: &[Field], rows: &mut Vec<Vec<String>>, out: &mut Vec<u8>) {
    let mut table = Table::new();
    table.load_preset(comfy_table::presets::UTF8_FULL_CONDENSED.replace('┆', "│").as_str());
    table.set_header(columns.iter().map(|column| visible(&column.name))).add_rows(rows.drain(..));
    for (shown, _) in table.column_iter_mut().zip(columns).filter(|(_, column)| column.ty.is_numeric()) {
        shown.set_cell_alignment(CellAlignment::Right);
    }
    out.extend(format!("{table}\n").into_bytes());
}

/// The text with its control characters spelt out, so that they can't move the terminal's cursor.
fn visible(text: &str) -> String {
    text.chars().fold(String::new(), |mut shown, c| {
        if c.is_control() {
            shown.extend(c.escape_default())
        } else {
            shown.push(c)
        }
        shown
    })
}
