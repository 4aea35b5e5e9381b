//! The calls behind JDBC's `DatabaseMetaData`. They see only what the session's user may.

use std::sync::Arc;

use arrow::array::{ArrayRef, BinaryViewArray, RecordBatch, StringArray};
use futures::{StreamExt, stream};
use skep_base::{Error, Result, Settings};
use skep_catalog::{Catalog, Constraint, ConstraintKind, Table, TableKind, TableName};
use skep_driver::{Outcome, Pattern, Session};
use skep_thrift::Struct;
use skep_types::{Field, HiveType};

use crate::protocol::schema::{kind_of, kinds};

/// The cells that aren't NULL, by the names of their columns.
type Row = Vec<(&'static str, String)>;

#[derive(Clone, Copy)]
pub(super) struct Call {
    method: &'static str,
    /// `TOperationType`
    pub kind: i32,
    /// `NAME` for a string, or `NAME:type`. The spellings are Hive's, `KEQ_SEQ` too.
    columns: &'static str,
    rows: fn(&Struct, &dyn Catalog) -> Result<Vec<Row>>,
}

const CALLS: &[Call] = &[
    Call {
        method: "GetTypeInfo",
        kind: 1,
        columns: "TYPE_NAME DATA_TYPE:int PRECISION:int LITERAL_PREFIX LITERAL_SUFFIX CREATE_PARAMS NULLABLE:smallint \
            CASE_SENSITIVE:boolean SEARCHABLE:smallint UNSIGNED_ATTRIBUTE:boolean FIXED_PREC_SCALE:boolean \
            AUTO_INCREMENT:boolean LOCAL_TYPE_NAME MINIMUM_SCALE:smallint MAXIMUM_SCALE:smallint SQL_DATA_TYPE:int \
            SQL_DATETIME_SUB:int NUM_PREC_RADIX:int",
        rows: types,
    },
    Call { method: "GetCatalogs", kind: 2, columns: "TABLE_CAT", rows: |_, _| Ok(Vec::new()) },
    Call { method: "GetSchemas", kind: 3, columns: "TABLE_SCHEM TABLE_CATALOG", rows: schemas },
    Call {
        method: "GetTables",
        kind: 4,
        columns: "TABLE_CAT TABLE_SCHEM TABLE_NAME TABLE_TYPE REMARKS TYPE_CAT TYPE_SCHEM TYPE_NAME \
            SELF_REFERENCING_COL_NAME REF_GENERATION",
        rows: tables,
    },
    Call { method: "GetTableTypes", kind: 5, columns: "TABLE_TYPE", rows: table_types },
    Call {
        method: "GetColumns",
        kind: 6,
        columns: "TABLE_CAT TABLE_SCHEM TABLE_NAME COLUMN_NAME DATA_TYPE:int TYPE_NAME COLUMN_SIZE:int \
            BUFFER_LENGTH:tinyint DECIMAL_DIGITS:int NUM_PREC_RADIX:int NULLABLE:int REMARKS COLUMN_DEF \
            SQL_DATA_TYPE:int SQL_DATETIME_SUB:int CHAR_OCTET_LENGTH:int ORDINAL_POSITION:int IS_NULLABLE \
            SCOPE_CATALOG SCOPE_SCHEMA SCOPE_TABLE SOURCE_DATA_TYPE:smallint IS_AUTO_INCREMENT",
        rows: columns,
    },
    Call {
        method: "GetFunctions",
        kind: 7,
        columns: "FUNCTION_CAT FUNCTION_SCHEM FUNCTION_NAME REMARKS FUNCTION_TYPE:int SPECIFIC_NAME",
        rows: functions,
    },
    Call {
        method: "GetPrimaryKeys",
        kind: 8,
        columns: "TABLE_CAT TABLE_SCHEM TABLE_NAME COLUMN_NAME KEQ_SEQ:int PK_NAME",
        rows: primary_keys,
    },
    Call {
        method: "GetCrossReference",
        kind: 8,
        columns: "PKTABLE_CAT PKTABLE_SCHEM PKTABLE_NAME PKCOLUMN_NAME FKTABLE_CAT FKTABLE_SCHEM FKTABLE_NAME \
            FKCOLUMN_NAME KEQ_SEQ:int UPDATE_RULE:int DELETE_RULE:int FK_NAME PK_NAME DEFERRABILITY:int",
        rows: foreign_keys,
    },
];

impl Call {
    pub fn named(method: &str) -> Option<Self> {
        CALLS.iter().find(|call| call.method == method).copied()
    }

    pub fn answer(&self, request: &Struct, session: &Session) -> Result<Outcome> {
        let rows = (self.rows)(request, &*session.visible_catalog()?)?;
        let (mut columns, mut arrays) = (Vec::new(), Vec::new());
        for column in self.columns.split_whitespace() {
            let (name, ty) = column.split_once(':').unwrap_or((column, "string"));
            let ty: HiveType = ty.parse()?;
            let cells = rows.iter().map(|row| row.iter().find(|cell| cell.0 == name).map(|cell| cell.1.as_str()));
            let array = match ty {
                HiveType::String => Arc::new(cells.collect::<BinaryViewArray>()) as ArrayRef,
                _ => arrow::compute::cast(&cells.collect::<StringArray>(), &ty.arrow()).map_err(Error::execution)?,
            };
            arrays.push((name, array));
            columns.push(Field::new(name, ty));
        }
        let batch = RecordBatch::try_from_iter(arrays).map_err(Error::execution);
        Ok(Outcome { batches: stream::iter([batch]).boxed(), ..Outcome::header(columns) })
    }
}

macro_rules! row {
    ($($name:literal = $value:expr),* $(,)?) => { vec![$(($name, $value.to_string())),*] };
}

fn optional(name: &'static str, value: Option<impl ToString>) -> Option<(&'static str, String)> {
    Some((name, value?.to_string()))
}

/// An empty pattern matches everything, as in Hive.
fn pattern(request: &Struct, field: i16) -> Result<Pattern> {
    Pattern::of_names(request.text(field).as_deref().filter(|text| !text.is_empty()), &Settings::new())
}

fn databases(request: &Struct, catalog: &dyn Catalog) -> Result<Vec<String>> {
    let pattern = pattern(request, 3)?;
    Ok(catalog.database_names()?.into_iter().filter(|name| pattern.matches(name)).collect())
}

fn matching_tables(request: &Struct, catalog: &dyn Catalog) -> Result<Vec<Table>> {
    let (pattern, mut tables) = (pattern(request, 4)?, Vec::new());
    for database in databases(request, catalog)? {
        for (name, _) in catalog.table_names(&database)?.into_iter().filter(|(name, _)| pattern.matches(name)) {
            // One table of a kind that skep refuses must not hide all the others.
            tables.extend(catalog.table(&TableName::new(&database, name)).ok().flatten());
        }
    }
    Ok(tables)
}

/// The table whose database is in `field` and whose name is in the next.
fn table_name(request: &Struct, field: i16) -> Option<TableName> {
    let database = request.text(field).filter(|name| !name.is_empty());
    Some(TableName::new(database.as_deref().unwrap_or(skep_catalog::DEFAULT_DATABASE), request.text(field + 1)?))
}

fn table_type(kind: TableKind) -> &'static str {
    match kind {
        TableKind::Managed | TableKind::External => "TABLE",
        TableKind::View => "VIEW",
        TableKind::MaterializedView => "MATERIALIZED_VIEW",
    }
}

