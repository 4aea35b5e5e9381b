//! INSERT, LOAD, ANALYZE, EXPORT and IMPORT.

use skep_base::Result;

use super::clauses::{optional_partition, row_format, stored_as};
use super::cursor::Parser;
use super::query::{at_subquery, branch_query, query, with_clause};
use super::relation::from_clause;
use crate::ast::{
    Analyze, Destination, DirectoryDestination, Export, Import, Insert, InsertBranch, Load, TableDestination,
};

/// `[WITH ...] INSERT destination query | [WITH ...] FROM source {INSERT destination SELECT ...}`
pub fn insert(p: &mut Parser) -> Result<Insert> {
    let start = p.span();
    let with = with_clause(p)?;
    let source = p.optional("from", from_clause)?;
    p.in_insert = true;
    let mut branches = Vec::new();
    while branches.is_empty() || source.is_some() && p.at("insert") {
        let destination = destination(p)?;
        branches.push(InsertBranch { destination, query: if source.is_some() { branch_query(p)? } else { query(p)? } });
    }
    Ok(Insert { with, source, branches, span: p.span_from(start) })
}

fn destination(p: &mut Parser) -> Result<Destination> {
    let start = p.span();
    p.expect("insert")?;
    let overwrite = p.choice(&[("overwrite", true), ("into", false)]).ok_or_else(|| p.expected("INTO or OVERWRITE"))?;
    if overwrite && let Some(local) = p.choice(&[("local directory", true), ("directory", false)]) {
        return Ok(Destination::Directory(DirectoryDestination {
            local,
            path: p.string()?,
            row_format: row_format(p)?,
            file_format: stored_as(p)?,
            span: p.span_from(start),
        }));
    }
    p.eat("table");
    Ok(Destination::Table(TableDestination {
        table: p.object_name()?,
        partition: optional_partition(p)?,
        columns: if at_subquery(p, 0) { Vec::new() } else { p.optional_identifiers()? },
        overwrite,
        if_not_exists: overwrite && p.eat("if not exists"),
    }))
}

/// `DATA [LOCAL] INPATH 'path' [OVERWRITE] INTO TABLE name [PARTITION (...)] [INPUTFORMAT 'class' SERDE 'class']`
pub fn load(p: &mut Parser) -> Result<Load> {
    p.expect("data")?;
    let local = p.eat("local");
    p.expect("inpath")?;
    let path_span = p.span();
    let path = p.string()?;
    let overwrite = p.eat("overwrite");
    p.expect("into table")?;
    let (table, partition) = (p.object_name()?, optional_partition(p)?);
    let source_format =
        p.optional("inputformat", |p| Ok((p.string()?, p.expect("serde").and_then(|()| p.string())?)))?;
    Ok(Load { local, path, path_span, overwrite, table, partition, source_format })
}

/// `TABLE name [PARTITION (...)] COMPUTE STATISTICS [NOSCAN | FOR COLUMNS [column, ...]]`
pub fn analyze(p: &mut Parser) -> Result<Analyze> {
    p.expect("table")?;
    let (table, partition) = (p.object_name()?, optional_partition(p)?);
    if p.at("cache metadata") {
        return Err(p.unsupported("CACHE METADATA"));
    }
    p.expect("compute statistics")?;
    // Hive 2's PARTIALSCAN finds the same figures as a whole scan.
    let no_scan = !p.eat("partialscan") && p.eat("noscan");
    let names = |p: &mut Parser| if p.at_identifier() { p.list(Parser::identifier) } else { Ok(Vec::new()) };
    Ok(Analyze { table, partition, no_scan, columns: if no_scan { None } else { p.optional("for columns", names)? } })
}

/// `TABLE name [PARTITION (...)] TO 'path'`
pub fn export(p: &mut Parser) -> Result<Export> {
    p.expect("table")?;
    let (table, partition) = (p.object_name()?, optional_partition(p)?);
    p.expect("to")?;
    let path = p.string()?;
    if p.at("for") {
        return Err(p.unsupported("Replication"));
    }
    Ok(Export { table, partition, path })
}

/// `[[EXTERNAL] TABLE name [PARTITION (...)]] FROM 'path' [LOCATION 'path']`
pub fn import(p: &mut Parser) -> Result<Import> {
    let external = p.at("external table") && p.eat("external");
    let table = p.optional("table", Parser::object_name)?;
    let partition = if table.is_some() { optional_partition(p)? } else { None };
    p.expect("from")?;
    Ok(Import { external, table, partition, path: p.string()?, location: p.optional("location", Parser::string)? })
}
