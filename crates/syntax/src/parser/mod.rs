//! A recursive-descent parser: a function per production, a file per family of them.

mod access;
mod alter;
mod call;
mod clauses;
mod create;
mod cursor;
mod data;
mod expr;
mod literal;
mod materialized;
mod query;
mod relation;
mod show;
mod statement;
mod transaction;
mod types;

use skep_base::Result;

use crate::ast::{DataType, Expr, ObjectName, Query, Statement};
use cursor::Parser;

/// The settings that change how text is read.
#[derive(Clone, Copy, Debug, Default)]
pub struct Dialect {
    /// `"x"` is a name, as in standard SQL, and not a string.
    pub double_quoted_names: bool,
}

pub struct Parsed {
    pub statement: Statement,
    pub warnings: Vec<String>,
}

/// Parses one statement, without its semicolon.
pub fn parse(text: &str, dialect: Dialect) -> Result<Parsed> {
    let mut parser = Parser::new(text, dialect)?;
    let statement = parser.whole(statement::statement)?;
    Ok(Parsed { statement, warnings: parser.warnings })
}

pub fn parse_statement(text: &str) -> Result<Statement> {
    Parser::new(text, Dialect::default())?.whole(statement::statement)
}

pub fn parse_query(text: &str) -> Result<Query> {
    Parser::new(text, Dialect::default())?.whole(query::query)
}

pub fn parse_expr(text: &str) -> Result<Expr> {
    Parser::new(text, Dialect::default())?.whole(expr::expr)
}

pub fn parse_object_name(text: &str) -> Result<ObjectName> {
    Parser::new(text, Dialect::default())?.whole(Parser::object_name)
}

pub fn parse_type(text: &str) -> Result<DataType> {
    Parser::new(text, Dialect::default())?.whole(types::data_type)
}
