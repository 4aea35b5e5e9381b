//! The three padded columns that DESCRIBE prints, and Java's way of printing what goes in them.

use std::fmt::Display;

use skep_catalog::{Buckets, Column, Properties};

use crate::{Outcome, Session};

const HEADER: [&str; 3] = ["col_name", "data_type", "comment"];

pub struct Sheet {
    /// A server's clients use the columns' names as they come, so Hive doesn't pad them there.
    is_served: bool,
    rows: Vec<Vec<Option<String>>>,
}

impl Sheet {
    pub fn new(session: &Session) -> Self {
        Self { is_served: session.config().is_authenticated(), rows: Vec::new() }
    }

    /// For a cell that a row lacks, Hive's command line prints a space and its server sends NULL.
    pub fn row(&mut self, cells: impl IntoIterator<Item = String>) {
        let cells = cells.into_iter().map(Some).chain(std::iter::repeat((!self.is_served).then(|| " ".to_owned())));
        self.rows.push(cells.take(HEADER.len()).collect());
    }

    pub fn padded_row(&mut self, cells: &[&str]) {
        self.row(cells.iter().map(|cell| padded(cell)));
    }

    pub fn column_row(&mut self, cells: [&str; 3]) {
        if self.is_served { self.row(cells.map(String::from)) } else { self.padded_row(&cells) }
    }

    pub fn blank(&mut self) {
        self.row([String::new()]);
    }

    pub fn section(&mut self, title: &str) {
        self.blank();
        self.row([format!("# {title}")]);
    }

    pub fn column_headings(&mut self) {
        self.column_row(["# col_name", HEADER[1], HEADER[2]]);
    }

    /// Each further line of the comment has a row of its own.
    pub fn column(&mut self, column: &Column) {
        let mut lines = column.comment.as_deref().unwrap_or_default().lines();
        self.column_row([&column.name, &column.ty.to_string(), lines.next().unwrap_or_default()]);
        lines.for_each(|line| self.column_row(["", "", line]));
    }

    pub fn fact(&mut self, label: &str, value: impl Display) {
        let value = value.to_string();
        let mut lines = value.lines();
        self.padded_row(&[label, lines.next().unwrap_or_default()]);
        lines.for_each(|line| self.row([String::new(), padded(""), padded(line)]));
    }

    pub fn properties(&mut self, title: &str, properties: &Properties) {
        if !properties.is_empty() {
            self.row([title.to_owned()]);
        }
        for (key, value) in properties {
            self.row([String::new(), padded(key), padded(&escaped(value, '"'))]);
        }
    }

    pub fn finish(self) -> Outcome {
        Outcome::text(&HEADER, self.rows)
    }
}

pub fn padded(text: &str) -> String {
    format!("{text:20}")
}

/// The text as it would stand between two of `quote`.
pub fn escaped(text: &str, quote: char) -> String {
    let escape = |c: char| match c {
        '\n' => r"\n".into(),
        '\r' => r"\r".into(),
        '\t' => r"\t".into(),
        _ if c == quote || c == '\\' => format!(r"\{c}"),
        _ if c.is_control() => format!(r"\u{:04X}", c as u32),
        _ => c.to_string(),
    };
    text.chars().map(escape).collect()
}

pub fn list(items: impl IntoIterator<Item = impl Display>) -> String {
    format!("[{}]", items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", "))
}

pub fn map(entries: impl IntoIterator<Item = (impl Display, impl Display)>) -> String {
    format!("{{{}}}", entries.into_iter().map(|(key, value)| format!("{key}={value}")).collect::<Vec<_>>().join(", "))
}

/// The number of buckets, their columns and their order.
pub fn bucketing(buckets: Option<&Buckets>) -> (i64, String, String) {
    let sort = buckets.into_iter().flat_map(|buckets| &buckets.sort);
    (
        buckets.map_or(-1, |buckets| buckets.count.into()),
        list(buckets.into_iter().flat_map(|buckets| &buckets.columns)),
        list(sort.map(|key| format!("Order(col:{}, order:{})", key.name, u8::from(key.ascending)))),
    )
}

pub fn or_null(text: &str) -> &str {
    if text.is_empty() { "null" } else { text }
}
