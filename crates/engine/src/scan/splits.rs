//! The pieces of files that threads take in turn.

use std::ops::Range;

use parking_lot::Mutex;

use super::files::Selection;

const SMALLEST: u64 = 1 << 20;
const LARGEST: u64 = 32 << 20;
/// Enough that the threads end together, though splits differ in cost.
const SPLITS_PER_THREAD: u64 = 16;

#[derive(Clone, Debug)]
pub struct Split {
    /// An index into [`Selection::files`].
    pub file: usize,
    pub range: Range<u64>,
}

/// Hands out splits in the order of the files.
pub struct Splits(Mutex<Box<dyn Iterator<Item = Split> + Send>>);

impl Splits {
    /// Cuts the `wanted` files into pieces of `size` bytes, or of a size that suits `threads` if that is 0.
    pub fn new(selection: &Selection, wanted: Vec<usize>, threads: usize, size: u64) -> Self {
        let total: u64 = wanted.iter().map(|file| selection.files[*file].bytes()).sum();
        let size = match size {
            0 if threads == 1 => u64::MAX,
            0 => (total / (threads as u64 * SPLITS_PER_THREAD)).clamp(SMALLEST, LARGEST),
            size => size,
        };
        let cut = |file: usize| {
            let selected = &selection.files[file];
            (
                file,
                selected.range.clone(),
                if selected.is_splittable() { size.min(selected.bytes()) } else { selected.bytes() },
            )
        };
        let files: Vec<_> = wanted.into_iter().map(cut).collect();
        let splits = files.into_iter().flat_map(|(file, Range { start, end }, size)| {
            (start..end).step_by(size as usize).map(move |start| Split { file, range: start..end.min(start + size) })
        });
        Self(Mutex::new(Box::new(splits)))
    }

    pub fn next(&self) -> Option<Split> {
        self.0.lock().next()
    }
}
