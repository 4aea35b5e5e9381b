//! A SELECT block: its clauses in the order in which they apply.

use std::collections::{HashMap, HashSet};

use datafusion_expr::Expr;
use skep_base::{Error, Result, codes};
use skep_functions::{Kind, Typed};
use skep_syntax::ast::{self, ExprKind};
use skep_syntax::backquoted;

use super::Position;
use super::order::arranging_exprs;
use crate::expr::Block;
use crate::frame::Frame;
use crate::plan::{ResultColumn, build};
use crate::scope::{Output, Relation, ScopeColumn, TablePath};

/// An entry of the select list, once `*` has been spread out.
pub enum Item<'q> {
    Column(ScopeColumn),
    Written(&'q ast::SelectItem),
}

impl Frame<'_> {
    pub fn select(
        &self,
        select: &ast::Select,
        source: Relation,
        query: &ast::Query,
        position: Position,
    ) -> Result<Output> {
        let mut block = Block::new(*self, source);
        for view in &select.lateral_views {
            block.lateral_view(view)?;
        }
        if let Some(filter) = &select.filter {
            block.filter(filter)?;
        }
        let items = block.items(select)?;
        let generator = block.generator_item(select);
        let replaces_rows = generator.is_some() || select.transform.is_some();

        let mut later: Vec<_> =
            select.items.iter().map(|item| &item.expr).chain(&select.having).chain(&select.qualify).collect();
        later.extend(arranging_exprs(query).filter(|_| !replaces_rows));
        block.group(select, &items, &later)?;
        let aliased = select.items.iter().filter_map(|item| Some((item.aliases.first()?.name.as_str(), &item.expr)));
        block.aliases = aliased.collect();
        if let Some(having) = &select.having {
            block.filter(having)?;
        }
        block.windows(&select.windows, &later)?;
        if let Some(qualify) = &select.qualify {
            block.filter(qualify)?;
        }
        block.aliases.clear();

        let output = match (generator, &select.transform) {
            (Some((call, aliases)), _) => block.select_generator(call, aliases)?,
            (None, Some(transform)) => {
                let (_, inputs) = block.bind_items(&items)?;
                self.transform(block.plan, inputs, transform)?
            }
            (None, None) => return block.finish(&items, select.distinct, query, position),
        };
        let plan = if select.distinct { build::distinct(output.plan)? } else { output.plan };
        self.arrange(Output { plan, ..output }, query, position)
    }
}

