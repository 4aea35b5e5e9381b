//! GROUP BY and aggregate calls.

mod sets;

use std::collections::HashMap;
use std::mem::{Discriminant, discriminant};

use datafusion_expr::Expr;
use skep_base::{Code, Error, Result};
use skep_functions::{AggregateOptions, Kind, Typed};
use skep_syntax::ast::{self, BinaryOp, ExprKind};

use crate::expr::{Block, Callee, has_subquery, no_null_treatment};
use crate::plan::build;
use crate::query::order::position_of;
use crate::query::select::Item;
use crate::scope::ScopeColumn;

pub const GROUPING_ID: &str = "grouping__id";

const NOT_A_KEY: Code = Code::new(10025, "Expression not in GROUP BY key");
const INVALID_POSITION: Code = Code::new(10220, "Invalid position alias in Group By");

/// What a block has once its rows are grouped.
pub struct Grouping {
    keys: Vec<Key>,
    /// The index of each key, by its input.
    indexes: HashMap<Typed, usize>,
    /// With grouping sets, the column whose bits tell which keys are rolled up. The first key has the highest.
    set: Option<Typed>,
}

struct Key {
    /// Over the rows before grouping.
    input: Typed,
    output: Typed,
    /// The sort of node that the key was written as. Only such a node can repeat it.
    shape: Shape,
}

/// `None` is a call, of which `||` is another spelling.
type Shape = Option<Discriminant<ExprKind>>;

fn shape(expr: &ast::Expr) -> Shape {
    match &expr.kind {
        ExprKind::Call(_) | ExprKind::Binary { op: BinaryOp::Concat, .. } => None,
        other => Some(discriminant(other)),
    }
}

struct BoundCall {
    name: String,
    args: Vec<Typed>,
    distinct: bool,
    value: Typed,
}

impl Key {
    /// The value to group by, with a name for its column.
    fn named(&self) -> (&str, Typed) {
        (self.input.expr.try_as_col().map_or("key", |column| &column.name), self.output.clone())
    }
}

impl Grouping {
    fn output(&self, input: &Typed) -> Option<Typed> {
        Some(self.keys[*self.indexes.get(input)?].output.clone())
    }

    pub fn column(&self, column: &ScopeColumn) -> Result<Typed> {
        self.output(&column.value).ok_or_else(|| Error::coded(NOT_A_KEY, format_args!("'{}'", column.name)))
    }

    pub fn id(&self) -> Result<Typed> {
        self.set.clone().ok_or_else(|| Error::coded(NOT_A_KEY, "'GROUPING__ID'"))
    }
}

