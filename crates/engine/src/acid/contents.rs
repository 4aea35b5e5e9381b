//! The files of one partition that a snapshot reads.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Serialize};
use skep_base::Result;
use skep_formats::Format;
use skep_formats::orc::events::{Deletes, MAX_BUCKET, RowId, RowIdentity, read_deletes};
use skep_storage::acid::{Directory, Kind, Survey, bucket_in_name};
use skep_storage::{Entry, FileSystems, Location};

use crate::scan::open_file;

#[derive(Serialize, Deserialize)]
pub struct Contents {
    pub folder: Location,
    /// The files that hold rows, each with its base or delta unless it is an original. Those of a bucket are in the
    /// order of their row ids.
    pub files: Vec<(Entry, Option<Directory>)>,
    delete_files: Vec<Entry>,
    #[serde(skip)]
    deletes: OnceLock<Result<Arc<Deletes>>>,
    #[serde(skip)]
    first_ids: OnceLock<Result<Vec<RowId>>>,
}

impl Contents {
    pub fn list(folder: &Location, survey: &Survey, file_systems: &FileSystems) -> Result<Self> {
        let (mut files, mut delete_files) = (Vec::new(), Vec::new());
        for original in &survey.originals {
            files.extend(file_systems.data_files(original)?.into_iter().map(|file| (file, None)));
        }
        for (directory, location) in &survey.current {
            let listed = file_systems.directory_files(location)?;
            match directory.kind {
                Kind::DeleteDelta => delete_files.extend(listed),
                Kind::Base | Kind::Delta => files.extend(listed.into_iter().map(|file| (file, Some(*directory)))),
            }
        }
        Ok(Self { folder: folder.clone(), files, delete_files, deletes: OnceLock::new(), first_ids: OnceLock::new() })
    }

    pub fn has_deletes(&self) -> bool {
        !self.delete_files.is_empty()
    }

    /// The bytes of the base or the originals, and those of all deltas.
    pub fn sizes(&self) -> (u64, u64) {
        let mut sizes = (0, self.delete_files.iter().map(|file| file.status.len).sum());
        for (file, directory) in &self.files {
            let is_delta = directory.is_some_and(|directory| directory.kind == Kind::Delta);
            *(if is_delta { &mut sizes.1 } else { &mut sizes.0 }) += file.status.len;
        }
        sizes
    }

    /// A file that isn't named as a bucket counts as one of the first.
    pub fn bucket_of(&self, file: usize) -> u32 {
        bucket_in_name(self.files[file].0.location.name()).filter(|bucket| *bucket <= MAX_BUCKET).unwrap_or(0)
    }

    pub fn identity(&self, file: usize, format: &Format, file_systems: &FileSystems) -> Result<RowIdentity> {
        let first_ids = self.first_ids.get_or_init(|| self.number_plain_files(format, file_systems));
        let first = first_ids.as_ref().map_err(Clone::clone)?[file];
        Ok(RowIdentity { first, deletes: self.deletes(file_systems)?, keeps_deleted: false })
    }

    /// They are read when the first file is, and once for all threads.
    pub fn deletes(&self, file_systems: &FileSystems) -> Result<Arc<Deletes>> {
        let read = || {
            let mut deletes = Deletes::default();
            self.delete_files
                .iter()
                .try_for_each(|file| read_deletes(&open_file(file_systems, file)?, &mut deletes))?;
            deletes.sort();
            Ok(Arc::new(deletes))
        };
        self.deletes.get_or_init(read).clone()
    }

    /// Originals and loaded files store no ids. As in Hive, their rows are counted through the files of a bucket.
    fn number_plain_files(&self, format: &Format, file_systems: &FileSystems) -> Result<Vec<RowId>> {
        let mut counted = HashMap::new();
        let first_id = |(index, (file, directory)): (usize, &(Entry, Option<Directory>))| {
            if directory.is_some() && file.location.name().starts_with("bucket_") {
                return Ok(RowId::default());
            }
            let (write, statement) = directory.map_or((0, 0), |it| (it.last, it.statement.unwrap_or(0)));
            let first = RowId::first(write, self.bucket_of(index), statement);
            let rows = counted.entry((write, first.bucket)).or_insert(0_i64);
            let row = *rows;
            *rows = row.saturating_add(format.row_count(&open_file(file_systems, file)?)?.unwrap_or(0) as i64);
            Ok(RowId { row, ..first })
        };
        self.files.iter().enumerate().map(first_id).collect()
    }
}
