//! Which files a scan reads, and in what format.

use std::io;
use std::ops::Range;
use std::sync::Arc;

use arrow::array::{ArrayRef, BinaryViewArray, RecordBatch, UInt32Array};
use arrow::compute::take;
use datafusion::logical_expr::Expr;
use skep_analyzer::plan::{HiveTable, Sample, ScanRole, VirtualColumn};
use skep_base::{Error, Result, Settings};
use skep_catalog::{Storage, Table, TableVersion};
use skep_formats::classes::Container;
use skep_formats::{FooterCache, Format, InputFile, Source, avro};
use skep_storage::{Entry, FileSystems, Location, ReadFile};
use skep_types::Field;

use super::clustering::{Clustering, sample_buckets};
use super::filters::{Scope, implied, passing};
use super::partitions::{Partitions, prune};
use crate::acid::Contents;
use crate::{JobContext, RunContext};

/// A block sample takes whole blocks of this size, or whole files that are smaller.
const SAMPLE_BLOCK: u64 = 32 << 20;

#[derive(Clone)]
pub struct DataFile {
    pub entry: Entry,
    pub footer: FooterCache,
    /// In a transactional table, the files that are read with it, and its position among them.
    pub member: Option<(Arc<Contents>, usize)>,
}

impl DataFile {
    pub fn new(entry: Entry) -> Self {
        Self { entry, footer: FooterCache::default(), member: None }
    }

    /// Whether its rows were there at `version`, after which the table has only had inserts.
    fn is_part_of(&self, version: &TableVersion) -> bool {
        let directory = self.member.as_ref().and_then(|(contents, position)| contents.files[*position].1);
        directory.is_none_or(|directory| version.includes(directory.last))
    }
}

/// What the partitions with the same kind of files share.
pub struct Layout {
    /// Without a location.
    pub storage: Storage,
    pub format: Format,
    pub stored: Arc<[Field]>,
    pub clustering: Option<Clustering>,
}

impl Layout {
    pub fn new(table: &Table, storage: Storage, context: &RunContext) -> Result<Self> {
        let (format, clustering) = (resolve_format(table, &storage, context)?, Clustering::of(table, &storage));
        Ok(Self { stored: storage.fields().into(), storage, format, clustering })
    }
}

#[derive(Clone)]
pub struct SelectedFile {
    pub file: DataFile,
    pub layout: Arc<Layout>,
    /// A row of [`Selection::partitions`].
    pub partition: usize,
    /// All of it, but for a block sample or a task's share.
    pub range: Range<u64>,
}

impl SelectedFile {
    pub fn bytes(&self) -> u64 {
        self.range.end - self.range.start
    }

    pub fn is_splittable(&self) -> bool {
        self.layout.format.splittable(self.file.entry.location.as_str())
    }
}

/// The files that are left after everything that is known before the job runs, in the order of their names.
pub struct Selection {
    pub table: Arc<Table>,
    pub partitions: RecordBatch,
    /// The same values as the catalog spells them.
    pub(super) texts: Arc<[Vec<String>]>,
    pub files: Vec<SelectedFile>,
}

impl Selection {
    pub fn new(source: &HiveTable, filters: &[Expr], context: &JobContext) -> Result<Self> {
        let table = &source.table;
        context.snapshot.lock(table, context)?;
        let Partitions { mut storage, values, texts } = prune(source, filters, context)?;
        let folders: Vec<_> = storage.iter_mut().map(|storage| std::mem::take(&mut storage.location)).collect();
        let listings = context.snapshot.files(table, &folders, context)?;
        let mut layouts: Vec<(Arc<Layout>, Option<Vec<u32>>)> = Vec::new();
        let mut files = Vec::new();
        for (partition, (storage, listed)) in storage.into_iter().zip(listings).enumerate() {
            let known = layouts.iter().rposition(|(known, ..)| known.storage == storage).unwrap_or(layouts.len());
            if known == layouts.len() {
                let layout = Layout::new(table, storage.clone(), context)?;
                let buckets = layout.clustering.as_ref().and_then(|it| it.wanted_buckets(source, filters));
                layouts.push((Arc::new(layout), buckets));
            }
            let (layout, buckets) = &layouts[known];
            let in_other_bucket = |file: &DataFile| {
                let bucket = layout.clustering.as_ref().and_then(|clustering| clustering.bucket_of(&file.entry));
                buckets.as_ref().zip(bucket).is_some_and(|(wanted, bucket)| !wanted.contains(&bucket))
            };
            let sampled = sample_buckets(&listed, table, &storage, source.sample);
            files.extend(sampled.filter(|file| file.entry.status.len > 0 && !in_other_bucket(file)).map(|file| {
                SelectedFile { file: file.clone(), layout: layout.clone(), partition, range: 0..file.entry.status.len }
            }));
        }
        if let Some(version) = TableVersion::skipped_by(table) {
            files.retain(|selected| !selected.file.is_part_of(&version));
        }
        let mut selection = Self { table: table.clone(), partitions: values, texts: texts.into(), files };
        selection.sample_blocks(source.sample, &context.settings);
        selection.filter_by_name(source, filters)?;
        Ok(selection)
    }

