//! Computing a correlated subquery of any shape for all outer rows at once.
//!
//! The plan gets a key column for each outer column that it refers to, and every operator works key by key. The keys
//! come from the distinct values of the outer rows or, more cheaply, from the inner columns that a filter equates them
//! with. The method is Neumann and Kemper's, in "Unnesting Arbitrary Queries" (2015).

use std::collections::HashMap;

use datafusion_expr::{Aggregate, BinaryExpr, Expr, Filter, Join, JoinType, Limit, LogicalPlan, Operator, lit};
use indexmap::IndexSet;
use skep_base::{Error, Result};

use super::correlation::Correlation;
use super::over_no_rows;
use crate::plan::{Distribute, Shared, build, extension};
use crate::query::row_number;

/// A plan with key columns, which stand for [`Dependent::referred`] in order.
pub struct Keyed {
    pub plan: LogicalPlan,
    keys: Vec<Expr>,
}

pub struct Dependent<'c> {
    correlation: &'c Correlation<'c>,
    referred: IndexSet<String>,
    /// Whether keys must come from the outer rows.
    exact: bool,
    /// Whether any did, so that a key can be NULL.
    nullable: bool,
    /// What has become of each shared node, by its id: another, with the keys after its columns.
    shared: HashMap<usize, LogicalPlan>,
}

impl<'c> Dependent<'c> {
    pub fn new(correlation: &'c Correlation<'c>, plan: &LogicalPlan, exact: bool) -> Self {
        Self { correlation, referred: correlation.references(plan), exact, nullable: false, shared: HashMap::new() }
    }

    /// The conditions that pair an outer row with its rows of the subquery.
    pub fn matches(&self, keyed: &Keyed) -> Vec<Expr> {
        let op = if self.nullable { Operator::IsNotDistinctFrom } else { Operator::Eq };
        self.referred
            .iter()
            .zip(&keyed.keys)
            .map(|(outer, key)| build::binary(build::column(outer), op, key.clone()))
            .collect()
    }

    pub fn rewrite(&mut self, plan: &LogicalPlan) -> Result<Keyed> {
        if !self.correlation.binds(plan) {
            let domain = self.domain()?;
            return Ok(Keyed { plan: build::join(plan.clone(), domain.plan, JoinType::Inner, Vec::new())?, ..domain });
        }
        match plan {
            LogicalPlan::Filter(filter) if let Some(keyed) = self.equated(filter)? => self.rebuild(plan, keyed),
            LogicalPlan::Filter(_) | LogicalPlan::Unnest(_) => {
                let input = self.rewrite(plan.inputs()[0])?;
                self.rebuild(plan, input)
            }
            LogicalPlan::Projection(node) => {
                let Keyed { plan: input, keys } = self.rewrite(&node.input)?;
                let outputs =
                    node.expr.iter().map(|expr| self.keyed(expr.clone(), &keys)).chain(keys.clone()).collect();
                Ok(Keyed { plan: build::project(input, outputs)?, keys })
            }
            LogicalPlan::Aggregate(node) if node.group_expr.is_empty() => self.total(node),
            LogicalPlan::Aggregate(node) => self.group(node),
            LogicalPlan::Window(node) => {
                let Keyed { plan: input, keys } = self.rewrite(&node.input)?;
                let by_key = |call: &Expr| {
                    let mut value = self.keyed(build::value_of(call).clone(), &keys);
                    if let Expr::WindowFunction(function) = &mut value {
                        function.params.partition_by.extend(keys.clone());
                    }
                    value.alias(build::id_of(call))
                };
                Ok(Keyed { plan: build::window(input, node.window_expr.iter().map(by_key).collect())?, keys })
            }
            LogicalPlan::Sort(node) => self.rewrite(&node.input),
            LogicalPlan::Limit(node) => self.limit(node),
            LogicalPlan::Join(node) => self.join(node),
            LogicalPlan::Union(node) => {
                let ids: Vec<_> = self.referred.iter().map(|id| self.fresh(id)).collect();
                let mut branches = Vec::new();
                for branch in &node.inputs {
                    let keyed = self.rewrite(branch)?;
                    let keys = keyed.keys.into_iter().zip(&ids).map(|(key, id)| key.alias(id));
                    branches.push(build::project(keyed.plan, build::columns(plan).into_iter().chain(keys).collect())?);
                }
                Ok(Keyed { plan: build::union(branches), keys: ids.iter().map(build::column).collect() })
            }
            other if let Some(node) = extension::<Distribute>(other) => self.rewrite(&node.input),
            other if let Some(node) = extension::<Shared>(other) => self.shared(node),
            _ => Err(Error::unsupported("A correlated subquery with TRANSFORM")),
        }
    }

