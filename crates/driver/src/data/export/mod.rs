//! EXPORT and IMPORT, in Hive's layout: a `_metadata` file beside `data`, or beside a folder for each partition.

mod metadata;
mod thrift_json;
mod visible;

use skep_base::{Code, Error, Result};
use skep_catalog::{Owner, Partition, Table, TableKind, TableName, now, property};
use skep_engine::JobContext;
use skep_engine::acid::write_plain_rows;
use skep_engine::scan::data_files;
use skep_storage::{Change, Commit, Disposal, Location};
use skep_syntax::ast::{Export, Import};

use super::commit::{Delivery, Mode, TableCommit, total_size};
use super::load::INVALID_PATH;
use super::target;
use crate::ddl::partition::{self, Spec, add};
use crate::ddl::{Context, define, folders};
use crate::{Outcome, Session};

const METADATA: &str = "_metadata";

const INVALID_METADATA: Code = Code::new(10116, "The metadata file could not be parsed:");
const TABLE_HAS_DATA: Code = Code::new(10119, "Table exists and contains data files");
const INCOMPATIBLE: Code = Code::new(10120, "The existing table is not compatible with the Export/Import spec.");

/// The staged files of each partition, or of a table as if it were one.
type Contents = Vec<(Partition, Vec<Location>)>;

pub(crate) async fn export(statement: &Export, session: &mut Session) -> Result<Outcome> {
    let (cx, context) = (&Context::new(session)?, session.job_context()?);
    let table = cx.table(&statement.table)?;
    if table.is_any_view() {
        return Err(
            Error::semantic(format_args!("{} is a view, and can't be exported", table.name)).at(statement.table.span)
        );
    }
    let root = cx.files.resolve(&statement.path)?;
    let check_empty = || match cx.files.list(&root)?.iter().all(|entry| entry.location.name().starts_with('.')) {
        true => Ok(()),
        false => Err(Error::coded(INVALID_PATH, format_args!("{root}: Target is not an empty directory"))),
    };
    check_empty()?;

    context.snapshot.lock(&table, &context)?;
    let commit = Commit::begin(&cx.files, &root)?;
    let (table, contents) = match session.sees_all_of(&table)? {
        true => (table.clone(), stage_files(statement, &table, &commit.staging(), &context, cx)?),
        false => visible::stage_rows(statement, commit.staging(), &context, cx).await?,
    };
    let (mut changes, mut partitions) = (Vec::new(), Vec::new());
    for (unit, files) in contents {
        changes.push(Change::Append { folder: root.join(&folder_of(&table, &unit.values)), files });
        partitions.extend(table.is_partitioned().then_some(unit));
    }
    let description = commit.staging().join(METADATA);
    cx.files.write(&description, metadata::encode(&table, &partitions).as_bytes())?;
    changes.insert(0, Change::Append { folder: root.clone(), files: vec![description] });
    context.snapshot.release();
    let publish = |note: &str| skep_engine::scan::publish(&*cx.catalog, note);
    commit.finish(Disposal::Trash, &publish, || check_empty().map(|()| (changes, "[]".to_owned())))?;
    Ok(Outcome::none())
}

fn stage_files(
    statement: &Export,
    table: &Table,
    staging: &Location,
    context: &JobContext,
    cx: &Context,
) -> Result<Contents> {
    let stage = |unit: Partition| {
        let (source, staging) = (&unit.storage.location, staging.join(&folder_of(table, &unit.values)));
        let files = if table.has_row_ids() {
            let contents = context.snapshot.contents(table, &Location::parse(source)?, context)?;
            write_plain_rows(table, &contents, &staging, context)?
        } else {
            copy_files(&context.snapshot.entries(table, source, context)?, &staging, context)?.files
        };
        Ok((unit, files))
    };
    target::units(table, partition::matching(table, statement.partition.as_ref(), cx)?).into_iter().map(stage).collect()
}

pub(crate) async fn import(statement: &Import, session: &mut Session) -> Result<Outcome> {
    let (cx, context) = (&Context::new(session)?, session.job_context()?);
    let root = cx.files.resolve(&statement.path)?;
    let (exported, mut partitions) = read_description(&root, cx)?;
    if let Some(spec) = &statement.partition {
        let values = Spec::resolve(&exported, spec, cx)?.full()?;
        partitions.retain(|partition| partition.values == values);
        if partitions.is_empty() {
            let detail = format_args!("{} in the export", exported.partition_name(&values));
            return Err(Error::coded(skep_base::codes::PARTITION_NOT_FOUND, detail).at(spec.span));
        }
    }

    let location = statement.location.as_deref().map(|location| cx.files.resolve(location)).transpose()?;
    let (table, mode) = destination(statement, &exported, &root, location.as_ref(), cx)?;
    let commit = TableCommit::begin(table.clone(), table.storage.clone(), mode, &context)?;
    let mut deliveries = Vec::new();
    for (number, mut unit) in target::units(&table, partitions).into_iter().enumerate() {
        let source = root.join(&folder_of(&table, &unit.values));
        let folder = match &location {
            _ if !table.is_partitioned() => Location::parse(&table.storage.location)?,
            Some(location) => location.join(&table.partition_name(&unit.values)),
            None if table.is_external() => source.clone(),
            None => Location::parse(&table.partition_location(&unit.values))?,
        };
        if table.is_partitioned()
            && cx.catalog.table(&table.name)?.is_some()
            && cx.catalog.partition(&table, &unit.values)?.is_some()
        {
            return Err(Error::coded(add::ALREADY_EXISTS, table.partition_name(&unit.values)));
        }
        let delivery = if folder == source {
            Delivery::default()
        } else if cx.files.data_files(&folder)?.is_empty() {
            copy_files(&data_files(&cx.files, &source)?, &commit.staging().join(&number.to_string()), &context)?
        } else {
            return Err(Error::coded(TABLE_HAS_DATA, folder));
        };
        unit.storage.location = folder.into();
        deliveries.push(Delivery { values: unit.values.clone(), template: Some(unit), ..delivery });
    }
    commit.finish(deliveries, &context, &session.journal)?;
    Ok(Outcome::none())
}

