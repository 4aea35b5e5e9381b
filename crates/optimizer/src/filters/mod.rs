//! Moves each condition as close to the tables as it can go, and into their scans.

mod barrier;
mod implied;
mod nulls;
mod simplify;

use std::collections::HashSet;

use datafusion_expr::{Expr, Join, JoinType, LogicalPlan, TableScan};
use indexmap::IndexSet;
use skep_analyzer::plan::{Barrier, Distribute, build, extension};
use skep_base::Result;

pub use implied::equated_columns;

use crate::descend;

pub fn push_down(plan: &LogicalPlan) -> Result<LogicalPlan> {
    push(plan, Vec::new())
}

/// Whether `expr` reads no other columns than these.
pub fn within(expr: &Expr, ids: &HashSet<&str>) -> bool {
    expr.column_refs().iter().all(|column| ids.contains(column.name.as_str()))
}

fn is_empty(plan: &LogicalPlan) -> bool {
    matches!(plan, LogicalPlan::EmptyRelation(empty) if !empty.produce_one_row)
}

/// The rows of `plan` that meet `conditions`, none of which is volatile.
fn push(plan: &LogicalPlan, conditions: Vec<Expr>) -> Result<LogicalPlan> {
    let Some(mut conditions) = simplify::conjunction(conditions).filter(|_| !is_empty(plan)) else {
        return Ok(build::no_rows(plan.schema().clone()));
    };
    // The conditions that read only `passable` columns go below the node.
    let through = |passable: HashSet<&str>, conditions: Vec<Expr>| {
        let derived: Vec<_> =
            conditions.iter().filter_map(|condition| implied::on_columns(condition, &passable)).collect();
        let above = conditions.into_iter().filter(|condition| !within(condition, &passable)).collect();
        build::filter(descend(plan, |input| push(input, derived.clone()))?, above)
    };
    match plan {
        LogicalPlan::Filter(node) => {
            let (volatile, stable) =
                build::conjuncts(node.predicate.clone()).into_iter().partition::<Vec<_>, _>(Expr::is_volatile);
            conditions.splice(0..0, stable);
            build::filter(push(&node.input, conditions)?, volatile)
        }
        LogicalPlan::Projection(node) => {
            let definitions = build::definitions(&node.expr);
            let (mut above, mut below) = (Vec::new(), Vec::new());
            for condition in conditions {
                let lowered = build::substitute(condition.clone(), &definitions);
                if lowered.is_volatile() || build::size(&lowered) > build::size(&condition) + MAX_GROWTH {
                    above.push(condition);
                } else {
                    below.push(lowered);
                }
            }
            match push(&node.input, below)? {
                input if is_empty(&input) => Ok(build::no_rows(plan.schema().clone())),
                input => build::filter(build::project(input, node.expr.clone())?, above),
            }
        }
        LogicalPlan::TableScan(scan) => {
            let filters: IndexSet<_> = scan.filters.iter().cloned().chain(conditions).collect();
            Ok(LogicalPlan::TableScan(TableScan { filters: filters.into_iter().collect(), ..scan.clone() }))
        }
        LogicalPlan::Join(node) => push_into_join(node, conditions),
        LogicalPlan::Union(node) => {
            let branches = node.inputs.iter().map(|branch| push(branch, conditions.clone()));
            let mut branches = branches.collect::<Result<Vec<_>>>()?;
            branches.retain(|branch| !is_empty(branch));
            Ok(if branches.is_empty() { build::no_rows(node.schema.clone()) } else { build::union(branches) })
        }
        LogicalPlan::Aggregate(node) if !node.group_expr.is_empty() => {
            through(node.group_expr.iter().map(build::id_of).collect(), conditions)
        }
        LogicalPlan::Window(node) if let Expr::WindowFunction(call) = build::value_of(&node.window_expr[0]) => {
            let keys = call.params.partition_by.iter().filter_map(Expr::try_as_col);
            through(keys.map(|column| column.name.as_str()).collect(), conditions)
        }
        LogicalPlan::Unnest(node) => {
            through(build::ids(plan).filter(|id| *id != node.exec_columns[0].name).collect(), conditions)
        }
        LogicalPlan::Sort(node) if node.fetch.is_none() => through(build::ids(plan).collect(), conditions),
        _ if extension::<Distribute>(plan).is_some() => through(build::ids(plan).collect(), conditions),
        _ if extension::<Barrier>(plan).is_some() => {
            let (below, above) = barrier::sort_out(conditions, plan);
            build::filter(descend(plan, |input| push(input, below.clone()))?, above)
        }
        _ => build::filter(descend(plan, push_down)?, conditions),
    }
}

