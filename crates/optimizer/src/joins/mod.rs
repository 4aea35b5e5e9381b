//! The order of joins, their build sides and their keys.

mod extremes;
mod greedy;
mod keys;

use datafusion_expr::{Expr, Join, JoinType, LogicalPlan};
use skep_analyzer::plan::{JoinHints, JoinSide, build};
use skep_base::Result;

pub use extremes::keep_extremes;
pub use keys::find_keys;

use crate::estimate::{Estimate, Estimator};
use crate::{below_choice, descend};

/// A plan whose joins are in order.
struct Part {
    plan: LogicalPlan,
    estimate: Estimate,
    side: JoinSide,
}

impl Part {
    /// The build side goes to the left. Unless a hint chooses it, it is the smaller part.
    fn join(self, right: Self, kind: JoinType, conditions: Vec<Expr>, mark: Option<&str>) -> Result<Self> {
        let builds = (self.side, self.estimate.rows) < (right.side, right.estimate.rows);
        let (estimate, side) = (self.estimate.joined(right.estimate, kind, &conditions), self.side.max(right.side));
        let plan = if builds {
            build::join_marking(self.plan, right.plan, kind, conditions, mark)?
        } else {
            build::join_marking(right.plan, self.plan, kind.swap(), conditions, mark)?
        };
        Ok(Self { plan, estimate, side })
    }
}

/// Joins that can be done in any order.
#[derive(Default)]
struct Region {
    parts: Vec<Part>,
    conditions: Vec<Expr>,
    reducers: Vec<Reducer>,
}

/// A semi or anti join, which is a filter on whichever part has the columns that it needs.
struct Reducer {
    rows: Part,
    kind: JoinType,
    conditions: Vec<Expr>,
}

/// The same rows and columns, with the joins in a good order. Nothing is estimated where there is no join.
pub fn order(plan: &LogicalPlan, estimator: &Estimator) -> Result<LogicalPlan> {
    match plan {
        LogicalPlan::Join(_) => build::project(part(plan, estimator)?.plan, build::columns(plan)),
        _ => descend(plan, |input| order(input, estimator)),
    }
}

/// The columns of a join may come out in another order.
fn part(plan: &LogicalPlan, estimator: &Estimator) -> Result<Part> {
    match plan {
        LogicalPlan::Join(join) if is_movable(join) => {
            let mut region = Region::default();
            region.gather(plan, estimator)?;
            greedy::join_all(region)
        }
        LogicalPlan::Join(join) => {
            let (left, right) = (part(&join.left, estimator)?, part(&join.right, estimator)?);
            left.join(right, join.join_type, build::join_conditions(join), build::mark_of(join))
        }
        _ => {
            let (mut estimates, mut side) = (Vec::new(), None);
            let ordered = descend(plan, |input| {
                let below = part(input, estimator)?;
                estimates.push(below.estimate);
                side = side.max(Some(below.side));
                match plan {
                    LogicalPlan::Projection(_) | LogicalPlan::Aggregate(_) => Ok(below.plan),
                    _ => build::project(below.plan, build::columns(input)),
                }
            })?;
            let side = side.unwrap_or_else(|| JoinHints::of(plan).side);
            Ok(Part { estimate: estimator.above(plan, estimates)?, side, plan: ordered })
        }
    }
}

fn is_movable(join: &Join) -> bool {
    matches!(join.join_type, JoinType::Inner | JoinType::LeftSemi | JoinType::LeftAnti)
        && !join.filter.as_ref().is_some_and(Expr::is_volatile)
}

impl Region {
    fn gather(&mut self, plan: &LogicalPlan, estimator: &Estimator) -> Result<()> {
        match plan {
            LogicalPlan::Join(join) if is_movable(join) => {
                self.gather(&join.left, estimator)?;
                let conditions = build::join_conditions(join);
                if join.join_type == JoinType::Inner {
                    self.conditions.extend(conditions);
                    return self.gather(&join.right, estimator);
                }
                self.reducers.push(Reducer { rows: part(&join.right, estimator)?, kind: join.join_type, conditions });
            }
            _ if let Some(join @ LogicalPlan::Join(_)) = below_choice(plan) => self.gather(join, estimator)?,
            _ => self.parts.push(part(plan, estimator)?),
        }
        Ok(())
    }
}
