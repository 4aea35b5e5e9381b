//! INSERT: where the rows go, and how they become the destination's columns.

mod constraints;
mod partition;

use datafusion_common::tree_node::TreeNode;
use datafusion_expr::LogicalPlan;
use skep_base::{Code, Error, Result, codes};
use skep_catalog::{Column, Table};
use skep_functions::Typed;
use skep_syntax::ast::{self, ExprKind, QueryBody};
use skep_types::{HiveType, coerce};

use crate::frame::{Frame, With};
use crate::plan::{ResultColumn, build, walk};
use crate::query::Position;
use crate::scope::{Output, Relation};
use crate::{Analyzer, Destination, Write};

const COLUMN_MISMATCH: Code =
    Code::new(10044, "Cannot insert into target table because column number/types are different");
const EXTERNAL_TARGET: Code = Code::new(10071, "Inserting into a external table is not allowed");
const SAME_OUTPUT: Code = Code::new(10087, "The same output cannot be present multiple times:");

impl Analyzer<'_> {
    pub fn insert(&self, insert: &ast::Insert) -> Result<Vec<Write>> {
        let with = With::new(&insert.with, &self.frame())?;
        let frame = Frame { with: Some(&with), ..self.frame() };
        let hints: Vec<_> = insert.branches.iter().flat_map(|branch| hints_of(&branch.query)).cloned().collect();
        let mut source = insert.source.as_ref().map(|it| Frame { hints: &hints, ..frame }.relation(it)).transpose()?;
        if let Some(Relation { plan, .. }) =
            source.as_mut().filter(|it| insert.branches.len() > 1 && must_run_once(&it.plan))
        {
            *plan = build::shared(plan.clone(), &self.ids, true);
        }
        let mut writes: Vec<Write> = Vec::new();
        for ast::InsertBranch { destination, query } in &insert.branches {
            let write = match destination {
                ast::Destination::Table(target) => frame.insert_into(target, query, source.clone())?,
                ast::Destination::Directory(directory) => Write {
                    destination: Destination::Directory(Box::new(directory.clone())),
                    query: frame.inserted_rows(query, source.clone(), None)?.into_query(),
                },
            };
            if let Some(output) = writes.iter().find_map(|earlier| clash(&earlier.destination, &write.destination)) {
                return Err(Error::coded(SAME_OUTPUT, output).at(query.span));
            }
            writes.push(write);
        }
        Ok(writes)
    }
}

fn hints_of(query: &ast::Query) -> &[ast::Hint] {
    match &query.body {
        QueryBody::Select(select) => &select.hints,
        _ => &[],
    }
}

/// Each destination has a plan of its own, so what the source's shared nodes hold counts too.
fn must_run_once(source: &LogicalPlan) -> bool {
    source.exists(|node| Ok(walk::must_run_once(node))).unwrap_or(true)
}

/// The place that both destinations write, if one of them would replace what the other wrote.
fn clash(first: &Destination, second: &Destination) -> Option<String> {
    match (first, second) {
        (Destination::Directory(first), Destination::Directory(second)) => {
            (first.path.trim_end_matches('/') == second.path.trim_end_matches('/')).then(|| first.path.clone())
        }
        (
            Destination::Table { table, static_values, overwrite, .. },
            Destination::Table { table: other, static_values: other_values, overwrite: other_overwrites, .. },
        ) => {
            let whole = static_values.len() == table.partition_columns.len();
            let same = table.name == other.name && static_values == other_values && whole;
            (same && (*overwrite || *other_overwrites)).then(|| table.name.to_string())
        }
        _ => None,
    }
}

/// Whether INSERT converts a value of one type to the other.
pub fn converts(from: &HiveType, to: &HiveType) -> bool {
    match (from, to) {
        (HiveType::Void, _) => true,
        _ if from.is_primitive() && to.is_primitive() => true,
        _ if std::mem::discriminant(from) != std::mem::discriminant(to) => false,
        _ => {
            let (from, to) = (from.children(), to.children());
            let fits = |(from, to): (&HiveType, &HiveType)| coerce::implicit(from, to) || converts(from, to);
            from.len() == to.len() && from.into_iter().zip(to).all(fits)
        }
    }
}

