//! Making arrays, maps and structs.

use arrow::array::{Array, ArrayRef};
use arrow::buffer::OffsetBuffer;
use arrow::compute::interleave;
use skep_base::Result;
use skep_types::{Field, HiveType, layout};

use super::numbered_fields;
use crate::framework::{Call, Column, Keys, ListEnds, Registry, Typed, internal, take};

pub(super) fn register(r: &mut Registry) {
    r.function("array", "_FUNC_(x1, x2, ...) - an array of the values")
        .class("GenericUDFArray")
        .example("_FUNC_(1, NULL, 3)", "[1,null,3]")
        .bind(array);
    r.function("map", "_FUNC_(key1, value1, ...) - a map of the pairs; of two with one key, the later wins")
        .class("GenericUDFMap")
        .example("_FUNC_('a', 1, 'b', 2, 'a', 3)", r#"{"a":3,"b":2}"#)
        .bind(map);
    r.function("struct", "_FUNC_(x1, x2, ...) - a struct of the values, named col1, col2 and so on")
        .class("GenericUDFStruct")
        .example("_FUNC_(1, 'a')", r#"{"col1":1,"col2":"a"}"#)
        .bind(|call| {
            call.arity(1..)?;
            let fields = numbered_fields(call.args.iter().map(|arg| arg.ty.clone()));
            structure(call, fields)
        });
    r.function("named_struct", "_FUNC_(name1, x1, ...) - a struct of the values, with the given names")
        .class("GenericUDFNamedStruct")
        .example("_FUNC_('n', 1, 's', 'a')", r#"{"n":1,"s":"a"}"#)
        .bind(|mut call| {
            call.arity(2..)?;
            in_pairs(&call)?;
            let field = |index| Ok(Field::new(call.constant_str(index)?.to_lowercase(), call.ty(index + 1).clone()));
            let fields = (0..call.args.len()).step_by(2).map(field).collect::<Result<_>>()?;
            call.args = call.args.into_iter().skip(1).step_by(2).collect();
            structure(call, fields)
        });
}

fn in_pairs(call: &Call) -> Result<()> {
    if call.args.len().is_multiple_of(2) { Ok(()) } else { Err(call.wrong("the arguments must be in pairs")) }
}

/// Converts every `step`th argument to one type: STRING, if none of them has any.
fn unify(call: &mut Call, first: usize, step: usize) -> Result<HiveType> {
    let indexes = (first..call.args.len()).step_by(step);
    let ty = Some(call.common_type(indexes.clone())?).filter(|ty| !ty.is_void()).unwrap_or(HiveType::String);
    indexes.into_iter().try_for_each(|index| call.cast(index, &ty))?;
    Ok(ty)
}

/// The values of all columns for the first row, then for the second, and so on.
fn row_by_row(columns: &[&Column], rows: usize, ty: &HiveType) -> Result<ArrayRef> {
    if columns.is_empty() {
        return Ok(ty.empty_array());
    }
    let sources: Vec<_> = columns.iter().map(|column| column.array.as_ref()).collect();
    let picks = (0..rows).flat_map(|row| columns.iter().map(move |column| column.index(row)).enumerate());
    interleave(&sources, &picks.collect::<Vec<_>>()).map_err(internal)
}

fn array(mut call: Call) -> Result<Typed> {
    let element = unify(&mut call, 0, 1)?;
    call.kernel(HiveType::array(element.clone()), move |batch| {
        let elements = row_by_row(&batch.columns.iter().collect::<Vec<_>>(), batch.rows, &element)?;
        Ok(layout::list(OffsetBuffer::from_repeated_length(batch.columns.len(), batch.rows), elements, None))
    })
}

fn map(mut call: Call) -> Result<Typed> {
    in_pairs(&call)?;
    (0..call.args.len())
        .step_by(2)
        .try_for_each(|index| call.require(index, "a primitive key", HiveType::is_primitive))?;
    let types = [unify(&mut call, 0, 2)?, unify(&mut call, 1, 2)?];
    call.kernel(HiveType::map(types[0].clone(), types[1].clone()), move |batch| {
        let [keys, values] = [0, 1].map(|side| {
            row_by_row(&batch.columns.iter().skip(side).step_by(2).collect::<Vec<_>>(), batch.rows, &types[side])
        });
        let (keys, pairs) = (keys?, batch.columns.len() / 2);
        let bytes = Keys::new(&keys)?;
        let mut ends = ListEnds::with_capacity(batch.rows);
        let mut kept: Vec<u32> = Vec::with_capacity(keys.len());
        for row in 0..batch.rows {
            let start = kept.len();
            for pair in (row * pairs..(row + 1) * pairs).filter(|&pair| keys.is_valid(pair)) {
                match kept[start..].iter_mut().find(|earlier| bytes.get(**earlier as usize) == bytes.get(pair)) {
                    Some(earlier) => *earlier = pair as u32,
                    None => kept.push(pair as u32),
                }
            }
            ends.end(kept.len(), true)?;
        }
        Ok(ends.map(take(&keys, kept.clone())?, take(&values?, kept)?))
    })
}

fn structure(call: Call, fields: Vec<Field>) -> Result<Typed> {
    call.kernel(HiveType::structure(fields.clone()), move |batch| {
        Ok(layout::structure(&fields, batch.arrays()?, None, batch.rows))
    })
}
