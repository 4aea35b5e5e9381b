//! ORDER BY, SORT BY, DISTRIBUTE BY, CLUSTER BY and LIMIT.

use datafusion_expr::{Expr, LogicalPlan, SortExpr};
use skep_base::{Code, Error, Result};
use skep_functions::Typed;
use skep_syntax::ast::{self, ExprKind, Literal, OrderItem};

use super::Position;
use crate::expr::Block;
use crate::frame::Frame;
use crate::plan::{Distribute, build};

const INVALID_POSITION: Code = Code::new(10221, "Invalid position alias in Order By");

/// The bound clauses that follow a query's body.
pub struct Arrangement {
    order: Vec<SortExpr>,
    /// `None` if the order is total.
    distribution: Option<Vec<Expr>>,
    limit: Option<ast::Limit>,
}

impl Arrangement {
    pub fn exprs_mut(&mut self) -> impl Iterator<Item = &mut Expr> {
        self.order.iter_mut().map(|key| &mut key.expr).chain(self.distribution.iter_mut().flatten())
    }

    /// Arranges the rows of `plan`, and keeps the columns `values`.
    pub fn apply(self, plan: LogicalPlan, values: Vec<Typed>) -> Result<LogicalPlan> {
        let rows = |count: u64| usize::try_from(count).unwrap_or(usize::MAX);
        let plan = match (self.limit, self.distribution) {
            (Some(limit), _) => {
                build::limit(build::sort(plan, self.order, None), rows(limit.offset), Some(rows(limit.count)))
            }
            (None, Some(keys)) => build::node(Distribute { input: plan, keys, order: self.order }),
            (None, None) => build::sort(plan, self.order, None),
        };
        build::project(plan, values.into_iter().map(|value| value.expr).collect())
    }
}

/// The expressions of the clauses that follow a query's body.
pub fn arranging_exprs(query: &ast::Query) -> impl Iterator<Item = &ast::Expr> {
    let ordered = query.order_by.iter().chain(&query.sort_by).map(|item| &item.expr);
    ordered.chain(&query.cluster_by).chain(&query.distribute_by)
}

/// The number that `expr` is, if it is a bare one.
pub fn position_of(expr: &ast::Expr) -> Option<usize> {
    match &expr.kind {
        ExprKind::Literal(Literal::Number(text)) => text.parse().ok(),
        _ => None,
    }
}

impl Frame<'_> {
    pub fn nulls_first(&self, item: &OrderItem) -> bool {
        item.nulls_first.unwrap_or_else(|| item.descending == self.settings().flag("hive.default.nulls.last"))
    }

    pub fn sort_key(&self, value: Typed, item: &OrderItem) -> SortExpr {
        SortExpr::new(skep_functions::key(value).expr, !item.descending, self.nulls_first(item))
    }
}

impl Block<'_> {
    /// `selected` are the columns that a position can name.
    pub fn arrangement(&mut self, query: &ast::Query, position: Position, selected: &[Typed]) -> Result<Arrangement> {
        refuse_clashes(query)?;
        let settings = self.frame.settings();
        let clustered =
            query.cluster_by.iter().map(|expr| OrderItem { expr: expr.clone(), descending: false, nulls_first: None });
        let mut order = Vec::new();
        for item in query.order_by.iter().chain(&query.sort_by) {
            let value = self.ordering_value(&item.expr, selected)?;
            if query.limit.is_some() {
                self.frame.watch_order(&value, item, &self.plan);
            }
            order.push(self.frame.sort_key(value, item));
        }
        let mut keys = Vec::new();
        for (item, expr) in clustered.zip(&query.cluster_by) {
            let value = self.ordering_value(expr, selected)?;
            order.push(self.frame.sort_key(value.clone(), &item));
            keys.push(skep_functions::key(value).expr);
        }
        for expr in &query.distribute_by {
            keys.push(skep_functions::key(self.bind(expr)?).expr);
        }
        order.retain(|key| !matches!(key.expr, Expr::Literal(..)));

        let total = !query.order_by.is_empty();
        if total && query.limit.is_none() {
            if position == Position::Nested && settings.flag("hive.remove.orderby.in.subquery") {
                order.clear();
            } else if settings.strict("hive.strict.checks.orderby.no.limit") {
                return Err(Error::semantic("Order by-s without limit are disabled for safety reasons.")
                    .at(query.order_by[0].expr.span)
                    .note("add a LIMIT, or turn off hive.strict.checks.orderby.no.limit and hive.mapred.mode=strict"));
            }
        }
        let distributed = !(total || (keys.is_empty() && order.is_empty()));
        Ok(Arrangement { order, distribution: distributed.then_some(keys), limit: query.limit })
    }

    fn ordering_value(&mut self, expr: &ast::Expr, selected: &[Typed]) -> Result<Typed> {
        let settings = self.frame.settings();
        let by_position =
            settings.flag("hive.orderby.position.alias") || settings.flag("hive.groupby.orderby.position.alias");
        let Some(position) = position_of(expr).filter(|_| by_position) else { return self.bind(expr) };
        selected.get(position.wrapping_sub(1)).cloned().ok_or_else(|| {
            Error::coded(INVALID_POSITION, format_args!("({position} is not between 1 and {})", selected.len()))
                .at(expr.span)
        })
    }
}

fn refuse_clashes(query: &ast::Query) -> Result<()> {
    let (order, sort) = (("ORDER BY", query.order_by.len()), ("SORT BY", query.sort_by.len()));
    let (cluster, distribute) = (("CLUSTER BY", query.cluster_by.len()), ("DISTRIBUTE BY", query.distribute_by.len()));
    let pairs = [(cluster, distribute), (cluster, sort), (cluster, order), (order, sort)];
    match pairs.into_iter().find(|(first, second)| first.1 > 0 && second.1 > 0) {
        Some(((first, _), (second, _))) => {
            Err(Error::semantic(format_args!("Cannot have both {first} and {second} clauses.")).at(query.span))
        }
        None => Ok(()),
    }
}
