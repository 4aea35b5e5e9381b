//! LOAD DATA.

use std::collections::HashSet;

use skep_analyzer::plan::build::{self, Ids};
use skep_base::{Code, Error, Result, codes};
use skep_catalog::{Column, Storage, Table, TableKind, property};
use skep_engine::JobContext;
use skep_engine::scan::{bucket_in_name, open_file};
use skep_formats::classes::Container;
use skep_formats::orc::events::holds_events;
use skep_storage::{Entry, FileSystems, Location, is_hidden};
use skep_syntax::ast::{Load, PartitionSpec};

use super::commit::{Delivery, Mode, TableCommit, total_size};
use super::insert::{self, Branch};
use super::plans;
use crate::ddl::Context;
use crate::ddl::partition::Spec;
use crate::{Outcome, Session};

pub(super) const INVALID_PATH: Code = Code::new(10027, "Invalid path");
const ILLEGAL_PATH: Code = Code::new(10028, "Path is not legal");
const STORED_AS_DIRECTORIES: Code = Code::new(10195, "A stored-as-directories table cannot be used as target for LOAD");

pub(crate) async fn load(statement: &Load, session: &mut Session) -> Result<Outcome> {
    let context = session.job_context()?;
    let cx = &Context::new(session)?;
    let table = cx.table(&statement.table).map_err(|error| error.at(statement.table.span))?;
    if table.is_any_view() {
        return Err(Error::coded(codes::VIEW_IS_NO_TARGET, "").at(statement.table.span));
    }
    if table.storage.skew.as_ref().is_some_and(|skew| skew.as_directories) {
        return Err(Error::coded(STORED_AS_DIRECTORIES, "").at(statement.table.span));
    }
    let values = statement.partition.as_ref().map_or(Ok(Vec::new()), |spec| static_values(&table, spec, cx))?;
    let sources = sources(statement, &context.file_systems).map_err(|error| error.at(statement.path_span))?;
    let mode = if statement.overwrite { Mode::Replace } else { Mode::Append };
    let can_keep_files = statement.source_format.is_none()
        && values.len() == table.partition_columns.len()
        && sources.iter().all(|source| !source.status.is_folder)
        && fit_buckets(&sources, &table, &context);
    if can_keep_files {
        session.info(format_args!("Loading data to table {}", insert::title(&table, &values)));
        load_files(statement, table, values, mode, sources, &context, session)?;
        return Ok(Outcome::none());
    }

    // Otherwise the rows are read and inserted, and the files stay where they are.
    let columns: Vec<Column> =
        table.storage.columns.iter().chain(&table.partition_columns[values.len()..]).cloned().collect();
    let mut layout = Storage { columns: columns.clone(), buckets: None, ..table.storage.clone() };
    if let Some((input_format, serde)) = statement.source_format.clone() {
        layout = Storage { input_format, serde, ..layout };
    }
    let (ids, mut plain) = (Ids::new("#"), table.clone());
    plain.properties.remove(property::TRANSACTIONAL);
    let scan = |source: &Entry| {
        let files = plans::scan_files(&plain, layout.at(source.location.to_string()), &columns, &ids)?;
        let row = plans::typed_columns(&files, columns.iter().map(|column| column.ty.clone()));
        plans::select(files, row)
    };
    let plan = build::union(sources.iter().map(scan).collect::<Result<_>>()?);
    let branch = Branch::to_table(&table, values, mode, plan, &context, session)?;
    insert::run(vec![branch], &context, session).await.map(|_| Outcome::none())
}

/// The values of the leading partition columns. The files hold those of the others.
fn static_values(table: &Table, clause: &PartitionSpec, cx: &Context) -> Result<Vec<String>> {
    let spec = Spec::resolve(table, clause, cx)?;
    let leading = spec.values.iter().take_while(|value| value.is_some()).count();
    if spec.values[leading..].iter().any(Option::is_some) {
        return spec.full().map_err(|error| error.at(clause.span));
    }
    spec.check_new_values(cx).map_err(|error| error.at(clause.span))?;
    Ok(spec.values.into_iter().flatten().collect())
}

