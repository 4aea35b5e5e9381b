//! The pieces of files that one of a cluster's tasks reads, in the form in which they travel.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use skep_analyzer::plan::HiveTable;
use skep_base::{Error, Result};
use skep_catalog::Storage;
use skep_storage::Entry;

use super::files::{DataFile, Layout, SelectedFile, Selection};
use super::partitions;
use crate::RunContext;
use crate::acid::Contents;

#[derive(Default, Serialize, Deserialize)]
pub struct Share {
    layouts: Vec<Storage>,
    partitions: Vec<Vec<String>>,
    folders: Vec<Arc<Contents>>,
    pieces: Vec<Piece>,
}

/// The numbers are positions in the lists of its share.
#[derive(Serialize, Deserialize)]
struct Piece {
    entry: Entry,
    range: Range<u64>,
    layout: usize,
    partition: usize,
    member: Option<(usize, usize)>,
}

impl Share {
    /// Cuts the files, in their order, into `count` shares of about one size.
    pub fn all(selection: &Selection, count: usize) -> Vec<Self> {
        let size = selection.bytes().div_ceil(count as u64).max(1);
        let mut shares = vec![Vec::new(); count];
        let mut before = 0;
        for selected in &selection.files {
            let (splittable, Range { mut start, end }) = (selected.is_splittable(), selected.range.clone());
            while start < end {
                let length = if splittable { (size - before % size).min(end - start) } else { end - start };
                shares[((before + length / 2) / size) as usize].push((selected, start..start + length));
                (start, before) = (start + length, before + length);
            }
        }
        shares.into_iter().map(|pieces| Self::of(pieces, selection)).collect()
    }

    fn of(pieces: Vec<(&SelectedFile, Range<u64>)>, selection: &Selection) -> Self {
        fn position<K: Eq + std::hash::Hash, T>(
            known: &mut HashMap<K, usize>,
            key: K,
            list: &mut Vec<T>,
            item: &T,
        ) -> usize
        where
            T: Clone,
        {
            *known.entry(key).or_insert_with(|| {
                list.push(item.clone());
                list.len() - 1
            })
        }
        let (mut share, (mut layouts, mut partitions, mut folders)) = (Self::default(), Default::default());
        for (SelectedFile { file, layout, partition, .. }, range) in pieces {
            let member = |(contents, file): &(Arc<Contents>, usize)| {
                (position(&mut folders, Arc::as_ptr(contents), &mut share.folders, contents), *file)
            };
            let member = file.member.as_ref().map(member);
            let layout = position(&mut layouts, Arc::as_ptr(layout), &mut share.layouts, &layout.storage);
            let partition = position(&mut partitions, *partition, &mut share.partitions, &selection.texts[*partition]);
            share.pieces.push(Piece { entry: file.entry.clone(), range, layout, partition, member });
        }
        share
    }

    pub fn into_selection(self, table: &HiveTable, context: &RunContext) -> Result<Selection> {
        if let Some(first) = self.pieces.first() {
            context.require_visible(&first.entry.location)?;
        }
        let layouts = self.layouts.into_iter().map(|storage| Layout::new(&table.table, storage, context).map(Arc::new));
        let layouts = layouts.collect::<Result<Vec<_>>>()?;
        let selected = |Piece { entry, range, layout, partition, member }| {
            let member = member.map(|(folder, file)| (Arc::clone(&self.folders[folder]), file));
            SelectedFile {
                file: DataFile { member, ..DataFile::new(entry) },
                layout: Arc::clone(&layouts[layout]),
                partition,
                range,
            }
        };
        Ok(Selection {
            table: Arc::clone(&table.table),
            partitions: partitions::typed(table, &self.partitions, &context.settings)?,
            texts: self.partitions.into(),
            files: self.pieces.into_iter().map(selected).collect(),
        })
    }
}

impl RunContext {
    /// A path on the driver's own disk is none of an executor's.
    pub(crate) fn require_visible(&self, location: &skep_storage::Location) -> Result<()> {
        if !self.file_systems.mapped(location).is_local() || self.file_systems.exists(location)? {
            return Ok(());
        }
        Err(Error::execution(format_args!("An executor can't see {location}"))
            .note("keep the table on S3, HDFS or a folder that all machines share, or unset skep.cluster"))
    }
}