/// JDBC's `COLUMN_SIZE` and `DECIMAL_DIGITS`.
fn size(ty: &HiveType) -> (Option<u32>, Option<u8>) {
    match *ty {
        HiveType::Float => (Some(7), Some(7)),
        HiveType::Double => (Some(15), Some(15)),
        _ if ty.is_numeric() => (Some(ty.decimal_shape().0.into()), Some(ty.decimal_shape().1)),
        HiveType::Boolean => (None, Some(0)),
        HiveType::String | HiveType::Binary => (Some(i32::MAX as u32), None),
        HiveType::Char(length) | HiveType::Varchar(length) => (Some(length), None),
        HiveType::Date => (Some(10), None),
        HiveType::Timestamp => (Some(29), Some(9)),
        HiveType::TimestampLocalTz => (Some(31), None),
        _ => (None, None),
    }
}

fn types(_: &Struct, _: &dyn Catalog) -> Result<Vec<Row>> {
    let describe = |kind: &crate::protocol::schema::Kind| {
        let (ty, is_numeric) = (&kind.example, kind.example.is_numeric());
        let mut row = row![
            "TYPE_NAME" = kind.name,
            "DATA_TYPE" = kind.jdbc,
            "NULLABLE" = 1,
            "CASE_SENSITIVE" = ty.is_string(),
            "SEARCHABLE" = if ty.is_primitive() { 3 } else { 0 },
            "UNSIGNED_ATTRIBUTE" = !is_numeric,
            "FIXED_PREC_SCALE" = false,
            "AUTO_INCREMENT" = false,
            "MINIMUM_SCALE" = 0,
            "MAXIMUM_SCALE" = 0,
        ];
        row.extend(optional("PRECISION", size(ty).0.filter(|_| is_numeric)));
        row.extend(optional("NUM_PREC_RADIX", is_numeric.then_some(10)));
        row
    };
    Ok(kinds().iter().map(describe).collect())
}

