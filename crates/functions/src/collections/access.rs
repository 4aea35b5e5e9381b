//! Taking values out of arrays, maps and structs.

use arrow::array::{Array, ArrayRef, AsArray, BooleanArray};
use arrow::compute::nullif;
use arrow::datatypes::Int32Type;
use skep_base::{Code, Error, Result};
use skep_types::{HiveType, coerce, layout};

use crate::framework::{
    Batch, Call, Entry, Keys, Lists, Recipe, Registry, Typed, apply, each_value, internal, pick_lists, take,
};

const ARRAY_INDEX_TYPE: Code = Code::new(10030, "Not proper type for index of ARRAY.");
const MAP_INDEX_TYPE: Code = Code::new(10032, "MAP key type does not match index expression type");
const NOT_A_COLLECTION: Code = Code::new(10033, "[] not valid on non-collection types");
const NOT_A_STRUCT: Code = Code::new(10042, ". Operator is only supported on struct or list of struct types");

pub(super) fn register(r: &mut Registry) {
    r.function("index", "a[i] - the element at position i of an array, from 0, or the value for key i of a map")
        .class("GenericUDFIndex")
        .example("array('a', 'b')[1], map('k', 7)['k'], array(1)[5]", "b\t7\tNULL")
        .bind(index);
    r.function("size", "_FUNC_(a) - the number of elements of an array or a map; -1 for NULL")
        .class("GenericUDFSize")
        .example("_FUNC_(array(1, 2)), _FUNC_(NULL)", "2\t-1")
        .bind(|call| {
            call.arity(1..=1)?;
            call.require(0, "an array or a map", |ty| matches!(ty, HiveType::Array(_) | HiveType::Map(..)))?;
            if call.ty(0).is_void() {
                return Ok(Typed::int(-1));
            }
            call.kernel(HiveType::Int, |batch| {
                let lists = Lists::new(&batch.columns[0]);
                each_value(batch.rows, None, &HiveType::Int, &mut |row| {
                    Ok(Some(lists.get(row).map_or(-1, |range| range.len() as i32)))
                })
            })
        });
    r.function("map_keys", "_FUNC_(map) - an array of the map's keys; empty for NULL")
        .class("GenericUDFMapKeys")
        .example("_FUNC_(map('a', 1, 'b', 2))", r#"["a","b"]"#)
        .bind(|call| map_side(call, 0));
    r.function("map_values", "_FUNC_(map) - an array of the map's values; empty for NULL")
        .class("GenericUDFMapValues")
        .example("_FUNC_(map('a', 1, 'b', 2))", "[1,2]")
        .bind(|call| map_side(call, 1));
}

/// `value.name`: a field of a struct, or the array of that field of each struct in an array.
pub fn field(value: Typed, name: &str) -> Result<Typed> {
    let in_array = matches!(value.ty, HiveType::Array(_));
    let HiveType::Struct(fields) = (if in_array { value.ty.children()[0] } else { &value.ty }) else {
        return Err(Error::coded(NOT_A_STRUCT, format!("'{name}'")).note(format!("the value has type {}", value.ty)));
    };
    let Some(position) = fields.iter().position(|field| field.name.to_lowercase() == name.to_lowercase()) else {
        let error = Error::semantic(format!("cannot find field {name} in {}", value.ty));
        return Err(error.suggest(name, fields.iter().map(|field| field.name.as_str())));
    };
    let ty = fields[position].ty.clone();
    let result = if in_array { HiveType::array(ty) } else { ty };
    let kernel = move |batch: &Batch| {
        let values = batch.array(0)?;
        match values.as_list_opt::<i32>() {
            Some(list) => {
                Ok(layout::list(list.offsets().clone(), member(list.values(), position)?, list.nulls().cloned()))
            }
            None => member(&values, position),
        }
    };
    let recipe = Recipe::new(Entry::Field(name.to_owned()), [&value], None);
    apply(recipe, &format!("field{position}"), vec![value], result, false, Box::new(kernel))
}

/// A field of each struct; NULL where the struct is.
pub(crate) fn member(structs: &ArrayRef, position: usize) -> Result<ArrayRef> {
    let values = structs.as_struct().column(position);
    match structs.nulls().filter(|nulls| nulls.null_count() > 0) {
        Some(nulls) => nullif(values, &BooleanArray::new(!nulls.inner(), None)).map_err(internal),
        None => Ok(values.clone()),
    }
}

fn index(mut call: Call) -> Result<Typed> {
    call.arity(2..=2)?;
    let given = call.ty(1).clone();
    match call.ty(0).clone() {
        HiveType::Array(element) if given.is_integer() || given.is_void() => {
            call.cast(1, &HiveType::Int)?;
            call.kernel((*element).clone(), element_at)
        }
        HiveType::Map(key, value) if given.is_void() || coerce::implicit(&given, &key) => {
            if !(given.is_string() && key.is_string()) {
                call.cast(1, &key)?;
            }
            call.kernel((*value).clone(), value_for_key)
        }
        HiveType::Array(_) => Err(Error::coded(ARRAY_INDEX_TYPE, format!("An integer is needed, not {given}"))),
        ty @ HiveType::Map(..) => Err(Error::coded(MAP_INDEX_TYPE, format!("({given} for {ty})"))),
        ty => Err(Error::coded(NOT_A_COLLECTION, format!("({ty})"))),
    }
}

fn element_at(batch: &Batch) -> Result<ArrayRef> {
    let (lists, wanted) = (Lists::new(&batch.columns[0]), batch.array(1)?);
    let position = |(row, wanted): (usize, Option<i32>)| Some(lists.get(row)?.nth(wanted?.try_into().ok()?)? as u32);
    take(&lists.elements, wanted.as_primitive::<Int32Type>().iter().enumerate().map(position).collect::<Vec<_>>())
}

fn value_for_key(batch: &Batch) -> Result<ArrayRef> {
    let (maps, wanted) = (Lists::new(&batch.columns[0]), &batch.columns[1]);
    let entries = maps.elements.as_struct();
    let (keys, wanted_keys) = (Keys::new(entries.column(0))?, Keys::new(&wanted.array)?);
    let position = |row| {
        let key = wanted.array.is_valid(wanted.index(row)).then(|| wanted_keys.get(wanted.index(row)))?;
        Some(maps.get(row)?.find(|&entry| keys.get(entry) == key)? as u32)
    };
    take(entries.column(1), (0..batch.rows).map(position).collect::<Vec<_>>())
}

fn map_side(call: Call, side: usize) -> Result<Typed> {
    call.arity(1..=1)?;
    let HiveType::Map(..) = call.ty(0) else { return Err(call.mismatch(0, "a map")) };
    let result = HiveType::array(call.ty(0).children()[side].clone());
    call.kernel(result, move |batch| {
        let maps = Lists::new(&batch.columns[0]);
        pick_lists(batch.rows, maps.elements.as_struct().column(side), &mut |row, chosen| {
            chosen.extend(maps.range(row).map(|entry| entry as u32));
            Some(())
        })
    })
}
