//! `printf`, with the conversions of Java's `Formatter`.

use arrow::array::{Array, AsArray};
use arrow::datatypes::{
    Date32Type, Decimal128Type, Float32Type, Float64Type, Int8Type, Int16Type, Int32Type, Int64Type,
};
use skep_base::{Error, Result};
use skep_types::calendar::{checked_timestamp, midnight};
use skep_types::hash::{self, Version};
use skep_types::print::Printer;
use skep_types::{HiveType, Zone};

use super::digits::{Digits, Ties};
use super::times::TimePart;
use crate::framework::{Call, Compiled, Registry, Text, Typed, each_text};

/// The greatest width or precision.
const MAX_WIDTH: usize = 1 << 20;

pub(super) fn register(r: &mut Registry) {
    r.function("printf", "_FUNC_(format, x, ...) - the values laid out by a format, as by Java's String.format")
        .class("GenericUDFPrintf")
        .example("_FUNC_('%s has %,d rows (%05.1f%%)', 'src', 12000, 7.25)", "src has 12,000 rows (007.3%)")
        .bind(bind);
}

fn bind(mut call: Call) -> Result<Typed> {
    call.arity(1..)?;
    call.require(0, "a string", HiveType::is_string)?;
    for index in 1..call.args.len() {
        call.require(index, "of a primitive type", HiveType::is_primitive)?;
        if call.ty(index).is_decimal() {
            call.cast(index, &HiveType::Double)?;
        }
    }
    let formats = Compiled::new(&mut call, 0, parse)?;
    let types: Vec<_> = call.args[1..].iter().map(|arg| arg.ty.clone()).collect();
    let zone = Zone::from_settings(call.settings())?;
    call.kernel(HiveType::String, move |batch| {
        let (arrays, mut formats) = (batch.arrays()?, formats.rows(batch));
        let arguments = arrays[1..].iter().zip(&types);
        let arguments: Vec<_> = arguments
            .map(|(array, ty)| Argument { array, ty, zone: &zone, printer: Printer::new(array, ty, &zone) })
            .collect();
        each_text(batch.rows, None, &mut |row, out| {
            let Some(pieces) = formats.get(row)? else { return Ok(None) };
            for piece in pieces {
                match piece {
                    Piece::Plain(text) => out.push_str(text),
                    Piece::Value(spec) => {
                        spec.write(
                            arguments.get(spec.argument).ok_or_else(|| spec.error("has no argument"))?,
                            row,
                            out,
                        )?;
                        out.check_room("printf", 0)?;
                    }
                }
            }
            Ok(Some(()))
        })
    })
}

enum Piece {
    Plain(String),
    Value(Spec),
}

/// `%[argument$][flags][width][.precision]conversion`
struct Spec {
    source: String,
    argument: usize,
    flags: String,
    width: usize,
    precision: Option<usize>,
    conversion: char,
    /// What follows `t` or `T`.
    time: Option<TimePart>,
}

fn take<'a>(text: &mut &'a str, letters: &str) -> &'a str {
    let taken;
    (taken, *text) = text.split_at(text.find(|letter| !letters.contains(letter)).unwrap_or(text.len()));
    taken
}

