//! The standard views of the catalog. They are stored nowhere and have no text: their rows are made when they are read.

use skep_base::{ErrorKind, Result};
use skep_types::HiveType;

use crate::{Catalog, Column, ConstraintKind, Database, Table, TableKind, TableName};

const DATABASE: &str = "information_schema";
/// What Hive's views call the catalog.
const CATALOG: &str = "default";

/// A cell is the text of its value.
pub type Row = Vec<Option<String>>;

struct View {
    name: &'static str,
    columns: &'static [&'static str],
    rows: fn(&dyn Catalog, &str) -> Result<Vec<Row>>,
}

const INT_COLUMNS: [&str; 5] =
    ["ordinal_position", "character_maximum_length", "numeric_precision", "numeric_scale", "datetime_precision"];

#[rustfmt::skip]
const VIEWS: [View; 4] = [
    View {
        name: "columns",
        columns: &[
            "table_catalog", "table_schema", "table_name", "column_name", "ordinal_position", "column_default",
            "is_nullable", "data_type", "character_maximum_length", "numeric_precision", "numeric_scale",
            "datetime_precision",
        ],
        rows: columns,
    },
    View { name: "schemata", columns: &["catalog_name", "schema_name", "schema_owner"], rows: schemata },
    View {
        name: "tables",
        columns: &["table_catalog", "table_schema", "table_name", "table_type", "is_insertable_into"],
        rows: tables,
    },
    View { name: "views", columns: &["table_catalog", "table_schema", "table_name", "view_definition"], rows: views },
];

pub fn database(name: &str) -> Option<Database> {
    (name == DATABASE).then(|| Database { name: name.into(), ..Database::default() })
}

pub(crate) fn names(database: &str) -> impl Iterator<Item = (String, TableKind)> {
    VIEWS.iter().filter(move |_| database == DATABASE).map(|view| (view.name.into(), TableKind::View))
}

pub(crate) fn table(name: &TableName) -> Option<Table> {
    let column =
        |name: &&str| Column::new(*name, if INT_COLUMNS.contains(name) { HiveType::Int } else { HiveType::String });
    let columns = find(name)?.columns.iter().map(column).collect();
    let storage = crate::Storage { columns, ..Default::default() };
    Some(Table { name: name.clone(), kind: TableKind::View, storage, ..Table::default() })
}

/// The rows of `table`, if it is one of these views.
pub fn rows(table: &Table, catalog: &dyn Catalog) -> Result<Option<Vec<Row>>> {
    let Some(view) = find(&table.name).filter(|_| table.is_view() && table.view.is_none()) else { return Ok(None) };
    let mut rows = Vec::new();
    for database in catalog.database_names()? {
        rows.extend((view.rows)(catalog, &database)?);
    }
    Ok(Some(rows))
}

fn find(name: &TableName) -> Option<&'static View> {
    VIEWS.iter().find(|view| name.database == DATABASE && view.name == name.name)
}

fn schemata(catalog: &dyn Catalog, database: &str) -> Result<Vec<Row>> {
    Ok(Vec::from_iter(catalog.database(database)?.map(|found| row(&[CATALOG, database, &found.owner.name]))))
}

fn tables(catalog: &dyn Catalog, database: &str) -> Result<Vec<Row>> {
    let describe = |(name, kind): (String, TableKind)| match kind {
        TableKind::View => row(&[CATALOG, database, &name, "VIEW", "NO"]),
        TableKind::MaterializedView => row(&[CATALOG, database, &name, "MATERIALIZED_VIEW", "NO"]),
        _ => row(&[CATALOG, database, &name, "BASE_TABLE", "YES"]),
    };
    Ok(catalog.table_names(database)?.into_iter().map(describe).collect())
}

fn views(catalog: &dyn Catalog, database: &str) -> Result<Vec<Row>> {
    let describe = |table: Table| Some(row(&[CATALOG, database, &table.name.name, &table.view?.original]));
    Ok(all_tables(catalog, database)?.into_iter().filter_map(describe).collect())
}

fn columns(catalog: &dyn Catalog, database: &str) -> Result<Vec<Row>> {
    let mut rows = Vec::new();
    for table in all_tables(catalog, database)? {
        for (index, Column { name, ty, .. }) in table.columns().enumerate() {
            let required =
                table.enforced_constraints().any(|it| it.kind == ConstraintKind::NotNull && it.columns.contains(name));
            let mut cells = row(&[CATALOG, database, &table.name.name, name, &(index + 1).to_string()]);
            cells.push(table.default_of(name).map(String::from));
            cells.extend(row(&[if required { "NO" } else { "YES" }, &ty.to_string()]));
            cells.extend(sizes(ty).map(|size| size.map(|size| size.to_string())));
            rows.push(cells);
        }
    }
    Ok(rows)
}

/// The length, the precision, the scale and the digits of a second.
fn sizes(ty: &HiveType) -> [Option<u32>; 4] {
    match ty {
        HiveType::Char(length) | HiveType::Varchar(length) => [Some(*length), None, None, None],
        HiveType::Float => [None, Some(23), None, None],
        HiveType::Double => [None, Some(53), None, None],
        HiveType::Date => [None, None, None, Some(0)],
        _ if ty.is_temporal() => [None, None, None, Some(9)],
        _ if ty.is_numeric() => [None, Some(ty.decimal_shape().0.into()), Some(ty.decimal_shape().1.into()), None],
        _ => [None; 4],
    }
}

fn all_tables(catalog: &dyn Catalog, database: &str) -> Result<Vec<Table>> {
    let names = catalog.table_names(database)?;
    let tables = names.iter().filter_map(|(name, _)| catalog.table(&TableName::new(database, name)).transpose());
    // A table of a kind that skep refuses doesn't hide the others.
    tables.filter(|table| !table.as_ref().is_err_and(|error| error.kind() == ErrorKind::Semantic)).collect()
}

fn row(cells: &[&str]) -> Row {
    cells.iter().map(|cell| Some(cell.to_string())).collect()
}
