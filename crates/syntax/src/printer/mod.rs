//! Trees back to text. What is printed parses to the same tree.

mod expr;
mod outline;
mod query;
#[cfg(test)]
mod tests;

use std::fmt::{self, Display, Formatter, Write};

pub use outline::outline;

use crate::ast::{DataType, Ident, ObjectName, Property, RowFormat, StructField};
use crate::keywords::is_reserved;

/// Prints a name, in backticks if it needs them.
pub struct Name<'a>(pub &'a str);

/// Unreserved words that would be read as syntax in some place where a name can stand.
#[rustfmt::skip]
const CONTEXTUAL: &[&str] = &[
    "anti", "cube", "current_date", "current_timestamp", "default", "except", "interval", "limit", "minus", "preserve",
    "qualify", "range", "reduce", "rollup", "rows", "transform", "values", "window",
];

impl Display for Name<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let plain = self.0.starts_with(|c: char| c.is_ascii_lowercase())
            && self.0.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '_')
            && !is_reserved(self.0)
            && !CONTEXTUAL.contains(&self.0);
        if plain { f.write_str(self.0) } else { f.write_str(&backquoted(self.0)) }
    }
}

pub fn backquoted(name: &str) -> String {
    format!("`{}`", name.replace('`', "``"))
}

/// Prints a string literal.
pub struct Quoted<'a>(pub &'a str);

impl Display for Quoted<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        f.write_char('\'')?;
        for c in self.0.chars() {
            match c {
                '\'' | '\\' => write!(f, "\\{c}")?,
                '\n' => f.write_str("\\n")?,
                '\t' => f.write_str("\\t")?,
                _ if c.is_ascii_control() => write!(f, "\\{:03o}", c as u32)?,
                _ => f.write_char(c)?,
            }
        }
        f.write_char('\'')
    }
}

/// `before`, the items with `separator` between them, and `after`; or nothing, without items.
fn joined<T: Display>(
    before: &str,
    items: impl IntoIterator<Item = T> + Clone,
    separator: &str,
    after: &str,
) -> impl Display {
    fmt::from_fn(move |f| {
        let mut items = items.clone().into_iter();
        let Some(first) = items.next() else { return Ok(()) };
        write!(f, "{before}{first}")?;
        items.try_for_each(|item| write!(f, "{separator}{item}"))?;
        f.write_str(after)
    })
}

/// A keyword and its items or its optional part; or nothing, without any.
fn clause<T: Display>(keyword: &str, items: impl IntoIterator<Item = T> + Clone) -> impl Display {
    joined(keyword, items, ", ", "")
}

/// The items with commas between them.
fn list<T: Display>(items: &[T]) -> impl Display {
    clause("", items)
}

fn word_if(condition: bool, word: &str) -> &str {
    if condition { word } else { "" }
}

fn quoted(text: &Option<String>) -> Option<impl Display + Clone> {
    text.as_deref().map(|text| Quoted(text).to_string())
}

impl Display for Ident {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        Name(&self.name).fmt(f)
    }
}

impl Display for ObjectName {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "{}{}", joined("", &self.database, "", "."), self.name)
    }
}

impl Display for Property {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "{}={}", Quoted(&self.key), Quoted(&self.value))
    }
}

impl Display for RowFormat {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Self::Serde { class, properties } => {
                write!(
                    f,
                    "ROW FORMAT SERDE {}{}",
                    Quoted(class),
                    joined(" WITH SERDEPROPERTIES (", properties, ", ", ")")
                )
            }
            Self::Delimited(delimiters) => {
                f.write_str("ROW FORMAT DELIMITED")?;
                let clauses = [
                    (" FIELDS TERMINATED BY ", &delimiters.fields),
                    (" ESCAPED BY ", &delimiters.escape),
                    (" COLLECTION ITEMS TERMINATED BY ", &delimiters.collection_items),
                    (" MAP KEYS TERMINATED BY ", &delimiters.map_keys),
                    (" LINES TERMINATED BY ", &delimiters.lines),
                    (" NULL DEFINED AS ", &delimiters.null),
                ];
                clauses.into_iter().try_for_each(|(keyword, value)| clause(keyword, quoted(value)).fmt(f))
            }
        }
    }
}

impl Display for DataType {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Boolean => "boolean",
            Self::TinyInt => "tinyint",
            Self::SmallInt => "smallint",
            Self::Int => "int",
            Self::BigInt => "bigint",
            Self::Float => "float",
            Self::Double => "double",
            Self::String => "string",
            Self::Binary => "binary",
            Self::Date => "date",
            Self::Timestamp => "timestamp",
            Self::TimestampLocalTz => "timestamp with local time zone",
            Self::IntervalYearMonth => "interval_year_month",
            Self::IntervalDayTime => "interval_day_time",
            Self::Decimal { precision, scale } => return write!(f, "decimal({precision},{scale})"),
            Self::Varchar(length) => return write!(f, "varchar({length})"),
            Self::Char(length) => return write!(f, "char({length})"),
            Self::Array(element) => return write!(f, "array<{element}>"),
            Self::Map(key, value) => return write!(f, "map<{key},{value}>"),
            Self::Struct(fields) => return joined("struct<", fields, ",", ">").fmt(f),
            Self::Union(types) => return joined("uniontype<", types, ",", ">").fmt(f),
        })
    }
}

impl Display for StructField {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "{}:{}{}", self.name, self.ty, clause(" COMMENT ", quoted(&self.comment)))
    }
}
