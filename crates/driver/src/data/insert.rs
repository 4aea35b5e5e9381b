//! INSERT into tables and directories, and the write of CREATE TABLE AS.

use std::cell::{Cell, RefCell};
use std::sync::Arc;

use datafusion::logical_expr::LogicalPlan;
use skep_analyzer::plan::{Destination, Query, Write};
use skep_base::{Error, Result};
use skep_catalog::{Column, Storage, Table};
use skep_engine::JobContext;
use skep_engine::write::{WriteJob, WriteSpec, Written};
use skep_formats::classes;
use skep_storage::{Change, Commit, Disposal, Location};
use skep_syntax::ast;
use skep_types::Field;

use super::commit::{Delivery, Mode, TableCommit};
use super::graph::Graph;
use super::plans;
use crate::ddl::Context;
use crate::ddl::create_table::define_from_query;
use crate::ddl::define::format;
use crate::{Outcome, Session};

pub(crate) async fn insert(statement: &ast::Insert, session: &mut Session) -> Result<Outcome> {
    let context = session.job_context()?;
    let mut branches = Vec::new();
    let writes = session.analyzer()?.insert(statement)?;
    let outcome = writes.last().map_or_else(Outcome::none, |write| header(&write.query));
    for Write { destination, query } in writes {
        branches.push(match destination {
            Destination::Directory(directory) => Branch::to_directory(&directory, query, &context, session)?,
            Destination::Table { table, static_values, overwrite, if_not_exists } => {
                if if_not_exists
                    && table.is_partitioned()
                    && context.catalog.partition(&table, &static_values)?.is_some()
                {
                    continue;
                }
                let mode = if overwrite { Mode::Replace } else { Mode::Append };
                Branch::to_table(&table, static_values, mode, query.plan, &context, session)?
            }
        });
    }
    run(branches, &context, session).await.map(|rows| outcome.modified(rows.iter().sum()))
}

pub(crate) async fn create_table_as(statement: &ast::CreateTable, session: &mut Session) -> Result<Outcome> {
    let source = statement.query.as_ref().ok_or_else(|| Error::semantic("CREATE TABLE AS needs a query"))?;
    let query = session.analyzer()?.query(source)?;
    let Some(table) = define_from_query(statement, &query.columns, session)? else { return Ok(Outcome::none()) };
    let outcome = header(&query);

    // The partition columns go last, wherever the query has them.
    let mut row = plans::typed_columns(&query.plan, query.columns.iter().map(|column| column.ty.clone()));
    let mut names: Vec<_> = query.columns.iter().map(|column| &column.name).collect();
    for column in &table.partition_columns {
        if let Some(position) = names.iter().position(|name| **name == column.name) {
            row[position..].rotate_left(1);
            names[position..].rotate_left(1);
        }
    }
    // A SerDe, such as Avro's, may have its own say on the columns.
    if row.len() != table.columns().count() {
        let (given, wanted) = (row.len(), table.columns().count());
        return Err(Error::semantic(format_args!(
            "The query has {given} columns, but the table's schema has {wanted}"
        )));
    }
    let context = session.job_context()?;
    let (mut spec, sink) = Sink::table(&table, Vec::new(), Mode::Create { replaces: true }, &context, session)?;
    // OpenCSVSerde's columns are strings, but here it gets the query's own values, and spells decimals otherwise.
    if classes::known_serde(&table.storage.serde) == Some(classes::OPEN_CSV_SERDE) {
        spec.layout.columns.iter_mut().zip(&row).for_each(|(column, value)| column.ty = value.ty.clone());
    }
    let plan = plans::converted(query.plan, row, spec.layout.columns.iter().chain(&table.partition_columns), session)?;
    let branch = Branch::new(table.name.to_string(), plan, spec, sink, &context, session)?;
    run(vec![branch], &context, session).await.map(|rows| outcome.modified(rows.iter().sum()))
}

/// As in Hive, `hive.cli.print.header` prints the names of the rows that were written.
fn header(query: &Query) -> Outcome {
    let named = query.columns.iter().filter(|column| !column.header.is_empty());
    Outcome::header(named.map(|column| Field::new(&column.header, column.ty.clone())).collect())
}

