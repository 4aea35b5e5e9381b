//! Logical rules: pruning, join order and shared work.
//!
//! Each rule is one pass over the plan, in a fixed order. They lean on what [`skep_analyzer::plan`] promises, above
//! all that a column's name means the same everywhere.

mod columns;
mod distinct;
mod estimate;
mod filters;
mod groupings;
mod joins;
mod limits;
mod repeats;
mod shared;
mod strict;
pub mod views;

use datafusion_expr::{Expr, LogicalPlan};
use skep_analyzer::plan::build::{self, Ids};
use skep_analyzer::plan::walk::{inputs, nodes};
use skep_base::{Result, Settings};

pub use estimate::{ColumnEstimate, Estimate, Estimates, Estimator, ScanEstimate};
pub use strict::unfiltered;

pub fn optimize(plan: LogicalPlan, estimates: &dyn Estimates, settings: &Settings) -> Result<LogicalPlan> {
    if !settings.flag("skep.optimize") {
        return Ok(plan);
    }
    let ids = Ids::new("#o");
    let estimator = Estimator::new(estimates);
    // Going down, a shared plan learns what all its readers want; coming up, they learn how large it is.
    let narrow = |plan: &LogicalPlan| {
        let plan = filters::push_down(plan)?;
        strict::check(&plan, settings)?;
        columns::prune(&distinct::group_first(&joins::keep_extremes(&plan)?, &ids)?)
    };
    let arrange = |plan: &LogicalPlan| {
        let plan = columns::prune(&joins::order(plan, &estimator)?)?;
        let plan = groupings::push_below_joins(&plan, &estimator, &ids, settings)?;
        joins::find_keys(&repeats::compute_once(&limits::push_down(&plan, None)?, &ids)?)
    };
    shared::optimize_parts(&plan, &ids, &narrow, &arrange)
}

fn below_projections(mut plan: &LogicalPlan) -> &LogicalPlan {
    while let LogicalPlan::Projection(node) = plan {
        plan = &node.input;
    }
    plan
}

/// The input of a projection that only chooses columns.
fn below_choice(plan: &LogicalPlan) -> Option<&LogicalPlan> {
    let LogicalPlan::Projection(node) = plan else { return None };
    node.expr.iter().all(|output| matches!(output, Expr::Column(_))).then_some(&node.input)
}

/// The same node over what `rule` makes of each input. To a rule, a shared node is a leaf.
fn descend(plan: &LogicalPlan, mut rule: impl FnMut(&LogicalPlan) -> Result<LogicalPlan>) -> Result<LogicalPlan> {
    if inputs(plan).is_empty() { Ok(plan.clone()) } else { build::map_inputs(plan, &mut rule) }
}
