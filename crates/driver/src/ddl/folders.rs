//! Where tables' folders go, and which of them a statement may remove.

use skep_base::{Error, Result};
use skep_catalog::{Database, PartitionFilter, Table, TableName, property};
use skep_storage::{Disposal, Location};

use super::Context;

/// The folder in `$SKEP_HOME` for temporary tables.
const SCRATCH: &str = "scratch";
/// The one in the warehouse, where a cluster's executors can see them.
const SHARED_SCRATCH: &str = ".skep-scratch";

pub(crate) fn warehouse(cx: &Context) -> Result<Location> {
    cx.files.resolve(cx.settings.text("hive.metastore.warehouse.dir"))
}

pub(super) fn of_database(database: &Database, cx: &Context) -> Result<Location> {
    database.location.as_deref().map_or_else(|| warehouse(cx), Location::parse)
}

/// The folder of a database that is created without LOCATION.
pub(crate) fn of_new_database(name: &str, cx: &Context) -> Result<Location> {
    Ok(warehouse(cx)?.join(&format!("{}.db", folder_name(name))))
}

/// The table's folder, and those of its partitions that lie elsewhere.
pub(crate) fn of_table(table: &Table, cx: &Context) -> Result<Vec<Location>> {
    let mut folders = vec![Location::parse(&table.storage.location)?];
    if table.is_partitioned() {
        for partition in cx.catalog.partitions(table, &PartitionFilter::all())? {
            let folder = Location::parse(&partition.storage.location)?;
            if !folder.starts_with(&folders[0]) {
                folders.push(folder);
            }
        }
    }
    Ok(folders)
}

/// The folder of a table that has no LOCATION.
pub(crate) fn default_location(name: &TableName, external: bool, cx: &Context) -> Result<Location> {
    let database = cx.catalog.require_database(&name.database)?;
    let parent = match &database.managed_location {
        Some(managed) if !external => Location::parse(managed)?,
        _ => of_database(&database, cx)?,
    };
    Ok(parent.join(&folder_name(&name.name)))
}

pub(super) fn temporary_location(cx: &Context) -> Result<Location> {
    let is_shared = !cx.settings.text("skep.cluster").trim().is_empty();
    let folder = if is_shared { warehouse(cx)?.join(SHARED_SCRATCH) } else { scratch(cx)? };
    Ok(folder.join(&uuid::Uuid::new_v4().to_string()))
}

fn scratch(cx: &Context) -> Result<Location> {
    Location::local(&cx.session.home().join(SCRATCH))
}

/// Whether the folder is one that [`temporary_location`] made up.
pub(super) fn is_scratch(table: &Table, cx: &Context) -> Result<bool> {
    if !table.temporary {
        return Ok(false);
    }
    let folder = Location::parse(&table.storage.location)?;
    Ok(folder.starts_with(&scratch(cx)?) || folder.starts_with(&warehouse(cx)?.join(SHARED_SCRATCH)))
}

/// As in Hive, a character that is no letter, digit or `_` becomes its number between dashes.
fn folder_name(name: &str) -> String {
    let plain = |c: char| c.is_alphanumeric() || c == '_';
    name.chars().map(|c| if plain(c) { c.to_string() } else { format!("-{}-", c as u32) }).collect()
}

/// Refuses a folder that would take too much with it when `table` is dropped.
pub(crate) fn check_ownable(table: &Table, folder: &Location, cx: &Context) -> Result<()> {
    if !table.owns_files() {
        return Ok(());
    }
    cx.files
        .check_removable(folder)
        .map_err(|error| error.note("an EXTERNAL table leaves its files alone, and can be anywhere"))
}

pub(crate) fn disposal(table: &Table, purge: bool, cx: &Context) -> Result<Disposal> {
    let skips_trash = purge || table.flag(property::AUTO_PURGE) || table.flag("skip.trash") || is_scratch(table, cx)?;
    Ok(if skips_trash { Disposal::Purge } else { Disposal::Trash })
}

/// Removes the folders above `folder` that are now empty, up to the table's own.
pub(super) fn remove_empty_parents(folder: &Location, table: &Table, cx: &Context) -> Result<()> {
    let root = Location::parse(&table.storage.location)?;
    for parent in std::iter::successors(folder.parent(), Location::parent) {
        if parent == root || !parent.starts_with(&root) || !cx.files.remove_if_empty(&parent) {
            break;
        }
    }
    Ok(())
}

/// Moves folders and then has `publish` change the catalog. If anything fails, the folders go back.
pub(super) fn move_then(
    moves: &[(Location, Location)],
    cx: &Context,
    publish: impl FnOnce() -> Result<()>,
) -> Result<()> {
    for (_, to) in moves {
        if !cx.files.list(to)?.is_empty() {
            return Err(Error::execution(format_args!("The new location {to} already exists")));
        }
    }
    let mut made = Vec::new();
    let moved = moves.iter().try_for_each(|(from, to)| {
        if !cx.files.exists(from)? {
            return cx.files.create_folder(to);
        }
        cx.files.remove_if_empty(to);
        cx.files.rename(from, to)?;
        made.push((from, to));
        Ok(())
    });
    moved.and_then(|()| publish()).map_err(|error| {
        if error.is_in_doubt() {
            let moved = made.iter().map(|(from, to)| format!("the files of {from} are now in {to}"));
            return moved.fold(error, Error::note).note("check with DESCRIBE FORMATTED, and mend with SET LOCATION");
        }
        made.iter().rev().fold(error, |error, (from, to)| match cx.files.rename(to, from) {
            Ok(()) => error,
            Err(_) => error.note(format_args!("the files of {from} are now in {to}")),
        })
    })
}
