//! Matches a file's header to the table's columns.

use skep_base::{Error, Result};
use skep_types::Field;

use super::records::Fields;
use crate::serde::USUAL_SEPARATORS;

/// For each column, the number of its field. A column that the header lacks is NULL, unless the header has a name
/// that no column has: then one of the two is probably misspelt.
pub fn match_names(header: &Fields, columns: &[Field]) -> Result<Vec<Option<usize>>> {
    let names: Vec<_> = (0..header.len()).map(|field| String::from_utf8_lossy(header.get(field).0)).collect();
    let plain_names: Vec<_> = names.iter().map(|name| plain(name)).collect();
    let mut places = Vec::new();
    for column in columns {
        let fields_where =
            |test: &dyn Fn(usize) -> bool| (0..names.len()).filter(|&field| test(field)).collect::<Vec<_>>();
        let (exact, plain_name) =
            (fields_where(&|field| names[field].eq_ignore_ascii_case(&column.name)), plain(&column.name));
        match if exact.is_empty() { fields_where(&|field| plain_names[field] == plain_name) } else { exact }[..] {
            [] => places.push(None),
            [field] => places.push(Some(field)),
            _ => return Err(Error::execution(format_args!("the header names column {} twice", column.name))),
        }
    }
    let unclaimed = (0..names.len()).filter(|field| !names[*field].is_empty() && !places.contains(&Some(*field)));
    let unclaimed: Vec<_> = unclaimed.map(|field| format!("{:?}", names[field])).collect();
    let nothing_matches = places.iter().all(Option::is_none);
    match columns.iter().zip(&places).find(|(_, place)| place.is_none()) {
        Some((column, _)) if nothing_matches || !unclaimed.is_empty() => {
            let error =
                format!("the header has no column {}; its other names are {}", column.name, unclaimed.join(", "));
            let advice = if nothing_matches {
                " (if the header is further down, set 'skip.header.line.count' to its line; if there is none, set 'csv.header'='false')"
            } else {
                ""
            };
            Err(Error::execution(error + advice))
        }
        _ => Ok(places),
    }
}

/// `Unit Price ($)` is `unit_price`.
fn plain(name: &str) -> String {
    let words = name.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("_").to_lowercase()
}

/// The error for a line that didn't come apart, if another separator would have done it.
pub fn other_separator(line: &[u8], number: u64, declared: u8) -> Option<Error> {
    let count = |separator: u8| memchr::memchr_iter(separator, line).count();
    let likely = USUAL_SEPARATORS.iter().copied().max_by_key(|&separator| count(separator))?;
    (count(likely) > count(declared)).then(|| wrong_separator(number, likely, declared))
}

pub fn wrong_separator(line: u64, found: u8, declared: u8) -> Error {
    let (found, declared) = (char::from(found), char::from(declared));
    Error::execution(format_args!(
        "line {line}: the fields are separated by {found:?}, but the table's separator is {declared:?} \
         (declare it with ROW FORMAT DELIMITED FIELDS TERMINATED BY {found:?})"
    ))
}
