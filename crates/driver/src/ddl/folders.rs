//! Where tables' folders go, and which of them a statement may remove.

use skep_base::{Code, Error, Result};
use skep_catalog::{Database, PartitionFilter, Table, TableName, property};
use skep_storage::{Disposal, Location};

use super::Context;

const RELATIVE_LOCATION: Code = Code::new(10244, "The new location must be absolute, and is");

/// The folder in `$SKEP_HOME` for temporary tables.
const SCRATCH: &str = "scratch";
/// The one in the warehouse, where a cluster's executors can see them.
const SHARED_SCRATCH: &str = ".skep-scratch";

pub(crate) fn warehouse(cx: &Context) -> Result<Location> {
    cx.files.resolve(cx.settings.text("hive.metastore.warehouse.dir"))
}

/// Hive 3 and 4 can keep external tables apart from managed ones.
fn external_warehouse(cx: &Context) -> Result<Option<Location>> {
    let folder = cx.settings.text("hive.metastore.warehouse.external.dir").trim();
    (!folder.is_empty()).then(|| cx.files.resolve(folder)).transpose()
}

pub(super) fn of_database(database: &Database, cx: &Context) -> Result<Location> {
    match &database.location {
        Some(location) => Location::parse(location),
        None => external_warehouse(cx)?.map_or_else(|| warehouse(cx), Ok),
    }
}

/// The folder of a database that is created without LOCATION.
pub(crate) fn of_new_database(name: &str, cx: &Context) -> Result<Location> {
    Ok(of_database(&Database::default(), cx)?.join(&database_folder_name(name)))
}

/// The folder for its managed tables, if that is another.
pub(super) fn managed_of_new_database(name: &str, cx: &Context) -> Result<Option<Location>> {
    external_warehouse(cx)?.map(|_| Ok(warehouse(cx)?.join(&database_folder_name(name)))).transpose()
}

fn database_folder_name(name: &str) -> String {
    format!("{}.db", folder_name(name))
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
        None if !external && database.location.is_none() => warehouse(cx)?,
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

/// The folder of SET LOCATION.
pub(super) fn absolute(path: &str, cx: &Context) -> Result<Location> {
    if !path.is_empty() && !path.starts_with('/') && !path.contains(":/") {
        return Err(Error::coded(RELATIVE_LOCATION, format_args!("'{path}'")));
    }
    cx.files.resolve(path)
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
