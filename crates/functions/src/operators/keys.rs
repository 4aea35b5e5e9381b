//! One representation for values that Hive takes as equal.

use std::sync::Arc;

use arrow::array::{Array, ArrayRef, AsArray, StructArray, UInt32Array, make_comparator};
use arrow::compute::{SortOptions, take};
use arrow::datatypes::{DataType, Float32Type, Float64Type};
use skep_base::Result;
use skep_types::{HiveType, layout};

use crate::framework::{Batch, Entry, Recipe, Typed, apply, internal};

/// The value with one NaN and one zero, for grouping, joining and sorting, which look at bits.
pub fn key(value: Typed) -> Typed {
    if value.ty.contains(&HiveType::is_floating) { canonical(value, false) } else { value }
}

/// Like [`key`], and with the entries of maps in order.
pub(super) fn equality_key(value: Typed) -> Typed {
    if value.ty.contains(&is_map) { canonical(value, true) } else { key(value) }
}

pub(super) fn is_map(ty: &HiveType) -> bool {
    matches!(ty, HiveType::Map(..))
}

pub(crate) fn canonical(value: Typed, sort_maps: bool) -> Typed {
    let (name, ty) = (if sort_maps { "equality_key" } else { "key" }, value.ty.clone());
    let kernel = Box::new(move |batch: &Batch| rewrite(&batch.array(0)?, sort_maps));
    let recipe = Recipe::new(Entry::Key { sort_maps }, [&value], None);
    apply(recipe, name, vec![value], ty, false, kernel).expect("binding checks nothing")
}

fn rewrite(array: &ArrayRef, sort_maps: bool) -> Result<ArrayRef> {
    let nulls = array.nulls().cloned();
    Ok(match array.data_type() {
        DataType::Float32 => Arc::new(
            array
                .as_primitive::<Float32Type>()
                .unary::<_, Float32Type>(|x| if x.is_nan() { f32::NAN } else { x + 0.0 }),
        ),
        DataType::Float64 => Arc::new(
            array
                .as_primitive::<Float64Type>()
                .unary::<_, Float64Type>(|x| if x.is_nan() { f64::NAN } else { x + 0.0 }),
        ),
        DataType::List(_) => {
            let lists = array.as_list::<i32>();
            layout::list(lists.offsets().clone(), rewrite(lists.values(), sort_maps)?, nulls)
        }
        DataType::Struct(fields) if !fields.is_empty() => {
            let columns = array.as_struct().columns().iter().map(|column| rewrite(column, sort_maps));
            Arc::new(StructArray::new(fields.clone(), columns.collect::<Result<_>>()?, nulls))
        }
        DataType::Map(..) => {
            let maps = array.as_map();
            let (mut keys, mut values) = (rewrite(maps.keys(), sort_maps)?, rewrite(maps.values(), sort_maps)?);
            if sort_maps {
                let order = order_within(&keys, maps.offsets())?;
                keys = take(&keys, &order, None).map_err(internal)?;
                values = take(&values, &order, None).map_err(internal)?;
            }
            layout::map(maps.offsets().clone(), keys, values, nulls)
        }
        _ => array.clone(),
    })
}

/// The positions that sort each span of `keys`.
fn order_within(keys: &ArrayRef, offsets: &[i32]) -> Result<UInt32Array> {
    let compare = make_comparator(keys, keys, SortOptions::default()).map_err(internal)?;
    let mut order: Vec<_> = (0..keys.len() as u32).collect();
    for ends in offsets.windows(2) {
        order[ends[0] as usize..ends[1] as usize].sort_by(|a, b| compare(*a as usize, *b as usize));
    }
    Ok(order.into())
}
