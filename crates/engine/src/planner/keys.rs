//! Following the columns by whose hash rows have been divided, among buckets or among a cluster's tasks.

use std::collections::HashSet;

use datafusion::logical_expr::{Expr, Join, JoinType};
use skep_analyzer::plan::build::id_of;

use super::plain_column;

/// For each of the hashed values, in order, the columns that hold it. Without any, nothing is known.
#[derive(Clone, Debug, Default)]
pub struct HashedBy(Vec<HashSet<String>>);

impl HashedBy {
    pub fn columns(ids: impl IntoIterator<Item = String>) -> Self {
        Self(ids.into_iter().map(|id| HashSet::from([id])).collect())
    }

    /// Among the results of a projection or a grouping.
    pub fn among(&self, outputs: &[Expr]) -> Self {
        let holders = |columns: &HashSet<String>| {
            let holds = |output: &&Expr| plain_column(output).is_some_and(|id| columns.contains(id));
            outputs.iter().filter(holds).map(|output| id_of(output).to_owned()).collect()
        };
        Self(self.0.iter().map(holders).collect())
    }

    /// Whether rows that agree on `keys` are together.
    pub fn gathers(&self, keys: &[Expr]) -> bool {
        self.positions(keys).is_some()
    }

    /// Which of `keys` is each hashed value, if all are among them.
    pub fn positions<'e>(&self, keys: impl IntoIterator<Item = &'e Expr> + Clone) -> Option<Vec<usize>> {
        let position = |columns: &HashSet<String>| {
            keys.clone().into_iter().position(|key| plain_column(key).is_some_and(|id| columns.contains(id)))
        };
        self.0.iter().map(position).collect::<Option<Vec<_>>>().filter(|positions| !positions.is_empty())
    }

    /// Whether the left rows, divided like this, meet all their partners among the `right` ones.
    pub fn meets(&self, right: &Self, join: &Join) -> bool {
        let holds = |columns: &HashSet<String>, key| plain_column(key).is_some_and(|id| columns.contains(id));
        let are_equated = |(ours, theirs)| join.on.iter().any(|(a, b)| holds(ours, a) && holds(theirs, b));
        !self.0.is_empty() && self.0.len() == right.0.len() && self.0.iter().zip(&right.0).all(are_equated)
    }

    /// After a join of rows that [`Self::meets`] holds for. A side that may be filled with NULLs tells nothing.
    pub fn joined(mut self, right: Self, kind: JoinType) -> Self {
        match kind {
            JoinType::Inner => self.0.iter_mut().zip(right.0).for_each(|(ours, theirs)| ours.extend(theirs)),
            JoinType::Full => self.0.clear(),
            JoinType::Right | JoinType::RightSemi | JoinType::RightAnti | JoinType::RightMark => return right,
            JoinType::Left | JoinType::LeftSemi | JoinType::LeftAnti | JoinType::LeftMark => {}
        }
        self
    }
}
