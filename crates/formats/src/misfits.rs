//! Cells that Hive reads as NULL because they don't fit their column's type.

use std::fmt::{self, Display};

use parking_lot::Mutex;

/// A count of such cells, and the place of the first.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Misfit {
    pub count: u64,
    pub file: String,
    /// Where the row, or its block, starts in the file.
    pub offset: u64,
    pub column: String,
    pub ty: String,
    pub text: String,
}

impl Display for Misfit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { count, file, offset, column, ty, text } = self;
        match count {
            1 => write!(f, "1 cell did not fit its type and was read as NULL: ")?,
            _ => write!(f, "{count} cells did not fit their type and were read as NULL; the first is ")?,
        }
        write!(f, "{text:?} in column {column} ({ty}), in the row at byte {offset} of {file}")
    }
}

/// The tally that all readers of a statement share.
#[derive(Debug, Default)]
pub struct Misfits(Mutex<Option<Misfit>>);

impl Misfits {
    /// Keeps the earliest place, so that the report doesn't depend on which thread was first.
    pub fn add(&self, found: Misfit) {
        let mut slot = self.0.lock();
        *slot = Some(match slot.take() {
            None => found,
            Some(known) => {
                let count = known.count + found.count;
                let earlier = (&found.file, found.offset) < (&known.file, known.offset);
                Misfit { count, ..if earlier { found } else { known } }
            }
        });
    }

    pub fn report(&self) -> Option<Misfit> {
        self.0.lock().clone()
    }
}
