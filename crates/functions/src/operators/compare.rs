//! Comparisons. Both sides get one Arrow type, and DataFusion compares them.

use datafusion_expr::{Expr, Operator, binary_expr};
use skep_base::{Error, Result, codes};
use skep_types::{HiveType, MAX_PRECISION, coerce, decimal, parse, text};

use super::convert::{cast, check_timestamp_conversion};
use super::keys::{equality_key, is_map};
use crate::framework::{Call, Context, Entry, Registry, Typed, Unscaled};

const TYPE_SAFETY: &str = "hive.strict.checks.type.safety";

pub(super) fn register(r: &mut Registry) {
    let operator = |operator| move |call: Call| bind(call, operator);
    r.function("=", "a _FUNC_ b - whether a equals b; NULL if either is NULL")
        .alias("==")
        .example("1 _FUNC_ '1.0'", "true")
        .bind(operator(Operator::Eq));
    r.function("!=", "a _FUNC_ b - whether a differs from b; NULL if either is NULL")
        .alias("<>")
        .example("1 _FUNC_ 2", "true")
        .bind(operator(Operator::NotEq));
    r.function("<=>", "a _FUNC_ b - whether a equals b, or both are NULL")
        .example("NULL _FUNC_ NULL", "true")
        .bind(operator(Operator::IsNotDistinctFrom));
    r.function("<", "a _FUNC_ b - whether a is less than b")
        .example("'10' _FUNC_ '9'", "true")
        .bind(operator(Operator::Lt));
    r.function("<=", "a _FUNC_ b - whether a is at most b")
        .example("'10' _FUNC_ 9", "false")
        .bind(operator(Operator::LtEq));
    r.function(">", "a _FUNC_ b - whether a is greater than b")
        .example("2 _FUNC_ 1.5", "true")
        .bind(operator(Operator::Gt));
    r.function(">=", "a _FUNC_ b - whether a is at least b")
        .example("2 _FUNC_ 2.0", "true")
        .bind(operator(Operator::GtEq));
}

fn bind(mut call: Call, operator: Operator) -> Result<Typed> {
    call.arity(2..=2)?;
    let (right, left) = (call.args.remove(1), call.args.remove(0));
    check_safety(&left, &right, call.context)?;
    compare(left, operator, right, call.context)
}

pub(super) fn compare(left: Typed, operator: Operator, right: Typed, context: &Context) -> Result<Typed> {
    let is_ordering = matches!(operator, Operator::Lt | Operator::LtEq | Operator::Gt | Operator::GtEq);
    if is_ordering && left.ty.contains(&is_map) {
        return Err(Error::coded(
            codes::ARGUMENT_TYPE,
            format!("'{operator}': values of type {} have no order", left.ty),
        ));
    }
    let (left, right) = comparable(left, right, context)?;
    Ok(Typed::native(binary_expr(left.expr, operator, right.expr), HiveType::Boolean))
}

/// The two sides in the type in which Hive compares them. Where a literal fits the other side's type, only the
/// literal changes, which leaves a column bare for pruning.
pub fn comparable(left: Typed, right: Typed, context: &Context) -> Result<(Typed, Typed)> {
    if let Some(right) = narrow(&right, &left, context) {
        return Ok((left, right));
    }
    if let Some(left) = narrow(&left, &right, context) {
        return Ok((left, right));
    }
    let is_exact = |side: &Typed| side.ty.is_integer() || side.ty.is_decimal();
    let common = comparison_type(&left.ty, &right.ty, context)?;
    let scale = left.ty.decimal_shape().1.max(right.ty.decimal_shape().1);
    if is_exact(&left) && is_exact(&right) && common.decimal_shape().1 < scale {
        return Ok((saturate(left, scale, context)?, saturate(right, scale, context)?));
    }
    let convert =
        |side| cast(side, &common, context).map(|side| if common.is_complex() { equality_key(side) } else { side });
    Ok((convert(left)?, convert(right)?))
}

