//! What there is to say about a place in a script.

use serde::ser::{Serialize, SerializeMap, Serializer};
use skep_base::Error;
use skep_driver::Config;
use skep_driver::dry_run::Trap;

use crate::Place;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    Error,
    Warning,
    /// Something that has to be supplied when the script runs.
    Need,
    /// A statement that could not be checked in full.
    Note,
}

impl Severity {
    pub fn name(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Warning => "warning",
            Self::Need => "need",
            Self::Note => "note",
        }
    }
}

/// A kind of finding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Rule {
    pub name: &'static str,
    pub severity: Severity,
}

impl Rule {
    pub const INVALID: Self = Self::new("invalid", Severity::Error);
    pub const UNSUPPORTED: Self = Self::new("unsupported", Severity::Error);
    pub const INSERT_ORDER: Self = Self::new("insert-order", Severity::Warning);
    pub const LOSSY_COMPARISON: Self = Self::new("lossy-comparison", Severity::Warning);
    pub const NOT_IN_NULL: Self = Self::new("not-in-null", Severity::Warning);
    pub const ALL_PARTITIONS: Self = Self::new("all-partitions", Severity::Warning);
    pub const HIVE_VERSION: Self = Self::new("hive-version", Severity::Warning);
    pub const UNREAD: Self = Self::new("unread", Severity::Warning);
    pub const JAVA_CLASS: Self = Self::new("java-class", Severity::Need);
    pub const VARIABLE: Self = Self::new("variable", Severity::Need);
    pub const UNCHECKED: Self = Self::new("unchecked", Severity::Note);

    pub const ALL: [Self; 11] = [
        Self::INVALID,
        Self::UNSUPPORTED,
        Self::INSERT_ORDER,
        Self::LOSSY_COMPARISON,
        Self::NOT_IN_NULL,
        Self::ALL_PARTITIONS,
        Self::HIVE_VERSION,
        Self::UNREAD,
        Self::JAVA_CLASS,
        Self::VARIABLE,
        Self::UNCHECKED,
    ];

    const fn new(name: &'static str, severity: Severity) -> Self {
        Self { name, severity }
    }

    pub(crate) fn of_error(error: &Error) -> Self {
        if error.is_lacking() { Self::UNSUPPORTED } else { Self::INVALID }
    }

    pub(crate) fn of_trap(trap: Trap) -> Self {
        match trap {
            Trap::InsertOrder => Self::INSERT_ORDER,
            Trap::LossyComparison => Self::LOSSY_COMPARISON,
            Trap::NotInNull => Self::NOT_IN_NULL,
            Trap::AllPartitions => Self::ALL_PARTITIONS,
            Trap::HiveVersion => Self::HIVE_VERSION,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Finding {
    pub rule: Rule,
    /// Hive's number for the error.
    pub code: Option<u32>,
    pub message: String,
    pub notes: Vec<String>,
    pub place: Place,
}

impl Finding {
    /// `config` knows which values are secret.
    pub(crate) fn new(rule: Rule, error: &Error, place: Place, config: &Config) -> Self {
        Self {
            rule,
            code: error.code().map(|code| code.number),
            message: config.redact(error.message()),
            notes: error.notes().iter().map(|note| config.redact(note)).collect(),
            place,
        }
    }
}

impl Serialize for Finding {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (line, column) = self.place.line_and_column();
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("severity", self.rule.severity.name())?;
        map.serialize_entry("rule", self.rule.name)?;
        map.serialize_entry("file", &self.place.file.path.to_string_lossy())?;
        map.serialize_entry("line", &line)?;
        map.serialize_entry("column", &column)?;
        map.serialize_entry("code", &self.code)?;
        map.serialize_entry("message", &self.message)?;
        map.serialize_entry("notes", &self.notes)?;
        map.end()
    }
}
