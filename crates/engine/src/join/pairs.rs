//! Listing the pairs of rows that have equal keys.

use std::ops::Range;

use arrow::array::UInt32Array;

use super::index::{NO_ROW, Rows};
use crate::operator::BATCH_ROWS;

/// Rows of the two sides that belong together, in the order of the probe side.
pub struct Pairs {
    pub build: UInt32Array,
    pub probe: UInt32Array,
}

/// How far the pairs of a batch have been listed: up to a probe row, and `done` of its matches.
#[derive(Default)]
pub struct Cursor {
    pub row: usize,
    done: usize,
}

impl Cursor {
    /// Given a probe row and all its matches, `wanted` tells which of those matter. Others may be listed too.
    pub fn next_pairs(
        &mut self,
        numbers: &[u32],
        rows: &Rows,
        mut wanted: impl FnMut(usize, &[u32]) -> Range<usize>,
    ) -> Pairs {
        if let Rows::Unique(rows) = rows {
            self.row = numbers.len();
            return unique_pairs(numbers, rows);
        }
        let (mut build, mut probe) = (Vec::with_capacity(BATCH_ROWS), Vec::with_capacity(BATCH_ROWS));
        while let Some(number) = numbers.get(self.row) {
            let all = rows.of(*number);
            let wanted = wanted(self.row, all);
            let start = wanted.start.max(self.done);
            let matches = all.get(start..wanted.end.min(all.len())).unwrap_or_default();
            let taken = matches.len().min(BATCH_ROWS - build.len());
            for row in &matches[..taken] {
                build.push(*row);
                probe.push(self.row as u32);
            }
            if taken < matches.len() {
                self.done = start + taken;
                break;
            }
            *self = Self { row: self.row + 1, done: 0 };
        }
        Pairs { build: build.into(), probe: probe.into() }
    }
}

pub fn unique_pairs(numbers: &[u32], rows: &[u32]) -> Pairs {
    let (mut build, mut probe, mut count) = (vec![0; numbers.len()], vec![0; numbers.len()], 0);
    // Writing every row and counting only matches avoids a branch that can't be predicted.
    for (row, number) in (0..).zip(numbers) {
        let found = rows[*number as usize];
        (build[count], probe[count]) = (found, row);
        count += usize::from(found != NO_ROW);
    }
    build.truncate(count);
    probe.truncate(count);
    Pairs { build: build.into(), probe: probe.into() }
}
