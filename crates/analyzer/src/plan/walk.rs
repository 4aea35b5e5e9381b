//! Looking through a plan, to which a shared node is a leaf.

use datafusion_expr::{Expr, LogicalPlan};

use super::{Shared, Transform, extension};

pub fn inputs(plan: &LogicalPlan) -> Vec<&LogicalPlan> {
    if extension::<Shared>(plan).is_some() { Vec::new() } else { plan.inputs() }
}

/// The nodes of a plan, each before its inputs.
pub fn nodes(plan: &LogicalPlan) -> impl Iterator<Item = &LogicalPlan> {
    let mut pending = vec![plan];
    std::iter::from_fn(move || pending.pop().inspect(|node| pending.extend(inputs(node))))
}

/// Whether a node's rows could differ from run to run, or cost more than the filters that sharing them would miss.
pub fn must_run_once(node: &LogicalPlan) -> bool {
    matches!(node, LogicalPlan::Aggregate(_) | LogicalPlan::Window(_) | LogicalPlan::Limit(_))
        || extension::<Transform>(node).is_some()
        || node.expressions().iter().any(Expr::is_volatile)
}

/// Whether a plan names columns of a query around it.
pub fn is_correlated(plan: &LogicalPlan) -> bool {
    nodes(plan).any(|node| match extension::<Shared>(node) {
        Some(shared) => shared.correlated,
        None => !matches!(node, LogicalPlan::Values(_)) && node.expressions().iter().any(Expr::contains_outer),
    })
}
