//! Which conditions may be tested on rows that the user may not see.

use std::collections::HashSet;

use datafusion_expr::{Expr, LogicalPlan, Operator};
use skep_analyzer::plan::{Shared, build, extension};

use crate::nodes;

/// The conditions that can go into `hidden`, and the others. One that failed there would tell of a hidden row.
pub fn sort_out(conditions: Vec<Expr>, hidden: &LogicalPlan) -> (Vec<Expr>, Vec<Expr>) {
    let computed = computed_columns(hidden);
    conditions.into_iter().partition(|condition| cannot_fail(condition, &computed))
}

/// The columns whose expressions can fail. A condition on one would take the expression down with it.
fn computed_columns(plan: &LogicalPlan) -> HashSet<&str> {
    let mut computed = HashSet::new();
    for node in Vec::from_iter(nodes(plan)).into_iter().rev() {
        if let LogicalPlan::Projection(projection) = node {
            let outputs = projection.expr.iter().filter(|output| !cannot_fail(build::value_of(output), &computed));
            let ids: Vec<_> = outputs.map(build::id_of).collect();
            computed.extend(ids);
        } else if extension::<Shared>(node).is_some() {
            computed.extend(build::ids(node));
        }
    }
    computed
}

/// Whether it only compares constants and stored columns.
fn cannot_fail(expr: &Expr, computed: &HashSet<&str>) -> bool {
    let mut plain = true;
    build::walk(expr, &mut |part| {
        plain &= match part {
            Expr::BinaryExpr(binary) => {
                use Operator::{And, Eq, Gt, GtEq, Lt, LtEq, NotEq, Or};
                matches!(binary.op, And | Or | Eq | NotEq | Lt | LtEq | Gt | GtEq)
            }
            Expr::Column(column) => !computed.contains(column.name.as_str()),
            Expr::Literal(..) | Expr::InList(_) | Expr::Not(_) | Expr::IsNull(_) | Expr::IsNotNull(_) => true,
            _ => false,
        }
    });
    plain
}
