//! The folders of a transactional table or partition, as Hive names them.
//!
//! A write adds a folder and never changes one. Which of them a reader takes depends on the writes that it sees.

use std::cmp::Reverse;

use std::fmt;

use serde::{Deserialize, Serialize};
use skep_base::Result;

use crate::commit::Names;
use crate::{Entry, FileSystems, Location, is_hidden};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Kind {
    /// All rows up to a write.
    Base,
    Delta,
    DeleteDelta,
}

/// `base_0000007`, `delta_0000008_0000008_0000`, `delete_delta_0000008_0000012_v0000031`
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Directory {
    pub kind: Kind,
    /// The write ids that it covers.
    pub first: i64,
    pub last: i64,
    /// Tells apart the folders of one write.
    pub statement: Option<u32>,
    /// The transaction that made it from others.
    pub compaction: Option<i64>,
}

impl Directory {
    pub fn of_write(kind: Kind, write: i64, statement: u32) -> Self {
        let statement = (kind != Kind::Base).then_some(statement);
        Self { kind, first: write, last: write, statement, compaction: None }
    }

    pub fn parse(name: &str) -> Option<Self> {
        let (name, compaction) = match name.rsplit_once("_v") {
            Some((name, id)) => (name, Some(id.parse().ok()?)),
            None => (name, None),
        };
        let prefixes = [("base_", Kind::Base), ("delta_", Kind::Delta), ("delete_delta_", Kind::DeleteDelta)];
        let (numbers, kind) =
            prefixes.into_iter().find_map(|(prefix, kind)| Some((name.strip_prefix(prefix)?, kind)))?;
        let numbers = numbers.split('_').map(|number| number.parse().ok()).collect::<Option<Vec<i64>>>()?;
        let (first, last, statement) = match (kind, &numbers[..]) {
            (Kind::Base, &[write]) => (write, write, None),
            (Kind::Base, _) => return None,
            (_, &[first, last]) => (first, last, None),
            (_, &[first, last, statement]) => (first, last, Some(statement.try_into().ok()?)),
            _ => return None,
        };
        Some(Self { kind, first, last, statement, compaction })
    }

    /// A delta comes before those that it covers. The folders of one write, or of one compaction, are equal.
    fn precedence(&self) -> impl Ord + use<> {
        (self.first, Reverse(self.last), self.statement.is_some(), Reverse(self.compaction))
    }
}

impl fmt::Display for Directory {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { kind, first, last, statement, compaction } = self;
        match kind {
            Kind::Base => write!(f, "base_{last:07}")?,
            Kind::Delta => write!(f, "delta_{first:07}_{last:07}")?,
            Kind::DeleteDelta => write!(f, "delete_delta_{first:07}_{last:07}")?,
        }
        statement.map_or(Ok(()), |statement| write!(f, "_{statement:04}"))?;
        compaction.map_or(Ok(()), |transaction| write!(f, "_v{transaction:07}"))
    }
}

/// What a folder holds, as one snapshot sees it.
#[derive(Debug, Default)]
pub struct Survey {
    /// The files and folders from before the table was transactional, unless a base has taken their place.
    pub originals: Vec<Location>,
    /// The base, if there is one, and the deltas after it, in the order of their writes.
    pub current: Vec<(Directory, Location)>,
    /// What a base or a wider delta has taken the place of.
    pub obsolete: Vec<Location>,
    pub unseen: Vec<(Directory, Location)>,
}

impl Survey {
    fn of(entries: Vec<Entry>, sees: &dyn Fn(&Directory) -> bool) -> Self {
        let (mut survey, mut seen) = (Self::default(), Vec::new());
        for Entry { location, status } in entries.into_iter().filter(|entry| !is_hidden(entry.location.name())) {
            match Directory::parse(location.name()).filter(|_| status.is_folder) {
                None => survey.originals.push(location),
                Some(directory) if sees(&directory) => seen.push((directory, location)),
                Some(directory) => survey.unseen.push((directory, location)),
            }
        }
        let (mut bases, mut deltas): (Vec<_>, Vec<_>) = seen.into_iter().partition(|(it, _)| it.kind == Kind::Base);
        bases.sort_by_key(|(base, _)| (base.last, base.compaction));
        if let Some(base) = bases.pop() {
            survey.current.push(base);
            survey.obsolete = std::mem::take(&mut survey.originals);
            survey.obsolete.extend(bases.into_iter().map(|(_, location)| location));
        }
        deltas.sort_by_key(|(delta, _)| (delta.precedence(), delta.statement));
        for (delta, location) in deltas {
            let adds = |(before, _): &(Directory, _)| {
                delta.last > before.last || (before.kind != Kind::Base && before.precedence() == delta.precedence())
            };
            match survey.current.last().is_none_or(adds) {
                true => survey.current.push((delta, location)),
                false => survey.obsolete.push(location),
            }
        }
        survey
    }

