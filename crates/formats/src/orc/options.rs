//! The `orc.*` options. A table's property wins over the session's setting, and that over its older `hive.` name.

use skep_base::settings::parse_size;
use skep_base::{Error, Result, Settings};
use skep_orc::{Codec, WriteOptions};

use crate::Properties;

const OLDER_NAMES: &[(&str, &str)] = &[
    ("orc.compress", "hive.exec.orc.default.compress"),
    ("orc.compress.size", "hive.exec.orc.default.buffer.size"),
    ("orc.compression.strategy", "hive.exec.orc.compression.strategy"),
    ("orc.dictionary.key.threshold", "hive.exec.orc.dictionary.key.size.threshold"),
    ("orc.row.index.stride", "hive.exec.orc.default.row.index.stride"),
    ("orc.stripe.size", "hive.exec.orc.default.stripe.size"),
    ("orc.write.format", "hive.exec.orc.write.format"),
];

/// Each is parsed when it is needed, so that a bad option for writing doesn't keep a table from being read.
pub struct Options {
    properties: Properties,
    settings: Settings,
}

impl Options {
    pub fn new(properties: &Properties, settings: &Settings) -> Self {
        Self { properties: properties.clone(), settings: settings.clone() }
    }

    /// How many levels of structs are matched by position, starting with the row.
    pub fn positional_levels(&self) -> Result<usize> {
        if self.flag("orc.force.positional.evolution")? {
            self.number("orc.force.positional.evolution.level")
        } else {
            Ok(0)
        }
    }

    pub fn is_transactional(&self) -> bool {
        self.properties.get("transactional").is_some_and(|value| value.eq_ignore_ascii_case("true"))
    }

    pub fn proleptic_by_default(&self) -> Result<bool> {
        self.flag("orc.proleptic.gregorian.default")
    }

    pub fn for_writing(&self) -> Result<WriteOptions> {
        if !self.text("orc.encrypt").is_empty() {
            return Err(Error::unsupported("encrypting ORC columns (orc.encrypt)"));
        }
        let codec = |name: &str| Codec::ALL.into_iter().find(|codec| codec.name().eq_ignore_ascii_case(name));
        let size = |key| self.parsed(key, "a number of bytes", |text| Some(parse_size(text)? as usize));
        Ok(WriteOptions {
            codec: self.parsed("orc.compress", "NONE, ZLIB, SNAPPY, LZO, LZ4 or ZSTD", codec)?,
            block_size: size("orc.compress.size")?,
            thorough: self.either("orc.compression.strategy", "COMPRESSION", "SPEED")?,
            stripe_size: size("orc.stripe.size")?,
            stripe_rows: self.number("orc.stripe.row.count")?,
            row_index_stride: if self.flag("orc.create.index")? {
                self.number::<u32>("orc.row.index.stride")? as usize
            } else {
                0
            },
            dictionary_threshold: self.number("orc.dictionary.key.threshold")?,
            direct_columns: self.names("orc.column.encoding.direct"),
            bloom_columns: self.names("orc.bloom.filter.columns"),
            bloom_false_positives: self.number("orc.bloom.filter.fpp")?,
            proleptic: self.flag("orc.proleptic.gregorian")?,
            version_0_11: self.parsed("orc.write.format", "0.11 or 0.12", |version| match version {
                "0.11" => Some(true),
                // The draft of version 2 holds the same values in encodings that few can read.
                "0.12" | "UNSTABLE-PRE-2.0" => Some(false),
                _ => None,
            })?,
        })
    }

    fn text(&self, key: &str) -> &str {
        let older = || self.settings.explicit(OLDER_NAMES.iter().find(|(name, _)| *name == key)?.1);
        let chosen = self.properties.get(key).map(String::as_str).or(self.settings.explicit(key)).or_else(older);
        chosen.unwrap_or_else(|| self.settings.text(key)).trim()
    }

    fn parsed<T>(&self, key: &str, expected: &str, parse: impl FnOnce(&str) -> Option<T>) -> Result<T> {
        let text = self.text(key);
        parse(text).ok_or_else(|| Error::execution(format_args!("{key} is '{text}', but must be {expected}")))
    }

    fn number<T: std::str::FromStr>(&self, key: &str) -> Result<T> {
        self.parsed(key, "a number", |text| text.parse().ok())
    }

    fn flag(&self, key: &str) -> Result<bool> {
        self.either(key, "true", "false")
    }

    /// Whether it is the first of the two words.
    fn either(&self, key: &str, first: &str, second: &str) -> Result<bool> {
        let place = |text: &str| [first, second].iter().position(|word| word.eq_ignore_ascii_case(text));
        Ok(self.parsed(key, &format!("{first} or {second}"), place)? == 0)
    }

    fn names(&self, key: &str) -> Vec<String> {
        let names = self.text(key).split(',').map(|name| name.trim().replace('`', ""));
        names.filter(|name| !name.is_empty()).collect()
    }
}
