//! Searching, sorting and combining arrays.

use std::cmp::Ordering;
use std::ops::Range;

use arrow::array::Array;
use arrow::row::{Row, Rows};
use foldhash::HashSet;
use skep_base::Result;
use skep_types::{HiveType, coerce};

use super::member;
use crate::framework::{Call, Keys, Lists, Registry, Typed, concat, each_value, pick_lists, sort_keys, take};

pub(super) fn register(r: &mut Registry) {
    r.function("array_contains", "_FUNC_(a, x) - whether x is an element of a; never NULL")
        .class("GenericUDFArrayContains")
        .example("_FUNC_(array(1, 2), 2), _FUNC_(array(1, NULL), 2)", "true\tfalse")
        .bind(contains);
    r.function("array_remove", "_FUNC_(a, x) - a without the elements that equal x")
        .example("_FUNC_(array(1, 2, 1), 1)", "[2]")
        .bind(remove);
    r.function("array_distinct", "_FUNC_(a) - a without repeated elements")
        .example("_FUNC_(array(2, 1, 2))", "[2,1]")
        .bind(|mut call| {
            call.arity(1..=1)?;
            call.args.push(call.args[0].clone());
            combine(call, Combination::Union)
        });
    r.function("array_union", "_FUNC_(a, b) - the different elements of a and b")
        .example("_FUNC_(array(1, 2), array(2, 3))", "[1,2,3]")
        .bind(|call| combine(call, Combination::Union));
    r.function("array_intersect", "_FUNC_(a, b) - the different elements of a that are in b")
        .example("_FUNC_(array(1, 2), array(2, 3))", "[2]")
        .bind(|call| combine(call, Combination::Intersection));
    r.function("array_except", "_FUNC_(a, b) - the different elements of a that aren't in b")
        .example("_FUNC_(array(1, 2), array(2, 3))", "[1]")
        .bind(|call| combine(call, Combination::Difference));
    r.function("array_min", "_FUNC_(a) - the least element that isn't NULL")
        .example("_FUNC_(array(2, NULL, 1))", "1")
        .bind(|call| extreme(call, Ordering::Less));
    r.function("array_max", "_FUNC_(a) - the greatest element that isn't NULL")
        .example("_FUNC_(array(2, NULL, 1))", "2")
        .bind(|call| extreme(call, Ordering::Greater));
    r.function(
        "array_slice",
        "_FUNC_(a, start, n) - n elements of a from position start, counted from 0; none if a has too few",
    )
    .example("_FUNC_(array(1, 2, 3, 4), 1, 2)", "[2,3]")
    .bind(slice);
    r.function("sort_array", "_FUNC_(a) - a in ascending order, with NULLs first")
        .class("GenericUDFSortArray")
        .example("_FUNC_(array('b', NULL, 'a'))", r#"[null,"a","b"]"#)
        .bind(|call| {
            call.arity(1..=1)?;
            if matches!(element_type(&call, 0)?, HiveType::Union(_)) {
                return Err(call.mismatch(0, "an array of primitives, structs, arrays or maps"));
            }
            sort(call, None, false)
        });
    r.function(
        "sort_array_by",
        "_FUNC_(a, field, ... [, 'ASC' | 'DESC']) - an array of structs, sorted by the named fields",
    )
    .class("GenericUDFSortArrayByField")
    .example("_FUNC_(array(struct(1, 'a'), struct(2, 'b')), 'col2', 'DESC').col1", "[2,1]")
    .bind(sort_by_fields);
}

fn element_type(call: &Call, index: usize) -> Result<HiveType> {
    match call.ty(index) {
        HiveType::Array(element) => Ok((**element).clone()),
        _ => Err(call.mismatch(index, "an array")),
    }
}

/// The type in which the first argument's elements are compared with values of argument 2. Text and numbers don't mix.
fn shared_type(call: &Call, other: &HiveType) -> Result<HiveType> {
    let element = element_type(call, 0)?;
    let alike = element.is_void() || other.is_void() || element.is_string() == other.is_string();
    coerce::common(&element, other)
        .filter(|_| alike)
        .ok_or_else(|| call.mismatch(1, format!("of the elements' type {element}")))
}

/// Gives the elements of the first argument and the second argument one type.
fn unify_with_element(call: &mut Call) -> Result<HiveType> {
    call.arity(2..=2)?;
    let shared = shared_type(call, call.ty(1))?;
    let array = HiveType::array(shared.clone());
    call.cast(0, &array)?;
    call.cast(1, &shared)?;
    Ok(array)
}

fn contains(mut call: Call) -> Result<Typed> {
    unify_with_element(&mut call)?;
    call.require(1, "of a type that can be compared", super::is_ordered)?;
    call.args = call.args.into_iter().map(crate::key).collect();
    call.kernel(HiveType::Boolean, |batch| {
        let (lists, wanted, nulls) = (Lists::new(&batch.columns[0]), &batch.columns[1], batch.nulls());
        let (keys, wanted_keys) = (Keys::new(&lists.elements)?, Keys::new(&wanted.array)?);
        each_value(batch.rows, None, &HiveType::Boolean, &mut |row| {
            let is_wanted = |at| keys.get(at) == wanted_keys.get(wanted.index(row)) && lists.elements.is_valid(at);
            Ok(Some(nulls.as_ref().is_none_or(|nulls| nulls.is_valid(row)) && lists.range(row).any(is_wanted)))
        })
    })
}

fn remove(mut call: Call) -> Result<Typed> {
    let result = unify_with_element(&mut call)?;
    call.kernel(result, |batch| {
        let (lists, unwanted) = (Lists::new(&batch.columns[0]), &batch.columns[1]);
        let (keys, unwanted_keys) = (sort_keys(&lists.elements)?, sort_keys(&unwanted.array)?);
        pick_lists(batch.rows, &lists.elements, &mut |row, chosen| {
            let unwanted =
                unwanted.array.is_valid(unwanted.index(row)).then(|| unwanted_keys.row(unwanted.index(row)))?;
            chosen.extend(lists.get(row)?.filter(|&at| keys.row(at) != unwanted).map(|at| at as u32));
            Some(())
        })
    })
}

#[derive(Clone, Copy, PartialEq)]
enum Combination {
    Union,
    Intersection,
    Difference,
}

fn combine(mut call: Call, how: Combination) -> Result<Typed> {
    call.arity(2..=2)?;
    let result = HiveType::array(shared_type(&call, &element_type(&call, 1)?)?);
    call.cast(0, &result)?;
    call.cast(1, &result)?;
    call.kernel(result, move |batch| {
        let (left, right) = (Lists::new(&batch.columns[0]), Lists::new(&batch.columns[1]));
        let elements = concat(&[left.elements.clone(), right.elements.clone()])?;
        let keys = sort_keys(&elements)?;
        let (mut seen, mut in_right) = (HashSet::<Row>::default(), HashSet::<Row>::default());
        pick_lists(batch.rows, &elements, &mut |row, chosen| {
            let lefts = left.get(row)?;
            let mut rights =
                right.get(row).map(|Range { start, end }| start + left.elements.len()..end + left.elements.len())?;
            seen.clear();
            in_right.clear();
            if how != Combination::Union {
                in_right.extend(rights.by_ref().map(|at| keys.row(at)));
            }
            let belongs = |key: Row| in_right.contains(&key) == (how == Combination::Intersection);
            let members = lefts.chain(rights).filter(|&at| belongs(keys.row(at)) && seen.insert(keys.row(at)));
            chosen.extend(members.map(|at| at as u32));
            Some(())
        })
    })
}

fn extreme(call: Call, better: Ordering) -> Result<Typed> {
    call.arity(1..=1)?;
    let element = element_type(&call, 0)?;
    call.kernel(element, move |batch| {
        let lists = Lists::new(&batch.columns[0]);
        let keys = sort_keys(&lists.elements)?;
        let best = |row| {
            let present = lists.range(row).filter(|&at| lists.elements.is_valid(at));
            present
                .reduce(|best, at| if keys.row(at).cmp(&keys.row(best)) == better { at } else { best })
                .map(|at| at as u32)
        };
        take(&lists.elements, (0..batch.rows).map(best).collect::<Vec<_>>())
    })
}

fn slice(mut call: Call) -> Result<Typed> {
    call.arity(3..=3)?;
    let result = HiveType::array(element_type(&call, 0)?);
    call.coerce(1, &HiveType::Int)?;
    call.coerce(2, &HiveType::Int)?;
    call.kernel(result, |batch| {
        let lists = Lists::new(&batch.columns[0]);
        pick_lists(batch.rows, &lists.elements, &mut |row, chosen| {
            let (start, length) = (batch.columns[1].int(row), batch.columns[2].int(row));
            let whole = lists.get(row)?;
            if let (Ok(start), Ok(length)) = (usize::try_from(start?), usize::try_from(length?))
                && start + length <= whole.len()
            {
                chosen.extend(whole.skip(start).take(length).map(|at| at as u32));
            }
            Some(())
        })
    })
}

fn sort_by_fields(call: Call) -> Result<Typed> {
    call.arity(2..)?;
    let HiveType::Struct(fields) = element_type(&call, 0)? else { return Err(call.mismatch(0, "an array of structs")) };
    let names = (1..call.args.len()).map(|index| call.constant_str(index).map(str::to_lowercase));
    let mut names = names.collect::<Result<Vec<_>>>()?;
    let direction = names.pop_if(|last| call.args.len() > 2 && (last == "asc" || last == "desc"));
    let position = |name: &String| {
        let position = fields.iter().position(|field| field.name.to_lowercase() == *name);
        position.ok_or_else(|| call.wrong(format!("cannot find field {name} in {}", call.ty(0))))
    };
    let positions = names.iter().map(position).collect::<Result<_>>()?;
    sort(call, Some(positions), direction.is_some_and(|direction| direction == "desc"))
}

/// Sorts by the given fields of the elements, or else by the elements themselves.
fn sort(call: Call, fields: Option<Vec<usize>>, descending: bool) -> Result<Typed> {
    let result = call.ty(0).clone();
    call.kernel(result, move |batch| {
        let lists = Lists::new(&batch.columns[0]);
        let keys: Vec<Rows> = match &fields {
            Some(fields) => fields.iter().map(|&at| sort_keys(&member(&lists.elements, at)?)).collect::<Result<_>>()?,
            None => vec![sort_keys(&lists.elements)?],
        };
        let key = |at: u32| keys.iter().map(move |column| column.row(at as usize));
        pick_lists(batch.rows, &lists.elements, &mut |row, chosen| {
            chosen.extend(lists.get(row)?.map(|at| at as u32));
            chosen.sort_by(|&a, &b| if descending { key(b).cmp(key(a)) } else { key(a).cmp(key(b)) });
            Some(())
        })
    })
}