fn parse(format: &str) -> Result<Vec<Piece>> {
    const DIGITS: &str = "0123456789";
    let malformed = || Error::execution(format!("the format '{format}' has an unknown or unfinished conversion"));
    let number =
        |digits: &str| digits.parse::<usize>().ok().filter(|&number| number <= MAX_WIDTH).ok_or_else(malformed);
    let (mut pieces, mut rest, mut next, mut previous) = (Vec::new(), format, 0.., 0);
    while let Some((plain, start)) = rest.split_once('%') {
        pieces.push(Piece::Plain(plain.to_owned()));
        rest = start;
        let position = take(&mut rest, DIGITS);
        let position = rest.starts_with('$').then(|| number(position)).transpose()?;
        rest = if position.is_some() { &rest[1..] } else { start };
        let flags = take(&mut rest, "-#+ 0,(<").to_owned();
        let width = number(&format!("0{}", take(&mut rest, DIGITS)))?;
        let precision = (!take(&mut rest, ".").is_empty()).then(|| number(take(&mut rest, DIGITS))).transpose()?;
        let conversion =
            rest.chars().next().filter(|letter| "bBhHsScCdoxXeEfgGaAtT%n".contains(*letter)).ok_or_else(malformed)?;
        rest = &rest[1..];
        let time = matches!(conversion, 't' | 'T')
            .then(|| rest.chars().next().and_then(TimePart::of).ok_or_else(malformed))
            .transpose()?;
        rest = &rest[usize::from(time.is_some())..];
        if let '%' | 'n' = conversion {
            pieces.push(Piece::Plain(if conversion == 'n' { "\n" } else { "%" }.to_owned()));
            continue;
        }
        previous = match position {
            Some(position) => position.checked_sub(1).ok_or_else(malformed)?,
            None if flags.contains('<') => previous,
            None => next.next().unwrap_or_default(),
        };
        let source = format!("%{}", &start[..start.len() - rest.len()]);
        pieces.push(Piece::Value(Spec { source, argument: previous, flags, width, precision, conversion, time }));
    }
    pieces.push(Piece::Plain(rest.to_owned()));
    Ok(pieces)
}

struct Argument<'a> {
    array: &'a dyn Array,
    ty: &'a HiveType,
    zone: &'a Zone,
    printer: Printer<'a>,
}

impl Argument<'_> {
    /// The value and its width in bits.
    fn integer(&self, row: usize) -> Option<(i64, u32)> {
        match self.ty {
            HiveType::TinyInt => Some((self.array.as_primitive::<Int8Type>().value(row).into(), 8)),
            HiveType::SmallInt => Some((self.array.as_primitive::<Int16Type>().value(row).into(), 16)),
            HiveType::Int => Some((self.array.as_primitive::<Int32Type>().value(row).into(), 32)),
            HiveType::BigInt => Some((self.array.as_primitive::<Int64Type>().value(row), 64)),
            _ => None,
        }
    }

    fn double(&self, row: usize) -> Option<f64> {
        match *self.ty {
            HiveType::Float => Some(self.array.as_primitive::<Float32Type>().value(row).into()),
            HiveType::Double => Some(self.array.as_primitive::<Float64Type>().value(row)),
            _ => None,
        }
    }

    /// Nanoseconds in UTC. A BIGINT counts milliseconds.
    fn instant(&self, row: usize) -> Option<i128> {
        let nanos = || self.array.as_primitive::<Decimal128Type>().value(row);
        match self.ty {
            HiveType::BigInt => checked_timestamp(i128::from(self.integer(row)?.0) * 1_000_000),
            HiveType::Date => Some(self.zone.to_utc(midnight(self.array.as_primitive::<Date32Type>().value(row)))),
            HiveType::Timestamp => Some(self.zone.to_utc(nanos())),
            HiveType::TimestampLocalTz => Some(nanos()),
            _ => None,
        }
    }

    fn text(&self, row: usize) -> String {
        match *self.ty {
            HiveType::Binary => self
                .array
                .as_binary_view()
                .value(row)
                .iter()
                .map(|byte| format!("{byte:02x}"))
                .collect::<Vec<_>>()
                .join(" "),
            _ => self.printer.text(row),
        }
    }
}

impl Spec {
    fn error(&self, what: impl std::fmt::Display) -> Error {
        Error::execution(format!("printf: {} {what}", self.source))
    }

    fn has(&self, flag: char) -> bool {
        self.flags.contains(flag)
    }

    fn write(&self, argument: &Argument, row: usize, out: &mut Text) -> Result<()> {
        let mut text =
            self.convert(argument, row).ok_or_else(|| self.error(format!("does not take this {}", argument.ty)))?;
        if self.conversion.is_ascii_uppercase() {
            text = text.to_uppercase();
        }
        let padding = " ".repeat(self.width.saturating_sub(text.chars().count()));
        let (first, second) = if self.has('-') { (text, padding) } else { (padding, text) };
        write!(out, "{first}{second}");
        Ok(())
    }

