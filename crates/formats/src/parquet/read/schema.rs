//! Matches a table's types to a file's schema, with all the ways in which lists and maps have been written.

use std::sync::Arc;

use parquet::basic::{ConvertedType, LogicalType, Repetition};
use parquet::schema::types::{Type, TypePtr};
use skep_base::{Error, Result};
use skep_types::cast::CastOptions;
use skep_types::{Field, HiveType};

use super::values::{ValueDecoder, natural_type};
use crate::column::same_name;
use crate::parquet::time::TimeRules;

/// How to make values of a type from a file's primitive columns.
pub struct Node {
    pub ty: HiveType,
    /// The definition level from which a value is not NULL.
    pub defined: u32,
    pub shape: Shape,
}

pub enum Shape {
    Missing,
    Leaf {
        column: usize,
        decoder: Arc<ValueDecoder>,
    },
    /// The last member may be no field of the type, and only be there to tell which rows are NULL.
    Struct(Vec<Node>),
    /// An array's elements, or a map's keys and values. An entry is one if its levels reach `entries`.
    Repeated {
        entries: Depth,
        members: Vec<Node>,
        /// Whether the file says so, and thereby that no key comes twice.
        is_map: bool,
    },
}

#[derive(Clone, Copy, Default)]
pub struct Depth {
    pub repetition: u32,
    pub definition: u32,
}

/// A field of the file's schema.
#[derive(Clone, Copy)]
pub struct Place<'a> {
    field: &'a Type,
    first_column: usize,
    depth: Depth,
    /// Whether it repeats, and no list has been made of that yet.
    repeats: bool,
}

impl<'a> Place<'a> {
    pub fn root(schema: &'a Type) -> Self {
        Self { field: schema, first_column: 0, depth: Depth::default(), repeats: false }
    }

    pub fn name(&self) -> &'a str {
        self.field.name()
    }

    /// Whether the writer knew no type for it, as Arrow and pandas know none for a column of only NULLs.
    pub fn is_untyped(&self) -> bool {
        matches!(self.field.get_basic_info().logical_type_ref(), Some(LogicalType::Unknown))
    }

    pub fn children(&self) -> Vec<Self> {
        let fields: &[TypePtr] = if self.field.is_group() { self.field.get_fields() } else { &[] };
        let mut next_column = self.first_column;
        let child = |field: &'a TypePtr| {
            let info = field.get_basic_info();
            let repetition = if info.has_repetition() { info.repetition() } else { Repetition::REQUIRED };
            let repeats = repetition == Repetition::REPEATED;
            let depth = Depth {
                repetition: self.depth.repetition + u32::from(repeats),
                definition: self.depth.definition + u32::from(repetition != Repetition::REQUIRED),
            };
            let first_column = next_column;
            next_column += column_count(field);
            Self { field, first_column, depth, repeats }
        };
        fields.iter().map(child).collect()
    }

    /// If this is a list or a map, the field that repeats, as one of its entries.
    fn entries(&self) -> Option<Self> {
        let repeated = match self.children()[..] {
            _ if self.repeats => *self,
            [child] if child.repeats => child,
            _ => return None,
        };
        Some(Self { repeats: false, ..repeated })
    }

    /// Whether a list's entry of one field is itself the element, as Avro and Thrift wrote it, not a wrapper.
    fn is_bare_entry(&self, entry: &Self) -> bool {
        self.repeats || entry.name() == "array" || entry.name() == format!("{}_tuple", self.name())
    }

    /// The Hive type that the field means.
    pub fn natural_type(&self, binary_as_string: bool) -> Result<HiveType> {
        let natural = |place: &Self| place.natural_type(binary_as_string);
        let annotation = if self.repeats { ConvertedType::LIST } else { self.field.get_basic_info().converted_type() };
        Ok(match (annotation, self.entries().map(|entry| (entry, entry.children()))) {
            (ConvertedType::LIST, Some((entry, members))) => match members[..] {
                [element] if !self.is_bare_entry(&entry) => HiveType::array(natural(&element)?),
                _ => HiveType::array(natural(&entry)?),
            },
            (ConvertedType::MAP | ConvertedType::MAP_KEY_VALUE, Some((_, members))) if members.len() == 2 => {
                HiveType::map(natural(&members[0])?, natural(&members[1])?)
            }
            _ if self.field.is_group() => HiveType::structure(self.natural_fields(binary_as_string)?),
            (ConvertedType::INT_8, _) => HiveType::TinyInt,
            (ConvertedType::INT_16, _) => HiveType::SmallInt,
            _ => match natural_type(self.field)? {
                HiveType::Binary if binary_as_string => HiveType::String,
                ty => ty,
            },
        })
    }

    pub fn natural_fields(&self, binary_as_string: bool) -> Result<Vec<Field>> {
        let field = |child: &Self| Ok(Field::new(child.name().to_lowercase(), child.natural_type(binary_as_string)?));
        self.children().iter().map(field).collect()
    }
}

