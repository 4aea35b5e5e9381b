//! UPDATE, DELETE and MERGE.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use arrow::array::AsArray;
use futures::TryStreamExt;
use skep_analyzer::plan::Modification;
use skep_base::{Error, Result};
use skep_catalog::Table;
use skep_engine::acid::write_deletes;
use skep_engine::{Job, JobContext};
use skep_formats::orc::events::{Deletes, RowIds};
use skep_storage::{Location, Lock, LockMode};
use skep_syntax::ast::{self, ModifyAction};

use super::commit::{Delivery, Mode, TableCommit};
use super::insert::{self, Branch};
use super::target;
use crate::{Outcome, Session};

pub(crate) async fn modify(statement: &ast::Modify, session: &mut Session) -> Result<Outcome> {
    let Modification { table, ambiguous, deleted, inserts } = session.analyzer()?.modify(statement)?;
    session.check_may_write(&table)?;
    let _turn = wait_for_turn(&table, session)?;
    let (context, engine) = (session.job_context()?, session.engine()?);
    let ambiguous = ambiguous.map(|plan| engine.prepare(plan, &context)).transpose()?;
    let deletion = deleted.map(|plan| -> Result<_> {
        let commit = TableCommit::begin(Table::clone(&table), table.storage.clone(), Mode::Delete, &context)?;
        Ok((engine.prepare_unordered(plan, &context)?, commit))
    });
    let deletion = deletion.transpose()?;
    let branch = |plan| Branch::to_table(&table, Vec::new(), Mode::Upsert, plan, &context, session);
    let branches = inserts.into_iter().map(branch).collect::<Result<_>>()?;

    if let Some(job) = ambiguous {
        check_cardinality(&job, &table).await?;
    }
    let mut modified = 0;
    if let Some((job, commit)) = deletion {
        let staging = stage_deletes(&job, &table, &commit, &context);
        let (deliveries, deleted) = session.journal.task(format!("delete {}", table.name), staging).await?;
        modified += deleted;
        commit.finish(deliveries, &context, &session.journal)?;
    }
    let written = insert::run(branches, &context, session).await?;
    // An updated row has been counted among the deleted.
    let writers = statement.clauses.iter().filter(|clause| !matches!(clause.action, ModifyAction::Delete));
    let inserted = writers.zip(written).filter(|(clause, _)| matches!(clause.action, ModifyAction::Insert { .. }));
    Ok(Outcome::none().modified(modified + inserted.map(|(_, rows)| rows).sum::<u64>()))
}

/// Statements that would only conflict with each other wait instead, before they take their snapshots.
fn wait_for_turn(table: &Table, session: &Session) -> Result<Option<Lock>> {
    if session.in_transaction() || table.temporary {
        return Ok(None);
    }
    let mut hasher = DefaultHasher::new();
    table.name.hash(&mut hasher);
    let folder = Location::local(&session.home().join(format!("turns/{:016x}", hasher.finish())))?;
    let files = session.file_systems()?;
    files.create_folder(&folder)?;
    let turn = files.lock(&folder, LockMode::Exclusive, &|_| Ok(()));
    turn.map(Some).map_err(|error| error.note(format_args!("that statement is changing the rows of {}", table.name)))
}

async fn check_cardinality(job: &Job, table: &Table) -> Result<()> {
    let batches: Vec<_> = job.stream().try_collect().await?;
    if batches.iter().all(|batch| batch.num_rows() == 0) {
        return Ok(());
    }
    let name = &table.name;
    Err(Error::execution(format_args!(
        "Cardinality Violation in Merge statement: a row of {name} matches more than one row of the source"
    )))
}

/// Runs the job that gives the id and the file of each row to delete, and counts them.
async fn stage_deletes(
    job: &Job,
    table: &Table,
    commit: &TableCommit,
    context: &JobContext,
) -> Result<(Vec<Delivery>, u64)> {
    let (folders, write) = (context.snapshot.folders_of_files(), commit.directory.map_or(0, |it| it.last));
    let mut by_folder = HashMap::<&Location, Deletes>::new();
    let (mut batches, mut count) = (job.stream(), 0);
    while let Some(batch) = batches.try_next().await? {
        count += batch.num_rows() as u64;
        let (ids, files) = (RowIds::of(batch.column(0)), batch.column(1).as_binary_view());
        let rows = Vec::from_iter(0..batch.num_rows());
        for run in rows.chunk_by(|a, b| files.value(*a) == files.value(*b)) {
            let file = String::from_utf8_lossy(files.value(run[0]));
            let folder = folders.get(&*file).ok_or_else(|| Error::execution(format_args!("{file} was not listed")))?;
            let deletes = by_folder.entry(folder).or_default();
            run.iter().for_each(|row| deletes.add(ids.get(*row), write));
        }
    }
    if by_folder.is_empty() {
        return Ok((Vec::new(), 0));
    }
    let mut deliveries = Vec::new();
    for unit in target::in_folders(table, &by_folder.keys().copied().collect(), &*context.catalog)? {
        if let Some(mut deletes) = by_folder.remove(&Location::parse(&unit.storage.location)?) {
            deletes.sort();
            let files = write_deletes(table, &deletes, &commit.staging().join(&deliveries.len().to_string()), context)?;
            deliveries.push(Delivery { values: unit.values, files, ..Delivery::default() });
        }
    }
    Ok((deliveries, count))
}
