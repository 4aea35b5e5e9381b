//! The order of a map's entries. Hive passes Avro's maps through a Java `HashMap`, so queries see them in its order.

use arrow::array::{ArrayRef, AsArray, UInt32Array};
use arrow::compute::take;
use bstr::ByteSlice;
use skep_base::{Error, Result};
use skep_types::{HiveType, layout};

/// The column with each of its maps, at any depth, in the order of their keys' buckets.
pub fn in_hash_order(array: &ArrayRef, ty: &HiveType) -> Result<ArrayRef> {
    if !ty.contains(&|ty| matches!(ty, HiveType::Map(..))) {
        return Ok(array.clone());
    }
    let members = layout::members(array, ty).iter().zip(ty.children());
    let mut members = members.map(|(member, ty)| in_hash_order(member, ty)).collect::<Result<Vec<_>>>()?;
    if let HiveType::Map(..) = ty {
        let hashes: Vec<_> = members[0].as_binary_view().iter().map(|key| hash(key.unwrap_or_default())).collect();
        let mut order = Vec::from_iter(0..hashes.len() as u32);
        for ends in array.as_map().offsets().windows(2) {
            let entries = &mut order[ends[0] as usize..ends[1] as usize];
            // A table starts with 16 buckets, and doubles when it is over three quarters full.
            let buckets = (entries.len() * 4).div_ceil(3).next_power_of_two().max(16);
            entries.sort_by_key(|&entry| hashes[entry as usize] as usize & (buckets - 1));
        }
        let order = UInt32Array::from(order);
        for member in &mut members {
            *member = take(member, &order, None).map_err(Error::execution)?;
        }
    }
    Ok(layout::with_members(array, ty, members))
}

/// The hash code of a Java string, with its high half folded into the low one.
fn hash(key: &[u8]) -> u32 {
    let add = |code: u32, unit: &u16| code.wrapping_mul(31).wrapping_add(u32::from(*unit));
    let code = key.chars().fold(0, |code, letter| letter.encode_utf16(&mut [0; 2]).iter().fold(code, add));
    code ^ code >> 16
}
