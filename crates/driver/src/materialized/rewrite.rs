//! The views that may answer a query.

use std::sync::Arc;

use datafusion::logical_expr::LogicalPlan;
use skep_base::Result;
use skep_catalog::{Table, TableName};
use skep_engine::JobContext;
use skep_engine::scan::Scans;
use skep_optimizer::views::{self, View};

use super::state::{self, Definition, REWRITE, STAMP, Stamp};
use crate::Session;

/// The plan of a query that names `tables`, with fresh views wherever they are cheaper.
pub(crate) fn rewrite(
    plan: LogicalPlan,
    tables: &[Arc<Table>],
    context: &JobContext,
    session: &Session,
) -> Result<LogicalPlan> {
    let settings = &context.settings;
    // The strict check is about the partitions of the tables that the user has named.
    if !settings.flag("hive.materializedview.rewriting")
        || !settings.flag("skep.optimize")
        || settings.strict("hive.strict.checks.no.partition.filter")
        || !tables.iter().any(|table| table.is_transactional())
    {
        return Ok(plan);
    }
    let is_read = |name: &TableName| tables.iter().any(|table| table.name == *name);
    let mut usable = Vec::new();
    for view in context.catalog.materialized_views()? {
        if view.flag(REWRITE) && state::serves(&view, session) && state::sources(&view).iter().all(is_read) {
            // A view that no longer works is no fault of this query.
            usable.extend(if_fresh(&view, context, session).ok().flatten());
        }
    }
    if usable.is_empty() {
        return Ok(plan);
    }
    Ok(views::rewrite(&plan, &usable, &Scans::new(context), &session.context())?.unwrap_or(plan))
}

fn if_fresh(view: &Table, context: &JobContext, session: &Session) -> Result<Option<View>> {
    let Some(stamp) = state::read::<Stamp>(view, STAMP) else { return Ok(None) };
    let definition = Definition::new(view, session)?;
    if definition.stamp(context)? != Some(stamp) {
        return Ok(None);
    }
    // Until the lock is ours, a rebuild can give the view rows that the statement must not see.
    context.snapshot.lock(view, context)?;
    let is_intact = context.catalog.table(&view.name)?.as_ref() == Some(view)
        && context.file_systems.exists(&skep_storage::Location::parse(&view.storage.location)?)?;
    if is_intact { definition.for_optimizer(view) } else { Ok(None) }
}
