//! Hiding all or part of a value while keeping its shape.

use md5::Md5;
use skep_base::Result;
use skep_types::calendar::Civil;
use skep_types::{HiveType, MAX_CHAR_LENGTH, MAX_VARCHAR_LENGTH};

use super::hashes::{digest, sha2};
use crate::framework::{Call, Date, Registry, Text, Typed};

pub(super) fn register(r: &mut Registry) {
    const PARTLY: &str = "_FUNC_('Ab-1234', 3), _FUNC_(98765, 2)";
    r.function("mask", "_FUNC_(x [, upper, lower, digit, other, number, day, month, year]) - a string, integer or date with those parts replaced; -1 keeps a part")
        .class("GenericUDFMask")
        .example("_FUNC_('Ab-12'), _FUNC_('Ab-12', 'U', -1, '#'), _FUNC_(987)", "Xx-nn\tUb-##\t111")
        .bind(|call| bind(call, 1, |_, _, _| true));
    r.function("mask_first_n", "_FUNC_(x [, n, ...]) - like mask, for the first n characters or digits, or 4")
        .class("GenericUDFMaskFirstN")
        .example(PARTLY, "Xx-1234\t11765")
        .bind(|call| bind(call, 2, |before, _, n| before < n));
    r.function("mask_last_n", "_FUNC_(x [, n, ...]) - like mask, for the last n characters or digits, or 4")
        .class("GenericUDFMaskLastN")
        .example(PARTLY, "Ab-1nnn\t98711")
        .bind(|call| bind(call, 2, |_, after, n| after < n));
    r.function(
        "mask_show_first_n",
        "_FUNC_(x [, n, ...]) - like mask, for all but the first n characters or digits, or 4",
    )
    .class("GenericUDFMaskShowFirstN")
    .example(PARTLY, "Ab-nnnn\t98111")
    .bind(|call| bind(call, 2, |before, _, n| before >= n));
    r.function(
        "mask_show_last_n",
        "_FUNC_(x [, n, ...]) - like mask, for all but the last n characters or digits, or 4",
    )
    .class("GenericUDFMaskShowLastN")
    .example(PARTLY, "Xx-n234\t11165")
    .bind(|call| bind(call, 2, |_, after, n| after >= n));
    r.function(
        "mask_hash",
        "_FUNC_(str) - the SHA-256 digest of a string, or SHA-512 as hive.masking.algo says; NULL for other types",
    )
    .class("GenericUDFMaskHash")
    .example("_FUNC_('ABC')", "b5d4045c3f466fa91fe2cc6abe79232a1a57cdf104f7a26e716e0a1e2789df78")
    .bind(mask_hash);
}

/// Whether to mask a character, given how many come before and after it, and the call's `n`.
type Hides = fn(usize, usize, usize) -> bool;

/// The result's type for a string. A CHAR is masked with its padding, which this puts back.
fn unpack_string(call: &mut Call) -> Result<HiveType> {
    Ok(match *call.ty(0) {
        HiveType::Char(length) => {
            let args = vec![call.args[0].clone(), Typed::int(length as i32), Typed::string(" ")];
            call.args[0] = crate::call("rpad", args, call.context)?;
            HiveType::Char(MAX_CHAR_LENGTH)
        }
        HiveType::Varchar(_) => HiveType::Varchar(MAX_VARCHAR_LENGTH),
        _ => HiveType::String,
    })
}

fn mask_hash(mut call: Call) -> Result<Typed> {
    call.arity(1..=1)?;
    if !call.ty(0).is_string() {
        return Ok(Typed::null_of(call.ty(0)));
    }
    let bits = if call.settings().text("hive.masking.algo").eq_ignore_ascii_case("sha512") { 512 } else { 256 };
    let result = unpack_string(&mut call)?;
    if call.settings().hive_version() == 2 {
        return call.text_as(result, digest::<Md5>);
    }
    call.text_as(result, move |text: &[u8], out: &mut Text| sha2(text, bits, out))
}

