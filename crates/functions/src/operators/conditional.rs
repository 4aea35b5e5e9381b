//! Expressions that choose among their arguments.

use arrow::array::{Array, ArrayRef, BooleanArray, Datum};
use arrow::compute::kernels::{cmp, zip::zip};
use arrow::compute::{is_not_null, nullif};
use arrow::error::ArrowError;
use datafusion_expr::{Case, Expr, Operator};
use skep_base::Result;
use skep_types::HiveType;

use super::compare::{comparable, compare};
use super::keys::key;
use crate::framework::{Batch, Call, Registry, Typed, internal};

type Comparison = fn(&dyn Datum, &dyn Datum) -> Result<BooleanArray, ArrowError>;

pub(super) fn register(r: &mut Registry) {
    r.function("when", "CASE WHEN c THEN x ... [ELSE y] END - the value after the first condition that is true")
        .example("CASE WHEN 1 > 2 THEN 'a' ELSE 'b' END", "b")
        .bind(when);
    r.function("case", "CASE x WHEN k THEN v ... [ELSE y] END - the value after the first key that equals x")
        .example("CASE 2 WHEN 1 THEN 'a' WHEN 2 THEN 'b' END", "b")
        .bind(case);
    r.function("if", "_FUNC_(condition, x, y) - x if the condition is true, else y")
        .class("GenericUDFIf")
        .example("_FUNC_(NULL, 'a', 'b')", "b")
        .bind(|call| call.arity(3..=3).and_then(|()| when(call)));
    r.function("coalesce", "_FUNC_(x1, x2, ...) - the first value that is not NULL")
        .alias("nvl")
        .class("GenericUDFCoalesce")
        .example("_FUNC_(NULL, 1, 2)", "1")
        .bind(coalesce);
    r.function("nullif", "_FUNC_(x, y) - NULL if x equals y, else x")
        .class("GenericUDFNullif")
        .example("_FUNC_(1, 1), _FUNC_(1, 2)", "NULL\t1")
        .bind(|mut call| {
            call.arity(2..=2)?;
            let (other, value) = (call.args.remove(1), call.args.remove(0));
            call.args = vec![compare(value.clone(), Operator::Eq, other, call.context)?, Typed::null(), value];
            when(call)
        });
    r.function("greatest", "_FUNC_(x1, x2, ...) - the largest value; NULL if any is NULL")
        .class("GenericUDFGreatest")
        .example("_FUNC_(2, 3, 1)", "3")
        .bind(|call| extreme(call, cmp::gt_eq));
    r.function("least", "_FUNC_(x1, x2, ...) - the smallest value; NULL if any is NULL")
        .class("GenericUDFLeast")
        .example("_FUNC_(2, 3, 1)", "1")
        .bind(|call| extreme(call, cmp::lt_eq));
}

fn when(mut call: Call) -> Result<Typed> {
    call.arity(2..)?;
    for index in (0..call.args.len() - 1).step_by(2) {
        call.require(index, "boolean", |ty| *ty == HiveType::Boolean)?;
        call.cast(index, &HiveType::Boolean)?;
    }
    branches(call, None)
}

fn case(mut call: Call) -> Result<Typed> {
    call.arity(3..)?;
    let subject = call.args.remove(0);
    let keys = || (0..call.args.len() - 1).step_by(2);
    // DataFusion looks a subject up by its bits, which tell the two zeros apart.
    let pair = |index: usize| {
        comparable(subject.clone(), call.args[index].clone(), call.context).map(|(a, b)| (key(a), key(b)))
    };
    let pairs = keys().map(pair).collect::<Result<Vec<_>>>()?;
    // If every key wants the subject in one type, it is evaluated once.
    let shared = Some(pairs[0].0.expr.clone())
        .filter(|first| pairs.iter().all(|(subject, _)| subject.expr == *first && subject.ty.is_primitive()));
    for (index, (subject, value)) in keys().zip(pairs) {
        call.args[index] =
            if shared.is_some() { value } else { Typed::native(subject.expr.eq(value.expr), HiveType::Boolean) };
    }
    branches(call, shared)
}

/// The arguments are tests and values in turn, and perhaps one more value.
fn branches(mut call: Call, subject: Option<Expr>) -> Result<Typed> {
    let count = call.args.len();
    let ty = call.unify((0..count).filter(|index| index % 2 == 1 || index + 1 == count))?;
    let otherwise = (count % 2 == 1).then(|| Box::new(call.args.remove(count - 1).expr));
    let mut parts = call.args.into_iter().map(|arg| Box::new(arg.expr));
    let pairs = std::iter::from_fn(|| parts.next().zip(parts.next())).collect();
    Ok(Typed::native(Expr::Case(Case::new(subject.map(Box::new), pairs, otherwise)), ty))
}

fn coalesce(mut call: Call) -> Result<Typed> {
    call.arity(1..)?;
    // A call such as `assert_true` has no value, only an effect, which must wait until the others are NULL.
    if call.args[1..].iter().any(|arg| arg.ty.is_void() && !arg.is_null()) {
        let test = |arg: &Typed| Typed::native(arg.expr.clone().is_not_null(), HiveType::Boolean);
        call.args = call.args.iter().flat_map(|arg| [test(arg), arg.clone()]).collect();
        return branches(call, None);
    }
    let positions = 0..call.args.len();
    let ty = call.unify(positions)?;
    call.args.retain(|arg| !arg.is_null());
    match &call.args[..] {
        [] => Ok(Typed::null_of(&ty)),
        [first, rest @ ..] if rest.is_empty() || first.constant().is_some() => Ok(call.args.swap_remove(0)),
        _ => call.kernel(ty, first_present),
    }
}

fn first_present(batch: &Batch) -> Result<ArrayRef> {
    let mut result = batch.array(0)?;
    for next in &batch.columns[1..] {
        if result.null_count() == 0 {
            break;
        }
        result = is_not_null(&result).and_then(|present| zip(&present, &result, next)).map_err(internal)?;
    }
    Ok(result)
}

fn extreme(mut call: Call, beats: Comparison) -> Result<Typed> {
    call.arity(2..)?;
    let positions = 0..call.args.len();
    positions.clone().try_for_each(|index| call.require(index, "of a primitive type", HiveType::is_primitive))?;
    if call.settings().hive_version() < 4 && call.args.iter().any(|arg| arg.ty.is_numeric()) {
        let strings: Vec<_> = positions.clone().filter(|index| call.ty(*index).is_string()).collect();
        strings.into_iter().try_for_each(|index| call.cast(index, &HiveType::Double))?;
    }
    let ty = call.unify(positions)?;
    if ty.is_void() {
        return Ok(Typed::null());
    }
    call.kernel(ty, move |batch| {
        let better = |best: ArrayRef, next| zip(&beats(&best, next)?, &best, next);
        let best = batch.columns[1..].iter().try_fold(batch.array(0)?, |best, next| better(best, next));
        let masked = |best: ArrayRef| match batch.nulls() {
            Some(nulls) => nullif(&best, &BooleanArray::from(!nulls.inner())),
            None => Ok(best),
        };
        best.and_then(masked).map_err(internal)
    })
}
