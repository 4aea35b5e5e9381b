//! Removed data, kept for a while so that it can be brought back.

use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};
use skep_base::{Error, Result};

use crate::{Entry, FileSystems, Location};

const EXPIRY_INTERVAL: Duration = Duration::from_secs(60);
/// Takes what can't be renamed into skep's home, next to where it was.
const NEARBY_TRASH: &str = ".skep-trash";

/// What becomes of data that a statement removes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Disposal {
    Trash,
    Purge,
}

#[derive(Clone, Debug)]
pub struct TrashItem {
    pub id: String,
    pub original: Location,
    pub removed: SystemTime,
    pub bytes: u64,
    kept_at: Location,
}

/// The index is a folder of small files, one per item, so processes share it without a lock.
/// A file's name holds all that expiry needs: `MICROSECONDS-RANDOM.BYTES.json`.
pub struct Trash<'a> {
    files: &'a FileSystems,
    index: Location,
}

#[derive(Serialize, Deserialize)]
struct Places {
    original: Location,
    kept_at: Location,
    /// Where skep's home was then. Older cards lack it.
    home: Option<Location>,
}

struct Card {
    file: Location,
    id: String,
    removed: SystemTime,
    bytes: u64,
}

impl FileSystems {
    pub fn trash(&self) -> Trash<'_> {
        Trash { files: self, index: self.home.join("trash") }
    }

    /// Removes a file or folder, if it exists and is not one that [`Self::check_removable`] guards.
    pub fn discard(&self, location: &Location, disposal: Disposal) -> Result<()> {
        self.check_removable(location)?;
        self.dispose(location, location, disposal)
    }

    /// Removes `data`, which users knew by the name `original`.
    pub(crate) fn dispose(&self, data: &Location, original: &Location, disposal: Disposal) -> Result<()> {
        if disposal == Disposal::Purge || self.settings.int("skep.trash.days") <= 0 {
            return self.remove(data);
        }
        if self.remove_if_empty(data) || !self.exists(data)? { Ok(()) } else { self.trash().put(data, original) }
    }
}

