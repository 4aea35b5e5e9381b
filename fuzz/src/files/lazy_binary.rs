//! One LazyBinary row after the line. It is framed here, so that no change to it breaks the lengths around it.

use skep_formats::classes::LAZY_BINARY_SERDE;

use super::{Table, seeds};

/// The lengths of the record and of its key, the empty key, and the length of the row.
fn frame(row_bytes: usize) -> Vec<u8> {
    [8 + row_bytes, 4, 0, row_bytes].map(|number| (number as u32).to_be_bytes()).concat()
}

pub fn check(input: &[u8]) -> bool {
    let Some((table, row)) = Table::split(input) else { return false };
    let Ok(header) = table.write(&[]) else { return false };
    table.check(&[&header, &frame(row.len()), row].concat())
}

pub fn seeds() -> Vec<Vec<u8>> {
    let mut seeds = Vec::new();
    for (types, rows) in seeds::samples() {
        let line = format!("sequencefile\t{types}\tserde={LAZY_BINARY_SERDE}");
        let table = Table::parse(&line).unwrap();
        let start = table.write(&[]).unwrap().len() + frame(0).len();
        for row in 0..3 {
            let file = table.write(&[rows.slice(row, 1)]).unwrap();
            seeds.push([line.as_bytes(), b"\n", &file[start..]].concat());
        }
    }
    seeds
}
