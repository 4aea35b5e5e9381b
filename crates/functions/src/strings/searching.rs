//! Finding and replacing plain text.

use arrow::array::Array;
use bstr::ByteSlice;
use skep_base::{Error, Result};
use skep_types::HiveType;

use super::{count_characters, prefix_length, starts_character};
use crate::framework::{Call, Keys, Registry, Text, Typed, each_value};

/// What two strings of 65,536 characters take: some seconds.
const MAX_COMPARISONS: usize = 1 << 32;

pub(super) fn register(r: &mut Registry) {
    r.function("instr", "_FUNC_(str, part [, position [, n]]) - where part occurs in str for the nth time from position, or 0; a negative position searches backwards")
        .class("GenericUDFInstr")
        .example("_FUNC_('banana', 'an'), _FUNC_('banana', 'an', 1, 2), _FUNC_('banana', 'a', -1)", "2\t4\t6")
        .bind(instr);
    r.function("locate", "_FUNC_(part, str [, position]) - where part first occurs in str from position on, or 0")
        .alias("position")
        .class("GenericUDFLocate")
        .example("_FUNC_('an', 'banana', 3)", "4")
        .bind(|mut call| {
            call.arity(2..=3)?;
            call.default(2, Typed::int(1));
            call.convert(2, &HiveType::Int)?;
            call.map(|part: &[u8], text: &[u8], position: Option<i32>| {
                find_forwards(text, part, position.unwrap_or(0), 1)
            })
        });
    r.function("find_in_set", "_FUNC_(str, list) - the position of str in a comma-separated list, or 0")
        .class("UDFFindInSet")
        .example("_FUNC_('b', 'ab,b,c')", "2")
        .map(|item: &[u8], list: &[u8]| {
            list.split(|&byte| byte == b',').position(|other| other == item).map_or(0, |index| index as i32 + 1)
        });
    r.function(
        "field",
        "_FUNC_(x, x1, x2, ...) - the position of the first of x1, x2, ... that has the type and value of x, or 0",
    )
    .class("GenericUDFField")
    .example("_FUNC_('b', 'a', 'b')", "2")
    .bind(field);
    r.function("replace", "_FUNC_(str, old, new) - str with each old replaced by new")
        .class("UDFReplace")
        .example("_FUNC_('banana', 'an', 'o')", "booa")
        .text(replace);
    r.function("translate", "_FUNC_(str, from, to) - str with each character of from replaced by its like in to, or dropped if to is too short")
        .class("GenericUDFTranslate")
        .example("_FUNC_('abcd', 'abc', '12')", "12d")
        .text(|text: &str, from: &str, to: &str, out: &mut Text| {
            let translated = |letter| from.chars().position(|other| other == letter).map_or(Some(letter), |at| to.chars().nth(at));
            text.chars().filter_map(translated).for_each(|letter| out.push_char(letter));
        });
    r.function("levenshtein", "_FUNC_(a, b) - the number of edits that turn a into b")
        .class("GenericUDFLevenshtein")
        .example("_FUNC_('kitten', 'sitting')", "3")
        .map(levenshtein);
}

fn instr(mut call: Call) -> Result<Typed> {
    call.arity(2..=4)?;
    for index in [2, 3] {
        call.default(index, Typed::int(1));
        call.convert(index, &HiveType::Int)?;
    }
    call.map(|text: &[u8], part: &[u8], position: i32, occurrence: i32| match (position, occurrence) {
        (_, ..=0) => None,
        (0.., _) => Some(find_forwards(text, part, position, occurrence as usize)),
        _ => Some(find_backwards(text, part, position.unsigned_abs() as usize, occurrence as usize)),
    })
}

/// Occurrences may overlap.
fn find_forwards(text: &[u8], part: &[u8], position: i32, occurrence: usize) -> i32 {
    if position < 1 || (position > 1 && position as usize - 1 > count_characters(text)) {
        return 0;
    }
    let after = |start: usize| Some(start + text.get(start..)?.find(part)?);
    let mut found = std::iter::successors(after(prefix_length(text, position as usize - 1)), |at| after(at + 1));
    let found = if occurrence == 1 { found.next() } else { found.nth(occurrence - 1) };
    found.map_or(0, |at| count_characters(&text[..at]) as i32 + 1)
}

fn find_backwards(text: &[u8], part: &[u8], from_end: usize, occurrence: usize) -> i32 {
    let starts = (0..text.len()).rev().filter(|&at| starts_character(text[at])).skip(from_end - 1);
    let found = starts.filter(|&at| text[at..].starts_with(part)).nth(occurrence - 1);
    found.map_or(0, |at| count_characters(&text[..at]) as i32 + 1)
}

fn levenshtein(a: &str, b: &str) -> Result<i32> {
    let [a_length, b_length] = [a, b].map(|text| count_characters(text.as_bytes()));
    if a_length.saturating_mul(b_length) > MAX_COMPARISONS {
        return Err(Error::execution(format!(
            "levenshtein of {a_length} and {b_length} characters would take more than {MAX_COMPARISONS} steps"
        )));
    }
    Ok(strsim::levenshtein(a, b) as i32)
}

fn field(mut call: Call) -> Result<Typed> {
    call.arity(2..)?;
    (0..call.args.len()).try_for_each(|index| call.require(index, "of a primitive type", HiveType::is_primitive))?;
    let decimals: Vec<_> = (0..call.args.len()).filter(|&index| call.ty(index).is_decimal()).collect();
    call.unify(decimals.into_iter())?;
    let alike = |ty: &HiveType| !ty.is_void() && (ty == call.ty(0) || ty.is_string() && call.ty(0).is_string());
    let candidates: Vec<_> = (1..call.args.len()).filter(|&index| alike(call.ty(index))).collect();
    call.kernel(HiveType::Int, move |batch| {
        let keys = batch.columns.iter().map(|column| Keys::new(&column.array)).collect::<Result<Vec<_>>>()?;
        each_value(batch.rows, None, &HiveType::Int, &mut |row| {
            let key = |index: usize| {
                let column = &batch.columns[index];
                column.array.is_valid(column.index(row)).then(|| keys[index].get(column.index(row)))
            };
            let found = candidates.iter().find(|&&index| key(0).is_some() && key(index) == key(0));
            Ok(Some(found.map_or(0, |&index| index as i32)))
        })
    })
}

fn replace(text: &[u8], old: &[u8], new: &[u8], out: &mut Text) -> Result<()> {
    let mut copied = 0;
    for at in
        text.find_iter(old).filter(|&at| !old.is_empty() || text.get(at).is_none_or(|&byte| starts_character(byte)))
    {
        out.check_room("replace", new.len())?;
        out.extend_from_slice(&text[copied..at]);
        out.extend_from_slice(new);
        copied = at + old.len();
    }
    out.extend_from_slice(&text[copied..]);
    Ok(())
}
