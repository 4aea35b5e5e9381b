//! CREATE VIEW and ALTER VIEW AS.

use skep_analyzer::plan::ResultColumn;
use skep_base::{Code, Error, Result};
use skep_catalog::{Change, Column, Owner, PartitionFilter, Storage, Table, TableKind, ViewText, now, property};
use skep_formats::classes;
use skep_syntax::ast::{CreateView, Ident, ViewQuery};

use super::Context;
use super::define::{self, columns, quoted};

const COLUMN_COUNT: Code = Code::new(10089, "CREATE VIEW must name as many columns as its query has:");
const ONLY_PARTITION_COLUMNS: Code = Code::new(10092, "At least one non-partitioning column must be present in view");
const PARTITION_COLUMNS_NOT_LAST: Code =
    Code::new(10093, "Rightmost columns in view output do not match PARTITIONED ON clause");
const HAS_PARTITIONS: Code = Code::new(
    10217,
    "Cannot replace a view with CREATE VIEW or REPLACE VIEW or ALTER VIEW AS SELECT if the view has partitions",
);
const IS_MATERIALIZED: Code = Code::new(10401, "Attempt to replace materialized view");
const NOT_A_VIEW: Code = Code::new(10218, "Existing table is not a view:");

pub(super) fn create(create: &CreateView, cx: &Context) -> Result<()> {
    if create.or_replace && create.if_not_exists {
        return Err(Error::semantic("Can't combine IF NOT EXISTS and OR REPLACE."));
    }
    let name = cx.name(&create.name);
    define::check_name(&create.name.name)?;
    cx.catalog.require_database(&name.database)?;
    let mut view = match cx.catalog.table(&name)? {
        Some(_) if create.if_not_exists => return Ok(()),
        Some(old) if !create.or_replace => {
            return Err(Error::execution(format_args!("Table {} already exists", old.name)));
        }
        Some(old) if old.is_materialized_view() => {
            return Err(Error::coded(IS_MATERIALIZED, format_args!("{} with view", name.name)));
        }
        Some(old) if !old.is_view() => return Err(Error::coded(NOT_A_VIEW, name)),
        Some(old) => old,
        None => Table {
            name,
            kind: TableKind::View,
            owner: Owner::user(cx.session.user()),
            created: now(),
            ..Table::default()
        },
    };
    let replaces = view.view.is_some();
    redefine(&mut view, &create.query, &create.columns, &create.partitioned_on, cx)?;
    view.properties.extend(define::properties(&create.properties));
    view.properties.extend(create.comment.clone().map(|comment| (property::COMMENT.into(), comment)));
    define::touch(&mut view.properties);
    match replaces {
        true => cx.catalog.apply(&[Change::AlterTable { name: view.name.clone(), table: view.into() }]),
        false => cx.catalog.create_table(&view),
    }
}

/// Gives a view its query, and the columns that follow from it.
pub(super) fn redefine(
    view: &mut Table,
    query: &ViewQuery,
    names: &[(Ident, Option<String>)],
    partitioned_on: &[Ident],
    cx: &Context,
) -> Result<()> {
    let analyzer = cx.session.analyzer()?;
    let definition = analyzer.view(query)?;
    if analyzer.tables().iter().any(|source| source.name == view.name) {
        return Err(Error::semantic(format_args!("Recursive view {} detected: its query leads back to it", view.name)));
    }
    let mut columns = name_columns(&definition.query.columns, names)?;
    let expanded = renamed(definition.expanded, &definition.query.columns, &columns, view);
    let partition_columns = split_partition_columns(&mut columns, partitioned_on)?;
    if view.is_partitioned()
        && view.partition_columns != partition_columns
        && !cx.catalog.partition_values(view, &PartitionFilter::all())?.is_empty()
    {
        return Err(Error::coded(HAS_PARTITIONS, ""));
    }
    // Hive and Spark want the classes of a file format even of a view.
    let (input_format, output_format) = (classes::TEXT_INPUT.to_owned(), classes::TEXT_OUTPUT.to_owned());
    view.storage = Storage { columns, input_format, output_format, ..Storage::default() };
    view.partition_columns = partition_columns;
    view.view = Some(ViewText { original: query.text.clone(), expanded });
    Ok(())
}

fn name_columns(results: &[ResultColumn], names: &[(Ident, Option<String>)]) -> Result<Vec<Column>> {
    let mut columns: Vec<_> = results.iter().map(|result| Column::new(&result.name, result.ty.clone())).collect();
    if !names.is_empty() && names.len() != columns.len() {
        let detail = format!("{} columns, {} names", columns.len(), names.len());
        return Err(Error::coded(COLUMN_COUNT, detail).at(names[0].0.span));
    }
    for (column, (name, comment)) in columns.iter_mut().zip(names) {
        (column.name, column.comment) = (name.name.clone(), comment.clone());
    }
    columns::check(&columns, &[])?;
    Ok(columns)
}

/// Hive takes a view's columns from its text, so the text must give them their names.
fn renamed(query: String, results: &[ResultColumn], columns: &[Column], view: &Table) -> String {
    let names = || results.iter().map(|result| &result.name);
    if names().eq(columns.iter().map(|column| &column.name)) || columns::first_repeat(names()).is_some() {
        return query;
    }
    let items: Vec<_> =
        names().zip(columns).map(|(old, new)| format!("{} AS {}", quoted(old), quoted(&new.name))).collect();
    format!("SELECT {} FROM ({query}) {}", items.join(", "), quoted(&view.name.name))
}

fn split_partition_columns(columns: &mut Vec<Column>, names: &[Ident]) -> Result<Vec<Column>> {
    let last = columns.split_off(columns.len().saturating_sub(names.len()));
    if !last.iter().map(|column| &column.name).eq(names.iter().map(|name| &name.name)) {
        Err(Error::coded(PARTITION_COLUMNS_NOT_LAST, ""))
    } else if columns.is_empty() {
        Err(Error::coded(ONLY_PARTITION_COLUMNS, ""))
    } else {
        Ok(last)
    }
}
