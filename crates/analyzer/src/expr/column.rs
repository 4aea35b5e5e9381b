//! Column references, `*` and regular expressions over column names.

use datafusion_common::Column;
use datafusion_expr::Expr;
use skep_base::{Code, Error, Result, Span, codes};
use skep_functions::Typed;
use skep_syntax::ast::{self, ExprKind, Ident};
use skep_syntax::backquoted;

use super::Block;
use crate::plan::build;
use crate::query::GROUPING_ID;
use crate::scope::{ScopeColumn, TablePath};
use crate::view::quote_column;

const INVALID_TABLE: Code = Code::new(10009, "Invalid table alias");

impl Block<'_> {
    pub(super) fn column(&mut self, name: &Ident) -> Result<Typed> {
        if let Some(value) = self.selected.get(&name.name) {
            self.frame.leave_unexpanded(name.span);
            return Ok(value.clone());
        }
        let found = self.resolve(None, &name.name, name.span);
        if let Ok(Some(value)) = found {
            return Ok(value);
        }
        if let Some(&(alias, expr)) = self.aliases.iter().find(|(alias, _)| *alias == name.name) {
            self.frame.leave_unexpanded(name.span);
            return self.aliased(alias, expr);
        }
        found?;
        match &self.grouping {
            Some(grouping) if name.name == GROUPING_ID => grouping.id(),
            _ if self.scope.has_table(TablePath { database: None, name: &name.name }) => {
                Err(self.unknown(codes::INVALID_COLUMN, None, name))
            }
            _ => Err(self.unknown(codes::INVALID_TABLE_OR_COLUMN, None, name)),
        }
    }

    /// The value of an item of the select list, ahead of the list. Something like `rand()` is computed once for both.
    fn aliased(&mut self, alias: &str, expr: &ast::Expr) -> Result<Typed> {
        let aliases = std::mem::take(&mut self.aliases);
        let value = self.bind(expr);
        self.aliases = aliases;
        let value = self.settled(alias, value?)?;
        self.remember(expr, value.clone());
        Ok(value)
    }

    /// `base.name`: a column of a table, or else a field of a struct.
    pub(super) fn field(&mut self, whole: &ast::Expr, base: &ast::Expr, name: &Ident) -> Result<Typed> {
        let table = table_path(base);
        if table.is_some()
            && let Some(value) = self.resolve(table, &name.name, whole.span)?
        {
            return Ok(value);
        }
        match (self.bind(base), table) {
            (Ok(base), _) => skep_functions::field(base, &name.name),
            (Err(_), Some(path)) if self.scope.has_table(path) => Err(self.unknown(codes::INVALID_COLUMN, table, name)),
            (Err(error), _) => Err(error),
        }
    }

    /// Looks in this block, and then in each block around it.
    fn resolve(&self, table: Option<TablePath>, name: &str, span: Span) -> Result<Option<Typed>> {
        let outer = std::iter::successors(self.frame.outer, |outer| outer.parent);
        let levels = [(&self.scope, self.grouping.as_ref())].into_iter().chain(outer.map(|it| (it.scope, it.grouping)));
        for (depth, (scope, grouping)) in levels.enumerate() {
            // A name that several tables have is clear enough if only one of them is a grouping key.
            let is_key = |column: &ScopeColumn| grouping.is_some_and(|grouping| grouping.column(column).is_ok());
            let found =
                scope.find(table, name).or_else(|error| scope.find_among(table, name, &is_key)?.map(Some).ok_or(error));
            let Some(column) = found? else { continue };
            self.frame.note_column(column);
            if table.is_none_or(|path| path.database.is_none()) {
                self.frame.expand(span, || quote_column(column));
            }
            let value = grouping.map_or_else(|| Ok(column.value.clone()), |grouping| grouping.column(column))?;
            return Ok(Some(if depth == 0 { value } else { outer_reference(value) }));
        }
        Ok(None)
    }

    fn unknown(&self, code: Code, table: Option<TablePath>, name: &Ident) -> Error {
        let qualify = table.is_none() && self.scope.tables().len() > 1;
        let spell = |column: &ScopeColumn| if qualify { column.full_name() } else { column.name.clone() };
        let possible = self.scope.star(table).map(spell).collect::<Vec<_>>().join(", ");
        Error::coded(code, format_args!("'{}': (possible column names are: {possible})", name.name))
            .at(name.span)
            .suggest(&name.name, self.scope.star(table).map(|column| column.name.as_str()))
    }

    /// The value of a column of the FROM clause at this point of the block.
    pub fn value_of(&self, column: &ScopeColumn) -> Result<Typed> {
        column.permitted()?;
        self.grouping.as_ref().map_or_else(|| Ok(column.value.clone()), |grouping| grouping.column(column))
    }

    /// The columns that `expr` stands for, if it is a `*` or a regular expression.
    pub fn wildcard(&self, expr: &ast::Expr) -> Result<Option<Vec<ScopeColumn>>> {
        let (table, pattern) = match &expr.kind {
            ExprKind::Star(table) => (table.as_ref().map(object_path), None),
            ExprKind::Column(name) if self.is_pattern(name) => (None, Some(name)),
            ExprKind::Field { base, name } if self.is_pattern(name) => (table_path(base), Some(name)),
            _ => return Ok(None),
        };
        if let Some(path) = table.filter(|path| !self.scope.has_table(*path)) {
            return Err(Error::coded(INVALID_TABLE, format_args!("'{}'", path.name)).at(expr.span));
        }
        let mut columns: Vec<_> = self.scope.star(table).cloned().collect();
        if let Some(pattern) = pattern {
            let invalid = |cause: &dyn std::fmt::Display| {
                Error::coded(codes::INVALID_COLUMN, format_args!("'{}': {cause}", backquoted(&pattern.name)))
                    .at(expr.span)
            };
            let regex =
                fancy_regex::Regex::new(&format!("(?i)^(?:{})$", pattern.name)).map_err(|error| invalid(&error))?;
            columns.retain(|column| regex.is_match(column.name.as_str()).unwrap_or(false));
            if columns.is_empty() {
                return Err(invalid(&"it matches no column"));
            }
        }
        columns.iter().try_for_each(|column| column.permitted().map(drop)).map_err(|error| error.at(expr.span))?;
        if columns.iter().all(|column| self.scope.is_unambiguous(column)) {
            self.frame.expand(expr.span, || columns.iter().map(quote_column).collect::<Vec<_>>().join(", "));
        }
        columns.iter().for_each(|column| self.frame.note_column(column));
        Ok(Some(columns))
    }

    fn is_pattern(&self, name: &Ident) -> bool {
        name.name.contains(|c: char| !c.is_alphanumeric() && c != '_')
            && self.frame.view.is_none()
            && self.frame.settings().text("hive.support.quoted.identifiers").eq_ignore_ascii_case("none")
    }
}

/// `expr` read as `table` or `database.table`.
fn table_path(expr: &ast::Expr) -> Option<TablePath<'_>> {
    match &expr.kind {
        ExprKind::Column(table) => Some(TablePath { database: None, name: &table.name }),
        ExprKind::Field { base, name } if let ExprKind::Column(database) = &base.kind => {
            Some(TablePath { database: Some(&database.name), name: &name.name })
        }
        _ => None,
    }
}

fn object_path(name: &ast::ObjectName) -> TablePath<'_> {
    TablePath { database: name.database.as_ref().map(|database| database.name.as_str()), name: &name.name.name }
}

/// Marks a column as belonging to an enclosing block.
pub(super) fn outer_reference(Typed { expr, ty }: Typed) -> Typed {
    match expr {
        Expr::Column(Column { name, .. }) => {
            let field = build::field(&name, ty.arrow());
            Typed::new(Expr::OuterReferenceColumn(field, Column::new_unqualified(name)), ty)
        }
        constant => Typed::new(constant, ty),
    }
}
