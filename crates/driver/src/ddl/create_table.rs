//! CREATE TABLE: with columns, LIKE another table or a file, or AS a query.

use skep_analyzer::plan::ResultColumn;
use skep_base::{Code, Error, Result};
use skep_catalog::{Column, Owner, Properties, Storage, Table, TableKind, now, property};
use skep_storage::Location;
use skep_syntax::ast::{CreateTable, FileFormat, Ident, Like};
use skep_types::HiveType;

use super::define::{self, columns, constraints, format, layout};
use super::{Context, folders};
use crate::Session;

const NO_COLUMNS: Code = Code::new(10043, "Either list of columns or a custom serializer should be specified");
const QUERY_WITH_COLUMNS: Code =
    Code::new(10065, "CREATE TABLE AS SELECT command cannot specify the list of columns for the target table");
const QUERY_WITH_LIKE: Code =
    Code::new(10063, "Create table command does not allow LIKE and AS-SELECT in the same command");
const LIKE_WITH_COLUMNS: Code =
    Code::new(10066, "CREATE TABLE LIKE command cannot specify the list of columns for the target table");
const EXTERNAL_FROM_QUERY: Code = Code::new(10070, "CREATE-TABLE-AS-SELECT cannot create external table");
const FOLDER_IN_USE: Code =
    Code::new(10304, "CREATE-TABLE-AS-SELECT cannot create table with location to a non-empty directory:");
const VOID_COLUMN: Code =
    Code::new(10305, "CREATE-TABLE-AS-SELECT creates a VOID type, please use CAST to specify the type, near field:");

/// The beginnings of the table properties that tell how to read or write files, which LIKE copies.
const FORMAT_PROPERTIES: [&str; 12] = [
    "avro.schema.",
    "orc.compress",
    "parquet.compression",
    "serialization.",
    "field.delim",
    "collection.delim",
    "mapkey.delim",
    "escape.delim",
    "input.regex",
    "separatorChar",
    "quoteChar",
    "escapeChar",
];

pub(super) fn run(create: &CreateTable, cx: &Context) -> Result<()> {
    if is_taken(create, cx)? {
        return Ok(());
    }
    if let Some(name) = create.partition_names.first() {
        return Err(Error::semantic("Partition columns need types, unless the table is made AS a query").at(name.span));
    }
    let mut table = match &create.like {
        Some(_) if !create.columns.is_empty() => return Err(Error::coded(LIKE_WITH_COLUMNS, "")),
        Some(Like::Table(source)) => like_table(&cx.table(source)?, create, cx)?,
        Some(Like::File { format, path }) => like_file(format, path, create, cx)?,
        None => with_columns(columns::declared(&create.columns)?, create, cx)?,
    };
    complete(&mut table, create, cx)?;
    let folder = Location::parse(&table.storage.location)?;
    let is_new = !cx.files.exists(&folder)?;
    if is_new && !table.is_partitioned() && !table.is_external() && cx.settings.flag("hive.stats.autogather") {
        let counts = [property::NUM_FILES, property::NUM_ROWS, property::RAW_DATA_SIZE, property::TOTAL_SIZE];
        table.properties.extend(counts.map(|key| (key.into(), "0".into())));
        table.properties.insert(property::STATS_ACCURATE.into(), property::BASIC_STATS_ACCURATE.into());
    }
    cx.files.create_folder(&folder)?;
    match cx.catalog.create_table(&table) {
        // Another process was quicker.
        Err(_) if is_taken(create, cx)? => Ok(()),
        outcome => outcome,
    }
}

/// The table that CREATE TABLE AS is to fill, not yet in the catalog. None if IF NOT EXISTS finds one.
/// Its columns are the query's of the same names.
pub(crate) fn define_from_query(
    create: &CreateTable,
    results: &[ResultColumn],
    session: &Session,
) -> Result<Option<Table>> {
    let cx = &Context::new(session)?;
    if is_taken(create, cx)? {
        return Ok(None);
    }
    check_clauses_of_query(create, cx)?;
    if let Some(void) = results.iter().find(|column| column.ty.contains(&HiveType::is_void)) {
        return Err(Error::coded(VOID_COLUMN, &void.name));
    }
    let mut columns: Vec<_> = results.iter().map(|column| Column::new(&column.name, column.ty.clone())).collect();
    columns::check_distinct(&columns)?;
    let mut partition_columns = Vec::new();
    for name in &create.partition_names {
        let Some(position) = columns.iter().position(|column| column.name == name.name) else {
            return Err(
                Error::semantic(format_args!("The query has no partition column '{}'", name.name)).at(name.span)
            );
        };
        partition_columns.push(columns.remove(position));
    }
    let mut table = Table { partition_columns, ..with_columns(columns, create, cx)? };
    complete(&mut table, create, cx)?;
    check_replaceable(&Location::parse(&table.storage.location)?, create, cx)?;
    Ok(Some(table))
}

