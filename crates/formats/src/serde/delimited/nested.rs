//! Reads a cell of any type, a value at a time: complex types, escaped text, and the rarer primitives.

use foldhash::HashSet;
use skep_types::HiveType;

use super::Delimited;
use super::fields::position;
use crate::column::Builder;
use crate::misfits::Flaw;

pub struct Nested<'a> {
    serde: &'a Delimited,
    unescaped: Vec<u8>,
    /// Sets for the keys of maps, kept for their memory.
    spare_sets: Vec<HashSet<&'a [u8]>>,
}

impl<'a> Nested<'a> {
    pub fn new(serde: &'a Delimited) -> Self {
        Self { serde, unescaped: Vec::new(), spare_sets: Vec::new() }
    }

    /// Appends one value, whose parts the separator of `level` divides. `misfit` hears of text that fits no value.
    pub fn push(
        &mut self,
        cell: Option<&'a [u8]>,
        level: usize,
        column: &mut Builder,
        misfit: &mut dyn FnMut(Flaw, &[u8]),
    ) {
        let serde = self.serde;
        let Some(cell) = cell.filter(|cell| *cell != serde.null) else { return column.push_null() };
        let cut = move |text: &'a [u8], level: usize| match position(text, serde.separators[level], serde.escape) {
            Some(at) => (&text[..at], Some(&text[at + 1..])),
            None => (text, None),
        };
        let parts = |text: Option<&'a [u8]>| {
            let first = text.map(|text| cut(text, level));
            std::iter::successors(first, move |(_, rest)| rest.map(|rest| cut(rest, level))).map(|(part, _)| part)
        };
        let elements = Some(cell).filter(|cell| !cell.is_empty());
        match column.ty() {
            HiveType::Array(_) => {
                parts(elements).for_each(|element| self.push(Some(element), level + 1, column.child(0), misfit));
                column.end();
            }
            HiveType::Map(..) => {
                // Of two entries with one key, the first counts.
                let mut keys = self.spare_sets.pop().unwrap_or_default();
                for (key, value) in parts(elements).map(|entry| cut(entry, level + 1)) {
                    if keys.insert(key) {
                        self.push(Some(key), level + 2, column.child(0), misfit);
                        self.push(value, level + 2, column.child(1), misfit);
                    }
                }
                keys.clear();
                self.spare_sets.push(keys);
                column.end();
            }
            HiveType::Struct(_) => {
                for (part, field) in parts(Some(cell)).zip(column.children()) {
                    self.push(Some(part), level + 1, field, misfit);
                }
                column.end();
            }
            HiveType::Union(alternatives) => {
                let (tag, value) = cut(cell, level);
                let Some(tag) =
                    skep_types::parse::integer::<u8>(tag).filter(|&tag| usize::from(tag) < alternatives.len())
                else {
                    misfit(Flaw::Cell, cell);
                    return column.push_null();
                };
                self.push(value, level + 1, column.child(tag.into()), misfit);
                column.end_union(tag);
            }
            ty => {
                let is_text = ty.is_string() || (*ty == HiveType::Binary && !serde.values.base64);
                let text = match serde.escape {
                    Some(escape) if is_text => unescape(cell, escape, &mut self.unescaped),
                    _ => cell,
                };
                if let Err(flaw) = serde.values.push(text, column)
                    && !column.ty().is_void()
                {
                    misfit(flaw, cell);
                }
            }
        }
    }
}

fn unescape<'a>(text: &[u8], escape: u8, out: &'a mut Vec<u8>) -> &'a [u8] {
    out.clear();
    let mut bytes = text.iter().copied();
    while let Some(byte) = bytes.next() {
        out.push(match (byte == escape).then(|| bytes.next()).flatten() {
            Some(b'n') => b'\n',
            Some(b'r') => b'\r',
            Some(escaped) => escaped,
            None => byte,
        });
    }
    out
}