    pub fn bytes(&self) -> u64 {
        self.files.iter().map(SelectedFile::bytes).sum()
    }

    /// Puts each file, by its position, into one of `count` parts.
    pub fn divide(&self, count: usize, part_of: impl Fn(usize) -> usize) -> Vec<Self> {
        let mut parts = vec![Vec::new(); count];
        self.files.iter().enumerate().for_each(|(position, file)| parts[part_of(position)].push(file.clone()));
        let Self { table, partitions, texts, .. } = self;
        let part = |files| Self { table: table.clone(), partitions: partitions.clone(), texts: texts.clone(), files };
        parts.into_iter().map(part).collect()
    }

    /// For each file, the value of a column that is the same in all its rows.
    pub fn per_file(&self, role: ScanRole) -> Result<ArrayRef> {
        let ScanRole::Partition(position) = role else {
            let names = self.files.iter().map(|file| file.file.entry.location.as_str());
            return Ok(Arc::new(BinaryViewArray::from_iter_values(names)));
        };
        let rows = UInt32Array::from_iter_values(self.files.iter().map(|file| file.partition as u32));
        take(self.partitions.column(position), &rows, None).map_err(Error::execution)
    }

    fn sample_blocks(&mut self, sample: Option<Sample>, settings: &Settings) {
        let mut wanted = match sample {
            Some(Sample::Percent(percent)) => (self.bytes() as f64 * percent / 100.0).ceil() as u64,
            Some(Sample::Bytes(bytes)) => bytes,
            _ => return,
        };
        let first = settings.int("hive.sample.seednumber").rem_euclid(self.files.len().max(1) as i64);
        self.files.rotate_left(first as usize);
        self.files.retain_mut(|file| {
            file.range.end = file.range.end.min(wanted.div_ceil(SAMPLE_BLOCK).saturating_mul(SAMPLE_BLOCK));
            wanted = wanted.saturating_sub(file.bytes());
            file.bytes() > 0
        });
    }

    fn filter_by_name(&mut self, source: &HiveTable, filters: &[Expr]) -> Result<()> {
        let name = ScanRole::Virtual(VirtualColumn::FileName);
        let per_file = |part: &Expr| Scope::of(part, source) <= Scope::File;
        let filters = filters.iter().filter_map(|filter| implied(filter, &per_file));
        let filters: Vec<_> = filters.filter(|filter| Scope::of(filter, source) == Scope::File).collect();
        if filters.is_empty() {
            return Ok(());
        }
        let columns =
            source.columns.iter().filter(|column| column.role == name || matches!(column.role, ScanRole::Partition(_)));
        let columns =
            columns.map(|column| Ok((&column.id, self.per_file(column.role)?, true))).collect::<Result<Vec<_>>>()?;
        let keep = passing(&filters, &RecordBatch::try_from_iter_with_nullable(columns).map_err(Error::execution)?)?;
        let mut keep = (0..keep.len()).map(|row| keep.value(row));
        self.files.retain(|_| keep.next().unwrap_or_default());
        Ok(())
    }
}

/// The format of `storage`, which is the table's own or a partition's.
pub fn resolve_format(table: &Table, storage: &Storage, context: &RunContext) -> Result<Format> {
    let Storage { input_format, output_format, serde, .. } = storage;
    let mut properties = table.format_properties(storage);
    if Container::of(input_format) == Some(Container::Avro) {
        // The table's schema has the defaults of the fields that were added after a partition was written.
        let current = table.format_properties(&table.storage);
        let is_schema = |key: &String| key.starts_with("avro.schema.");
        if current.keys().any(is_schema) {
            properties.retain(|key, _| !is_schema(key));
            properties.extend(current.into_iter().filter(|(key, _)| is_schema(key)));
        }
        if let Some(url) = avro::schema_url(&properties) {
            let schema = context.file_systems.read(&context.file_systems.resolve(url)?)?;
            properties.insert(avro::SCHEMA_LITERAL.to_owned(), String::from_utf8_lossy(&schema).into_owned());
        }
        if !table.name.name.is_empty() {
            properties.insert("name".to_owned(), table.name.to_string());
        }
    }
    Format::resolve(input_format, output_format, serde, &properties, &context.settings)
}

/// The files that hold the rows of a table's or a partition's folder, if the table is not transactional.
pub fn data_files(files: &FileSystems, folder: &Location) -> Result<Vec<Entry>> {
    let mut entries = files.data_files(folder)?;
    entries.retain(|entry| !entry.location.name().ends_with(".lzo.index"));
    Ok(entries)
}

pub fn open_file(files: &FileSystems, entry: &Entry) -> Result<InputFile> {
    Ok(InputFile::new(entry.location.as_str(), Arc::new(Listed { file: files.open(entry)?, len: entry.status.len })))
}

struct Listed {
    file: Arc<dyn ReadFile>,
    len: u64,
}

impl Source for Listed {
    fn len(&self) -> u64 {
        self.len
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
        self.file.read_exact_at(offset, buffer)?;
        self.file.check_unchanged()
    }
}
