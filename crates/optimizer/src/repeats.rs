//! Computes once what a projection or an aggregate says several times.

use std::collections::HashMap;

use datafusion_common::tree_node::{TreeNode, TreeNodeRecursion};
use datafusion_expr::{Expr, LogicalPlan};
use skep_analyzer::plan::build::{self, Ids};
use skep_base::Result;

use crate::descend;

pub fn compute_once(plan: &LogicalPlan, ids: &Ids) -> Result<LogicalPlan> {
    hoist(descend(plan, |input| compute_once(input, ids))?, ids)
}

fn hoist(plan: LogicalPlan, ids: &Ids) -> Result<LogicalPlan> {
    let (exprs, input) = match &plan {
        LogicalPlan::Projection(node) => (&node.expr, &node.input),
        LogicalPlan::Aggregate(node) => (&node.aggr_expr, &node.input),
        _ => return Ok(plan),
    };
    let (mut counts, sizes) = (HashMap::<&Expr, usize>::new(), Sizes::of(exprs));
    for expr in exprs {
        let _ = expr.apply(|part| {
            let count = sizes.has_twin(part).then(|| *counts.entry(part).and_modify(|count| *count += 1).or_insert(1));
            // What stands in a branch isn't computed for every row, and may fail for the others.
            Ok(if count > Some(1) || matches!(part, Expr::Case(_)) {
                TreeNodeRecursion::Jump
            } else {
                TreeNodeRecursion::Continue
            })
        });
    }
    counts.retain(|part, count| *count > 1 && !part.is_volatile());
    if counts.is_empty() {
        return Ok(plan);
    }

    let mut hoisted = indexmap::IndexMap::new();
    let mut column_for = |part: &Expr| {
        counts
            .contains_key(part)
            .then(|| build::column(&*hoisted.entry(part.clone()).or_insert_with(|| ids.fresh("common"))))
    };
    let rewritten: HashMap<_, _> =
        exprs.iter().map(build::value_of).map(|it| (it, build::replace(it.clone(), &mut column_for))).collect();
    let outputs = hoisted.into_iter().map(|(part, id)| part.alias(id)).collect();
    let below = hoist(build::extend((**input).clone(), outputs)?, ids)?;
    build::rebuild(&plan, vec![below], &mut |expr| rewritten.get(&expr).cloned().unwrap_or(expr))
}

/// Only parts of one size can be equal. Hashing every part of a long sum would go through the sum once for each term.
#[derive(Default)]
struct Sizes {
    of_part: HashMap<*const Expr, usize>,
    parts_with: HashMap<usize, usize>,
}

impl Sizes {
    fn of(exprs: &[Expr]) -> Self {
        let mut sizes = Self::default();
        exprs.iter().for_each(|expr| _ = sizes.measure(expr));
        sizes
    }

    fn measure(&mut self, expr: &Expr) -> usize {
        let mut size = 1;
        let _ = expr.apply_children(|child| {
            size += self.measure(child);
            Ok(TreeNodeRecursion::Continue)
        });
        if is_worth_keeping(expr) {
            self.of_part.insert(expr, size);
            *self.parts_with.entry(size).or_default() += 1;
        }
        size
    }

    fn has_twin(&self, part: &Expr) -> bool {
        self.of_part.get(&std::ptr::from_ref(part)).is_some_and(|size| self.parts_with[size] > 1)
    }
}

fn is_worth_keeping(expr: &Expr) -> bool {
    matches!(expr, Expr::ScalarFunction(_) | Expr::BinaryExpr(_) | Expr::Case(_) | Expr::Cast(_) | Expr::InList(_))
}
