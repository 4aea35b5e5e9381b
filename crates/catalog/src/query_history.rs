//! The definition of `sys.query_history`, whose rows a session makes when they are read.

use skep_types::HiveType;

use crate::{Column, Storage, Table, TableKind, TableName};

pub const DATABASE: &str = "sys";

const COLUMNS: [(&str, HiveType); 18] = [
    ("query_id", HiveType::String),
    ("session_id", HiveType::String),
    ("user_name", HiveType::String),
    ("db_name", HiveType::String),
    ("operation", HiveType::String),
    ("query_text", HiveType::String),
    ("start_time", HiveType::Timestamp),
    ("state", HiveType::String),
    ("error", HiveType::String),
    ("inputs", HiveType::String),
    ("outputs", HiveType::String),
    ("rows_returned", HiveType::BigInt),
    ("rows_written", HiveType::BigInt),
    ("total_ms", HiveType::Double),
    ("analyze_ms", HiveType::Double),
    ("execute_ms", HiveType::Double),
    ("fetch_ms", HiveType::Double),
    ("tasks", HiveType::String),
];

fn is_its_name(name: &TableName) -> bool {
    name.database == DATABASE && name.name == "query_history"
}

/// A table of the metastore's with the same name hides it.
pub(crate) fn table(name: &TableName) -> Option<Table> {
    is_its_name(name).then(|| {
        let storage = Storage { columns: COLUMNS.map(|(name, ty)| Column::new(name, ty)).into(), ..Storage::default() };
        Table { name: name.clone(), kind: TableKind::View, storage, ..Table::default() }
    })
}

pub fn is(table: &Table) -> bool {
    is_its_name(&table.name) && table.is_view() && table.view.is_none()
}
