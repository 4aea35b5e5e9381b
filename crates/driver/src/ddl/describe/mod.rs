//! DESCRIBE, in Hive's layout, since tools parse it.

mod column;
mod extended;
mod formatted;
mod sheet;

use skep_base::{Error, Result};
use skep_catalog::{Column, Database, Partition, Table};
use skep_formats::classes;
use skep_syntax::ast::{Describe, Detail};

use super::partition::Spec;
use super::{Context, folders, json};
use crate::Outcome;
use sheet::Sheet;
pub(super) use sheet::{escaped, padded};

/// The comment on a column whose type Hive gets from the SerDe.
const FROM_DESERIALIZER: &str = "from deserializer";

pub(super) fn run(describe: &Describe, cx: &Context) -> Result<Outcome> {
    match describe {
        Describe::Database { name, extended } => database(&cx.catalog.require_database(&name.name)?, *extended, cx),
        Describe::Table { table: name, detail, partition, column_path } => {
            // `sys.query_history` lies in no database of the metastore.
            let database = || cx.catalog.require_database(cx.database_name(name.database.as_ref()));
            let table = cx.table(name).or_else(|error| database().and(Err(error)))?;
            let partition =
                partition.as_ref().map(|spec| Spec::resolve(&table, spec, cx)?.require_one(cx)).transpose()?;
            if *detail != Detail::Plain || !column_path.is_empty() {
                json::refuse_if_wanted("This form of DESCRIBE", cx)?;
            }
            match column_path.as_slice() {
                [] => whole(&table, partition.as_ref(), *detail, cx),
                [name] if *detail == Detail::Formatted => column::statistics(&table, partition.as_ref(), name, cx),
                [_, step, ..] if *detail == Detail::Formatted => {
                    Err(Error::semantic("Only whole columns have statistics").at(step.span))
                }
                [name, steps @ ..] => column::members(&table, name, steps, cx),
            }
        }
    }
}

fn database(database: &Database, extended: bool, cx: &Context) -> Result<Outcome> {
    if json::is_wanted(cx) {
        return json::database(database, extended, cx);
    }
    let mut cells = vec![
        ("db_name", database.name.clone()),
        ("comment", database.comment.clone().unwrap_or_default()),
        ("location", folders::of_database(database, cx)?.into()),
        ("managedlocation", database.managed_location.clone().unwrap_or_default()),
        ("owner_name", database.owner.name.clone()),
        ("owner_type", database.owner.kind.name().into()),
        ("connector_name", String::new()),
        ("remote_dbname", String::new()),
    ];
    if extended {
        let properties = &database.properties;
        cells.push(("parameters", if properties.is_empty() { String::new() } else { sheet::map(properties) }));
    }
    let (header, row): (Vec<_>, _) = cells.into_iter().map(|(name, cell)| (name, Some(cell))).unzip();
    Ok(Outcome::text(&header, vec![row]))
}

fn whole(table: &Table, partition: Option<&Partition>, detail: Detail, cx: &Context) -> Result<Outcome> {
    let storage = partition.filter(|_| !table.is_view()).map_or(&table.storage, |partition| &partition.storage);
    if json::is_wanted(cx) {
        return json::columns(storage.columns.iter().chain(&table.partition_columns));
    }
    let mut sheet = Sheet::new(cx.session);
    if detail == Detail::Formatted {
        sheet.column_headings();
    }
    let from_serde = [classes::JSON_SERDE, classes::OPENX_JSON_SERDE, classes::OPEN_CSV_SERDE].map(Some);
    let usual_comment = from_serde.contains(&classes::known_serde(&storage.serde)).then_some(FROM_DESERIALIZER);
    for column in &storage.columns {
        sheet.column(&Column { comment: column.comment.clone().or(usual_comment.map(String::from)), ..column.clone() });
    }
    if detail != Detail::Formatted {
        table.partition_columns.iter().for_each(|column| sheet.column(column));
    }
    if table.is_partitioned() && cx.settings.flag("hive.display.partition.cols.separately") {
        sheet.section("Partition Information");
        sheet.column_headings();
        table.partition_columns.iter().for_each(|column| sheet.column(column));
    }
    match detail {
        Detail::Plain => {}
        Detail::Extended => extended::describe(&mut sheet, table, partition),
        Detail::Formatted => formatted::describe(&mut sheet, table, partition, cx.session),
    }
    Ok(sheet.finish())
}
