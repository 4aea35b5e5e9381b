//! Builds complex values from the levels of their primitive columns.

use std::sync::Arc;

use arrow::array::{Array, ArrayRef, BooleanArray};
use arrow::buffer::{BooleanBuffer, NullBuffer, OffsetBuffer};
use arrow::compute::nullif;
use arrow::error::ArrowError;
use arrow::row::{RowConverter, SortField};
use foldhash::HashSet;
use skep_base::{Error, Result};
use skep_types::{HiveType, layout};

use super::leaf::{Levels, spread};
use super::schema::{Depth, Node, Shape};
use super::values::ValueDecoder;
use crate::corrupt;

/// Gives the values and levels of a primitive column, from its number, its decoder and its highest definition level.
pub type ReadLeaf<'a> = dyn FnMut(usize, &Arc<ValueDecoder>, u32) -> Result<(ArrayRef, Levels)> + 'a;

/// The values of a node that isn't missing, one for each entry of the list around it, whose depth is `within`.
/// The levels are those of one of its columns, which all agree on the lists and structs above.
pub fn assemble(node: &Node, within: Depth, read: &mut ReadLeaf) -> Result<(ArrayRef, Levels)> {
    let disagree = || corrupt("the columns of a complex value disagree");
    let (members, depth) = match &node.shape {
        Shape::Missing => return Err(disagree()),
        Shape::Leaf { column, decoder } => {
            let (values, levels) = read(*column, decoder, node.defined)?;
            let present = presence(&levels, within, node.defined);
            if present.count_set_bits() != values.len() {
                return Err(disagree());
            }
            return Ok((spread(&values, present)?, levels));
        }
        Shape::Struct(members) => (members, within),
        Shape::Repeated { entries, members, .. } => (members, *entries),
    };

    let stored = members.iter().filter(|member| !matches!(member.shape, Shape::Missing));
    let (stored, mut levels): (Vec<_>, Vec<_>) =
        stored.map(|member| assemble(member, depth, read)).collect::<Result<_>>()?;
    let levels = levels.pop().ok_or_else(disagree)?;
    let count = stored[0].len();
    if stored.iter().any(|array| array.len() != count) {
        return Err(disagree());
    }
    let mut stored = stored.into_iter();
    let mut array = |member: &Node| match member.shape {
        Shape::Missing => None,
        _ => stored.next(),
    };
    let mut arrays: Vec<_> =
        members.iter().map(|member| array(member).unwrap_or_else(|| member.ty.null_array(count))).collect();
    let nulls = Some(NullBuffer::new(presence(&levels, within, node.defined))).filter(|nulls| nulls.null_count() > 0);
    let array = match &node.ty {
        HiveType::Struct(fields) => {
            arrays.truncate(fields.len());
            layout::structure(fields, arrays, nulls, count)
        }
        HiveType::Map(..) => {
            let (offsets, mut keys) = (offsets(&levels, within, depth), arrays.remove(0));
            if matches!(node.shape, Shape::Repeated { is_map: false, .. }) {
                keys = overridden(&keys, &offsets).and_then(|gone| nullif(&keys, &gone)).map_err(Error::execution)?;
            }
            layout::map(offsets, keys, arrays.remove(0), nulls)
        }
        _ => layout::list(offsets(&levels, within, depth), arrays.remove(0), nulls),
    };
    Ok((array, levels))
}

/// The entries whose key comes again later in their map.
fn overridden(keys: &ArrayRef, offsets: &[i32]) -> Result<BooleanArray, ArrowError> {
    // Equal values have equal bytes in Arrow's row format.
    let rows = RowConverter::new(vec![SortField::new(keys.data_type().clone())])?
        .convert_columns(std::slice::from_ref(keys))?;
    let mut overridden = vec![false; keys.len()];
    for ends in offsets.windows(2) {
        let mut later = HashSet::default();
        for entry in (ends[0] as usize..ends[1] as usize).rev() {
            overridden[entry] = !later.insert(rows.row(entry));
        }
    }
    Ok(overridden.into())
}

fn entries(levels: &Levels) -> impl Iterator<Item = Depth> {
    levels
        .repetitions
        .iter()
        .zip(&levels.definitions)
        .map(|(&repetition, &definition)| Depth { repetition, definition })
}

/// Whether an entry starts a new element of the list at `depth`.
fn starts(entry: Depth, depth: Depth) -> bool {
    entry.repetition <= depth.repetition && entry.definition >= depth.definition
}

fn presence(levels: &Levels, within: Depth, defined: u32) -> BooleanBuffer {
    entries(levels).filter(|&entry| starts(entry, within)).map(|entry| entry.definition >= defined).collect()
}

fn offsets(levels: &Levels, within: Depth, depth: Depth) -> OffsetBuffer<i32> {
    let (mut offsets, mut elements) = (Vec::new(), 0);
    for entry in entries(levels) {
        offsets.extend(starts(entry, within).then_some(elements));
        elements += i32::from(starts(entry, depth));
    }
    offsets.push(elements);
    OffsetBuffer::new(offsets.into())
}