fn schemas(request: &Struct, catalog: &dyn Catalog) -> Result<Vec<Row>> {
    Ok(databases(request, catalog)?.iter().map(|name| row!["TABLE_SCHEM" = name, "TABLE_CATALOG" = ""]).collect())
}

fn table_types(_: &Struct, _: &dyn Catalog) -> Result<Vec<Row>> {
    let kinds = [TableKind::Managed, TableKind::View, TableKind::MaterializedView];
    Ok(kinds.map(|kind| row!["TABLE_TYPE" = table_type(kind)]).into())
}

fn tables(request: &Struct, catalog: &dyn Catalog) -> Result<Vec<Row>> {
    let wanted = request.texts(5);
    let is_named =
        |kind: TableKind, name: &str| [table_type(kind), kind.name()].contains(&name.to_uppercase().as_str());
    let mut tables = matching_tables(request, catalog)?;
    tables.retain(|table| wanted.is_empty() || wanted.iter().any(|name| is_named(table.kind, name)));
    let describe = |Table { name, kind, properties, .. }: &Table| {
        let mut row = row![
            "TABLE_CAT" = "",
            "TABLE_SCHEM" = name.database,
            "TABLE_NAME" = name.name,
            "TABLE_TYPE" = table_type(*kind)
        ];
        row.extend(optional("REMARKS", properties.get("comment")));
        row
    };
    Ok(tables.iter().map(describe).collect())
}

fn columns(request: &Struct, catalog: &dyn Catalog) -> Result<Vec<Row>> {
    let (pattern, mut rows) = (pattern(request, 5)?, Vec::new());
    for table in matching_tables(request, catalog)? {
        for (column, position) in table.columns().zip(1..).filter(|(column, _)| pattern.matches(&column.name)) {
            let forbids_null =
                |it: &Constraint| it.kind == ConstraintKind::NotNull && it.columns.contains(&column.name);
            let (is_nullable, (size, digits)) = (!table.enforced_constraints().any(forbids_null), size(&column.ty));
            let mut row = row![
                "TABLE_SCHEM" = table.name.database,
                "TABLE_NAME" = table.name.name,
                "COLUMN_NAME" = column.name,
                "DATA_TYPE" = kind_of(&column.ty).jdbc,
                "TYPE_NAME" =
                    if column.ty.is_complex() { column.ty.to_string() } else { column.ty.to_string().to_uppercase() },
                "NULLABLE" = u8::from(is_nullable),
                "ORDINAL_POSITION" = position,
                "IS_NULLABLE" = if is_nullable { "YES" } else { "NO" },
                "IS_AUTO_INCREMENT" = "NO",
            ];
            row.extend(optional("COLUMN_SIZE", size));
            row.extend(optional("DECIMAL_DIGITS", digits));
            row.extend(optional("NUM_PREC_RADIX", column.ty.is_numeric().then_some(10)));
            row.extend(optional("REMARKS", column.comment.as_ref()));
            row.extend(optional("COLUMN_DEF", table.default_of(&column.name)));
            rows.push(row);
        }
    }
    Ok(rows)
}

