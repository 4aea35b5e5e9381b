//! Whether a table's NULLs can reach a place in a plan.

use datafusion_expr::{BinaryExpr, Expr, JoinType, LogicalPlan, Operator};
use skep_catalog::{Constraint, ConstraintKind};

use crate::plan::{HiveTable, ScanRole, Shared, build, extension};

/// The column of a table that `value` is, unless a constraint or a condition keeps its NULLs out of `plan`.
pub fn nullable_source(value: &Expr, plan: &LogicalPlan) -> Option<String> {
    let Expr::Column(column) = value else { return None };
    let id = column.name.as_str();
    if let Some(shared) = extension::<Shared>(plan) {
        let position = build::ids(plan).position(|other| other == id)?;
        return nullable_source(&build::columns(&shared.input)[position], &shared.input);
    }
    match plan {
        LogicalPlan::Filter(filter) if drops_nulls(build::conjuncts(filter.predicate.clone()), id) => None,
        LogicalPlan::Join(join)
            if join.join_type == JoinType::Inner && drops_nulls(build::join_conditions(join), id) =>
        {
            None
        }
        LogicalPlan::Projection(projection) => {
            let output = projection.expr.iter().find(|output| build::id_of(output) == id)?;
            nullable_source(build::value_of(output), &projection.input)
        }
        LogicalPlan::TableScan(scan) => {
            let scan = HiveTable::of(scan)?;
            let ScanRole::Data(index) = scan.column(id)?.role else { return None };
            let name = &scan.table.storage.columns[index].name;
            let forbids = |constraint: &Constraint| {
                matches!(constraint.kind, ConstraintKind::NotNull | ConstraintKind::PrimaryKey)
                    && constraint.columns.contains(name)
            };
            (!scan.table.constraints.iter().any(forbids)).then(|| format!("{}.{name}", scan.table.name))
        }
        _ => nullable_source(value, plan.inputs().into_iter().find(|input| build::ids(input).any(|it| it == id))?),
    }
}

/// In doubt a condition on the column is taken to, since a false alarm is worse than none.
fn drops_nulls(conditions: Vec<Expr>, id: &str) -> bool {
    conditions.iter().any(|condition| {
        !matches!(condition, Expr::IsNull(_) | Expr::BinaryExpr(BinaryExpr { op: Operator::Or, .. }))
            && build::used([condition]).contains(id)
    })
}
