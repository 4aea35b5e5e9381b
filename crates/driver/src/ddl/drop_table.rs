//! DROP TABLE and DROP VIEW.

use skep_base::{Error, Result, codes};
use skep_catalog::Table;
use skep_storage::LockMode;
use skep_syntax::ast::ObjectName;

use super::{Context, folders};
use crate::{Session, cache, materialized};

pub(super) fn table(name: &ObjectName, if_exists: bool, purge: bool, cx: &Context) -> Result<()> {
    match find(name, if_exists, cx)? {
        Some(view) if view.is_materialized_view() && if_exists => Ok(()),
        Some(view) if view.is_materialized_view() => {
            Err(Error::execution(format_args!("Cannot drop a materialized view with DROP TABLE: {}", view.name)))
        }
        Some(table) if !table.is_view() => {
            match materialized::check_unused(&table, cx).and_then(|()| remove(&table, purge, cx)) {
                // Another process was quicker.
                Err(error) if error.code() == Some(codes::TABLE_NOT_FOUND) && cx.ignores_missing(if_exists) => Ok(()),
                outcome => outcome,
            }
        }
        Some(view) if !if_exists => {
            Err(Error::execution(format_args!("Cannot drop a view with DROP TABLE: {}", view.name)))
        }
        _ => Ok(()),
    }
}

pub(super) fn view(name: &ObjectName, if_exists: bool, cx: &Context) -> Result<()> {
    match find(name, if_exists, cx)? {
        Some(view) if view.is_view() => remove(&view, false, cx),
        Some(table) if !if_exists => {
            let kind = if table.is_materialized_view() { "materialized view" } else { "base table" };
            Err(Error::execution(format_args!("Cannot drop a {kind} with DROP VIEW: {}", table.name)))
        }
        _ => Ok(()),
    }
}

fn find(name: &ObjectName, if_exists: bool, cx: &Context) -> Result<Option<Table>> {
    if cx.ignores_missing(if_exists) { cx.catalog.table(&cx.name(name)) } else { cx.table(name).map(Some) }
}

/// Forgets a table and discards the files that it owns.
pub(crate) fn remove(table: &Table, purge: bool, cx: &Context) -> Result<()> {
    if !table.owns_files() && !folders::is_scratch(table, cx)? {
        return forget(table, cx);
    }
    let (table, _lock) = cx.lock(&table.name, LockMode::Exclusive)?;
    let mut owned = folders::of_table(&table, cx)?;
    owned.truncate(if table.owns_files() { owned.len() } else { 1 });
    for folder in &owned {
        cx.files.check_removable(folder).map_err(|error| {
            error.note(format_args!(
                "to keep the files: ALTER TABLE {} SET TBLPROPERTIES ('EXTERNAL'='TRUE')",
                table.name
            ))
        })?;
    }
    let disposal = folders::disposal(&table, purge, cx)?;
    forget(&table, cx)?;
    if table.temporary && table.is_transactional() {
        cx.session.metastore.forget_writes(&table)?;
    }
    owned.iter().try_for_each(|folder| cx.files.discard(folder, disposal))
}

fn forget(table: &Table, cx: &Context) -> Result<()> {
    cx.catalog.drop_table(&table.name)?;
    cache::forget(&table.name, cx.session);
    cx.session.move_rules(table, None)
}

/// Drops them all, though one may fail, and reports the first failure.
pub(crate) fn drop_temporary_tables(session: &Session) -> Result<()> {
    let tables = session.catalog()?.temporary_tables()?;
    if tables.is_empty() {
        return Ok(());
    }
    let cx = Context::new(session)?;
    let outcomes: Vec<_> = tables.iter().map(|table| remove(table, false, &cx)).collect();
    outcomes.into_iter().collect()
}
