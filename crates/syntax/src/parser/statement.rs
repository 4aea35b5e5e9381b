//! The choice between statements, and the small ones.

use skep_base::Result;

use super::clauses::{optional_partition, partition_filter};
use super::cursor::Parser;
use super::expr::expr;
use super::query::query;
use super::{access, alter, create, data, materialized, show, transaction};
use crate::ast::{Ddl, Execute, ExplainMode, FunctionStatement, Msck, Statement, TransactionStatement};

type Production = fn(&mut Parser) -> Result<Statement>;

/// How the statements start that Hive has and skep doesn't.
#[rustfmt::skip]
const UNSUPPORTED: &[&str] = &[
    "set autocommit", "abort compactions", "lock", "unlock",
    "create index", "alter index", "drop index", "show index", "show indexes",
    "create scheduled query", "alter scheduled query", "drop scheduled query",
    "create connector", "alter connector", "drop connector", "show connectors", "create remote database",
    "create resource plan", "alter resource plan", "drop resource plan", "show resource", "kill query", "repl",
];

pub fn statement(p: &mut Parser) -> Result<Statement> {
    if let Some(start) = UNSUPPORTED.iter().find(|start| p.at(start)) {
        return Err(p.unsupported(start.to_uppercase()));
    }
    if p.at_any(&["insert", "with", "from"]) && p.group_has(0, &["insert"]) {
        return Ok(Statement::Insert(Box::new(data::insert(p)?)));
    } else if p.at_any(&["select", "with", "from", "values", "(", "map", "reduce"]) {
        return Ok(Statement::Query(Box::new(query(p)?)));
    } else if let Some(statement) = access::statement(p)? {
        return Ok(Statement::Access(statement));
    }
    let productions: &[(&str, Production)] = &[
        ("create materialized view", materialized::create),
        ("alter materialized view", materialized::alter),
        ("drop materialized view", materialized::drop),
        ("create", create::create),
        ("drop", create::drop),
        ("alter", |p| alter::alter(p).map(Statement::from)),
        ("use", |p| Ok(Ddl::Use(p.identifier()?).into())),
        ("update", transaction::update),
        ("delete", transaction::delete),
        ("merge", transaction::merge),
        ("start", transaction::start),
        ("commit", |p| transaction::end(p, TransactionStatement::Commit)),
        ("rollback", |p| transaction::end(p, TransactionStatement::Rollback)),
        ("abort", transaction::abort),
        ("show transactions", |_| Ok(Statement::Transaction(TransactionStatement::ShowTransactions))),
        ("show locks", transaction::show_locks),
        ("show compactions", transaction::show_compactions),
        ("show", show::show),
        ("describe", show::describe),
        ("desc", show::describe),
        ("optimize table", transaction::optimize),
        ("truncate", truncate),
        ("msck", msck),
        ("load", |p| Ok(Statement::Load(Box::new(data::load(p)?)))),
        ("analyze", |p| Ok(Statement::Analyze(Box::new(data::analyze(p)?)))),
        ("export", |p| Ok(Statement::Export(Box::new(data::export(p)?)))),
        ("import", |p| Ok(Statement::Import(Box::new(data::import(p)?)))),
        ("explain", explain),
        ("prepare", prepare),
        ("execute", execute),
        ("reload", reload),
    ];
    p.choice(productions).ok_or_else(|| p.expected("a statement"))?(p)
}

/// `[TABLE] name [PARTITION (...)] [COLUMNS (column, ...)] [FORCE]`
fn truncate(p: &mut Parser) -> Result<Statement> {
    p.eat("table");
    let (table, partition) = (p.object_name()?, optional_partition(p)?);
    Ok(Ddl::Truncate { table, partition, columns: p.or_empty("columns", Parser::identifiers)?, force: p.eat("force") }
        .into())
}

/// `[REPAIR] TABLE name [ADD | DROP | SYNC PARTITIONS [(filter)]]`
fn msck(p: &mut Parser) -> Result<Statement> {
    let repair = p.eat("repair");
    p.expect("table")?;
    let table = p.object_name()?;
    let options =
        [("add partitions", (true, false)), ("drop partitions", (false, true)), ("sync partitions", (true, true))];
    let (add, drop) = p.choice(&options).unwrap_or((true, false));
    let filter = (p.eat("partition") || p.at("(")).then(|| partition_filter(p)).transpose()?;
    Ok(Ddl::Msck(Msck { repair, table, add, drop, filter }).into())
}

/// `{option} statement`
fn explain(p: &mut Parser) -> Result<Statement> {
    let modes = [
        ("ast", ExplainMode::Ast),
        ("logical", ExplainMode::Logical),
        ("cbo", ExplainMode::Logical),
        ("analyze", ExplainMode::Analyze),
        ("dependency", ExplainMode::Dependency),
        ("authorization", ExplainMode::Authorization { json: false }),
        ("locks", ExplainMode::Locks { json: false }),
    ];
    let amounts_of_detail = [
        "extended",
        "cost",
        "joincost",
        "vectorization",
        "only",
        "summary",
        "operator",
        "expression",
        "detail",
        "debug",
        "reoptimization",
    ];
    let (mut mode, mut json) = (ExplainMode::Plan, false);
    while !p.at("analyze table") {
        if let Some(chosen) = p.choice(&modes) {
            mode = chosen;
        } else if p.eat("formatted") {
            json = true;
        } else if !p.eat_any(&amounts_of_detail) {
            break;
        }
    }
    let mode = match mode {
        ExplainMode::Plan if json => ExplainMode::Formatted,
        ExplainMode::Authorization { .. } => ExplainMode::Authorization { json },
        ExplainMode::Locks { .. } => ExplainMode::Locks { json },
        other => other,
    };
    if p.at_any(&["ddl", "rewrite"]) {
        return Err(p.unsupported(format_args!("EXPLAIN {}", p.peek().to_uppercase())));
    } else if p.at("explain") {
        return Err(p.expected("a statement to explain"));
    }
    Ok(Statement::Explain { mode, statement: Box::new(statement(p)?) })
}

/// `name FROM query`
fn prepare(p: &mut Parser) -> Result<Statement> {
    let name = p.identifier()?;
    p.expect("from")?;
    p.parameters = Some(0);
    let query = Box::new(query(p)?);
    Ok(Statement::Prepare { name, query, parameters: p.parameters.unwrap_or(0) })
}

/// `name [USING value, ...]`
fn execute(p: &mut Parser) -> Result<Statement> {
    Ok(Statement::Execute(Execute { name: p.identifier()?, arguments: p.or_empty("using", |p| p.list(expr))? }))
}

/// `[FUNCTION | FUNCTIONS]`
fn reload(p: &mut Parser) -> Result<Statement> {
    p.eat_any(&["function", "functions"]);
    Ok(FunctionStatement::Reload.into())
}
