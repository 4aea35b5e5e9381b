//! The keys of hash joins.

use std::collections::HashSet;

use datafusion_common::{NullEquality, ScalarValue};
use datafusion_expr::{BinaryExpr, Expr, Join, LogicalPlan, Operator, lit};
use skep_analyzer::plan::build;
use skep_base::Result;

use crate::descend;
use crate::filters::within;

/// Moves the equalities between the two sides of each join into its `on`.
pub fn find_keys(plan: &LogicalPlan) -> Result<LogicalPlan> {
    let plan = descend(plan, find_keys)?;
    let LogicalPlan::Join(join) = &plan else { return Ok(plan) };
    let ids: [HashSet<_>; 2] = [build::ids(&join.left).collect(), build::ids(&join.right).collect()];
    let key = |condition: &Expr, wanted: Operator| {
        let Expr::BinaryExpr(BinaryExpr { left, op, right }) = condition else { return None };
        let of = |side: usize, expr: &Expr| expr.any_column_refs() && within(expr, &ids[side]);
        let (first, second) = [(left, right), (right, left)].into_iter().find(|(a, b)| of(0, a) && of(1, b))?;
        (*op == wanted && !condition.is_volatile()).then(|| ((**first).clone(), (**second).clone()))
    };
    let (mut on, mut others) = (Vec::new(), Vec::new());
    for condition in build::join_conditions(join) {
        match key(&condition, Operator::Eq) {
            Some(pair) => on.push(pair),
            None => others.push(condition),
        }
    }
    let matches_nulls = on.is_empty();
    let mut residual = Vec::new();
    for condition in others {
        match key(&condition, Operator::IsNotDistinctFrom) {
            Some(pair) if matches_nulls => on.push(pair),
            Some((left, right)) if let Some(stand_in) = stand_in(&left, &join.left) => {
                on.extend(never_null(left, &stand_in).into_iter().zip(never_null(right, &stand_in)));
            }
            _ => residual.push(condition),
        }
    }
    let null_equality = if matches_nulls { NullEquality::NullEqualsNull } else { NullEquality::NullEqualsNothing };
    Ok(LogicalPlan::Join(Join { on, filter: build::all_of(residual), null_equality, ..join.clone() }))
}

/// Some value of the key's type.
fn stand_in(key: &Expr, side: &LogicalPlan) -> Option<Expr> {
    let ty = build::type_of(key, side).ok().filter(|ty| !ty.is_nested() && !ty.is_null())?;
    ScalarValue::new_default(&ty).ok().map(lit)
}

/// A side of `<=>` as two keys for `=`, since all the keys of a join treat NULL alike.
fn never_null(key: Expr, stand_in: &Expr) -> [Expr; 2] {
    let is_null = key.clone().is_null();
    [is_null.clone(), build::choose(is_null, stand_in.clone(), key)]
}