    /// The aggregate with the keys among its own. A key without rows has no group.
    pub fn group(&mut self, node: &Aggregate) -> Result<Keyed> {
        let Keyed { plan: input, keys } = self.rewrite(&node.input)?;
        let calls = node.aggr_expr.iter().map(|call| self.keyed(call.clone(), &keys)).collect();
        Ok(Keyed {
            plan: build::aggregate(input, node.group_expr.iter().chain(&keys).cloned().collect(), calls)?,
            keys,
        })
    }

    /// An aggregate without GROUP BY has a row for every key.
    fn total(&mut self, node: &Aggregate) -> Result<Keyed> {
        let (groups, Keyed { plan: domain, keys }) = (self.group(node)?, self.domain()?);
        let joined = build::join(domain, groups.plan, JoinType::Left, same_keys(&keys, &groups.keys))?;
        let empty = over_no_rows(&node.aggr_expr, &joined)?;
        let values = node
            .aggr_expr
            .iter()
            .map(build::id_of)
            .map(|id| build::named(build::substitute(build::column(id), &empty), id));
        Ok(Keyed { plan: build::project(joined, values.chain(keys.clone()).collect())?, keys })
    }

    /// All the readers of a shared node go on sharing its rows.
    fn shared(&mut self, node: &Shared) -> Result<Keyed> {
        let frame = self.correlation.frame;
        if !self.shared.contains_key(&node.id) {
            let Keyed { plan, keys } = self.rewrite(&node.input)?;
            let rows = build::project(plan, build::columns(&node.input).into_iter().chain(keys).collect())?;
            self.shared.insert(node.id, build::shared(rows, &frame.analyzer.ids, false));
        }
        let reader = node.hints.attach(&frame.copy(&self.shared[&node.id])?)?;
        let mut columns = build::columns(&reader);
        let keys = columns.split_off(node.schema.fields().len());
        let renamed = columns.into_iter().zip(node.schema.fields()).map(|(column, field)| column.alias(field.name()));
        Ok(Keyed { plan: build::project(reader, renamed.chain(keys.clone()).collect())?, keys })
    }

    fn limit(&mut self, node: &Limit) -> Result<Keyed> {
        let Keyed { plan: input, keys } = self.rewrite(&node.input)?;
        let order = match &*node.input {
            LogicalPlan::Sort(sort) => {
                sort.expr.iter().map(|key| key.with_expr(self.keyed(key.expr.clone(), &keys))).collect()
            }
            _ => Vec::new(),
        };
        let id = self.fresh("row");
        let numbered =
            build::window(input, vec![row_number(&self.correlation.frame, keys.clone(), order)?.alias(&id)])?;
        let (skip, fetch) = build::bounds(node);
        let [skip, last] = [skip, skip.saturating_add(fetch.unwrap_or(usize::MAX))]
            .map(|row| lit(i32::try_from(row).unwrap_or(i32::MAX)));
        Ok(Keyed {
            plan: build::filter(numbered, vec![build::column(&id).gt(skip), build::column(id).lt_eq(last)])?,
            keys,
        })
    }