/// The query's rows replace only what a dropped table has left in the default folder.
fn check_replaceable(folder: &Location, create: &CreateTable, cx: &Context) -> Result<()> {
    if cx.files.data_files(folder)?.is_empty() {
        return Ok(());
    }
    let in_use = Error::coded(FOLDER_IN_USE, folder);
    if create.location.is_some() {
        return Err(in_use);
    }
    match cx.catalog.tables_within(folder.as_str())?.first() {
        Some(other) => Err(in_use.note(format_args!("the files are those of {other}; name another LOCATION"))),
        None => Ok(()),
    }
}

fn check_clauses_of_query(create: &CreateTable, cx: &Context) -> Result<()> {
    if create.like.is_some() {
        Err(Error::coded(QUERY_WITH_LIKE, ""))
    } else if !create.columns.is_empty() {
        Err(Error::coded(QUERY_WITH_COLUMNS, ""))
    } else if let Some(column) = create.partition_columns.first() {
        Err(Error::semantic("CREATE TABLE AS SELECT takes the names of its partition columns, without types")
            .at(column.name.span))
    } else if create.external && !cx.settings.flag("hive.ctas.external.tables") {
        Err(Error::coded(EXTERNAL_FROM_QUERY, ""))
    } else {
        Ok(())
    }
}

/// Whether IF NOT EXISTS leaves nothing to do. Without it, a name that is taken is an error.
fn is_taken(create: &CreateTable, cx: &Context) -> Result<bool> {
    let name = cx.name(&create.name);
    define::check_name(&create.name.name)?;
    cx.catalog.require_database(&name.database)?;
    match cx.catalog.table(&name)? {
        Some(_) if create.if_not_exists => Ok(true),
        Some(table) if table.temporary == create.temporary => {
            Err(Error::execution(format_args!("Table {name} already exists")))
        }
        _ => Ok(false),
    }
}

fn with_columns(columns: Vec<Column>, create: &CreateTable, cx: &Context) -> Result<Table> {
    let mut storage = Storage { columns, ..format::default_storage(create.external, cx)? };
    format::apply(&mut storage, create.file_format.as_ref(), create.row_format.as_ref(), cx)?;
    Ok(Table { storage, ..Table::default() })
}

fn like_table(source: &Table, create: &CreateTable, cx: &Context) -> Result<Table> {
    let partition_columns = source.partition_columns.clone();
    if source.is_view() {
        return Ok(Table { partition_columns, ..with_columns(source.storage.columns.clone(), create, cx)? });
    }
    let mut storage = source.storage.clone();
    format::apply(&mut storage, create.file_format.as_ref(), create.row_format.as_ref(), cx)?;
    if let Some(skew) = &mut storage.skew {
        skew.locations.clear();
    }
    let listed = cx.settings.text("hive.ddl.createtablelike.properties.whitelist");
    let mut properties = source.properties.clone();
    properties.retain(|key, _| {
        FORMAT_PROPERTIES.iter().any(|prefix| key.starts_with(prefix))
            || listed.split(',').any(|name| name.trim() == key)
    });
    let mut inherited = vec![property::BUCKETING_VERSION];
    let external = create.external || define::properties(&create.properties).contains_key(property::EXTERNAL);
    if !external && !create.temporary && (!source.has_row_ids() || format::is_orc(&storage)) {
        inherited.extend([property::TRANSACTIONAL, property::TRANSACTIONAL_PROPERTIES]);
    }
    properties.extend(inherited.into_iter().filter_map(|key| Some((key.into(), source.properties.get(key)?.clone()))));
    Ok(Table { storage, partition_columns, properties, ..Table::default() })
}

fn like_file(name: &Ident, path: &str, create: &CreateTable, cx: &Context) -> Result<Table> {
    let mut storage = format::default_storage(create.external, cx)?;
    format::apply(&mut storage, Some(&FileFormat::Named(name.clone())), None, cx)?;
    let origin = name.name[..1].to_uppercase() + &name.name[1..];
    let comment = Some(format!("Inferred from {origin} file."));
    let fields = columns::of_file(&storage, &cx.files.resolve(path)?, cx)?;
    let columns = fields.into_iter().map(|field| Column {
        name: field.name.to_lowercase(),
        ty: field.ty,
        comment: comment.clone(),
    });
    with_columns(columns.collect(), create, cx)
}

