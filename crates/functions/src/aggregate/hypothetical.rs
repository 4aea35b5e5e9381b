//! `rank(x) WITHIN GROUP (ORDER BY y)` and its kin: the place that a row with the given values would take.

use std::cmp::Ordering;
use std::collections::HashSet;

use arrow::array::{Array, AsArray};
use arrow::compute::SortOptions;
use arrow::row::{RowConverter, SortField};
use skep_base::{Code, Error, Result, codes};
use skep_types::HiveType;

use super::gather::Gather;
use super::{Aggregate, AggregateCall};
use crate::framework::{Call, Lists, Typed, each_text, each_value, internal};

const PARAMETER_MISMATCH: Code = Code::new(10422, "The number of hypothetical direct arguments");

/// How a group's rows lie to the hypothetical one.
struct Place {
    before: usize,
    different_before: usize,
    tied: usize,
    rows: usize,
}

pub(super) fn bind(call: &mut AggregateCall) -> Result<Aggregate> {
    let (ty, result): (_, fn(Place) -> f64) = match call.name {
        "rank" => (HiveType::BigInt, |place| (place.before + 1) as f64),
        "dense_rank" => (HiveType::BigInt, |place| (place.different_before + 1) as f64),
        "percent_rank" => (HiveType::Double, |place| place.before as f64 / place.rows.max(1) as f64),
        "cume_dist" => (HiveType::Double, |place| (place.before + place.tied + 1) as f64 / (place.rows + 1) as f64),
        name => return Err(Error::coded(codes::NOT_ORDERED_SET, name)),
    };
    let keys = std::mem::take(&mut call.options.order_by);
    if keys.len() != call.args.len() {
        let detail = format!("({}) must match the number of ordering columns ({})", call.args.len(), keys.len());
        return Err(Error::coded(PARAMETER_MISMATCH, detail));
    }
    let (mut given, mut actual, mut fields) = (Vec::new(), Vec::new(), Vec::new());
    for (value, (key, ascending, nulls_first)) in std::mem::take(&mut call.args).into_iter().zip(keys) {
        let (value, key) = crate::comparable(value, key, call.context)?;
        fields.push(SortField::new_with_options(key.ty.arrow(), SortOptions::new(!ascending, nulls_first)));
        call.constants += &format!("[{ascending},{nulls_first}]");
        given.push(value);
        actual.push(key);
    }
    call.args = [given, actual].concat();
    let name = format!("placed{}", call.constants);
    call.combine(&name, |call| placed(call, fields))?;

    let layout = ty.arrow();
    let gather = Gather::new(&HiveType::Binary, move |groups| {
        let lists = Lists::of(&groups);
        let placed = lists.elements.as_binary_view();
        let results = each_value(groups.len(), None, &HiveType::Double, &mut |group| {
            let rows = lists.range(group);
            let lying =
                |side: Ordering| rows.clone().map(|row| placed.value(row)).filter(move |key| key[0] == side as u8);
            Ok(Some(result(Place {
                before: lying(Ordering::Less).count(),
                different_before: lying(Ordering::Less).collect::<HashSet<_>>().len(),
                tied: lying(Ordering::Equal).count(),
                rows: rows.len(),
            })))
        })?;
        arrow::compute::cast(&results, &layout).map_err(internal)
    });
    Ok(Aggregate::new(ty, gather))
}

/// A byte that says how the row's keys compare to the given values, then the keys.
fn placed(call: Call, fields: Vec<SortField>) -> Result<Typed> {
    let converter = RowConverter::new(fields).map_err(internal)?;
    call.kernel(HiveType::Binary, move |batch| {
        let columns = batch.arrays()?;
        let (given, actual) = columns.split_at(columns.len() / 2);
        let given = converter.convert_columns(given).map_err(internal)?;
        let actual = converter.convert_columns(actual).map_err(internal)?;
        each_text(batch.rows, None, &mut |row, out| {
            out.push(actual.row(row).cmp(&given.row(row)) as u8);
            out.extend_from_slice(actual.row(row).data());
            Ok(Some(()))
        })
    })
}