/// Runs all jobs, and commits only if all have succeeded. Returns the number of rows that each has written.
pub(super) async fn run(branches: Vec<Branch>, context: &JobContext, session: &Session) -> Result<Vec<u64>> {
    let manifests: Vec<_> = branches.iter().map(|_| RefCell::default()).collect();
    let counts = vec![Cell::new(0); branches.len()];
    let mut graph = Graph::default();
    let (mut jobs, mut sinks) = (Vec::new(), Vec::new());
    for ((Branch { job, sink, target }, manifest), count) in branches.into_iter().zip(&manifests).zip(&counts) {
        jobs.push(graph.add(&[], async move {
            let written = session.journal.task(format!("write {target}"), job.run()).await?;
            count.set(written.iter().map(|written| written.rows).sum());
            *manifest.borrow_mut() = written;
            Ok(())
        }));
        sinks.push(sink);
    }
    // The transaction commits first: if it meets a conflict, the whole statement runs again.
    let (in_transaction, others): (Vec<_>, Vec<_>) = sinks
        .into_iter()
        .zip(&manifests)
        .partition(|(sink, _)| matches!(sink, Sink::Table { commit, .. } if commit.is_in_transaction()));
    let unlock = graph.add(&jobs, async {
        in_transaction.into_iter().try_for_each(|(sink, manifest)| sink.commit(manifest.take(), context, session))?;
        session.commit_statement()?;
        context.snapshot.release();
        super::report_misfits(context, session);
        Ok(())
    });
    for (sink, manifest) in others {
        graph.add(&[unlock], async { sink.commit(manifest.take(), context, session) });
    }
    graph.run(&context.settings).await?;
    Ok(counts.iter().map(Cell::get).collect())
}

/// A job and the place that its files go to.
pub(super) struct Branch {
    job: WriteJob,
    sink: Sink,
    /// The name of that table or folder.
    target: String,
}

enum Sink {
    Table { commit: Box<TableCommit>, title: String, static_values: Vec<String>, is_dynamic: bool },
    Directory { commit: Commit, folder: Location },
}

impl Branch {
    /// `plan` gives the data columns, then the partition columns that have no static value.
    pub fn to_table(
        table: &Table,
        static_values: Vec<String>,
        mode: Mode,
        plan: LogicalPlan,
        context: &JobContext,
        session: &Session,
    ) -> Result<Self> {
        let (spec, sink) = Sink::table(table, static_values, mode, context, session)?;
        Self::new(table.name.to_string(), plan, spec, sink, context, session)
    }

    fn to_directory(
        directory: &ast::DirectoryDestination,
        query: Query,
        context: &JobContext,
        session: &Session,
    ) -> Result<Self> {
        let files = &context.file_systems;
        let folder = if directory.local { Location::parse(&directory.path) } else { files.resolve(&directory.path) };
        let folder = folder.map_err(|error| error.at(directory.span))?;
        files.check_replaceable(&folder).map_err(|error| error.at(directory.span))?;

        let column = |(position, column): (usize, &skep_analyzer::plan::ResultColumn)| {
            Column::new(format!("_col{position}"), plans::storable(&column.ty))
        };
        let (cx, mut table) = (&Context::new(session)?, Table::default());
        table.storage = Storage { columns: query.columns.iter().enumerate().map(column).collect(), ..text_storage() };
        format::apply(&mut table.storage, directory.file_format.as_ref(), directory.row_format.as_ref(), cx)?;
        let row = plans::typed_columns(&query.plan, query.columns.into_iter().map(|column| column.ty));
        let plan = plans::converted(query.plan, row, table.columns(), session)?;

        let commit = Commit::begin(files, &folder)?;
        let spec = WriteSpec {
            staging: commit.staging(),
            layout: table.storage.clone(),
            table: Arc::new(table),
            dynamic: Vec::new(),
            events: None,
            is_local: directory.local,
        };
        Self::new(folder.to_string(), plan, spec, Sink::Directory { commit, folder }, context, session)
    }

