//! Moves whole folders together with a change to the catalog, as RENAME and EXCHANGE PARTITION do.
//!
//! A table's journal would move away with its folder, so these moves are recorded in skep's home. Whoever finds the
//! record of a process that died puts the folders where the catalog has them.

use std::collections::HashSet;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use skep_base::{Error, Result};

use crate::commit::bring_back;
use crate::lock::Attempt;
use crate::{Disposal, Entry, FileSystems, Guard, Location, LockMode};

const RECORD: &str = "record";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FolderMove {
    pub from: Location,
    pub to: Location,
    /// Tells [`FileSystems::settle_moves`] whose folder it is.
    pub note: String,
}

#[derive(Serialize, Deserialize)]
struct Record {
    home: Location,
    moves: Vec<FolderMove>,
}

impl FileSystems {
    /// Moves the folders and then has `publish` change the catalog. If anything fails, the folders go back.
    pub fn move_folders(&self, moves: &[FolderMove], publish: impl FnOnce() -> Result<()>) -> Result<()> {
        let mut has_files = false;
        for step in moves {
            has_files = has_files || self.exists(&step.from)?;
        }
        // There is nothing to strand, as in a dry run, which could keep no record either.
        if !has_files {
            self.check_vacant(moves)?;
            return moves.iter().try_for_each(|step| self.make_move(step)).and_then(|()| publish());
        }
        let (record, _alive) = self.record_moves(moves)?;
        let outcome = moves.iter().try_for_each(|step| self.make_move(step)).and_then(|()| publish());
        if let Err(error) = &outcome
            && (error.is_in_doubt() || moves.iter().any(|step| self.take_back(step).is_err()))
        {
            return outcome
                .map_err(|error| error.note("the next statement puts the files where the metastore has them"));
        }
        // A record that stays is harmless.
        let _ = self.remove(&record);
        outcome
    }

    /// Takes back those of the interrupted moves that the catalog `has_missed`.
    pub fn settle_moves(&self, has_missed: &dyn Fn(&FolderMove) -> Result<bool>) -> Result<()> {
        let folder = self.records();
        if self.list(&folder)?.is_empty() {
            return Ok(());
        }
        let _turn = self.acquire(&folder, LockMode::Exclusive)?;
        for Entry { location, .. } in self.list(&folder)? {
            let Attempt::Locked(_abandoned) = self.wait_for(&location, LockMode::Exclusive, Duration::ZERO)? else {
                continue;
            };
            let settle = || {
                for step in self.recorded_moves(&location.join(RECORD))? {
                    if has_missed(&step)? {
                        self.take_back(&step)?;
                    }
                }
                self.remove(&location)
            };
            settle().map_err(|error| error.context(format_args!("Cannot undo the interrupted move in {location}")))?;
        }
        Ok(())
    }

    /// Only a session with the same metastore and the same mounts can judge a move.
    fn records(&self) -> Location {
        let world = ["hive.metastore.uris", "skep.mounts"].map(|key| self.settings.text(key)).join(" ");
        self.home.join(&format!("moves/{:08x}", crc32fast::hash(world.as_bytes())))
    }

    /// The record's folder, and the lock which tells that this process is alive.
    fn record_moves(&self, moves: &[FolderMove]) -> Result<(Location, Option<Guard>)> {
        let records = self.records();
        let folder = records.join(&uuid::Uuid::new_v4().simple().to_string());
        self.create_folder(&records)?;
        let _turn = self.acquire(&records, LockMode::Exclusive)?;
        self.check_vacant(moves)?;
        self.create_folder(&folder)?;
        let alive = self.acquire(&folder, LockMode::Exclusive)?;

        let (draft, record) = (folder.join("draft"), Record { home: self.home.clone(), moves: moves.to_vec() });
        self.write(&draft, &serde_json::to_vec(&record).map_err(Error::execution)?)?;
        self.make_durable([&draft])?;
        self.rename(&draft, &folder.join(RECORD))?;
        self.make_durable([&folder, &records])?;
        Ok((folder, alive))
    }

