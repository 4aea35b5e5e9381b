//! Hive's file formats and SerDes: bytes to Arrow batches and back.
//!
//! A [`Format`] is resolved from a table's class names. Reading goes in two layers: a format cuts its file into
//! chunks of rows and decodes a column of a chunk on demand, and one driver (`scan`) decides which columns to ask
//! for, so that every format applies filters before it decodes the rest.

pub mod avro;
mod bitmask;
pub mod classes;
pub mod codec;
mod column;
mod csv;
mod format;
mod hadoop;
mod json;
mod misfits;
pub mod orc;
mod parquet;
pub mod pipe;
mod predicate;
mod request;
mod scan;
mod serde;
mod source;
#[cfg(test)]
mod tests;
mod text;

pub use format::{FileStatistics, Format, Properties, Sink, Writer};
pub use misfits::{Misfit, Misfits};
pub use predicate::{Bounds, Predicate, Value};
pub use request::{BATCH_ROWS, Batches, ReadRequest, RowFilter, SortOrder, Wanted};
pub use skep_types::VirtualColumn;
pub use source::{FooterCache, InputFile, Source};

use format::FileFormat;
use skep_base::Error;

/// The error for bytes that break their format's rules. [`Format`] adds the file's name.
pub(crate) fn corrupt(what: impl std::fmt::Display) -> Error {
    Error::execution(format_args!("the file is truncated or corrupt: {what}"))
}
