//! UPDATE, DELETE, MERGE, and the statements that control or show transactions.

use skep_base::Result;

use super::clauses::{optional_partition, properties};
use super::cursor::Parser;
use super::expr::expr;
use super::query::{alias, or_default};
use super::relation::from_clause;
use crate::ast::{
    AlterAction, AlterTable, CompactionFilter, Ddl, Expr, Ident, Modify, ModifyAction, ModifyClause, Statement,
    Subject, TableSource, TransactionStatement,
};
use crate::lexer::TokenKind;

/// `table SET column = value, ... [WHERE condition]`
pub fn update(p: &mut Parser) -> Result<Statement> {
    let target = target(p)?;
    let action = ModifyAction::Update(assignments(p)?);
    with_where(p, target, action)
}

/// `FROM table [WHERE condition]`
pub fn delete(p: &mut Parser) -> Result<Statement> {
    p.expect("from")?;
    let target = target(p)?;
    with_where(p, target, ModifyAction::Delete)
}

fn with_where(p: &mut Parser, target: TableSource, action: ModifyAction) -> Result<Statement> {
    let clause = ModifyClause { condition: p.optional("where", expr)?, action, span: target.name.span };
    Ok(Statement::Modify(Box::new(Modify { target, source: None, clauses: vec![clause] })))
}

/// `INTO table USING source ON condition {WHEN ...}`
pub fn merge(p: &mut Parser) -> Result<Statement> {
    p.expect("into")?;
    let target = target(p)?;
    p.expect("using")?;
    let source = from_clause(p)?;
    p.expect("on")?;
    let source = Some((source, expr(p)?));
    let mut clauses = vec![when(p)?];
    while p.at("when") {
        clauses.push(when(p)?);
        p.deepen()?;
    }
    Ok(Statement::Modify(Box::new(Modify { target, source, clauses })))
}

/// `name [[AS] alias]`
fn target(p: &mut Parser) -> Result<TableSource> {
    let name = p.object_name()?;
    let alias = if p.at_any(&["set", "using"]) { None } else { alias(p)? };
    Ok(TableSource { name, properties: Vec::new(), sample: None, alias })
}

fn when(p: &mut Parser) -> Result<ModifyClause> {
    let start = p.span();
    p.expect("when")?;
    let matched = !p.eat("not");
    p.expect("matched")?;
    let condition = p.optional("and", expr)?;
    p.expect("then")?;
    let action = if !matched {
        p.expect("insert")?;
        let columns = p.optional_identifiers()?;
        p.expect("values")?;
        ModifyAction::Insert { columns, values: p.paren_list(new_value)? }
    } else if p.eat("update") {
        ModifyAction::Update(assignments(p)?)
    } else if p.eat("delete") {
        ModifyAction::Delete
    } else {
        return Err(p.expected("UPDATE or DELETE"));
    };
    Ok(ModifyClause { condition, action, span: p.span_from(start) })
}

/// `SET column = value, ...`
fn assignments(p: &mut Parser) -> Result<Vec<(Ident, Expr)>> {
    p.expect("set")?;
    p.list(|p| Ok((p.identifier()?, p.expect("=").and_then(|()| new_value(p))?)))
}

fn new_value(p: &mut Parser) -> Result<Expr> {
    p.in_insert = true;
    or_default(p, expr)
}

/// `TRANSACTION [mode, ...]`
pub fn start(p: &mut Parser) -> Result<Statement> {
    p.expect("transaction")?;
    let modes = [("read only", true), ("read write", false), ("isolation level snapshot", false)];
    let mode = |p: &mut Parser| {
        p.choice(&modes).ok_or_else(|| p.expected("READ ONLY, READ WRITE or ISOLATION LEVEL SNAPSHOT"))
    };
    let read_only = p.at_any(&["read", "isolation"]) && p.list(mode)?.contains(&true);
    Ok(Statement::Transaction(TransactionStatement::Start { read_only }))
}

/// `[WORK]`, after COMMIT or ROLLBACK.
pub fn end(p: &mut Parser, how: TransactionStatement) -> Result<Statement> {
    p.eat("work");
    Ok(Statement::Transaction(how))
}

/// `TRANSACTIONS id ...`
pub fn abort(p: &mut Parser) -> Result<Statement> {
    p.expect("transactions")?;
    let mut ids = vec![p.number()?];
    while p.kind() == TokenKind::Number {
        ids.push(p.number()?);
    }
    Ok(Statement::Transaction(TransactionStatement::Abort(ids)))
}

/// `[subject] [EXTENDED]`
pub fn show_locks(p: &mut Parser) -> Result<Statement> {
    let subject = subject(p)?;
    p.eat("extended");
    Ok(Statement::Transaction(TransactionStatement::ShowLocks(subject)))
}

/// `COMPACTIONID = id | [subject] [TYPE 'type'] [STATUS 'state'] [LIMIT count]`
pub fn show_compactions(p: &mut Parser) -> Result<Statement> {
    let id = p.optional("compactionid =", Parser::number)?;
    let has_subject = !matches!(p.kind_ahead(1), TokenKind::String | TokenKind::Number) && !p.at("order by");
    let subject = if has_subject { subject(p)? } else { Subject::Everything };
    let kind = p.optional("type", Parser::string)?;
    let state = p.eat_any(&["status", "state"]).then(|| p.string()).transpose()?;
    if p.at_any(&["pool", "order by"]) {
        return Err(p.unsupported("SHOW COMPACTIONS with POOL or ORDER BY"));
    }
    let filter = CompactionFilter { id, kind, state, limit: p.optional("limit", Parser::number)? };
    Ok(Statement::Transaction(TransactionStatement::ShowCompactions { subject, filter }))
}

/// `name REWRITE DATA`, after OPTIMIZE TABLE.
pub fn optimize(p: &mut Parser) -> Result<Statement> {
    let name = p.object_name()?;
    p.expect("rewrite data")?;
    let action = AlterAction::Compact { kind: "major".to_owned(), properties: Vec::new() };
    Ok(Ddl::AlterTable(Box::new(AlterTable { name, view: false, partition: None, action })).into())
}

/// `[DATABASE name | table [PARTITION (...)]]`
fn subject(p: &mut Parser) -> Result<Subject> {
    Ok(if p.eat_any(&["database", "schema"]) {
        Subject::Database(p.identifier()?)
    } else if p.at_identifier() && !p.at("extended") {
        Subject::Table(p.object_name()?, optional_partition(p)?)
    } else {
        Subject::Everything
    })
}

/// `'type' [AND WAIT] [POOL 'name'] [WITH OVERWRITE TBLPROPERTIES (...)]`, after COMPACT.
pub fn compact(p: &mut Parser) -> Result<AlterAction> {
    let kind = p.string()?;
    if p.at_any(&["clustered", "order by"]) {
        return Err(p.unsupported("A rebalancing compaction"));
    }
    // Every compaction is waited for, and there are no pools of workers to choose from.
    p.eat("and wait");
    p.optional("pool", Parser::string)?;
    Ok(AlterAction::Compact { kind, properties: p.or_empty("with overwrite tblproperties", properties)? })
}