    fn convert(&self, argument: &Argument, row: usize) -> Option<String> {
        let cut = |text: &str| Some(text.chars().take(self.precision.unwrap_or(usize::MAX)).collect());
        let null = argument.printer.is_null(row);
        match self.conversion.to_ascii_lowercase() {
            'b' if null => cut("false"),
            _ if null => cut("null"),
            'b' if *argument.ty != HiveType::Boolean => cut("true"),
            'b' | 's' => cut(&argument.text(row)),
            'h' => cut(&format!("{:x}", hash::column(&argument.array.slice(row, 1), argument.ty, Version::V1)[0])),
            'c' => Some(char::from_u32(argument.integer(row)?.0.try_into().ok()?)?.into()),
            'd' => Some(self.fixed(Digits::new(argument.integer(row)?.0, 0), 0)),
            radix @ ('o' | 'x') => {
                let (value, bits) = argument.integer(row)?;
                let unsigned = value as u64 & (u64::MAX >> (64 - bits));
                let (mark, digits) =
                    if radix == 'o' { ("0", format!("{unsigned:o}")) } else { ("0x", format!("{unsigned:x}")) };
                Some(self.zero_padded(if self.has('#') { mark } else { "" }, &digits, ""))
            }
            't' => Some(self.time.as_ref()?.text(argument.instant(row)?, argument.zone)),
            conversion => Some(match argument.double(row)? {
                number if number.is_nan() => "NaN".to_owned(),
                number if number.is_infinite() => format!("{}Infinity", self.sign(number < 0.0).0),
                number if conversion == 'a' => self.signed(number.is_sign_negative(), &hexadecimal(number)),
                number => self.real(conversion, Digits::new(number, 0)),
            }),
        }
    }

    fn real(&self, conversion: char, digits: Digits) -> String {
        let precision = self.precision.unwrap_or(6) as i32;
        if conversion == 'f' {
            return self.fixed(digits, precision);
        }
        let places = if conversion == 'g' { precision.max(1) - 1 } else { precision };
        let digits = digits.clone().rounded(places - digits.exponent(), Ties::Up);
        let exponent = digits.exponent();
        if conversion == 'g' && (-4..=places).contains(&exponent) {
            return self.fixed(digits, places - exponent);
        }
        let negative = digits.negative;
        self.signed(negative, &format!("{}e{exponent:+03}", digits.shifted(-exponent).layout(1, 0, places as usize)))
    }

    fn fixed(&self, digits: Digits, places: i32) -> String {
        let digits = digits.rounded(places, Ties::Up);
        self.signed(digits.negative, &digits.layout(1, if self.has(',') { 3 } else { 0 }, places as usize))
    }

    /// What goes before and after the magnitude.
    fn sign(&self, negative: bool) -> (&'static str, &'static str) {
        match negative {
            true if self.has('(') => ("(", ")"),
            true => ("-", ""),
            false if self.has('+') => ("+", ""),
            false if self.has(' ') => (" ", ""),
            false => ("", ""),
        }
    }

    fn signed(&self, negative: bool, magnitude: &str) -> String {
        let (before, after) = self.sign(negative);
        self.zero_padded(before, magnitude, after)
    }

    fn zero_padded(&self, before: &str, digits: &str, after: &str) -> String {
        let zeros =
            if self.has('0') { self.width.saturating_sub(before.len() + digits.len() + after.len()) } else { 0 };
        format!("{before}{}{digits}{after}", "0".repeat(zeros))
    }
}

/// The magnitude, as `0x1.8p3`.
fn hexadecimal(number: f64) -> String {
    let (exponent, fraction) = ((number.abs().to_bits() >> 52) as i32, number.to_bits() & ((1 << 52) - 1));
    let digits = format!("{fraction:013x}");
    let digits = &digits[..digits.trim_end_matches('0').len().max(1)];
    match (exponent, fraction) {
        (0, 0) => "0x0.0p0".to_owned(),
        (0, _) => format!("0x0.{digits}p-1022"),
        _ => format!("0x1.{digits}p{}", exponent - 1023),
    }
}
