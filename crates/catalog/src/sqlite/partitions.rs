//! Partitions and column statistics.
//!
//! A partition's key is its escaped values, each followed by `/`. Rows are ordered by the key of the values'
//! search forms, so a filter on the leading columns reads only the rows that it wants.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use rusqlite::{Connection, params};
use serde_json::{from_str, to_string};

use super::home::Home;
use super::{Stored, bodies, execute, tables};
use crate::filter::search_form;
use crate::partition_name::{escape, unescape};
use crate::{ColumnStatistics, Partition, PartitionFilter, Storage, Table, TableName};

/// The most ranges that one listing seeks to.
const MAX_RANGES: usize = 4096;

pub fn values(db: &Connection, table: &Table, filter: &PartitionFilter) -> Stored<Vec<Vec<String>>> {
    let table_id = tables::id(db, &table.name)?;
    let wanted = filter.search_forms(table);
    // No text sorts after the byte 0xFF.
    let mut statement = db.prepare_cached(
        "SELECT search_key, key FROM partitions
         WHERE table_id = ?1 AND search_key >= ?2 AND search_key < ?2 || CAST(x'ff' AS TEXT)",
    )?;
    let mut keys: Vec<String> = Vec::new();
    for prefix in prefixes(&wanted) {
        let mut rows = statement.query(params![table_id, prefix])?;
        while let Some(row) = rows.next()? {
            if is_wanted(row.get_ref(0)?.as_str()?, &wanted) {
                keys.push(row.get(1)?);
            }
        }
    }
    keys.sort_by(|a, b| a.trim_end_matches('/').cmp(b.trim_end_matches('/')));
    Ok(keys.iter().map(|key| key.split_terminator('/').map(|value| unescape(value).into_owned()).collect()).collect())
}

/// How the search keys of the wanted partitions begin.
fn prefixes(wanted: &[Option<Vec<String>>]) -> Vec<String> {
    let mut prefixes = vec![String::new()];
    for forms in wanted.iter().map_while(Option::as_ref) {
        if prefixes.len() * forms.len() > MAX_RANGES {
            break;
        }
        prefixes = prefixes
            .iter()
            .flat_map(|prefix| forms.iter().map(move |form| format!("{prefix}{}", key([form]))))
            .collect();
    }
    prefixes
}

fn is_wanted(search_key: &str, wanted: &[Option<Vec<String>>]) -> bool {
    search_key.split_terminator('/').zip(wanted).all(|(form, forms)| {
        forms.as_ref().is_none_or(|forms| forms.binary_search_by(|wanted| wanted.as_str().cmp(&unescape(form))).is_ok())
    })
}

pub fn get(db: &Connection, home: &Home, table: &TableName, wanted: &[Vec<String>]) -> Stored<Vec<Partition>> {
    let Some(table_id) = tables::find_id(db, table)? else { return Ok(Vec::new()) };
    let mut statement = db.prepare_cached(
        "SELECT layout_id, location, created, properties FROM partitions WHERE table_id = ? AND search_key = ? AND key = ?",
    )?;
    let mut layouts: HashMap<i64, Storage> = HashMap::new();
    let mut partitions = Vec::with_capacity(wanted.len());
    for values in wanted {
        let mut rows = statement.query(params![table_id, search_key(values), key(values)])?;
        let Some(row) = rows.next()? else { continue };
        let layout = match layouts.entry(row.get(0)?) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => {
                let layout = bodies(db, "SELECT body FROM layouts WHERE id = ?", [new.key()])?.pop();
                new.insert(layout.ok_or("a partition has no layout")?)
            }
        };
        let (storage, properties) = (layout.at(home.expand(row.get(1)?)), from_str(row.get_ref(3)?.as_str()?)?);
        partitions.push(Partition { values: values.clone(), storage, created: row.get(2)?, properties });
    }
    Ok(partitions)
}

pub fn put(db: &Connection, home: &Home, table: &TableName, partitions: &[Partition]) -> Stored<()> {
    let table_id = tables::id(db, table)?;
    let mut statement = db.prepare_cached("INSERT OR REPLACE INTO partitions VALUES (?, ?, ?, ?, ?, ?, ?)")?;
    for run in partitions.chunk_by(|a, b| a.storage.same_layout(&b.storage)) {
        let layout_id = layout_id(db, table_id, &run[0].storage)?;
        for Partition { values, storage, created, properties } in run {
            let (search_key, key, properties) = (search_key(values), key(values), to_string(properties)?);
            let location = home.shorten(&storage.location);
            statement.execute(params![table_id, search_key, key, layout_id, location, created, properties])?;
        }
    }
    Ok(())
}

fn layout_id(db: &Connection, table_id: i64, storage: &Storage) -> Stored<i64> {
    let body = to_string(&storage.at(String::new()))?;
    execute(db, "INSERT OR IGNORE INTO layouts (table_id, body) VALUES (?, ?)", params![table_id, body])?;
    let mut statement = db.prepare_cached("SELECT id FROM layouts WHERE table_id = ? AND body = ?")?;
    Ok(statement.query_row(params![table_id, body], |row| row.get(0))?)
}

pub fn remove(db: &Connection, table: &TableName, partitions: &[Vec<String>]) -> Stored<()> {
    let table_id = tables::id(db, table)?;
    for values in partitions {
        let row = params![table_id, search_key(values), key(values)];
        execute(db, "DELETE FROM partitions WHERE table_id = ? AND search_key = ? AND key = ?", row)?;
        execute(db, "DELETE FROM column_statistics WHERE table_id = ? AND key = ?", params![table_id, key(values)])?;
    }
    Ok(())
}

pub fn statistics(db: &Connection, table: &TableName, partition: &[String]) -> Stored<Vec<ColumnStatistics>> {
    let row = params![tables::find_id(db, table)?, key(partition)];
    Ok(bodies(db, "SELECT body FROM column_statistics WHERE table_id = ? AND key = ?", row)?.pop().unwrap_or_default())
}

pub fn set_statistics(
    db: &Connection,
    table: &TableName,
    partition: &[String],
    statistics: &[ColumnStatistics],
) -> Stored<()> {
    let (table_id, key) = (tables::id(db, table)?, key(partition));
    if statistics.is_empty() {
        execute(db, "DELETE FROM column_statistics WHERE table_id = ? AND key = ?", params![table_id, key])?;
    } else {
        execute(
            db,
            "INSERT OR REPLACE INTO column_statistics VALUES (?, ?, ?)",
            params![table_id, key, to_string(statistics)?],
        )?;
    }
    Ok(())
}

fn key(values: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    values.into_iter().fold(String::new(), |key, value| key + &escape(value.as_ref()) + "/")
}

fn search_key(values: &[String]) -> String {
    key(values.iter().map(|value| search_form(value)))
}
