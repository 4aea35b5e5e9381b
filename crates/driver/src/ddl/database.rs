//! CREATE, ALTER and DROP DATABASE.

use skep_base::{Error, Result};
use skep_catalog::{DEFAULT_DATABASE, Database, Owner, TableName};
use skep_storage::{Disposal, Location};
use skep_syntax::ast::{AlterDatabase, CreateDatabase, Ident};

use super::{Context, define, drop_table, folders};
use crate::materialized;

pub(super) fn create(create: &CreateDatabase, cx: &Context) -> Result<()> {
    let name = &create.name.name;
    define::check_name(&create.name)?;
    if cx.catalog.database(name)?.is_some() {
        return match create.if_not_exists {
            true => Ok(()),
            false => Err(Error::execution(format_args!("Database {name} already exists"))),
        };
    }
    let location = match &create.location {
        Some(location) => cx.files.resolve(location)?,
        None => folders::of_new_database(name, cx)?,
    };
    let managed_location = match (&create.managed_location, &create.location) {
        (Some(location), _) => Some(cx.files.resolve(location)?),
        (None, None) => folders::managed_of_new_database(name, cx)?,
        (None, Some(_)) => None,
    };
    cx.files.create_folder(&location)?;
    let database = Database {
        name: name.clone(),
        comment: create.comment.clone(),
        location: Some(location.into()),
        managed_location: managed_location.map(String::from),
        owner: Owner::user(cx.session.user()),
        properties: define::properties(&create.properties),
    };
    match cx.catalog.create_database(&database) {
        // Another process was quicker.
        Err(_) if create.if_not_exists && cx.catalog.database(name)?.is_some() => Ok(()),
        outcome => outcome,
    }
}

pub(super) fn alter(name: &Ident, action: &AlterDatabase, cx: &Context) -> Result<()> {
    let mut database = cx.catalog.require_database(&name.name)?;
    match action {
        AlterDatabase::SetProperties(properties) => database.properties.extend(define::properties(properties)),
        AlterDatabase::SetOwner(owner) => database.owner = define::owner(owner),
        AlterDatabase::SetLocation(location) => database.location = Some(folders::absolute(location, cx)?.into()),
        AlterDatabase::SetManagedLocation(location) => {
            database.managed_location = Some(folders::absolute(location, cx)?.into())
        }
    }
    cx.catalog.alter_database(&database)
}

pub(super) fn remove(name: &Ident, if_exists: bool, cascade: bool, cx: &Context) -> Result<()> {
    let name = &name.name;
    if if_exists && cx.catalog.database(name)?.is_none() {
        return Ok(());
    }
    let database = cx.catalog.require_database(name)?;
    if name == DEFAULT_DATABASE {
        return Err(Error::execution("Can not drop the default database"));
    }
    if !cascade {
        let contents =
            [("tables", cx.catalog.table_names(name)?.len()), ("functions", cx.catalog.functions(name)?.len())];
        if let Some((what, _)) = contents.iter().find(|(_, count)| *count > 0) {
            let message = format!("Database {name} is not empty. One or more {what} exist.");
            return Err(Error::execution(message).note("CASCADE drops them too"));
        }
    }
    materialized::check_database_unused(name, cx)?;
    for (table, _) in cx.catalog.table_names(name)? {
        let table = TableName::new(name, table);
        // Under a temporary table there may be a permanent one.
        while let Some(found) = cx.catalog.table(&table)? {
            drop_table::remove(&found, false, cx)?;
        }
    }
    cx.catalog.drop_database(name)?;
    [&database.location, &database.managed_location]
        .into_iter()
        .flatten()
        .try_for_each(|folder| discard_folder(folder, cx))
}

/// The folder goes with the database, unless something else lives in it.
fn discard_folder(folder: &str, cx: &Context) -> Result<()> {
    let location = Location::parse(folder)?;
    if cx.files.check_removable(&location).is_err() {
        return Ok(());
    }
    if let Some(table) = cx.catalog.tables_within(folder)?.first() {
        cx.session.warn(format_args!("{folder} is kept, as the table {table} is in it"));
        return Ok(());
    }
    cx.files.discard(&location, Disposal::Trash)
}