impl Block<'_> {
    fn items<'q>(&self, select: &'q ast::Select) -> Result<Vec<Item<'q>>> {
        let mut items = Vec::new();
        for item in &select.items {
            match self.wildcard(&item.expr)? {
                Some(columns) => items.extend(columns.into_iter().map(Item::Column)),
                None => items.push(Item::Written(item)),
            }
        }
        if items.is_empty() && select.transform.is_none() {
            return Err(Error::coded(codes::INVALID_COLUMN, "'*': there is no FROM clause").at(select.span));
        }
        Ok(items)
    }

    /// The call of a table function, if that is the whole select list.
    fn generator_item<'q>(&self, select: &'q ast::Select) -> Option<(&'q ast::Call, &'q [ast::Ident])> {
        let [ast::SelectItem { expr, aliases }] = select.items.as_slice() else { return None };
        let ExprKind::Call(call) = &expr.kind else { return None };
        self.frame.builtin(call, Kind::Table).map(|_| (&**call, aliases.as_slice()))
    }

    pub fn bind_item(&mut self, item: &Item) -> Result<Typed> {
        match item {
            Item::Column(column) => self.value_of(column),
            Item::Written(item) => self.bind(&item.expr),
        }
    }

    fn bind_items(&mut self, items: &[Item]) -> Result<(Vec<ResultColumn>, Vec<Typed>)> {
        let qualify = self.frame.settings().flag("hive.resultset.use.unique.column.names");
        let mut bound = (Vec::new(), Vec::new());
        let mut windows = Vec::new();
        for item in items {
            if let Item::Written(item) = item {
                find_window_calls(&item.expr, &mut windows);
            }
        }
        for (index, item) in items.iter().enumerate() {
            let value = self.bind_item(item)?;
            let (name, header) = match item {
                Item::Column(column) => (column.name.clone(), qualify.then(|| column.full_name())),
                Item::Written(item) => (
                    self.item_name(item, index)?,
                    self.qualified_name(item).filter(|_| qualify).or_else(|| window_header(item, &windows)),
                ),
            };
            bound.0.push(ResultColumn { header: header.unwrap_or_else(|| name.clone()), name, ty: value.ty.clone() });
            bound.1.push(value);
        }
        Ok(bound)
    }

    /// `table.column`, for an item that is written so and has no alias.
    fn qualified_name(&self, item: &ast::SelectItem) -> Option<String> {
        let ExprKind::Field { base, name } = &item.expr.kind else { return None };
        let ExprKind::Column(table) = &base.kind else { return None };
        let path = TablePath { database: None, name: &table.name };
        (item.aliases.is_empty() && self.scope.has_table(path)).then(|| format!("{}.{}", table.name, name.name))
    }

    fn item_name(&self, item: &ast::SelectItem, index: usize) -> Result<String> {
        let settings = self.frame.settings();
        match (item.aliases.as_slice(), &item.expr.kind) {
            ([alias], _) => {
                self.frame.expand(alias.span, || backquoted(&alias.name));
                Ok(alias.name.clone())
            }
            ([_, second, ..], _) => Err(Error::semantic("Only a table function takes several aliases").at(second.span)),
            (_, ExprKind::Column(name) | ExprKind::Field { name, .. }) => Ok(name.name.clone()),
            (_, ExprKind::Call(_)) if settings.flag("hive.autogen.columnalias.prefix.includefuncname") => {
                let text = item.expr.to_string().to_lowercase();
                let words: Vec<_> =
                    text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
                Ok(format!("{:.20}_{index}", words.join("_")))
            }
            _ => Ok(format!("{}{index}", settings.text("hive.autogen.columnalias.prefix.label"))),
        }
    }

    /// Computes the select list, and applies DISTINCT and the clauses that follow the block.
    fn finish(mut self, items: &[Item], distinct: bool, query: &ast::Query, position: Position) -> Result<Output> {
        let (columns, mut bound) = self.bind_items(items)?;
        if distinct {
            bound = bound.into_iter().map(skep_functions::key).collect();
        }
        let values = self.materialize(columns.iter().map(|column| column.name.as_str()).zip(bound.clone()))?;
        self.selected = orderable(items, &columns, &bound, &values);
        let mut arrangement = self.arrangement(query, position, &values)?;
        if distinct {
            let keys: Vec<_> = values.iter().map(|value| value.expr.clone()).collect();
            let kept = build::used(&keys);
            for expr in arrangement.exprs_mut() {
                let mut selected =
                    |part: &Expr| Some(keys[bound.iter().position(|value| value.expr == *part)?].clone());
                *expr = build::replace(expr.clone(), &mut selected);
                if !build::used([&*expr]).is_subset(&kept) {
                    let detail = "in ORDER BY: with DISTINCT, rows can be ordered only by what is selected";
                    return Err(Error::coded(codes::INVALID_TABLE_OR_COLUMN, detail).at(query.span));
                }
            }
            self.grow(|plan| build::aggregate(plan, keys, Vec::new()))?;
        }
        Ok(Output { plan: arrangement.apply(self.plan, values)?, columns })
    }
}

/// The selected columns by the names that ORDER BY can use. A name that two tables' columns bring along is not one.
fn orderable(items: &[Item], columns: &[ResultColumn], bound: &[Typed], values: &[Typed]) -> HashMap<String, Typed> {
    let has_alias = |index: usize| matches!(items[index], Item::Written(item) if !item.aliases.is_empty());
    let (mut first, mut ambiguous) = (HashMap::new(), HashSet::new());
    for (index, column) in columns.iter().enumerate() {
        let earlier = *first.entry(&column.name).or_insert(index);
        if !has_alias(earlier) && !has_alias(index) && bound[earlier] != bound[index] {
            ambiguous.insert(&column.name);
        }
    }
    let clear = first.into_iter().filter(|(name, _)| !ambiguous.contains(name));
    clear.map(|(name, index)| (name.clone(), values[index].clone())).collect()
}

fn find_window_calls<'q>(expr: &'q ast::Expr, found: &mut Vec<&'q ast::Call>) {
    if let ExprKind::Call(call) = &expr.kind
        && call.over.is_some()
    {
        found.push(call);
    }
    expr.children().into_iter().for_each(|child| find_window_calls(child, found));
}

/// Hive heads a bare window call with `NAME_window_N`, if it has the partitioning and order of the list's last one.
fn window_header(item: &ast::SelectItem, windows: &[&ast::Call]) -> Option<String> {
    let (ExprKind::Call(call), []) = (&item.expr.kind, item.aliases.as_slice()) else { return None };
    let index = windows.iter().position(|other| std::ptr::eq(*other, &**call))?;
    let keys = |call: &ast::Call| call.over.clone().map(|over| ast::Window { frame: None, ..over }.to_string());
    (keys(call) == keys(windows.last()?)).then(|| format!("{}_window_{index}", call.name.name))
}
