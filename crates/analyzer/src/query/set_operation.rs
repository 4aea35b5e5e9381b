//! UNION, INTERSECT and EXCEPT.

use datafusion_expr::{JoinType, LogicalPlan};
use skep_base::{Error, Result};
use skep_syntax::ast::{self, SetOp, SetOperand};
use skep_types::coerce;

use super::{Position, row_number};
use crate::frame::Frame;
use crate::plan::{ResultColumn, build};
use crate::scope::Output;

impl Frame<'_> {
    pub fn set_operation(&self, first: &ast::Query, rest: &[SetOperand]) -> Result<Output> {
        let mut output = self.query(first, Position::Nested)?;
        // A run of like unions is one node, so that a long one doesn't nest.
        for run in rest.chunk_by(SetOperand::is_like_union) {
            let (op, all) = (run[0].op, run[0].all);
            let mut columns: Vec<_> =
                output.columns.iter().map(|it| ResultColumn::new(&it.name, it.ty.clone())).collect();
            let mut operands = vec![output];
            for operand in run {
                let next = self.query(&operand.query, Position::Nested)?;
                widen(&mut columns, &next.columns).map_err(|error| error.at(operand.query.span))?;
                operands.push(next);
            }
            let compared = op != SetOp::Union || !all;
            let fresh_ids = || columns.iter().map(|column| self.fresh(&column.name)).collect::<Vec<_>>();
            let union_ids = fresh_ids();
            let mut plans = Vec::new();
            for operand in operands {
                let ids = if op == SetOp::Union { union_ids.clone() } else { fresh_ids() };
                plans.push(self.conform(operand, &columns, &ids, compared)?);
            }
            let plan = match op {
                SetOp::Union if all => build::union(plans),
                SetOp::Union => build::distinct(build::union(plans))?,
                SetOp::Intersect => self.match_rows(plans.remove(0), plans.remove(0), JoinType::LeftSemi, all)?,
                SetOp::Except => self.match_rows(plans.remove(0), plans.remove(0), JoinType::LeftAnti, all)?,
            };
            output = Output { plan, columns };
        }
        Ok(output)
    }

    fn conform(
        &self,
        operand: Output,
        columns: &[ResultColumn],
        ids: &[String],
        compared: bool,
    ) -> Result<LogicalPlan> {
        let mut outputs = Vec::new();
        for ((value, column), id) in operand.values().into_iter().zip(columns).zip(ids) {
            let value = self.cast(value, &column.ty)?;
            outputs.push(if compared { skep_functions::key(value) } else { value }.expr.alias(id));
        }
        build::project(operand.plan, outputs)
    }

    /// With ALL, the copies of a row are numbered, and the n-th on the left is matched by the n-th on the right.
    fn match_rows(&self, left: LogicalPlan, right: LogicalPlan, kind: JoinType, all: bool) -> Result<LogicalPlan> {
        let kept = build::columns(&left);
        let number = |plan: LogicalPlan| {
            let copy = row_number(self, build::columns(&plan), Vec::new())?.alias(self.fresh("copy"));
            build::window(plan, vec![copy])
        };
        let (left, right) = if all { (number(left)?, number(right)?) } else { (build::distinct(left)?, right) };
        let same =
            build::columns(&left).into_iter().zip(build::columns(&right)).map(|(a, b)| build::same(a, b)).collect();
        build::project(build::join(left, right, kind, same)?, kept)
    }
}

/// Makes the types of `columns` hold those of `other` too.
fn widen(columns: &mut [ResultColumn], other: &[ResultColumn]) -> Result<()> {
    if columns.len() != other.len() {
        let counts = format!("one has {} columns and the other {}", columns.len(), other.len());
        return Err(Error::semantic(format_args!("Schema of both sides of union should match: {counts}")));
    }
    for (column, ResultColumn { ty, .. }) in columns.iter_mut().zip(other) {
        column.ty = coerce::common_for_union(&column.ty, ty).ok_or_else(|| {
            Error::semantic(format_args!(
                "Schema of both sides of setop should match: Column {} is of type {} on first table and type {ty} on second table.",
                column.name, column.ty
            ))
        })?;
    }
    Ok(())
}