fn column_count(field: &Type) -> usize {
    if field.is_group() { field.get_fields().iter().map(|field| column_count(field)).sum() } else { 1 }
}

pub struct Binder<'a> {
    pub time: TimeRules,
    pub casts: &'a CastOptions,
}

impl Binder<'_> {
    pub fn bind<'p>(&self, place: Option<&Place<'p>>, ty: &HiveType) -> Result<Node> {
        let Some(place) = place.filter(|place| column_count(place.field) > 0 && !ty.is_void()) else {
            return Ok(Node { ty: ty.clone(), defined: 0, shape: Shape::Missing });
        };
        let repeated = |entry: Place, members: &[Place]| -> Result<Shape> {
            let members = members.iter().zip(ty.children()).map(|(member, ty)| self.bind(Some(member), ty));
            let annotation = place.field.get_basic_info().converted_type();
            let is_map = matches!(annotation, ConvertedType::MAP | ConvertedType::MAP_KEY_VALUE);
            Ok(Shape::Repeated { entries: entry.depth, members: members.collect::<Result<_>>()?, is_map })
        };
        let pair = |members: &[Place<'p>]| match members {
            [element] => element.children(),
            _ => members.to_vec(),
        };
        let shape = match (ty, place.entries().map(|entry| (entry, entry.children()))) {
            (HiveType::Array(element), Some((entry, members))) => match (&members[..], &**element) {
                ([only], HiveType::Struct(_)) if place.is_bare_entry(&entry) || only.field.is_primitive() => {
                    repeated(entry, &[entry])?
                }
                ([only], _) => repeated(entry, &[*only])?,
                _ => repeated(entry, &[entry])?,
            },
            // A list of structs can be read as a map of their first two fields.
            (HiveType::Map(..), Some((entry, members))) if pair(&members).len() >= 2 => {
                repeated(entry, &pair(&members))?
            }
            (HiveType::Struct(fields), _) if place.field.is_group() && !place.repeats => {
                self.bind_struct(place, fields)?
            }
            _ if ty.is_primitive() && place.field.is_primitive() && !place.repeats => Shape::Leaf {
                column: place.first_column,
                decoder: Arc::new(ValueDecoder::new(place.field, ty, &self.time, self.casts)?),
            },
            _ => {
                let held = place.natural_type(false)?;
                return Err(Error::execution(format_args!("the file holds {held}, which can't be read as {ty}")));
            }
        };
        // A field that repeats by itself is never NULL, only empty.
        Ok(Node { ty: ty.clone(), defined: place.depth.definition - u32::from(place.repeats), shape })
    }

    fn bind_struct(&self, place: &Place, fields: &[Field]) -> Result<Shape> {
        let children = place.children();
        let member = |field: &Field| self.bind(named(&children, &field.name), &field.ty);
        let mut members = fields.iter().map(member).collect::<Result<Vec<_>>>()?;
        if members.iter().all(|member| matches!(member.shape, Shape::Missing))
            && let Some(witness) = children.iter().find(|child| column_count(child.field) > 0)
        {
            members.push(self.bind(Some(witness), &witness.natural_type(false)?)?);
        }
        Ok(Shape::Struct(members))
    }
}

/// Names match in any case, though an exact match comes first.
pub fn named<'a, 'b>(places: &'a [Place<'b>], name: &str) -> Option<&'a Place<'b>> {
    places
        .iter()
        .find(|place| place.name() == name)
        .or_else(|| places.iter().find(|place| same_name(place.name(), name)))
}
