//! Groups rows before a join, where that leaves far fewer of them to be joined.
//!
//! The early grouping keeps every column that is needed above it, and gives states. The join repeats or drops a state
//! as it would each of its rows, and the original grouping merges the states.

use std::collections::HashSet;

use datafusion_expr::{Aggregate, Expr, JoinType, LogicalPlan};
use skep_analyzer::plan::build::{self, Ids};
use skep_base::{Result, Settings};

use crate::estimate::Estimator;
use crate::{below_choice, below_projections, columns, descend, joins};

/// How many rows a group must be expected to have.
const LEAST_GAIN: f64 = 4.0;
/// What a row counts for against `skep.parallel.min.size`, below which rows reach their groups in order.
const ROW_BYTES: f64 = 64.0;

pub fn push_below_joins(
    plan: &LogicalPlan,
    estimator: &Estimator,
    ids: &Ids,
    settings: &Settings,
) -> Result<LogicalPlan> {
    let plan = descend(plan, |input| push_below_joins(input, estimator, ids, settings))?;
    let LogicalPlan::Aggregate(node) = &plan else { return Ok(plan) };
    let least_rows = settings.size("skep.parallel.min.size") as f64 / ROW_BYTES;
    Ok(in_two_steps(node, estimator, ids, least_rows)?.unwrap_or(plan))
}

fn in_two_steps(node: &Aggregate, estimator: &Estimator, ids: &Ids, least_rows: f64) -> Result<Option<LogicalPlan>> {
    if !matches!(below_projections(&node.input), LogicalPlan::Join(_)) {
        return Ok(None);
    }
    let (input, keys, calls) = build::inlined(node);
    if calls.is_empty() || !calls.iter().all(may_run_early) || keys.iter().any(Expr::is_volatile) {
        return Ok(None);
    }
    let mut early =
        Early { estimator, least_rows, states: Vec::new(), arguments: build::used(&calls), skips_nulls: true };
    let mut merges = Vec::new();
    for (call, output) in calls.iter().zip(&node.aggr_expr) {
        let Expr::AggregateFunction(call) = call else { return Ok(None) };
        early.skips_nulls &= call.params.args.iter().all(|argument| matches!(argument, Expr::Column(_)));
        let [state, merge] = build::in_steps(call, build::id_of(output), input, ids)?;
        early.states.push(state);
        merges.push(merge);
    }
    let Some(joined) = early.below_join(input, &build::used(&keys))? else { return Ok(None) };
    let keys = keys.into_iter().zip(&node.group_expr).map(|(key, output)| build::named(key, build::id_of(output)));
    let outputs = keys.chain(early.states.iter().map(|state| build::column(build::id_of(state)))).collect();
    let rows = build::project(joins::order(&joined, estimator)?, outputs)?;
    columns::prune(&build::aggregate(rows, build::columns_named(&node.group_expr), merges)?).map(Some)
}

/// Its result must not depend on the order of the rows, and its arguments must not fail on rows that the join drops.
fn may_run_early(call: &Expr) -> bool {
    let Expr::AggregateFunction(function) = call else { return false };
    let mut is_safe = true;
    build::walk(call, &mut |part| {
        if let Expr::ScalarFunction(function) = part {
            let name = function.name().trim_start_matches("hive_");
            is_safe &= !name.starts_with(char::is_alphabetic) || matches!(name, "cast" | "convert");
        }
    });
    let name = function.func.name().trim_start_matches("hive_");
    is_safe && !function.params.distinct && matches!(name, "count" | "sum" | "avg" | "min" | "max")
}

struct Early<'e> {
    estimator: &'e Estimator<'e>,
    least_rows: f64,
    states: Vec<Expr>,
    /// The columns that they read.
    arguments: HashSet<String>,
    /// Whether a row that an outer join fills with NULLs adds nothing to any of them.
    skips_nulls: bool,
}

impl Early<'_> {
    /// The same joins with the grouping as far down as it pays. They give the states and the `needed` columns.
    fn below_join(&self, plan: &LogicalPlan, needed: &HashSet<String>) -> Result<Option<LogicalPlan>> {
        let join = match plan {
            LogicalPlan::Join(join) if build::visible_sides(join.join_type) == (true, true) => join,
            _ if let Some(input) = below_choice(plan) => return self.below_join(input, needed),
            _ => return Ok(None),
        };
        let conditions = build::join_conditions(join);
        if conditions.iter().any(Expr::is_volatile) {
            return Ok(None);
        }
        let needed = &needed.iter().cloned().chain(build::used(&conditions)).collect();
        let mut sides = [(*join.left).clone(), (*join.right).clone()];
        // The probe side is the larger, and so goes first.
        for (side, filled_by) in [(1, JoinType::Left), (0, JoinType::Right)] {
            let is_filled = join.join_type == filled_by || join.join_type == JoinType::Full;
            let has_arguments =
                build::ids(&sides[side]).filter(|id| self.arguments.contains(*id)).count() == self.arguments.len();
            if has_arguments
                && (self.skips_nulls || !is_filled)
                && let Some(grouped) = self.within(&sides[side], needed)?
            {
                sides[side] = grouped;
                let [left, right] = sides;
                return build::join(left, right, join.join_type, conditions).map(Some);
            }
        }
        Ok(None)
    }

    fn within(&self, side: &LogicalPlan, needed: &HashSet<String>) -> Result<Option<LogicalPlan>> {
        if let Some(deeper) = self.below_join(side, needed)? {
            return Ok(Some(deeper));
        }
        let keys: Vec<_> = build::fields(side).filter(|field| needed.contains(field.name())).collect();
        if keys.is_empty() || keys.iter().any(|key| key.data_type().is_nested()) {
            return Ok(None);
        }
        let keys: Vec<_> = keys.iter().map(|key| build::column(key.name())).collect();
        let estimate = self.estimator.estimate(side)?;
        let pays = estimate.rows >= self.least_rows.max(LEAST_GAIN * estimate.groups(&keys));
        pays.then(|| build::aggregate(side.clone(), keys, self.states.clone())).transpose()
    }
}
