//! From JSON values to a column's.

use std::borrow::Cow;

use bstr::ByteSlice;
use foldhash::HashMap;
use skep_base::{Error, Result};
use skep_types::calendar::checked_timestamp;
use skep_types::parse::Dates;
use skep_types::{HiveType, parse, print};

use super::Dialect;
use super::tape::{Kind, Value};
use crate::column::Builder;
use crate::misfits::Flaw;

/// A type with the keys of its structs' fields at hand.
pub struct Layout {
    ty: HiveType,
    keys: Vec<Vec<u8>>,
    children: Vec<Layout>,
}

impl Layout {
    pub fn new(ty: &HiveType, dialect: &Dialect) -> Self {
        let fields = if let HiveType::Struct(fields) = ty { &fields[..] } else { &[] };
        Self {
            ty: ty.clone(),
            keys: fields.iter().map(|field| dialect.key_of(field).into()).collect(),
            children: ty.children().into_iter().map(|child| Self::new(child, dialect)).collect(),
        }
    }

    pub fn child(&self, index: usize) -> &Self {
        &self.children[index]
    }

    /// Looks at `likely` first, since keys tend to come in order. Case matters only where it tells keys apart.
    fn field(&self, key: &[u8], likely: usize, dialect: &Dialect) -> Option<usize> {
        if self.keys.get(likely).is_some_and(|known| known == key) {
            return Some(likely);
        }
        let alike = |(own, given): (&u8, &u8)| {
            own.eq_ignore_ascii_case(given) || dialect.dots_in_keys && (*own, *given) == (b'_', b'.')
        };
        let loosely =
            || self.keys.iter().position(|known| known.len() == key.len() && known.iter().zip(key).all(alike));
        let numbered =
            || parse::integer(key.strip_prefix(b"_col")?).filter(|&place| !dialect.openx && place < self.keys.len());
        self.keys.iter().position(|known| known == key).or_else(loosely).or_else(numbered)
    }
}

pub struct Reader {
    pub dialect: Dialect,
    scratch: Vec<u8>,
    /// Lists of the places of fields, kept for reuse.
    spare: Vec<Vec<Option<u32>>>,
}

/// Is told of each value that doesn't fit its type.
type OnMisfit<'a> = dyn FnMut(Flaw, &[u8]) + 'a;

impl Reader {
    pub fn new(dialect: Dialect) -> Self {
        Self { dialect, scratch: Vec::new(), spare: Vec::new() }
    }

    /// Notes where each field of a struct lies on the tape. Of two alike keys the last counts.
    pub fn find_fields(&mut self, value: Value, layout: &Layout, found: &mut [Option<u32>]) -> Result<()> {
        match value.kind() {
            Kind::Object => {}
            Kind::Array if self.dialect.openx => {
                found.iter_mut().zip(value.children()).for_each(|(slot, child)| *slot = Some(child.place));
                return Ok(());
            }
            _ => return Err(self.unexpected(value, "an object")),
        }
        let mut likely = 0;
        for (key, value) in value.entries() {
            let key = key.text(&mut self.scratch);
            if let Some(field) = layout.field(key, likely, &self.dialect) {
                (found[field], likely) = (Some(value.place), field + 1);
            } else if !self.dialect.ignore_extra_fields {
                let key = String::from_utf8_lossy(key);
                return Err(Error::execution(format_args!(
                    "Field found in JSON does not match table definition: {key}"
                )));
            }
        }
        Ok(())
    }

    pub fn push(&mut self, value: Value, layout: &Layout, column: &mut Builder, misfit: &mut OnMisfit) -> Result<()> {
        let (kind, openx) = (value.kind(), self.dialect.openx);
        let nested = matches!(kind, Kind::Array | Kind::Object);
        match (&layout.ty, kind) {
            (_, Kind::Null) => column.push_null(),
            (ty, _) if ty.is_primitive() && (!nested || ty.is_string() && self.dialect.stringify_complex) => {
                self.push_primitive(value, &layout.ty, column, misfit);
            }
            (HiveType::Union(_), _) => self.push_union(value, layout, column, misfit)?,
            (_, Kind::Text) if openx && value.text(&mut self.scratch).is_empty() => column.push_null(),
            (HiveType::Array(_), Kind::Array) => {
                value
                    .children()
                    .try_for_each(|element| self.push(element, layout.child(0), column.child(0), misfit))?;
                column.end();
            }
            (HiveType::Array(_), _) if openx => {
                self.push(value, layout.child(0), column.child(0), misfit)?;
                column.end();
            }
            (HiveType::Map(key_type, _), Kind::Object) => {
                for (key, value) in self.distinct_entries(value) {
                    if self.dialect.lower_case_keys && key_type.is_string() {
                        column.child(0).push_bytes(&key.text(&mut self.scratch).to_lowercase());
                    } else {
                        self.push_primitive(key, key_type, column.child(0), misfit);
                    }
                    self.push(value, layout.child(1), column.child(1), misfit)?;
                }
                column.end();
            }
            (HiveType::Struct(fields), _) => {
                let mut found = self.spare.pop().unwrap_or_default();
                found.resize(fields.len(), None);
                self.find_fields(value, layout, &mut found)?;
                for (field, place) in found.drain(..).enumerate().filter_map(|(field, place)| Some((field, place?))) {
                    self.push(value.at(place), layout.child(field), column.child(field), misfit)?;
                }
                column.end();
                self.spare.push(found);
            }
            (ty, _) => return Err(self.unexpected(value, ty)),
        }
        Ok(())
    }