    /// Whatever is found in a new location will be taken for ours, so no other move may be on its way there.
    fn check_vacant(&self, moves: &[FolderMove]) -> Result<()> {
        let mut claimed = HashSet::new();
        for record in self.list(&self.records())? {
            // One that can't be read has just been finished.
            claimed
                .extend(self.recorded_moves(&record.location.join(RECORD)).into_iter().flatten().map(|step| step.to));
        }
        for FolderMove { to, .. } in moves {
            if claimed.contains(to) || !self.list(to)?.is_empty() {
                return Err(Error::execution(format_args!("The new location {to} already exists")));
            }
        }
        Ok(())
    }

    fn recorded_moves(&self, file: &Location) -> Result<Vec<FolderMove>> {
        if !self.exists(file)? {
            return Ok(Vec::new());
        }
        let Record { home, moves } = serde_json::from_slice(&self.read(file)?).map_err(Error::execution)?;
        let now = |location: Location| location.following(&home, &self.home);
        Ok(moves.into_iter().map(|step| FolderMove { from: now(step.from), to: now(step.to), ..step }).collect())
    }

    fn make_move(&self, FolderMove { from, to, .. }: &FolderMove) -> Result<()> {
        if !self.exists(from)? {
            return self.create_folder(to);
        }
        self.remove_if_empty(to);
        self.rename(from, to)?;
        self.make_durable([from, to].map(Location::parent).iter().flatten())
    }

    /// Where a move is a copy, files may be left over that the old folder still has.
    fn take_back(&self, FolderMove { from, to, .. }: &FolderMove) -> Result<()> {
        bring_back(self, to, from)?;
        self.dispose(to, to, Disposal::Trash)
    }

    fn make_durable<'a>(&self, locations: impl IntoIterator<Item = &'a Location>) -> Result<()> {
        let waits = self.settings.text("skep.commit.sync") != "never";
        locations.into_iter().filter(|_| waits).try_for_each(|location| self.sync(location))
    }
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;
    use crate::testing::Sandbox;

    fn moves(sandbox: &Sandbox) -> [FolderMove; 2] {
        let at = |table: &str, partition| sandbox.at(table).join(partition);
        ["p=1", "p=2"].map(|name| FolderMove { from: at("old", name), to: at("new", name), note: String::new() })
    }

    #[test]
    fn after_faults_at_any_step_the_folders_are_where_the_catalog_has_them() {
        for count in [1, 2, 3, 1_000_000] {
            for first in 0.. {
                let sandbox = Sandbox::with_files(&["old/p=1/a", "old/p=2/b"]);
                let (before, published) = (sandbox.contents("old"), Cell::new(false));
                let (files, faulty) = sandbox.failing(first..first + count);
                let outcome =
                    files.move_folders(&moves(&sandbox), || Ok(faulty.change().map(|_| published.set(true))?));
                sandbox.files.settle_moves(&|_| Ok(!published.get())).unwrap();

                assert_eq!(outcome.is_ok(), published.get(), "fault at {first}");
                let (full, empty) = if published.get() { ("new", "old") } else { ("old", "new") };
                assert_eq!((sandbox.contents(full), sandbox.contents(empty)), (before, vec![]), "fault at {first}");
                assert_eq!(sandbox.files.list(&sandbox.files.records()).unwrap(), [], "fault at {first}");
                if !faulty.has_failed() {
                    break;
                }
            }
        }
    }

    #[test]
    fn two_moves_never_share_a_new_location() {
        let sandbox = Sandbox::with_files(&["old/p=1/a"]);
        let _under_way = sandbox.files.record_moves(&moves(&sandbox)).unwrap();
        assert!(sandbox.files.move_folders(&moves(&sandbox), || Ok(())).is_err());
        assert_eq!(sandbox.contents("old"), ["p=1/a: old/p=1/a"]);
    }

    #[test]
    fn the_moves_of_a_live_process_are_left_alone() {
        let sandbox = Sandbox::with_files(&["old/p=1/a"]);
        sandbox.files.move_folders(&moves(&sandbox), || sandbox.files.settle_moves(&|_| Ok(true))).unwrap();
        assert_eq!(sandbox.contents("new"), ["p=1/a: old/p=1/a"]);
    }
}
