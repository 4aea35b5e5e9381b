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

use skep_base::{Result, Settings};

use crate::ast::{Expr, ObjectName, Query, SelectItem, Statement};
use crate::lexer::TokenKind;
use crate::printer::backquoted;
use cursor::Parser;

/// The settings that change how text is read.
#[derive(Clone, Copy, Debug, Default)]
pub struct Dialect {
    /// `"x"` is a name, as in standard SQL, and not a string.
    pub double_quoted_names: bool,
    /// `a = b IS NULL` is `a = (b IS NULL)`, as before Hive 4.
    pub tests_before_equality: bool,
}

impl Dialect {
    pub fn of(settings: &Settings) -> Self {
        Self {
            double_quoted_names: settings.text("hive.support.quoted.identifiers").eq_ignore_ascii_case("standard"),
            tests_before_equality: settings.hive_version() < 4,
        }
    }

    /// `text` with its quoted names in backticks, which every dialect reads alike.
    pub fn with_backticks(self, text: &str) -> Result<String> {
        let (mut p, mut result, mut copied) = (Parser::new(text, self)?, String::new(), 0);
        while p.kind() != TokenKind::End {
            let range = p.span().range();
            if p.kind() == TokenKind::QuotedName {
                result.extend([&text[copied..range.start], &backquoted(&p.word_as_written()?)]);
                copied = range.end;
            } else {
                p.advance();
            }
        }
        Ok(result + &text[copied..])
    }

    /// Parses the stored text of a view, in which double quotes always make a string.
    pub fn parse_view(self, text: &str) -> Result<Query> {
        Parser::new(text, Self { double_quoted_names: false, ..self })?.whole(query::query)
    }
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

/// `[SELECT] item, ...`
pub fn parse_select_list(text: &str) -> Result<Vec<SelectItem>> {
    Parser::new(text, Dialect::default())?.whole(|p| {
        p.eat("select");
        p.list(query::select_item)
    })
}
