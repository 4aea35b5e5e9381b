//! Grouping sets, ROLLUP and CUBE.
//!
//! The analyzer repeats each row once for every set, by unnesting a constant list. Here the rows are grouped by all
//! keys first, so that only the groups' states are repeated.

use std::sync::Arc;

use arrow::datatypes::{Field, Schema};
use datafusion::error::Result;
use datafusion::logical_expr::{self as df, Expr, LogicalPlan};
use skep_analyzer::plan::build::{column, id_of, inlined, used, value_of};

use super::aggregate::{Grouping, calls_on_rows, function_of, functions_of, hash_aggregate, minds_order};
use super::{Demand, Planner, above};
use crate::aggregate::{Aggregation, Call, Feed};
use crate::basic::{Project, Unnest};
use crate::expr;

pub struct GroupingSets<'a> {
    /// The rows before they are repeated.
    input: &'a LogicalPlan,
    /// The constant list, and the column of its elements.
    sets: &'a Expr,
    set: Field,
    /// The input's columns that the keys are made of.
    finest: Vec<Field>,
    /// Over those columns and `set`.
    keys: Vec<Expr>,
    /// Over the input.
    calls: Vec<Expr>,
}

impl<'a> GroupingSets<'a> {
    pub fn of(aggregate: &'a df::Aggregate) -> Option<Self> {
        let LogicalPlan::Projection(masked) = aggregate.input.as_ref() else { return None };
        let LogicalPlan::Unnest(unnest) = masked.input.as_ref() else { return None };
        let LogicalPlan::Projection(listed) = unnest.input.as_ref() else { return None };
        let set = unnest.schema.inner().field_with_name(&unnest.exec_columns.first()?.name).ok()?.clone();
        let sets = value_of(listed.expr.iter().find(|output| id_of(output) == set.name())?);

        let (_, keys, calls) = inlined(aggregate);
        let key_columns = used(&keys);
        let is_key = |field: &&Arc<Field>| key_columns.contains(field.name()) && field.name() != set.name();
        let finest: Vec<_> = listed.schema.fields().iter().filter(is_key).map(|field| field.as_ref().clone()).collect();

        let merges = |call| function_of(call).is_ok_and(|function| !function.params.distinct && !minds_order(function));
        let applies = matches!(sets, Expr::Literal(..))
            && !unnest.options.expand_empty_as_null()
            && !finest.is_empty()
            && calls.iter().all(merges)
            && !used(&calls).contains(set.name())
            && !keys.iter().chain(&calls).any(Expr::is_volatile);
        applies.then_some(Self { input: &unnest.input, sets, set, finest, keys, calls })
    }
}

impl Planner<'_> {
    pub(super) fn grouping_sets(&self, sets: &GroupingSets) -> Result<Grouping> {
        let finest: Vec<_> = sets.finest.iter().map(|field| column(field.name())).collect();
        let input = self.plan(sets.input, &Demand::reading(finest.iter().chain(&sets.calls)))?;
        let schema = input.schema();
        let calls = calls_on_rows(functions_of(&sets.calls)?, &schema)?;
        let first = Aggregation::new(expr::compile_all(&finest, &schema)?, calls, &schema)?;
        let merging = first.calls.iter().zip(&first.state_columns);
        let merging =
            merging.map(|(call, at)| Call { function: Arc::clone(&call.function), feed: Feed::States(at.clone()) });
        let merging = merging.collect();

        let states = first.state_schema.fields()[finest.len()..].iter().map(|field| field.as_ref().clone());
        let fields: Vec<_> = sets.finest.iter().cloned().chain(states).collect();
        let schema_with =
            |last: Option<Field>| Arc::new(Schema::new(Vec::from_iter(fields.iter().cloned().chain(last))));
        let details = format!("by {}", expr::labels(&finest));
        let groups = hash_aggregate(Aggregation { gives_states: true, ..first }, input, schema_with(None), details);

        let outputs: Vec<_> = fields.iter().map(|field| column(field.name())).chain([sets.sets.clone()]).collect();
        let project =
            Project { outputs: expr::compile_all(&outputs, &groups.schema())?, details: expr::label(sets.sets) };
        let list = Field::clone(sets.input.schema().inner().field_with_name(sets.set.name())?);
        let listed = above(project, groups, schema_with(Some(list)));
        let unnest = Unnest { list: fields.len(), outer: false, output: (0..=fields.len()).collect() };
        let repeated = above(unnest, listed, schema_with(Some(sets.set.clone())));
        let keys = expr::compile_all(&sets.keys, &repeated.schema())?;
        Ok((repeated, keys, merging))
    }
}