/// How many nodes a condition may gain on its way through a projection. Nested ones could make it double each time.
const MAX_GROWTH: usize = 1000;

fn push_into_join(join: &Join, conditions: Vec<Expr>) -> Result<LogicalPlan> {
    let ids: [HashSet<_>; 2] = [build::ids(&join.left).collect(), build::ids(&join.right).collect()];
    let rejects = [0, 1].map(|side| conditions.iter().any(|condition| nulls::rejects(condition, &ids[side])));
    let kind = match (join.join_type, rejects) {
        (JoinType::Left, [_, true]) | (JoinType::Right, [true, _]) | (JoinType::Full, [true, true]) => JoinType::Inner,
        (JoinType::Full, [true, false]) => JoinType::Left,
        (JoinType::Full, [false, true]) => JoinType::Right,
        (kind, _) => kind,
    };
    let (mut on, mut above) = (build::join_conditions(join), conditions);
    if kind == JoinType::Inner {
        on.append(&mut above);
    }
    let on = simplify::conjunction(on).unwrap_or_else(|| vec![datafusion_expr::lit(false)]);

    // A condition above the join can go to a side that is never padded with NULLs; one of the join, to a side whose
    // unmatched rows are dropped.
    let (takes_above, takes_on) = match kind {
        JoinType::Inner => ([true, true], [true, true]),
        JoinType::LeftSemi => ([true, false], [true, true]),
        JoinType::RightSemi => ([false, true], [true, true]),
        JoinType::Left | JoinType::LeftAnti | JoinType::LeftMark => ([true, false], [false, true]),
        JoinType::Right | JoinType::RightAnti | JoinType::RightMark => ([false, true], [true, false]),
        JoinType::Full => ([false, false], [false, false]),
    };
    let mut below = [Vec::new(), Vec::new()];
    let mut distribute = |conditions: Vec<Expr>, takes: [bool; 2]| -> Vec<Expr> {
        let sides = || (0..2).filter(|&side| takes[side]);
        let stays = |condition: &Expr| {
            if condition.is_volatile() {
                return true;
            }
            sides().for_each(|side| below[side].extend(implied::on_columns(condition, &ids[side])));
            !sides().any(|side| within(condition, &ids[side]))
        };
        conditions.into_iter().filter(stays).collect()
    };
    let (above, on) = (distribute(above, takes_above), distribute(on, takes_on));

    // What holds for a key on one side also holds for the rows that it can match on the other.
    let [mut for_left, for_right] = below;
    let keys: Vec<_> = on.iter().filter_map(equated_columns).collect();
    let mut right = push(&join.right, for_right)?;
    if takes_on[0] {
        for_left.extend(implied::across(&right, &keys, &ids[0]));
    }
    let left = push(&join.left, for_left)?;
    if takes_on[1] {
        let key_columns = keys.iter().flat_map(|&(a, b)| [a, b]).collect();
        let known: HashSet<_> = implied::known(&right, &key_columns).into_iter().collect();
        let mut news = implied::across(&left, &keys, &ids[1]);
        news.retain(|condition| !known.contains(condition));
        if !news.is_empty() {
            right = push(&right, news)?;
        }
    }

    if kind == JoinType::Inner && (is_empty(&left) || is_empty(&right)) {
        return Ok(build::no_rows(join.schema.clone()));
    }
    build::filter(build::join_marking(left, right, kind, on, build::mark_of(join))?, above)
}
