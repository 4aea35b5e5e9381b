//! Hive's types and values: their Arrow layout, how they convert, and how they read and print.

pub mod calendar;
pub mod cast;
pub mod coerce;
pub mod decimal;
pub mod hash;
mod hive_type;
pub mod java_regex;
pub mod layout;
pub mod parse;
pub mod pattern;
pub mod print;
pub mod text;
mod type_name;
mod virtual_column;
mod zone;

pub use hive_type::{Field, HiveType, MAX_CHAR_LENGTH, MAX_PRECISION, MAX_VARCHAR_LENGTH};
pub use virtual_column::VirtualColumn;
pub use zone::Zone;