pub(super) fn comparison_type(left: &HiveType, right: &HiveType, context: &Context) -> Result<HiveType> {
    for (time, number) in [(left, right), (right, left)] {
        if time.is_temporal() {
            check_timestamp_conversion(time, number, context)?;
        }
    }
    let has_number = |ty: &HiveType| ty.is_numeric() || ty.is_string() || *ty == HiveType::Boolean;
    match coerce::common_for_comparison(left, right) {
        Some(HiveType::Void) => Ok(HiveType::Boolean),
        Some(common) => Ok(common),
        None if has_number(left) && has_number(right) => Ok(HiveType::Double),
        None => Err(mismatch(left, right)),
    }
}

pub(super) fn mismatch(left: &HiveType, right: &HiveType) -> Error {
    Error::coded(codes::WRONG_ARGUMENTS, format!("'{right}': Type mismatch: cannot compare {left} with {right}"))
}

/// The literal in the type of `other`, if the comparison then gives Hive's answer.
fn narrow(literal: &Typed, other: &Typed, context: &Context) -> Option<Typed> {
    let (from, to) = (&literal.ty, &other.ty);
    if literal.constant().is_none() || literal.is_null() || from == to {
        return None;
    }
    if let (HiveType::Char(_), true) = (to, from.is_string()) {
        return Some(Typed::string(text::strip_padding(literal.constant_bytes()?)));
    }
    let converted = || cast(literal.clone(), to, context).ok().filter(|converted| !converted.is_null());
    let lossless = || converted().filter(|converted| cast(converted.clone(), from, context).as_ref() == Ok(literal));
    let is_exact = |ty: &HiveType| ty.is_integer() || ty.is_decimal();
    match to {
        _ if other.constant().is_some() => None,
        HiveType::Float if matches!(other.expr, Expr::Column(_)) && (from.is_numeric() || from.is_string()) => {
            converted()
        }
        HiveType::Date if *from == HiveType::Timestamp => lossless(),
        _ if is_exact(to) && is_exact(from) => lossless(),
        _ if *from == HiveType::Double && to.is_integer() && coerce::is_widening(to, from) => lossless(),
        _ if to.is_integer() && from.is_string() => {
            converted().filter(|_| literal.constant_bytes().and_then(parse::decimal_literal).is_some_and(|n| n.2 == 0))
        }
        _ => None,
    }
}

/// Raises the scale. A value that outgrows 38 digits stops just past them, which keeps it in order with any that fits.
pub(crate) fn saturate(value: Typed, scale: u8, context: &Context) -> Result<Typed> {
    let (precision, from_scale) = value.ty.decimal_shape();
    let wide = HiveType::decimal(MAX_PRECISION, scale);
    if coerce::is_widening(&value.ty, &wide) {
        return cast(value, &wide, context);
    }
    let (factor, limit) = (decimal::pow10(scale - from_scale), decimal::pow10(MAX_PRECISION));
    let value = cast(value, &HiveType::decimal(precision, from_scale), context)?;
    Call::new(Entry::Saturate { scale }, "saturate", vec![value], context)
        .map_as(wide, move |Unscaled(digits): Unscaled| Unscaled(digits.saturating_mul(factor).clamp(-limit, limit)))
}

/// A number and a string are compared as doubles, which hold fewer digits than a BIGINT or a DECIMAL.
fn check_safety(left: &Typed, right: &Typed, context: &Context) -> Result<()> {
    let loses_digits = |number: &Typed, text: &Typed| {
        let is_long = number.ty == HiveType::BigInt || number.ty.is_decimal() && context.settings.hive_version() >= 4;
        is_long && text.ty.is_string() && narrow(text, number, context).is_none()
    };
    if !(loses_digits(left, right) || loses_digits(right, left)) || !context.settings.strict(TYPE_SAFETY) {
        return Ok(());
    }
    let why = format!("'{}': Unsafe compares between different types are disabled for safety reasons", right.ty);
    Err(Error::coded(codes::WRONG_ARGUMENTS, why).note(format!(
        "{} and {} would be compared as doubles; cast one side, or set {TYPE_SAFETY}=false",
        left.ty, right.ty
    )))
}
