//! The size of a join.

use std::collections::HashMap;

use datafusion_expr::{BinaryExpr, Expr, JoinType, Operator};

use super::{Estimate, Origin};

/// The share of pairs that meet a condition that is no key.
const OTHER_CONDITION: f64 = 0.5;

impl Estimate {
    pub fn joined(self, right: Self, kind: JoinType, conditions: &[Expr]) -> Self {
        let rows = self.join_rows(&right, kind, conditions);
        let mut sides = [self.columns, right.columns];
        sides.sort_by_key(HashMap::len);
        let [fewer, mut columns] = sides;
        columns.extend(fewer);
        Self { rows, columns }
    }

    pub fn join_rows(&self, right: &Self, kind: JoinType, conditions: &[Expr]) -> f64 {
        let keys: Vec<_> = conditions.iter().filter_map(|condition| self.key(right, condition)).collect();
        let others = OTHER_CONDITION.powi((conditions.len() - keys.len()).min(3) as i32);
        let pairs = self.rows * right.rows * matching_share(&keys) * others;
        let matched = |side: f64| pairs.min(side * others);
        let unmatched = |side: f64| (side - matched(side)).max(side / 4.0);
        let rows = match kind {
            JoinType::Inner => pairs,
            JoinType::Left => pairs.max(self.rows),
            JoinType::Right => pairs.max(right.rows),
            JoinType::Full => pairs.max(self.rows).max(right.rows),
            JoinType::LeftSemi => matched(self.rows),
            JoinType::RightSemi => matched(right.rows),
            JoinType::LeftAnti => unmatched(self.rows),
            JoinType::RightAnti => unmatched(right.rows),
            JoinType::LeftMark => self.rows,
            JoinType::RightMark => right.rows,
        };
        rows.clamp(1.0, 1e30)
    }

    /// The two sides of an equality, ours first.
    fn key(&self, other: &Self, condition: &Expr) -> Option<[Origin; 2]> {
        let Expr::BinaryExpr(BinaryExpr { left, op: Operator::Eq | Operator::IsNotDistinctFrom, right }) = condition
        else {
            return None;
        };
        let has =
            |side: &Self, expr: &Expr| expr.column_refs().iter().any(|column| side.columns.contains_key(&column.name));
        let (ours, theirs) = if has(self, right) || has(other, left) { (right, left) } else { (left, right) };
        Some([self.origin(ours), other.origin(theirs)])
    }
}

/// The share of all pairs of rows that agree on the keys.
fn matching_share(keys: &[[Origin; 2]]) -> f64 {
    let values = |&[a, b]: &[Origin; 2]| {
        let (primary, foreign) = if a.table_rows <= b.table_rows { (a, b) } else { (b, a) };
        // Facts may refer to a small part of a table, as of a calendar, and filters tend to aim at that part.
        (primary.distinct() * foreign.distinct().min(primary.distinct())).sqrt()
    };
    // Several columns together have no more values than their table has rows.
    let rows = |side: usize| keys.iter().map(|key| key[side].table_rows).fold(1.0, f64::max);
    1.0 / keys.iter().map(values).product::<f64>().min(rows(0).min(rows(1)))
}
