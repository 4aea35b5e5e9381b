//! Functions that give integers: shifts, factorials and histogram buckets.

use arrow::datatypes::i256;
use skep_base::{Error, Result};
use skep_types::HiveType;

use crate::framework::{Call, Registry, Typed, Unscaled};

pub(super) fn register(r: &mut Registry) {
    r.function("shiftleft", "_FUNC_(x, n) - the bits of x moved n places to the left")
        .class("UDFOPBitShiftLeft")
        .example("_FUNC_(3, 2)", "12")
        .bind(|call| shift(call, i32::wrapping_shl, i64::wrapping_shl));
    r.function("shiftright", "_FUNC_(x, n) - the bits of x moved n places to the right, keeping the sign")
        .class("UDFOPBitShiftRight")
        .example("_FUNC_(-8, 1)", "-4")
        .bind(|call| shift(call, i32::wrapping_shr, i64::wrapping_shr));
    r.function("shiftrightunsigned", "_FUNC_(x, n) - the bits of x moved n places to the right, with zeros coming in")
        .class("UDFOPBitShiftRightUnsigned")
        .example("_FUNC_(-1, 28)", "15")
        .bind(|call| shift(call, |x, n| (x as u32).wrapping_shr(n) as i32, |x, n| (x as u64).wrapping_shr(n) as i64));
    r.function("factorial", "_FUNC_(n) - the product of 1 to n; NULL unless n is from 0 to 20")
        .class("GenericUDFFactorial")
        .example("_FUNC_(5)", "120")
        .bind(|mut call| {
            call.arity(1..=1)?;
            call.require(0, "a number", HiveType::is_numeric)?;
            call.cast(0, &HiveType::Int)?;
            call.map(|n: i32| (0..=20).contains(&n).then(|| (1..=i64::from(n)).product::<i64>()))
        });
    r.function(
        "width_bucket",
        "_FUNC_(x, from, to, n) - which of n equal parts of the range holds x; 0 before it, and n + 1 past it",
    )
    .class("GenericUDFWidthBucket")
    .example("_FUNC_(35, 0, 100, 10)", "4")
    .bind(width_bucket);
}

fn shift(call: Call, narrow: fn(i32, u32) -> i32, wide: fn(i64, u32) -> i64) -> Result<Typed> {
    call.arity(2..=2)?;
    match call.ty(0) {
        HiveType::BigInt => call.map(move |x: i64, places: i32| wide(x, places as u32)),
        _ => call.map(move |x: i32, places: i32| narrow(x, places as u32)),
    }
}

fn width_bucket(mut call: Call) -> Result<Typed> {
    call.arity(4..=4)?;
    (0..4).try_for_each(|index| call.require(index, "a number", HiveType::is_numeric))?;
    call.cast(3, &HiveType::Int)?;
    let common = call.common_type(0..3)?;
    if common.is_floating() {
        return call.map(|x: f64, from: f64, to: f64, count: i32| {
            bucket(count, from != to, || (f64::from(count) * (x - from) / (to - from)).floor())
        });
    }
    // A double would put some values that lie on a boundary in the bucket before it.
    let (precision, scale) = common.decimal_shape();
    (0..3).try_for_each(|index| call.cast(index, &HiveType::decimal(precision, scale)))?;
    call.map(|x: Unscaled, from: Unscaled, to: Unscaled, count: i32| {
        let [gone, width] = [x, to].map(|end| i256::from_i128(end.0) - i256::from_i128(from.0));
        bucket(count, from != to, || match gone.signum() == -width.signum() {
            true => -1.0,
            false => (gone * i256::from(count) / width).to_i128().map_or(f64::MAX, |passed| passed as f64),
        })
    })
}

/// The number of a value's bucket, given how many whole buckets it has `passed`.
fn bucket(count: i32, is_range: bool, passed: impl Fn() -> f64) -> Result<i32> {
    if count <= 0 || !is_range {
        return Err(Error::execution("width_bucket needs two different ends and a positive number of buckets"));
    }
    Ok((passed().clamp(-1.0, count.into()) + 1.0) as i32)
}
