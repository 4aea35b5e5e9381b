//! Columns: as declared, or as a SerDe or a file dictates.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use parking_lot::Mutex;
use skep_base::{Code, Error, Result, codes};
use skep_catalog::{Column, Properties, Refresh, Storage, Table};
use skep_formats::{Format, avro, classes};
use skep_storage::{FileSystems, Location};
use skep_syntax::ast::ColumnDef;
use skep_types::{Field, HiveType};

use super::layout;
use crate::ddl::Context;

const REPEATED_PARTITION_COLUMN: Code = Code::new(10035, "Column repeated in partitioning columns");
const COMPLEX_PARTITION_COLUMN: Code = Code::new(10126, "Partition column must be of primitive type.");
const RESERVED_NAME: Code = Code::new(10328, "Invalid column name");
const REPEATED_FIELD: Code = Code::new(10423, "Attribute specified more than once in structured type:");

/// The virtual columns.
const RESERVED: [&str; 6] = [
    "input__file__name",
    "block__offset__inside__file",
    "row__offset__inside__block",
    "raw__data__size",
    "row__id",
    "grouping__id",
];

pub fn one(column: &ColumnDef) -> Result<Column> {
    if RESERVED.contains(&column.name.name.as_str()) {
        return Err(Error::coded(RESERVED_NAME, column.name.name.to_uppercase()).at(column.name.span));
    }
    if column.name.name.contains(['.', ':']) {
        return Err(
            Error::parse("[., :] can not be used in column name in create table statement.").at(column.name.span)
        );
    }
    let ty = skep_analyzer::hive_type(&column.ty);
    if let Some(name) = repeated_field(&ty) {
        return Err(Error::coded(REPEATED_FIELD, format_args!("\"{name}\"")).at(column.name.span));
    }
    Ok(Column { name: column.name.name.clone(), ty, comment: column.comment.clone() })
}

fn repeated_field(ty: &HiveType) -> Option<&String> {
    let fields = if let HiveType::Struct(fields) = ty { &fields[..] } else { &[] };
    first_repeat(fields.iter().map(|field| &field.name)).or_else(|| ty.children().into_iter().find_map(repeated_field))
}

pub fn first_repeat<'a>(mut names: impl Iterator<Item = &'a String>) -> Option<&'a String> {
    let mut seen = HashSet::new();
    names.find(|name| !seen.insert(*name))
}

pub fn declared(columns: &[ColumnDef]) -> Result<Vec<Column>> {
    columns.iter().map(one).collect()
}

pub fn check_distinct(columns: &[Column]) -> Result<()> {
    match first_repeat(columns.iter().map(|column| &column.name)) {
        Some(name) => Err(Error::coded(codes::DUPLICATE_COLUMN, name)),
        None => Ok(()),
    }
}

/// Checks a table's columns and partition columns against each other.
pub fn check(columns: &[Column], partition_columns: &[Column]) -> Result<()> {
    check_distinct(columns)?;
    check_distinct(partition_columns)?;
    // The metastore keeps a type as text. With one that it can't read back, the table couldn't even be dropped.
    for Column { name, ty, .. } in columns.iter().filter(|column| column.ty.is_complex()) {
        serde_json::from_value::<HiveType>(serde_json::json!(ty))
            .map_err(|error| Error::semantic(error).context(name))?;
    }
    for Column { name, ty, .. } in partition_columns {
        if columns.iter().any(|column| column.name == *name) {
            return Err(Error::coded(REPEATED_PARTITION_COLUMN, format_args!("'{name}'")));
        }
        if ty.is_complex() {
            return Err(Error::coded(COMPLEX_PARTITION_COLUMN, format_args!("Found {name} of type: {ty}")));
        }
    }
    Ok(())
}

/// The columns that the SerDe puts in the place of the declared ones, if it does.
pub fn of_serde(table: &Table, storage: &Storage, cx: &Context) -> Result<Option<Vec<Column>>> {
    match classes::known_serde(&storage.serde) {
        Some(classes::AVRO_SERDE) => of_avro_schema(storage, &table.format_properties(storage), cx),
        Some(classes::OPEN_CSV_SERDE) => {
            Ok(Some(storage.columns.iter().map(|column| Column { ty: HiveType::String, ..column.clone() }).collect()))
        }
        _ => Ok(None),
    }
}

fn of_avro_schema(storage: &Storage, properties: &Properties, cx: &Context) -> Result<Option<Vec<Column>>> {
    match (avro::schema_literal(properties), avro::schema_url(properties)) {
        (Some(literal), _) => of_avro_text(literal).map(Some),
        (None, Some(url)) => of_avro_url(url, &cx.files).map(Some),
        (None, None) => avro::check_columns(&storage.fields()).map(|()| None),
    }
}

fn of_avro_url(url: &str, files: &FileSystems) -> Result<Vec<Column>> {
    of_avro_text(&String::from_utf8_lossy(&files.read(&files.resolve(url)?)?))
}

fn of_avro_text(schema: &str) -> Result<Vec<Column>> {
    let columns = avro::declared_columns(schema)?.into_iter();
    Ok(columns.map(|(field, comment)| Column { name: field.name, ty: field.ty, comment }).collect())
}

/// Gives an Avro table the columns that the file at its URL has now, reading each file once.
/// If that fails the stored columns stay, so that the table can still be altered or dropped.
pub fn following_avro_urls(files: Arc<FileSystems>) -> Refresh {
    let known = Mutex::new(HashMap::new());
    Arc::new(move |table| {
        if classes::known_serde(&table.storage.serde) != Some(classes::AVRO_SERDE) {
            return;
        }
        let properties = table.format_properties(&table.storage);
        let (None, Some(url)) = (avro::schema_literal(&properties), avro::schema_url(&properties)) else { return };
        let Some(columns) = known.lock().entry(url.to_owned()).or_insert_with(|| of_avro_url(url, &files).ok()).clone()
        else {
            return;
        };
        let storage = Storage { columns, ..table.storage.clone() };
        if check(&storage.columns, &table.partition_columns).and_then(|()| layout::check_columns(&storage)).is_ok() {
            table.storage = storage;
        }
    })
}

/// The columns that a file in the format of `storage` declares.
pub fn of_file(storage: &Storage, path: &Location, cx: &Context) -> Result<Vec<Field>> {
    let Some(file) = cx.files.data_files(path)?.into_iter().next() else {
        return Err(Error::semantic(format_args!("There is no file at {path}")));
    };
    let Storage { input_format, output_format, serde, serde_properties, .. } = storage;
    let format = Format::resolve(input_format, output_format, serde, serde_properties, cx.settings)?;
    format.columns(&skep_engine::scan::open_file(&cx.files, &file)?)
}
