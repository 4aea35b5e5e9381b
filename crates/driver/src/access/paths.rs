//! The files that a confined user may name, or come by through a table's default folder.

use skep_base::Result;
use skep_catalog::Privilege::{self, Delete, Insert, Select};
use skep_catalog::{Table, TableKind, TableName};
use skep_formats::avro;
use skep_storage::{Location, is_hidden};
use skep_syntax::ast::{FileFormat, ObjectName, Property, RowFormat};

use super::statements::Gate;
use super::{denied, for_admins};
use crate::ddl::{folders, partition};

pub const READ: &[Privilege] = &[Select];
pub const REPLACE: &[Privilege] = &[Insert, Delete];
/// The owner of a table can read, add and remove its files.
pub const ALL: &[Privilege] = &[Select, Insert, Delete];

impl Gate<'_> {
    pub fn uri(&self, path: &str, privileges: &[Privilege]) -> Result<()> {
        self.location(&self.cx.files.resolve(path)?, privileges)
    }

    /// What LOAD DATA would move.
    pub fn sources(&self, pattern: &str) -> Result<()> {
        let pattern = self.cx.files.resolve(pattern)?;
        self.location(&pattern, ALL)?;
        for entry in self.cx.files.glob(&pattern)?.iter().filter(|entry| entry.location != pattern) {
            // A hidden file is passed over, but a hidden folder that is the only match is not.
            if entry.status.is_folder || !is_hidden(entry.location.name()) {
                self.location(&entry.location, ALL)?;
            }
        }
        Ok(())
    }

    /// The path must lie under a grant both as it is written and where its links and mounts lead.
    fn location(&self, location: &Location, privileges: &[Privilege]) -> Result<()> {
        let (files, mut prefixes) = (&self.cx.files, Vec::new());
        let lacks = || {
            let names: Vec<_> = privileges.iter().map(|privilege| privilege.name()).collect();
            denied(format_args!("{} lacks {} on the URI {location}", self.rights.name, names.join(", ")))
        };
        // Until then, no file system is asked anything: it could be any host's.
        for privilege in privileges {
            let granted = self.rights.prefixes(*privilege, false).filter(|prefix| is_openly_in(location, prefix));
            prefixes.push(files.canonical(&granted.max_by_key(|prefix| prefix.as_str().len()).ok_or_else(lacks)?)?);
        }
        let real = files.canonical(location)?;
        let mut reached = vec![real.clone()];
        if real.is_local() {
            for file in files.data_files(location)? {
                reached.extend(Some(files.canonical(&file.location)?).filter(|it| !is_openly_in(it, &real)));
            }
        }
        for place in &reached {
            if !prefixes.iter().all(|prefix| is_openly_in(place, prefix)) {
                return Err(lacks().note("a link leads out of what is granted"));
            }
            self.check_unreserved(place, &prefixes)?;
        }
        Ok(())
    }

    /// A wide grant takes in neither skep's own files, nor the warehouse, nor the files behind a policy.
    fn check_unreserved(&self, place: &Location, prefixes: &[Location]) -> Result<()> {
        let files = &self.cx.files;
        let overlaps = |other: &Location| place.starts_with(other) || other.starts_with(place);
        let home = files.canonical(&Location::local(self.cx.session.home())?)?;
        let warehouse = files.canonical(&folders::warehouse(&self.cx)?)?;
        let is_meant = prefixes.iter().all(|prefix| prefix.starts_with(&warehouse)) && !home.starts_with(&warehouse);
        if (overlaps(&home) || overlaps(&warehouse)) && !is_meant {
            return Err(denied(format_args!("{place} overlaps the warehouse or skep's own folder")));
        }
        for (name, _) in self.rights.all_policies()? {
            // A temporary table of the name would hide where the files are.
            if let Some(table) = self.cx.catalog.table(&name)?.filter(|table| !table.is_view())
                && (table.temporary || self.folders_of(&table)?.iter().any(overlaps))
            {
                return Err(denied(format_args!("{place} may hold files of {name}, which a policy hides in part")));
            }
        }
        Ok(())
    }

    fn folders_of(&self, table: &Table) -> Result<Vec<Location>> {
        folders::of_table(table, &self.cx)?.iter().map(|folder| self.cx.files.canonical(folder)).collect()
    }

    /// Within the table's own folder it needs no grant.
    pub fn partition_folder(&self, table: &ObjectName, location: &str) -> Result<()> {
        let table = self.cx.table(table)?;
        let folder = partition::add::folder(&table, location, &self.cx)?;
        if is_openly_in(&folder, &Location::parse(&table.storage.location)?) {
            return Ok(());
        }
        self.location(&folder, ALL)
    }

    /// A new table would take over what an external table has left in its folder.
    pub fn default_folders(&self, name: &TableName) -> Result<()> {
        if self.cx.catalog.table(name)?.is_some_and(|table| !table.temporary) {
            return Ok(());
        }
        self.usual_folders(name)?.iter().try_for_each(|folder| self.check_vacant(folder))
    }

    pub fn database_folder(&self, name: &str) -> Result<()> {
        match self.cx.catalog.database(name)? {
            Some(_) => Ok(()),
            None => self.check_vacant(&folders::of_new_database(name, &self.cx)?),
        }
    }

    /// A table or a partition that stayed in the folder of its old name would read the next table of that name.
    pub fn renamed_folder(&self, table: &Table, new_name: &TableName) -> Result<()> {
        let usual = self.usual_folders(&table.name)?;
        let is_usual = |folder: &Location| usual.iter().any(|usual| folder.starts_with(usual));
        if table.kind == TableKind::Managed && table.storage.location == usual[0].as_str() {
            self.default_folders(new_name)
        } else if !table.is_view() && folders::of_table(table, &self.cx)?.iter().any(is_usual) {
            Err(for_admins("renaming a table whose files would stay in the folder of its old name"))
        } else {
            Ok(())
        }
    }

    /// For a managed table, and for an external one.
    fn usual_folders(&self, name: &TableName) -> Result<[Location; 2]> {
        Ok([folders::default_location(name, false, &self.cx)?, folders::default_location(name, true, &self.cx)?])
    }

    fn check_vacant(&self, folder: &Location) -> Result<()> {
        if self.cx.files.data_files(folder)?.is_empty() && self.cx.catalog.tables_within(folder.as_str())?.is_empty() {
            return Ok(());
        }
        self.location(folder, ALL).map_err(|error| error.note("the folder is another table's, or has files already"))
    }

    pub fn formats(&self, rows: Option<&RowFormat>, files: Option<&FileFormat>) -> Result<()> {
        match rows {
            Some(RowFormat::Serde { properties, .. }) => self.clause_properties(properties)?,
            Some(RowFormat::Delimited(_)) | None => {}
        }
        match files {
            Some(FileFormat::Handler { properties, .. }) => self.clause_properties(properties),
            Some(FileFormat::Named(_) | FileFormat::Classes { .. }) | None => Ok(()),
        }
    }

    pub fn clause_properties(&self, properties: &[Property]) -> Result<()> {
        self.properties(properties.iter().map(|property| (&property.key, &property.value)))
    }

    pub fn properties<'p>(&self, properties: impl Iterator<Item = (&'p String, &'p String)>) -> Result<()> {
        for (key, value) in properties {
            if key.starts_with("skep.") {
                return Err(for_admins(format_args!("the property {key}")));
            } else if let Some(url) = avro::schema_url(&[(key.clone(), value.clone())].into()) {
                self.uri(url, READ)?;
            }
        }
        Ok(())
    }
}

/// Hidden folders hold the trash and the records of commits.
fn is_openly_in(location: &Location, prefix: &Location) -> bool {
    location.relative_to(prefix).is_some_and(|path| !path.split('/').any(|name| name.starts_with('.')))
}
