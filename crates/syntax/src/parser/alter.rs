//! ALTER.

use skep_base::Result;

use super::clauses::{
    bucket_count, buckets, column, comment, constraint, file_format, optional_partition, partition_filter,
    partition_spec, plain_column, properties, serde_properties, skew, skewed_values,
};
use super::create::{cascade, view_query};
use super::cursor::Parser;
use crate::ast::{
    AlterAction, AlterDatabase, AlterTable, ColumnPosition, Ddl, Msck, NewPartition, Principal, PrincipalKind,
};

/// After ALTER.
pub fn alter(p: &mut Parser) -> Result<Ddl> {
    if p.eat_any(&["database", "schema"]) {
        return Ok(Ddl::AlterDatabase { name: p.identifier()?, action: database_action(p)? });
    }
    let view = p.choice(&[("table", false), ("view", true)]).ok_or_else(|| p.expected("TABLE, VIEW or DATABASE"))?;
    let name = p.object_name()?;
    // Amazon EMR's spelling of MSCK REPAIR TABLE.
    if !view && p.eat("recover partitions") {
        return Ok(Ddl::Msck(Msck { repair: true, table: name, add: true, drop: false, filter: None }));
    }
    let partition = if view { None } else { optional_partition(p)? };
    let action = if view {
        view_action(p)?
    } else if partition.is_some() && p.eat("rename to") {
        AlterAction::RenamePartition(partition_spec(p)?)
    } else if let Some(action) = storage_action(p)? {
        action
    } else if partition.is_none() {
        table_action(p)?
    } else {
        return Err(p.expected("a change to a partition"));
    };
    Ok(Ddl::AlterTable(Box::new(AlterTable { name, view, partition, action })))
}

fn database_action(p: &mut Parser) -> Result<AlterDatabase> {
    p.expect("set")?;
    if p.eat("dbproperties") {
        properties(p).map(AlterDatabase::SetProperties)
    } else if p.eat("owner") {
        principal(p).map(AlterDatabase::SetOwner)
    } else if p.eat("location") {
        p.string().map(AlterDatabase::SetLocation)
    } else if p.eat("managedlocation") {
        p.string().map(AlterDatabase::SetManagedLocation)
    } else {
        Err(p.expected("DBPROPERTIES, OWNER or LOCATION"))
    }
}

/// `USER | ROLE | GROUP name`
pub fn principal(p: &mut Parser) -> Result<Principal> {
    let kinds = [("user", PrincipalKind::User), ("role", PrincipalKind::Role), ("group", PrincipalKind::Group)];
    Ok(Principal {
        kind: p.choice(&kinds).ok_or_else(|| p.expected("USER, ROLE or GROUP"))?,
        name: p.word_as_written()?,
    })
}

fn view_action(p: &mut Parser) -> Result<AlterAction> {
    if p.eat("as") || p.at_any(&["select", "with"]) {
        return Ok(AlterAction::SetQuery(Box::new(view_query(p)?)));
    }
    shared_action(p)?.ok_or_else(|| p.expected("a change to a view"))
}

/// The actions for both tables and views.
fn shared_action(p: &mut Parser) -> Result<Option<AlterAction>> {
    Ok(Some(if p.eat("rename to") {
        AlterAction::Rename(p.object_name()?)
    } else if p.eat("set tblproperties") {
        AlterAction::SetProperties(properties(p)?)
    } else if p.eat("unset tblproperties") {
        AlterAction::UnsetProperties { if_exists: p.eat("if exists"), keys: property_keys(p)? }
    } else if p.eat("set owner") {
        AlterAction::SetOwner(principal(p)?)
    } else if p.at_any(&["add partition", "add if"]) {
        add_partitions(p)?
    } else if p.at_any(&["drop partition", "drop if"]) {
        drop_partitions(p)?
    } else {
        return Ok(None);
    }))
}

/// The actions for a whole table alone.
fn table_action(p: &mut Parser) -> Result<AlterAction> {
    Ok(if let Some(action) = shared_action(p)? {
        action
    } else if p.at("add constraint") && p.eat("add") {
        AlterAction::AddConstraint(Box::new(constraint(p, None)?))
    } else if p.eat("drop constraint") {
        AlterAction::DropConstraint(p.identifier()?)
    } else if p.eat("partition column") {
        AlterAction::ChangePartitionColumn(p.parens(plain_column)?)
    } else if p.eat("exchange") {
        let partition = partition_spec(p)?;
        p.expect("with table")?;
        AlterAction::ExchangePartition { partition, source: p.object_name()? }
    } else if p.eat("touch") {
        AlterAction::Touch(optional_partition(p)?)
    } else if p.eat("archive") {
        AlterAction::Archive(optional_partition(p)?)
    } else if p.eat("unarchive") {
        AlterAction::Unarchive(optional_partition(p)?)
    } else if p.eat("skewed by") {
        AlterAction::SkewedBy(skew(p)?)
    } else if p.eat("not skewed") {
        AlterAction::NotSkewed
    } else if p.eat("not stored as directories") {
        AlterAction::NotStoredAsDirectories
    } else if p.at_any(&["execute", "convert", "set partition spec", "create", "drop branch", "drop tag"]) {
        return Err(p.unsupported("An Iceberg table's maintenance"));
    } else {
        return Err(p.expected("a change to a table"));
    })
}