    fn join(&mut self, node: &Join) -> Result<Keyed> {
        let kind = node.join_type;
        let mut conditions = build::join_conditions(node);
        let (left, right, keys);
        if !self.correlation.binds(&node.right) && !matches!(kind, JoinType::Right | JoinType::Full) {
            (Keyed { plan: left, keys }, right) = (self.rewrite(&node.left)?, (*node.right).clone());
        } else if !self.correlation.binds(&node.left) && matches!(kind, JoinType::Inner | JoinType::Right) {
            (left, Keyed { plan: right, keys }) = ((*node.left).clone(), self.rewrite(&node.right)?);
        } else {
            let sides = (self.rewrite(&node.left)?, self.rewrite(&node.right)?);
            conditions.extend(same_keys(&sides.0.keys, &sides.1.keys));
            let either = |(a, b): (Expr, Expr)| match kind {
                JoinType::Right => b,
                JoinType::Full => build::choose(a.clone().is_null(), b, a),
                _ => a,
            };
            (left, right, keys) =
                (sides.0.plan, sides.1.plan, sides.0.keys.into_iter().zip(sides.1.keys).map(either).collect());
        }
        let conditions = conditions.into_iter().map(|condition| self.keyed(condition, &keys)).collect();
        self.with_keys(build::join_marking(left, right, kind, conditions, build::mark_of(node))?, keys)
    }

    /// The filter's input, keyed by inner values, if the filter equates one with each outer column.
    fn equated(&self, filter: &Filter) -> Result<Option<Keyed>> {
        if self.exact || self.correlation.binds(&filter.input) {
            return Ok(None);
        }
        let conditions = build::conjuncts(filter.predicate.clone());
        let equal_to = |outer: &String| {
            conditions.iter().find_map(|condition| {
                let Expr::BinaryExpr(BinaryExpr { left, op: Operator::Eq, right }) = condition else { return None };
                let (_, inner) = [(left, right), (right, left)]
                    .into_iter()
                    .find(|(it, _)| self.correlation.reference(it) == Some(outer))?;
                (!inner.contains_outer() && !inner.is_volatile()).then(|| (**inner).clone())
            })
        };
        let keys = self.referred.iter().map(equal_to).collect::<Option<_>>();
        keys.map(|keys| self.with_keys((*filter.input).clone(), keys)).transpose()
    }

    /// The distinct values that the outer rows have.
    fn domain(&mut self) -> Result<Keyed> {
        self.nullable = true;
        let values =
            build::project(self.correlation.source.clone(), self.referred.iter().map(build::column).collect())?;
        let plan = self.correlation.frame.copy(&build::distinct(values)?)?;
        Ok(Keyed { keys: build::columns(&plan), plan })
    }

    fn with_keys(&self, plan: LogicalPlan, values: Vec<Expr>) -> Result<Keyed> {
        let outputs: Vec<_> =
            values.into_iter().zip(&self.referred).map(|(value, id)| value.alias(self.fresh(id))).collect();
        let keys = outputs.iter().map(|output| build::column(build::id_of(output))).collect();
        Ok(Keyed { plan: build::extend(plan, outputs)?, keys })
    }

    fn rebuild(&self, plan: &LogicalPlan, Keyed { plan: input, keys }: Keyed) -> Result<Keyed> {
        Ok(Keyed { plan: build::rebuild(plan, vec![input], &mut |expr| self.keyed(expr, &keys))?, keys })
    }

    /// `expr` with keys for its outer references.
    fn keyed(&self, expr: Expr, keys: &[Expr]) -> Expr {
        build::replace(expr, &mut |part| {
            Some(keys[self.referred.get_index_of(self.correlation.reference(part)?)?].clone())
        })
    }

    fn fresh(&self, like: &str) -> String {
        self.correlation.frame.fresh(like)
    }
}

fn same_keys(left: &[Expr], right: &[Expr]) -> Vec<Expr> {
    left.iter().zip(right).map(|(left, right)| build::same(left.clone(), right.clone())).collect()
}