impl Block<'_> {
    /// Groups the rows if the block has GROUP BY, or an aggregate in one of the `later` expressions.
    pub fn group(&mut self, select: &ast::Select, items: &[Item], later: &[&ast::Expr]) -> Result<()> {
        let in_windows = select.windows.iter().flat_map(|ast::NamedWindow { window, .. }| {
            window.partition_by.iter().chain(window.order_by.iter().map(|item| &item.expr))
        });
        let mut calls = Vec::new();
        for expr in later.iter().copied().chain(in_windows) {
            self.find_aggregates(expr, &mut calls)?;
        }
        if select.group_by.is_none() && calls.is_empty() {
            return match &select.having {
                Some(having) => Err(Error::semantic("HAVING specified without GROUP BY").at(having.span)),
                None => Ok(()),
            };
        }

        let (mut keys, mut indexes) = (Vec::new(), HashMap::new());
        for expr in select.group_by.iter().flat_map(|group_by| &group_by.keys) {
            let (input, shape) = self.key(expr, items)?;
            if *indexes.entry(input.clone()).or_insert(keys.len()) == keys.len() {
                keys.push(Key { output: skep_functions::key(input.clone()), input, shape });
            }
        }
        let sets = select.group_by.as_ref().map(|group_by| self.sets(group_by, &keys, items)).transpose()?.flatten();
        let mut bound = Vec::new();
        for (expr, name, call) in &calls {
            bound.push(self.aggregate(name, call).map_err(|error| error.at(expr.span))?);
        }
        let (set, results) = match sets {
            Some(sets) => self.group_by_sets(&sets, &mut keys, bound).map(|(set, results)| (Some(set), results))?,
            None => (None, self.group_by(&mut keys, None, bound.into_iter().map(|call| call.value).collect())?.0),
        };
        calls.iter().zip(results).for_each(|((expr, ..), result)| self.remember(expr, result));
        self.grouping = Some(Grouping { keys, indexes, set });
        Ok(())
    }

    /// Adds the aggregate node, after which `keys` are its. Gives the column of each call, and the node's calls.
    fn group_by(
        &mut self,
        keys: &mut [Key],
        set: Option<&Typed>,
        calls: Vec<Typed>,
    ) -> Result<(Vec<Typed>, Vec<Expr>)> {
        let (mut outputs, mut columns) = (Vec::new(), HashMap::new());
        let column_of = |call: Typed| {
            let column = columns.entry(call.clone()).or_insert_with(|| {
                let (output, column) = self.frame.name("aggregate", call);
                outputs.push(output);
                column
            });
            column.clone()
        };
        let results = calls.into_iter().map(column_of).collect();
        let values = self.materialize(keys.iter().map(Key::named))?;
        let grouped = values.iter().chain(set).map(|value| value.expr.clone()).collect();
        self.grow(|plan| build::aggregate(plan, grouped, outputs.clone()))?;
        keys.iter_mut().zip(values).for_each(|(key, value)| key.output = value);
        Ok((results, outputs))
    }

    fn find_aggregates<'e>(
        &self,
        expr: &'e ast::Expr,
        found: &mut Vec<(&'e ast::Expr, String, &'e ast::Call)>,
    ) -> Result<()> {
        if let ExprKind::Call(call) = &expr.kind
            && call.over.is_none()
            && call.name.name != "grouping"
            && let Callee::Builtin(name, kind) = self.frame.callee(&call.name)?
            && (kind == Kind::Aggregate || (kind == Kind::Window && !call.within_group.is_empty()))
        {
            found.push((expr, name, call));
            return Ok(());
        }
        // An aggregate in a subquery's WHERE can only be one of ours.
        let in_subquery = expr.subquery().and_then(|query| match &query.body {
            ast::QueryBody::Select(select) => select.filter.as_ref().filter(|filter| !has_subquery(filter)),
            _ => None,
        });
        expr.children().into_iter().chain(in_subquery).try_for_each(|child| self.find_aggregates(child, found))
    }

    /// An aggregate call, whatever its OVER says.
    pub fn aggregate_value(&mut self, name: &str, call: &ast::Call) -> Result<Typed> {
        Ok(self.aggregate(name, call)?.value)
    }

    fn aggregate(&mut self, name: &str, call: &ast::Call) -> Result<BoundCall> {
        if call.ignore_nulls.is_some() {
            return Err(no_null_treatment(name));
        }
        let args = if call.star && call.distinct { self.all_columns()? } else { self.arguments(call)? };
        let mut order_by = Vec::new();
        for item in &call.within_group {
            order_by.push((self.bind(&item.expr)?, !item.descending, self.frame.nulls_first(item)));
        }
        let options = AggregateOptions { distinct: call.distinct, star: call.star && !call.distinct, order_by };
        let value = skep_functions::aggregate(name, args.clone(), options, self.frame.analyzer.context())?;
        self.frame.spell_call(&value.expr, call);
        Ok(BoundCall { name: name.to_owned(), args, distinct: call.distinct, value })
    }

    fn key(&mut self, expr: &ast::Expr, items: &[Item]) -> Result<(Typed, Shape)> {
        let settings = self.frame.settings();
        let by_position =
            settings.flag("hive.groupby.position.alias") || settings.flag("hive.groupby.orderby.position.alias");
        let Some(position) = position_of(expr).filter(|_| by_position) else {
            return Ok((self.bind(expr)?, shape(expr)));
        };
        match items.get(position.wrapping_sub(1)) {
            Some(Item::Column(column)) => Ok((column.value.clone(), None)),
            Some(Item::Written(item)) => Ok((self.bind(&item.expr)?, shape(&item.expr))),
            None => {
                let detail = format!("({position} is not between 1 and {})", items.len());
                Err(Error::coded(INVALID_POSITION, detail).at(expr.span))
            }
        }
    }

    /// The key that `expr` repeats, if it repeats one that is more than a column.
    pub fn grouping_key(&mut self, expr: &ast::Expr) -> Option<Typed> {
        let shape = shape(expr);
        let could_repeat = |key: &Key| key.shape == shape && !matches!(key.input.expr, Expr::Column(_));
        if !self.grouping.as_ref()?.keys.iter().any(could_repeat) || has_subquery(expr) {
            return None;
        }
        let value = self.bind_ungrouped(expr).ok()?;
        let grouping = self.grouping.as_ref()?;
        // A constant stays one, for the functions that want it so, unless a set can roll it up.
        grouping.output(&value).filter(|_| grouping.set.is_some() || value.constant().is_none())
    }

    fn bind_ungrouped(&mut self, expr: &ast::Expr) -> Result<Typed> {
        let hidden = (self.grouping.take(), std::mem::take(&mut self.selected), std::mem::take(&mut self.aliases));
        let value = self.bind(expr);
        (self.grouping, self.selected, self.aliases) = hidden;
        value
    }
}