impl Trash<'_> {
    fn put(&self, data: &Location, original: &Location) -> Result<()> {
        let now = SystemTime::now().duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
        let id = format!("{}-{:04x}", now.as_micros(), uuid::Uuid::new_v4().as_fields().1);
        let bytes = self.files.total_size(data)?;
        let card = self.index.join(&format!("{id}.{bytes}.json"));
        let nearby = original.parent().unwrap_or_else(|| original.clone()).join(NEARBY_TRASH);
        for folder in [self.index.join("data"), nearby, original.join(NEARBY_TRASH)] {
            let kept_at = folder.join(&id);
            let places = Places {
                original: original.clone(),
                kept_at: self.files.mapped(&kept_at),
                home: Some(self.files.home.clone()),
            };
            self.files.write(&card, &serde_json::to_vec(&places).map_err(Error::execution)?)?;
            if kept_at.starts_with(data) {
                continue;
            }
            match self.files.rename_in_place(data, &kept_at) {
                Ok(true) => return if self.is_expiry_due(bytes)? { self.expire(data) } else { Ok(()) },
                // Where a move is a copy, part of the data may be in the trash already, and its card must stay.
                Err(error) if self.files.exists(&kept_at).unwrap_or(true) => return Err(error),
                _ => {}
            }
        }
        self.files.remove(&card)?;
        Err(Error::execution(format_args!("Cannot move {original} to the trash"))
            .note("PURGE, or set skep.trash.days=0, removes data without keeping it"))
    }

    /// Oldest first.
    pub fn items(&self) -> Result<Vec<TrashItem>> {
        let item = |card: Card| {
            let Places { original, kept_at, .. } = self.places(&card)?;
            Some(TrashItem { id: card.id, original, removed: card.removed, bytes: card.bytes, kept_at })
        };
        Ok(self.cards()?.into_iter().filter_map(item).collect())
    }

    /// Brings an item back, to where it was unless `to` says otherwise. Nothing is overwritten.
    pub fn restore(&self, id: &str, to: Option<&Location>) -> Result<Location> {
        let item = self.items()?.into_iter().find(|item| item.id == id);
        let item = item.ok_or_else(|| Error::execution(format_args!("The trash holds no item '{id}'")))?;
        let target = to.unwrap_or(&item.original);
        let mut moves = Vec::new();
        self.plan_merge(&item.kept_at, target, &mut moves)?;
        moves.iter().try_for_each(|(from, to)| self.files.rename(from, to))?;
        self.cards()?.iter().filter(|card| card.id == id).try_for_each(|card| self.destroy(card))?;
        Ok(target.clone())
    }

    fn plan_merge(&self, from: &Location, to: &Location, moves: &mut Vec<(Location, Location)>) -> Result<()> {
        let is_folder = |location| Ok::<_, Error>(self.files.status(location)?.map(|entry| entry.status.is_folder));
        match (is_folder(from)?, is_folder(to)?) {
            (_, None) => moves.push((from.clone(), to.clone())),
            (Some(true), Some(true)) => {
                for child in self.files.list(from)? {
                    self.plan_merge(&child.location, &to.join(child.location.name()), moves)?;
                }
            }
            _ => {
                let error = Error::execution(format_args!("Cannot restore over {to}, which exists"));
                return Err(error.note("name another folder to restore into"));
            }
        }
        Ok(())
    }

    /// Removes every item for good.
    pub fn empty(&self) -> Result<()> {
        self.cards()?.iter().try_for_each(|card| self.destroy(card))
    }

    /// Expiry lists the whole trash, so it is not done for each of many small items.
    fn is_expiry_due(&self, added_bytes: u64) -> Result<bool> {
        let stamp = self.index.join("expired");
        let is_recent = |stamp: Entry| stamp.status.modified.elapsed().is_ok_and(|age| age < EXPIRY_INTERVAL);
        if added_bytes < self.files.settings.size("skep.trash.size") / 1000
            && self.files.status(&stamp)?.is_some_and(is_recent)
        {
            return Ok(false);
        }
        self.files.write(&stamp, b"").map(|()| true)
    }

    /// Keeps the trash within its age and size. The newest item stays, however large.
    /// Only the store that is `in_use` is touched, since another may be out of reach.
    fn expire(&self, in_use: &Location) -> Result<()> {
        let days = self.files.settings.int("skep.trash.days").max(0) as u64;
        let max_age = Duration::from_secs(days.saturating_mul(86_400));
        let max_bytes = self.files.settings.size("skep.trash.size");
        let mut bytes = 0;
        for (newer, card) in self.cards()?.iter().rev().enumerate() {
            bytes += card.bytes;
            let is_due = newer > 0 && (bytes > max_bytes || card.removed.elapsed().is_ok_and(|age| age > max_age));
            if is_due && self.places(card).is_none_or(|places| self.files.share_a_store(&places.kept_at, in_use)) {
                // Another process may be at it too, and the next removal tries again.
                let _ = self.destroy(card);
            }
        }
        Ok(())
    }

    fn destroy(&self, card: &Card) -> Result<()> {
        if let Some(Places { kept_at, .. }) = self.places(card).filter(|places| places.kept_at.name() == card.id) {
            self.files.remove(&kept_at)?;
            if let Some(folder) = kept_at.parent().filter(|folder| folder.name() == NEARBY_TRASH) {
                self.files.remove_if_empty(&folder);
            }
        }
        self.files.remove(&card.file)
    }

    /// What lay in skep's home has moved with it. A copy of the home must not destroy the original's items.
    fn places(&self, card: &Card) -> Option<Places> {
        let Places { original, kept_at, home } = serde_json::from_slice(&self.files.read(&card.file).ok()?).ok()?;
        let around = || Some(kept_at.join("../../..")).filter(|home| home.join("trash/data").join(&card.id) == kept_at);
        let (then, now) = (home.or_else(around).unwrap_or_else(|| self.files.home.clone()), &self.files.home);
        Some(Places { original: original.following(&then, now), kept_at: kept_at.following(&then, now), home: None })
    }

    fn cards(&self) -> Result<Vec<Card>> {
        let card = |file: Location| {
            let (id, bytes) = file.name().strip_suffix(".json")?.split_once('.')?;
            let removed = SystemTime::UNIX_EPOCH + Duration::from_micros(id.split_once('-')?.0.parse().ok()?);
            Some(Card { id: id.to_owned(), removed, bytes: bytes.parse().ok()?, file })
        };
        Ok(self.files.list(&self.index)?.into_iter().filter_map(|entry| card(entry.location)).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::Sandbox;

    #[test]
    fn what_is_discarded_can_be_restored_but_never_over_other_data() {
        let sandbox = Sandbox::with_files(&["t/p=1/a", "t/p=2/b"]);
        let (files, table) = (&sandbox.files, sandbox.at("t"));
        let before = sandbox.contents("t");
        files.discard(&table, Disposal::Trash).unwrap();
        let [item] = &files.trash().items().unwrap()[..] else { panic!("expected one item") };
        assert_eq!((&item.original, item.bytes), (&table, 14));

        files.write(&table.join("p=2/b"), b"newer").unwrap();
        assert!(files.trash().restore(&item.id, None).is_err());
        files.remove(&table.join("p=2/b")).unwrap();
        files.trash().restore(&item.id, None).unwrap();
        assert_eq!(sandbox.contents("t"), before);
        assert!(files.trash().items().unwrap().is_empty());
    }

    #[test]
    fn the_oldest_items_make_room() {
        let mut sandbox = Sandbox::with_files(&["aaaa", "bbbb", "cccc", "dddd"]);
        sandbox.files.settings.set("skep.trash.size", "9");
        for name in ["aaaa", "bbbb", "cccc"] {
            sandbox.files.discard(&sandbox.at(name), Disposal::Trash).unwrap();
        }
        sandbox.files.discard(&sandbox.at("dddd"), Disposal::Purge).unwrap();
        let kept: Vec<_> = sandbox.files.trash().items().unwrap().into_iter().map(|item| item.original).collect();
        assert_eq!(kept, [sandbox.at("bbbb"), sandbox.at("cccc")]);
    }
}
