//! Cutting strings apart at the matches of a regular expression.

use std::ops::Range;

use foldhash::fast::RandomState;
use indexmap::IndexMap;
use skep_base::Result;
use skep_types::HiveType;

use super::{Regex, text_and_regex};
use crate::framework::{Call, Compiled, ListEnds, MAX_ELEMENTS, Registry, Slices, Text, Typed, check_elements, utf8};

pub(super) fn register(r: &mut Registry) {
    r.function("split", "_FUNC_(str, regex) - an array of the pieces of str between the matches")
        .class("GenericUDFSplit")
        .example("_FUNC_('a1b22c3', '[0-9]+')", r#"["a","b","c",""]"#)
        .bind(split);
    r.function("str_to_map", "_FUNC_(str [, between [, within]]) - a map from text like 'a:1,b:2'; the two delimiters are regular expressions")
        .class("GenericUDFStringToMap")
        .example("_FUNC_('a=1&b', '&', '=')", r#"{"a":"1","b":null}"#)
        .bind(str_to_map);
}

fn split(mut call: Call) -> Result<Typed> {
    call.arity(2..=2)?;
    let regexes = text_and_regex(&mut call)?;
    call.kernel(HiveType::array(HiveType::String), move |batch| {
        let (texts, mut regexes) = (utf8(&batch.array(0)?), regexes.rows(batch));
        let bytes = texts.clone().to_binary_view();
        let (mut pieces, mut ends) = (Slices::new(&bytes, batch.rows * 4), ListEnds::with_capacity(batch.rows));
        for (row, text) in texts.iter().enumerate() {
            let given = text.zip(regexes.get(row)?);
            if let Some((text, regex)) = given {
                regex.split(text, MAX_ELEMENTS + 1 - pieces.len(), |piece| pieces.add(row, piece))?;
                check_elements(pieces.len())?;
            }
            ends.end(pieces.len(), given.is_some())?;
        }
        Ok(ends.list(pieces.finish()?))
    })
}

fn str_to_map(mut call: Call) -> Result<Typed> {
    call.arity(1..=3)?;
    call.default(1, Typed::string(","));
    call.default(2, Typed::string(":"));
    let (between, within) = (text_and_regex(&mut call)?, Compiled::new(&mut call, 2, Regex::new)?);
    call.kernel(HiveType::map(HiveType::String, HiveType::String), move |batch| {
        let (texts, mut between, mut within) = (utf8(&batch.array(0)?), between.rows(batch), within.rows(batch));
        let (mut keys, mut values) = (Text::with_capacity(batch.rows), Text::with_capacity(batch.rows));
        let (mut ends, mut written) = (ListEnds::with_capacity(batch.rows), 0);
        let (mut pairs, mut entries) =
            (Vec::<Range<usize>>::new(), IndexMap::<&str, Option<&str>, RandomState>::default());
        for (row, text) in texts.iter().enumerate() {
            if let (Some(text), Some(between), Some(within)) = (text, between.get(row)?, within.get(row)?) {
                between.split(text, MAX_ELEMENTS + 1, |pair| pairs.push(pair))?;
                check_elements(written + pairs.len())?;
                while !text.is_empty() && pairs.pop_if(|last| Range::is_empty(last)).is_some() {}
                for pair in pairs.drain(..).map(|pair| &text[pair]) {
                    let (mut halves, mut count) = ([None; 2], 0);
                    within.split(pair, 2, |half| (halves[count], count) = (Some(&pair[half]), count + 1))?;
                    entries.insert(halves[0].unwrap_or_default(), halves[1]);
                }
            }
            written += entries.len();
            for (key, value) in entries.drain(..) {
                keys.add(Some(key.as_bytes()));
                values.add(value.map(str::as_bytes));
            }
            ends.end(written, true)?;
        }
        Ok(ends.map(keys.finish(), values.finish()))
    })
}
