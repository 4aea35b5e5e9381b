//! The tokenizer: finds the first fields of each row, as many as reach the last column that is wanted.

use memchr::memmem::Finder;

use crate::bitmask::{self, BLOCK, Kernel, Matcher};
use crate::scan::Selection;
use crate::serde::{Records, Span};

/// How many separators are listed without a branch.
const STEP: usize = 4;

pub struct Fields {
    count: usize,
    separator: Finder<'static>,
    escape: Option<u8>,
    last_takes_rest: bool,
    /// For each row, where each field starts and where one more would. A missing field starts where the next does.
    starts: Vec<u32>,
}

impl Fields {
    pub fn new(count: usize, separator: Vec<u8>, escape: Option<u8>, last_takes_rest: bool) -> Self {
        Self { count, separator: Finder::new(&separator).into_owned(), escape, last_takes_rest, starts: Vec::new() }
    }

    pub fn find(&mut self, records: &Records) {
        if self.count == 0 {
            return;
        }
        let (stride, gap) = (self.count + 1, self.separator.needle().len() as u32);
        self.starts.resize(records.len() * stride + BLOCK + STEP, 0);
        let escape = self.escape.filter(|&escape| memchr::memchr(escape, &records.data).is_some());
        match (self.separator.needle(), escape) {
            (&[separator], None) => bitmask::run(Plain { records, separator, stride, starts: &mut self.starts }),
            _ => self.find_slowly(records, escape),
        }
        if self.last_takes_rest {
            for (starts, span) in self.starts.chunks_exact_mut(stride).zip(&records.spans) {
                starts[self.count] = span.end + gap;
            }
        }
    }

    /// For long separators, and rows with escapes.
    fn find_slowly(&mut self, records: &Records, escape: Option<u8>) {
        let gap = self.separator.needle().len();
        for (starts, span) in self.starts.chunks_exact_mut(self.count + 1).zip(&records.spans) {
            let (mut start, end) = (span.start as usize, span.end as usize);
            for slot in starts {
                *slot = start as u32;
                let Some(rest) = records.data.get(start..end) else { continue };
                let length = match (self.separator.needle(), escape) {
                    (&[separator], Some(_)) => position(rest, separator, escape),
                    _ => self.separator.find(rest),
                };
                start += length.unwrap_or(rest.len()) + gap;
            }
        }
    }

    /// Whether a row has all the fields that are looked for.
    #[inline]
    pub fn reach(&self, row: usize) -> bool {
        self.count == 0 || self.starts[self.last(row) - 1] < self.starts[self.last(row)]
    }

    /// What follows those fields in a row.
    #[inline]
    pub fn rest<'a>(&self, records: &'a Records, row: usize) -> &'a [u8] {
        records.data.get(self.starts[self.last(row)] as usize..records.spans[row].end as usize).unwrap_or_default()
    }

    fn last(&self, row: usize) -> usize {
        row * (self.count + 1) + self.count
    }

    /// Replaces `spans` with the selected cells of one column.
    pub fn column(&self, position: usize, rows: &Selection, spans: &mut Vec<Span>) {
        let (stride, gap) = (self.count + 1, self.separator.needle().len() as u32);
        let span = |starts: &[u32]| match starts[1] - starts[0] {
            0 => Span::MISSING,
            length => Span { start: starts[0], length: length - gap },
        };
        let starts = &self.starts[position..];
        spans.clear();
        match rows {
            Selection::All(rows) => spans.extend((0..*rows).map(|row| span(&starts[row * stride..][..2]))),
            Selection::Rows(rows) => spans.extend(rows.iter().map(|&row| span(&starts[row as usize * stride..][..2]))),
        }
    }
}

/// The first `separator` that isn't escaped.
pub fn position(text: &[u8], separator: u8, escape: Option<u8>) -> Option<usize> {
    let mut at = 0;
    while let Some(&byte) = text.get(at) {
        if byte == separator {
            return Some(at);
        }
        at += 1 + usize::from(Some(byte) == escape);
    }
    None
}

/// A separator of one byte, and no escapes.
struct Plain<'a> {
    records: &'a Records,
    separator: u8,
    stride: usize,
    starts: &'a mut [u32],
}

impl Kernel for Plain<'_> {
    type Output = ();

    /// A row may write beyond its own entries, into those that the next rows fill later.
    #[inline(always)]
    fn run<M: Matcher>(self) {
        let Self { records, separator, stride, starts } = self;
        let data = records.data.as_slice();
        for (row, span) in records.spans.iter().enumerate() {
            let starts = &mut starts[row * stride..];
            starts[0] = span.start;
            let (mut found, mut at, end) = (1, span.start as usize, span.end as usize);
            while found < stride && at < end {
                let inside = u64::MAX >> BLOCK.saturating_sub(end - at);
                let separators = M::find(data, at, [separator]) & inside;
                bitmask::list::<STEP>(separators, at as u32 + 1, &mut starts[found..][..BLOCK]);
                found += separators.count_ones() as usize;
                at += BLOCK;
            }
            if found < stride {
                starts[found] = span.end + 1;
                starts[found + 1..stride].fill(span.end + 1);
            }
        }
    }
}
