//! SHOW.

mod create;
mod partitions;
mod pattern;
mod status;

use skep_base::{Error, Result};
use skep_catalog::{Table, TableKind};
use skep_syntax::ast::{Ident, Show};

use super::describe::padded;
use super::{Context, json};
use crate::{Outcome, materialized};
pub use pattern::Pattern;

pub(super) fn run(show: &Show, cx: &Context) -> Result<Outcome> {
    Ok(match show {
        Show::Databases { pattern } => {
            let pattern = Pattern::of_names(pattern.as_deref(), cx.settings)?;
            names(
                "database_name",
                "databases",
                cx.catalog.database_names()?.into_iter().filter(|name| pattern.matches(name)),
                cx,
            )?
        }
        Show::Tables { database, pattern, table_type, extended } => {
            let mut tables = tables(database.as_ref(), pattern.as_deref(), cx)?;
            if let Some(wanted) = table_type {
                tables.retain(|(_, kind)| kind.name().eq_ignore_ascii_case(wanted));
            }
            if *extended {
                json::refuse_if_wanted("SHOW EXTENDED TABLES", cx)?;
                let rows = tables.into_iter().map(|(name, kind)| vec![Some(name), Some(kind.name().into())]);
                return Ok(Outcome::text(&["tab_name", "table_type"], rows.collect()));
            }
            names("tab_name", "tables", tables.into_iter().map(|(name, _)| name), cx)?
        }
        Show::Views { database, pattern } => {
            let tables = tables(database.as_ref(), pattern.as_deref(), cx)?;
            let views = tables.into_iter().filter(|(_, kind)| *kind == TableKind::View);
            names("tab_name", "tables", views.map(|(name, _)| name), cx)?
        }
        Show::MaterializedViews { database, pattern } => {
            let database = cx.catalog.require_database(cx.database_name(database.as_ref()))?;
            materialized::show(&database.name, &Pattern::of_names(pattern.as_deref(), cx.settings)?, cx)?
        }
        Show::Columns { table, pattern, sorted } => {
            let (table, pattern) = (cx.table(table)?, Pattern::of_names(pattern.as_deref(), cx.settings)?);
            let mut names: Vec<_> =
                table.columns().map(|column| &column.name).filter(|name| pattern.matches(name)).collect();
            if *sorted {
                names.sort();
            }
            Outcome::lines("field", names.into_iter().map(|name| padded(name)))
        }
        Show::Partitions { table, partition, filter, order_by, limit } => {
            let table = cx.table(table)?;
            let mut chosen = partitions::choose(&table, partition.as_ref(), filter.as_deref(), order_by, cx)?;
            chosen.truncate(limit.map_or(usize::MAX, |limit| limit as usize));
            if json::is_wanted(cx) {
                json::partitions(&table, &chosen)?
            } else {
                partitions::names(&table, &chosen, cx)
            }
        }
        Show::CreateDatabase(name) => {
            lines("createdb_stmt", &create::database(&cx.catalog.require_database(&name.name)?, cx)?)
        }
        Show::CreateTable(name) => lines("createtab_stmt", &create::table(&cx.table(name)?, name.database.is_some())),
        Show::TableExtended { database, pattern, partition } => {
            json::refuse_if_wanted("SHOW TABLE EXTENDED", cx)?;
            Outcome::lines("tab_name", status::lines(database.as_ref(), pattern, partition.as_ref(), cx)?)
        }
        Show::Properties { table, key } => properties(&cx.table(table)?, key.as_deref()),
        Show::Conf(_) => return Err(Error::semantic("SHOW CONF doesn't read the catalog")),
    })
}

fn names(header: &str, json_key: &str, names: impl Iterator<Item = String>, cx: &Context) -> Result<Outcome> {
    if json::is_wanted(cx) { json::list(header, json_key, names) } else { Ok(Outcome::lines(header, names)) }
}

fn tables(database: Option<&Ident>, pattern: Option<&str>, cx: &Context) -> Result<Vec<(String, TableKind)>> {
    let database = cx.catalog.require_database(cx.database_name(database))?;
    let pattern = Pattern::of_names(pattern, cx.settings)?;
    let mut tables = cx.catalog.table_names(&database.name)?;
    tables.retain(|(name, _)| pattern.matches(name));
    Ok(tables)
}

fn properties(table: &Table, key: Option<&str>) -> Outcome {
    let Some(key) = key else {
        let rows = table.properties.iter().map(|(key, value)| vec![Some(key.clone()), Some(value.clone())]);
        return Outcome::text(&["prpt_name", "prpt_value"], rows.collect());
    };
    let missing = || format!("Table {} does not have property: {key}", table.name);
    Outcome::lines("prpt_name", [table.properties.get(key).cloned().unwrap_or_else(missing)])
}

fn lines(header: &str, text: &str) -> Outcome {
    Outcome::lines(header, text.lines().map(String::from))
}