impl Frame<'_> {
    fn insert_into(
        &self,
        target: &ast::TableDestination,
        query: &ast::Query,
        source: Option<Relation>,
    ) -> Result<Write> {
        let table = self.analyzer.table(&target.table, self.database)?;
        let at_table = |error: Error| error.at(target.table.span);
        if table.is_any_view() {
            return Err(at_table(Error::coded(codes::VIEW_IS_NO_TARGET, "")));
        }
        if table.is_external() && !self.settings().flag("hive.insert.into.external.tables") {
            return Err(at_table(Error::coded(EXTERNAL_TARGET, &table.name.name)));
        }
        let static_values = self.static_partition(&table, target).map_err(at_table)?;
        let written: Vec<_> =
            table.storage.columns.iter().chain(&table.partition_columns[static_values.len()..]).collect();
        let given = given_columns(&table, &written, &target.columns)?;

        let types: Vec<_> = given.iter().map(|column| column.ty.clone()).collect();
        let rows = self.inserted_rows(&with_defaults(query, &table, &given)?, source, Some(&types))?;
        let mismatch =
            |detail: String| at_table(Error::coded(COLUMN_MISMATCH, format_args!("'{}': {detail}", table.name.name)));
        if rows.columns.len() != given.len() {
            return Err(mismatch(format!(
                "it takes {} columns, but query has {} columns.",
                given.len(),
                rows.columns.len()
            )));
        }
        self.watch_insert(&given, &rows.columns, query, target.table.span);
        let selected = rows.values();
        let (mut outputs, mut values) = (Vec::new(), Vec::new());
        for column in &written {
            let value = match given.iter().position(|given| given.name == column.name) {
                Some(index) => selected[index].clone(),
                None => self.default_value(&table, column)?,
            };
            if !converts(&value.ty, &column.ty) {
                return Err(mismatch(format!(
                    "Cannot convert column {} from {} to {}.",
                    column.name, value.ty, column.ty
                )));
            }
            let (output, value) = self.name(&column.name, self.cast(value, &column.ty).map_err(at_table)?);
            outputs.push(output);
            values.push((*column, value));
        }

        let columns =
            written.iter().map(|it| ResultColumn { name: it.name.clone(), header: String::new(), ty: it.ty.clone() });
        let headers = rows.columns.iter().map(|column| column.header.clone()).chain(std::iter::repeat(String::new()));
        let columns = columns.zip(headers).map(|(column, header)| ResultColumn { header, ..column }).collect();
        let plan = self.enforce_constraints(build::project(rows.plan, outputs)?, &table, values, &static_values)?;
        let destination = Destination::Table {
            table,
            static_values,
            overwrite: target.overwrite,
            if_not_exists: target.if_not_exists,
        };
        Ok(Write { destination, query: Output { plan, columns }.into_query() })
    }

    fn inserted_rows(
        &self,
        query: &ast::Query,
        source: Option<Relation>,
        types: Option<&[HiveType]>,
    ) -> Result<Output> {
        match (&query.body, source) {
            (QueryBody::Select(select), Some(source)) => self.select(select, source, query, Position::Top),
            (QueryBody::Values(values), _) if query.with.is_empty() && !query.has_trailing_clauses() => {
                self.values(values, types)
            }
            _ => self.query(query, Position::Top),
        }
    }

    pub fn default_value(&self, table: &Table, column: &Column) -> Result<Typed> {
        table.default_of(&column.name).map_or(Ok(Typed::null()), |text| {
            self.analyzer.constant(&skep_syntax::parse_expr(text)?).map_err(Error::without_span)
        })
    }
}

/// The columns that the query gives values for: those listed, or else all that are `written`.
pub fn given_columns<'t>(table: &Table, written: &[&'t Column], listed: &[ast::Ident]) -> Result<Vec<&'t Column>> {
    let mut given: Vec<&Column> = Vec::new();
    for ast::Ident { name, span } in listed {
        let Some(column) = written.iter().find(|column| column.name == *name) else {
            let table = &table.name;
            let message = format!(
                "'{name}' in insert schema specification is not found among regular columns of {table} nor dynamic partition columns."
            );
            return Err(Error::semantic(message)
                .at(*span)
                .suggest(name, written.iter().map(|column| column.name.as_str())));
        };
        if given.contains(column) {
            return Err(Error::coded(codes::DUPLICATE_COLUMN, name).at(*span));
        }
        given.push(column);
    }
    Ok(if listed.is_empty() { written.to_vec() } else { given })
}

/// The query with each DEFAULT in its VALUES or select list replaced by the column's default, or by NULL.
fn with_defaults(query: &ast::Query, table: &Table, columns: &[&Column]) -> Result<ast::Query> {
    let mut query = query.clone();
    let cells: Vec<_> = match &mut query.body {
        QueryBody::Values(values) => values.rows.iter_mut().flat_map(|row| row.iter_mut().zip(columns)).collect(),
        QueryBody::Select(select) => {
            // How many columns a `*` gives isn't known yet, so the items after the last one are counted from the end.
            let is_star = |item: &ast::SelectItem| matches!(item.expr.kind, ExprKind::Star(_));
            let first = select.items.iter().position(is_star).unwrap_or(select.items.len());
            let (before, rest) = select.items.split_at_mut(first);
            let after = rest.iter_mut().rev().take_while(|item| !is_star(item)).zip(columns.iter().rev());
            before.iter_mut().zip(columns).chain(after).map(|(item, column)| (&mut item.expr, column)).collect()
        }
        _ => Vec::new(),
    };
    for (cell, column) in cells.into_iter().filter(|(cell, _)| matches!(cell.kind, ExprKind::Default)) {
        let default = table.default_of(&column.name).map(skep_syntax::parse_expr).transpose();
        cell.kind = default.map_err(Error::without_span)?.map_or(ExprKind::Literal(ast::Literal::Null), |it| it.kind);
    }
    Ok(query)
}
