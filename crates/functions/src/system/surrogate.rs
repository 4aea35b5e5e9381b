//! `surrogate_key`. A key holds the write id, the number of the statement's branch within that write, and a count.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use arrow::array::Int64Array;
use datafusion_common::tree_node::{Transformed, TreeNode};
use datafusion_expr::{Expr, LogicalPlan};
use skep_base::{Error, Result};
use skep_types::HiveType;

use crate::framework::{Call, Context, Entry, HiveFunction, Registry, Typed, internal, to_datafusion};

const NAME: &str = "surrogate_key";

pub(super) fn register(r: &mut Registry) {
    r.function(
        NAME,
        "_FUNC_([write_bits, branch_bits]) - a BIGINT that no other row of the transactional table being written gets",
    )
    .class("GenericUDFSurrogateKey")
    .bind(|call| bind(call, None));
}

struct Source {
    write_id: u64,
    branch: u64,
    /// The keys handed out so far, by all calls in the branch.
    count: AtomicU64,
}

/// Gives the calls of `surrogate_key` in a plan their write id, which isn't known when they are bound.
pub fn supply_write_id(plan: LogicalPlan, write_id: u64, branch: u64, context: &Context) -> Result<LogicalPlan> {
    let source = Arc::new(Source { write_id, branch, count: AtomicU64::new(0) });
    let supply = |expr: Expr| {
        let Some(widths) = widths_of(&expr) else { return Ok(Transformed::no(expr)) };
        let call = Call::new(Entry::Scalar(NAME.into()), NAME, widths, context);
        Ok(Transformed::yes(bind(call, Some(source.clone())).map_err(to_datafusion)?.expr))
    };
    let has_call = |expr: &Expr| expr.exists(|part| Ok(widths_of(part).is_some())).unwrap_or(false);
    let supplied = plan.transform_up(|node| match node.expressions().iter().any(has_call) {
        true => node.map_expressions(|expr| expr.transform_up(supply)),
        false => Ok(Transformed::no(node)),
    });
    Ok(supplied.map_err(internal)?.data)
}

/// The arguments, if this is a call of `surrogate_key`.
fn widths_of(expr: &Expr) -> Option<Vec<Typed>> {
    let Expr::ScalarFunction(call) = expr else { return None };
    let identity = &HiveFunction::of(&call.func)?.identity;
    let arguments = call.args.iter().zip(&identity.parameters).map(|(arg, ty)| Typed::new(arg.clone(), ty.clone()));
    (identity.name.strip_prefix("hive_") == Some(NAME)).then(|| arguments.collect())
}

fn bind(call: Call, source: Option<Arc<Source>>) -> Result<Typed> {
    let (write_bits, branch_bits) = match call.args.len() {
        0 => (24, 16),
        _ => call.arity(2..=2).and_then(|()| Ok((call.constant_int(0)?, call.constant_int(1)?)))?,
    };
    if write_bits < 1 || branch_bits < 1 || write_bits.saturating_add(branch_bits) > 63 {
        return Err(call.wrong("each part needs at least 1 bit, and the two may have 63 in all"));
    }
    let count_bits = 64 - write_bits - branch_bits;
    call.volatile().kernel(HiveType::BigInt, move |batch| {
        let source = source.as_ref().ok_or_else(|| {
            Error::execution("surrogate_key works only while a transactional table is written, and not on a cluster")
        })?;
        let first = source.count.fetch_add(batch.rows as u64, Ordering::Relaxed);
        let counts = first..first + batch.rows as u64;
        let parts = [
            ("write id", source.write_id, write_bits),
            ("branch", source.branch, branch_bits),
            ("count of rows", counts.end - 1, count_bits),
        ];
        if let Some((part, _, bits)) = parts.into_iter().find(|(_, value, bits)| value >> bits > 0) {
            return Err(Error::execution(format!("the {part} of surrogate_key doesn't fit in {bits} bits")));
        }
        let prefix = (source.write_id << branch_bits | source.branch) << count_bits;
        Ok(Arc::new(Int64Array::from_iter_values(counts.map(|count| (prefix | count) as i64))))
    })
}
