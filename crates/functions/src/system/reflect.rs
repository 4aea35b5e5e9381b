//! `reflect` and its kin. There is no JVM, so they serve the common pure methods of the JDK with built-in functions.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode, percent_encode};
use skep_base::{Error, Result};
use skep_types::HiveType;

use crate::framework::{Call, Context, Registry, Text, Typed};
use crate::strings::Charset;

/// What `URLEncoder` escapes. A space becomes `+`.
const FORM_UNSAFE: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'*').remove(b' ');

pub(super) fn register(r: &mut Registry) {
    r.function("reflect", "_FUNC_(class, method, x, ...) - the result, as a string, of a common static method of Math, String, Integer, Long, Double, UUID, URLEncoder, URLDecoder or DigestUtils")
        .alias("java_method")
        .class("GenericUDFReflect")
        .example("_FUNC_('java.net.URLDecoder', 'decode', 'a%2Fb+c', 'UTF-8'), _FUNC_('java.lang.Math', 'max', 2, 3)", "a/b c\t3")
        .bind(|call| {
            call.arity(2..)?;
            let (class, method) = (call.constant_str(0)?, call.constant_str(1)?);
            let result = static_method(class, method, call.args[2..].to_vec(), &call);
            to_string(result.ok_or_else(|| unknown(class, method))??, call.context)
        });
    r.function("reflect2", "_FUNC_(x, method, y, ...) - the result of a common method of x's Java class")
        .class("GenericUDFReflect2")
        .example("_FUNC_('hive', 'substring', 1, 3), _FUNC_(2.5D, 'intValue')", "iv\t2")
        .bind(|call| {
            call.arity(2..)?;
            let method = call.constant_str(1)?;
            let args = [&call.args[..1], &call.args[2..]].concat();
            instance_method(method, args, &call).ok_or_else(|| unknown(&call.ty(0).to_string(), method))?
        });
}

fn unknown(class: &str, method: &str) -> Error {
    Error::unsupported(format!("the Java method {class}.{method} with these arguments")).note("skep runs no Java code")
}

/// Java spells a boolean in small letters, as `concat` does and CAST doesn't.
fn to_string(value: Typed, context: &Context) -> Result<Typed> {
    crate::call("concat", vec![value, Typed::string("")], context)
}

fn static_method(class: &str, method: &str, mut args: Vec<Typed>, outer: &Call) -> Option<Result<Typed>> {
    let context = outer.context;
    let class = ["java.lang.", "org.apache.commons.codec.digest."]
        .iter()
        .find_map(|package| class.strip_prefix(package))
        .unwrap_or(class);
    let builtin = |name: &str, args| crate::call(name, args, context);
    let call = |args| outer.helper(method, args);
    let convert = |mut args: Vec<Typed>, ty| crate::cast(args.remove(0), &ty, context);
    Some(match (class, method, args.len()) {
        ("java.util.UUID", "randomUUID", 0) => builtin("uuid", args),
        ("java.net.URLEncoder" | "java.net.URLDecoder", "encode" | "decode", 1 | 2) => url_coding(call(args)),
        ("DigestUtils", "md5Hex", 1) => builtin("md5", args),
        ("DigestUtils", "sha1Hex" | "shaHex", 1) => builtin("sha1", args),
        ("DigestUtils", "sha256Hex" | "sha512Hex", 1) => {
            args.push(Typed::int(if method == "sha256Hex" { 256 } else { 512 }));
            builtin("sha2", args)
        }
        ("Math", "max", 2) => builtin("greatest", args),
        ("Math", "min", 2) => builtin("least", args),
        ("Math", "random", 0) => builtin("rand", args),
        ("Math", "abs", 1) => builtin("abs", args),
        ("Math", "round", 1) => call(args).map(|x: f64| (x + 0.5).floor() as i64),
        ("Math", "pow", 2) => call(args).map(f64::powf),
        ("Math", "atan2", 2) => call(args).map(f64::atan2),
        ("Math", "hypot", 2) => call(args).map(f64::hypot),
        ("Math", _, 1) => call(args).map(math_method(method)?),
        ("String", "valueOf", 1) | ("Integer" | "Long" | "Double" | "Boolean", "toString", 1) => Ok(args.remove(0)),
        ("String", "format", 1..) => builtin("printf", args),
        ("String", "isEmpty", 0) => Ok(Typed::boolean(true)),
        ("Integer", "valueOf" | "parseInt", 1) => convert(args, HiveType::Int),
        ("Long", "valueOf" | "parseLong", 1) => convert(args, HiveType::BigInt),
        ("Double", "valueOf" | "parseDouble", 1) => convert(args, HiveType::Double),
        ("Integer" | "Long", "valueOf" | "parseInt" | "parseLong", 2) => call(args).map(|text: &str, radix: i32| {
            (2..=36).contains(&radix).then(|| i64::from_str_radix(text, radix as u32).ok())?
        }),
        ("Integer", "toHexString", 1) => call(args).text(|n: i32, out: &mut Text| write!(out, "{n:x}")),
        ("Integer", "toBinaryString", 1) => call(args).text(|n: i32, out: &mut Text| write!(out, "{n:b}")),
        ("Integer", "bitCount", 1) => call(args).map(|n: i32| n.count_ones() as i32),
        ("Long", "toHexString", 1) => call(args).text(|n: i64, out: &mut Text| write!(out, "{n:x}")),
        ("Long", "toBinaryString", 1) => builtin("bin", args),
        ("Long", "bitCount", 1) => call(args).map(|n: i64| n.count_ones() as i32),
        _ => return None,
    })
}

