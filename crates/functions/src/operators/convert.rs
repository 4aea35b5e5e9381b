//! CAST, and the conversions that Hive makes unasked.

use datafusion_expr::{Cast, Expr};
use skep_base::{Error, Result, codes};
use skep_types::cast::{CastOptions, can_cast};
use skep_types::{HiveType, coerce};

use crate::framework::{Call, Context, Entry, Registry, Typed};

const STRICT_TIMESTAMPS: &str = "hive.strict.timestamp.conversion";

pub(super) fn register(r: &mut Registry) {
    use HiveType::*;
    let names = [Boolean, TinyInt, SmallInt, Int, BigInt, Float, Double, String, Binary, Date, Timestamp];
    for ty in names.into_iter().chain([HiveType::DEFAULT_DECIMAL]) {
        r.function(ty.base_name(), "_FUNC_(x) - CAST(x AS _FUNC_)").hidden().bind(move |mut call| {
            call.arity(1..=1)?;
            explicit_cast(call.args.remove(0), &ty, call.context)
        });
    }
}

/// Converts a value where the statement doesn't say CAST: an argument, a side of a UNION, a column being inserted.
pub fn cast(value: Typed, to: &HiveType, context: &Context) -> Result<Typed> {
    convert(value, to, false, context)
}

/// `CAST(value AS to)`.
pub fn explicit_cast(value: Typed, to: &HiveType, context: &Context) -> Result<Typed> {
    check_timestamp_conversion(&value.ty, to, context)?;
    convert(value, to, true, context)
}

/// `CAST(value AS to FORMAT pattern)`.
pub fn cast_format(value: Typed, to: &HiveType, pattern: &str, context: &Context) -> Result<Typed> {
    let args = vec![value, Typed::string(pattern)];
    crate::datetime::cast_format(Call::new(Entry::CastFormat(to.clone()), "cast_format", args, context), to)
}

/// Hive 4 refuses to mix numbers with dates and timestamps, since the unit and the zone are easy to get wrong.
pub(super) fn check_timestamp_conversion(from: &HiveType, to: &HiveType, context: &Context) -> Result<()> {
    let what = match (from, to) {
        _ if from.is_numeric() && *to == HiveType::Timestamp => "NUMERIC types to TIMESTAMP",
        _ if from.is_temporal() && to.is_numeric() => "DATE/TIMESTAMP types to NUMERIC",
        _ => return Ok(()),
    };
    if !context.settings.flag(STRICT_TIMESTAMPS) {
        return Ok(());
    }
    let error =
        Error::coded(codes::WRONG_ARGUMENTS, format!("'{from}': Casting {what} is prohibited ({STRICT_TIMESTAMPS})"));
    Err(error.note(format!("use from_unixtime or unix_timestamp, or set {STRICT_TIMESTAMPS}=false")))
}

pub(crate) fn convert(value: Typed, to: &HiveType, explicit: bool, context: &Context) -> Result<Typed> {
    let from = value.ty.clone();
    if coerce::is_relabeling(&from, to) {
        return Ok(Typed::new(value.expr, to.clone()));
    }
    let entry = Entry::Cast { to: to.clone(), explicit };
    let call = Call::new(entry, if explicit { "cast" } else { "convert" }, vec![value], context);
    if !can_cast(&from, to) {
        return Err(call.wrong(format!("{from} cannot be converted to {to}")));
    }
    let value = &call.args[0];
    if value.is_null() {
        return Ok(Typed::null_of(to));
    }
    // DataFusion sees through its own cast, so pruning still knows the column.
    if value.constant().is_none() && coerce::is_widening(&from, to) {
        return Ok(Typed::new(Expr::Cast(Cast::new(Box::new(value.expr.clone()), to.arrow())), to.clone()));
    }
    let options = CastOptions { explicit, ..CastOptions::between(&from, to, &context.settings)? };
    let to = to.clone();
    call.kernel(to.clone(), move |batch| skep_types::cast::cast(&batch.array(0)?, &from, &to, &options))
}
