//! Making longer strings out of shorter ones.

use arrow::array::{Array, AsArray};
use skep_base::Result;
use skep_types::cast::CastOptions;
use skep_types::print::Printer;
use skep_types::{HiveType, MAX_CHAR_LENGTH, MAX_VARCHAR_LENGTH, print};

use super::{count_characters, prefix_length};
use crate::framework::{Call, Lists, Registry, Text, Typed, each_text};

pub(super) fn register(r: &mut Registry) {
    r.function("concat", "_FUNC_(str1, str2, ...) - the strings joined; NULL if any is NULL")
        .class("GenericUDFConcat")
        .example("_FUNC_('a', 1, 'b'), 'x' || 'y'", "a1b\txy")
        .bind(concat);
    r.function("concat_ws", "_FUNC_(separator, str | array, ...) - the strings that aren't NULL, joined by separator")
        .class("GenericUDFConcatWS")
        .example("_FUNC_('.', 'www', NULL, array('apache', 'org'))", "www.apache.org")
        .bind(concat_ws);
    r.function("array_join", "_FUNC_(a, separator [, for_null]) - the elements joined by separator, without NULLs or with for_null in their place")
        .example("_FUNC_(array(1, NULL, 3), '-'), _FUNC_(array(1, NULL, 3), '-', '?')", "1-3\t1-?-3")
        .bind(array_join);
    r.function("repeat", "_FUNC_(str, n) - n copies of str, joined")
        .class("GenericUDFRepeat")
        .example("_FUNC_('ab', 2)", "abab")
        .text(|text: &[u8], count: i32, out: &mut Text| repeat("repeat", text, count.max(0) as usize, out));
    r.function("space", "_FUNC_(n) - n spaces")
        .class("GenericUDFSpace")
        .example("concat('a', _FUNC_(2), 'b')", "a  b")
        .text(|count: i32, out: &mut Text| repeat("space", b" ", count.max(0) as usize, out));
    r.function("lpad", "_FUNC_(str, n, pad) - str cut to n characters, or filled up to n with pad before it")
        .class("GenericUDFLpad")
        .example("_FUNC_('7', 3, '0'), _FUNC_('abc', 2, '0')", "007\tab")
        .bind(|call| pad(call, true));
    r.function("rpad", "_FUNC_(str, n, pad) - str cut to n characters, or filled up to n with pad after it")
        .class("GenericUDFRpad")
        .example("_FUNC_('a', 4, 'xy')", "axyx")
        .bind(|call| pad(call, false));
    r.function("elt", "_FUNC_(n, str1, str2, ...) - the nth string, counted from 1")
        .class("GenericUDFElt")
        .example("_FUNC_(2, 'a', 'b')", "b")
        .bind(elt);
}

fn coerce_strings(call: &mut Call, first: usize) -> Result<()> {
    (first..call.args.len()).try_for_each(|index| call.coerce(index, &HiveType::String))
}

fn concat(mut call: Call) -> Result<Typed> {
    call.arity(1..)?;
    let types = || call.args.iter().map(|arg| &arg.ty);
    let length = types().try_fold(0, |sum: u32, ty| match ty {
        HiveType::Char(length) | HiveType::Varchar(length) => sum.checked_add(*length),
        _ => None,
    });
    let result = match length {
        Some(length @ ..=MAX_CHAR_LENGTH) if types().all(|ty| matches!(ty, HiveType::Char(_))) => {
            HiveType::Char(length)
        }
        Some(length @ ..=MAX_VARCHAR_LENGTH) => HiveType::Varchar(length),
        _ if types().all(|ty| *ty == HiveType::Binary) => HiveType::Binary,
        _ => HiveType::String,
    };
    // Here alone a boolean is spelled in small letters.
    for index in 0..call.args.len() {
        if *call.ty(index) == HiveType::Boolean {
            let spell = |value: bool, out: &mut Text| print::boolean(value, out);
            call.args[index] = call.helper("spelled", vec![call.args[index].clone()]).text(spell)?;
        }
    }
    coerce_strings(&mut call, 0)?;
    call.kernel(result, |batch| {
        let parts: Vec<_> = batch.columns.iter().map(|column| (column, column.array.as_binary_view())).collect();
        each_text(batch.rows, batch.nulls(), &mut |row, out| {
            for (column, strings) in &parts {
                let part = strings.value(column.index(row));
                out.check_room("concat", part.len())?;
                out.extend_from_slice(part);
            }
            Ok(Some(()))
        })
    })
}

