//! The columns that a clause can name.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use datafusion_expr::LogicalPlan;
use skep_base::{Code, Error, Result};
use skep_functions::Typed;
use skep_syntax::ast::Ident;

use crate::plan::{Query, ResultColumn, build};

const AMBIGUOUS_COLUMN: Code = Code::new(10007, "Ambiguous column reference");

/// The first name that has come before.
pub fn first_repeated<'i>(names: impl IntoIterator<Item = &'i Ident>) -> Option<&'i Ident> {
    let mut seen = HashSet::new();
    names.into_iter().find(|name| !seen.insert(&name.name))
}

/// What a FROM clause gives: rows, and names for their columns.
#[derive(Clone)]
pub struct Relation {
    pub plan: LogicalPlan,
    pub scope: Scope,
}

/// What a query gives: a plan that has exactly these columns, in this order.
#[derive(Clone)]
pub struct Output {
    pub plan: LogicalPlan,
    pub columns: Vec<ResultColumn>,
}

impl Output {
    pub fn values(&self) -> Vec<Typed> {
        let ids = build::ids(&self.plan);
        ids.zip(&self.columns).map(|(id, column)| Typed::new(build::column(id), column.ty.clone())).collect()
    }

    /// A column that repeats a name is `_colN` in a `*`, as in Hive, and makes that name ambiguous.
    pub fn into_relation(self, table: Option<Qualifier>) -> Relation {
        let (table, mut seen, mut columns) = (table.map(Rc::new), HashSet::new(), Vec::new());
        for (index, (ResultColumn { name, .. }, value)) in self.columns.iter().zip(self.values()).enumerate() {
            let mut column = ScopeColumn::new(name, value).of(table.clone());
            if !seen.insert(name) {
                columns.push(ScopeColumn { name: format!("_col{index}"), ..column.clone() });
                column.visibility = Visibility::ByName;
            }
            columns.push(column);
        }
        Relation { plan: self.plan, scope: Scope::new(columns) }
    }

    pub fn into_query(self) -> Query {
        Query { plan: self.plan, columns: self.columns }
    }
}

/// What may stand before a column's name.
#[derive(Debug, PartialEq, Eq)]
pub struct Qualifier {
    /// Only for a table without an alias.
    pub database: Option<String>,
    pub name: String,
}

impl Qualifier {
    pub fn alias(name: &str) -> Self {
        Self { database: None, name: name.to_owned() }
    }

    /// Tables of one name can be told apart only if each has a database of its own.
    pub fn clashes_with(&self, other: &Self) -> bool {
        self.name == other.name && (self.database.is_none() || other.database.is_none() || self == other)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Visibility {
    Everywhere,
    /// In no `*`, like a virtual column.
    ByName,
    /// One side's copy of a USING column.
    ByTable,
}

#[derive(Clone, Debug)]
pub struct ScopeColumn {
    pub name: String,
    pub table: Option<Rc<Qualifier>>,
    pub value: Typed,
    pub visibility: Visibility,
    /// In a traced statement, the number of the mention of the table or view whose column this is.
    pub mention: Option<usize>,
    /// Why the user may not name it.
    pub refusal: Option<Rc<Error>>,
}

impl ScopeColumn {
    pub fn new(name: &str, value: Typed) -> Self {
        Self {
            name: name.to_owned(),
            table: None,
            value,
            visibility: Visibility::Everywhere,
            mention: None,
            refusal: None,
        }
    }

    pub fn of(self, table: Option<Rc<Qualifier>>) -> Self {
        Self { table, ..self }
    }

    pub fn permitted(&self) -> Result<&Self> {
        self.refusal.as_deref().map_or(Ok(self), |refusal| Err(refusal.clone()))
    }

    fn belongs_to(&self, path: TablePath) -> bool {
        self.table.as_ref().is_some_and(|table| {
            table.name == path.name && path.database.is_none_or(|database| table.database.as_deref() == Some(database))
        })
    }

    /// `table.column`, or only the column's name if its table has none.
    pub fn full_name(&self) -> String {
        self.table.as_ref().map_or_else(|| self.name.clone(), |table| format!("{}.{}", table.name, self.name))
    }
}

/// A qualifier as it is written.
#[derive(Clone, Copy)]
pub struct TablePath<'a> {
    pub database: Option<&'a str>,
    pub name: &'a str,
}

#[derive(Clone, Default)]
pub struct Scope {
    columns: Vec<ScopeColumn>,
    by_name: HashMap<String, Vec<usize>>,
}

impl Scope {
    pub fn new(columns: Vec<ScopeColumn>) -> Self {
        let mut by_name = HashMap::<_, Vec<_>>::new();
        for (index, column) in columns.iter().enumerate() {
            by_name.entry(column.name.clone()).or_default().push(index);
        }
        Self { columns, by_name }
    }

