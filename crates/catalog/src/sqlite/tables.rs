use rusqlite::{Connection, OptionalExtension, params};
use serde_json::to_string;
use skep_base::{Error, codes};

use super::transactions::sequences;
use super::{Stored, access, bodies, databases, execute};
use crate::{Constraint, ConstraintKind, Properties, Table, TableKind, TableName};

pub fn names(db: &Connection, database: &str) -> Stored<Vec<(String, TableKind)>> {
    let mut statement = db.prepare_cached("SELECT name, kind FROM tables WHERE database = ? ORDER BY name")?;
    statement
        .query_and_then([database], |row| Ok((row.get(0)?, serde_json::from_str(row.get_ref(1)?.as_str()?)?)))?
        .collect()
}

pub fn get(db: &Connection, name: &TableName) -> Stored<Option<Table>> {
    Ok(bodies(db, "SELECT body FROM tables WHERE database = ? AND name = ?", [&name.database, &name.name])?.pop())
}

pub fn find_id(db: &Connection, name: &TableName) -> Stored<Option<i64>> {
    let mut statement = db.prepare_cached("SELECT id FROM tables WHERE database = ? AND name = ?")?;
    Ok(statement.query_row([&name.database, &name.name], |row| row.get(0)).optional()?)
}

pub fn id(db: &Connection, name: &TableName) -> Stored<i64> {
    Ok(find_id(db, name)?.ok_or_else(|| not_found(name))?)
}

/// Whether this very table is stored, and not just one of its name.
pub fn holds(db: &Connection, table: &Table) -> Stored<bool> {
    let stored = get(db, &table.name)?;
    Ok(stored
        .is_some_and(|stored| stored.created == table.created && stored.storage.location == table.storage.location))
}

pub fn create(db: &Connection, table: &Table) -> Stored<()> {
    check_name_is_free(db, &table.name)?;
    store(db, None, table)
}

pub fn alter(db: &Connection, name: &TableName, table: &Table) -> Stored<()> {
    if table.is_transactional()
        && let Some(before) = get(db, name)?
    {
        sequences::follow(db, &before.storage.location, &table.storage.location)?;
    }
    access::follow(db, name, Some(table))?;
    if *name == table.name {
        return store(db, Some(id(db, name)?), table);
    }
    if find_id(db, name)?.is_none() && holds(db, table)? {
        return Ok(());
    }
    check_name_is_free(db, &table.name)?;
    store(db, Some(id(db, name)?), table)?;
    for mut child in referring(db, name)? {
        for constraint in &mut child.constraints {
            if let ConstraintKind::ForeignKey { parent, .. } = &mut constraint.kind
                && parent == name
            {
                parent.clone_from(&table.name);
            }
        }
        alter(db, &child.name, &child)?;
    }
    Ok(())
}

pub fn set_properties(db: &Connection, name: &TableName, set: &Properties, unset: &[String]) -> Stored<()> {
    let mut table = get(db, name)?.ok_or_else(|| not_found(name))?;
    table.properties.retain(|key, _| !unset.contains(key));
    table.properties.extend(set.clone());
    alter(db, name, &table)
}

pub fn remove(db: &Connection, name: &TableName) -> Stored<()> {
    let id = id(db, name)?;
    if let Some(table) = get(db, name)? {
        sequences::forget(db, &table.storage.location)?;
    }
    access::follow(db, name, None)?;
    execute(db, "DELETE FROM column_statistics WHERE table_id = ?", [id])?;
    execute(db, "DELETE FROM partitions WHERE table_id = ?", [id])?;
    execute(db, "DELETE FROM layouts WHERE table_id = ?", [id])?;
    execute(db, "DELETE FROM tables WHERE id = ?", [id])?;
    for mut child in referring(db, name)? {
        child.constraints.retain(|constraint| parent_of(constraint) != Some(name));
        alter(db, &child.name, &child)?;
    }
    Ok(())
}

pub fn referring(db: &Connection, parent: &TableName) -> Stored<Vec<Table>> {
    let mut tables: Vec<Table> = bodies(db, "SELECT body FROM tables WHERE has_foreign_keys", [])?;
    tables.retain(|table| table.constraints.iter().any(|constraint| parent_of(constraint) == Some(parent)));
    tables.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(tables)
}

pub fn materialized_views(db: &Connection) -> Stored<Vec<Table>> {
    bodies(db, r#"SELECT body FROM tables WHERE kind = '"MaterializedView"' ORDER BY database, name"#, [])
}

/// The tables in either of two folders.
pub fn within(db: &Connection, folders: [&str; 2]) -> Stored<Vec<TableName>> {
    // `0` is the character after `/`.
    let mut statement = db.prepare_cached(
        "SELECT database, name FROM tables WHERE location IN (?1, ?2)
         OR (location >= ?1 || '/' AND location < ?1 || '0') OR (location >= ?2 || '/' AND location < ?2 || '0')
         ORDER BY 1, 2",
    )?;
    statement.query_and_then(folders, |row| Ok(TableName { database: row.get(0)?, name: row.get(1)? }))?.collect()
}

fn store(db: &Connection, id: Option<i64>, table: &Table) -> Stored<()> {
    let has_foreign_keys = table.constraints.iter().any(|constraint| parent_of(constraint).is_some());
    let TableName { database, name } = &table.name;
    let (kind, body) = (to_string(&table.kind)?, to_string(table)?);
    let row = params![id, database, name, kind, table.storage.location, has_foreign_keys, body];
    execute(db, "INSERT OR REPLACE INTO tables VALUES (?, ?, ?, ?, ?, ?, ?)", row)?;
    Ok(())
}

fn check_name_is_free(db: &Connection, name: &TableName) -> Stored<()> {
    databases::require(db, &name.database)?;
    match find_id(db, name)? {
        Some(_) => Err(Error::execution(format_args!("Table {name} already exists")).into()),
        None => Ok(()),
    }
}

fn parent_of(constraint: &Constraint) -> Option<&TableName> {
    match &constraint.kind {
        ConstraintKind::ForeignKey { parent, .. } => Some(parent),
        _ => None,
    }
}

fn not_found(name: &TableName) -> Error {
    Error::coded(codes::TABLE_NOT_FOUND, name)
}