    fn new(
        target: String,
        plan: LogicalPlan,
        spec: WriteSpec,
        sink: Sink,
        context: &JobContext,
        session: &Session,
    ) -> Result<Self> {
        let plan = match &sink {
            Sink::Table { commit, .. } if let Some(new) = commit.directory => {
                let (write_id, branch) = (new.first as u64, new.statement.unwrap_or(0).into());
                skep_functions::supply_write_id(plan, write_id, branch, &session.context())?
            }
            _ => plan,
        };
        let prepare = || session.engine()?.prepare_write(plan, spec, context);
        Ok(Self { job: session.journal.blocking_task(format!("plan {target}"), prepare)?, sink, target })
    }
}

impl Sink {
    fn table(
        table: &Table,
        static_values: Vec<String>,
        mode: Mode,
        context: &JobContext,
        session: &Session,
    ) -> Result<(WriteSpec, Self)> {
        let dynamic: Vec<_> = table.partition_columns[static_values.len()..].iter().map(Column::field).collect();
        session.check_may_write(table)?;
        let keeps_files = match mode {
            Mode::Create { .. } => false,
            Mode::Replace | Mode::Truncate => table.is_transactional(),
            _ => true,
        };
        let joined = match keeps_files && table.is_partitioned() && dynamic.is_empty() {
            true => context.catalog.partition(table, &static_values)?,
            false => None,
        };
        // Rows that join a partition's files are written in its format, which may not be the table's any more.
        let layout = match (joined, &mode) {
            (Some(partition), Mode::Exchange(_)) => partition.storage,
            (Some(partition), _) => Storage {
                columns: table.storage.columns.clone(),
                buckets: table.storage.buckets.clone(),
                ..partition.storage
            },
            (None, _) => table.storage.clone(),
        };
        let is_dynamic = !dynamic.is_empty();
        let commit = Box::new(TableCommit::begin(table.clone(), layout.clone(), mode, context)?);
        let events = commit.directory.filter(|_| table.has_row_ids());
        let spec = WriteSpec {
            staging: commit.staging(),
            table: Arc::new(table.clone()),
            layout,
            dynamic,
            events,
            is_local: false,
        };
        Ok((spec, Self::Table { commit, title: title(table, &static_values), static_values, is_dynamic }))
    }

    fn commit(self, mut manifest: Vec<Written>, context: &JobContext, session: &Session) -> Result<()> {
        match self {
            Self::Table { commit, title, static_values, is_dynamic } => {
                if manifest.is_empty() && !is_dynamic {
                    manifest.push(Written::default());
                }
                if manifest.is_empty() && context.settings.flag("hive.error.on.empty.partition") {
                    return Err(Error::execution("This query creates no partitions")
                        .note("hive.error.on.empty.partition makes that an error"));
                }
                session.info(format_args!("Loading data to table {title}"));
                let deliveries = manifest.into_iter().map(|written| Delivery::of(&static_values, written));
                commit.finish(deliveries.collect(), context, &session.journal)
            }
            Self::Directory { commit, folder } => {
                session.info(format_args!("Moving data to directory {folder}"));
                let publish = |note: &str| skep_engine::scan::publish(&*context.catalog, note);
                let name = format!("commit {folder}");
                let replace = || {
                    context.file_systems.check_replaceable(&folder)?;
                    let files = manifest.into_iter().flat_map(|written| written.files).collect();
                    Ok((vec![Change::Replace { folder, files }], "[]".to_owned()))
                };
                session.journal.blocking_task(name, || commit.finish(Disposal::Trash, &publish, replace))
            }
        }
    }
}

/// A directory holds text unless the statement says otherwise, whatever `hive.default.fileformat` is.
fn text_storage() -> Storage {
    Storage {
        input_format: classes::TEXT_INPUT.to_owned(),
        output_format: classes::TEXT_OUTPUT.to_owned(),
        serde: classes::LAZY_SIMPLE_SERDE.to_owned(),
        ..Storage::default()
    }
}

/// `db.table partition (day=2024-01-31, hour=null)`, as Hive's progress lines have it.
pub(super) fn title(table: &Table, static_values: &[String]) -> String {
    let values = static_values.iter().map(String::as_str).chain(std::iter::repeat("null"));
    let spec: Vec<_> =
        table.partition_columns.iter().zip(values).map(|(it, value)| format!("{}={value}", it.name)).collect();
    if spec.is_empty() { table.name.to_string() } else { format!("{} partition ({})", table.name, spec.join(", ")) }
}
