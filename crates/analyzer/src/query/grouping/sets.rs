//! Grouping sets, ROLLUP and CUBE, as one grouping of repeated rows.

use std::collections::HashMap;

use datafusion_common::ScalarValue;
use datafusion_expr::{Expr, JoinType, LogicalPlan, Operator, lit};
use skep_base::{Code, Error, Result, codes};
use skep_functions::{AggregateOptions, Typed};
use skep_syntax::ast;
use skep_types::{HiveType, MAX_PRECISION};

use super::{BoundCall, GROUPING_ID, Grouping, Key};
use crate::expr::Block;
use crate::plan::build;
use crate::query::select::Item;
use crate::subquery::over_no_rows;

const EMPTY_SETS: Code = Code::new(10211, "Empty grouping sets not allowed");
const SET_WITHOUT_KEY: Code = Code::new(10213, "Grouping sets expression is not in GROUP BY key");
const NOT_GROUPED: Code = Code::new(10409, "Expression in GROUPING function not present in GROUP BY");
const TOO_MANY_KEYS: Code = Code::new(10411, "Grouping sets size cannot be greater than 64");

/// A cube of more keys has over a million sets.
const MAX_CUBE_KEYS: usize = 20;

impl Block<'_> {
    /// The grouping id of each set.
    pub(super) fn sets(&mut self, group_by: &ast::GroupBy, keys: &[Key], items: &[Item]) -> Result<Option<Vec<u64>>> {
        let count = keys.len();
        let all = all_rolled_up(count);
        let mut sets = match &group_by.grouping {
            ast::Grouping::Plain => return Ok(None),
            _ if count > 64 => return Err(Error::coded(TOO_MANY_KEYS, "").at(group_by.span)),
            ast::Grouping::Cube if count > MAX_CUBE_KEYS => {
                return Err(
                    Error::semantic(format_args!("A cube takes at most {MAX_CUBE_KEYS} keys")).at(group_by.span)
                );
            }
            ast::Grouping::Cube => (0..=all).collect(),
            ast::Grouping::Rollup => (0..=count).map(all_rolled_up).collect(),
            ast::Grouping::Sets(sets) if count > 0 && sets.iter().all(Vec::is_empty) => {
                return Err(Error::coded(EMPTY_SETS, "").at(group_by.span));
            }
            ast::Grouping::Sets(sets) => {
                let mut ids = vec![all; sets.len()];
                for (id, set) in ids.iter_mut().zip(sets) {
                    for expr in set {
                        let (value, _) = self.key(expr, items)?;
                        let index = keys.iter().position(|key| key.input == value);
                        *id &= !(1
                            << (count - 1 - index.ok_or_else(|| Error::coded(SET_WITHOUT_KEY, "").at(expr.span))?));
                    }
                }
                ids
            }
        };
        sets.sort_unstable();
        sets.dedup();
        Ok(Some(sets))
    }

    /// Gives the column with each group's set, and the result of each call.
    pub(super) fn group_by_sets(
        &mut self,
        sets: &[u64],
        keys: &mut [Key],
        calls: Vec<BoundCall>,
    ) -> Result<(Typed, Vec<Typed>)> {
        // Where results can be combined, rows are grouped by all the keys first, and only the groups are repeated.
        let partials = calls.iter().map(|call| self.partial_calls(call)).collect::<Result<Option<Vec<_>>>>()?;
        let partials = partials.filter(|_| !keys.is_empty());
        let last_calls = match &partials {
            Some(partials) => {
                let (combiners, first_calls): (Vec<_>, _) = partials.iter().flatten().cloned().unzip();
                let (columns, _) = self.group_by(keys, None, first_calls)?;
                combiners
                    .into_iter()
                    .zip(columns)
                    .map(|(name, column)| self.plain_aggregate(name, column))
                    .collect::<Result<_>>()?
            }
            None => calls.iter().map(|call| call.value.clone()).collect(),
        };
        let mut set = self.repeat_for_sets(sets, keys)?;
        let (mut results, outputs) = self.group_by(keys, Some(&set), last_calls)?;
        if sets.contains(&all_rolled_up(keys.len())) {
            let totals = self.keep_grand_total(&mut set, all_rolled_up(keys.len()), &outputs)?;
            results.iter_mut().for_each(|result| result.expr = build::substitute(result.expr.clone(), &totals));
        }
        if let Some(partials) = partials {
            let mut combined = results.into_iter();
            let finish = |(call, partials): (&BoundCall, Vec<_>)| {
                self.finish_call(call, combined.by_ref().take(partials.len()).collect())
            };
            results = calls.iter().zip(partials).map(finish).collect::<Result<_>>()?;
        }
        Ok((set, self.materialize(calls.iter().map(|call| call.name.as_str()).zip(results))?))
    }

    /// The calls whose results over parts give `call`'s over the whole, each with the aggregate that combines them.
    fn partial_calls(&self, call: &BoundCall) -> Result<Option<Vec<(&'static str, Typed)>>> {
        let own = |combiner| Some(vec![(combiner, call.value.clone())]);
        Ok(match (call.name.as_str(), call.args.as_slice()) {
            _ if call.distinct => None,
            ("count", _) => own("sum"),
            // A part that overflows is NULL, which a sum of parts would skip.
            ("sum", _) if !matches!(call.value.ty, HiveType::Decimal { precision: MAX_PRECISION, .. }) => own("sum"),
            ("min", _) => own("min"),
            ("max", _) => own("max"),
            ("avg", [arg]) if arg.ty.is_integer() || arg.ty.is_floating() => {
                let sum = self.plain_aggregate("sum", self.frame.cast(arg.clone(), &HiveType::Double)?)?;
                Some(vec![("sum", sum), ("sum", self.plain_aggregate("count", arg.clone())?)])
            }
            _ => None,
        })
    }

    fn finish_call(&self, call: &BoundCall, mut combined: Vec<Typed>) -> Result<Typed> {
        match call.name.as_str() {
            "avg" => self.frame.call("/", combined),
            "count" => self.frame.call("coalesce", [combined.remove(0), Typed::bigint(0)]),
            _ => self.frame.cast(combined.remove(0), &call.value.ty),
        }
    }

    fn plain_aggregate(&self, name: &str, arg: Typed) -> Result<Typed> {
        skep_functions::aggregate(name, vec![arg], AggregateOptions::default(), self.frame.analyzer.context())
    }

    /// Repeats each row once for each set, with NULL for the keys that the set rolls up. Gives the set's id.
    fn repeat_for_sets(&mut self, sets: &[u64], keys: &mut [Key]) -> Result<Typed> {
        let values = self.materialize(keys.iter().map(Key::named))?;
        let ids = self.frame.call("array", sets.iter().map(|&set| Typed::bigint(set as i64)).collect::<Vec<_>>())?;
        let id = self.frame.fresh(GROUPING_ID);
        self.grow(|plan| build::unnest(build::extend(plan, vec![ids.expr.alias(&id)])?, &id, false))?;
        let set = Typed::new(build::column(id), HiveType::BigInt);
        for (bit, (key, value)) in keys.iter_mut().zip(values).rev().enumerate() {
            let kept = build::binary(set.expr.clone(), Operator::BitwiseAnd, lit(1_i64 << bit)).eq(lit(0_i64));
            let rolled_up = sets.iter().any(|set| set >> bit & 1 == 1);
            let null = Typed::null_of(&value.ty).expr;
            key.output = if rolled_up { Typed::new(build::choose(kept, value.expr, null), value.ty) } else { value };
        }
        Ok(set)
    }

    /// The set without keys has a row even if there are no rows to group. Gives what then stands for each aggregate.
    fn keep_grand_total(&mut self, set: &mut Typed, total: u64, calls: &[Expr]) -> Result<HashMap<String, Expr>> {
        let id = self.frame.fresh("total");
        let total = Expr::Literal(ScalarValue::from(total as i64), None);
        let row: LogicalPlan = build::project(build::one_row(), vec![total.clone().alias(&id)])?;
        let matches = set.expr.clone().eq(build::column(id));
        self.grow(|plan| build::join(plan, row, JoinType::Full, vec![matches]))?;
        let missing = set.expr.clone().is_null();
        let value = Typed::new(build::choose(missing.clone(), total, set.expr.clone()), HiveType::BigInt);
        *set = self.materialize([(GROUPING_ID, value)])?.remove(0);
        over_no_rows(calls, &self.plan)
    }

    /// `grouping(key, ...)`: a bit for each key, which is 1 where the key is rolled up.
    pub fn grouping_bits(&mut self, args: &[ast::Expr]) -> Result<Typed> {
        let wrong = |detail: &str| Error::coded(codes::ARGUMENT_TYPE, format_args!("'grouping': {detail}"));
        if !(1..=64).contains(&args.len()) {
            return Err(Error::coded(codes::ARGUMENT_COUNT, "'grouping': it takes from 1 to 64 keys"));
        }
        let mut bits = lit(0_i64);
        for arg in args {
            let value = self.bind_ungrouped(arg)?;
            let Grouping { keys, set, .. } = self.grouping.as_ref().ok_or_else(|| wrong("it needs GROUP BY"))?;
            let bit = keys.iter().rev().position(|key| key.input == value);
            let bit = bit.ok_or_else(|| Error::coded(NOT_GROUPED, "").at(arg.span))?;
            let set = set.as_ref().map_or(lit(0_i64), |set| set.expr.clone());
            let shifted = build::binary(set, Operator::BitwiseShiftRight, lit(bit as i64));
            bits = bits * lit(2_i64) + build::binary(shifted, Operator::BitwiseAnd, lit(1_i64));
        }
        Ok(Typed::new(bits, HiveType::BigInt))
    }
}

/// The id of the set that rolls up the last `keys` keys.
fn all_rolled_up(keys: usize) -> u64 {
    u64::MAX.checked_shr(64_u32.saturating_sub(keys as u32)).unwrap_or(0)
}