    /// A key that comes again keeps its first place and takes its last value.
    fn distinct_entries<'v>(&mut self, object: Value<'v>) -> Vec<(Value<'v>, Value<'v>)> {
        let lower_case = self.dialect.lower_case_keys;
        let (mut entries, mut places) = (Vec::<(Value, Value)>::new(), HashMap::default());
        for (key, value) in object.entries() {
            let text = match key.plain_text() {
                Some(text) if !lower_case => Cow::Borrowed(text),
                _ if lower_case => Cow::Owned(key.text(&mut self.scratch).to_lowercase()),
                _ => Cow::Owned(key.text(&mut self.scratch).to_vec()),
            };
            let place = *places.entry(text).or_insert(entries.len());
            match entries.get_mut(place) {
                Some(earlier) => earlier.1 = value,
                None => entries.push((key, value)),
            }
        }
        entries
    }

    /// Hive writes `{"tag":value}`. OpenX takes a bare value for the first alternative of its shape.
    fn push_union(&mut self, value: Value, layout: &Layout, column: &mut Builder, misfit: &mut OnMisfit) -> Result<()> {
        let tagged = if self.dialect.openx {
            layout
                .children
                .iter()
                .position(|alternative| has_shape(value.kind(), &alternative.ty))
                .map(|tag| (tag, value))
        } else {
            let entry = value.entries().next().filter(|_| value.kind() == Kind::Object);
            entry.and_then(|(tag, value)| Some((parse::integer(tag.text(&mut self.scratch))?, value)))
        };
        let Some((tag, inner)) = tagged.filter(|(tag, _)| *tag < layout.children.len()) else {
            return Err(self.unexpected(value, &layout.ty));
        };
        self.push(inner, layout.child(tag), column.child(tag), misfit)?;
        column.end_union(tag as u8);
        Ok(())
    }

    fn push_primitive(&mut self, value: Value, ty: &HiveType, column: &mut Builder, misfit: &mut OnMisfit) {
        let (kind, text) = (value.kind(), value.text(&mut self.scratch));
        if kind == Kind::Number
            && ty.is_string()
            && self.dialect.respell_numbers
            && let Some(text) = respelled(text)
        {
            return column.push_bytes(&text);
        }
        let converted = match ty {
            HiveType::Boolean if kind == Kind::Number => parse::double(text).map(|number| i128::from(number != 0.0)),
            HiveType::Timestamp if self.dialect.openx => {
                self.dialect.values.timestamp(text).or_else(|| openx_timestamp(text))
            }
            _ if kind == Kind::Boolean && ty.is_integer() => Some((text == b"true").into()),
            _ if kind == Kind::Number && ty.is_integer() && text.iter().any(|byte| matches!(byte, b'e' | b'E')) => {
                let limit = 2_f64.powi(8 * ty.arrow().primitive_width().unwrap_or(8) as i32 - 1);
                parse::double(text).filter(|number| number.abs() < limit).map(|number| number as i128)
            }
            _ => None,
        };
        match converted {
            Some(number) => column.push_int(number),
            None => self.dialect.values.push(text, column).unwrap_or_else(|flaw| misfit(flaw, text)),
        }
    }

    #[cold]
    fn unexpected(&mut self, value: Value, wanted: impl std::fmt::Display) -> Error {
        let found = match value.kind() {
            Kind::Object => "an object",
            Kind::Array => "an array",
            Kind::Text | Kind::EscapedText => "a string",
            _ => &String::from_utf8_lossy(value.text(&mut self.scratch)),
        };
        Error::execution(format_args!("the JSON has {found} in the place of {wanted}"))
    }
}

/// Hive 4 reads `10.50` by way of a double, and gets `10.5`. A number that would lose digits is left as it is.
fn respelled(number: &[u8]) -> Option<Vec<u8>> {
    let is_double = number.iter().any(|byte| matches!(byte, b'.' | b'e' | b'E'));
    let digits = number.iter().filter(|byte| byte.is_ascii_digit()).count();
    let value =
        parse::double(number).filter(|value| is_double && value.is_finite() && digits <= f64::DIGITS as usize)?;
    let mut text = Vec::new();
    print::double(value, &mut text);
    Some(text)
}

fn has_shape(kind: Kind, ty: &HiveType) -> bool {
    match kind {
        Kind::Object => matches!(ty, HiveType::Struct(_) | HiveType::Map(..)),
        Kind::Array => matches!(ty, HiveType::Array(_)),
        Kind::Boolean => *ty == HiveType::Boolean,
        Kind::Number => ty.is_numeric(),
        _ => ty.is_primitive() && !ty.is_numeric() && *ty != HiveType::Boolean,
    }
}

/// Seconds since 1970, milliseconds if there are 13 digits or more, or a time with an offset, which becomes UTC.
fn openx_timestamp(text: &[u8]) -> Option<i128> {
    let places = if text.len() >= 13 && !text.contains(&b'.') { 6 } else { 9 };
    let with_offset = || Dates::Strict.date(text).and(parse::timestamp_local_tz(text, &skep_types::Zone::utc()));
    with_offset().or_else(|| checked_timestamp(parse::decimal(text, 38, places)?))
}