    pub fn columns(&self) -> &[ScopeColumn] {
        &self.columns
    }

    pub fn set_mention(&mut self, mention: usize) {
        self.columns.iter_mut().for_each(|column| column.mention = Some(mention));
    }

    pub fn beside(&self, other: &Self) -> Self {
        Self::new(self.columns.iter().chain(&other.columns).cloned().collect())
    }

    pub fn has_table(&self, path: TablePath) -> bool {
        self.columns.iter().any(|column| column.belongs_to(path))
    }

    pub fn tables(&self) -> Vec<&Qualifier> {
        let mut tables: Vec<_> = self.columns.iter().filter_map(|column| column.table.as_deref()).collect();
        tables.dedup();
        tables
    }

    /// The one column with this name, if there is any.
    pub fn find(&self, table: Option<TablePath>, name: &str) -> Result<Option<&ScopeColumn>> {
        self.find_among(table, name, &|_| true)
    }

    pub fn find_among(
        &self,
        table: Option<TablePath>,
        name: &str,
        eligible: &dyn Fn(&ScopeColumn) -> bool,
    ) -> Result<Option<&ScopeColumn>> {
        self.find_even_withheld(table, name, eligible)?.map(ScopeColumn::permitted).transpose()
    }

    /// For a value that never reaches the user.
    pub fn find_even_withheld(
        &self,
        table: Option<TablePath>,
        name: &str,
        eligible: &dyn Fn(&ScopeColumn) -> bool,
    ) -> Result<Option<&ScopeColumn>> {
        let named = self.by_name.get(name).into_iter().flatten().map(|&index| &self.columns[index]);
        let mut found = named.filter(|column| eligible(column)).filter(|column| match table {
            Some(path) => column.belongs_to(path),
            None => column.visibility != Visibility::ByTable,
        });
        let Some(first) = found.next() else { return Ok(None) };
        match found.find(|other| other.value != first.value) {
            None => Ok(Some(first)),
            Some(other) if other.table == first.table => Err(Error::coded(AMBIGUOUS_COLUMN, first.full_name())),
            Some(other) => Err(Error::semantic(format_args!("Column {name} Found in more than One Tables/Subqueries"))
                .note(format_args!("it could be {} or {}", first.full_name(), other.full_name()))),
        }
    }

    /// Whether `table.column`, without a database, means this column and no other.
    pub fn is_unambiguous(&self, column: &ScopeColumn) -> bool {
        let table = column.table.as_ref().map(|table| TablePath { database: None, name: &table.name });
        self.find_even_withheld(table, &column.name, &|_| true).is_ok()
    }

    /// The columns of `*` or `table.*`.
    pub fn star(&self, table: Option<TablePath>) -> impl Iterator<Item = &ScopeColumn> {
        self.columns.iter().filter(move |column| match table {
            Some(path) => column.belongs_to(path) && column.visibility != Visibility::ByName,
            None => column.visibility == Visibility::Everywhere,
        })
    }
}