fn concat_ws(mut call: Call) -> Result<Typed> {
    call.arity(2..)?;
    call.require(0, "a string", HiveType::is_string)?;
    let mut arrays = Vec::new();
    for index in 0..call.args.len() {
        let array = matches!(call.ty(index), HiveType::Array(element) if element.is_string() || element.is_void());
        if array {
            call.cast(index, &HiveType::array(HiveType::String))?;
        } else {
            call.require(index, "a string or an array of strings", HiveType::is_string)?;
            call.coerce(index, &HiveType::String)?;
        }
        arrays.push(array);
    }
    call.kernel(HiveType::String, move |batch| {
        let parts =
            batch.columns.iter().zip(&arrays).map(|(column, array)| (column, array.then(|| Lists::new(column))));
        let parts: Vec<_> = parts.skip(1).collect();
        each_text(batch.rows, None, &mut |row, out| {
            let Some(separator) = batch.columns[0].bytes(row) else { return Ok(None) };
            let present = parts.iter().filter(|(column, _)| column.array.is_valid(column.index(row)));
            for (index, (column, lists)) in present.enumerate() {
                let before = |index| if index > 0 { separator } else { &[] };
                out.extend_from_slice(before(index));
                let Some(lists) = lists else {
                    out.extend_from_slice(column.bytes(row).unwrap_or_default());
                    out.check_room("concat_ws", 0)?;
                    continue;
                };
                let strings = lists.elements.as_binary_view();
                for (index, at) in lists.range(row).enumerate() {
                    out.extend_from_slice(before(index));
                    // Unlike a NULL argument, a NULL element is spelled out.
                    out.extend_from_slice(if strings.is_valid(at) { strings.value(at) } else { b"null" });
                    out.check_room("concat_ws", 0)?;
                }
            }
            Ok(Some(()))
        })
    })
}

fn array_join(mut call: Call) -> Result<Typed> {
    call.arity(2..=3)?;
    call.default(2, Typed::null());
    let element = match call.ty(0) {
        HiveType::Array(element) if element.is_primitive() => (**element).clone(),
        HiveType::Void => return Ok(Typed::null_of(&HiveType::String)),
        _ => return Err(call.mismatch(0, "an array of primitives")),
    };
    coerce_strings(&mut call, 1)?;
    let zone = CastOptions::between(&element, &HiveType::String, call.settings())?.zone;
    call.kernel(HiveType::String, move |batch| {
        let lists = Lists::new(&batch.columns[0]);
        // Decimals lose their last zeros, as when the array is printed.
        let printer = if element.is_decimal() { Printer::nested } else { Printer::new };
        let elements = printer(&lists.elements, &element, &zone);
        each_text(batch.rows, None, &mut |row, out| {
            let Some(separator) = batch.columns[1].bytes(row).filter(|_| !lists.range(row).is_empty()) else {
                return Ok(None);
            };
            let for_null = batch.columns[2].bytes(row);
            for (index, at) in lists.range(row).filter(|&at| for_null.is_some() || !elements.is_null(at)).enumerate() {
                out.extend_from_slice(if index > 0 { separator } else { &[] });
                match for_null.filter(|_| elements.is_null(at)) {
                    Some(text) => out.extend_from_slice(text),
                    None => elements.write_value(at, out),
                }
                out.check_room("array_join", 0)?;
            }
            Ok(Some(()))
        })
    })
}

fn repeat(function: &str, text: &[u8], count: usize, out: &mut Text) -> Result<()> {
    let (start, length) = (out.len(), text.len().saturating_mul(count));
    out.check_room(function, length)?;
    out.extend_from_slice(&text[..length.min(text.len())]);
    while out.len() - start < length {
        let written = out.len() - start;
        out.extend_from_within(start..start + written.min(length - written));
    }
    Ok(())
}

fn pad(mut call: Call, before: bool) -> Result<Typed> {
    call.arity(3..=3)?;
    call.require(1, "an integer", HiveType::is_integer)?;
    call.cast(1, &HiveType::Int)?;
    call.text(move |text: &[u8], length: i32, pad: &[u8], out: &mut Text| -> Result<Option<()>> {
        let (Ok(length), pad_length @ 1..) = (usize::try_from(length), count_characters(pad)) else { return Ok(None) };
        let text = &text[..prefix_length(text, length)];
        let missing = length.saturating_sub(count_characters(text));
        out.extend_from_slice(if before { &[] } else { text });
        repeat(if before { "lpad" } else { "rpad" }, pad, missing / pad_length, out)?;
        out.extend_from_slice(&pad[..prefix_length(pad, missing % pad_length)]);
        out.extend_from_slice(if before { text } else { &[] });
        Ok(Some(()))
    })
}

fn elt(mut call: Call) -> Result<Typed> {
    call.arity(2..)?;
    call.convert(0, &HiveType::Int)?;
    coerce_strings(&mut call, 1)?;
    call.kernel(HiveType::String, |batch| {
        let chosen =
            |row| batch.columns[1..].get(usize::try_from(batch.columns[0].int(row)?).ok()?.checked_sub(1)?)?.bytes(row);
        let mut out = Text::with_capacity(batch.rows);
        (0..batch.rows).for_each(|row| out.add(chosen(row)));
        Ok(out.finish())
    })
}
