//! What each fuzz target checks, and the inputs that it starts from. `fuzz/run` runs them.

mod dates;
mod files;
pub mod hiveql;
mod thrift;

use std::fs;
use std::path::{Path, PathBuf};

pub struct Target {
    name: &'static str,
    /// Panics if the input shows a fault. Gives whether the input was accepted.
    pub check: fn(&[u8]) -> bool,
    seeds: fn() -> Vec<Vec<u8>>,
}

pub const HIVEQL: Target = Target { name: "hiveql", check: hiveql::check, seeds: hiveql::seeds };
pub const DATES: Target = Target { name: "dates", check: dates::check, seeds: dates::seeds };
pub const THRIFT: Target = Target { name: "thrift", check: thrift::check, seeds: thrift::seeds };
pub const TEXT: Target = Target { name: "text", check: files::check, seeds: files::seeds::text };
pub const LAZY_BINARY: Target =
    Target { name: "lazy_binary", check: files::lazy_binary::check, seeds: files::lazy_binary::seeds };
pub const SEQUENCE_FILE: Target =
    Target { name: "sequence_file", check: files::check, seeds: files::seeds::sequence_file };
pub const RC_FILE: Target = Target { name: "rc_file", check: files::check, seeds: files::seeds::rc_file };
pub const ORC: Target = Target { name: "orc", check: files::check, seeds: files::seeds::orc };
pub const PARQUET: Target = Target { name: "parquet", check: files::check, seeds: files::seeds::parquet };
pub const AVRO: Target = Target { name: "avro", check: files::check, seeds: files::seeds::avro };

impl Target {
    /// Puts the seeds where `cargo fuzz` looks for its corpus.
    pub fn sow(&self) {
        let corpus = self.folder("corpus");
        fs::create_dir_all(&corpus).unwrap();
        for (number, seed) in (self.seeds)().iter().enumerate() {
            fs::write(corpus.join(format!("seed-{number}")), seed).unwrap();
        }
    }

    fn folder(&self, kind: &str) -> PathBuf {
        Path::new(env!("CARGO_MANIFEST_DIR")).join(kind).join(self.name)
    }
}

/// The libFuzzer program of a [`Target`].
#[macro_export]
macro_rules! program {
    ($target:ident) => {
        libfuzzer_sys::fuzz_target!(init: $crate::$target.sow(), |input: &[u8]| {
            ($crate::$target.check)(input);
        });
    };
}

/// The contents of all files below a folder.
fn contents(folder: PathBuf) -> impl Iterator<Item = Vec<u8>> {
    let entries = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter().flatten();
    entries.filter(|entry| entry.file_type().is_file()).map(|entry| fs::read(entry.path()).unwrap())
}

#[cfg(test)]
mod tests {
    use super::*;

    const ALL: [Target; 10] = [HIVEQL, DATES, THRIFT, TEXT, LAZY_BINARY, SEQUENCE_FILE, RC_FILE, ORC, PARQUET, AVRO];

    /// A fuzzer whose seeds are refused at the door would run clean and find nothing. Many scripts test errors.
    #[test]
    fn seeds_are_accepted() {
        for target in ALL {
            let seeds = (target.seeds)();
            let accepted = seeds.iter().filter(|seed| (target.check)(seed)).count();
            let least = if target.name == HIVEQL.name { seeds.len() / 2 } else { seeds.len() };
            assert!(accepted >= least.max(1), "{}: {accepted} of {}", target.name, seeds.len());
        }
    }

    /// The assertions are those of the checks.
    #[test]
    fn what_was_found_stays_fixed() {
        for target in ALL {
            for input in contents(target.folder("findings")) {
                (target.check)(&input);
            }
        }
    }
}
