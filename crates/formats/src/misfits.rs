//! What Hive reads without a word, though it is seldom what the file means. skep gives Hive's rows, and says so.

use std::collections::BTreeMap;
use std::fmt::{self, Display};

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

/// A way in which a file doesn't suit its table. Causes come before what follows from them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Flaw {
    NoText,
    OtherSeparator,
    Quotes,
    Padding,
    HeaderAsRow,
    RowAsHeader,
    ColumnOrder,
    Blank,
    OpenQuote,
    LostEscape,
    FewFields,
    ManyFields,
    Unmatched,
    NoJson,
    AfterJson,
    UnknownKeys,
    Cell,
    Fraction,
}

impl Flaw {
    /// What has it, and what is said of one and of several.
    fn wording(self) -> [&'static str; 3] {
        let past = |noun, said| [noun, said, said];
        match self {
            Self::NoText => ["file", "is not plain text, but was read so", "are not plain text, but were read so"],
            Self::OtherSeparator => past("file", "had another separator than the table"),
            Self::Quotes => past("file", "had quotes around fields, which only CSV tables take off"),
            Self::Padding => past("file", "had spaces after the separators, which strings keep"),
            Self::HeaderAsRow => past("file", "had a header that skip.header.line.count did not reach"),
            Self::RowAsHeader => past("file", "lost a row to skip.header.line.count"),
            Self::ColumnOrder => past("file", "had columns in other places than the table, which reads by position"),
            Self::Blank => ["blank line", "was read as a row", "were read as rows"],
            Self::OpenQuote => past("row", "ended inside quotes and lost that field, since a row is one line"),
            Self::LostEscape => past("row", "lost a character that is the table's escapeChar"),
            Self::FewFields => past("row", "had too few fields, and ended in NULLs"),
            Self::ManyFields => past("row", "had too many fields, and lost the last ones"),
            Self::Unmatched => past("line", "did not match input.regex, and gave only NULLs"),
            Self::NoJson => past("line", "held malformed JSON, and gave only NULLs"),
            Self::AfterJson => past("line", "lost what followed the first JSON value"),
            Self::UnknownKeys => past("row", "had no key that is a column, and gave only NULLs"),
            Self::Cell => {
                ["cell", "did not fit its type and was read as NULL", "did not fit their type and were read as NULL"]
            }
            Self::Fraction => ["cell", "lost its fraction", "lost their fractions"],
        }
    }
}

/// How often a statement met a flaw, and where first.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Misfit {
    flaw: Flaw,
    count: u64,
    file: String,
    /// Where the row, or its block, starts in the file.
    offset: u64,
    example: String,
}

impl Display for Misfit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { flaw, count, file, offset, example } = self;
        let [noun, of_one, of_several] = flaw.wording();
        match count {
            1 => write!(f, "1 {noun} {of_one}: ")?,
            _ => write!(f, "{count} {noun}s {of_several}; the first is ")?,
        }
        write!(f, "{example}, in the row at byte {offset} of {file}")
    }
}

/// The tally that all readers of a statement share.
#[derive(Debug, Default)]
pub struct Misfits(Mutex<BTreeMap<Flaw, Misfit>>);

impl Misfits {
    /// Keeps the earliest place, so that the report doesn't depend on which thread was first.
    pub fn add(&self, found: Misfit) {
        let mut all = self.0.lock();
        let known = all.entry(found.flaw).or_insert_with(|| Misfit { count: 0, ..found.clone() });
        let count = known.count + found.count;
        if (&found.file, found.offset) < (&known.file, known.offset) {
            *known = found;
        }
        known.count = count;
    }

    /// One for each flaw that was met.
    pub fn report(&self) -> Vec<Misfit> {
        self.0.lock().values().cloned().collect()
    }
}

/// The flaws of one chunk of rows.
#[derive(Default)]
pub struct Findings(Vec<Finding>);

struct Finding {
    flaw: Flaw,
    count: u64,
    /// The first that has it.
    row: usize,
    example: String,
}

impl Findings {
    #[cold]
    pub fn add(&mut self, flaw: Flaw, row: usize, text: &[u8]) {
        const SHOWN_BYTES: usize = 80;
        if let Some(known) = self.0.iter_mut().find(|known| known.flaw == flaw) {
            return known.count += 1;
        }
        let example = format!("{:?}", String::from_utf8_lossy(&text[..text.len().min(SHOWN_BYTES)]));
        self.0.push(Finding { flaw, count: 1, row, example });
    }

    /// Says more of each example.
    pub fn note(mut self, note: impl Display) -> Self {
        self.0.iter_mut().for_each(|finding| finding.example = format!("{} {note}", finding.example));
        self
    }

    /// `offset` places a row in the file.
    pub fn report(self, misfits: &Misfits, file: &str, offset: impl Fn(usize) -> u64) {
        for Finding { flaw, count, row, example } in self.0 {
            misfits.add(Misfit { flaw, count, file: file.to_owned(), offset: offset(row), example });
        }
    }
}
