//! Join hints. They stay with the scans and the shared nodes, so they hold however the joins above are reordered.

use std::collections::VecDeque;
use std::sync::Arc;

use datafusion_expr::{Join, LogicalPlan, TableScan};
use serde::{Deserialize, Serialize};
use skep_base::Result;
use skep_syntax::ast;

use super::{HiveTable, Shared, build, extension, walk};

/// How some rows are to be joined.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct JoinHints {
    pub side: JoinSide,
    /// `MAPJOIN(None)`: no thread holds the whole build side.
    pub partitioned: bool,
    /// `SEMI(None)`.
    pub without_key_filters: bool,
}

/// Of a join's two inputs, the lesser is the build side.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum JoinSide {
    Build,
    #[default]
    Either,
    Probe,
}

impl JoinHints {
    /// What the hints of a SELECT say about one name in its FROM clause.
    pub(crate) fn for_alias(hints: &[ast::Hint], alias: &str) -> Self {
        let mut found = Self::default();
        for ast::Hint { name, arguments } in hints {
            let names = |alias: &str| arguments.iter().any(|argument| argument == alias);
            match name.as_str() {
                "mapjoin" if names("none") => found.partitioned = true,
                "semi" if names("none") => found.without_key_filters = true,
                "mapjoin" if names(alias) => found.side = JoinSide::Build,
                // Only a build side gives its keys to the other side's scans.
                "semi" if arguments.first().is_some_and(|source| source == alias) => found.side = JoinSide::Build,
                "streamtable" if names(alias) => found.side = JoinSide::Probe,
                _ => {}
            }
        }
        found
    }

    /// Rows are streamed if any of their tables is. The other hints hold if they do for all the tables.
    pub fn of(plan: &LogicalPlan) -> Self {
        match plan {
            LogicalPlan::TableScan(scan) => HiveTable::of(scan).map(|table| table.hints).unwrap_or_default(),
            _ if let Some(shared) = extension::<Shared>(plan) => shared.hints,
            _ => plan.inputs().into_iter().map(Self::of).reduce(Self::joined).unwrap_or_default(),
        }
    }

    /// Whether all the tables of a join have a hint. It asks the nearest first, so it seldom walks far.
    pub fn hold_for(join: &Join, hint: fn(Self) -> bool) -> bool {
        let mut pending = VecDeque::from([&*join.left, &*join.right]);
        while let Some(node) = pending.pop_front() {
            match walk::inputs(node) {
                inputs if inputs.is_empty() && !hint(Self::of(node)) => return false,
                inputs => pending.extend(inputs),
            }
        }
        true
    }

    pub fn joined(self, other: Self) -> Self {
        Self {
            side: self.side.max(other.side),
            partitioned: self.partitioned && other.partitioned,
            without_key_filters: self.without_key_filters && other.without_key_filters,
        }
    }

    /// Gives the hints, if there are any, to all that `plan` reads.
    pub fn attach(self, plan: &LogicalPlan) -> Result<LogicalPlan> {
        match plan {
            _ if self == Self::default() => Ok(plan.clone()),
            LogicalPlan::TableScan(scan) if let Some(table) = HiveTable::of(scan) => {
                Ok(LogicalPlan::TableScan(TableScan { source: Arc::new(table.clone().hinted(self)), ..scan.clone() }))
            }
            _ if let Some(shared) = extension::<Shared>(plan) => {
                Ok(build::node(Shared { hints: self, ..shared.clone() }))
            }
            _ => build::map_inputs(plan, &mut |input| self.attach(input)),
        }
    }
}
