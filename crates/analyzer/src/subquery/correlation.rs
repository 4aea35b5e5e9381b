//! Turning a subquery's references to the block around it into the conditions of a join.

use std::collections::HashSet;

use datafusion_expr::{Expr, JoinType, LogicalPlan};
use indexmap::IndexSet;
use skep_base::Result;

use super::dependent::Dependent;
use super::over_no_rows;
use crate::frame::Frame;
use crate::plan::{Distribute, Shared, build, extension, walk};

/// A subquery as `SELECT values FROM plan WHERE conditions`.
pub struct Lifted {
    pub plan: LogicalPlan,
    pub values: Vec<Expr>,
    pub conditions: Vec<Expr>,
}

/// The rows of a block, as its subqueries depend on them. References to blocks further out are left for those.
pub struct Correlation<'f> {
    pub frame: Frame<'f>,
    outer: LogicalPlan,
    /// `outer` without the joins of earlier subqueries. Were they copied too, each subquery would double the plan.
    pub source: LogicalPlan,
    ids: HashSet<String>,
}

impl<'f> Correlation<'f> {
    pub fn with(frame: Frame<'f>, outer: &LogicalPlan, source: LogicalPlan) -> Self {
        Self { frame, outer: outer.clone(), source, ids: build::ids(outer).map(str::to_owned).collect() }
    }

    /// The name of the block's column that `expr` is a reference to.
    pub fn reference<'e>(&self, expr: &'e Expr) -> Option<&'e str> {
        match expr {
            Expr::OuterReferenceColumn(_, column) if self.ids.contains(&column.name) => Some(&column.name),
            _ => None,
        }
    }

    /// The block's columns that `plan` refers to.
    pub fn references(&self, plan: &LogicalPlan) -> IndexSet<String> {
        let mut found = IndexSet::new();
        let (mut pending, mut entered) = (vec![plan], HashSet::new());
        while let Some(plan) = pending.pop() {
            for node in walk::nodes(plan).filter(|node| !matches!(node, LogicalPlan::Values(_))) {
                let shared = extension::<Shared>(node).filter(|it| it.correlated && entered.insert(it.id));
                pending.extend(shared.map(|shared| &*shared.input));
                for expr in node.expressions() {
                    build::walk(&expr, &mut |part| found.extend(self.reference(part).map(str::to_owned)));
                }
            }
        }
        found
    }

    pub fn binds(&self, plan: &LogicalPlan) -> bool {
        !self.references(plan).is_empty()
    }

    /// Takes projections and filters off the top of a subquery while it is correlated. Most then no longer are.
    ///
    /// `as_set` says that it doesn't matter how often a row occurs.
    pub fn lift(&self, plan: LogicalPlan, values: Vec<Expr>, as_set: bool) -> Lifted {
        let mut lifted = Lifted { plan, values, conditions: Vec::new() };
        while self.binds(&lifted.plan) {
            let only_existence = as_set && lifted.values.is_empty() && lifted.conditions.is_empty();
            let input = match &lifted.plan {
                LogicalPlan::Projection(node) if !node.expr.iter().any(Expr::is_volatile) => {
                    let definitions = build::definitions(&node.expr);
                    for expr in lifted.values.iter_mut().chain(&mut lifted.conditions) {
                        *expr = build::substitute(expr.clone(), &definitions);
                    }
                    &*node.input
                }
                LogicalPlan::Filter(node) if !node.predicate.is_volatile() => {
                    lifted.conditions.extend(build::conjuncts(node.predicate.clone()));
                    &*node.input
                }
                LogicalPlan::Aggregate(node) if as_set && node.aggr_expr.is_empty() => &*node.input,
                LogicalPlan::Sort(node) => &*node.input,
                LogicalPlan::Limit(node) if only_existence && matches!(build::bounds(node), (0, Some(1..))) => {
                    &*node.input
                }
                other if let Some(node) = extension::<Distribute>(other) => &node.input,
                _ => break,
            };
            lifted.plan = input.clone();
        }
        lifted
    }

    /// Makes a subquery independent. Its values and conditions are then those of a join with the block's rows.
    pub fn detach(&self, Lifted { mut plan, values, mut conditions }: Lifted) -> Result<Lifted> {
        if self.binds(&plan) {
            let mut dependent = Dependent::new(self, &plan, false);
            let keyed = dependent.rewrite(&plan)?;
            conditions.extend(dependent.matches(&keyed));
            plan = keyed.plan;
        }
        Ok(Lifted { plan, values: self.localize(values), conditions: self.localize(conditions) })
    }

    /// Joins the one row of a subquery to each of the block's. Gives the plan, the values, and what must hold for the
    /// row to count. With `exact`, the subquery is computed for no other values than the block has.
    pub fn attach_row(&self, lifted: Lifted, exact: bool) -> Result<(LogicalPlan, Vec<Expr>, Option<Expr>)> {
        let Lifted { plan, mut values, mut conditions } = lifted;
        let joined = match &plan {
            LogicalPlan::Aggregate(aggregate) if self.binds(&plan) => {
                let mut dependent = Dependent::new(self, &plan, exact);
                let groups = dependent.group(aggregate)?;
                let matches = dependent.matches(&groups);
                let joined = build::join(self.outer.clone(), groups.plan, JoinType::Left, matches)?;
                let empty = over_no_rows(&aggregate.aggr_expr, &joined)?;
                for expr in values.iter_mut().chain(&mut conditions) {
                    *expr = build::substitute(expr.clone(), &empty);
                }
                joined
            }
            _ => {
                let row = self.detach(Lifted { plan, values: Vec::new(), conditions: Vec::new() })?;
                build::join(self.outer.clone(), row.plan, JoinType::Inner, row.conditions)?
            }
        };
        Ok((joined, self.localize(values), build::all_of(self.localize(conditions))))
    }

    /// For expressions that have moved to where the block's columns are at hand.
    fn localize(&self, exprs: Vec<Expr>) -> Vec<Expr> {
        exprs
            .into_iter()
            .map(|expr| build::replace(expr, &mut |part| self.reference(part).map(build::column)))
            .collect()
    }
}
