//! Writing a partition's deletes, and merging its files.
//!
//! Later writes have higher row ids, so a bucket's files are merged by reading one after the other, with no sort.

use std::collections::BTreeMap;
use std::io::BufWriter;

use skep_base::Result;
use skep_catalog::{Storage, Table};
use skep_formats::orc::events::{Deletes, EventWriter, RowId, RowIdentity, RowIds};
use skep_formats::{Batches, Format, ReadRequest, VirtualColumn, Writer};
use skep_storage::Location;

use super::Contents;
use crate::JobContext;
use crate::scan::{open_file, resolve_format};
use crate::write::Sink;

/// The files of a compaction, ready to be moved into their folders.
#[derive(Default)]
pub struct Staged {
    pub rows: Vec<Location>,
    pub deletes: Vec<Location>,
}

/// Merges `contents`, of a partition with this `storage`, into `staging`. A `major` merge drops the deleted rows, and
/// a minor one keeps them and their deletes.
pub fn merge(
    table: &Table,
    storage: &Storage,
    contents: &Contents,
    major: bool,
    staging: &Location,
    context: &JobContext,
) -> Result<Staged> {
    let merger = Merger::new(table, storage, context)?;
    let folder = staging.join("rows");
    if !table.has_row_ids() {
        let rewritten = if merger.may_rewrite() { Some(merger.plain_rows(contents, &folder)?) } else { None };
        // What was misread must keep its text.
        let rewritten = rewritten.filter(|_| merger.request.misfits.report().is_empty());
        let rows = rewritten.map_or_else(|| merger.copies(contents, &staging.join("copies")), Ok)?;
        return Ok(Staged { rows, deletes: Vec::new() });
    }
    let rows = buckets(contents).into_iter().map(|(bucket, files)| {
        merger.events(&folder, bucket, |writer| {
            for file in files {
                let identity = contents.identity(file, &merger.format, &context.file_systems)?;
                let identity = if major { identity } else { RowIdentity { deletes: Default::default(), ..identity } };
                for batch in merger.read(contents, file, Some(identity), vec![VirtualColumn::RowId])? {
                    let mut batch = batch?;
                    let ids = RowIds::of(&batch.remove_column(batch.num_columns() - 1));
                    writer.insert(&ids, batch.columns())?;
                }
            }
            Ok(())
        })
    });
    let deletes = match major {
        true => Vec::new(),
        false => write_deletes(table, &*contents.deletes(&context.file_systems)?, &staging.join("deletes"), context)?,
    };
    Ok(Staged { rows: rows.collect::<Result<_>>()?, deletes })
}

/// Writes the files of a delete delta into `folder`.
pub fn write_deletes(
    table: &Table,
    deletes: &Deletes,
    folder: &Location,
    context: &JobContext,
) -> Result<Vec<Location>> {
    let merger = Merger::new(table, &table.storage, context)?;
    let write = |bucket| merger.events(folder, bucket, |writer| writer.delete(deletes, bucket));
    deletes.buckets().into_iter().map(write).collect()
}

/// Writes the rows that are not deleted into `folder`, as the files of a table that is not transactional.
pub fn write_plain_rows(
    table: &Table,
    contents: &Contents,
    folder: &Location,
    context: &JobContext,
) -> Result<Vec<Location>> {
    Merger::new(table, &table.storage, context)?.plain_rows(contents, folder)
}

/// The positions of each bucket's files.
fn buckets(contents: &Contents) -> BTreeMap<u32, Vec<usize>> {
    let mut buckets = BTreeMap::<_, Vec<_>>::new();
    (0..contents.files.len()).for_each(|file| buckets.entry(contents.bucket_of(file)).or_default().push(file));
    buckets
}

struct Merger<'a> {
    table: &'a Table,
    storage: &'a Storage,
    format: Format,
    request: ReadRequest,
    context: &'a JobContext,
}

impl<'a> Merger<'a> {
    fn new(table: &'a Table, storage: &'a Storage, context: &'a JobContext) -> Result<Self> {
        let request = ReadRequest { stored: storage.fields().into(), ..ReadRequest::all(table.storage.fields()) };
        Ok(Self { table, storage, format: resolve_format(table, storage, context)?, request, context })
    }

    fn read(
        &self,
        contents: &Contents,
        file: usize,
        identity: Option<RowIdentity>,
        virtual_columns: Vec<VirtualColumn>,
    ) -> Result<Batches> {
        let input = open_file(&self.context.file_systems, &contents.files[file].0)?;
        self.format.open(&input, ReadRequest { identity, virtual_columns, ..self.request.clone() })
    }

    fn events(
        &self,
        folder: &Location,
        bucket: u32,
        fill: impl FnOnce(&mut EventWriter) -> Result<()>,
    ) -> Result<Location> {
        let location = folder.join(&format!("bucket_{bucket:05}"));
        let sink = Sink::create(&self.context.file_systems, &location)?;
        let (buffered, columns) = (Box::new(BufWriter::new(sink.clone())), self.table.storage.fields());
        let mut writer = Box::new(self.format.create_events(buffered, &columns, RowId::default())?);
        fill(&mut writer)?;
        writer.finish().and_then(|()| sink.close()).map(|()| location)
    }

    /// Whether the files of an insert-only table mean the same once their rows have been read and written again.
    fn may_rewrite(&self) -> bool {
        let columns = self.table.storage.fields();
        self.storage.fields() == columns
            && self.storage.buckets.as_ref().is_none_or(|buckets| buckets.sort.is_empty())
            && !self.table.format_properties(self.storage).keys().any(|key| key.starts_with("skip."))
            && self.format.create(Box::new(std::io::sink()), &columns).is_ok()
    }

    fn plain_rows(&self, contents: &Contents, folder: &Location) -> Result<Vec<Location>> {
        let file_systems = &self.context.file_systems;
        let write = |(bucket, files): (u32, Vec<usize>)| {
            let location = folder.join(&format!("{bucket:06}_0{}", self.format.extension()));
            let sink = Sink::create(file_systems, &location)?;
            let mut writer =
                self.format.create(Box::new(BufWriter::new(sink.clone())), &self.table.storage.fields())?;
            for file in files {
                let identity = contents.has_deletes().then(|| contents.identity(file, &self.format, file_systems));
                self.read(contents, file, identity.transpose()?, Vec::new())?
                    .try_for_each(|rows| writer.write(&rows?))?;
            }
            writer.finish().and_then(|()| sink.close()).map(|()| location)
        };
        buckets(contents).into_iter().map(write).collect()
    }

    fn copies(&self, contents: &Contents, folder: &Location) -> Result<Vec<Location>> {
        let copy = |(number, (file, _)): (usize, &(skep_storage::Entry, _))| {
            let copy = folder.join(&number.to_string()).join(file.location.name());
            self.context.file_systems.copy(&file.location, &copy).map(|()| copy)
        };
        contents.files.iter().enumerate().map(copy).collect()
    }
}
