//! Measuring strings and cutting parts out of them.

use std::iter::successors;
use std::ops::Range;

use arrow::array::{Array, AsArray};
use bstr::ByteSlice;
use skep_base::Result;
use skep_types::HiveType;

use super::{count_characters, prefix_length};
use crate::framework::{Batch, Call, Registry, Slices, Typed};

pub(super) fn register(r: &mut Registry) {
    r.function("length", "_FUNC_(str) - the number of characters of a string, or of bytes of a binary")
        .class("GenericUDFLength")
        .example("_FUNC_('héllo')", "5")
        .bind(length);
    r.function("character_length", "_FUNC_(str) - the number of characters")
        .alias("char_length")
        .class("GenericUDFCharacterLength")
        .example("_FUNC_('héllo')", "5")
        .map(|text: &[u8]| count_characters(text) as i32);
    r.function("octet_length", "_FUNC_(str) - the number of bytes")
        .class("GenericUDFOctetLength")
        .example("_FUNC_('héllo')", "6")
        .map(|text: &[u8]| text.len() as i32);
    r.function(
        "substr",
        "_FUNC_(str, position [, n]) - the n characters from position, counted from 1, or from the end if negative",
    )
    .alias("substring")
    .alias("mid")
    .class("UDFSubstr")
    .example("_FUNC_('warehouse', 5), _FUNC_('warehouse', -5, 2)", "house\tho")
    .bind(substr);
    r.function("substring_index", "_FUNC_(str, delimiter, n) - what comes before the nth delimiter, or after the nth from the end if n is negative")
        .class("GenericUDFSubstringIndex")
        .example("_FUNC_('a.b.c', '.', 2), _FUNC_('a.b.c', '.', -1)", "a.b\tc")
        .bind(substring_index);
    r.function("trim", "_FUNC_(str [, characters]) - str without spaces, or the given characters, at either end")
        .class("GenericUDFTrim")
        .example("_FUNC_('  a b '), _FUNC_('xyayx', 'xy')", "a b\ta")
        .bind(|call| trim(call, true, true));
    r.function("ltrim", "_FUNC_(str [, characters]) - str without spaces, or the given characters, at its start")
        .class("GenericUDFLTrim")
        .example("_FUNC_('00120', '0')", "120")
        .bind(|call| trim(call, true, false));
    r.function("rtrim", "_FUNC_(str [, characters]) - str without spaces, or the given characters, at its end")
        .class("GenericUDFRTrim")
        .example("_FUNC_('00120', '0')", "0012")
        .bind(|call| trim(call, false, true));
}

fn length(call: Call) -> Result<Typed> {
    call.arity(1..=1)?;
    match call.ty(0) {
        HiveType::Binary => call.map(|bytes: &[u8]| bytes.len() as i32),
        _ => call.map(|text: &[u8]| count_characters(text) as i32),
    }
}

/// Ends the binding with a function that says which bytes of the first argument are the result.
fn slicing(
    call: Call,
    result: HiveType,
    part: impl Fn(&[u8], &Batch, usize) -> Option<Range<usize>> + Send + Sync + 'static,
) -> Result<Typed> {
    call.kernel(result, move |batch| {
        let (column, strings) = (&batch.columns[0], batch.columns[0].array.as_binary_view());
        let mut slices = Slices::new(strings, batch.rows);
        for row in 0..batch.rows {
            let index = column.index(row);
            slices
                .add_option(index, if strings.is_valid(index) { part(strings.value(index), batch, row) } else { None });
        }
        slices.finish()
    })
}

fn substr(mut call: Call) -> Result<Typed> {
    call.arity(2..=3)?;
    call.default(2, Typed::int(i32::MAX));
    call.coerce(0, &HiveType::String)?;
    for index in [1, 2] {
        call.require(index, "an integer", |ty| ty.is_integer() || ty.is_string())?;
        if *call.ty(index) == HiveType::BigInt {
            let narrowing = call.helper("int_or_null", vec![call.args[index].clone()]);
            call.args[index] = narrowing.map(|number: i64| i32::try_from(number).ok())?;
        }
        call.cast(index, &HiveType::Int)?;
    }
    let binary = *call.ty(0) == HiveType::Binary;
    slicing(call, if binary { HiveType::Binary } else { HiveType::String }, move |text, batch, row| {
        let (position, count) = (batch.columns[1].int(row)?, batch.columns[2].int(row)?.max(0) as usize);
        let bytes_in =
            |text: &[u8], count: usize| if binary { count.min(text.len()) } else { prefix_length(text, count) };
        let skipped = match position {
            0.. => Some((position as usize).saturating_sub(1)),
            _ => {
                (if binary { text.len() } else { count_characters(text) }).checked_sub(position.unsigned_abs() as usize)
            }
        };
        let start = skipped.map_or(text.len(), |skipped| bytes_in(text, skipped));
        Some(start..start + bytes_in(&text[start..], count))
    })
}

fn substring_index(mut call: Call) -> Result<Typed> {
    call.arity(3..=3)?;
    call.coerce(0, &HiveType::String)?;
    call.coerce(1, &HiveType::String)?;
    call.require(2, "an integer", HiveType::is_integer)?;
    call.cast(2, &HiveType::Int)?;
    slicing(call, HiveType::String, |text, batch, row| {
        let (delimiter, count) = (batch.columns[1].bytes(row)?, batch.columns[2].int(row)?);
        let passed = (count.unsigned_abs() as usize).saturating_sub(1);
        // Occurrences may overlap.
        let after = |start: usize| Some(start + text[start..].find(delimiter)?);
        let before = |end: usize| text[..end].rfind(delimiter);
        Some(match count {
            _ if count == 0 || delimiter.is_empty() => 0..0,
            1.. => 0..successors(after(0), |at| after(at + 1)).nth(passed).unwrap_or(text.len()),
            _ => {
                let found = successors(before(text.len()), |at| before(at + delimiter.len() - 1)).nth(passed);
                // Hive drops only the first character of the delimiter.
                found.map_or(0, |at| at + prefix_length(delimiter, 1))..text.len()
            }
        })
    })
}

fn trim(mut call: Call, start: bool, end: bool) -> Result<Typed> {
    call.arity(1..=2)?;
    call.default(1, Typed::string(" "));
    call.coerce(0, &HiveType::String)?;
    call.coerce(1, &HiveType::String)?;
    slicing(call, HiveType::String, move |text, batch, row| {
        let unwanted = batch.columns[1].bytes(row)?;
        let is_unwanted = |letter: char| unwanted.chars().any(|other| other == letter);
        let rest = if start { text.trim_start_with(is_unwanted) } else { text };
        let first = text.len() - rest.len();
        Some(first..first + if end { rest.trim_end_with(is_unwanted).len() } else { rest.len() })
    })
}
