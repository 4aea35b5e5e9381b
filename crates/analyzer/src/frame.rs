//! What surrounds a query: the WITH clauses, enclosing queries and views that it lies in.

use std::cell::RefCell;
use std::collections::HashMap;

use datafusion_expr::{Expr, LogicalPlan};
use skep_base::{Code, Error, Result, Settings, Span};
use skep_catalog::{Table, TableName};
use skep_functions::Typed;
use skep_syntax::ast;
use skep_types::HiveType;

use crate::Analyzer;
use crate::expr::Computed;
use crate::plan::{build, walk, with_fresh_names};
use crate::query::Grouping;
use crate::scope::{Output, Scope, first_repeated};
use crate::view::Edits;

pub const AMBIGUOUS_TABLE: Code = Code::new(10008, "Ambiguous table alias");

#[derive(Clone, Copy)]
pub struct Frame<'f> {
    pub analyzer: &'f Analyzer<'f>,
    /// Where a table without a database is looked for.
    pub database: &'f str,
    pub with: Option<&'f With<'f>>,
    pub outer: Option<&'f Outer<'f>>,
    pub view: Option<&'f OpenView<'f>>,
    /// Those of the SELECT whose FROM clause is being analyzed.
    pub hints: &'f [ast::Hint],
    /// How many queries, and earlier subqueries and windows of theirs, lie around it.
    pub depth: usize,
    /// How many macro calls deep the expression is. Its spans are in the statement's or view's text only at 0.
    pub macro_depth: usize,
    /// Where the statement names the table that it updates, deletes from or merges into.
    pub target: Option<Span>,
    /// Whether the text is a row filter's or a mask's, or a view's that one reads.
    pub in_policy: bool,
    /// Whether the tables read here have rows or values that the user may not see.
    pub is_concealed: bool,
}

/// The query that a subquery stands in, whose columns it may name.
pub struct Outer<'f> {
    pub scope: &'f Scope,
    pub grouping: Option<&'f Grouping>,
    pub computed: &'f Computed,
    pub parent: Option<&'f Outer<'f>>,
}

/// A view whose text is being analyzed.
pub struct OpenView<'f> {
    pub name: &'f TableName,
    pub table: &'f Table,
    pub parent: Option<&'f OpenView<'f>>,
}

/// One WITH clause. Each of its queries is analyzed once, when it is first used.
pub struct With<'f> {
    pub entries: Vec<(&'f ast::Cte, RefCell<CteState>)>,
    pub parent: Option<&'f With<'f>>,
    /// The queries around the clause.
    pub outer: Option<&'f Outer<'f>>,
}

#[derive(Clone)]
pub enum CteState {
    Unused,
    Open,
    /// The plan is a shared node.
    Analyzed(Box<Output>),
}

impl<'f> With<'f> {
    pub fn new(ctes: &'f [ast::Cte], around: &Frame<'f>) -> Result<Self> {
        if let Some(name) = first_repeated(ctes.iter().map(|cte| &cte.name)) {
            return Err(Error::coded(AMBIGUOUS_TABLE, format_args!("'{}'", name.name)).at(name.span));
        }
        let entries = ctes.iter().map(|cte| (cte, RefCell::new(CteState::Unused))).collect();
        Ok(Self { entries, parent: around.with, outer: around.outer })
    }
}

impl<'f> Frame<'f> {
    pub fn new(analyzer: &'f Analyzer<'f>) -> Self {
        let database = &analyzer.context().database;
        Self {
            analyzer,
            database,
            with: None,
            outer: None,
            view: None,
            hints: &[],
            depth: 0,
            macro_depth: 0,
            target: None,
            in_policy: false,
            is_concealed: false,
        }
    }

    pub fn settings(&self) -> &'f Settings {
        self.analyzer.settings()
    }

    pub fn fresh(&self, like: &str) -> String {
        self.analyzer.ids.fresh(like)
    }

    /// An output that gives `value` a new name, and the column that then holds it.
    pub fn name(&self, like: &str, value: Typed) -> (Expr, Typed) {
        let id = self.fresh(like);
        (value.expr.alias(&id), Typed::new(build::column(id), value.ty))
    }

    /// A second `plan` to stand in the same statement.
    pub fn copy(&self, plan: &LogicalPlan) -> Result<LogicalPlan> {
        self.count_growth(walk::nodes(plan).count())?;
        with_fresh_names(plan, &self.analyzer.ids)
    }

    /// A [copy](Self::copy), and its columns by the names of the first plan's.
    pub fn copy_naming(&self, plan: &LogicalPlan) -> Result<(LogicalPlan, HashMap<String, Expr>)> {
        let copy = self.copy(plan)?;
        let names = build::ids(plan).map(str::to_owned).zip(build::columns(&copy)).collect();
        Ok((copy, names))
    }

    pub fn call(&self, name: &str, args: impl Into<Vec<Typed>>) -> Result<Typed> {
        skep_functions::call(name, args.into(), self.analyzer.context())
    }

    pub fn cast(&self, value: Typed, to: &HiveType) -> Result<Typed> {
        if value.ty == *to { Ok(value) } else { skep_functions::cast(value, to, self.analyzer.context()) }
    }

    /// Notes how the text at `span` reads in the expanded text of the view being created.
    pub fn expand(&self, span: Span, text: impl FnOnce() -> String) {
        self.edit(|edits| edits.insert(span, text()));
    }

    /// Takes back [`Self::expand`], for a name that has turned out to mean something else.
    pub fn leave_unexpanded(&self, span: Span) {
        self.edit(|edits| edits.remove(&span));
    }

    fn edit<T>(&self, change: impl FnOnce(&mut Edits) -> T) {
        if self.view.is_none() && self.macro_depth == 0 {
            self.analyzer.edits.borrow_mut().as_mut().map(change);
        }
    }
}
