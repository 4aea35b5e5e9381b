//! A search for any row beyond a value, as for `> ANY` or `> ALL`, needs only the farthest row.

use std::collections::HashSet;

use datafusion_expr::{BinaryExpr, Expr, Join, JoinType, LogicalPlan, Operator};
use skep_analyzer::plan::build;
use skep_base::Result;

use crate::descend;
use crate::filters::within;

pub fn keep_extremes(plan: &LogicalPlan) -> Result<LogicalPlan> {
    let plan = descend(plan, keep_extremes)?;
    let LogicalPlan::Join(join) = &plan else { return Ok(plan) };
    let Some((value, ascending)) = sought(join) else { return Ok(plan) };
    let farthest =
        build::limit(build::sort((*join.right).clone(), vec![value.sort(ascending, false)], None), 0, Some(1));
    build::rebuild(&plan, vec![(*join.left).clone(), farthest], &mut |condition| condition)
}

/// The value of the searched rows that the join's only condition compares, and whether the least will do.
fn sought(join: &Join) -> Option<(Expr, bool)> {
    if !matches!(join.join_type, JoinType::LeftSemi | JoinType::LeftAnti | JoinType::LeftMark) {
        return None;
    }
    let condition = join.filter.as_ref().filter(|condition| !condition.is_volatile())?;
    let (comparison, holds) = if let Expr::Not(inner) = condition { (&**inner, false) } else { (condition, true) };
    let Expr::BinaryExpr(BinaryExpr { left, op, right }) = comparison else { return None };
    let left_is_less = match op {
        Operator::Lt | Operator::LtEq => holds,
        Operator::Gt | Operator::GtEq => !holds,
        _ => return None,
    };
    let [ours, searched]: [HashSet<_>; 2] = [build::ids(&join.left).collect(), build::ids(&join.right).collect()];
    let (value, _, is_less) = [(left, right, left_is_less), (right, left, !left_is_less)]
        .into_iter()
        .find(|(value, other, _)| value.any_column_refs() && within(value, &searched) && within(other, &ours))?;
    build::type_of(value, &join.right).is_ok_and(|ty| !ty.is_nested()).then(|| ((**value).clone(), is_less))
}
