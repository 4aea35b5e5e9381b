//! Folders that move when a table or a partition gets another name.

use skep_base::{Error, Result};
use skep_catalog::TableName;
use skep_storage::{FolderMove, Location};

use super::Context;

/// A table and the values of one of its partitions, or none for the table itself.
type Holder = (TableName, Vec<String>);

/// The move of a folder that is `old`'s and is to be `new`'s.
pub(super) fn between(old: Holder, from: Location, new: Holder, to: Location) -> FolderMove {
    FolderMove { from, to, note: serde_json::json!([old, new]).to_string() }
}

/// Brings back the folders that a killed process has moved without telling the catalog.
pub(super) fn settle(cx: &Context) -> Result<()> {
    cx.files.settle_moves(&|FolderMove { from, to, note }| {
        let [old, new]: [Holder; 2] = serde_json::from_str(note).map_err(Error::execution)?;

        Ok(holds(&old, from, cx)? && !holds(&new, to, cx)?)
    })
}

fn holds((name, values): &Holder, folder: &Location, cx: &Context) -> Result<bool> {
    let storage = match cx.catalog.table(name)? {
        Some(table) if !values.is_empty() => cx.catalog.partition(&table, values)?.map(|partition| partition.storage),
        table => table.map(|table| table.storage),
    };
    Ok(storage.is_some_and(|storage| Location::parse(&storage.location).is_ok_and(|it| it == *folder)))
}
