//! Changes to where and how a table's or a partition's rows are stored. None of them touches a file.

use skep_base::{Code, Error, Result};
use skep_catalog::{Properties, Skew, Storage, Table, property};
use skep_formats::classes;
use skep_syntax::ast::AlterAction;

use crate::ddl::define::{self, columns, format, layout};
use crate::ddl::{Context, folders};

const NOT_BUCKETED: Code = Code::new(10145, "Table is not bucketized:");
const NOT_SKEWED: Code = Code::new(10196, "This operation is only valid on skewed table:");
const LEAVES_ORC_SERDE: Code = Code::new(10309, "Changing the SerDe of an ORC table would hide its rows:");
const LEAVES_ORC_FORMAT: Code = Code::new(10310, "Changing the file format of an ORC table would hide its rows:");

/// `storage` and `properties` belong to `table` or to one of its partitions.
pub fn alter(
    storage: &mut Storage,
    properties: &mut Properties,
    action: &AlterAction,
    table: &Table,
    cx: &Context,
) -> Result<()> {
    let was_guarded = is_guarded_orc(storage, cx);
    match action {
        AlterAction::SetLocation(location) => {
            let folder = folders::absolute(location, cx)?;
            folders::check_ownable(table, &folder, cx)?;
            storage.location = folder.into();
            properties.retain(|key, _| !property::STATISTICS.contains(&key.as_str()));
            return Ok(());
        }
        AlterAction::SetFileFormat(file_format) => format::apply(storage, Some(file_format), None, cx)?,
        AlterAction::SetSerde { class, properties } => {
            format::set_serde(storage, class)?;
            storage.serde_properties.extend(define::properties(properties));
        }
        AlterAction::SetSerdeProperties(properties) => storage.serde_properties.extend(define::properties(properties)),
        AlterAction::UnsetSerdeProperties(keys) => storage.serde_properties.retain(|key, _| !keys.contains(key)),
        action => return alter_layout(storage, action, table, cx),
    }
    let leaves_orc = if matches!(action, AlterAction::SetFileFormat(_)) { LEAVES_ORC_FORMAT } else { LEAVES_ORC_SERDE };
    if table.has_row_ids() && storage.serde != classes::ORC_SERDE {
        return Err(Error::coded(leaves_orc, &table.name));
    }
    if was_guarded && !is_guarded_orc(storage, cx) {
        return Err(
            Error::coded(leaves_orc, &table.name).note("set hive.exec.schema.evolution=false to change it anyway")
        );
    }
    if let Some(columns) = columns::of_serde(table, storage, cx)? {
        storage.columns = columns;
    }
    format::check_regex(table, storage, cx)
}

/// Whether ALTER must keep the files readable by the position of their columns.
pub fn is_guarded_orc(storage: &Storage, cx: &Context) -> bool {
    storage.serde == classes::ORC_SERDE && cx.settings.flag("hive.exec.schema.evolution")
}

fn alter_layout(storage: &mut Storage, action: &AlterAction, table: &Table, cx: &Context) -> Result<()> {
    match action {
        AlterAction::ClusteredBy(buckets) => storage.buckets = Some(layout::buckets(buckets, storage)?),
        AlterAction::SetBucketCount(count) => {
            let not_bucketed = || Error::coded(NOT_BUCKETED, &table.name);
            storage.buckets.as_mut().ok_or_else(not_bucketed)?.count = layout::bucket_count(*count)?;
        }
        AlterAction::NotClustered => storage.buckets = None,
        AlterAction::NotSorted => storage.buckets.iter_mut().for_each(|buckets| buckets.sort.clear()),
        AlterAction::SkewedBy(skew) => storage.skew = Some(layout::skew(skew, storage)?),
        AlterAction::NotSkewed => storage.skew = None,
        AlterAction::NotStoredAsDirectories => skew(storage, table)?.as_directories = false,
        AlterAction::SetSkewedLocations(locations) => {
            let skew = skew(storage, table)?;
            for (values, location) in locations {
                skew.locations.retain(|(known, _)| known != values);
                skew.locations.push((values.clone(), folders::absolute(location, cx)?.into()));
            }
        }
        _ => return Err(Error::semantic("This ALTER applies to a whole table, not to a partition")),
    }
    Ok(())
}

fn skew<'s>(storage: &'s mut Storage, table: &Table) -> Result<&'s mut Skew> {
    storage.skew.as_mut().ok_or_else(|| Error::coded(NOT_SKEWED, &table.name))
}
