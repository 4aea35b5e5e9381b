//! Statements that read or change the catalog.
//!
//! A statement checks all it can before it changes anything, and makes its changes to the catalog in one call.

mod alter;
mod context;
pub(crate) mod create_table;
mod database;
pub(crate) mod define;
mod describe;
pub(crate) mod drop_table;
pub(crate) mod folders;
mod json;
mod moves;
pub(crate) mod partition;
pub(crate) mod show;
mod truncate;
mod view;

use skep_base::Result;
use skep_syntax::ast::Ddl;

use crate::{Outcome, Session, data};
pub(crate) use context::Context;
pub(crate) use drop_table::drop_temporary_tables;

/// Comes before every statement, since any may use a table whose files have changed behind the catalog's back.
pub(crate) fn catch_up(session: &Session) -> Result<()> {
    let cx = &Context::new(session)?;
    session.catalog()?.refresh_with(define::columns::following_avro_urls(cx.files.clone()));
    moves::settle(cx)
}

pub(crate) async fn run(statement: &Ddl, session: &mut Session) -> Result<Outcome> {
    let cx = Context::new(session)?;
    match statement {
        Ddl::Show(show) => return show::run(show, &cx.visible()?),
        Ddl::Describe(describe) => return describe::run(describe, &cx.visible()?),
        Ddl::Msck(msck) => return partition::repair::run(msck, &cx),
        Ddl::CreateTable(create) if create.query.is_some() => return data::create_table_as(create, session).await,
        Ddl::CreateTable(create) => create_table::run(create, &cx)?,
        Ddl::AlterTable(alter) => alter::run(alter, &cx).await?,
        Ddl::DropTable { name, if_exists, purge } => drop_table::table(name, *if_exists, *purge, &cx)?,
        Ddl::Truncate { table, partition, columns, force } => {
            truncate::run(table, partition.as_ref(), columns, *force, &cx).await?;
        }
        Ddl::CreateView(create) => view::create(create, &cx)?,
        Ddl::DropView { name, if_exists } => drop_table::view(name, *if_exists, &cx)?,
        Ddl::CreateDatabase(create) => database::create(create, &cx)?,
        Ddl::AlterDatabase { name, action } => database::alter(name, action, &cx)?,
        Ddl::DropDatabase { name, if_exists, cascade } => database::remove(name, *if_exists, *cascade, &cx)?,
        Ddl::Use(name) => {
            let database = cx.catalog.require_database(&name.name)?;
            session.set_database(&database.name);
        }
    }
    Ok(Outcome::none())
}