/// What the path matches or, if that is one folder, what the folder holds.
fn sources(statement: &Load, files: &FileSystems) -> Result<Vec<Entry>> {
    let text = &statement.path;
    let path = if statement.local { Location::parse(text)? } else { files.resolve(text)? };
    if statement.local && !path.is_local() {
        let detail = format!("''{text}'': Source file system should be \"file\" if \"local\" is specified");
        return Err(Error::coded(ILLEGAL_PATH, detail));
    }
    let mut sources = files.glob(&path)?;
    if let [only] = &sources[..] {
        sources = files.list(&only.location)?;
    }
    sources.retain(|source| !is_hidden(source.location.name()));
    if sources.is_empty() {
        return Err(Error::coded(INVALID_PATH, format_args!("''{text}'': No files matching path {path}")));
    }
    Ok(sources)
}

/// Without the strict check, files that are named as different buckets are taken at their word.
fn fit_buckets(sources: &[Entry], table: &Table, context: &JobContext) -> bool {
    let Some(buckets) = &table.storage.buckets else { return true };
    let mut seen = HashSet::new();
    let is_bucket = |source| bucket_in_name(source).is_some_and(|bucket| bucket < buckets.count && seen.insert(bucket));
    !context.settings.strict("hive.strict.checks.bucketing") && sources.iter().all(is_bucket)
}

fn load_files(
    statement: &Load,
    table: Table,
    values: Vec<String>,
    mode: Mode,
    sources: Vec<Entry>,
    context: &JobContext,
    session: &Session,
) -> Result<()> {
    let files = &context.file_systems;
    let joined = if table.is_partitioned() && (!statement.overwrite || table.is_transactional()) {
        context.catalog.partition(&table, &values)?
    } else {
        None
    };
    let layout = joined.map_or_else(|| table.storage.clone(), |partition| partition.storage);
    if table.kind == TableKind::Managed && context.settings.flag("hive.fileformat.check") {
        let check = |source| check_format(source, &layout, files);
        sources.iter().try_for_each(check).map_err(|error| error.at(statement.path_span))?;
    }
    if table.is_transactional() {
        let check = |source| check_fit_for_transaction(source, &table, files);
        sources.iter().try_for_each(check).map_err(|error| error.at(statement.path_span))?;
    }
    // A transaction may be rolled back, so it takes a copy, and the source goes only after the commit.
    let copies = statement.local || table.is_transactional();
    let commit = TableCommit::begin(table.clone(), layout, mode, context)?;
    let stage = |(number, source): (usize, &Entry)| {
        if !copies {
            return Ok(source.location.clone());
        }
        // Hive makes row ids from the names.
        let name = match table.has_row_ids() {
            true => format!("{:06}_0", table.storage.buckets.as_ref().and(bucket_in_name(source)).unwrap_or(0)),
            false => source.location.name().to_owned(),
        };
        let copy = commit.staging().join(&number.to_string()).join(&name);
        files.copy(&source.location, &copy).map(|()| copy)
    };
    let staged = sources.iter().enumerate().map(stage).collect::<Result<_>>()?;
    let delivery = Delivery { values, files: staged, bytes: total_size(&sources), ..Delivery::default() };
    commit.finish(vec![delivery], context, &session.journal)?;
    session.commit_statement()?;
    sources.iter().filter(|_| copies && !statement.local).try_for_each(|source| files.remove(&source.location))
}

fn check_fit_for_transaction(source: &Entry, table: &Table, files: &FileSystems) -> Result<()> {
    let parent = source.location.parent();
    let problem = if parent.is_some_and(|parent| skep_storage::acid::Directory::parse(parent.name()).is_some())
        || source.location.starts_with(&Location::parse(&table.storage.location)?)
    {
        "belongs to a transactional table"
    } else if table.has_row_ids() && holds_events(&open_file(files, source)?)? {
        "holds the events of a transactional table"
    } else {
        return Ok(());
    };
    Err(Error::semantic(format_args!("{} {problem}, and can't be loaded", source.location)).note("INSERT copies rows"))
}

fn check_format(source: &Entry, layout: &Storage, files: &FileSystems) -> Result<()> {
    let Some(container) = Container::of(&layout.input_format).filter(|_| source.status.len > 0) else { return Ok(()) };
    if container.accepts(&open_file(files, source)?.read(0..source.status.len.min(Container::HEAD_BYTES))?) {
        return Ok(());
    }
    Err(Error::semantic(format_args!(
        "Unable to load data to destination table. Error: The file that you are trying to load does not match the \
         file format of the destination table: {} is no {container:?} file",
        source.location
    )))
}
