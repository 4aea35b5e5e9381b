//! RENAME TO.

use skep_base::{Error, Result};
use skep_catalog::{Change, PartitionFilter, Table, TableKind};
use skep_storage::Location;
use skep_syntax::ast::ObjectName;

use crate::ddl::{Context, define, folders, moves};

/// A managed table that is in its default folder moves to the default folder of its new name.
/// A temporary one stays, as that folder may be another table's.
pub fn run(mut table: Table, new_name: &ObjectName, cx: &Context) -> Result<()> {
    define::check_name(&new_name.name)?;
    let (old_name, new_name) = (table.name.clone(), cx.name(new_name));
    cx.catalog.require_database(&new_name.database)?;
    if cx.catalog.table(&new_name)?.is_some_and(|other| other.temporary || !table.temporary) {
        return Err(Error::execution(format_args!("Unable to rename {old_name}: the table {new_name} already exists")));
    }
    let (mut moved, mut partitions) = (None, Vec::new());
    let (from, to) =
        (folders::default_location(&old_name, false, cx)?, folders::default_location(&new_name, false, cx)?);
    if table.kind == TableKind::Managed && !table.temporary && table.storage.location == from.as_str() && from != to {
        for mut partition in cx.catalog.partitions(&table, &PartitionFilter::all())? {
            if let Some(path) = Location::parse(&partition.storage.location)?.relative_to(&from) {
                partition.storage.location = to.join(path).into();
                partitions.push(partition);
            }
        }
        table.storage.location = to.to_string();
        moved = Some(moves::between((old_name.clone(), Vec::new()), from, (new_name.clone(), Vec::new()), to));
    }
    let before = std::mem::replace(&mut table.name, new_name.clone());
    define::touch(&mut table.properties);
    let changes = [
        Change::AlterTable { name: old_name, table: table.clone().into() },
        Change::PutPartitions { table: new_name, partitions },
    ];
    cx.files.move_folders(moved.as_slice(), || cx.catalog.apply(&changes))?;
    cx.session.move_rules(&Table { name: before, ..table.clone() }, Some(&table))
}