pub(crate) fn read_description(root: &Location, cx: &Context) -> Result<(Table, Vec<Partition>)> {
    let description = root.join(METADATA);
    if !cx.files.exists(&description)? {
        return Err(Error::coded(INVALID_PATH, format_args!("{root}: it holds no export")));
    }
    metadata::decode(&cx.files.read(&description)?).ok_or_else(|| Error::coded(INVALID_METADATA, &description))
}

/// The table that the statement names, or else the one that was exported.
pub(crate) fn imported_name(statement: &Import, cx: &Context) -> Result<TableName> {
    if let Some(name) = &statement.table {
        return Ok(cx.name(name));
    }
    let (exported, _) = read_description(&cx.files.resolve(&statement.path)?, cx)?;
    Ok(TableName::new(cx.session.database(), &exported.name.name))
}

/// The table to import into: one that exists and matches the export, or else a new one.
fn destination(
    statement: &Import,
    exported: &Table,
    root: &Location,
    location: Option<&Location>,
    cx: &Context,
) -> Result<(Table, Mode)> {
    let name = imported_name(statement, cx)?;
    if let Some(table) = cx.catalog.table(&name)? {
        let moves =
            location.is_some_and(|location| !table.is_partitioned() && location.as_str() != table.storage.location);
        let difference = match difference(&table, exported) {
            _ if statement.external && !table.is_external() => Some("External table cannot overwrite existing table"),
            _ if moves => Some("Location does not match"),
            difference => difference,
        };
        return difference.map_or(Ok((table, Mode::Append)), |difference| Err(Error::coded(INCOMPATIBLE, difference)));
    }
    let mut table = Table { name, owner: Owner::user(cx.session.user()), created: now(), ..exported.clone() };
    define::check_name(&skep_syntax::ast::Ident::new(&table.name.name, Default::default()))?;
    table.properties.retain(|key, _| !property::STATISTICS.contains(&key.as_str()) && key != property::EXTERNAL);
    if statement.external {
        table.kind = TableKind::External;
        table.properties.insert(property::EXTERNAL.into(), "TRUE".into());
        // The files may be the export's own, which a DROP must leave alone.
        table.properties.remove(property::EXTERNAL_PURGE);
        // An export holds plain rows, also that of a transactional table.
        table.properties.retain(|key, _| !key.starts_with(property::TRANSACTIONAL));
    }
    let folder = match location {
        Some(location) => location.clone(),
        None if statement.external && !table.is_partitioned() => root.join(&folder_of(&table, &[])),
        None => folders::default_location(&table.name, statement.external, cx)?,
    };
    folders::check_ownable(&table, &folder, cx)?;
    table.storage.location = folder.into();
    Ok((table, Mode::Create { replaces: false }))
}

fn difference(table: &Table, exported: &Table) -> Option<&'static str> {
    let (ours, theirs) = (&table.storage, &exported.storage);
    let partitioning = |table: &Table| table.partition_columns.iter().map(|column| column.field()).collect::<Vec<_>>();
    let bucketing = |table: &Table| table.storage.buckets.clone().zip(Some(table.bucketing_version()));
    let checks = [
        (!table.is_any_view(), "It is a view"),
        (ours.fields() == theirs.fields(), "Column Schema does not match"),
        (partitioning(table) == partitioning(exported), "Partition Schema does not match"),
        (ours.input_format == theirs.input_format, "Table inputformat/outputformats do not match"),
        (ours.serde == theirs.serde, "Table Serde class does not match"),
        (ours.serde_properties == theirs.serde_properties, "Table Serde format does not match"),
        (bucketing(table) == bucketing(exported), "Table bucketing spec does not match"),
    ];
    checks.into_iter().find_map(|(same, difference)| (!same).then_some(difference))
}

/// Where an export keeps the files of a partition, or of a table without any.
fn folder_of(table: &Table, values: &[String]) -> String {
    if table.is_partitioned() { table.partition_name(values) } else { "data".to_owned() }
}

/// Copies a folder's data files, each into a folder of its own, since those of subfolders may share names.
fn copy_files(sources: &[skep_storage::Entry], to: &Location, context: &JobContext) -> Result<Delivery> {
    let copy = |(number, source): (usize, &skep_storage::Entry)| {
        let copy = to.join(&number.to_string()).join(source.location.name());
        context.file_systems.copy(&source.location, &copy).map(|()| copy)
    };
    let files = sources.iter().enumerate().map(copy).collect::<Result<_>>()?;
    Ok(Delivery { files, bytes: total_size(sources), ..Delivery::default() })
}