    pub fn base(&self) -> Option<&Directory> {
        self.current.first().map(|(directory, _)| directory).filter(|directory| directory.kind == Kind::Base)
    }
}

/// The 3 of `bucket_00003`, `bucket_00003_1` and `000003_0_copy_1.gz`.
pub fn bucket_in_name(name: &str) -> Option<u32> {
    match name.strip_prefix("bucket_") {
        Some(rest) => rest.split('_').next()?.parse().ok(),
        None => name.split_once('_')?.0.parse().ok(),
    }
}

/// The bucket and the attempt of `bucket_00003_1`.
fn attempt(file: &Entry) -> Option<(u32, u32)> {
    let (bucket, attempt) = file.location.name().strip_prefix("bucket_")?.split_once('_')?;
    Some((bucket.parse().ok()?, attempt.parse().ok()?))
}

impl FileSystems {
    pub fn survey(&self, folder: &Location, sees: &dyn Fn(&Directory) -> bool) -> Result<Survey> {
        Ok(Survey::of(self.list(folder)?, sees))
    }

    /// The data files of a base or delta. Of the attempts at one bucket, only the last counts.
    pub fn directory_files(&self, directory: &Location) -> Result<Vec<Entry>> {
        let mut files = self.data_files(directory)?;
        let attempts: Vec<_> = files.iter().filter_map(attempt).collect();
        let was_retried = |(bucket, number)| attempts.iter().any(|other| other.0 == bucket && other.1 > number);
        files
            .retain(|file| !file.location.name().ends_with("_flush_length") && !attempt(file).is_some_and(was_retried));
        Ok(files)
    }

    /// Moves files into a new base or delta, and waits for the disk. No reader takes it before it is committed.
    pub fn fill_directory(&self, directory: &Location, files: &[Location]) -> Result<()> {
        let mut names = Names::default();
        let moves: Vec<_> = files.iter().map(|file| (file, directory.join(&names.take(file.name())))).collect();
        self.for_each(directory, &moves, |(from, to)| self.rename(from, to))?;
        if self.settings.text("skep.commit.sync") == "never" {
            return Ok(());
        }
        let folders = std::iter::successors(Some(directory.clone()), Location::parent).take(2);
        moves.into_iter().map(|(_, file)| file).chain(folders).try_for_each(|location| self.sync(&location))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::Sandbox;

    #[test]
    fn names_print_as_they_were_read() {
        for name in [
            "base_0000007",
            "base_0000007_v0000012",
            "delta_0000001_0000001_0002",
            "delete_delta_0000001_12345678_v0000003",
        ] {
            assert_eq!(Directory::parse(name).unwrap().to_string(), name);
        }
        for name in ["base_", "base_1_2", "delta_1", "delta_1_x", "delta_1_1_-1", "delta_1_1_vx", "HIVE_UNION_SUBDIR_1"]
        {
            assert_eq!(Directory::parse(name), None, "{name}");
        }
    }

    #[test]
    fn each_write_is_read_from_one_folder() {
        let folders = "base_2 base_9 delta_1_1_0 delta_3_3_0 delta_3_3_1 delete_delta_4_4_0 delta_3_4_v7 \
                       delete_delta_3_4_v7 delta_5_5_0 delta_5_5_1 delete_delta_5_5_0";
        let mut files: Vec<_> = folders.split_whitespace().map(|folder| format!("t/{folder}/bucket_00000")).collect();
        files.push("t/000000_0".to_owned());
        let sandbox = Sandbox::with_files(&files.iter().map(String::as_str).collect::<Vec<_>>());
        let current = |sees: &dyn Fn(&Directory) -> bool| {
            let Survey { originals, current, .. } = sandbox.files.survey(&sandbox.at("t"), sees).unwrap();
            originals.iter().chain(current.iter().map(|(_, at)| at)).map(Location::name).collect::<Vec<_>>().join(" ")
        };
        assert_eq!(current(&|it| it.last <= 1), "000000_0 delta_1_1_0");
        assert_eq!(current(&|it| it.last <= 3), "base_2 delta_3_3_0 delta_3_3_1");
        assert_eq!(
            current(&|it| it.last <= 5),
            "base_2 delete_delta_3_4_v7 delta_3_4_v7 delete_delta_5_5_0 delta_5_5_0 delta_5_5_1"
        );
        assert_eq!(current(&|_| true), "base_9");
    }
}
