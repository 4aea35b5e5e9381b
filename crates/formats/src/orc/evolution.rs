//! Which of a file's columns stands for a table's, and how its values change on the way.

use arrow::array::{Array, ArrayRef};
use skep_base::{Error, Result};
use skep_orc::Column;
use skep_types::cast::CastOptions;
use skep_types::{Field, HiveType, coerce, layout};

use super::convert::{can_convert, convert};
use super::events::is_event_schema;
use crate::column::same_name;
use crate::{ReadRequest, Wanted};

pub struct Match {
    /// Narrowed to what the table's type has a place for.
    pub column: Column,
    pub evolution: Evolution,
}

pub enum Evolution {
    Same,
    Primitive {
        from: HiveType,
        to: HiveType,
    },
    /// For each child of `to`, how the next of the file's children becomes it, unless the file has none for it.
    Nested {
        to: HiveType,
        children: Vec<Option<Evolution>>,
    },
}

/// The match of each wanted column that the file has.
pub fn match_columns(row: &Column, request: &ReadRequest, positional_levels: usize) -> Result<Vec<Option<Match>>> {
    let names = || row.fields().iter().map(|field| field.name.as_str());
    if is_event_schema(row) && request.stored.first().is_none_or(|first| first.name != "operation") {
        return Err(Error::execution("it holds the events of a transactional table, which this table is not"));
    }
    // Before version 2, Hive kept the names to itself.
    let unnamed = names().all(|name| name.strip_prefix("_col").is_some_and(|number| number.parse::<u32>().is_ok()));
    let by_position = unnamed || positional_levels > 0;
    let match_column = |Wanted { position, name, ty }: &Wanted| {
        let found = find_field(row, by_position.then_some(*position), name);
        let found = found.map(|column| evolve(column, ty, positional_levels.saturating_sub(1))).transpose();
        found.map_err(|error| error.context(format_args!("column {name}")))
    };
    request.columns.iter().map(match_column).collect()
}

fn find_field<'a>(parent: &'a Column, position: Option<usize>, name: &str) -> Option<&'a Column> {
    let by_name = || parent.fields().iter().position(|field| same_name(&field.name, name));
    parent.children().get(position.or_else(by_name)?)
}

fn evolve(column: &Column, to: &HiveType, positional_levels: usize) -> Result<Match> {
    let column = column.sized_as(to);
    let from = column.ty();
    let sources: Vec<Option<&Column>> = match (from, to) {
        _ if from == to && from.is_primitive() => return Ok(Match { column, evolution: Evolution::Same }),
        (HiveType::Struct(_), HiveType::Struct(fields)) => {
            let find = |(place, field): (usize, &Field)| {
                find_field(&column, (positional_levels > 0).then_some(place), &field.name)
            };
            fields.iter().enumerate().map(find).collect()
        }
        (HiveType::Array(_), HiveType::Array(_)) | (HiveType::Map(..), HiveType::Map(..)) => {
            column.children().iter().map(Some).collect()
        }
        (HiveType::Union(stored), HiveType::Union(wanted)) if stored.len() <= wanted.len() => {
            (0..wanted.len()).map(|tag| column.children().get(tag)).collect()
        }
        _ if can_convert(from, to) => {
            return Ok(Match { evolution: Evolution::Primitive { from: from.clone(), to: to.clone() }, column });
        }
        _ => return Err(Error::execution(format_args!("ORC does not support type conversion from {from} to {to}"))),
    };
    let (mut read, mut children) = (Vec::new(), Vec::new());
    for (source, ty) in sources.into_iter().zip(to.children()) {
        let found = source.map(|source| evolve(source, ty, positional_levels.saturating_sub(1))).transpose()?;
        let (column, evolution) = found.map(|found| (found.column, found.evolution)).unzip();
        read.extend(column);
        children.push(evolution);
    }
    let column = column.with_children(read);
    let evolution = if column.ty() == to { Evolution::Same } else { Evolution::Nested { to: to.clone(), children } };
    Ok(Match { column, evolution })
}

impl Evolution {
    /// Whether the file's statistics hold for the result too.
    pub fn keeps_values(&self) -> bool {
        match self {
            Self::Same | Self::Nested { .. } => true,
            Self::Primitive { from, to } => {
                from.is_integer() && to.is_integer() && coerce::is_widening(from, to)
                    || matches!((from, to), (HiveType::Varchar(_), HiveType::String))
            }
        }
    }

    pub fn apply(&self, array: ArrayRef, casts: &CastOptions) -> Result<ArrayRef> {
        let (to, children) = match self {
            Self::Same => return Ok(array),
            Self::Primitive { from, to } => return convert(&array, from, to, casts),
            Self::Nested { to, children } => (to, children),
        };
        let mut stored = layout::members(&array, to).iter().cloned();
        let member = |(evolution, ty): (&Option<Self>, &HiveType)| match evolution
            .as_ref()
            .and_then(|own| Some((own, stored.next()?)))
        {
            Some((evolution, stored)) => evolution.apply(stored, casts),
            None => Ok(ty.null_array(array.len())),
        };
        let members = children.iter().zip(to.children()).map(member).collect::<Result<_>>()?;
        Ok(layout::with_members(&array, to, members))
    }
}
