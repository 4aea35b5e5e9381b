//! From the changes that a writer wants to the renames that make them.

use std::collections::{HashMap, HashSet};

use skep_base::{Error, Result};

use super::Change;
use super::journal::{Journal, Move};
use crate::lock::WORK_FOLDER;
use crate::{Disposal, Entry, FileSystems, Location};

pub(super) fn moves(
    files: &FileSystems,
    table: &Location,
    staging: &Location,
    changes: Vec<Change>,
) -> Result<Journal> {
    let mut journal = Journal {
        table: table.clone(),
        staging: staging.clone(),
        new_folders: Vec::new(),
        retire: Vec::new(),
        install: Vec::new(),
        disposal: Disposal::Trash,
        note: String::new(),
    };
    let listings = files.for_each(table, &changes, |change| {
        let present = files.list(change.parts().0)?;
        Ok((present.is_empty() && !files.exists(change.parts().0)?, present))
    })?;
    for (change, (is_new, present)) in changes.iter().zip(listings) {
        let (folder, new) = change.parts();
        if is_new {
            journal.new_folders.push(folder.clone());
        }
        let old = match change {
            Change::Append { .. } => Vec::new(),
            Change::Replace { .. } => replaced(folder, &present, new)?,
            Change::Exchange { old, .. } => unchanged(files, old)?,
        };
        let leaving: HashSet<_> = old.iter().collect();
        let staying = present.iter().map(|entry| &entry.location).filter(|location| !leaving.contains(location));
        let mut names = Names::besides(staying.map(Location::name));
        // LOAD DATA may name a file that is in its place already.
        for from in new.iter().filter(|file| file.parent().as_ref() != Some(folder)) {
            journal.install.push(Move { from: from.clone(), to: folder.join(&names.take(from.name())) });
        }
        for from in old {
            let inside = from.relative_to(table).map_or_else(|| format!("_elsewhere{}", from.path()), str::to_owned);
            journal.retire.push(Move { to: journal.retired().join(&inside), from });
        }
    }
    Ok(journal)
}

/// All that is there, but for the work folders of writers, Hive's among them, and for a trash.
fn replaced(folder: &Location, present: &[Entry], new: &[Location]) -> Result<Vec<Location>> {
    let is_work = |name: &str| name.starts_with(WORK_FOLDER) || name.starts_with(".hive-staging");
    let sources: HashMap<_, _> =
        new.iter().filter_map(|file| Some((file.relative_to(folder)?.split('/').next()?, file))).collect();
    let mut old = Vec::new();
    for Entry { location, .. } in present.iter().filter(|entry| !is_work(entry.location.name())) {
        match sources.get(location.name()).copied() {
            None => old.push(location.clone()),
            Some(file) if file == location => {}
            Some(file) => {
                return Err(Error::execution(format_args!("Cannot overwrite {location}: it holds the source {file}")));
            }
        }
    }
    Ok(old)
}

fn unchanged(files: &FileSystems, listed: &[Entry]) -> Result<Vec<Location>> {
    let check = |entry: &Entry| match files.status(&entry.location)? {
        Some(now) if now == *entry => Ok(now.location),
        _ => Err(Error::execution(format_args!("{} was changed while the statement was running", entry.location))),
    };
    listed.iter().map(check).collect()
}

/// The names in a folder, each with the number of copies that have been named after it.
#[derive(Default)]
pub(crate) struct Names(HashMap<String, usize>);

impl Names {
    fn besides<'a>(taken: impl Iterator<Item = &'a str>) -> Self {
        Self(taken.map(|name| (name.to_owned(), 0)).collect())
    }

    /// `a.txt`, or else `a_copy_1.txt`, and so on. The extension stays last, since it names the codec.
    pub fn take(&mut self, name: &str) -> String {
        let (stem, extension) = name.split_at(name.rfind('.').unwrap_or(name.len()));
        let mut candidate = name.to_owned();
        while self.0.contains_key(&candidate) {
            let copies = self.0.entry(name.to_owned()).or_default();
            *copies += 1;
            candidate = format!("{stem}_copy_{copies}{extension}");
        }
        self.0.insert(candidate.clone(), 0);
        candidate
    }
}