fn math_method(method: &str) -> Option<fn(f64) -> f64> {
    Some(match method {
        "floor" => f64::floor,
        "ceil" => f64::ceil,
        "rint" => f64::round_ties_even,
        "sqrt" => f64::sqrt,
        "cbrt" => f64::cbrt,
        "exp" => f64::exp,
        "log" => f64::ln,
        "log10" => f64::log10,
        "sin" => f64::sin,
        "cos" => f64::cos,
        "tan" => f64::tan,
        "asin" => f64::asin,
        "acos" => f64::acos,
        "atan" => f64::atan,
        "toRadians" => f64::to_radians,
        "toDegrees" => f64::to_degrees,
        _ => return None,
    })
}

fn instance_method(method: &str, mut args: Vec<Typed>, outer: &Call) -> Option<Result<Typed>> {
    let context = outer.context;
    let builtin = |name: &str, args| crate::call(name, args, context);
    let call = |args| outer.helper(method, args);
    let converted = match method {
        "byteValue" => Some(HiveType::TinyInt),
        "shortValue" => Some(HiveType::SmallInt),
        "intValue" => Some(HiveType::Int),
        "longValue" => Some(HiveType::BigInt),
        "floatValue" => Some(HiveType::Float),
        "doubleValue" => Some(HiveType::Double),
        _ => None,
    };
    Some(match (method, args.len()) {
        (_, 1) if let Some(ty) = converted => crate::cast(args.remove(0), &ty, context),
        ("toString", 1) => to_string(args.remove(0), context),
        ("equals", 2) => builtin("=", args),
        ("getYear" | "getMonth" | "getDay", 1) => builtin(&method[3..], args),
        ("getHours" | "getMinutes" | "getSeconds", 1) => builtin(&method[3..method.len() - 1], args),
        ("toEpochMilli", 1) => builtin("to_epoch_milli", args),
        _ if !args[0].ty.is_string() => return None,
        ("concat", 2) | ("length", 1) | ("replace", 3) => builtin(method, args),
        ("trim", 1) => call(args).text(|text: &[u8], out: &mut Text| out.extend(skep_types::text::trim(text))),
        ("equalsIgnoreCase", 2) => call(args).map(|a: &str, b: &str| a.to_lowercase() == b.to_lowercase()),
        ("toUpperCase", 1) => builtin("upper", args),
        ("toLowerCase", 1) => builtin("lower", args),
        ("replaceAll", 3) => builtin("regexp_replace", args),
        ("isEmpty", 1) => call(args).map(|text: &[u8]| text.is_empty()),
        ("hashCode", 1) => call(args).map(|text: &str| {
            text.encode_utf16().fold(0i32, |hash, unit| hash.wrapping_mul(31).wrapping_add(unit.into()))
        }),
        ("contains", 2) => call(args).map(|text: &str, part: &str| text.contains(part)),
        ("startsWith", 2) => call(args).map(|text: &str, part: &str| text.starts_with(part)),
        ("endsWith", 2) => call(args).map(|text: &str, part: &str| text.ends_with(part)),
        ("indexOf", 2) => call(args).map(|text: &str, part: &str| java_index(text, text.find(part))),
        ("lastIndexOf", 2) => call(args).map(|text: &str, part: &str| java_index(text, text.rfind(part))),
        ("substring", 2 | 3) => {
            args.resize(3, Typed::int(i32::MAX));
            call(args).text(|text: &str, start: i32, end: i32, out: &mut Text| {
                let letters = text.chars().take(end.try_into().ok()?).skip(start.try_into().ok()?);
                letters.for_each(|letter| out.push_char(letter));
                Some(())
            })
        }
        _ => return None,
    })
}

fn java_index(text: &str, found: Option<usize>) -> i32 {
    found.map_or(-1, |at| text[..at].encode_utf16().count() as i32)
}

fn url_coding(mut call: Call) -> Result<Typed> {
    call.default(1, Typed::string("UTF-8"));
    let charset = Charset::named(call.constant_str(1)?)?;
    let encoding = call.name == "encode";
    call.name = if encoding { "url_encode" } else { "url_decode" };
    call.text(move |text: &str, _charset: &[u8], out: &mut Text| {
        let mut bytes = Vec::new();
        if encoding {
            charset.encode(text, &mut bytes)?;
            out.extend(
                percent_encode(&bytes, FORM_UNSAFE)
                    .flat_map(str::bytes)
                    .map(|byte| if byte == b' ' { b'+' } else { byte }),
            );
            return Some(());
        }
        charset.encode(&text.replace('+', " "), &mut bytes)?;
        let bytes: Vec<u8> = percent_decode(&bytes).collect();
        charset.decode(&bytes, out).or_else(|| {
            out.clear();
            out.push_str(&String::from_utf8_lossy(&bytes));
            Some(())
        })
    })
}