/// The actions for a table or one of its partitions.
fn storage_action(p: &mut Parser) -> Result<Option<AlterAction>> {
    Ok(Some(if p.eat("add columns") {
        AlterAction::AddColumns { columns: p.paren_list(plain_column)?, cascade: cascade(p) }
    } else if p.eat("replace columns") {
        AlterAction::ReplaceColumns { columns: p.paren_list(plain_column)?, cascade: cascade(p) }
    } else if p.eat_any(&["change column", "change"]) {
        change_column(p)?
    } else if p.eat("update columns") {
        AlterAction::UpdateColumns { cascade: cascade(p) }
    } else if p.eat("update statistics") {
        let column = p.eat_any(&["for column", "for"]).then(|| p.identifier()).transpose()?;
        p.expect("set")?;
        let properties = properties(p)?;
        // Hive keeps no such comment either.
        comment(p)?;
        AlterAction::UpdateStatistics { column, properties }
    } else if p.eat("set serde") {
        AlterAction::SetSerde { class: p.string()?, properties: serde_properties(p)? }
    } else if p.eat("set serdeproperties") {
        AlterAction::SetSerdeProperties(properties(p)?)
    } else if p.eat("unset serdeproperties") {
        AlterAction::UnsetSerdeProperties(property_keys(p)?)
    } else if p.eat("set fileformat") {
        AlterAction::SetFileFormat(file_format(p)?)
    } else if p.eat("set location") {
        AlterAction::SetLocation(p.string()?)
    } else if p.eat("set skewed location") {
        let entry = |p: &mut Parser| Ok((skewed_values(p)?, p.expect("=").and_then(|()| p.string())?));
        AlterAction::SetSkewedLocations(p.paren_list(entry)?)
    } else if p.eat("concatenate") {
        AlterAction::Concatenate
    } else if p.eat("clustered by") {
        AlterAction::ClusteredBy(buckets(p)?)
    } else if p.at("into") {
        AlterAction::SetBucketCount(bucket_count(p)?)
    } else if p.eat("not clustered") {
        AlterAction::NotClustered
    } else if p.eat("not sorted") {
        AlterAction::NotSorted
    } else if p.eat("compact") {
        super::transaction::compact(p)?
    } else {
        return Ok(None);
    }))
}

fn property_keys(p: &mut Parser) -> Result<Vec<String>> {
    Ok(properties(p)?.into_iter().map(|property| property.key).collect())
}

/// `old new type [constraint] [COMMENT 'text'] [FIRST | AFTER column] [CASCADE | RESTRICT]`
fn change_column(p: &mut Parser) -> Result<AlterAction> {
    let old = p.identifier()?;
    let mut constraints = Vec::new();
    let column = column(p, &mut constraints)?;
    let position = match p.eat("first") {
        true => Some(ColumnPosition::First),
        false => p.optional("after", Parser::identifier)?.map(ColumnPosition::After),
    };
    Ok(AlterAction::ChangeColumn { old, column, constraints, position, cascade: cascade(p) })
}

/// `ADD [IF NOT EXISTS] PARTITION (...) [LOCATION 'path'] ...`
fn add_partitions(p: &mut Parser) -> Result<AlterAction> {
    p.expect("add")?;
    let if_not_exists = p.eat("if not exists");
    let mut partitions = Vec::new();
    while partitions.is_empty() || p.eat(",") || p.at("partition") {
        partitions.push(NewPartition { spec: partition_spec(p)?, location: p.optional("location", Parser::string)? });
    }
    Ok(AlterAction::AddPartitions { partitions, if_not_exists })
}

/// `DROP [IF EXISTS] PARTITION (filter), ... [PURGE]`
fn drop_partitions(p: &mut Parser) -> Result<AlterAction> {
    p.expect("drop")?;
    let if_exists = p.eat("if exists");
    let filters = p.list(|p| p.expect("partition").and_then(|()| partition_filter(p)))?;
    Ok(AlterAction::DropPartitions { filters, if_exists, purge: p.eat("purge") })
}
