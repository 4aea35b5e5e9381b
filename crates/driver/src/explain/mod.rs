//! EXPLAIN. It changes nothing: with ANALYZE, the queries run and their rows are thrown away.

mod entities;
mod formatted;

use datafusion::logical_expr::LogicalPlan;
use futures::TryStreamExt;
use skep_analyzer::plan::Modification;
use skep_analyzer::{Analyzer, Destination, Query};
use skep_base::Result;
use skep_engine::JobContext;
use skep_syntax::ast::{Ddl, ExplainMode, Statement};
use skep_syntax::outline;

use crate::{Outcome, Session, data, materialized, query};

pub(crate) async fn run(mode: ExplainMode, statement: &Statement, session: &Session) -> Result<Outcome> {
    let lines = match mode {
        ExplainMode::Ast => outline(statement),
        ExplainMode::Dependency => entities::dependency(statement, session)?,
        ExplainMode::Authorization { json } => entities::authorization(statement, json, session)?,
        ExplainMode::Locks { json } => entities::locks(statement, json, session)?,
        ExplainMode::Formatted => vec![formatted::json(&texts(mode, statement, session).await?)],
        ExplainMode::Plan | ExplainMode::Logical | ExplainMode::Analyze => {
            let mut lines = Vec::new();
            for (heading, plan) in texts(mode, statement, session).await? {
                let indent = if heading.is_some() { "  " } else { "" };
                lines.extend(heading);
                lines.extend(plan.lines().map(|line| format!("{indent}{line}")));
            }
            if lines.is_empty() { outline(statement) } else { lines }
        }
    };
    Ok(Outcome::lines("Explain", lines))
}

/// The text of each plan, with its heading.
async fn texts(mode: ExplainMode, statement: &Statement, session: &Session) -> Result<Vec<(Option<String>, String)>> {
    let (context, mut texts) = (session.job_context()?, Vec::new());
    for (heading, plan) in plans(statement, &context, session)? {
        let job = session.engine()?.prepare(plan, &context)?;
        if mode == ExplainMode::Analyze {
            job.stream().try_for_each(|_| async { Ok(()) }).await?;
        }
        let text = match mode {
            ExplainMode::Logical => job.explain_logical(),
            _ => job.explain(mode == ExplainMode::Analyze)?,
        };
        texts.push((heading, text));
    }
    Ok(texts)
}

fn plans(statement: &Statement, context: &JobContext, session: &Session) -> Result<Vec<(Option<String>, LogicalPlan)>> {
    if let Statement::MaterializedView(statement) = statement {
        let plan = materialized::explain(statement, context, session)?;
        return Ok(plan.into_iter().map(|(heading, plan)| (Some(heading), plan)).collect());
    }
    let analyzer = session.analyzer()?;
    let plan = |(heading, query): (Option<String>, Query)| match heading {
        None => Ok((None, materialized::rewrite(query.plan, &analyzer.tables(), context, session)?)),
        heading => Ok((heading, query.plan)),
    };
    queries(statement, &analyzer, session)?.into_iter().map(plan).collect()
}

/// The statement's queries, each with a line on where its rows go, unless they go to the user.
pub(crate) fn queries(
    statement: &Statement,
    analyzer: &Analyzer,
    session: &Session,
) -> Result<Vec<(Option<String>, Query)>> {
    Ok(match statement {
        Statement::Query(query) => vec![(None, analyzer.query(query)?)],
        Statement::Execute(execute) => {
            let query = analyzer.query(&query::bind(execute, session)?);
            vec![(None, query.map_err(|error| query::in_prepared(error, &execute.name))?)]
        }
        Statement::Insert(insert) => {
            analyzer.insert(insert)?.into_iter().map(|write| (Some(heading(&write.destination)), write.query)).collect()
        }
        Statement::Modify(modify) => {
            let Modification { table, ambiguous, deleted, inserts } = analyzer.modify(modify)?;
            let steps = ambiguous.map(|plan| ("Check the matches in", plan)).into_iter();
            let steps = steps.chain(deleted.map(|plan| ("Delete from", plan)));
            let steps = steps.chain(inserts.into_iter().map(|plan| ("Insert into", plan)));
            steps
                .map(|(step, plan)| (Some(format!("{step} table {}", table.name)), Query { plan, columns: Vec::new() }))
                .collect()
        }
        Statement::Ddl(ddl) => match &**ddl {
            Ddl::CreateTable(table) if let Some(query) = &table.query => {
                vec![(Some(format!("Create table {}", table.name)), analyzer.query(query)?)]
            }
            Ddl::CreateView(view) => {
                vec![(Some(format!("Create view {}", view.name)), analyzer.query(&view.query.query)?)]
            }
            _ => Vec::new(),
        },
        Statement::Analyze(analyze) => data::check_analyze(analyze, session).map(|()| Vec::new())?,
        _ => Vec::new(),
    })
}

fn heading(destination: &Destination) -> String {
    match destination {
        Destination::Table { table, overwrite: true, .. } => format!("Overwrite table {}", table.name),
        Destination::Table { table, .. } => format!("Insert into table {}", table.name),
        Destination::Directory(directory) => format!("Overwrite directory {}", directory.path),
    }
}
