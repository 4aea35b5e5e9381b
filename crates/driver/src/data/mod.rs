//! Statements that read or write a table's files.

mod analyze;
mod commit;
mod compact;
mod directories;
mod export;
mod graph;
mod insert;
mod load;
mod modify;
mod plans;
mod rewrite;
mod target;

use skep_base::Result;
use skep_catalog::Table;
use skep_engine::JobContext;
use skep_storage::{Location, Lock, LockMode};

pub(crate) use analyze::{analyze, check_analyze};
pub(crate) use commit::statistics;
pub(crate) use compact::{compact, tidy};
pub(crate) use export::{export, import, imported_name, read_description};
pub(crate) use insert::{create_table_as, insert};
pub(crate) use load::load;
pub(crate) use modify::modify;
pub(crate) use rewrite::{concatenate, truncate, truncate_columns};

use crate::Session;

/// Locks a table's folder, after finishing any commit that died there.
pub(crate) fn lock_table(session: &Session, table: &Table, mode: LockMode) -> Result<Lock> {
    let catalog = session.catalog()?;
    let publish = |note: &str| skep_engine::scan::publish(&*catalog, note);
    session.file_systems()?.lock(&Location::parse(&table.storage.location)?, mode, &publish)
}

/// Takes the rows in `folders`, which DDL has made part of the table, as committed.
pub(crate) fn adopt(session: &Session, table: &Table, folders: &[String]) -> Result<()> {
    if table.is_transactional() && !folders.is_empty() && !session.is_dry_run() {
        skep_engine::acid::adopt(table, folders, &session.job_context()?)?;
    }
    Ok(())
}

pub(crate) fn report_misfits(context: &JobContext, session: &Session) {
    for misfit in context.misfits.report() {
        session.warn(misfit);
    }
}
