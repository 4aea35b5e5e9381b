//! Hive's configuration: text keys and values over a table of defaults.

mod known;

use std::collections::BTreeMap;
use std::sync::Arc;

pub use known::{Kind, Setting, all, known, of_answers};

/// A snapshot of the settings. Clones share their values until one changes.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Settings {
    values: Arc<BTreeMap<String, String>>,
}

impl Settings {
    pub fn new() -> Self {
        Self::default()
    }

    pub fn set(&mut self, key: impl Into<String>, value: impl Into<String>) {
        Arc::make_mut(&mut self.values).insert(key.into(), value.into());
    }

    /// Goes back to the default.
    pub fn unset(&mut self, key: &str) {
        Arc::make_mut(&mut self.values).remove(key);
    }

    /// The value that somebody set, leaving the default aside.
    pub fn explicit(&self, key: &str) -> Option<&str> {
        self.values.get(key).map(String::as_str)
    }

    /// Every key that somebody set, in order.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.values.iter().map(|(key, value)| (key.as_str(), value.as_str()))
    }

    /// The value, or else the default of the chosen Hive version.
    pub fn get(&self, key: &str) -> Option<&str> {
        self.explicit(key).or_else(|| self.default_of(key))
    }

    /// Like [`Self::get`], and empty for a key that has no value.
    pub fn text(&self, key: &str) -> &str {
        self.get(key).unwrap_or_default()
    }

    /// As in Hadoop, a value that is neither `true` nor `false` leaves the default in force.
    pub fn flag(&self, key: &str) -> bool {
        self.parsed(key, |value| value.to_ascii_lowercase().parse().ok())
    }

    pub fn int(&self, key: &str) -> i64 {
        self.parsed(key, |value| value.parse().ok())
    }

    /// A number of bytes, written plainly or with a unit, as in `512m` or `2GB`.
    pub fn size(&self, key: &str) -> u64 {
        self.parsed(key, parse_size)
    }

    /// Whether one of the `hive.strict.checks.*` is on. A `hive.mapred.mode` overrides them all.
    pub fn strict(&self, key: &str) -> bool {
        match self.text("hive.mapred.mode") {
            "" => self.flag(key),
            mode => mode == "strict",
        }
    }

    /// The folder that stands for all file systems, if there is one.
    pub fn sandbox(&self) -> Option<&str> {
        self.explicit("skep.sandbox").filter(|folder| !folder.is_empty())
    }

    /// The major version of Hive whose answers are wanted.
    pub fn hive_version(&self) -> u8 {
        self.explicit("skep.hive.version").and_then(|version| version.trim().parse().ok()).unwrap_or(4)
    }

    /// The release that stands for that version.
    pub fn hive_release(&self) -> &'static str {
        match self.hive_version() {
            2 => "2.3.9",
            3 => "3.1.3",
            _ => "4.0.1",
        }
    }

    fn default_of(&self, key: &str) -> Option<&'static str> {
        known(key).map(|setting| setting.default_in(self.hive_version()))
    }

    fn parsed<T: Default>(&self, key: &str, parse: impl Fn(&str) -> Option<T>) -> T {
        let candidates = [self.explicit(key), self.default_of(key)];
        candidates.into_iter().flatten().find_map(|value| parse(value.trim())).unwrap_or_default()
    }
}

/// Reads `1024`, `64k`, `512MB` and the like; units are powers of 1024.
pub fn parse_size(text: &str) -> Option<u64> {
    let text = text.trim().to_ascii_lowercase();
    let (digits, unit) = text.split_at(text.find(|c: char| !c.is_ascii_digit()).unwrap_or(text.len()));
    let power = ["", "k", "m", "g", "t"].iter().position(|known| *known == unit.trim().trim_end_matches('b'))?;
    digits.parse::<u64>().ok()?.checked_mul(1 << (10 * power))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn defaults_follow_the_hive_version() {
        let mut settings = Settings::new();
        assert!(settings.flag("hive.default.nulls.last"));
        settings.set("skep.hive.version", "2");
        assert!(!settings.flag("hive.default.nulls.last"));
        settings.set("hive.default.nulls.last", " TRUE");
        assert!(settings.flag("hive.default.nulls.last"));
    }

    #[test]
    fn sizes_take_units() {
        let sizes = ["12", "2k", "3 MB", "x", "99999999999t"].map(parse_size);
        assert_eq!(sizes, [Some(12), Some(2048), Some(3 << 20), None, None]);
    }

    #[test]
    fn no_key_is_declared_twice() {
        let mut seen = std::collections::HashSet::new();
        let twice: Vec<_> = all().map(|setting| setting.key).filter(|key| !seen.insert(*key)).collect();
        assert_eq!(twice, Vec::<&str>::new());
    }
}
