//! Locations inside the metastore's own folder are stored relative to it, as `./warehouse/t`.
//!
//! So a home folder that is moved keeps its tables, and a copy has its own files and leaves the original's alone.

use std::borrow::Cow;
use std::path::{Component, Path, PathBuf};

use rusqlite::Connection;

use super::Stored;
use crate::{Database, Table};

/// What stands for the folder itself.
pub const HERE: &str = ".";

/// The folder's location, which a metastore in memory lacks.
#[derive(Default)]
pub struct Home(Option<String>);

impl Home {
    /// Spelt as every location is: without `..`, and with its links unresolved.
    pub fn around(metastore: &Path) -> Self {
        let mut path = PathBuf::new();
        for part in metastore.components() {
            match part {
                Component::ParentDir => _ = path.pop(),
                part => path.push(part),
            }
        }
        Self(path.parent().map(|folder| format!("file:{}", folder.to_string_lossy().trim_end_matches('/'))))
    }

    pub fn is_within(&self, folder: &str) -> bool {
        self.0.as_ref().is_some_and(|home| below(home, folder).is_some())
    }

    pub fn shorten<'a>(&self, location: &'a str) -> Cow<'a, str> {
        let rest = self.0.as_ref().and_then(|home| below(location, home));
        rest.map_or(location.into(), |rest| format!("{HERE}{rest}").into())
    }

    pub fn expand(&self, stored: String) -> String {
        match (&self.0, below(&stored, HERE)) {
            (Some(home), Some(rest)) => format!("{home}{rest}"),
            _ => stored,
        }
    }

    pub fn shorten_table(&self, table: &Table) -> Table {
        let mut table = table.clone();
        table.storage.location = self.shorten(&table.storage.location).into_owned();
        table
    }

    pub fn expand_table(&self, mut table: Table) -> Table {
        table.storage.location = self.expand(table.storage.location);
        table
    }

    pub fn shorten_database(&self, database: &Database) -> Database {
        with_locations(database.clone(), |location| self.shorten(&location).into_owned())
    }

    pub fn expand_database(&self, database: Database) -> Database {
        with_locations(database, |stored| self.expand(stored))
    }

    /// The migration from absolute locations.
    pub fn make_relative(&self, db: &Connection) -> Stored<()> {
        let Some(home) = &self.0 else { return Ok(()) };
        let mut statement = db.prepare(
            "SELECT location FROM tables UNION SELECT coalesce(body ->> '$.location', '') FROM databases ORDER BY 1",
        )?;
        let locations: Vec<String> = statement.query_map([], |row| row.get(0))?.collect::<Result<_, _>>()?;
        let prefix = former_home(home, &locations).unwrap_or(home);
        let places = [
            ("databases", "body", Some("$.location")),
            ("databases", "body", Some("$.managed_location")),
            ("tables", "body", Some("$.storage.location")),
            ("tables", "location", None),
            ("partitions", "location", None),
            ("sequences", "location", None),
            ("touches", "folder", None),
        ];
        for (table, column, path) in places {
            let old = path.map_or(column.to_owned(), |path| format!("({column} ->> '{path}')"));
            let new = format!("'{HERE}' || substr({old}, length(?1) + 1)");
            let new = path.map_or(new.clone(), |path| format!("json_set({column}, '{path}', {new})"));
            db.execute(
                &format!("UPDATE {table} SET {column} = {new} WHERE instr({old} || '/', ?1 || '/') = 1"),
                [prefix],
            )?;
        }
        Ok(())
    }
}

/// Where the folder was, if it has been moved or copied with absolute locations. They then point into the warehouse of
/// another home, or of one that is gone, and none into this one, which has a folder of the same name.
fn former_home<'a>(home: &str, locations: &'a [String]) -> Option<&'a str> {
    let exists =
        |folder: &str, rest: &str| folder.strip_prefix("file:").is_some_and(|it| Path::new(it).join(rest).exists());
    if locations.iter().any(|location| below(location, home).is_some()) {
        return None;
    }
    let splits = locations.iter().filter(|location| location.starts_with("file:"));
    let mut splits = splits.flat_map(|it| it.match_indices("/warehouse/").map(|(at, _)| (&it[..at], &it[at + 1..])));
    splits
        .find(|(former, rest)| exists(home, rest) && (exists(former, "metastore.db") || !exists(former, "warehouse")))
        .map(|(former, _)| former)
}

/// What follows `folder` in a location that is it or lies inside it.
fn below<'a>(location: &'a str, folder: &str) -> Option<&'a str> {
    location.strip_prefix(folder).filter(|rest| rest.is_empty() || rest.starts_with('/'))
}

fn with_locations(database: Database, change: impl Fn(String) -> String) -> Database {
    let (location, managed_location) = (database.location.map(&change), database.managed_location.map(&change));
    Database { location, managed_location, ..database }
}
