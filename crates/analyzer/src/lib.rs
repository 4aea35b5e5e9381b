//! Names and types: a syntax tree to a typed plan.
//!
//! Every expression gets its Hive type here, and every implicit conversion becomes explicit.

mod data_type;
mod expr;
mod frame;
mod guard;
mod insert;
mod limits;
mod modify;
pub mod plan;
mod query;
mod scope;
mod subquery;
mod trace;
pub mod traps;
mod view;

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use skep_base::{Error, Result, Settings, codes};
use skep_catalog::{Catalog, Column, Table, TableName, information_schema};
use skep_functions::{Context, Typed};
use skep_syntax::ast;
use skep_types::HiveType;

pub use data_type::hive_type;
use expr::Block;
use frame::Frame;
pub use guard::{Clearance, Guard};
use plan::build::{self, Ids};
pub use plan::{Destination, Query, ResultColumn, Write};
use query::Position;
use scope::{Relation, Scope, ScopeColumn};
pub use trace::{Dependency, DependencyKind, KeyUse, Keyed, Lineage, Mention, Names, Source, Tracing};
pub use view::View;

/// What a statement is analyzed against.
#[derive(Clone)]
pub struct Environment<'a> {
    pub catalog: &'a dyn Catalog,
    pub context: Context,
    /// The session's temporary functions and macros. Permanent functions come from the catalog.
    pub functions: &'a BTreeMap<String, UserFunction>,
}

/// A name that CREATE FUNCTION or CREATE MACRO has defined.
#[derive(Clone, Debug)]
pub enum UserFunction {
    Macro {
        parameters: Vec<(String, HiveType)>,
        body: ast::Expr,
    },
    /// A Java class: that of a built-in function, or one that `skep.function.CLASS` maps to another function.
    Class(String),
}

/// Gives the rows of `sys.query_history`.
pub trait History {
    fn rows(&self, table: &Table) -> Result<Vec<information_schema::Row>>;
}

/// Analyzes one statement.
pub struct Analyzer<'a> {
    environment: Environment<'a>,
    /// Only a confined user has one.
    guard: Option<&'a dyn Guard>,
    findings: guard::Findings,
    /// Whether its plans serve only to find what a text reads, and never run.
    is_trial: bool,
    ids: Ids,
    /// How much the statement has grown by what it repeats.
    growth: Cell<usize>,
    tables: RefCell<HashMap<TableName, Arc<Table>>>,
    /// The replacements that turn a view's text into its expanded text, while one is being made.
    edits: RefCell<Option<view::Edits>>,
    trace: Option<trace::Trace>,
    history: Option<&'a dyn History>,
    /// What has been noticed so far, if anybody has asked.
    noticed: RefCell<Option<traps::Noticed>>,
}

impl<'a> Analyzer<'a> {
    pub fn new(environment: Environment<'a>) -> Self {
        Self {
            environment,
            ids: Ids::new("#"),
            growth: Cell::default(),
            tables: RefCell::default(),
            edits: RefCell::default(),
            noticed: RefCell::default(),
            trace: None,
            history: None,
            guard: None,
            findings: guard::Findings::default(),
            is_trial: false,
        }
    }

    pub fn with_history(self, history: &'a dyn History) -> Self {
        Self { history: Some(history), ..self }
    }

    pub fn query(&self, query: &ast::Query) -> Result<Query> {
        Ok(self.frame().query(query, Position::Top)?.into_query())
    }

    /// A query whose rows are in no order, as those of a view.
    pub fn nested_query(&self, query: &ast::Query) -> Result<Query> {
        Ok(self.frame().query(query, Position::Nested)?.into_query())
    }

    /// An expression that names no column. Unless it calls something like `rand()`, the result is a literal.
    pub fn constant(&self, expr: &ast::Expr) -> Result<Typed> {
        self.expression(expr, &[])
    }

    /// An expression over `columns`, which keep their names in the result.
    pub fn expression(&self, expr: &ast::Expr, columns: &[Column]) -> Result<Typed> {
        let column = |column: &Column| {
            ScopeColumn::new(&column.name, Typed::new(build::column(&column.name), column.ty.clone()))
        };
        let scope = Scope::new(columns.iter().map(column).collect());
        Block::new(self.frame(), Relation { plan: build::one_row(), scope }).bind_alone(expr)
    }

    /// Every table and view that the statement has named so far, also through views, by name.
    pub fn tables(&self) -> Vec<Arc<Table>> {
        let mut tables: Vec<_> = self.tables.borrow().values().cloned().collect();
        tables.sort_by(|a, b| a.name.cmp(&b.name));
        tables
    }

    fn frame(&self) -> Frame<'_> {
        Frame::new(self)
    }

    fn context(&self) -> &Context {
        self.findings.context(&self.environment.context)
    }

    fn settings(&self) -> &Settings {
        &self.environment.context.settings
    }

    /// A table as it was when the statement first named it.
    fn table(&self, name: &ast::ObjectName, database: &str) -> Result<Arc<Table>> {
        let full = TableName::new(name.database.as_ref().map_or(database, |database| &database.name), &name.name.name);
        if let Some(table) = self.tables.borrow().get(&full) {
            return Ok(table.clone());
        }
        let catalog = self.environment.catalog;
        let Some(table) = catalog.table(&full)?.map(Arc::new) else {
            let known = self.with_visible(|catalog| catalog.table_names(&full.database)).unwrap_or_default();
            let error = Error::coded(codes::TABLE_NOT_FOUND, format_args!("'{}'", full.name)).at(name.span);
            return Err(error.suggest(&full.name, known.iter().map(|(name, _)| name.as_str())));
        };
        self.tables.borrow_mut().insert(full, table.clone());
        Ok(table)
    }
}
