//! The conversions of `printf` for dates and times, such as `%tF`.

use skep_types::Zone;
use skep_types::pattern::{Dialect, Pattern};

pub(super) enum TimePart {
    Pattern(Pattern),
    /// A pattern, and what is then done to its text.
    Changed(Pattern, fn(&str) -> String),
    /// The units since 1970, each of so many nanoseconds.
    Count(i128),
}

impl TimePart {
    /// The conversion that this letter after `%t` stands for.
    pub fn of(letter: char) -> Option<Self> {
        let compile = |pattern| Pattern::compile(pattern, Dialect::Simple).ok();
        let pattern = match letter {
            's' => return Some(Self::Count(1_000_000_000)),
            'Q' => return Some(Self::Count(1_000_000)),
            'p' => return Some(Self::Changed(compile("a")?, str::to_lowercase)),
            'C' => return Some(Self::Changed(compile("yyyy")?, |year| year[..year.len() - 2].to_owned())),
            'H' => "HH",
            'I' => "hh",
            'k' => "H",
            'l' => "h",
            'M' => "mm",
            'S' => "ss",
            'L' => "SSS",
            'N' => "SSS000000",
            'z' => "Z",
            'Z' => "z",
            'B' => "MMMM",
            'b' | 'h' => "MMM",
            'A' => "EEEE",
            'a' => "EEE",
            'Y' => "yyyy",
            'y' => "yy",
            'j' => "DDD",
            'm' => "MM",
            'd' => "dd",
            'e' => "d",
            'R' => "HH:mm",
            'T' => "HH:mm:ss",
            'r' => "hh:mm:ss a",
            'D' => "MM/dd/yy",
            'F' => "yyyy-MM-dd",
            'c' => "EEE MMM dd HH:mm:ss z yyyy",
            _ => return None,
        };
        compile(pattern).map(Self::Pattern)
    }

    /// `instant` is in nanoseconds.
    pub fn text(&self, instant: i128, zone: &Zone) -> String {
        let written = |pattern: &Pattern| {
            let mut text = Vec::new();
            pattern.write_instant(instant, zone, &mut text);
            String::from_utf8_lossy(&text).into_owned()
        };
        match self {
            Self::Pattern(pattern) => written(pattern),
            Self::Changed(pattern, change) => change(&written(pattern)),
            Self::Count(unit) => (instant / unit).to_string(),
        }
    }
}