fn functions(request: &Struct, catalog: &dyn Catalog) -> Result<Vec<Row>> {
    const SCALAR: u8 = 1;
    const TABLE: u8 = 2;
    let (pattern, mut rows) = (pattern(request, 4)?, Vec::new());
    for name in skep_functions::names().into_iter().filter(|name| pattern.matches(name)) {
        let kind = if skep_functions::kind(name) == Some(skep_functions::Kind::Table) { TABLE } else { SCALAR };
        let remarks = skep_functions::help(name).map(|help| help.summary).unwrap_or_default();
        rows.push(row!["FUNCTION_NAME" = name, "REMARKS" = remarks, "FUNCTION_TYPE" = kind, "SPECIFIC_NAME" = name]);
    }
    for database in databases(request, catalog)? {
        for function in catalog.functions(&database)?.iter().filter(|function| pattern.matches(&function.name)) {
            let name = &function.name;
            rows.push(row![
                "FUNCTION_SCHEM" = database,
                "FUNCTION_NAME" = name,
                "FUNCTION_TYPE" = 0,
                "SPECIFIC_NAME" = function.class
            ]);
        }
    }
    Ok(rows)
}

fn primary_key(table: &Table) -> Option<&Constraint> {
    table.constraints.iter().find(|constraint| constraint.kind == ConstraintKind::PrimaryKey)
}

fn primary_keys(request: &Struct, catalog: &dyn Catalog) -> Result<Vec<Row>> {
    let table = table_name(request, 3).map(|name| catalog.table(&name)).transpose()?.flatten();
    let Some((name, key)) = table.as_ref().and_then(|table| Some((&table.name, primary_key(table)?))) else {
        return Ok(Vec::new());
    };
    let describe = |(column, position): (&String, u32)| {
        row![
            "TABLE_SCHEM" = name.database,
            "TABLE_NAME" = name.name,
            "COLUMN_NAME" = column,
            "KEQ_SEQ" = position,
            "PK_NAME" = key.name
        ]
    };
    Ok(key.columns.iter().zip(1..).map(describe).collect())
}

/// Either table may be left out, to find all that the other refers to or is referred to by.
fn foreign_keys(request: &Struct, catalog: &dyn Catalog) -> Result<Vec<Row>> {
    const NO_ACTION: u8 = 3;
    const NOT_DEFERRABLE: u8 = 7;
    let (wanted, mut rows) = (table_name(request, 3), Vec::new());
    let children = match (table_name(request, 6), &wanted) {
        (Some(child), _) => Vec::from_iter(catalog.table(&child)?),
        (None, Some(parent)) => catalog.referring_tables(parent)?,
        (None, None) => Vec::new(),
    };
    for (child, key) in children.iter().flat_map(|child| child.constraints.iter().map(move |key| (&child.name, key))) {
        let ConstraintKind::ForeignKey { parent, columns } = &key.kind else { continue };
        let Some(table) = catalog.table(parent)?.filter(|_| wanted.as_ref().is_none_or(|it| it == parent)) else {
            continue;
        };
        for ((referred, referring), position) in columns.iter().zip(&key.columns).zip(1..) {
            let mut row = row![
                "PKTABLE_SCHEM" = parent.database,
                "PKTABLE_NAME" = parent.name,
                "PKCOLUMN_NAME" = referred,
                "FKTABLE_SCHEM" = child.database,
                "FKTABLE_NAME" = child.name,
                "FKCOLUMN_NAME" = referring,
                "KEQ_SEQ" = position,
                "UPDATE_RULE" = NO_ACTION,
                "DELETE_RULE" = NO_ACTION,
                "FK_NAME" = key.name,
                "DEFERRABILITY" = NOT_DEFERRABLE,
            ];
            row.extend(optional("PK_NAME", primary_key(&table).map(|key| &key.name)));
            rows.push(row);
        }
    }
    Ok(rows)
}