/// Adds what all forms of the statement share, and checks the whole.
fn complete(table: &mut Table, create: &CreateTable, cx: &Context) -> Result<()> {
    table.name = cx.name(&create.name);
    table.temporary = create.temporary;
    table.owner = Owner::user(cx.session.user());
    table.created = now();
    let inherited = std::mem::replace(&mut table.properties, default_properties(cx));
    table.properties.extend(inherited.into_iter().chain(stated_properties(create)));
    choose_external(table, create, cx);
    table.kind = if table.flag(property::EXTERNAL) { TableKind::External } else { TableKind::Managed };
    if !create.partition_columns.is_empty() {
        table.partition_columns = columns::declared(&create.partition_columns)?;
    }
    if let Some(columns) = columns::of_serde(table, &table.storage, cx)? {
        table.storage.columns = columns;
    }
    if table.storage.columns.is_empty() {
        return Err(Error::coded(NO_COLUMNS, ""));
    }
    columns::check(&table.storage.columns, &table.partition_columns)?;
    if let Some(buckets) = &create.buckets {
        table.storage.buckets = Some(layout::buckets(buckets, &table.storage)?);
    }
    if let Some(skew) = &create.skew {
        table.storage.skew = Some(layout::skew(skew, &table.storage)?);
    }
    format::check_regex(table, &table.storage, cx)?;
    choose_transactions(table, create, cx);
    format::check_transactional(table)?;
    constraints::add_all(table, &create.constraints, cx)?;
    let folder = match &create.location {
        Some(location) => cx.files.resolve(location)?,
        None if create.temporary => folders::temporary_location(cx)?,
        None => folders::default_location(&table.name, table.is_external(), cx)?,
    };
    folders::check_ownable(table, &folder, cx)?;
    table.storage.location = folder.into();
    cx.catalog.check_writable(table)
}

/// By these settings a table is external and yet owns its files, as in the distributions of Hive 3 and 4.
fn choose_external(table: &mut Table, create: &CreateTable, cx: &Context) {
    let is_undecided =
        !(create.managed || table.temporary || table.is_transactional() || table.flag(property::EXTERNAL));
    let becomes_external = is_undecided && cx.settings.flag("hive.create.as.external.legacy");
    if becomes_external {
        table.properties.insert(property::EXTERNAL.into(), "TRUE".into());
    }
    if becomes_external || (create.external && cx.settings.flag("hive.external.table.purge.default")) {
        table.properties.entry(property::EXTERNAL_PURGE.into()).or_insert("true".into());
    }
}

/// A table that is to be transactional without saying how is fully so if it is ORC, and else insert-only.
fn choose_transactions(table: &mut Table, create: &CreateTable, cx: &Context) {
    let is_undecided =
        !table.properties.contains_key(property::TRANSACTIONAL) && !table.is_external() && !table.temporary;
    let by_setting = |key| is_undecided && cx.settings.flag(key);
    let is_full = format::is_orc(&table.storage) && (create.transactional || by_setting("hive.create.as.acid"));
    let is_insert_only = !is_full && (create.transactional || by_setting("hive.create.as.insert.only"));
    if is_full || is_insert_only {
        table.properties.insert(property::TRANSACTIONAL.into(), "true".into());
    }
    if is_insert_only {
        table.properties.entry(property::TRANSACTIONAL_PROPERTIES.into()).or_insert("insert_only".into());
    }
}

fn default_properties(cx: &Context) -> Properties {
    let defaults = cx.settings.text("hive.table.parameters.default").split(',').filter_map(|pair| pair.split_once('='));
    let mut properties: Properties = defaults.map(|(key, value)| (key.trim().into(), value.into())).collect();
    if cx.settings.hive_version() >= 3 {
        properties.insert(property::BUCKETING_VERSION.into(), "2".into());
    }
    define::touch(&mut properties);
    properties
}

fn stated_properties(create: &CreateTable) -> Properties {
    let mut properties = define::properties(&create.properties);
    let from_clauses = [
        (property::COMMENT, create.comment.as_deref()),
        (property::EXTERNAL, create.external.then_some("TRUE")),
        (property::TRANSACTIONAL, create.transactional.then_some("true")),
    ];
    properties.extend(from_clauses.into_iter().filter_map(|(key, value)| Some((key.into(), value?.into()))));
    properties
}
