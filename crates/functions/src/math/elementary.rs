//! Signs, powers, logarithms and trigonometry. `libm` has the algorithms of Java's `StrictMath`.

use std::f64::consts::{E, LN_2, PI};

use skep_base::Result;
use skep_types::HiveType;

use crate::framework::{Call, Registry, Typed, Unscaled};

pub(super) fn register(r: &mut Registry) {
    r.function("e", "_FUNC_() - the base of natural logarithms")
        .class("UDFE")
        .example("_FUNC_()", "2.718281828459045")
        .map(|| E);
    r.function("pi", "_FUNC_() - half the circumference of the unit circle")
        .class("UDFPI")
        .example("_FUNC_()", "3.141592653589793")
        .map(|| PI);
    r.function("abs", "_FUNC_(x) - x without its sign").class("GenericUDFAbs").example("_FUNC_(-1.5)", "1.5").bind(abs);
    r.function("sign", "_FUNC_(x) - -1, 0 or 1, as x is negative, zero or positive")
        .class("UDFSign")
        .example("_FUNC_(-40)", "-1.0")
        .bind(sign);
    r.function("sqrt", "_FUNC_(x) - the square root; NULL if x is negative")
        .class("UDFSqrt")
        .example("_FUNC_(4), _FUNC_(-4)", "2.0\tNULL")
        .map(|x: f64| if x < 0.0 { None } else { Some(x.sqrt()) });
    r.function("power", "_FUNC_(x, y) - x to the power y")
        .alias("pow")
        .class("GenericUDFPower")
        .example("_FUNC_(2, 10)", "1024.0")
        .map(power);
    r.function("ln", "_FUNC_(x) - the natural logarithm; NULL unless x is positive")
        .class("UDFLn")
        .example("_FUNC_(1)", "0.0")
        .map(ln);
    r.function("log2", "_FUNC_(x) - the logarithm to base 2")
        .class("UDFLog2")
        .example("_FUNC_(8)", "3.0")
        .map(|x: f64| Some(ln(x)? / LN_2));
    r.function("log10", "_FUNC_(x) - the logarithm to base 10")
        .class("UDFLog10")
        .example("_FUNC_(100)", "2.0")
        .map(|x: f64| if x <= 0.0 { None } else { Some(x.log10()) });
    r.function("log", "_FUNC_([base, ]x) - the logarithm, natural unless a base above 1 is given")
        .class("UDFLog")
        .example("_FUNC_(2, 8)", "3.0")
        .bind(|call| match call.args.len() {
            1 => call.map(ln),
            _ => call.map(|base: f64, x: f64| if base <= 1.0 { None } else { Some(ln(x)? / libm::log(base)) }),
        });
    r.function("exp", "_FUNC_(x) - e to the power x").class("UDFExp").example("_FUNC_(0)", "1.0").bind(total(f64::exp));
    r.function("cbrt", "_FUNC_(x) - the cube root")
        .class("GenericUDFCbrt")
        .example("_FUNC_(27)", "3.0")
        .bind(total(libm::cbrt));
    r.function("sin", "_FUNC_(x) - the sine of x radians")
        .class("UDFSin")
        .example("_FUNC_(0)", "0.0")
        .bind(total(libm::sin));
    r.function("cos", "_FUNC_(x) - the cosine of x radians")
        .class("UDFCos")
        .example("_FUNC_(0)", "1.0")
        .bind(total(libm::cos));
    r.function("tan", "_FUNC_(x) - the tangent of x radians")
        .class("UDFTan")
        .example("_FUNC_(0)", "0.0")
        .bind(total(libm::tan));
    r.function("asin", "_FUNC_(x) - the arc sine; NULL outside -1 to 1")
        .class("UDFAsin")
        .example("_FUNC_(2)", "NULL")
        .bind(|call| arc(call, libm::asin));
    r.function("acos", "_FUNC_(x) - the arc cosine; NULL outside -1 to 1")
        .class("UDFAcos")
        .example("_FUNC_(1)", "0.0")
        .bind(|call| arc(call, libm::acos));
    r.function("atan", "_FUNC_(x) - the arc tangent")
        .class("UDFAtan")
        .example("_FUNC_(1)", "0.7853981633974483")
        .bind(total(libm::atan));
    r.function("sinh", "_FUNC_(x) - the hyperbolic sine")
        .class("UDFSinh")
        .example("_FUNC_(0)", "0.0")
        .bind(total(f64::sinh));
    r.function("cosh", "_FUNC_(x) - the hyperbolic cosine")
        .class("UDFCosh")
        .example("_FUNC_(0)", "1.0")
        .bind(total(f64::cosh));
    r.function("tanh", "_FUNC_(x) - the hyperbolic tangent")
        .class("UDFTanh")
        .example("_FUNC_(0)", "0.0")
        .bind(total(f64::tanh));
    r.function("degrees", "_FUNC_(x) - x radians in degrees")
        .class("UDFDegrees")
        .example("_FUNC_(pi())", "180.0")
        .bind(total(|x| x * 180.0 / PI));
    r.function("radians", "_FUNC_(x) - x degrees in radians")
        .class("UDFRadians")
        .example("_FUNC_(180)", "3.141592653589793")
        .bind(total(|x| x / 180.0 * PI));
}

/// Binds a function that has a value, if only NaN, for every DOUBLE.
fn total(function: fn(f64) -> f64) -> impl Fn(Call) -> Result<Typed> {
    move |call| call.map(move |x: f64| function(x))
}

/// Outside -1 to 1 the answer is NULL, and was NaN before Hive 4.
fn arc(call: Call, function: fn(f64) -> f64) -> Result<Typed> {
    let outside = (call.settings().hive_version() < 4).then_some(f64::NAN);
    call.map(move |x: f64| if x.abs() > 1.0 { outside } else { Some(function(x)) })
}

fn ln(x: f64) -> Option<f64> {
    if x <= 0.0 { None } else { Some(libm::log(x)) }
}

/// Unlike C, Java has no value for 1 to an infinite or unknown power.
fn power(x: f64, y: f64) -> f64 {
    if x.abs() == 1.0 && !y.is_finite() { f64::NAN } else { x.powf(y) }
}

fn abs(call: Call) -> Result<Typed> {
    call.arity(1..=1)?;
    match call.ty(0).clone() {
        HiveType::TinyInt | HiveType::SmallInt | HiveType::Int => call.map(i32::wrapping_abs),
        HiveType::BigInt => call.map(i64::wrapping_abs),
        ty @ HiveType::Decimal { .. } => call.map_as(ty, |x: Unscaled| Unscaled(x.0.abs())),
        _ => call.map(f64::abs),
    }
}

fn sign(call: Call) -> Result<Typed> {
    call.arity(1..=1)?;
    match call.ty(0) {
        HiveType::Decimal { .. } => call.map(|x: Unscaled| x.0.signum() as i32),
        _ => call.map(|x: f64| f64::from(i8::from(x > 0.0) - i8::from(x < 0.0))),
    }
}
