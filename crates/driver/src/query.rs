//! Queries whose rows go to the user, prepared ones too.

use futures::{StreamExt, stream};
use skep_base::{Error, Result};
use skep_syntax::ast::{self, Execute, Expr, ExprKind, Ident};
use skep_types::Field;

use crate::{Outcome, Session, cache, materialized};

pub(crate) struct Prepared {
    query: ast::Query,
    parameters: usize,
}

pub(crate) fn run(statement: &ast::Query, session: &Session) -> Result<Outcome> {
    let analyzer = session.analyzer()?;
    let (query, tables) = (analyzer.query(statement)?, analyzer.tables());
    let context = session.job_context()?;
    let (key, plan) = if analyzer.conceals() {
        (None, query.plan)
    } else {
        let key = cache::Key::new(statement, &query.plan, &tables, session);
        (key, materialized::rewrite(query.plan, &tables, &context, session)?)
    };
    let job = session.engine()?.prepare(plan, &context)?;
    session.announce_jobs(1);
    let messages = session.messages.clone();
    let rows = cache::rows(key, &job, &context, session);
    // The job and its context hold the tables' read locks, so they last exactly as long as the rows.
    let finish = stream::once(async move {
        drop(job);
        context.misfits.report().iter().for_each(|misfit| messages(&format!("Warning: {misfit}")));
    });
    Ok(Outcome {
        columns: query.columns.into_iter().map(|column| Field { name: column.header, ty: column.ty }).collect(),
        batches: rows.chain(finish.filter_map(|()| async { None })).boxed(),
        modified_rows: None,
    })
}

/// The query is analyzed each time it is executed, since its types depend on the values.
pub(crate) fn prepare(name: &Ident, query: &ast::Query, parameters: usize, session: &mut Session) -> Result<Outcome> {
    if session.prepared.contains_key(&name.name) {
        return Err(Error::semantic(format_args!("Prepare query: {} already exists.", name.name)).at(name.span));
    }
    session.prepared.insert(name.name.clone(), Prepared { query: query.clone(), parameters });
    Ok(Outcome::none())
}

pub(crate) fn execute(statement: &Execute, session: &Session) -> Result<Outcome> {
    run(&bind(statement, session)?, session).map_err(|error| in_prepared(error, &statement.name))
}

/// An error's place in a prepared query is not in the text of the EXECUTE.
pub(crate) fn in_prepared(error: Error, name: &Ident) -> Error {
    error.without_span().note(format_args!("in the prepared query {}", name.name))
}

/// The prepared query with the values in place of its parameters.
pub(crate) fn bind(Execute { name, arguments }: &Execute, session: &Session) -> Result<ast::Query> {
    let Some(Prepared { query, parameters }) = session.prepared.get(&name.name) else {
        let error = Error::semantic(format_args!("No existing plan found for the execute statement: {}", name.name));
        return Err(error.at(name.span).suggest(&name.name, session.prepared.keys().map(String::as_str)));
    };
    if arguments.len() != *parameters {
        let message = format!("{} has {parameters} parameter(s), but {} given", name.name, arguments.len());
        return Err(Error::semantic(message).at(name.span));
    }
    for argument in arguments {
        session.analyzer()?.constant(argument)?;
    }
    let mut query = query.clone();
    query.visit_exprs_mut(&mut |expr| {
        if let ExprKind::Parameter(number) = expr.kind {
            *expr = Expr::new(arguments[number].kind.clone(), expr.span);
        }
    });
    Ok(query)
}