/// The constant at `index` as a number, with `from_text` for one written as a string. `None` keeps the original.
fn option(call: &Call, index: usize, default: i64, from_text: fn(&str) -> Option<i64>) -> Result<Option<i64>> {
    let value = match call.args.get(index) {
        Some(arg) if arg.constant().is_none() => return Err(call.mismatch(index, "a constant")),
        Some(arg) => arg.constant_int().or_else(|| from_text(arg.constant_str()?)),
        None => None,
    };
    Ok(Some(value.unwrap_or(default)).filter(|&value| value != -1))
}

/// The replacements are the arguments from `first` on.
fn bind(call: Call, first: usize, hides: Hides) -> Result<Typed> {
    call.arity(1..=first + 8)?;
    call.require(0, "of a primitive type", HiveType::is_primitive)?;
    let number = |index, default| option(&call, index, default, |text| text.parse().ok());
    let letter = |offset, default| -> Result<_> {
        let code = option(&call, first + offset, default, |text| Some(u32::from(text.chars().next()?).into()))?;
        Ok(code.and_then(|code| char::from_u32(code as u32)))
    };
    let n = if first == 2 { number(1, 4)?.unwrap_or(0).max(0) as usize } else { 0 };
    let letters = [letter(0, b'X'.into())?, letter(1, b'x'.into())?, letter(2, b'n'.into())?, letter(3, -1)?];
    let digit = number(first + 4, 1)?.filter(|digit| (0..=9).contains(digit)).unwrap_or(1);
    let day = number(first + 5, 1)?.map(|day| if (1..=31).contains(&day) { day } else { 1 });
    let month = number(first + 6, 0)?.map(|month| if (0..=11).contains(&month) { month + 1 } else { 1 });
    let year = number(first + 7, 0)?;

    let name = format!("{}{:?}", call.name, (n, letters, digit, day, month, year));
    let mut call = call.helper(&name, call.args[..1].to_vec());
    match call.ty(0).clone() {
        ty if ty.is_string() => {
            let result = unpack_string(&mut call)?;
            let trimmed = matches!(result, HiveType::Char(_));
            call.text_as(result, move |text: &str, out: &mut Text| {
                let length = text.chars().count();
                for (before, original) in text.chars().enumerate() {
                    let classes = [original.is_uppercase(), original.is_lowercase(), original.is_numeric(), true];
                    let replacement = classes.iter().position(|&is| is).and_then(|class| letters[class]);
                    out.push_char(replacement.filter(|_| hides(before, length - before - 1, n)).unwrap_or(original));
                }
                while trimmed && out.pop_if(|byte| *byte == b' ').is_some() {}
            })
        }
        ty if ty.is_integer() => {
            let context = call.context;
            let masked =
                call.map(move |value: i64| mask_digits(value, digit, |before, after| hides(before, after, n)))?;
            crate::cast(masked, &ty, context)
        }
        HiveType::Date => call.map(move |date: Date| {
            let own = Civil::from_days(date.0);
            let year = year.map_or(Some(own.year), |year| year.try_into().ok())?;
            let masked =
                Civil::new(year, month.map_or(own.month, |month| month as u32), day.map_or(own.day, |day| day as u32));
            ((0..=9999).contains(&year) && masked.is_valid()).then(|| Date(masked.days()))
        }),
        ty => Ok(Typed::null_of(&ty)),
    }
}

fn mask_digits(value: i64, replacement: i64, hides: impl Fn(usize, usize) -> bool) -> i64 {
    let magnitude = value.unsigned_abs();
    let last = magnitude.checked_ilog10().unwrap_or(0);
    let masked = (0..=last).rev().fold(0i64, |masked, after| {
        let own = (magnitude / 10u64.pow(after) % 10) as i64;
        masked.wrapping_mul(10).wrapping_add(if hides((last - after) as usize, after as usize) {
            replacement
        } else {
            own
        })
    });
    if value < 0 { masked.wrapping_neg() } else { masked }
}
