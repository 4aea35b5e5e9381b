//! Materialized views: tables that hold the rows of a query, and a stamp that tells whether they still do.

mod build;
mod create;
mod rewrite;
pub(crate) mod state;

use std::fmt::Display;

use datafusion::logical_expr::LogicalPlan;
use skep_base::{Error, Result};
use skep_catalog::{Change, Table, TableName};
use skep_engine::JobContext;
use skep_syntax::ast::{MaterializedView, ObjectName};

use crate::ddl::show::Pattern;
use crate::ddl::{Context, drop_table};
use crate::{Outcome, Session, access};
use build::{Build, Method};
pub(crate) use create::define;
pub(crate) use rewrite::rewrite;
use state::{Definition, REWRITE, STAMP, Stamp};

pub(crate) async fn run(statement: &MaterializedView, session: &Session) -> Result<Outcome> {
    let (cx, context) = (&Context::new(session)?, &session.job_context()?);
    match statement {
        MaterializedView::Create(_) | MaterializedView::Rebuild(_) => {
            if let Some(build) = plan_build(statement, context, cx)? {
                build.run(context, session).await?;
            }
        }
        MaterializedView::SetRewrite { name, enabled } => {
            let view = require(name, cx)?;
            if *enabled {
                create::check_rewriting(&view, cx)?;
            }
            let set = [state::entry(REWRITE, enabled)].into();
            cx.catalog.apply(&[Change::SetProperties { table: view.name, set, unset: Vec::new() }])?;
        }
        MaterializedView::Drop { name, if_exists } => match cx.catalog.table(&cx.name(name))? {
            None if cx.ignores_missing(*if_exists) => {}
            Some(other) if *if_exists && !other.is_materialized_view() => {}
            _ => {
                let view = require(name, cx)?;
                check_unused(&view, cx)?;
                drop_table::remove(&view, false, cx)?;
            }
        },
    }
    Ok(Outcome::none())
}

/// The plan that the statement would run, if any, under a heading.
pub(crate) fn explain(
    statement: &MaterializedView,
    context: &JobContext,
    session: &Session,
) -> Result<Option<(String, LogicalPlan)>> {
    let Some(build) = plan_build(statement, context, &Context::new(session)?)? else { return Ok(None) };
    let heading = match statement {
        MaterializedView::Rebuild(name) if build.is_incremental => format!("Rebuild {name} from the new rows"),
        MaterializedView::Rebuild(name) => format!("Rebuild {name} in full"),
        _ => "Create materialized view".to_owned(),
    };
    Ok(Some((heading, build.plan)))
}

fn plan_build(statement: &MaterializedView, context: &JobContext, cx: &Context) -> Result<Option<Build>> {
    match statement {
        MaterializedView::Create(create) => {
            create::define(create, cx)?.map(|view| Build::full(view, Method::Create, context, cx.session)).transpose()
        }
        MaterializedView::Rebuild(name) => match require(name, cx)? {
            view if state::serves(&view, cx.session) => Build::refresh(&view, context, cx.session),
            view => Err(access::denied(format_args!("only {} rebuilds {}", view.owner.name, view.name)).at(name.span)),
        },
        _ => Ok(None),
    }
}

/// SHOW MATERIALIZED VIEWS.
pub(crate) fn show(database: &str, pattern: &Pattern, cx: &Context) -> Result<Outcome> {
    let mut views = cx.catalog.materialized_views()?;
    views.retain(|view| view.name.database == database && pattern.matches(&view.name.name));
    let row = |view: &Table| {
        let incremental = if can_grow(view, cx.session).unwrap_or(false) { "Insert only" } else { "Not available" };
        [&view.name.name, yes_or_no(view.flag(REWRITE)), "Manual refresh", incremental]
            .map(|it| Some(it.to_owned()))
            .into()
    };
    Ok(Outcome::text(&["mv_name", "rewrite_enabled", "mode", "incremental_rebuild"], views.iter().map(row).collect()))
}

fn can_grow(view: &Table, session: &Session) -> Result<bool> {
    let definition = Definition::new(view, session)?;
    let Some(stored) = definition.for_optimizer(view)? else { return Ok(false) };
    let is_enough = |table| matches!(stored.increment(table, &session.context()), Ok(Some(_)));
    Ok(state::read::<Stamp>(view, STAMP).is_some() && definition.sources.iter().any(is_enough))
}

/// The last lines of DESCRIBE FORMATTED.
pub(crate) fn facts(view: &Table, session: &Session) -> [(&'static str, &'static str); 2] {
    let current = || Definition::new(view, session)?.stamp(&session.job_context()?);
    let stamp = state::read::<Stamp>(view, STAMP);
    let outdated = stamp.map_or("Unknown", |stamp| yes_or_no(current().ok().flatten() != Some(stamp)));
    [("Rewrite Enabled:", yes_or_no(view.flag(REWRITE))), ("Outdated for Rewriting:", outdated)]
}

/// Refuses to drop a table that a view is built from.
pub(crate) fn check_unused(table: &Table, cx: &Context) -> Result<()> {
    if table.temporary { Ok(()) } else { check_no_view_uses(&table.name, |_, source| *source == table.name, cx) }
}

/// The same for a database, whose own views go with it.
pub(crate) fn check_database_unused(name: &str, cx: &Context) -> Result<()> {
    check_no_view_uses(name, |view, source| source.database == name && view.database != name, cx)
}

fn check_no_view_uses(
    what: impl Display,
    matters: impl Fn(&TableName, &TableName) -> bool,
    cx: &Context,
) -> Result<()> {
    let views = cx.catalog.materialized_views()?;
    let users = views.iter().filter(|view| state::sources(view).iter().any(|source| matters(&view.name, source)));
    match users.map(|view| view.name.to_string()).collect::<Vec<_>>().join(", ") {
        users if users.is_empty() => Ok(()),
        users => Err(Error::execution(format_args!("Cannot drop {what}: materialized views use it: {users}"))),
    }
}

fn require(name: &ObjectName, cx: &Context) -> Result<Table> {
    match cx.table(name).map_err(|error| error.at(name.span))? {
        view if view.is_materialized_view() => Ok(view),
        other => Err(Error::semantic(format_args!("{} is not a materialized view", other.name)).at(name.span)),
    }
}

fn already_exists(name: &TableName) -> Error {
    Error::semantic(format_args!("Table already exists: {name}"))
}

fn yes_or_no(answer: bool) -> &'static str {
    if answer { "Yes" } else { "No" }
}
