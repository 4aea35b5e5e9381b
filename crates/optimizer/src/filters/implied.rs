//! Conditions that follow from others.

use std::collections::{HashMap, HashSet};

use datafusion_expr::utils::split_conjunction;
use datafusion_expr::{BinaryExpr, Expr, JoinType, LogicalPlan, Operator};
use skep_analyzer::plan::build;

use super::within;

/// The strongest condition on `ids` alone that follows from `condition` by its ANDs and ORs.
pub fn on_columns(condition: &Expr, ids: &HashSet<&str>) -> Option<Expr> {
    if within(condition, ids) {
        return Some(condition.clone());
    }
    let Expr::BinaryExpr(BinaryExpr { left, op, right }) = condition else { return None };
    match op {
        Operator::And => build::all_of([left, right].into_iter().filter_map(|side| on_columns(side, ids)).collect()),
        Operator::Or => Some(on_columns(left, ids)?.or(on_columns(right, ids)?)),
        _ => None,
    }
}

/// The names in `a = b`.
pub fn equated_columns(condition: &Expr) -> Option<(&str, &str)> {
    let Expr::BinaryExpr(BinaryExpr { left, op: Operator::Eq, right }) = condition else { return None };
    Some((&left.try_as_col()?.name, &right.try_as_col()?.name))
}

/// What is known of `side`'s keys, said of the columns among `others` that they equal.
pub fn across(side: &LogicalPlan, keys: &[(&str, &str)], others: &HashSet<&str>) -> Vec<Expr> {
    let pairs = keys.iter().flat_map(|&(a, b)| [(a, b), (b, a)]).filter(|(_, other)| others.contains(other));
    known_as(side, pairs.collect())
}

/// Comparisons of one of the columns `ids` with constants that hold for every row of `plan`.
pub fn known(plan: &LogicalPlan, ids: &HashSet<&str>) -> Vec<Expr> {
    let among = |conditions: Vec<&Expr>| -> Vec<Expr> {
        conditions.into_iter().filter(|it| within(it, ids) && compares_with_constants(it)).cloned().collect()
    };
    match plan {
        _ if ids.is_empty() => Vec::new(),
        LogicalPlan::TableScan(scan) => among(scan.filters.iter().collect()),
        LogicalPlan::Filter(node) => [among(split_conjunction(&node.predicate)), known(&node.input, ids)].concat(),
        LogicalPlan::Projection(node) => {
            let outputs = node.expr.iter().filter(|output| ids.contains(build::id_of(output)));
            let copies = outputs.filter_map(|it| Some((build::value_of(it).try_as_col()?.name(), build::id_of(it))));
            known_as(&node.input, copies.collect())
        }
        LogicalPlan::Join(node) => match node.join_type {
            JoinType::Inner => [known(&node.left, ids), known(&node.right, ids)].concat(),
            JoinType::Left | JoinType::LeftSemi | JoinType::LeftAnti | JoinType::LeftMark => known(&node.left, ids),
            JoinType::Right | JoinType::RightSemi | JoinType::RightAnti | JoinType::RightMark => {
                known(&node.right, ids)
            }
            JoinType::Full => Vec::new(),
        },
        LogicalPlan::Aggregate(_) | LogicalPlan::Window(_) | LogicalPlan::Sort(_) | LogicalPlan::Limit(_) => {
            known(plan.inputs()[0], ids)
        }
        _ => Vec::new(),
    }
}

/// For each pair of names, what is known of the first in `plan`, said of the second.
fn known_as<'n>(plan: &LogicalPlan, pairs: Vec<(&'n str, &'n str)>) -> Vec<Expr> {
    let conditions = &known(plan, &pairs.iter().map(|(from, _)| *from).collect());
    let mut by_column = HashMap::<_, Vec<_>>::new();
    for condition in conditions {
        by_column.entry(build::used([condition]).into_iter().next()).or_default().push(condition);
    }
    let rename = |(from, to): (&str, &'n str)| {
        let conditions = by_column.get(&Some(from.to_owned())).into_iter().flatten();
        conditions.map(move |&condition| {
            build::replace(condition.clone(), &mut |part| part.try_as_col().map(|_| build::column(to)))
        })
    };
    pairs.into_iter().flat_map(rename).collect()
}

/// Others, such as a pattern match, would cost more to test twice than they save.
fn compares_with_constants(condition: &Expr) -> bool {
    let mut plain = !matches!(condition, Expr::IsNotNull(_));
    build::walk(condition, &mut |part| plain &= !matches!(part, Expr::ScalarFunction(_) | Expr::Case(_)));
    plain && condition.column_refs().len() == 1
}
